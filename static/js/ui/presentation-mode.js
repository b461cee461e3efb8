/** Presentation commands for every page: full screen, blank screen, themes and the shortcuts dialog. */

import { showDialog } from "./dialog.js";
import { createButton, createElement, requireElement } from "./dom.js";
import { bindKeys, keyDescriptions } from "./keys.js";
import { attachMenu } from "./menu.js";

const root = document.documentElement;

/** Toggles full screen on the root element, so that dialogs stay visible. css/header.css increases the font size. */
export function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) root.requestFullscreen();
}

/** Covers the page with an overlay, which consumes the next key or click and closes. */
function blankScreen() {
  const dismissOverlay = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (event instanceof KeyboardEvent && event.repeat) return;
    overlay.close();
    overlay.remove(); // The close event is asynchronous, and until then the overlay would consume keys.
  };
  const overlay = createElement("dialog", {
    className: "curtain",
    ariaLabel: "The screen is blank. Press any key.",
    tabIndex: -1,
    onkeydown: dismissOverlay,
    onclick: dismissOverlay,
    onclose: () => overlay.remove(),
  });
  document.body.append(overlay);
  overlay.showModal();
}

function toggleDarkTheme() {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme ?? systemTheme) === "dark" ? "light" : "dark";
  if (theme === systemTheme) delete root.dataset.theme;
  else root.dataset.theme = theme;
}

function toggleContrast() {
  root.dataset.contrast = root.dataset.contrast === "more" ? "usual" : "more";
}

function showShortcutsDialog() {
  const groups = keyDescriptions.map(Object.entries).filter((group) => group.length);
  const lists = groups.map((group) => {
    const rows = group.flatMap(([keyLabels, description]) => [
      createElement("dt", {}, ...keyLabels.split(" ").map((keyLabel) => createElement("kbd", {}, keyLabel))),
      createElement("dd", {}, description),
    ]);
    return createElement("dl", {}, ...rows);
  });
  const dialog = showDialog("Keys", [createElement("div", {}, ...lists)]);
  dialog.className = "keys";
  dialog.addEventListener(
    "keydown",
    ({ key }) => ["?", "PageDown", "PageUp"].includes(key) && dialog.close(),
  );
}

/** Binds the presentation keys, and adds a button for each to `menu`. @param {HTMLElement} menu @param {() => void} [onOpen] */
export function initPresentationMenu(menu, onOpen) {
  const toggleButton = requireElement("#menu-button", HTMLButtonElement);
  attachMenu(toggleButton, menu, onOpen);
  toggleButton.disabled = false; // A click before this script had loaded would have been lost.
  /** @type {[string, string, string, () => void][]} */
  const commands = [
    ["f", "Full screen", "expand", toggleFullScreen],
    ["b", "Blank the screen", "blank", blankScreen],
    ["d", "Light or dark", "theme", toggleDarkTheme],
    ["c", "High contrast", "contrast", toggleContrast],
    ["?", "Keys", "keys", showShortcutsDialog],
  ];
  const buttons = commands.map(([key, label, symbol, action]) => {
    const menuButton = createButton(label, action, {
      symbol,
      hidden: key === "f" && !document.fullscreenEnabled,
    });
    menuButton.append(createElement("kbd", { ariaHidden: "true" }, key.toUpperCase()));
    return menuButton;
  });
  menu.querySelector(".presenting")?.append(...buttons);
  bindKeys(
    { ...Object.fromEntries(commands.map(([key, , , action]) => [key, action])), ".": blankScreen },
    {
      "PgDn PgUp": "On and back, from a clicker",
      F: "Full screen, with large type",
      "B .": "Blank the screen",
      D: "Light or dark",
      C: "High contrast",
      Esc: "Leave a text box",
      "?": "This list",
    },
  );
}
