/** Initialises the header menu and presentation keys on every page. */

import { callApi } from "../api/client.js";
import { initSignOut } from "../features/sign-out.js";
import { formatBytes, formatCompact, formatCount, formatDuration, formatNumber } from "../lib/format.js";
import { requireElement } from "../ui/dom.js";
import { initPresentationMenu, toggleFullScreen } from "../ui/presentation-mode.js";

const menu = requireElement("#menu", HTMLElement);

/** @param {Element} quotaElement */
async function showQuota(quotaElement) {
  const { quota, spent, stored_bytes } = await callApi("GET", "me");
  if (!quota) return;
  quotaElement.textContent = [
    `${formatDuration(spent)} of ${formatDuration(quota.seconds)} of computing used`,
    `${formatCount(quota.active_runs, "run")} at once, ${formatNumber(quota.runs)} stored`,
    `${formatBytes(stored_bytes)} of ${formatBytes(quota.bytes)} of storage used`,
    `${formatCompact(quota.genes)} genes in a population`,
  ].join("\n");
}

function refreshQuota() {
  const quotaElement = menu.querySelector("#quota");
  if (quotaElement) showQuota(quotaElement).catch((error) => (quotaElement.textContent = error.message));
}

initPresentationMenu(menu, refreshQuota);
initSignOut(menu);

// Navigation exits full screen, and re-entering it requires a user gesture.
addEventListener("beforeunload", () =>
  sessionStorage.setItem("presenting", document.fullscreenElement ? "yes" : ""),
);
if (sessionStorage.getItem("presenting")) {
  const restoreFullScreen = (/** @type {KeyboardEvent} */ { key, ctrlKey, metaKey }) =>
    /^(Page|Arrow| $)/.test(key) && !ctrlKey && !metaKey && !document.fullscreenElement && toggleFullScreen();
  addEventListener("keydown", restoreFullScreen, { once: true });
}
