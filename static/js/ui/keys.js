/** Page-wide keyboard shortcuts. The focused control takes precedence. */

/** Fallback bindings for a clicker's keys, used if the page does not bind them. */
const CLICKER_KEY_ALIASES = new Map([
  ["PageDown", "ArrowRight"],
  ["PageUp", "ArrowLeft"],
]);

/** @type {Map<string, () => unknown>} */
const keyBindings = new Map();

/** The shortcuts dialog's entries, with one group per call of `bindKeys`. @type {Record<string, string>[]} */
export const keyDescriptions = [];

/**
 * Registers `actions`, replacing any earlier binding of the same key.
 * @param {Record<string, () => unknown>} actions By `event.key`, with letters in lower case.
 * @param {Record<string, string>} descriptions For the `?` sheet, by key caps with spaces between: `"+ −"`.
 */
export function bindKeys(actions, descriptions = {}) {
  for (const [key, action] of Object.entries(actions)) keyBindings.set(key, action);
  keyDescriptions.unshift(descriptions);
}

/** @param {HTMLElement} target @param {string} key */
function consumesKey(target, key) {
  if (target.closest("textarea, dialog")) return true;
  // Clicker keys must work while a setting has focus, since the presenter may be away from the keyboard.
  if (CLICKER_KEY_ALIASES.has(key)) return false;
  if (target.closest("input:not([type=range], [type=checkbox]), select")) return true;
  if (key === " ") return target.matches("button, summary, [type=checkbox]");
  return key.startsWith("Arrow") && target.matches("[type=range]");
}

let isPointerInput = false;
addEventListener("pointerdown", () => (isPointerInput = true));
addEventListener("keydown", (event) => {
  const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
  const target = /** @type {HTMLElement} */ (event.target);
  const action = keyBindings.get(key) ?? keyBindings.get(CLICKER_KEY_ALIASES.get(key) ?? "");
  isPointerInput = false;
  if (key === "Escape" && !target.closest("dialog, .menu")) target.blur();
  if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (consumesKey(target, key)) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) action();
});
// Blur after pointer input, or Space would activate the last clicked control instead of pausing.
// A click is captured, because a dialog that it opens would restore the focus to the button when it closes.
for (const [type, selector] of Object.entries({
  click: "button",
  change: "select, [type=range], [type=checkbox]",
})) {
  addEventListener(
    type,
    (event) => {
      const control = /** @type {Element} */ (event.target).closest(selector);
      if (isPointerInput && keyBindings.has(" ") && control instanceof HTMLElement) control.blur();
    },
    { capture: type === "click" },
  );
}
