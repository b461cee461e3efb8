import { formatCount, formatNumber } from "../../lib/format.js";
import { formatGene } from "../../lib/genes.js";
import { createButton, createElement, setText } from "../../ui/dom.js";

/** @import { SelectedGeneration } from "../../state/selected-generation.js" */

const PAGE_SIZE = 100;
const MAX_GENES = 40;
const COLUMNS = { index: "#", genome: "Genes", value: "Value", fitness: "Fitness", copies: "Copies" };

/** A sortable, paginated table of one generation. */
export class PopulationTable extends HTMLElement {
  #selectedGeneration;
  #onPick;
  #query = { sort: "value", reverse: false, distinct: false, first: 0 };
  #requestId = 0;
  #selectedIndex = -1;
  #headings = Object.entries(COLUMNS).map(([name, title]) =>
    createElement(
      "th",
      { className: name, scope: "col" },
      name === "genome" ? title : createButton(title, () => this.#sortByColumn(name), { className: "link" }),
    ),
  );
  #body = createElement("tbody");
  #table = createElement(
    "table",
    {},
    createElement("thead", {}, createElement("tr", {}, ...this.#headings)),
    this.#body,
  );
  #range = createElement("span");
  #distinctToggle = createButton(
    "Each genome once",
    () => this.#updateQuery({ distinct: !this.#query.distinct }),
    {
      className: "chip toggle",
    },
  );
  #previousButton = createButton(
    "Earlier rows",
    () => this.#updateQuery({ first: this.#query.first - PAGE_SIZE }),
    {
      symbol: "back",
      bare: true,
    },
  );
  #nextButton = createButton(
    "Later rows",
    () => this.#updateQuery({ first: this.#query.first + PAGE_SIZE }),
    {
      symbol: "step",
      bare: true,
    },
  );

  /** @param {SelectedGeneration} selectedGeneration @param {(index: number) => void} onPick */
  constructor(selectedGeneration, onPick) {
    super();
    this.#selectedGeneration = selectedGeneration;
    this.#onPick = onPick;
  }

  connectedCallback() {
    this.classList.add("card");
    this.replaceChildren(
      createElement("div", { className: "rows" }, this.#table),
      createElement("footer", {}, this.#distinctToggle, this.#range, this.#previousButton, this.#nextButton),
    );
  }

  /** Loads the first page of the selected generation. */
  showFirstPage() {
    this.#query.first = 0;
    return this.#loadPage();
  }

  /** @param {number} index */
  highlightRow(index) {
    this.#selectedIndex = index;
    for (const row of this.#body.rows) row.ariaCurrent = String(row.dataset.index === String(index));
  }

  /** Selects the row at `offset` from the current one. @param {number} offset */
  moveSelection(offset) {
    const rows = [...this.#body.rows];
    const next = rows[rows.findIndex((row) => row.ariaCurrent === "true") + offset];
    next?.click();
    next?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} sort */
  #sortByColumn(sort) {
    this.#updateQuery({ sort, reverse: sort === this.#query.sort && !this.#query.reverse });
  }

  /** @param {object} changes */
  #updateQuery(changes) {
    Object.assign(this.#query, { first: 0 }, changes);
    this.#loadPage().catch((error) => setText(this.#range, error.message));
  }

  async #loadPage() {
    const requestId = ++this.#requestId;
    const { sort, reverse, distinct, first } = this.#query;
    const query = `sort=${sort}&reverse=${reverse}&distinct=${distinct}&first=${first}&count=${PAGE_SIZE}&genes=${MAX_GENES}`;
    const { total, indices, genomes, values, fitness, copies, violations, objectives } =
      await this.#selectedGeneration.fetchResource(`?${query}`);
    if (requestId !== this.#requestId) return;
    const { scene } = this.#selectedGeneration;
    const separator = ["bits", "moves"].includes(scene.genome.kind) || scene.picture.alphabet ? "" : " ";
    const rows = indices.map((index, row) => {
      const cells = {
        index: createButton(String(index), () => {}, { className: "link", ariaLabel: `Individual ${index}` }),
        genome: genomes[row].map((gene) => formatGene(scene, gene)).join(separator),
        value:
          (objectives?.[row] ?? [values[row]]).map((value) => formatNumber(value)).join("; ") +
          (violations && violations[row] !== 0 ? " (infeasible)" : ""),
        fitness: formatNumber(fitness[row]),
        copies: formatNumber(copies[row]),
      };
      const cellElements = Object.entries(cells).map(([className, content]) =>
        createElement(
          "td",
          { className, title: objectives && className === "value" ? cells.value : "" },
          content,
        ),
      );
      return createElement(
        "tr",
        { "data-index": index, onclick: () => this.#onPick(index) },
        ...cellElements,
      );
    });
    this.#body.replaceChildren(...rows);
    this.#table.classList.toggle(
      "plain",
      (Boolean(objectives) || String(values) === String(fitness)) && sort !== "fitness",
    );
    this.#table.classList.toggle("objectives", Boolean(objectives));
    const isAscending = (sort === "index" || (sort !== "copies" && scene.goal === "min")) !== reverse;
    for (const heading of this.#headings) {
      heading.ariaSort = heading.className === sort ? (isAscending ? "ascending" : "descending") : null;
    }
    const totalText = formatCount(total, distinct ? "genome" : "individual");
    setText(
      this.#range,
      total > PAGE_SIZE
        ? `${formatNumber(first + 1)}–${formatNumber(first + rows.length)} of ${formatNumber(total)}`
        : totalText,
    );
    this.#distinctToggle.ariaPressed = String(distinct);
    this.#previousButton.hidden = this.#nextButton.hidden = total <= PAGE_SIZE;
    this.#previousButton.disabled = !first;
    this.#nextButton.disabled = first + PAGE_SIZE >= total;
    this.highlightRow(this.#selectedIndex);
  }
}

customElements.define("evo-population", PopulationTable);
