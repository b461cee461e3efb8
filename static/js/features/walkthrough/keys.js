/** The key bindings that a page forwards to its walkthrough. */

const ARROW_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const KEYS = [...ARROW_KEYS, "PageUp", "PageDown", " ", "Home", "End", "r"];

export const KEY_DESCRIPTIONS = {
  "→ ←": "The next stage, the one before",
  "↓ ↑": "The next child, the one before",
  "Home End": "The first stage, the last",
  R: "Play this stage again",
};

/** Returns bindings for `bindKeys` that call `onKey`. @param {(key: string) => unknown} onKey */
export const createKeyBindings = (onKey) => Object.fromEntries(KEYS.map((key) => [key, () => onKey(key)]));
