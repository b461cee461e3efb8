import { clamp, fitBox } from "../lib/geometry.js";
import { applyAlpha, mixColors } from "../lib/theme.js";
import { View } from "../lib/view.js";
import { findEditableTile, startMarkerDrag, startWallStroke, toMazeParameters } from "./maze/gestures.js";
import { MazeGrid } from "./maze/grid.js";
import { drawLegend, drawMarker, formatArrivals } from "./maze/labels.js";
import { createTintImage, createWallImage } from "./maze/layers.js";
import { RouteTree } from "./maze/route-tree.js";
import { PathSketcher } from "./maze/sketcher.js";

/** @import { Point } from "../lib/geometry.js" */
/** @import { ScenePicture } from "./maze/grid.js" */
/** @import { FramePicture, Agent } from "./maze/route-tree.js" */
/** @typedef {ReturnType<typeof createTintImage>} Tint */

const MIN_ANIMATION_SECONDS = 0.3; // At shorter frame intervals the agents loop independently of the frames.
const STEPS_PER_SECOND = 28;
const DEPARTURE_FRACTION = 0.4; // The fraction of the animation over which agents' departures are staggered.
const TRAIL_LEVELS = 6;

/**
 * Animates the population's agents over their trails, with the best route on top.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class MazeView extends View {
  /** @override @type {typeof View.createSketcher} */
  static createSketcher = (scene) => (scene.genome.kind === "moves" ? new PathSketcher(scene) : null);

  /** @type {import("../lib/view.js").Tool[]} */
  static EDIT_TOOLS = [
    {
      id: "walls",
      type: "mode",
      label: "Draw walls",
      hint: "Drag to draw; start on a wall to erase.",
      edits: true,
    },
    {
      id: "ends",
      type: "mode",
      label: "Move start or goal",
      hint: "Drag S or G to another cell.",
      edits: true,
    },
    { id: "clear", type: "action", label: "Clear", hint: "Take out all the walls.", edits: true },
    { id: "new", type: "action", label: "New maze", edits: true },
  ];

  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    ...MazeView.EDIT_TOOLS,
    { id: "route", type: "toggle", label: "Shortest route", hint: "Found by a path search, for comparison." },
  ];

  grid = /** @type {MazeGrid} */ (/** @type {unknown} */ (null));
  /** @type {import("./maze/gestures.js").Gesture | null} */
  #gesture = null;
  /** @type {ReturnType<typeof createWallImage> | null} */
  #walls = null;
  /** @type {{swarm: RouteTree, trails: Path2D[], places: Tint | null} | null} */
  #generationCache = null;
  /** If there is no route: marks the cells from which the goal is reachable. @type {Tint | null} */
  #disconnectedOverlay = null;

  onSceneChange() {
    this.grid = new MazeGrid(this.scene.picture);
    this.#gesture = null;
    this.onAppearanceChange();
  }

  onAppearanceChange() {
    this.#walls = this.#generationCache = null;
    const disconnectedCells = this.scene?.picture.cut_off;
    this.#disconnectedOverlay = disconnectedCells
      ? createTintImage(this.grid, disconnectedCells, this.colors.bad)
      : null;
  }

  onFrameChange() {
    this.#generationCache = null;
  }

  onPlaybackChange() {
    if (!this.playing) this.restartTransition();
  }

  /** The bounds available to the maze and its caption. */
  get mazeBox() {
    return this.box;
  }

  /** The maze's bounds on the canvas, excluding the caption. */
  get area() {
    const { mazeBox: box, grid } = this;
    const area = fitBox(
      { ...box, height: box.height - (this.poster ? 0 : 1.4 * this.em) },
      grid.columns,
      grid.rows,
    );
    return { ...area, x: this.snapToPixel(area.x), y: this.snapToPixel(area.y) };
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { grid, colors } = this;
    const { x, y, scale } = this.area;
    const { route, obstacle } = this.scene.picture;
    const generation = this.#gesture ? null : this.#getGenerationCache();

    context.save();
    context.transform(scale, 0, 0, scale, x, y);
    Object.assign(context, { lineCap: "round", lineJoin: "round", imageSmoothingEnabled: scale < 2 });
    this.#drawBackground(generation?.places ?? this.#disconnectedOverlay);
    generation?.trails.forEach((trail, level) => {
      context.strokeStyle = applyAlpha(colors.population, 0.28);
      context.lineWidth = this.#clampToMinPixels(0.07, 0.8) * (1 + level);
      context.stroke(trail);
    });
    if (generation) this.#drawPath(generation.swarm.bestRoute, colors.best, this.#clampToMinPixels(0.13, 2));
    if (route && this.activeTools.has("route") && !this.#gesture) {
      const width = this.#clampToMinPixels(0.1, 1.5);
      context.setLineDash([width * 1.5, width * 2.5]);
      this.#drawPath(grid.traceMoves(route), colors.change, width);
      context.setLineDash([]);
    }
    if (generation) this.#drawAgents(generation.swarm);
    this.#drawBrush();
    context.restore();

    drawMarker(this, "S", [grid.start], colors.ink);
    drawMarker(this, "G", grid.goals, obstacle ? colors.bad : colors.good);
    if (!this.poster) drawLegend(this);
  }

  /** Returns the size `cells`, clamped to at least `pixels` on screen. @param {number} cells @param {number} pixels */
  #clampToMinPixels(cells, pixels) {
    return Math.max(cells, pixels / this.area.scale);
  }

  /** @param {Tint | null} tint */
  #drawBackground(tint) {
    const { context, colors, grid } = this;
    const { rows, columns } = grid;
    if (tint)
      context.drawImage(tint.image, 0, 0, columns / tint.grain, rows / tint.grain, 0, 0, columns, rows);
    context.fillStyle = applyAlpha(colors.good, 0.35);
    for (const [row, column] of grid.goals.map((goal) => grid.getCoordinates(goal)))
      context.fillRect(column, row, 1, 1);
    const color = mixColors(colors.surface, colors.ink, grid.thin ? 0.8 : 0.55);
    this.#walls ??= createWallImage(grid, this.area.scale * this.pixelRatio, color);
    const { image, margin } = this.#walls;
    context.drawImage(image, -margin, -margin, columns + 2 * margin, rows + 2 * margin);
  }

  #getGenerationCache() {
    const { frame, grid } = this;
    if (frame && !this.#generationCache) {
      const { places } = frame.picture;
      const routeTree = new RouteTree(frame.picture, grid);
      const image =
        places && createTintImage(grid, places, this.colors.population, this.previousFrame?.picture.places);
      this.#generationCache = {
        swarm: routeTree,
        trails: routeTree.buildTrails(TRAIL_LEVELS),
        places: image,
      };
    }
    return this.#generationCache;
  }

  /** @param {Iterable<number>} cells @param {string} color @param {number} width */
  #drawPath(cells, color, width) {
    const { context } = this;
    context.beginPath();
    for (const cell of cells) {
      const { x, y } = this.grid.getCenter(cell);
      context.lineTo(x, y);
    }
    Object.assign(context, { strokeStyle: color, lineWidth: width });
    context.stroke();
  }

  /** Returns a function that gives an agent's current step count. @param {RouteTree} swarm @returns {(agent: Agent) => number} */
  #createStepCounter({ maxSteps }) {
    /** Agents wait at the route's end for half of each cycle, so that final positions are visible. @param {number} cycles */
    const createLoopingCounter =
      (cycles) =>
      (/** @type {Agent} */ { steps, lag }) =>
        ((cycles + lag) % 1) * 2 * steps;
    if (this.poster) return createLoopingCounter(0);
    if (this.frameInterval < MIN_ANIMATION_SECONDS && !this.reducedMotion) {
      this.requestRedraw();
      return createLoopingCounter(this.now / 5);
    }
    const seconds = clamp(maxSteps / STEPS_PER_SECOND / (1 - DEPARTURE_FRACTION), 0.8, 4);
    const progress = this.getTransitionProgress(seconds);
    return ({ lag }) => ((progress - lag * DEPARTURE_FRACTION) / (1 - DEPARTURE_FRACTION)) * (maxSteps + 1);
  }

  /** @param {RouteTree} routeTree */
  #drawAgents(routeTree) {
    const { context, colors, grid } = this;
    const [getStepCount, radius] = [this.#createStepCounter(routeTree), this.#clampToMinPixels(0.09, 1.4)];
    const drawCircle = (/** @type {Point} */ { x, y }, /** @type {number} */ size) => {
      context.beginPath();
      context.arc(x, y, size, 0, 2 * Math.PI);
      context.fill();
    };
    /** The current number of agents in each goal cell. @type {Map<number, number>} */
    const arrivalsByGoal = new Map(grid.goals.map((goal) => [goal, 0]));
    context.fillStyle = colors.population;
    for (const agent of routeTree.agents) {
      const [stepCount, arrived] = [getStepCount(agent), arrivalsByGoal.get(agent.end)];
      if (arrived !== undefined && stepCount >= agent.steps) arrivalsByGoal.set(agent.end, arrived + 1);
      else drawCircle(routeTree.getPosition(agent, stepCount), radius);
    }
    // One cell cannot show hundreds of agents, so the goal's size grows with their count.
    context.fillStyle = applyAlpha(colors.good, 0.4);
    for (const [goal, arrived] of arrivalsByGoal) {
      const fraction = Math.sqrt(arrived / routeTree.agents.length);
      if (arrived)
        drawCircle(grid.getCenter(goal), this.#clampToMinPixels(0.55, 0.7 * this.em) * (1 + 0.8 * fraction));
    }
  }

  /** Highlights the wall that a click would toggle. */
  #drawBrush() {
    const hoverPoint = this.activeTools.has("walls") && !this.#gesture && this.pointer;
    const tile = hoverPoint ? findEditableTile(this.grid, this.#toCellCoordinates(hoverPoint)) : null;
    if (tile === null) return;
    const { x, y, width, height } = this.grid.getTileBounds(tile);
    this.context.fillStyle = applyAlpha(this.colors.change, 0.6);
    this.context.fillRect(x - 0.08, y - 0.08, width + 0.16, height + 0.16);
  }

  getSummary() {
    const { obstacle, rows, columns } = this.scene.picture;
    if (obstacle) return `${obstacle}.`;
    return this.frame
      ? `${super.getSummary()} ${formatArrivals(this.frame)}.`
      : `A maze of ${rows} rows and ${columns} columns.`;
  }

  /** @param {string} id */
  onToolUse(id) {
    const problem = this.editedProblem;
    if (id === "new")
      this.submitEdit({ ...problem, text: null, start: null, goal: null, seed: problem.seed + 1 });
    if (id !== "clear") return;
    this.grid.clearWalls();
    this.#submitChanges(toMazeParameters(this.grid));
  }

  /** @param {Point} point */
  onPointerDown(point) {
    if (!this.editable) return;
    const origin = this.#toCellCoordinates(point);
    const isDrawing = this.activeTools.has("walls");
    const hitRadius = this.activeTools.has("ends") ? 2 * this.em : isDrawing ? 0 : 0.6 * this.em;
    const marker = startMarkerDrag(this.grid, origin, Math.max(0.35, hitRadius / this.area.scale));
    this.#gesture = marker ?? (isDrawing ? startWallStroke(this.grid, origin) : null);
    this.#walls = null;
  }

  /** @param {Point} point */
  onPointerMove(point) {
    if (!this.#gesture) return;
    this.#gesture.moveTo(this.#toCellCoordinates(point));
    if (this.activeTools.has("walls")) this.#walls = null;
  }

  onPointerUp() {
    const changes = this.#gesture?.finishGesture();
    this.#gesture = null;
    if (changes) this.#submitChanges(changes);
  }

  /** @param {import("../api/types.js").Json} changes */
  #submitChanges(changes) {
    this.frame = null; // The frame's routes are for the previous maze.
    this.onAppearanceChange();
    this.submitEdit({ ...this.editedProblem, ...changes });
  }

  /** @param {Point} point */
  #toCellCoordinates(point) {
    const { x, y, scale } = this.area;
    return { x: (point.x - x) / scale, y: (point.y - y) / scale };
  }
}
