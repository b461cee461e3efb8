/** Signing out, after which no tab and no history entry shows the user's data. */

import { callApi, runWithErrorDisplay } from "../api/client.js";

const root = document.documentElement;

/** Hides the page until the server confirms that its user is still signed in, and otherwise reloads it. */
async function revalidateSession() {
  root.style.display = "none";
  const user = await callApi("GET", "me").catch(() => null);
  if (user?.id === root.dataset.user) root.style.display = "";
  else location.reload();
}

/** @param {HTMLElement} menu Holds the Sign out button, if a user is signed in. */
export function initSignOut(menu) {
  const button = menu.querySelector("#sign-out");
  const errorLine = menu.querySelector("#sign-out-error");
  if (!button || !errorLine) return;
  const otherTabs = new BroadcastChannel("sign-out");
  otherTabs.onmessage = revalidateSession;
  // A back/forward cache may restore a page despite its Cache-Control: no-store.
  addEventListener("pageshow", ({ persisted }) => persisted && revalidateSession());
  button.addEventListener("click", () =>
    runWithErrorDisplay(errorLine, async () => {
      await callApi("DELETE", "sign-in");
      otherTabs.postMessage(null);
      location.assign(new URL("sign-in", document.baseURI));
    }),
  );
}
