import { ArchiveMapLayout, formatQuantity } from "../../lib/archive-map.js";
import { formatNumber, formatPercent } from "../../lib/format.js";
import { Surface } from "../../lib/surface.js";
import { applyAlpha } from "../../lib/theme.js";
import { createButton, createElement, setText } from "../../ui/dom.js";

/** @import { ArchiveMap } from "../../api/types.js" */
/** @import { Session } from "../../state/session.js" */
/** @import { Stage } from "./stage.js" */

const FLASH_SECONDS = 0.5;
/** The change of column and row for each key. @type {Record<string, [number, number]>} */
const ARROW_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The canvas of an `ArchivePanel`. A cell flashes when it gets a new elite. */
class ArchiveCanvas extends Surface {
  /** @type {ArchiveMap | null} */
  archive = null;
  /** @type {ArchiveMapLayout | null} */
  layout = null;
  /** @type {number | null} */
  selectedCell = null;
  /** @type {"max" | "min"} */
  #goal = "max";
  /** The time at which each cell last changed. @type {Map<number, number>} */
  #changeTimes = new Map();

  /** @param {ArchiveMap | null} archive @param {"max" | "min"} goal @param {boolean} shouldFlash */
  showArchive(archive, goal, shouldFlash) {
    const previous = this.archive;
    if (!shouldFlash || this.reducedMotion) this.#changeTimes.clear();
    else if (previous && archive) {
      const qualities = new Map(previous.cells.map((cell, index) => [cell, previous.qualities[index]]));
      for (const [index, cell] of archive.cells.entries())
        if (qualities.get(cell) !== archive.qualities[index])
          this.#changeTimes.set(cell, performance.now() / 1000);
    }
    this.archive = archive;
    this.#goal = goal;
    this.requestRedraw();
  }

