import { showDialog } from "./dialog.js";
import { createButton, createElement, setText } from "./dom.js";

const CONFIRMATION_MS = 1500;

/**
 * Creates a button that copies the result of `getText`. The Clipboard API requires localhost or HTTPS,
 * so elsewhere it shows the text selected in a dialog.
 * @param {string} label @param {string} iconName @param {() => string} getText
 */
export function createCopyButton(label, iconName, getText) {
  const copyText = async () => {
    const text = getText();
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      showCopyDialog(text);
      return;
    }
    setText(caption, "Copied");
    setTimeout(() => setText(caption, label), CONFIRMATION_MS);
  };
  const buttonElement = createButton(label, copyText, { symbol: iconName, ariaLive: "polite" });
  const caption = /** @type {Element} */ (buttonElement.lastElementChild);
  return buttonElement;
}

/** @param {string} text */
function showCopyDialog(text) {
  const textArea = createElement("textarea", {
    value: text,
    readOnly: true,
    rows: 8,
    ariaLabel: "Text to copy",
  });
  showDialog("Copy this", [textArea]);
  textArea.select();
}
