import { formatNumber } from "../lib/format.js";
import { clamp, containsPoint, lerp } from "../lib/geometry.js";
import { applyAlpha } from "../lib/theme.js";
import { fillBox, fillCircle, splitTopBottom } from "../lib/tiles.js";
import { TrackPlayer } from "../lib/track-player.js";
import { View } from "../lib/view.js";
import { decodePoses, drawCar, drawThumbnail, interpolateCarPose } from "./cars/car.js";
import { drawFlag, drawGround, drawProfile, drawSky, getGroundHeight, projectPoint } from "./cars/scenery.js";

/** @import { Frame, Scene } from "../api/types.js" */
/** @import { Box, Point } from "../lib/geometry.js" */
/** @import { CarPose } from "./cars/car.js" */
/** @import { Camera } from "./cars/scenery.js" */
/** @typedef {{first_x: number, heights: number[], poses_per_second: number, suspension_travel: number}} ScenePicture */
/** @typedef {{genes: number[], distance: number, stalled: boolean, poses: string}} Car */
/** The cars, best first. @typedef {{cars: Car[]}} FramePicture */
/** @typedef {Car & {pose: CarPose, progress: number, isDriving: boolean, color: string}} RacingCar */

const POSES_PER_PLAYBACK_SECOND = 15;
const CAMERA_SECONDS = 0.35; // The time constant with which the camera moves to another car.
const PROFILE_STEP_METRES = 50;
// The grey car that waits at the start until a run has a frame.
const PLACEHOLDER_GENES = [1.2, 0.6, 0.7, 0.9, 1.1, 0.7, 0.4, 0.7, 5, 0.5, 7, 0.5];
const PLACEHOLDER_POSE = [0, 1.2, 0, 0.3, 0, 0.3, 0];

