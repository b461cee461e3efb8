import { formatCount, formatNumber } from "../lib/format.js";
import { containsPoint, lerp, smoothstep, sum } from "../lib/geometry.js";
import { applyAlpha, mixColors } from "../lib/theme.js";
import { fillBox, fillCircle, layOutTiles, splitLeftRight, splitTopBottom } from "../lib/tiles.js";
import { View } from "../lib/view.js";

/** @import { Box, Point } from "../lib/geometry.js" */
/** @typedef {[name: string, courses: number[]]} Group */
/**
 * @typedef {object} ScenePicture
 * @property {number} days
 * @property {number} periods
 * @property {string[]} courses
 * @property {string[]} rooms
 * @property {Group[]} curricula
 * @property {Group[]} teachers
 * @property {number[]} course_of The course index of each lecture.
 * @property {number[][]} closed The unavailable slots of each course.
 * @property {number} hard_weight
 */
/** @typedef {{places: number[], clashing: number[], costs: number[]}} Schedule Each entry of `places` is slot × rooms + room. */
/** @typedef {{leader: Schedule, record: Schedule, agreement: number[], values: number[]}} FramePicture */

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const HARD_CONSTRAINTS = ["Course meets twice", "Teacher or class", "Unavailable period", "Room shared"];
const SOFT_CONSTRAINTS = ["Too few seats", "Too few days", "Lone lectures", "Room changes"];
const SUBJECT_COLORS = [0, 1, 2, 4, 5, 6, 7, 3];

/**
 * Shows a week grid per curriculum, teacher or room, with clashes marked, beside the costs and the population.
 * @extends {View<ScenePicture, FramePicture>}
 */
export default class TimetableView extends View {
  /** @type {import("../lib/view.js").Tool[]} */
  tools = [
    { id: "curricula", type: "toggle", label: "By curriculum", on: true },
    { id: "teachers", type: "toggle", label: "By teacher" },
    { id: "rooms", type: "toggle", label: "By room" },
    { id: "next", type: "action", label: "Next page" },
  ];
  #groupBy = "curricula";
  #page = 0;
  /** The index of the clicked group, which fills the view. @type {number | null} */
  #zoomedGroup = null;
  /** @type {(Box & {group: number})[]} */
  #cards = [];
  /** The hue of each course. @type {number[]} */
  #hues = [];

