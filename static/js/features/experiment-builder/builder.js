import { ApiError, callApi } from "../../api/client.js";
import { startJob } from "../../api/jobs.js";
import { formatCompact, formatCount } from "../../lib/format.js";
import { TaskQueue } from "../../lib/task-queue.js";
import { isJsonEqual } from "../../state/setup.js";
import { createElement, reconcileChildren, setText } from "../../ui/dom.js";
import { createChipGroup } from "../labs/lab.js";
import { CommonCard } from "./common-card.js";
import { buildRequest, reconcileDesign } from "./design.js";
import { findDifferingFields, generateDefaultNames, readVariantFields } from "./differences.js";
import { reduceToRange } from "./search.js";
import { listSuiteEntries } from "./suite.js";
import {
  addAxisLabels,
  addSweptRateUnits,
  canSweep,
  createInitialSweep,
  equalizeRates,
  SweepCard,
} from "./sweep-card.js";
import { VariantCard } from "./variant-card.js";

/** @import { FieldErrorDetail } from "../../api/client.js" */
/** @import { Json, ProblemDescription } from "../../api/types.js" */
/** @import { VariantDraft, Design } from "./design.js" */

/**
 * @typedef {(change: (design: Design) => Design | Promise<Design>) => Promise<void>} UpdateDesign
 * Applies `change` to the design, or rejects with its `ApiError`.
 */

const MODES = ["Named variants", "Sweep a setting", "Tune settings"];
const MAX_AXIS_COUNT = 8;
const SERIES_COLOR_COUNT = 8;

/** The editor of an experiment's design. Fires `design` after each change. */
export class ExperimentBuilder extends HTMLElement {
  #schema;
  #problems;
  #commonCard;
  #sweepCards;
  #modeSelector;
  /** @type {Map<string, VariantCard>} */
  #cards = new Map();
  #variantContainer = createElement("div", { className: "variants" });
  #sweepContainer = createElement("div", { className: "sweeps" });
  /** Serialises updates, so that each receives the previous one's result. */
  #queue = new TaskQueue();
  /** The fields that a sweep can vary. @type {import("../form/fields.js").Field[]} */
  #sweepableFields = [];
  /** @type {string[]} */
  #names = [];
  size = createElement("p", { role: "status" });
  error = createElement("p", { className: "error", role: "alert" });

