/** The data of a vehicle routing picture. Stop 0 is the depot, and each list of `Stops` has an entry per stop. */

/** @import { EdgeCounts } from "../tsp/edges.js" */
/** @import { MapPicture } from "../tsp/map-view.js" */
/** @typedef {[number, number | null]} TimeWindow */
/** @typedef {{demands: number[], service_times: number[], time_windows: TimeWindow[] | null}} Stops */
/** @typedef {MapPicture & Stops & {capacity: number | null, vehicles: number | null, clock_times: boolean, speed: number}} ScenePicture */
/** @typedef {{departure: number, arrivals: number[], starts: number[], return: number}} Schedule */
/**
 * @typedef {EdgeCounts & {routes: number[][], loads: number[], distances: number[], schedules?: Schedule[],
 *   violation: string | null, infeasible_routes: number[]}} FramePicture
 */
/**
 * A frame's routes as they are drawn. `focus` is the index of the emphasised route, or -1.
 * @typedef {FramePicture & {colors: string[], focus: number}} Fleet
 */

export {};
