/**
 * Makes `button` show and hide `menu`, which also closes on Escape, on a click outside it, and when one of its
 * buttons or links is used. Safari 16.4 has no Popover API.
 * @param {HTMLElement} button @param {HTMLElement} menu @param {() => void} onOpen Called before it is shown.
 */
export function attachMenu(button, menu, onOpen = () => {}) {
  const setOpen = (/** @type {boolean} */ isOpen) => {
    if (isOpen) onOpen();
    else if (menu.contains(document.activeElement)) button.focus();
    menu.hidden = !isOpen;
    button.setAttribute("aria-expanded", String(isOpen));
  };
  setOpen(false);
  button.addEventListener("click", () => setOpen(Boolean(menu.hidden)));
  addEventListener("keydown", ({ key }) => key === "Escape" && setOpen(false), { capture: true });
  addEventListener("pointerdown", (event) => {
    if (!event.composedPath().some((target) => target === menu || target === button)) setOpen(false);
  });
  const closeAfterCommand = (/** @type {Event} */ { target }) =>
    /** @type {Element} */ (target).closest("a, button:not([data-keeps-menu])") && setOpen(false);
  // In the capture phase, so that a dialog which the command opens returns the focus to `button`.
  menu.addEventListener("click", closeAfterCommand, { capture: true });
}
