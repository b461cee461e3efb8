import { formatCount, formatNumber } from "../../lib/format.js";
import { formatGene } from "../../lib/genes.js";
import { createElement, setText } from "../../ui/dom.js";
import { createFamilyTree } from "../lineage/family.js";
import { GeneStrip } from "../lineage/genes.js";
import { FounderLinesPlot } from "../lineage/lines.js";
import { CAUSES, describeOrigin, Palette } from "../lineage/palette.js";
import { PopulationTable } from "../lineage/table.js";
import { Stage } from "../player/stage.js";

/** @import { SelectedGeneration } from "../../state/selected-generation.js" */
/** @import { Ancestry, FounderLines, GeneOrigin, Json, SeekProgress } from "../../api/types.js" */

const SPANS = [10, 50, 200, 1000, 10_000];
const FAMILY_SPAN = 3;
const POLL_WAIT_SECONDS = 0.25;

/** @param {string} className @param {(Node | string)[]} heading @param {Node[]} content */
const createCard = (className, heading, ...content) =>
  createElement(
    "section",
    { className: `card ${className}` },
    createElement("header", {}, ...heading),
    ...content,
  );

/** The tab with the population table, the selected individual's view and ancestry, and the founder lines. */
export default class IndividualsTab extends HTMLElement {
  #selectedGeneration;
  #table;
  #stage = new Stage();
  /** Incremented for each request, so that stale responses are discarded. */
  #requestId = 0;
  #index = 0;
  #span = 200;
  /** The generation that the URL's `individual` parameter refers to. */
  #urlGeneration;
  #name = createElement("h2");
  #parentsLabel = createElement("span");
  #family = createElement("div", { className: "family" });
  #genesTitle = createElement("h2", {}, "Where its genes came from");
  #hoverLabel = createElement("span");
  #progress = createElement("progress", { hidden: true, ariaLabel: "Replaying" });
  #legend = createElement("p", { className: "sources" });
  #takeoverLabel = createElement("span");
  #error = createElement("p", { className: "error", role: "alert" });
  #founderSelect = createElement("select", {
    onchange: () => {
      this.#span = Number(this.#founderSelect.value);
      this.#selectIndividual(this.#index);
    },
  });
  #strip = new GeneStrip(createElement("div", { className: "canvas", role: "img" }));
  #lines = new FounderLinesPlot(createElement("div", { className: "canvas", role: "img" }));

  /** @param {SelectedGeneration} selectedGeneration */
  constructor(selectedGeneration) {
    super();
    this.#selectedGeneration = selectedGeneration;
    this.#urlGeneration = selectedGeneration.generation;
    this.#table = new PopulationTable(selectedGeneration, (index) => this.#selectIndividual(index));
    this.#stage.setScene(selectedGeneration.scene);
    const { host } = this.#strip;
    host.onpointermove = (event) => {
      const hoveredGene = this.#strip.findGeneAt(event);
      setText(
        this.#hoverLabel,
        hoveredGene
          ? `${this.#unit} ${formatNumber(hoveredGene.gene)}: ${describeOrigin(hoveredGene.source)}`
          : "",
      );
    };
    host.onpointerleave = () => setText(this.#hoverLabel, "");
    host.onclick = (event) => {
      const source = this.#strip.findGeneAt(event)?.source;
      if (source) this.#navigateToIndividual(source.generation, source.index);
    };
  }

  connectedCallback() {
    const founders = createElement("label", {}, "Founders: ", this.#founderSelect);
    const headingProperties = {
      title: "Like a surname, a line passes down from the parent that a child began as a copy of",
    };
    this.replaceChildren(
      this.#table,
      createCard("portrait", [this.#name], this.#stage),
      createCard("pedigree", [createElement("h2", {}, "Family tree"), this.#parentsLabel], this.#family),
      createCard(
        "genes",
        [this.#genesTitle, this.#hoverLabel, this.#progress, founders],
        this.#strip.host,
        this.#legend,
        this.#error,
      ),
      createCard(
        "lines",
        [createElement("h2", headingProperties, "The founders' lines"), this.#takeoverLabel],
        this.#lines.host,
      ),
    );
  }

  async render() {
    const selectedGeneration = this.#selectedGeneration;
    const requestId = ++this.#requestId;
    if (this.#urlGeneration !== selectedGeneration.generation)
      selectedGeneration.setUrlParameter("individual", null);
    this.#urlGeneration = selectedGeneration.generation;
    const [{ indices, total }] = await Promise.all([
      selectedGeneration.fetchResource("?sort=value&count=1&genes=1"),
      this.#table.showFirstPage(),
    ]);
    if (requestId !== this.#requestId) return;
    const requestedIndex = Number.parseInt(selectedGeneration.urlState.get("individual") ?? "", 10);
    this.#selectIndividual(requestedIndex >= 0 && requestedIndex < total ? requestedIndex : indices[0]);
  }

  /** @param {string} key */
  handleKey(key) {
    const offset = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (offset) this.#table.moveSelection(offset);
  }

  /** The name of a genome position. Tours are traced by edge. */
  get #unit() {
    return this.#selectedGeneration.scene.genome.kind === "tour" ? "Edge" : "Gene";
  }

  /** @param {number} generation @param {number} index */
  #navigateToIndividual(generation, index) {
    if (generation === this.#selectedGeneration.generation) return this.#selectIndividual(index);
    this.#urlGeneration = generation;
    this.#selectedGeneration.setUrlParameter("individual", index);
    this.#selectedGeneration.goToGeneration(generation);
  }

  /** @param {number} index */
  #selectIndividual(index) {
    const requestId = ++this.#requestId;
    this.#index = index;
    this.#selectedGeneration.setUrlParameter("individual", index);
    this.#table.highlightRow(index);
    setText(this.#error, "");
    this.ariaBusy = "true";
    this.#loadDetails(index, requestId)
      .catch((error) => requestId === this.#requestId && setText(this.#error, error.message))
      .finally(() => {
        if (requestId !== this.#requestId) return;
        this.#progress.hidden = true;
        this.ariaBusy = "false";
      });
  }

  /** Loads and renders the details of individual `index`, fastest requests first. @param {number} index @param {number} requestId */
  async #loadDetails(index, requestId) {
    const { generation } = this.#selectedGeneration;
    const getStartGeneration = (/** @type {number} */ span) => Math.max(0, generation - span);
    const route = /** @type {const} */ (`/individuals/${index}`);
    this.#renderFounderOptions(generation);
    const individual = await this.#pollUntilReady(`${route}?`, requestId);
    this.#stage.setFrame(individual.frame);
    setText(this.#name, `Individual #${index}: ${individual.text}`);
    const { family } = await this.#pollUntilReady(
      `${route}/ancestry?genes=1&since=${getStartGeneration(FAMILY_SPAN)}&`,
      requestId,
    );
    const singletonFamily = [
      { generation, members: [{ index, value: individual.value, feasible: individual.feasible }] },
    ];
    this.#family.replaceChildren(
      ...createFamilyTree(
        family.length ? family : singletonFamily,
        (...individualKey) => this.#navigateToIndividual(...individualKey),
        !this.#selectedGeneration.scene.objectives,
      ),
    );
    setText(this.#parentsLabel, describeParents(family[0]?.members[0]));
    const founderLines = await this.#pollUntilReady(
      `/lines?since=${getStartGeneration(this.#span)}&`,
      requestId,
    );
    const ancestry = await this.#pollUntilReady(
      `${route}/ancestry?since=${getStartGeneration(this.#span)}&`,
      requestId,
    );
    this.#renderAncestry(ancestry, founderLines, individual.genome);
  }

  /** Polls `route` until the replay completes. Throws if `requestId` is stale. @template {string} Route @param {Route} route @param {number} requestId */
  async #pollUntilReady(route, requestId) {
    for (;;) {
      const response = await this.#selectedGeneration.fetchResource(`${route}wait=${POLL_WAIT_SECONDS}`);
      if (requestId !== this.#requestId) throw new Error("Another individual has been picked.");
      const { progress } = /** @type {Partial<SeekProgress>} */ (response);
      if (progress === undefined) return response;
      Object.assign(this.#progress, { hidden: false, value: progress });
    }
  }

  /** @param {number} generation */
  #renderFounderOptions(generation) {
    const spans = SPANS.filter((_, index) => !index || SPANS[index - 1] < generation);
    const options = spans.map(
      (span) => new Option(`generation ${formatNumber(Math.max(0, generation - span))}`, `${span}`),
    );
    this.#founderSelect.replaceChildren(...options);
    this.#founderSelect.value = String(Math.min(this.#span, spans[spans.length - 1]));
  }

  /** @param {Ancestry} ancestry @param {FounderLines} founderLines @param {(number | string)[]} genome */
  #renderAncestry(ancestry, founderLines, genome) {
    const { sources } = ancestry;
    const founderSources = sources
      .filter(({ cause }) => cause === "founder")
      .sort((a, b) => b.genes - a.genes);
    const survivingFounders = founderLines.lines.map((line) => line.founder);
    const palette = new Palette([
      ...survivingFounders.slice(0, 2),
      ...founderSources.map(({ index }) => index),
      ...survivingFounders,
    ]);
    const labels = genome
      .slice(0, ancestry.genes.length)
      .map((gene) => formatGene(this.#selectedGeneration.scene, gene));
    this.#strip.setAncestry(ancestry, labels, palette);
    this.#lines.setLines(founderLines, palette);

    const shownCount = ancestry.genes.length;
    const countText = formatCount(ancestry.length, this.#unit.toLowerCase());
    const rangeText =
      shownCount < ancestry.length
        ? `the first ${formatNumber(shownCount)} of its ${countText}`
        : `its ${countText}`;
    setText(this.#genesTitle, `Where ${rangeText} came from`);
    const createLegendItem = (
      /** @type {string} */ color,
      /** @type {string} */ title,
      /** @type {GeneOrigin[]} */ origins,
    ) => {
      const genes = origins.reduce((sum, source) => sum + source.genes, 0);
      const legendItem = createElement("span", {}, createElement("b", {}, formatNumber(genes)), ` ${title}`);
      legendItem.style.setProperty("--swatch", `var(--${color})`);
      return genes ? [legendItem] : [];
    };
    const otherFounders = founderSources.filter(({ index }) => palette.getSeriesIndex(index) === undefined);
    this.#legend.replaceChildren(
      ...founderSources
        .filter((founderSource) => !otherFounders.includes(founderSource))
        .flatMap((founderSource) =>
          createLegendItem(
            `series-${(palette.getSeriesIndex(founderSource.index) ?? 0) + 1}`,
            `from founder #${founderSource.index}`,
            [founderSource],
          ),
        ),
      ...createLegendItem(
        "line",
        `from ${formatCount(otherFounders.length, "other founder")}`,
        otherFounders,
      ),
      ...Object.entries(CAUSES).flatMap(([name, { color, title }]) =>
        createLegendItem(
          color,
          title,
          sources.filter(({ cause }) => cause === name),
        ),
      ),
    );
    this.#strip.host.ariaLabel = [...this.#legend.children].map((each) => each.textContent).join(", ");
    setText(this.#takeoverLabel, describeTakeover(founderLines));
    this.#lines.host.ariaLabel = describeTakeover(founderLines);
  }
}

/** @param {import("../../api/types.js").Ancestor | undefined} member */
function describeParents(member) {
  const parents = member?.parents?.map((parent) => `#${parent}`) ?? [];
  if (!parents.length) return "It has no parents";
  return member?.survivor
    ? `It lived on: before, it was ${parents[0]}`
    : `A child of ${parents.join(" and ")}`;
}

/** @param {Json} founderLines */
function describeTakeover({ generations, alive, lines, complete }) {
  const [first, last, generationText] = [
    alive[0],
    alive.at(-1),
    `generation ${formatNumber(generations.at(-1))}`,
  ];
  if (generations.length === 1)
    return first > 1 ? "These are the founders" : "It began from a single individual";
  if (!last) return `All ${formatNumber(first)} had died out by ${generationText}`;
  if (complete)
    return `Of ${formatNumber(first)}, only that of #${lines[0].founder} was left by ${generationText}`;
  return `${formatNumber(last)} of ${formatNumber(first)} still alive in ${generationText}`;
}

customElements.define("evo-individuals", IndividualsTab);
