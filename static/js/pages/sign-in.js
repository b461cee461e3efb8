import { ApiError, callApi } from "../api/client.js";
import { requireElement } from "../ui/dom.js";

const input = requireElement("#key", HTMLInputElement);

/** @param {string} key */
async function signIn(key) {
  try {
    await callApi("POST", "sign-in", { key });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    requireElement("#error", HTMLElement).textContent = error.message;
    input.ariaInvalid = "true";
    input.select();
    return;
  }
  // The server renders this form at the URL of any page that requires authentication, so a reload opens that page.
  if (location.pathname === new URL("sign-in", document.baseURI).pathname) location.replace(document.baseURI);
  else location.reload();
}

function signInFromUrl() {
  // Not URLSearchParams alone, which would read a key's plus signs as spaces.
  const key = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
  if (key === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  signIn(key);
}

requireElement("#sign-in", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  signIn(input.value.trim());
};
addEventListener("hashchange", signInFromUrl);
signInFromUrl();
