/** @import { Surface } from "../../lib/surface.js" */

const WIDTH = 84;

/**
 * Opens an input for `demand` over `point` of `view`. Enter or a click elsewhere calls `onCommit`; Escape cancels.
 * @param {Surface} view @param {number[]} point @param {string} label @param {number} demand @param {(demand: number) => void} onCommit
 */
export function openDemandInput({ host, width }, [x, y], label, demand, onCommit) {
  const input = Object.assign(document.createElement("input"), {
    type: "number",
    inputMode: "decimal",
    min: "0",
    step: "any",
    required: true,
    value: String(demand),
    ariaLabel: label,
    title: label,
  });
  Object.assign(input.style, {
    position: "absolute",
    left: `${host.offsetLeft + Math.min(x + 10, width - WIDTH)}px`,
    top: `${host.offsetTop + y}px`,
    width: `${WIDTH}px`,
    transform: "translateY(-50%)",
    fontSize: "16px", // iOS zooms the page for a smaller one.
    zIndex: "2",
  });
  input.onblur = () => {
    input.onblur = null;
    const isChanged = input.validity.valid && input.valueAsNumber !== demand;
    input.remove();
    if (isChanged) onCommit(input.valueAsNumber);
  };
  input.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Escape") input.value = String(demand);
    if (event.key === "Escape" || (event.key === "Enter" && input.reportValidity())) input.blur();
  };
  host.after(input); // Not within `host`, whose role hides its children from screen readers.
  input.focus();
  input.select();
  return input;
}