  /** @param {Design} design @param {Json} schema @param {ProblemDescription[]} problems */
  constructor(design, schema, problems) {
    super();
    this.design = design;
    this.#schema = schema;
    this.#problems = problems;
    this.#commonCard = new CommonCard(schema, problems, this.#updateDesign);
    this.#sweepCards = Array.from(
      { length: MAX_AXIS_COUNT },
      (_, index) => new SweepCard(index, this.#updateDesign),
    );
    this.#modeSelector = createChipGroup("What to compare", MODES, (mode) =>
      this.#updateDesign((previousDesign) => ({
        ...previousDesign,
        sweeping: mode !== MODES[0],
        isTuning: mode === MODES[2],
      })),
    );
    this.#sweepContainer.append(...this.#sweepCards, this.#commonCard.searchCard);
    const heading = createElement(
      "header",
      {},
      createElement("h2", {}, "What to compare"),
      this.#modeSelector.group,
    );
    this.append(this.#commonCard, createElement("section", {}, heading, this.#variantContainer));
  }

  connectedCallback() {
    this.#updateDesign((design) => design);
  }

  get request() {
    const sweep = this.design.sweep.map((sweepAxis) => {
      const field = this.#sweepableFields.find(({ id }) => id === sweepAxis.setting);
      return field ? addAxisLabels(sweepAxis, field) : sweepAxis;
    });
    return buildRequest({ ...this.design, sweep }, this.#names);
  }

  /** @param {string | null} name */
  renameExperiment(name) {
    this.#queue.enqueueTask(() => {
      this.design = { ...this.design, trials: { ...this.design.trials, name } };
      this.dispatchEvent(new Event("design"));
    });
  }

  /** Starts the experiment, unless a field is refused. @returns {Promise<string | undefined>} Its URL. */
  async startExperiment() {
    const cards = [
      this.#commonCard,
      ...this.#cards.values(),
      ...(this.design.sweeping ? this.#sweepCards : []),
    ];
    const areApplied = await Promise.all(cards.map(({ fields }) => fields.settle()));
    const experiment = await this.#queue.enqueueTask(() =>
      areApplied.every(Boolean)
        ? this.#sendRequest((request) => startJob("experiments", request))
        : undefined,
    );
    if (experiment) return experiment.url;
    const visibleError = [...this.querySelectorAll(".error:not(:empty)")].find(
      (line) => line.getClientRects().length,
    );
    visibleError?.scrollIntoView({ block: "center" });
    if (visibleError) setText(this.error, `Put this right first: ${visibleError.textContent}`);
  }

  /** @type {UpdateDesign} */
  #updateDesign = (change) => {
    const update = this.#queue.enqueueTask(async () => {
      const design = await change(this.design);
      // Without the reconciliation the request is still right, and the next update repeats it.
      this.design = await reconcileDesign(design, this.#problems).catch(() => ({
        ...design,
        variants: design.variants.map((variant) => ({ ...variant, suiteAlgorithm: undefined })),
      }));
      this.#renderDesign();
    });
    this.#queue
      .enqueueTask(() => this.#sendRequest((request) => callApi("POST", "experiments/preview", request)))
      .catch(reportError);
    return update;
  };

  #renderDesign() {
    const { common, variants, sweeping, isTuning = false } = this.design;
    const presets = this.#problems.find(({ kind }) => kind === common.scene.kind)?.presets ?? [];
    const fields = addSweptRateUnits(
      readVariantFields(this.#schema, variants[0]).filter(canSweep),
      this.design.sweep,
    ).filter(({ id }) => !isTuning || id.startsWith("algorithm"));
    this.#sweepableFields = fields;
    // An axis can lose its field, as when its component is replaced. If the user set it up, it stays and blocks the start.
    let sweep = this.design.sweep.flatMap((sweepAxis) => {
      const field = fields.find(({ id }) => id === sweepAxis.setting);
      return field ? [equalizeRates(sweepAxis, field)] : this.design.isSweepEdited ? [sweepAxis] : [];
    });
    if (!sweep.length)
      sweep.push(createInitialSweep(fields.find(({ type }) => type === "number") ?? fields[0]));
    if (isTuning) sweep = sweep.map(reduceToRange);
    this.design = { ...this.design, sweep };

    const visibleVariants = sweeping ? variants.slice(0, 1) : variants;
    const differingByVariant = findDifferingFields(this.#schema, visibleVariants);
    const defaultNames = generateDefaultNames(visibleVariants, differingByVariant, presets);
    this.#names = visibleVariants.map(({ name }, index) => name || defaultNames[index]);
    const cards = visibleVariants.map((variant, index) => {
      const card =
        this.#cards.get(variant.key) ?? new VariantCard(variant.key, this.#schema, this.#updateDesign);
      const highlightedFields = sweeping
        ? fields.filter(({ id }) => sweep.some(({ setting }) => setting === id))
        : differingByVariant[index];
      card.showVariant(variant, {
        defaultName: defaultNames[index],
        differing: highlightedFields,
        presets,
        hue: index % SERIES_COLOR_COUNT,
        isOnlyVariant: visibleVariants.length < 2,
        duplicateName:
          this.#names[visibleVariants.slice(0, index).findIndex((other) => hasSameSettings(other, variant))],
      });
      return /** @type {const} */ ([variant.key, card]);
    });
    this.#cards = new Map(cards);
    this.#modeSelector.setPressed(MODES[Number(sweeping) + Number(isTuning)]);
    this.toggleAttribute("sweeping", sweeping);
    for (const card of this.#sweepCards) card.showSweep(sweep, fields, isTuning);
    reconcileChildren(this.#variantContainer, [
      ...(sweeping ? [this.#sweepContainer] : []),
      ...this.#cards.values(),
    ]);

    const problemsDiffer = sweeping
      ? sweep.some(({ setting }) => setting.startsWith("problem."))
      : variants.some(({ config }) => !isJsonEqual(config.problem, common.config.problem));
    this.#commonCard.showDesign(this.design, problemsDiffer);
    this.#showSize(sweeping ? sweep.reduce((size, { values }) => size * values.length, 1) : variants.length);
    this.dispatchEvent(new Event("design"));
  }

  /** @param {number} variantCount */
  #showSize(variantCount) {
    const { repeats, candidates, confirmation_repeats: freshSeedCount } = this.design.trials;
    const { evaluations } = this.design.common.config.stop;
    const problemCount = listSuiteEntries(this.design).length;
    const problemText = problemCount > 1 ? ` × ${formatCount(problemCount, "problem")}` : "";
    const budget =
      evaluations === null || problemText ? "" : `, each of up to ${formatCompact(evaluations)} evaluations`;
    const seedText = formatCount(repeats, "seed");
    setText(
      this.size,
      this.design.isTuning
        ? `${formatCount(candidates, "candidate")}${problemText} on up to ${seedText}, then the winner and the base on ${formatCount(freshSeedCount, "fresh seed")}`
        : `${formatCount(variantCount, "variant")}${problemText} × ${seedText} = ${formatCount(variantCount * problemCount * repeats, "run")}${budget}`,
    );
  }

  /**
   * Passes the request to `send`, and shows validation errors beside their fields.
   * @template Response
   * @param {(request: Json) => Promise<Response>} send
   */
  async #sendRequest(send) {
    try {
      this.#validateLocally();
      const response = await send(this.request);
      this.#distributeErrors([]);
      return response;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.#distributeErrors(error.fieldErrors);
    }
  }

  /** Rejects what the server would accept: duplicate variant names (JSON keeps only the last), a missing budget and a sweep of an absent setting. */
  #validateLocally() {
    const axisIndex = this.design.sweep.findIndex(
      ({ setting }) => !this.#sweepableFields.some(({ id }) => id === setting),
    );
    if (this.design.sweeping && axisIndex >= 0) {
      const msg = "The algorithm no longer has this setting. Choose another, or change the algorithm back.";
      throw new ApiError(422, [{ field: `sweep.${axisIndex}.setting`, msg }]);
    }
    const duplicateName = this.#names.find((name, index) => this.#names.indexOf(name) < index);
    if (duplicateName)
      throw new ApiError(422, [
        { field: `variants.${duplicateName}.name`, msg: "Two variants have this name" },
      ]);
    const { evaluations, generations, seconds } = this.design.common.config.stop;
    if ((evaluations ?? generations ?? seconds) === null) {
      throw new ApiError(422, [
        { field: "base.stop.evaluations", msg: "Give a budget, or a run may never end" },
      ]);
    }
  }

  /** @param {FieldErrorDetail[]} fieldErrors */
  #distributeErrors(fieldErrors) {
    let remainingErrors = fieldErrors;
    /** Removes and returns the errors under `prefix` + any of `pathPrefixes`, with `prefix` stripped. @param {string} prefix @param {string[]} pathPrefixes */
    const extractErrors = (prefix, pathPrefixes = [""]) => {
      const matchingErrors = remainingErrors.filter(({ field }) =>
        pathPrefixes.some((pathPrefix) => `${field}.`.startsWith(prefix + pathPrefix)),
      );
      remainingErrors = remainingErrors.filter((fieldError) => !matchingErrors.includes(fieldError));
      return matchingErrors.map(({ field, msg }) => ({ field: field.slice(prefix.length), msg }));
    };
    this.#commonCard.showErrors([
      ...extractErrors("base.", ["problem.", "stop."]),
      ...extractErrors("", ["repeats.", "seed.", "measure."]),
      ...extractErrors("search.", ["candidates.", "confirmation_repeats."]),
    ]);
    for (const [index, card] of this.#sweepCards.entries())
      card.showErrors([...extractErrors(`sweep.${index}.`), ...extractErrors(`search.settings.${index}.`)]);
    for (const [index, card] of [...this.#cards.values()].entries()) {
      card.showErrors([...extractErrors("base."), ...extractErrors(`variants.${this.#names[index]}.`)]);
    }
    setText(this.error, remainingErrors.map(({ msg }) => msg).join(" "));
  }
}

/** @param {VariantDraft} first @param {VariantDraft} second */
const hasSameSettings = (first, second) =>
  ["problem", "algorithm"].every((section) => isJsonEqual(first.config[section], second.config[section]));

customElements.define("evo-builder", ExperimentBuilder);
