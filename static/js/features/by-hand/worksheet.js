import { callApi } from "../../api/client.js";
import { formatNumber } from "../../lib/format.js";
import { clamp } from "../../lib/geometry.js";
import { FormState } from "../../state/form-state.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { Walkthrough } from "../walkthrough/walkthrough.js";
import { EXAMPLES } from "./examples.js";
import { splitEntries } from "./fields.js";
import { formatHint, splitPairEntries } from "./plan.js";
import { PROBLEMS, parseSheet } from "./sheet.js";

/** @import { Json, ManualOperator, Scene } from "../../api/types.js" */
/** @import { ChosenOperators, Sheet } from "./sheet.js" */
/** @typedef {ReturnType<typeof parseSheet> & {resetFocus: boolean}} ParsedSheet */

const DEBOUNCE_MS = 300;
/** The inputs are parsed together, so they are one field of the form. */
const SHEET_ID = "sheet";
const STAGE_INPUTS = /** @type {const} */ ([
  ["selection", "choices"],
  ["crossover", "cuts"],
  ["mutation", "changes"],
]);
const SURVIVAL_OPTIONS = [
  { name: "", title: "Only the children" },
  { name: "mixing", title: "The best of all" },
];

/** Returns the input that caused an error at `path` in a request. @param {string} path @param {ChosenOperators} operators @returns {keyof Sheet} */
function findInput(path, operators) {
  const [part, key] = path.split(".");
  if (/^problem\.(expression|target)/.test(path)) return "formula";
  if (part !== "plan") return part === "selection" ? "choices" : "population";
  const match = STAGE_INPUTS.find(([stage]) => operators[stage].fields.some(({ name }) => name === key));
  return match?.[1] ?? "changes";
}

/** Formats the scores in `traceData` for display. @param {Json} traceData */
function formatScores(traceData) {
  const formatValue = (/** @type {number | null} */ value) =>
    value === null ? "undefined" : Number.isInteger(value) ? formatNumber(value) : value.toFixed(2);
  for (const individual of [...traceData.adults, ...traceData.children])
    individual.text = formatValue(individual.value);
  for (const group of [traceData.broods[0].adults, traceData.broods[0].children]) {
    Object.assign(group, {
      best_text: formatValue(group.best),
      mean_text: group.mean_text && formatValue(group.mean),
    });
  }
  return traceData;
}

/** A form for one manually specified generation, beside its walkthrough. Dispatches `sheet` after each change. */
export class Worksheet extends HTMLElement {
  walkthrough = new Walkthrough();

