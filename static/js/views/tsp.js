import { formatCount } from "../lib/format.js";
import { drawCaption, formatOptimalityGap } from "./tsp/caption.js";
import { drawPopulation, drawTour } from "./tsp/edges.js";
import { MapView } from "./tsp/map-view.js";
import { TourSketcher } from "./tsp/sketcher.js";
import { TourEditor } from "./tsp/tour-editor.js";

/** @import { Tool } from "../lib/view.js" */
/** @import { FramePicture } from "./tsp/edges.js" */
/** @typedef {import("./tsp/map-view.js").MapPicture} ScenePicture */

const MAX_SKETCHED_CITIES = 20_000;
const EDIT_HINT = "Click to add or remove a city; drag to move one.";

/**
 * Shows the best tour over the population's edge frequencies.
 * @extends {MapView<ScenePicture, FramePicture>}
 */
export default class TspView extends MapView {
  /** @param {HTMLElement} host @param {() => void} onChange */
  static createSolutionEditor(host, onChange) {
    return new TourEditor(host, onChange);
  }

  /** @override @type {typeof MapView.createSketcher} */
  static createSketcher = (scene) =>
    scene.genome.length <= MAX_SKETCHED_CITIES ? new TourSketcher(scene) : null;

  /** @param {boolean} isMovable @returns {(Tool | false)[]} */
  listTools(isMovable) {
    return [
      isMovable && { id: "edit", type: "mode", label: "Edit cities", hint: EDIT_HINT, edits: true },
      isMovable && {
        id: "clear",
        type: "action",
        label: "Clear",
        hint: "Place your own cities.",
        edits: true,
      },
      { id: "edges", type: "toggle", label: "Population", hint: "The edges of all tours.", on: true },
    ];
  }

  render() {
    const { map, colors, em } = this;
    const picture = this.isEdited ? undefined : this.frame?.picture;
    const hasEdges = picture && this.activeTools.has("edges");
    this.drawMap(() => {
      if (hasEdges) drawPopulation(this, map, picture, colors.population);
      if (picture)
        drawTour(this, map, picture.tour, this.previousFrame?.picture.tour, this.scene.picture.directed);
    });
    if (this.poster) return;
    const [cityCount, isAlone] = [map.cities.length, this.frame?.alone];
    drawCaption(this, Boolean(picture), [
      {
        text: formatCount(cityCount, "city", "cities") + (cityCount < 3 ? ": click to place at least 3" : ""),
      },
      picture && { text: isAlone ? "Its tour" : "Best tour", color: colors.best, thickness: em * 0.22 },
      hasEdges &&
        !isAlone && {
          text: "Population: thicker edges are commoner",
          color: colors.population,
          thickness: em * 0.12,
        },
    ]);
    const city = this.findCityAt(this.pointer);
    if (city >= 0) this.drawCityLabel(city, this.names?.[city] || `City ${city + 1}`);
  }

  getSummary() {
    const { points, optimum } = this.scene.picture;
    const gapText = this.frame && optimum ? ` ${formatOptimalityGap(this.frame.best.value, optimum)}.` : "";
    return `${points.length} cities. ${super.getSummary()}${gapText}`;
  }

  submitCities() {
    const points = this.map.cities;
    if (points.length < 3) return this.submitIncompleteEdit("Place at least 3 cities, or press Undo.");
    this.submitEdit({ kind: "tsp", points, metric: this.scene.picture.metric, names: this.names });
  }
}
