import { ApiError } from "./client.js";

/**
 * Calls `refresh` now, and `intervalMs` after each call ends, except while the page is hidden. It stops at a 404.
 * @param {() => Promise<unknown>} refresh @param {number} intervalMs
 * @param {Element} errorElement Shows a failure until a call succeeds.
 */
export async function pollWhileVisible(refresh, intervalMs, errorElement) {
  for (let message = ""; ; await new Promise((resolve) => setTimeout(resolve, intervalMs))) {
    if (document.hidden) continue;
    try {
      await refresh();
      if (message && errorElement.textContent === message) errorElement.textContent = "";
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      message = error.message;
      errorElement.textContent = message;
      if (error.status === 404) return;
    }
  }
}
