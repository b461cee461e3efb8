import { createButton, createElement } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * Opens a modal dialog, which is removed from the DOM when it closes.
 * @param {string} title @param {Child[]} content @param {HTMLElement[]} actions Buttons placed before Close.
 * @param {string} closeLabel
 */
export function showDialog(title, content, actions = [], closeLabel = "Close") {
  const closeButton = createButton(closeLabel, () => dialog.close());
  const dialog = createElement(
    "dialog",
    { ariaLabel: title, onclose: () => dialog.remove() },
    createElement("h2", {}, title),
    ...content,
    createElement("footer", {}, ...actions, closeButton),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks `title` in a modal dialog, and resolves to whether the user confirmed.
 * @param {string} title @param {string} explanation @param {string} confirmLabel @param {string} cancelLabel
 * @returns {Promise<boolean>}
 */
export function showConfirmation(title, explanation, confirmLabel, cancelLabel = "Keep") {
  const confirmButton = createButton(confirmLabel, () => dialog.close("confirmed"), { className: "danger" });
  const dialog = showDialog(title, [createElement("p", {}, explanation)], [confirmButton], cancelLabel);
  /** @type {HTMLElement} */ (confirmButton.nextElementSibling).focus();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "confirmed")),
  );
}
