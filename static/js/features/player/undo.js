import { createButton } from "../../ui/dom.js";

/** Creates the Undo and Redo buttons of `drawing`, and binds their keys. @param {import("../../state/drawing.js").Drawing} drawing */
export function createUndoButtons(drawing) {
  const undoButton = createButton("Undo", () => drawing.undoEdit(), {
    symbol: "undo",
    bare: true,
    className: "chip action",
    title: "Undo (Ctrl+Z)",
  });
  const redoButton = createButton("Redo", () => drawing.redoEdit(), {
    symbol: "redo",
    bare: true,
    className: "chip action",
    title: "Redo (Ctrl+Shift+Z)",
  });
  const updateButtons = () => {
    undoButton.disabled = !drawing.canUndo;
    redoButton.disabled = !drawing.canRedo;
  };
  updateButtons();
  drawing.addEventListener("change", updateButtons);
  addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if ((key !== "z" && key !== "y") || /** @type {Element} */ (event.target).closest("input, textarea"))
      return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) drawing.redoEdit();
    else drawing.undoEdit();
  });
  return [undoButton, redoButton];
}
