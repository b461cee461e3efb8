import { callApi } from "../api/client.js";
import { clamp } from "../lib/geometry.js";

/** @import { Session } from "./session.js" */
/** @import { Run, Scene } from "../api/types.js" */

/**
 * The generation that the microscope inspects. The session's run and scene must already be loaded.
 * Fires `generation` when `generation` changes, and `urlstate` when `urlState` does.
 */
export class SelectedGeneration extends EventTarget {
  /** @type {Scene | null} */
  #rivalScene = null;

  /** @param {Session} session @param {URLSearchParams} urlState The view state, which the page mirrors in the URL fragment. */
  constructor(session, urlState = new URLSearchParams()) {
    super();
    this.session = session;
    this.urlState = urlState;
    const requestedGeneration = Number.parseInt(urlState.get("generation") ?? "", 10);
    this.generation = clamp(
      Number.isNaN(requestedGeneration) ? this.latestGeneration : requestedGeneration,
      0,
      this.latestGeneration,
    );
  }

  get run() {
    return /** @type {Run} */ (this.session.run);
  }

  /** Whether the second population of a co-evolution is selected. */
  get rivals() {
    return this.urlState.get("side") === "rivals" && Boolean(this.session.scene?.sides);
  }

  get scene() {
    const scene = /** @type {Scene} */ (this.session.scene);
    if (!this.rivals) return scene;
    this.#rivalScene ??= { ...scene, ...scene.sides?.rivals };
    return this.#rivalScene;
  }

  /** The last generation that the run has reached. */
  get latestGeneration() {
    return Math.max(this.run.generation, this.session.frame?.generation ?? 0);
  }

  /** Selects `generation`. If it is `latestGeneration` + 1 and the run is paused, steps the run first. @param {number} generation */
  async goToGeneration(generation) {
    if (generation === this.latestGeneration + 1 && this.run.status === "paused")
      await this.session.stepGeneration();
    const clampedGeneration = clamp(Math.round(generation), 0, this.latestGeneration);
    if (clampedGeneration === this.generation || Number.isNaN(clampedGeneration)) return;
    this.generation = clampedGeneration;
    this.setUrlParameter("generation", clampedGeneration);
    this.dispatchEvent(new Event("generation"));
  }

  /** @param {string} name @param {string | number | null} value Null deletes the parameter. */
  setUrlParameter(name, value) {
    if (value === null) this.urlState.delete(name);
    else this.urlState.set(name, String(value));
    this.dispatchEvent(new Event("urlstate"));
  }

  /**
   * Fetches a sub-resource of `generation`, with a `route` such as "/frame" or "?sort=value".
   * @template {string} Route
   * @param {Route} route
   * @returns {Promise<import("../api/routes.js").ResponseOf<"GET", `runs/id/generations/0${Route}`>>}
   */
  fetchResource(route, generation = this.generation) {
    const side = this.rivals ? `${route.includes("?") ? "&" : "?"}side=rivals` : "";
    const path = `runs/${this.run.id}/generations/${generation}${route}${side}`;
    return /** @type {Promise<any>} */ (callApi("GET", path));
  }
}
