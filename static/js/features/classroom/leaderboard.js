import { createButton, createElement, reconcileChildren, setText } from "../../ui/dom.js";

/** @import { LeaderboardEntry, RaceStandings } from "../../api/types.js" */

const TIE_TOLERANCE_FACTOR = 1 + 1e-9;

/** The guests' shortest tours, ranked together with the GA's best. */
export class Leaderboard extends HTMLElement {
  #onRemove;
  #list = createElement("ol", { ariaLabel: "Leaderboard" });
  /** Rows by guest id. They are reused across updates, so that a click in progress is not lost. @type {Map<string, HTMLElement>} */
  #rows = new Map();

  /** @param {(guest: string) => void} [onRemove] */
  constructor(onRemove) {
    super();
    this.#onRemove = onRemove;
  }

  connectedCallback() {
    this.append(this.#list);
  }

  /**
   * @param {Pick<RaceStandings, "leaders">} race
   * @param {{generation: number, best: {value: number | null, text: string}} | null} frame The GA's current frame.
   * @param {LeaderboardEntry | null} ownEntry
   */
  showStandings({ leaders }, frame, ownEntry = null) {
    const entries =
      ownEntry && !leaders.some(({ guest }) => guest === ownEntry.guest) ? [...leaders, ownEntry] : leaders;
    const rows = entries.map(({ guest, rank, nickname, text }) =>
      this.#upsertRow(guest, [String(rank), nickname, text], guest === ownEntry?.guest ? "own" : ""),
    );
    if (frame) {
      const algorithmRank = entries.filter(
        ({ value }) => value < (frame.best.value ?? Infinity) * TIE_TOLERANCE_FACTOR,
      ).length;
      rows.splice(
        algorithmRank,
        0,
        this.#upsertRow("", ["GA", `Generation ${frame.generation}`, frame.best.text], "rival"),
      );
    }
    for (const [guest, row] of this.#rows) if (!rows.includes(row)) this.#rows.delete(guest);
    reconcileChildren(this.#list, rows);
  }

  /** @param {string} guest @param {string[]} cells @param {string} className */
  #upsertRow(guest, cells, className) {
    const onRemove = guest ? this.#onRemove : undefined;
    const row =
      this.#rows.get(guest) ??
      createElement(
        "li",
        {},
        createElement("b"),
        createElement("bdi"),
        createElement("span"),
        onRemove && createButton("Remove", () => onRemove(guest), { symbol: "trash", bare: true }),
      );
    this.#rows.set(guest, row);
    row.className = className;
    for (const [index, cell] of cells.entries()) setText(row.children[index], cell);
    if (onRemove) row.children[3].ariaLabel = `Remove ${cells[1]}`;
    return row;
  }
}

customElements.define("evo-leaderboard", Leaderboard);
