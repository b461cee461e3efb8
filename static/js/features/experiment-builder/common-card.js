import { groupByKey } from "../../lib/collections.js";
import { fetchPreview } from "../../state/drafts.js";
import { FormState } from "../../state/form-state.js";
import { mergeChanges } from "../../state/setup.js";
import { createElement, setText } from "../../ui/dom.js";
import { SchemaForm } from "../form/form.js";
import { applyCommonChanges, createInitialDesign } from "./design.js";
import { SuiteList } from "./suite.js";

/** @import { FieldErrorDetail } from "../../api/client.js" */
/** @import { Json, ProblemDescription } from "../../api/types.js" */
/** @import { UpdateDesign } from "./builder.js" */
/** @import { Design } from "./design.js" */

const KIND_ID = "kind";
const BUDGET_FIELDS = ["evaluations", "target", "tolerance", "generations", "seconds"];
const TRIAL_FIELD_SCHEMAS = {
  repeats: {
    type: "integer",
    title: "Runs of each variant",
    description: "Each on another seed.",
  },
  seed: {
    type: "integer",
    title: "First seed",
    description: "Every variant gets the same seeds.",
  },
  measure: {
    title: "Test by",
    description: "Choose before you see the results. Evaluations fit if any run reaches the target.",
    enum: ["auto", "evaluations", "value"],
    labels: { auto: "Whichever fits", evaluations: "Evaluations to the target", value: "Final value" },
  },
};

const SEARCH_FIELD_SCHEMAS = {
  method: {
    title: "Method",
    description: "A race drops the worse half after each round, so only its finalists get all the runs.",
    enum: ["race", "random"],
    labels: { race: "Race", random: "Random search" },
  },
  candidates: { type: "integer", title: "Candidates", description: "How many random settings to try." },
  confirmation_repeats: {
    type: "integer",
    title: "Fresh seeds",
    description: "The winner is tested against the base settings on this many new seeds.",
  },
};

/** The editor of the settings common to all variants: problem, budget and seeds. */
export class CommonCard extends HTMLElement {
  #problemSelect;
  #appliedKind = "";
  #valueMessage = "";
  #forms;
  #suiteList;
  #error = createElement("p", { className: "error", role: "alert" });
  #warning = createElement(
    "p",
    { className: "only-here" },
    "The problems differ but share this target. Clear it unless it suits them all.",
  );

  /** @param {Json} schema @param {ProblemDescription[]} problems @param {UpdateDesign} updateDesign */
  constructor(schema, problems, updateDesign) {
    super();
    const groups = [...groupByKey(problems, ({ group }) => group)].map(([label, members]) =>
      createElement("optgroup", { label }, ...members.map(({ kind, title }) => new Option(title, kind))),
    );
    this.#problemSelect = createElement("select", {}, ...groups);
    const fields = new FormState((changes) =>
      updateDesign((design) => applyChanges(design, changes, problems)),
    );
    this.fields = fields;
    fields.addEventListener("change", () => this.#showKind());
    this.#problemSelect.onchange = () => {
      const kind = this.#problemSelect.value;
      fields.submitInput(KIND_ID, kind, () => ({ path: [], values: { kind }, live: false }));
    };
    const createForm = (/** @type {string} */ title, /** @type {string} */ section) =>
      new SchemaForm(title, [section], schema, fields);
    const repeatsForm = new SchemaForm(
      "Repeats",
      Object.keys(TRIAL_FIELD_SCHEMAS),
      { properties: TRIAL_FIELD_SCHEMAS },
      fields,
    );
    const searchForm = new SchemaForm(
      "Search",
      Object.keys(SEARCH_FIELD_SCHEMAS),
      { properties: SEARCH_FIELD_SCHEMAS },
      fields,
    );
    searchForm.highlightsField = () => true;
    this.searchCard = createElement("div", { className: "card" }, searchForm);
    this.#suiteList = new SuiteList(updateDesign);
    this.#forms = [
      createForm("Its settings", "problem"),
      createForm("Equal budget", "stop"),
      repeatsForm,
      searchForm,
    ];
    this.#forms[1].includesField = ({ name }) => BUDGET_FIELDS.includes(name);
    this.#forms[1].className = "budget";
    this.#forms[1].highlightsField = ({ name }) => name === "evaluations" || name === "target";
    repeatsForm.highlightsField = () => true;
    this.className = "card";
    const [problemForm, budgetForm] = this.#forms;
    const problemLabel = createElement("label", { className: "choice" }, "Problem", this.#problemSelect);
    this.append(
      this.#suiteList,
      problemLabel,
      this.#error,
      problemForm,
      budgetForm,
      this.#warning,
      repeatsForm,
    );
  }

  /** @param {Design} design @param {boolean} problemsDiffer Whether the variants' problems differ. */
  showDesign(design, problemsDiffer) {
    const { common, trials } = design;
    this.#suiteList.showDesign(design);
    this.searchCard.hidden = !design.isTuning;
    this.#appliedKind = common.scene.kind;
    this.#showKind();
    this.#warning.hidden = !problemsDiffer || common.config.stop.target === null;
    for (const form of this.#forms) form.showSetup({ ...common.config, ...trials }, common.scene);
  }

  /** @param {FieldErrorDetail[]} fieldErrors */
  showErrors(fieldErrors) {
    const unmatchedErrors = this.#forms.reduce(
      (remainingErrors, form) => form.showErrors(remainingErrors),
      fieldErrors,
    );
    this.#valueMessage = unmatchedErrors.map(({ msg }) => msg).join(" ");
    this.#showKind();
  }

  #showKind() {
    this.#problemSelect.value = this.fields.getEdit(KIND_ID)?.text ?? this.#appliedKind;
    setText(this.#error, this.fields.getMessage(KIND_ID) || this.#valueMessage);
  }
}

/** @param {Design} design @param {import("../../state/setup.js").Change[]} changes @param {ProblemDescription[]} problems @returns {Promise<Design>} */
async function applyChanges(design, changes, problems) {
  const { kind, ...trials } = mergeChanges(
    design.trials,
    changes.filter(({ path }) => !path.length),
  );
  const updatedDesign = { ...design, trials: /** @type {Design["trials"]} */ (trials) };
  const problem = problems.find((candidate) => candidate.kind === kind);
  if (problem && design.suite?.length) {
    // A suite compares the same algorithms on each problem.
    const { common } = await createInitialDesign(problem);
    const variantPromises = design.variants.map(async (variant) => ({
      ...variant,
      ...(await fetchPreview({ problem: common.config.problem, algorithm: variant.config.algorithm })),
      asPreset: "",
    }));
    Object.assign(updatedDesign, { common, variants: await Promise.all(variantPromises) });
  } else if (problem) {
    const { common, variants } = await createInitialDesign(problem);
    Object.assign(updatedDesign, { common, variants, sweep: design.isSweepEdited ? design.sweep : [] });
  }
  // Input to the previous problem's fields does not apply to another problem.
  const configChanges = changes.filter(({ path }) => path.length && !(problem && path[0] === "problem"));
  return configChanges.length ? applyCommonChanges(updatedDesign, configChanges) : updatedDesign;
}

customElements.define("evo-common", CommonCard);