  #controls = {
    problem: createElement("select", { ariaLabel: "Problem" }),
    formula: createElement("input", { ariaLabel: "Formula" }),
    population: createElement("textarea", { ariaLabel: "Population", rows: 5 }),
    selection: createElement("select", { ariaLabel: "Selection" }),
    choices: createElement("input", { ariaLabel: "Spins or parents" }),
    crossover: createElement("select", { ariaLabel: "Crossover" }),
    cuts: createElement("input", { ariaLabel: "Cuts" }),
    kept: createElement("input", {
      ariaLabel: "Children kept",
      placeholder: "Both, or 1 or 2 for each pair",
    }),
    mutation: createElement("select", { ariaLabel: "Mutation" }),
    changes: createElement("input", { ariaLabel: "Mutations", placeholder: "None" }),
    survival: createElement("select", { ariaLabel: "Survivor selection" }),
  };
  #hints = {
    selection: createElement("small"),
    crossover: createElement("small"),
    mutation: createElement("small"),
  };
  #error = createElement("p", { className: "error", role: "alert" });
  #exampleButtons = EXAMPLES.map(({ title, stage, sheet }) =>
    createButton(title, () => this.#openExample(sheet, stage), { className: "chip" }),
  );
  /** @type {{key: string, scene: Promise<Scene>} | null} */
  #cachedScene = null;
  #timer = 0;
  /** @type {FormState<ParsedSheet>} */
  #fields = new FormState(([parsedSheet]) => this.#loadSheet(parsedSheet));

  #catalog;

  /** @param {Record<string, Record<string, ManualOperator[]>>} catalog The operators by genome kind and stage. */
  constructor(catalog) {
    super();
    this.#catalog = catalog;
    for (const [name, control] of Object.entries(this.#controls)) {
      Object.assign(control, { name, spellcheck: false, autocomplete: "off" });
      control.addEventListener("input", () => {
        this.#populateForm(this.sheet);
        this.#enterSheet(false);
        this.#timer = setTimeout(
          () => this.#commitSheet(),
          control instanceof HTMLSelectElement ? 0 : DEBOUNCE_MS,
        );
      });
    }
    this.#fields.addEventListener("change", () => this.#showFieldStatus());
    this.walkthrough.classList.add("card");
    this.walkthrough.addEventListener("pick", (event) =>
      this.#handleGeneClick(/** @type {CustomEvent} */ (event).detail),
    );
  }

  connectedCallback() {
    const {
      problem,
      formula,
      population,
      selection,
      choices,
      crossover,
      cuts,
      kept,
      mutation,
      changes,
      survival,
    } = this.#controls;
    /** @param {string} title @param {Element[]} content */
    const createSection = (title, ...content) =>
      createElement("section", {}, createElement("h2", {}, title), ...content);
    this.replaceChildren(
      createElement(
        "div",
        { className: "examples", role: "group", ariaLabel: "Examples" },
        ...this.#exampleButtons,
      ),
      createElement(
        "form",
        { className: "card", onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
        createSection("Problem", problem, formula),
        createSection("Population", population),
        createSection("Selection", selection, this.#hints.selection, choices),
        createSection(
          "Crossover",
          crossover,
          this.#hints.crossover,
          cuts,
          createElement("label", {}, "Keep", kept),
        ),
        createSection("Mutation", mutation, this.#hints.mutation, changes),
        createSection("Survivor selection", survival),
      ),
      this.walkthrough,
    );
  }

  /** @returns {Sheet} */
  get sheet() {
    return /** @type {Sheet} */ (
      Object.fromEntries(Object.entries(this.#controls).map(([name, { value }]) => [name, value]))
    );
  }

  /** The operators compatible with the selected problem, by stage. */
  get #availableOperators() {
    return this.#catalog[PROBLEMS[this.#controls.problem.value].genome];
  }

  get #operators() {
    const chosen = STAGE_INPUTS.map(([stage]) => [
      stage,
      this.#availableOperators[stage][this.#controls[stage].selectedIndex],
    ]);
    return /** @type {ChosenOperators} */ (Object.fromEntries(chosen));
  }

  /** @param {Sheet} sheet @param {string} stage */
  openSheet(sheet, stage) {
    this.#populateForm(sheet);
    this.walkthrough.stage = stage;
    return this.#applySheet(true);
  }

  /** Opens an example. Dispatches `replace` first, so that the page can keep the current sheet. @param {Sheet} sheet @param {string} stage */
  #openExample(sheet, stage) {
    this.dispatchEvent(new Event("replace"));
    this.openSheet(sheet, stage);
  }

  /** Fills the form from `sheet`, listing only the operators compatible with its problem. @param {Sheet} sheet */
  #populateForm(sheet) {
    const controls = this.#controls;
    const problems = Object.entries(PROBLEMS).map(([name, { title }]) => ({ name, title }));
    for (const [key, control] of Object.entries(controls)) {
      const value = sheet[/** @type {keyof Sheet} */ (key)];
      if (control instanceof HTMLSelectElement) {
        const choices = key === "problem" ? problems : (this.#availableOperators[key] ?? SURVIVAL_OPTIONS);
        control.replaceChildren(
          ...choices.map(({ name, title }) => new Option(title, name, false, name === value)),
        );
      } else control.value = value;
    }
    for (const [stage, input] of STAGE_INPUTS) {
      setText(this.#hints[stage], formatHint(stage, this.#operators[stage]));
      controls[input].hidden = !this.#hints[stage].textContent;
    }
    const isCut = this.#operators.crossover.fields[0]?.name === "cuts";
    controls.cuts.placeholder = isCut ? "None: click between two genes" : "None";
    controls.formula.hidden = !["formula", "trees"].includes(controls.problem.value);
    EXAMPLES.forEach((example, index) => {
      this.#exampleButtons[index].ariaPressed = String(
        JSON.stringify(example.sheet) === JSON.stringify(this.sheet),
      );
    });
  }

  /** @param {boolean} resetFocus */
  #applySheet(resetFocus) {
    this.#enterSheet(resetFocus);
    return this.#commitSheet();
  }

  /** @param {boolean} resetFocus */
  #enterSheet(resetFocus) {
    clearTimeout(this.#timer);
    this.#fields.enterText(SHEET_ID, "", () => ({ ...parseSheet(this.sheet, this.#operators), resetFocus }));
  }

  #commitSheet() {
    this.dispatchEvent(new Event("sheet"));
    return this.#fields.commitText(SHEET_ID);
  }

  /** @param {ParsedSheet} parsedSheet */
  async #loadSheet(parsedSheet) {
    const { exercise, firstLabel, resetFocus } = parsedSheet;
    const [traceData, scene] = await Promise.all([
      callApi("POST", "operators/apply", exercise),
      this.#fetchScene(exercise.problem),
    ]);
    if (this.#fields.getEdit(SHEET_ID)?.change !== parsedSheet) return;
    const areAllValid = traceData.children.every((/** @type {Json} */ child) => child.valid);
    const source = {
      scene,
      firstLabel,
      firstAdult: 1,
      fetchTrace: async () => formatScores(traceData),
      canNavigate: (/** @type {number} */ step) => step > 0 && areAllValid,
      // The survivors of an outdated sheet must not replace a newly typed population.
      navigate: async () =>
        this.#fields.isApplied ? this.#advanceGeneration(traceData, firstLabel) : undefined,
    };
    await this.walkthrough.loadTrace(source, resetFocus ? 0 : (this.walkthrough.trace?.child.index ?? 0));
  }

  /** @param {Json} problem */
  #fetchScene(problem) {
    const key = JSON.stringify(problem);
    if (this.#cachedScene?.key !== key) {
      const scene = callApi("POST", "preview", { problem }).then((preview) => preview.scene);
      scene.catch(() => (this.#cachedScene = null));
      this.#cachedScene = { key, scene };
    }
    return this.#cachedScene.scene;
  }

  /** Shows a refusal at its input, and dims the outdated walkthrough. The message stays until the next outcome. */
  #showFieldStatus() {
    const edit = this.#fields.getEdit(SHEET_ID);
    if (edit && edit.status !== "refused") return;
    const error = edit?.errors[0];
    const input =
      error &&
      (Object.hasOwn(this.#controls, error.field) && !edit.change
        ? /** @type {keyof Sheet} */ (error.field)
        : findInput(error.field, this.#operators));
    for (const [name, control] of Object.entries(this.#controls))
      control.ariaInvalid = String(name === input && !edit?.isUnsaved);
    setText(this.#error, error?.msg ?? "");
    if (input) this.#controls[input].closest("section")?.append(this.#error);
    this.walkthrough.inert = Boolean(edit);
  }

  /** Replaces the population with `survivors`. @param {Json} traceData @param {number} firstLabel */
  #advanceGeneration({ survivors, adults, children }, firstLabel) {
    /** @type {number[][]} */
    const rows = survivors.map((/** @type {Json} */ individual) =>
      (adults[individual.adult] ?? children[individual.child]).genome.map((/** @type {number} */ gene) =>
        firstLabel ? gene + firstLabel : gene,
      ),
    );
    const separator =
      rows.flat().some((gene) => gene > 9) || ["equation", "trees"].includes(this.sheet.problem) ? " " : "";
    return this.openSheet(
      { ...this.sheet, population: rows.map((genes) => genes.join(separator)).join("\n"), changes: "" },
      "fitness",
    );
  }

  /** Moves the nearest cut point to `position`, or toggles a mutation there. @param {number} position */
  #handleGeneClick(position) {
    const { trace, stage } = this.walkthrough;
    const sheet = this.sheet;
    const { crossover, mutation } = this.#operators;
    const getFieldNames = (/** @type {ManualOperator} */ { fields }) =>
      String(fields.map(({ name }) => name));
    if (!trace) return;
    if (stage === "mutation" && getFieldNames(mutation) === "sites") {
      const flip = `${trace.child.index + 1} ${Math.floor(position) + 1}`;
      const flips = splitEntries(sheet.changes);
      sheet.changes = (flips.includes(flip) ? flips.filter((each) => each !== flip) : [...flips, flip]).join(
        ", ",
      );
    } else if ((stage === "pairing" || stage === "crossover") && getFieldNames(crossover) === "cuts") {
      const cut = clamp(Math.round(position), 1, trace.child.crossed.length - 1);
      /** @type {number[]} */
      const cuts = trace.child.plan.crossover.cuts.toSorted(
        (/** @type {number} */ a, /** @type {number} */ b) => Math.abs(a - cut) - Math.abs(b - cut),
      );
      const pairEntries = splitPairEntries(crossover, sheet.cuts);
      pairEntries[trace.child.plan.selection[0].turn / 2] = cuts
        .with(0, cut)
        .sort((a, b) => a - b)
        .join(" ");
      sheet.cuts = Array.from(pairEntries, (entry) => entry ?? "-").join(", ");
    } else return;
    this.#populateForm(sheet);
    this.#applySheet(false);
  }
}

customElements.define("evo-worksheet", Worksheet);
