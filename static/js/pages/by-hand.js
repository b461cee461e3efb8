import { callApi } from "../api/client.js";
import { EXAMPLES } from "../features/by-hand/examples.js";
import { Worksheet } from "../features/by-hand/worksheet.js";
import { createKeyBindings, KEY_DESCRIPTIONS } from "../features/walkthrough/keys.js";
import { requireElement } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";

const worksheet = new Worksheet((await callApi("GET", "operators")).genomes);
const [defaultExample] = EXAMPLES;

/** The address holds the whole sheet, so that it can be handed out as a link. */
function loadFromUrl() {
  const { stage, ...parameters } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  worksheet.openSheet({ ...defaultExample.sheet, ...parameters }, stage ?? defaultExample.stage);
}

function updateUrl() {
  const urlState = new URLSearchParams({ ...worksheet.sheet, stage: worksheet.walkthrough.stage });
  history.replaceState(null, "", `${location.pathname}#${urlState}`);
}

requireElement("#by-hand", HTMLElement).append(worksheet);
worksheet.addEventListener("sheet", updateUrl);
// A new history entry lets Back return to the sheet that an example replaces.
worksheet.addEventListener("replace", () => {
  updateUrl();
  history.pushState(null, "");
});
worksheet.walkthrough.addEventListener("stage", updateUrl);
addEventListener("hashchange", loadFromUrl);
bindKeys(
  createKeyBindings((key) => worksheet.walkthrough.handleKey(key)),
  KEY_DESCRIPTIONS,
);
loadFromUrl();
