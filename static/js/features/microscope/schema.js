import { createButton, createElement } from "../../ui/dom.js";
import { computeSliderValues } from "../form/slider.js";
import { Bandit } from "../labs/bandit.js";
import { createChipGroup, createSettingSlider, Lab } from "../labs/lab.js";
import { SchemaEditor } from "../labs/schema-editor.js";
import { PositionalBias, SchemaFitness, SchemaInstances } from "../labs/schema-figures.js";

/** @import { SelectedGeneration } from "../../state/selected-generation.js" */
/** @import { UrlStore } from "../labs/lab.js" */

const [MIN_GENERATIONS, MAX_GENERATIONS] = [20, 1000];
const SAMPLE_RUN_COUNT = 100;

/** The schema theorem on a run of bits, or else on the textbook's GA; positional bias; and the bandit. */
export default class SchemaLab extends Lab {
  #trialSettings = { length: 20, crossover_rate: 0.7, mutation_rate: 0.005, runs: 1, seed: 0 };
  #biasSettings = { length: 20 };
  #run;
  #editor;
  /** The controls of each figure. @type {Record<string, HTMLElement[]>} */
  #controls;

  /** @param {SelectedGeneration | null} selectedGeneration @param {UrlStore | null} urlStore */
  constructor(selectedGeneration, urlStore = null) {
    super(selectedGeneration, urlStore, {
      instances: ["Instances and bound", new SchemaInstances()],
      fitness: ["Mean fitness", new SchemaFitness()],
      bias: ["Positional bias", new PositionalBias()],
      bandit: ["Two-armed bandit", new Bandit()],
    });
    const handleChange = () => this.refreshFigure();
    this.#run =
      selectedGeneration?.scene.genome.kind === "bits" && !selectedGeneration.rivals
        ? selectedGeneration
        : null;
    const length = this.#run?.scene.genome.length ?? this.#trialSettings.length;
    this.#editor = new SchemaEditor(length, this.urlStore?.urlState.get("schema") ?? "111".slice(0, length));
    this.#editor.addEventListener("edit", () => {
      this.urlStore?.setUrlParameter("schema", this.#editor.pattern);
      handleChange();
    });
    this.addEventListener("schema", (event) =>
      this.#editor.showProperties(/** @type {CustomEvent} */ (event).detail),
    );
    const history = this.#run
      ? [createNote("Counted in this run, replayed up to the generation picked above.")]
      : this.#createTrialControls();
    const lengths = computeSliderValues({ minimum: 4, maximum: 64, type: "integer" });
    this.#controls = {
      instances: history,
      fitness: history,
      bias: [
        createSettingSlider("Genes", lengths, this.#biasSettings, "length", handleChange, this.urlStore),
      ],
      bandit: [
        createNote("Rival schemata are the arms of a bandit, and each individual is a pull."),
        createNote("Selection gives the better-looking arm exponentially more trials."),
        createNote("The ← and → keys pull too."),
      ],
    };
  }

  render() {
    this.refreshFigure();
  }

  refreshFigure() {
    const { figure } = this;
    const controls = this.#controls[this.activeFigureName];
    if (this.controls.firstChild !== controls[0]) this.controls.replaceChildren(...controls);
    if (figure instanceof Bandit) figure.requestRender();
    else if (figure instanceof PositionalBias) figure.requestRender({ ...this.#biasSettings });
    else {
      if (figure.previousSibling !== this.#editor) figure.before(this.#editor);
      figure.requestRender({
        pattern: this.#editor.pattern,
        ...(this.#run ? getGenerationRange(this.#run) : this.#trialSettings),
      });
    }
  }

  /** @param {string} key */
  handleKey(key) {
    const arm = ["ArrowLeft", "ArrowRight"].indexOf(key);
    if (this.figure instanceof Bandit && arm >= 0) this.figure.pullArm(arm);
    else super.handleKey(key);
  }

  #createTrialControls() {
    const [trial, handleChange] = [this.#trialSettings, () => this.refreshFigure()];
    /** @type {Record<string, number>} */
    const samples = { "One run": 1, [`Mean of ${SAMPLE_RUN_COUNT}`]: SAMPLE_RUN_COUNT };
    const sample = createChipGroup("Runs", Object.keys(samples), (title) => {
      trial.runs = samples[title];
      handleChange();
    });
    const advanceSeed = () => {
      trial.seed += SAMPLE_RUN_COUNT;
      handleChange();
    };
    const notePrefix = this.selectedGeneration ? "This run's genes are not bits, so here is the" : "The";
    const probabilityRange = { minimum: 0, maximum: 1 };
    return [
      createNote(`${notePrefix} textbook GA on OneMax, where fitness is the number of ones.`),
      sample.group,
      createSettingSlider(
        "Crossover rate, per pair",
        computeSliderValues(probabilityRange),
        trial,
        "crossover_rate",
        handleChange,
        this.urlStore,
      ),
      createSettingSlider(
        "Mutation rate, per gene",
        computeSliderValues(probabilityRange, 0.001),
        trial,
        "mutation_rate",
        handleChange,
        this.urlStore,
      ),
      createButton("New seed", advanceSeed, { symbol: "dice" }),
    ];
  }
}

/** @param {string} text */
const createNote = (text) => createElement("p", { className: "note" }, text);

/** Returns the request for the range of generations that leads up to `selectedGeneration`. @param {SelectedGeneration} selectedGeneration */
function getGenerationRange({ run, generation, latestGeneration }) {
  const last = Math.max(generation, Math.min(latestGeneration, MIN_GENERATIONS));
  const first = Math.max(0, last - MAX_GENERATIONS);
  return { run: run.id, first, count: last - first + 1, generation };
}

customElements.define("evo-schema-lab", SchemaLab);
