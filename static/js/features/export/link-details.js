import { createCopyButton } from "../../ui/copy-button.js";
import { createElement } from "../../ui/dom.js";
import { fetchPublicAddress } from "../../ui/public-address.js";

/** Creates the rows that copy the public URL of `path`, and an iframe of it with `title`. @param {string} path @param {string} title */
export async function createLinkDetails(path, title) {
  const { site, warning } = await fetchPublicAddress();
  const url = new URL(path, site).href;
  const iframe = createElement("iframe");
  Object.assign(iframe, { src: url, title, width: "100%", height: "620" });
  iframe.setAttribute("allow", "fullscreen");
  iframe.setAttribute("loading", "lazy");
  return [
    ...createCopyRow("Link", url, "Copy link"),
    ...createCopyRow("For a course page", iframe.outerHTML, "Copy HTML"),
    warning,
  ];
}

/** @param {string} label @param {string} value @param {string} buttonLabel */
function createCopyRow(label, value, buttonLabel) {
  const input = createElement("input", { value, readOnly: true, onfocus: () => input.select() });
  return [createElement("label", {}, label, input), createCopyButton(buttonLabel, "link", () => value)];
}