/** All the cars of a generation, racing at once. @extends {View<ScenePicture, FramePicture>} */
export default class CarsView extends View {
  /** @param {Scene} scene @returns {import("../lib/sketch.js").Sketcher} */
  static createSketcher = ({ picture }) => ({
    render: (board, box, genes, getPen) =>
      drawThumbnail(board, box, genes, picture.suspension_travel, (position) => getPen(position).color),
  });

  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    { id: "latest", type: "action", label: "Race now", hint: "Start the race of the latest generation." },
  ];

  /** @type {WeakMap<Frame<FramePicture>, CarPose[][]>} */
  #tracksByFrame = new WeakMap();
  /** @type {TrackPlayer<Frame<FramePicture>>} */
  player = new TrackPlayer(this, {
    steps: (frame) => Math.max(...this.#getTracks(frame).map((track) => track.length)),
    rate: POSES_PER_PLAYBACK_SECOND,
    still: 0.25,
  });
  /** The car that the user picked in the current race, or null to follow the leader. @type {number | null} */
  #pickedIndex = null;
  /** The followed car, and the camera's offset from it, which decays after a change of car. */
  #tracking = {
    index: 0,
    offset: 0,
    y: 0,
    time: Infinity,
    clock: 0,
    recording: /** @type {unknown} */ (null),
  };
  /** @type {Box[]} */
  #thumbnailBoxes = [];

  onSceneChange() {
    this.player.queueRecording(null);
  }

  /** @param {Frame<FramePicture>} frame */
  onFrameChange(frame) {
    this.player.queueRecording(frame);
    if (frame.alone || this.previousFrame?.alone) this.player.playLatest();
  }

  onToolUse() {
    this.player.playLatest();
  }

  /** @param {Point} point */
  onPointerDown(point) {
    const index = this.#thumbnailBoxes.findIndex((box) => containsPoint(box, point));
    this.#pickedIndex = index < 0 || index === this.#pickedIndex ? null : index;
  }

  /** @param {Point} point */
  onPointerMove(point) {
    this.canvas.style.cursor = this.#thumbnailBoxes.some((box) => containsPoint(box, point)) ? "pointer" : "";
  }

  getSummary() {
    const { frame } = this;
    if (!frame) return "A course of hills and bumps that grow with distance.";
    const { cars } = frame.picture;
    return `${cars.length} cars of generation ${frame.generation} race. The best drives ${cars[0].distance.toFixed(1)} m.`;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    this.player.advanceTime();
    const { em, player } = this;
    const { recording } = player;
    const cars = recording ? this.#getRacingCars(recording) : [];
    const hasRanking = !this.poster && cars.length > 1 && this.height > em * 17;
    const bounds = this.poster ? { x: 0, y: 0, width: this.width, height: this.height } : this.box;
    const [course, ranking] = splitTopBottom(bounds, bounds.height - (hasRanking ? em * 4.6 : 0), em * 0.5);
    const camera = this.#moveCamera(course, cars);
    context.save();
    context.beginPath();
    context.roundRect(course.x, course.y, course.width, course.height, this.poster ? 0 : em * 0.6);
    context.clip();
    drawSky(this, course, camera);
    if (recording && !recording.alone && !this.poster)
      drawFlag(this, camera, recording.best.value ?? 0, `Record ${recording.best.text}`);
    drawGround(this, course, camera);
    this.#drawCars(course, camera, cars);
    if (!this.poster) this.#drawStatus(course, cars);
    context.restore();
    this.#thumbnailBoxes = [];
    if (hasRanking) this.#drawRanking(ranking, cars);
  }

  /** @param {Frame<FramePicture>} frame */
  #getTracks(frame) {
    const tracks = this.#tracksByFrame.get(frame) ?? frame.picture.cars.map((car) => decodePoses(car.poses));
    this.#tracksByFrame.set(frame, tracks);
    return tracks;
  }

  /** @param {Frame<FramePicture>} recording @returns {RacingCar[]} */
  #getRacingCars(recording) {
    const { colors, player } = this;
    return this.#getTracks(recording).map((track, index) => {
      const car = recording.picture.cars[index];
      const [pose, hasEnded] = [interpolateCarPose(track, player.time), player.time >= track.length - 1];
      const progress = hasEnded ? car.distance : clamp(pose[0], 0, car.distance);
      const isDriving = !(car.stalled && hasEnded);
      const color = index === 0 ? colors.best : isDriving ? colors.population : colors.muted;
      return { ...car, pose, progress, isDriving, color };
    });
  }

  /** Returns the camera for `box`, on the picked car or the leading one of `cars`. @param {Box} box @param {RacingCar[]} cars @returns {Camera} */
  #moveCamera(box, cars) {
    const { player, now } = this;
    const previous = this.#tracking;
    const isNewRace =
      player.recording !== previous.recording || player.time < previous.time || player.isStatic;
    if (player.recording !== previous.recording) this.#pickedIndex = null;
    const getLead = (/** @type {RacingCar} */ car) => (car.isDriving ? car.pose[0] : -Infinity);
    const leader = cars.reduce((best, car, index) => (getLead(car) > getLead(cars[best]) ? index : best), 0);
    const index = this.#pickedIndex ?? leader;
    const carX = cars[index]?.pose[0] ?? 0;
    const decay = isNewRace ? 0 : Math.exp(-(now - previous.clock) / CAMERA_SECONDS);
    const offset = isNewRace ? 0 : decay * (previous.offset + (cars[previous.index]?.pose[0] ?? 0) - carX);
    const x = carX + offset;
    // The mean height of the ground nearby moves more calmly than the car does.
    const groundY = [-6, -4, -2, 0, 2, 4].reduce((total, dx) => total + getGroundHeight(this, x + dx) / 6, 0);
    const y = lerp(groundY, previous.y, decay ** 4);
    this.#tracking = { index, offset, y, time: player.time, clock: now, recording: player.recording };
    const scale = Math.min(box.height / (this.poster ? 7 : 8.5), box.width / 11);
    const anchorFraction = cars.length > 1 ? 0.66 : 0.45;
    return { x, y, scale, anchor: { x: box.x + box.width * anchorFraction, y: box.y + box.height * 0.73 } };
  }

  /** Draws those of `cars` that are in `box`, the best and the picked one on top. @param {Box} box @param {Camera} camera @param {RacingCar[]} cars */
  #drawCars(box, camera, cars) {
    const { context, player } = this;
    const featuredIndex = this.#pickedIndex ?? 0;
    const order = cars.map((_, index) => index).filter((index) => index !== featuredIndex);
    const [originX, originY] = projectPoint(camera, 0, 0);
    context.save();
    context.transform(camera.scale, 0, 0, -camera.scale, originX, originY);
    if (!cars.length) drawCar(this, PLACEHOLDER_GENES, PLACEHOLDER_POSE, () => this.colors.muted);
    for (const index of cars.length ? [...order.reverse(), featuredIndex] : []) {
      const { genes, pose, color, isDriving } = cars[index];
      if (Math.abs(pose[0] - camera.x) > box.width / camera.scale) continue;
      context.globalAlpha = player.opacity * (index === featuredIndex ? 1 : isDriving ? 0.6 : 0.25);
      drawCar(this, genes, pose, () => color);
    }
    context.restore();
  }

  /** Draws the race's generation and clock, and each of `cars` on a profile of the course. @param {Box} box @param {RacingCar[]} cars */
  #drawStatus(box, cars) {
    const { context, colors, em, player } = this;
    const { recording } = player;
    const [left, right, y] = [box.x + em * 0.8, box.x + box.width - em * 0.8, box.y + em * 1.2];
    const record = recording?.best.value ?? 0;
    const length = PROFILE_STEP_METRES * Math.max(2, Math.ceil(record / PROFILE_STEP_METRES));
    const profileBox = { x: left, y: y + em * 1.2, width: right - left - em * 3, height: em * 1.5 };
    const locatePoint = drawProfile(this, profileBox, length);
    this.drawText(`${length} m`, right, locatePoint(length)[1], {
      size: 0.8,
      color: colors.muted,
      align: "right",
    });
    if (!recording) return;
    for (const { pose, color } of cars.toReversed())
      fillCircle(context, ...locatePoint(pose[0]), em * (color === colors.best ? 0.34 : 0.24), color);
    const seconds = `${(player.time / this.scene.picture.poses_per_second).toFixed(1)} s`;
    const distance = `${cars[this.#tracking.index].progress.toFixed(0)} m`;
    this.drawText(`${distance} · ${seconds}`, right, y, { weight: 700, align: "right" });
    const sampleText =
      cars.length < recording.population ? ` (a sample of ${formatNumber(recording.population)})` : "";
    const drivingText = `: ${cars.filter((car) => car.isDriving).length} of ${cars.length} driving${sampleText}`;
    const title = recording.alone ? "One car" : `Generation ${formatNumber(recording.generation)}`;
    const hasSpace =
      !recording.alone && this.measureTextWidth(title + drivingText, { weight: 700 }) < box.width - em * 9;
    this.drawText(hasSpace ? title + drivingText : title, left, y, { weight: 700 });
  }

  /** Draws as many of the best `cars` as fit in `box`, each with its distance so far. @param {Box} box @param {RacingCar[]} cars */
  #drawRanking(box, cars) {
    const { context, colors, em } = this;
    const count = Math.min(cars.length, Math.floor(box.width / (em * 4)));
    const pitch = Math.min(box.width / count, em * 6);
    this.#thumbnailBoxes = cars.slice(0, count).map((car, index) => {
      const tile = { ...box, x: box.x + index * pitch + 1, width: pitch - 2 };
      if (index === this.#pickedIndex) fillBox(context, tile, applyAlpha(colors.change, 0.2), em * 0.4);
      const picture = { ...tile, x: tile.x + 2, width: tile.width - 4, height: tile.height - em * 1.2 };
      drawThumbnail(this, picture, car.genes, this.scene.picture.suspension_travel, () => car.color);
      const style = { size: 0.85, weight: 650, color: index ? colors.muted : colors.best };
      this.drawText(
        `${car.progress.toFixed(0)} m`,
        tile.x + tile.width / 2,
        tile.y + tile.height - em * 0.5,
        { ...style, align: "center" },
      );
      return tile;
    });
  }
}
