import { formatCount } from "../lib/format.js";
import { fitBox, lerp, smoothstep } from "../lib/geometry.js";
import { applyAlpha } from "../lib/theme.js";
import { fillBox, fillCircle, layOutTiles, splitLeftRight, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";

/** @import { Box } from "../lib/geometry.js" */
/** @typedef {{n: number}} ScenePicture */
/** @typedef {{boards: number[][], values: number[], squares: number[], shares: number[]}} FramePicture */

/** A crown icon, with coordinates from -10 to 10. */
const CROWN = new Path2D("M-6 4L-8.5-5L-3.6-1L0-8L3.6-1L8.5-5L6 4ZM-6 5.3H6V7.6H-6Z");
const THUMBNAIL_COUNT = 12;

/**
 * Returns the column pairs whose queens in `rows` share a row or diagonal.
 * @param {number[]} rows @returns {[number, number][]}
 */
function findAttackingPairs(rows) {
  return [0, 1, -1].flatMap((slope) => {
    const lastOnLine = new Map();
    return rows.flatMap((row, column) => {
      const other = lastOnLine.get(row + slope * column);
      lastOnLine.set(row + slope * column, column);
      return other === undefined ? [] : [/** @type {[number, number]} */ ([other, column])];
    });
  });
}

/**
 * Shows the best board with its attacking pairs, the population's square frequencies and other boards.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class QueensView extends View {
  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    { id: "smaller", type: "action", label: "Smaller board", edits: true },
    { id: "larger", type: "action", label: "Larger board", edits: true },
    { id: "crowd", type: "toggle", label: "Population", on: true },
  ];

  /** @param {string} id */
  onToolUse(id) {
    if (id === "crowd") return;
    const { n } = this.editedProblem;
    const step = Math.ceil(n / 10) * (id === "larger" ? 1 : -1);
    this.submitEdit({ ...this.editedProblem, n: Math.max(1, n + step) });
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, colors } = this;
    const { boards = [], values = [] } = this.frame?.picture ?? {};
    const [main, rest] = splitLeftRight(
      box,
      Math.min(box.height, box.width * 0.7),
      em * (this.poster ? 0.6 : 1.4),
    );
    const board = fitBox(main, 1, 1);
    this.#drawSquares(context, board);
    if (this.activeTools.has("crowd")) this.#drawOccupancy(context, board);
    if (boards.length) this.#drawQueens(context, board, boards[0], true);

    const isWide = rest.width > em * 20;
    const [caption, area] = splitTopBottom(rest, isWide ? em * 1.6 : 0);
    const label = this.poster ? 0 : em * 1.2;
    const visibleCount = Math.min(
      isWide ? THUMBNAIL_COUNT : this.poster ? 2 : 3,
      (boards.length || Infinity) - 1,
    );
    if (isWide) {
      const labelText = "Others in the population, from better to worst";
      const style = { size: 0.85, color: colors.muted, align: /** @type {const} */ ("center") };
      this.drawText(labelText, caption.x + caption.width / 2, caption.y + em * 0.5, style);
    }
    layOutTiles(area, visibleCount, this.poster ? 1 : 0.84, em * 0.5).forEach((tile, index) => {
      const thumbnail = fitBox(splitTopBottom(tile, tile.height - label)[0], 1, 1);
      const rank = Math.round(((index + 1) * (boards.length - 1)) / visibleCount);
      this.#drawSquares(context, thumbnail);
      if (!boards.length) return;
      this.#drawQueens(context, thumbnail, boards[rank], false);
      if (!label) return;
      this.drawText(
        formatCount(values[rank], "attack"),
        thumbnail.x + thumbnail.width / 2,
        thumbnail.y + thumbnail.height + label / 1.7,
        {
          size: 0.8,
          color: colors.muted,
          align: "center",
        },
      );
    });
  }

  getSummary() {
    const board = `A board for ${formatCount(this.scene.picture.n, "queen")}`;
    return this.frame
      ? `${board}. The best has ${formatCount(this.frame.picture.values[0], "attacking pair")}.`
      : board;
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} board */
  #drawSquares(context, board) {
    const { n } = this.scene.picture;
    const side = board.width / n;
    fillBox(context, board, this.colors.faint);
    if (side < 4) return;
    context.fillStyle = applyAlpha(this.colors.line, 0.75);
    for (let column = 0; column < n; column++) {
      for (let row = 1 - (column % 2); row < n; row += 2) {
        context.fillRect(board.x + column * side, board.y + row * side, side, side);
      }
    }
  }

  /** Draws a disc per square of `board`, with area proportional to the frequency of a queen there. @param {CanvasRenderingContext2D} context @param {Box} board */
  #drawOccupancy(context, board) {
    const { n } = this.scene.picture;
    const { squares = [], shares = [] } = this.frame?.picture ?? {};
    const side = board.width / n;
    const color = applyAlpha(this.colors.population, 0.4);
    squares.forEach((square, index) => {
      const [x, y] = [Math.floor(square / n) + 0.5, (square % n) + 0.5];
      fillCircle(
        context,
        board.x + x * side,
        board.y + y * side,
        side * 0.55 * Math.sqrt(shares[index]),
        color,
      );
    });
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} board @param {number[]} rows @param {boolean} isBest */
  #drawQueens(context, board, rows, isBest) {
    const { colors } = this;
    const side = board.width / rows.length;
    const previousRows = (isBest && this.previousFrame?.picture.boards[0]) || rows;
    const progress = smoothstep(this.getTransitionProgress());
    const getX = (/** @type {number} */ column) => board.x + (column + 0.5) * side;
    const getY = (/** @type {number} */ column) =>
      board.y + (lerp(previousRows[column], rows[column], progress) + 0.5) * side;
    const pairs = findAttackingPairs(rows);
    context.beginPath();
    for (const [first, second] of pairs) {
      context.moveTo(getX(first), getY(first));
      context.lineTo(getX(second), getY(second));
    }
    context.strokeStyle = applyAlpha(colors.bad, pairs.length > 40 ? 0.4 : 0.85);
    context.lineWidth = isBest ? Math.max(1, Math.min(side / 7, this.em / 4)) : 1;
    context.stroke();

    const attacked = new Set(pairs.flat());
    const safeColor = isBest ? (pairs.length ? colors.best : colors.good) : colors.population;
    rows.forEach((_, column) => {
      const color = attacked.has(column) ? colors.bad : safeColor;
      if (side < 9) {
        fillCircle(context, getX(column), getY(column), Math.max(side * 0.42, isBest ? 1.5 : 0.6), color);
        return;
      }
      context.save();
      context.translate(getX(column), getY(column));
      context.scale(side / 20, side / 20);
      Object.assign(context, {
        fillStyle: color,
        strokeStyle: colors.surface,
        lineWidth: 2,
        lineJoin: "round",
      });
      if (attacked.has(column)) {
        fillCircle(context, 0, 0, 12, color);
        context.scale(0.85, 0.85);
        context.fillStyle = colors.surface;
      } else context.stroke(CROWN);
      context.fill(CROWN);
      context.restore();
    });
  }
}
