import { callApi } from "../api/client.js";
import { createElement } from "./dom.js";

const LOCAL_ONLY_WARNING =
  "This address works only on this computer. For others, start the server with --share and open this page by its network address, or set EVOSCOPE_PUBLIC_URL.";

/** Fetches the site's public URL, with a warning element that is visible if only a local URL is known. */
export async function fetchPublicAddress() {
  const { url } = await callApi("GET", `address?${new URLSearchParams({ seen: document.baseURI })}`);
  return {
    site: url ? `${url}/` : document.baseURI,
    warning: createElement("p", { className: "only-here", hidden: Boolean(url) }, LOCAL_ONLY_WARNING),
  };
}