  render() {
    const { archive, colors } = this;
    if (!archive) return;
    const box = { x: 0, y: 8, width: this.width, height: this.height - 8 };
    const layout = new ArchiveMapLayout(this, box, archive, this.#goal);
    this.layout = layout;
    layout.drawMap();
    for (const [cell, time] of this.#changeTimes) {
      const opacity = 1 - (this.now - time) / FLASH_SECONDS;
      if (opacity > 0) layout.fillCell(cell, applyAlpha(colors.good, opacity));
      else this.#changeTimes.delete(cell);
    }
    if (this.#changeTimes.size) this.requestRedraw();
    if (archive.cells.length) layout.outlineCell(archive.best_cell, colors.best);
    if (this.selectedCell !== null) layout.outlineCell(this.selectedCell, colors.change);
  }
}

/** The map of a MAP-Elites run. Selecting a cell shows its elite alone on the stage, and follows its successors. */
export class ArchivePanel extends HTMLElement {
  #session;
  #stage;
  #heading = createElement("strong");
  #note = createElement("span");
  #clearButton = createButton("Show all", () => this.#selectCell(null), { className: "chip", hidden: true });
  #host = createElement("div", { className: "map", role: "img", tabIndex: 0 });
  /** @type {ArchiveCanvas | null} */
  #map = null;
  /** The cell and quality of the elite on the stage, or of the one that failed to load. */
  #loadedKey = "";
  #isLoading = false;
  #errorMessage = "";

  /** @param {Session} session @param {Stage} stage */
  constructor(session, stage) {
    super();
    this.#session = session;
    this.#stage = stage;
    session.addEventListener("scene", () => this.#showFrame(null));
    session.addEventListener("frame", () => this.#showFrame(session.frame));
    this.#host.onclick = (event) => {
      const cell = this.#findCell(event);
      this.#selectCell(cell === this.#map?.selectedCell ? null : cell);
    };
    this.#host.onpointermove = (event) => this.#showNote(this.#findCell(event));
    this.#host.onpointerleave = () => this.#showNote(null);
    this.#host.onkeydown = (event) => this.#handleKey(event);
  }

  connectedCallback() {
    this.replaceChildren(
      this.#heading,
      this.#host,
      createElement("footer", {}, this.#note, this.#clearButton),
    );
    this.#map = new ArchiveCanvas(this.#host);
    this.#showFrame(this.#session.frame);
  }

  disconnectedCallback() {
    this.#map?.destroy();
  }

  /** @param {import("../../api/types.js").Frame | null} frame */
  #showFrame(frame) {
    const archive = frame?.add_ons.archive ?? null;
    this.hidden = !archive;
    if (!this.#map || !(archive || this.#map.archive)) return;
    this.#map.showArchive(archive, this.#session.scene?.goal ?? "max", frame === this.#session.latestFrame);
    if (archive) {
      const { elite_count: count, cell_count: total } = archive;
      setText(
        this.#heading,
        `Archive: ${formatNumber(count)} of ${formatNumber(total)} cells (${formatPercent(Math.floor((100 * count) / total) / 100)})`,
      );
      this.#host.ariaLabel = `Map of the archive by ${archive.axes.map(({ title }) => title).join(" and ")}`;
    }
    this.#selectCell(this.#map.selectedCell);
  }

  /** @param {MouseEvent} event */
  #findCell(event) {
    return this.#map?.layout?.findCell(this.#map.getEventPoint(event)) ?? null;
  }

  /** Returns the row and quality of the elite in `cell`, or null if it has none. @param {number | null} cell */
  #findElite(cell) {
    const archive = this.#map?.archive;
    const position = archive?.cells.indexOf(cell ?? -1) ?? -1;
    return archive && position >= 0
      ? { index: archive.indices[position], quality: archive.qualities[position] }
      : null;
  }

  /** Selects `cell`, or nothing if it is null or empty. @param {number | null} cell */
  #selectCell(cell) {
    if (!this.#map) return;
    const isSelected = this.#session.isInspectable && this.#findElite(cell) !== null;
    this.#map.selectedCell = isSelected ? cell : null;
    this.#map.requestRedraw();
    this.#clearButton.hidden = !isSelected;
    this.#showNote(null);
    if (isSelected) this.#loadElite();
    else {
      this.#loadedKey = "";
      this.#stage.pinFrame(null);
    }
  }

  /** Shows the selected cell's elite, unless it is shown already. One request is in flight at a time. */
  async #loadElite() {
    const cell = this.#map?.selectedCell ?? null;
    const [elite, { run, frame }] = [this.#findElite(cell), this.#session];
    const key = `${run?.id} ${cell} ${elite?.quality}`;
    if (this.#isLoading || !elite || key === this.#loadedKey) return;
    this.#isLoading = true;
    this.#loadedKey = key;
    this.#errorMessage = "";
    try {
      const eliteFrame = await this.#session.fetchIndividualFrame(frame?.generation ?? 0, elite.index);
      if (key === this.#loadedKey) this.#stage.pinFrame(eliteFrame);
    } catch (error) {
      this.#errorMessage = /** @type {Error} */ (error).message;
      this.#stage.pinFrame(null);
    }
    this.#isLoading = false;
    this.#showNote(null);
    this.#loadElite();
  }

  /** Describes the elite in `hoveredCell`, or else the selected one. @param {number | null} hoveredCell */
  #showNote(hoveredCell) {
    const { archive, selectedCell = null } = this.#map ?? {};
    const { isInspectable } = this.#session;
    const hoveredElite = this.#findElite(hoveredCell);
    const elite = hoveredElite ?? this.#findElite(selectedCell);
    const hint = isInspectable ? "Click a cell to see its elite." : "";
    const text =
      elite && archive
        ? `Elite #${elite.index}: ${formatQuantity(elite.quality, archive.quality.unit)}`
        : hint;
    setText(this.#note, (selectedCell !== null && this.#errorMessage) || text);
    this.#host.style.cursor = hoveredElite && isInspectable ? "pointer" : "";
  }

  /** An arrow key selects the next elite in its direction, starting from the best. @param {KeyboardEvent} event */
  #handleKey(event) {
    const { layout, archive, selectedCell = null } = this.#map ?? {};
    if (event.key === "Escape") this.#selectCell(null);
    if (!layout || !archive || !(event.key in ARROW_STEPS)) return;
    event.preventDefault();
    event.stopPropagation();
    if (selectedCell === null) return this.#selectCell(archive.best_cell);
    const [{ x, y, width, height }, [columnStep, rowStep]] = [
      layout.getCellBox(selectedCell),
      ARROW_STEPS[event.key],
    ];
    for (let distance = 1; ; distance++) {
      const cell = layout.findCell({
        x: x + width * (0.5 + distance * columnStep),
        y: y + height * (0.5 + distance * rowStep),
      });
      if (cell === null) return;
      if (this.#findElite(cell)) return this.#selectCell(cell);
    }
  }
}

customElements.define("evo-archive", ArchivePanel);