  onSceneChange() {
    // Courses named like Maths-7 and Maths-8 share a colour.
    const subjects = this.scene.picture.courses.map((name) => name.split("-")[0]);
    const order = new Map([...new Set(subjects)].map((subject, index) => [subject, index]));
    this.#hues = subjects.map((subject) => SUBJECT_COLORS[(order.get(subject) ?? 0) % SUBJECT_COLORS.length]);
    this.onToolUse(this.#groupBy);
  }

  /** @param {string} id */
  onToolUse(id) {
    this.#zoomedGroup = null;
    this.#page = id === "next" ? this.#page + 1 : 0;
    if (id !== "next") this.#groupBy = id;
    this.activeTools = new Set([this.#groupBy]);
  }

  /** @param {Point} point */
  onPointerUp(point) {
    const card = this.#cards.find((box) => containsPoint(box, point));
    this.#zoomedGroup = this.#zoomedGroup === null && card ? card.group : null;
  }

  /** @returns {Group[]} */
  get #groups() {
    const { rooms, curricula, teachers } = this.scene.picture;
    if (this.#groupBy === "rooms") return rooms.map((name) => [name, []]);
    return this.#groupBy === "curricula" && curricula.length ? curricula : teachers;
  }

  /** The best-so-far schedule is shown while not playing, because reheating temporarily worsens the population. */
  get #schedule() {
    return this.playing || this.poster ? this.frame?.picture.leader : this.frame?.picture.record;
  }

  /** @param {CanvasRenderingContext2D} context */
  render(context) {
    const { box, em, poster } = this;
    const isWide = !poster && box.width > em * 42;
    const [main, sidebar] = splitLeftRight(box, box.width - (isWide ? em * 13.5 : 0), em * 1.2);
    const [area, footer] = splitTopBottom(main, main.height - (poster ? 0 : em * 1.1));
    const groups = this.#groups;
    const pageSize = poster || this.#zoomedGroup !== null ? 1 : isWide ? 9 : 2;
    const first = this.#zoomedGroup ?? (this.#page % Math.ceil(groups.length / pageSize)) * pageSize;
    const visibleCount = Math.min(pageSize, groups.length - first);
    const cards = layOutTiles(
      area,
      visibleCount,
      isWide || visibleCount === 1 ? area.width / area.height : 2.6,
      em * 0.5,
    );
    this.#cards = cards.map((card, index) => ({ ...card, group: first + index }));
    for (const card of this.#cards) this.#drawWeek(context, card, groups[card.group]);
    if (poster) return;
    const pageLabel =
      visibleCount < groups.length
        ? `${first + 1}${visibleCount > 1 ? `–${first + visibleCount}` : ""} of ${groups.length} · `
        : "";
    const legend = isWide
      ? "✕ clash · underline: share of the population that agrees · click a week to zoom"
      : "✕ clash";
    this.drawText(pageLabel + legend, footer.x, footer.y + em * 0.9, {
      size: 0.75,
      color: this.colors.muted,
    });
    if (isWide) this.#drawCosts(context, sidebar);
  }

  getSummary() {
    const lectures = formatCount(this.scene.picture.course_of.length, "lecture");
    return this.frame
      ? `A timetable of ${lectures}. The best has ${this.frame.best.text}.`
      : `${lectures} to place.`;
  }

  /** @param {CanvasRenderingContext2D} context @param {Box & {group: number}} card @param {Group} group */
  #drawWeek(context, card, [name, courses]) {
    const { em, colors } = this;
    const { days, periods, rooms, closed, course_of } = this.scene.picture;
    const showDayLabels = !this.poster && card.height > em * 8;
    const [heading, grid] = splitTopBottom(card, this.poster ? 0 : em * (showDayLabels ? 2 : 1.1));
    const [width, height] = [grid.width / days, grid.height / periods];
    const getSlotBox = (/** @type {number} */ slot) => ({
      x: grid.x + Math.floor(slot / periods) * width,
      y: grid.y + (slot % periods) * height,
      width: width - 2,
      height: height - Math.min(2, height / 8),
    });
    if (!this.poster)
      this.drawText(name.replaceAll("_", " "), heading.x, heading.y + em * 0.45, { size: 0.9, weight: 700 });
    for (let day = 0; showDayLabels && day < days; day++) {
      const label = days <= DAYS.length ? DAYS[day] : String(day);
      this.drawText(label, grid.x + (day + 0.5) * width, grid.y - em * 0.45, {
        size: 0.7,
        color: colors.muted,
        align: "center",
      });
    }
    for (let slot = 0; slot < days * periods; slot++) {
      const isUnavailable = courses.length && courses.every((course) => closed[course].includes(slot));
      fillBox(context, getSlotBox(slot), isUnavailable ? colors.line : colors.faint, em / 5);
    }
    const schedule = this.#schedule;
    if (!schedule) return;
    const groupCourses = new Set(courses);
    /** @type {Map<number, number[]>} */
    const bySlot = new Map();
    schedule.places.forEach((assignment, lecture) => {
      if (
        this.#groupBy === "rooms"
          ? assignment % rooms.length !== card.group
          : !groupCourses.has(course_of[lecture])
      )
        return;
      const slot = Math.floor(assignment / rooms.length);
      bySlot.set(slot, [...(bySlot.get(slot) ?? []), lecture]);
    });
    const previousSchedule =
      (this.playing && this.frameInterval > 0.1 && this.previousFrame?.picture.leader) || schedule;
    const progress = smoothstep(this.getTransitionProgress());
    const clashing = new Set(schedule.clashing);
    for (const [slot, lectures] of bySlot) {
      lectures.forEach((lecture, index) => {
        const [from, to] = [
          getSlotBox(Math.floor(previousSchedule.places[lecture] / rooms.length)),
          getSlotBox(slot),
        ];
        const lectureWidth = to.width / lectures.length;
        const [x, y] = [lerp(from.x, to.x, progress) + index * lectureWidth, lerp(from.y, to.y, progress)];
        const box = { x, y, width: lectureWidth - Math.min(1, lectures.length - 1), height: to.height };
        this.#drawLecture(
          context,
          box,
          lecture,
          schedule.places[lecture] % rooms.length,
          clashing.has(lecture),
        );
      });
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} box @param {number} lecture @param {number} room @param {boolean} clashes */
  #drawLecture(context, box, lecture, room, clashes) {
    const { em, colors } = this;
    const { courses, course_of, rooms } = this.scene.picture;
    const hue = colors.series[this.#hues[course_of[lecture]]];
    fillBox(context, box, clashes ? colors.bad : mixColors(colors.surface, hue, 0.3), em / 5);
    const agreement = this.frame?.picture.agreement[lecture] ?? 0;
    if (!clashes && this.#schedule?.places[lecture] === this.frame?.picture.leader.places[lecture]) {
      const [, line] = splitTopBottom(box, box.height * 0.9);
      fillBox(context, { ...line, width: line.width * agreement }, hue, 1);
    }
    const size = Math.min(1.1, (box.height / em) * 0.7, Math.max(0.62, box.width / em / 6.5));
    if (size < 0.5) return;
    const style = {
      size,
      weight: 600,
      color: clashes ? colors.surface : colors.ink,
      align: /** @type {const} */ ("center"),
    };
    const name = courses[course_of[lecture]];
    const clashPrefix = clashes ? "✕ " : "";
    const labels = [
      clashPrefix + name,
      clashPrefix + name.split("-")[0],
      clashPrefix + name.slice(0, 3),
      clashPrefix.trim(),
    ];
    const label = labels.find((labelText) => this.measureTextWidth(labelText, style) < box.width - 2) ?? "";
    const showRoom = box.height > size * em * 2.6 && this.#groupBy !== "rooms" && label.endsWith(name);
    const [x, y] = [box.x + box.width / 2, box.y + box.height * 0.48];
    this.drawText(label, x, y - (showRoom ? size * em * 0.5 : 0), style);
    if (showRoom)
      this.drawText(rooms[room], x, y + size * em * 0.6, { ...style, size: size * 0.8, weight: 400 });
  }

  /** @param {CanvasRenderingContext2D} context @param {Box} box */
  #drawCosts(context, box) {
    const { em, colors } = this;
    const costs = this.#schedule?.costs;
    const lineHeight = Math.min(em * 1.5, box.height / 15.5);
    let y = box.y + lineHeight * 0.4;
    const drawCostRow = (/** @type {string} */ name, /** @type {number | undefined} */ value, style = {}) => {
      this.drawText(name, box.x, y, style);
      this.drawText(formatNumber(value), box.x + box.width, y, { ...style, align: "right" });
      y += lineHeight;
    };
    const best = this.playing ? "Best of this generation" : "Best so far";
    this.drawText(this.frame?.alone ? "This timetable" : best, box.x, y, {
      size: 0.8,
      color: colors.muted,
    });
    y += lineHeight;
    [HARD_CONSTRAINTS, SOFT_CONSTRAINTS].forEach((names, soft) => {
      const parts = costs?.slice(4 * soft, 4 * soft + 4);
      const total = parts && sum(parts);
      const color = total === 0 ? colors.good : soft ? colors.best : colors.bad;
      drawCostRow(soft ? "Soft cost" : "Clashes", total, { weight: 700, color });
      names.forEach((name, index) => {
        const width = total ? (box.width * parts[index]) / total : 0;
        fillBox(
          context,
          { x: box.x, y: y - lineHeight * 0.44, width, height: lineHeight * 0.88 },
          applyAlpha(color, 0.18),
          3,
        );
        drawCostRow(name, parts?.[index], { size: 0.85, color: parts?.[index] ? colors.ink : colors.muted });
      });
      y += lineHeight * 0.35;
    });
    this.#drawPopulation(context, splitTopBottom(box, y - box.y - lineHeight * 0.4)[1]);
  }

  /** Draws a bar per timetable in `box`: its clash count while any timetable has clashes, then its soft cost. @param {CanvasRenderingContext2D} context @param {Box} box */
  #drawPopulation(context, box) {
    const { em, colors } = this;
    const weight = this.scene.picture.hard_weight;
    const values = this.frame?.picture.values;
    if (!values) return;
    const hard = Math.max(...values) >= weight;
    const penalties = values.map((value) => (hard ? Math.floor(value / weight) : value));
    const maxValue = Math.max(...penalties);
    const labelText = `Population: ${hard ? "clashes" : "cost"} ${formatNumber(penalties[0])} to ${formatNumber(maxValue)}`;
    this.drawText(labelText, box.x, box.y + em * 0.5, { size: 0.8, color: colors.muted });
    const [, plot] = splitTopBottom(box, em * 1.5);
    const step = plot.width / penalties.length;
    penalties.forEach((penalty, rank) => {
      const height = (plot.height * penalty) / Math.max(1, maxValue);
      const [x, y] = [plot.x + (rank + 0.5) * step, plot.y + plot.height - height];
      const color = rank ? colors.population : colors.best;
      fillBox(context, { x: x - 1, y, width: 2, height }, color);
      fillCircle(context, x, y, em * 0.25, color);
    });
  }
}
