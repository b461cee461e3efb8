import { formatCompact, formatCount, formatDuration, formatNumber, formatPercent } from "../../lib/format.js";
import { createElement, setText } from "../../ui/dom.js";

/** @import { Frame, Scene } from "../../api/types.js" */

const LONG_TEXT_LENGTH = 9;
const BEST_EVER_LABELS = /** @type {const} */ (["Best ever", "The best individual ever seen"]);
const GENERATION_BEST_LABELS = /** @type {const} */ ([
  "Champion",
  "Values here hold only within a generation",
]);
const CURRENT_BEST_LABELS = /** @type {const} */ (["Best now", "The objective changes during the run"]);
const HYPERVOLUME_LABELS = /** @type {const} */ ([
  "Hypervolume",
  "The volume that the front dominates, up to the reference point",
]);
const FAVORITE_LABELS = /** @type {const} */ (["Favourite", "The individual that was last rated highest"]);

/** @param {string} name @param {string} label @param {string} title */
function createReadout(name, label, title) {
  const value = createElement("dd", { className: "value" });
  const note = createElement("dd", { className: "note" });
  const term = createElement("dt", {}, label);
  return {
    term,
    value,
    note,
    root: createElement("div", { "data-readout": name, title }, term, value, note),
  };
}

/** Shows `text` in `value`, with the part after its leading number in a smaller font, to fit one line. @param {HTMLElement} value @param {string} text */
function showBestValue(value, text) {
  if (value.textContent === text) return;
  const [, numberText, suffix] = text.match(/^([-−]?\d\S*)(.*)$/s) ?? ["", text, ""];
  value.replaceChildren(numberText, createElement("small", {}, suffix));
  value.classList.toggle("long", numberText.length > LONG_TEXT_LENGTH);
}

/** The statistics of the displayed generation. */
export class Readouts extends HTMLElement {
  #readouts = {
    generation: createReadout("generation", "Generation", "The initial population is generation 0"),
    best: createReadout("best", ...BEST_EVER_LABELS),
    diversity: createReadout("diversity", "Diversity", "The mean distance between two individuals"),
    evaluations: createReadout("evaluations", "Evaluations", "Individuals that were given a fitness"),
  };
  #list = createElement("dl", {}, ...Object.values(this.#readouts).map((item) => item.root));

  connectedCallback() {
    this.append(this.#list);
  }

  /** @param {Frame | null} frame @param {Scene | null} [scene] */
  showFrame(frame, scene) {
    const { relative, dynamic, subjective, objectives } = scene ?? {};
    const { generation, best, diversity, evaluations } = this.#readouts;
    const [label, title] = subjective
      ? FAVORITE_LABELS
      : dynamic
        ? CURRENT_BEST_LABELS
        : relative
          ? GENERATION_BEST_LABELS
          : objectives
            ? HYPERVOLUME_LABELS
            : BEST_EVER_LABELS;
    setText(best.term, label);
    best.root.title = title;
    this.classList.toggle("empty", !frame);
    if (!frame) {
      for (const { value, note } of Object.values(this.#readouts)) {
        setText(value, "–");
        setText(note, "");
      }
      return;
    }
    setText(generation.value, formatNumber(frame.generation));
    generation.value.classList.toggle("long", frame.generation >= 1e4);
    const builtText = `${formatNumber(frame.population)} of ${formatNumber(frame.population + frame.unbuilt)} built`;
    setText(generation.note, frame.unbuilt ? builtText : formatCount(frame.population, "individual"));
    showBestValue(best.value, subjective && !frame.generation ? "–" : frame.best.text);
    setText(
      best.note,
      relative ? "of this generation" : `since generation ${formatNumber(frame.best.generation)}`,
    );
    const referencePoint = frame.add_ons.front?.reference_point;
    if (referencePoint)
      setText(
        best.note,
        referencePoint.length > 3
          ? "of this generation"
          : `up to (${referencePoint.map((value) => formatNumber(value, 3)).join("; ")})`,
      );
    if (!frame.best.feasible)
      setText(best.note, `violation ${formatNumber(frame.best.violation ?? null, 3)}`);
    if (subjective)
      setText(
        best.note,
        frame.generation ? `of generation ${formatNumber(frame.best.generation)}` : "none yet",
      );
    setText(diversity.value, formatPercent(frame.statistics.diversity));
    setText(diversity.note, formatCount(frame.clones, "clone"));
    setText(evaluations.value, formatCompact(frame.evaluations));
    const moves = frame.moves ? `, with ${formatCompact(frame.moves)} local moves` : "";
    setText(evaluations.note, `in ${formatDuration(frame.seconds)}${moves}`);
  }
}

customElements.define("evo-readouts", Readouts);
