/**
 * The anywidget module of `evoscope.watch`. It runs in the notebook's page, so it can import nothing, and it keeps
 * the player in a sandboxed frame, where neither's styles or keys affect the other.
 */

/**
 * @typedef {object} WidgetModel
 * @property {(name: string) => any} get
 * @property {(event: string, callback: () => void) => void} on
 * @property {(event: string, callback: () => void) => void} off
 */

const THEME_POLL_MS = 1000;

/** Returns whether the notebook's theme is dark, which its light text reveals. @param {HTMLElement} element */
function hasDarkTheme(element) {
  const [red, green, blue] = (getComputedStyle(element).color.match(/[\d.]+/g) ?? []).map(Number);
  return red + green + blue > 384;
}

/** @param {{model: WidgetModel, el: HTMLElement}} context */
function render({ model, el }) {
  const frame = document.createElement("iframe");
  frame.title = "Evoscope run";
  frame.allow = "fullscreen *";
  frame.sandbox.add("allow-scripts");
  frame.style.cssText = `display: block; width: 100%; height: ${model.get("height")}px; border: 0; border-radius: 12px`;
  frame.srcdoc = model.get("page");

  let postedSnapshot = "";
  let postedTheme = "";
  const postTheme = () => {
    const theme = hasDarkTheme(el) ? "dark" : "light";
    if (theme !== postedTheme) frame.contentWindow?.postMessage({ theme }, "*");
    postedTheme = theme;
  };
  const postState = () => {
    const snapshot = model.get("snapshot");
    for (const recording of [snapshot !== postedSnapshot && snapshot, model.get("update")]) {
      if (recording) frame.contentWindow?.postMessage({ recording }, "*");
    }
    postedSnapshot = snapshot;
  };
  // The frame reloads, and so needs everything again, whenever the notebook moves its cell.
  const handleReady = (/** @type {MessageEvent} */ { source }) => {
    if (source !== frame.contentWindow) return;
    postedSnapshot = postedTheme = "";
    postTheme();
    postState();
  };
  addEventListener("message", handleReady);
  for (const name of ["snapshot", "update"]) model.on(`change:${name}`, postState);
  const themeTimer = setInterval(postTheme, THEME_POLL_MS); // Notebook front ends share no event for this.
  el.append(frame);
  return () => {
    clearInterval(themeTimer);
    removeEventListener("message", handleReady);
    for (const name of ["snapshot", "update"]) model.off(`change:${name}`, postState);
  };
}

export default { render };
