import { createButton, createElement, setText } from "../../ui/dom.js";

/** Creates previous and next buttons around a label, hidden while the label is empty. @param {string} noun @param {(step: number) => unknown} onStep */
export function createPager(noun, onStep) {
  const label = createElement("span");
  const [previousButton, nextButton] = [-1, 1].map((step) =>
    createButton(step < 0 ? "‹" : "›", () => onStep(step), {
      ariaLabel: `${step < 0 ? "Previous" : "Next"} ${noun}`,
    }),
  );
  const group = createElement("div", { className: "pager", hidden: true }, previousButton, label, nextButton);
  const setLabel = (/** @type {string} */ text) => {
    setText(label, text);
    group.hidden = !text;
  };
  return { group, show: setLabel };
}
