import { formatNumber } from "../../lib/format.js";
import { clamp } from "../../lib/geometry.js";
import { createElement, setText } from "../../ui/dom.js";

/** Generations per second; null is maximum speed. */
const PACES = [0.5, 1, 2, 3, 5, 8, 12, 20, 30, 60, 120, 300, 1000, null];

/** The slider for generations a second. */
export class SpeedSlider {
  input = createElement("input", {
    type: "range",
    max: PACES.length - 1,
    ariaLabel: "Speed",
    oninput: () => this.#updateLabel(PACES[this.input.valueAsNumber]),
    onchange: () => this.adjustSpeed(0),
  });
  #label = createElement("span");
  #onChange;
  root = createElement(
    "div",
    { className: "speed", title: "Generations a second (+ and −)" },
    this.input,
    this.#label,
  );

  /** @param {(pace: number | null) => unknown} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** @param {number | null} pace */
  showPace(pace) {
    if (this.input.matches(":active")) return;
    this.input.valueAsNumber = PACES.findIndex(
      (sliderPace) => (sliderPace ?? Infinity) >= (pace ?? Infinity),
    );
    this.#updateLabel(pace);
  }

  /** Moves the slider by `stepCount` steps, and calls `onChange`. @param {number} stepCount */
  adjustSpeed(stepCount) {
    this.input.valueAsNumber = clamp(this.input.valueAsNumber + stepCount, 0, PACES.length - 1);
    this.#onChange(PACES[this.input.valueAsNumber]);
  }

  /** @param {number | null} pace */
  #updateLabel(pace) {
    setText(this.#label, pace === null ? "Maximum speed" : `${formatNumber(pace)} gen/s`);
    this.input.ariaValueText = pace === null ? "Maximum speed" : `${formatNumber(pace)} generations a second`;
  }
}
