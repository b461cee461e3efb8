import { Curve } from "../../charts/curve/curve.js";
import { EVALUATION_AXIS, GENERATION_AXIS } from "../../state/axes.js";
import { room } from "../../state/room.js";
import { buildSetupUrl, fitsInUrl } from "../../state/setup.js";
import { getEditMarkers } from "../../state/status.js";
import { createButton, createElement, createIcon, setText } from "../../ui/dom.js";
import { confirmMapChange } from "../classroom/race-guard.js";
import { Controls } from "./controls.js";
import { RunCard } from "./run-card.js";
import { RunGroup } from "./run-group.js";
import { LessonSceneElement } from "./scene.js";

/** @import { Change } from "../../state/setup.js" */
/** @import { Json } from "../../api/types.js" */
/** @import { StepScene } from "./scene.js" */

/** @type {("population" | "best")[]} */
const COLORS = ["population", "best"];

/** One or two runs, with their curve and the step's controls, which apply to the last run. Fires `restart`. */
export class RunSceneElement extends LessonSceneElement {
  #scene;
  #curve = new Curve();
  #cards;
  #controls;
  #pauseButton = createButton("Pause", () => this.togglePlayback(), {
    symbol: "pause",
    bare: true,
    title: "Pause or go on (P)",
  });
  #stopButton = createButton("Stop here", () => this.runs.stopAll(), { hidden: true });
  #abortController = new AbortController();
  #exploreLink = createElement("a", {
    className: "button explore",
    target: "_blank",
    title: "Open with all its settings",
  });
  #errorMessage = createElement("p", { className: "error", role: "alert" });

  /** @param {StepScene} scene */
  constructor(scene) {
    super();
    this.#scene = scene;
    this.runs = new RunGroup(scene.runs.map(({ config }) => config));
    const { sessions } = this.runs;
    this.session = sessions[sessions.length - 1];
    this.session.confirmProblemChange = confirmMapChange;
    this.#cards = sessions.map((session, index) => new RunCard(session, scene.runs[index].label, scene));
    const settings = scene.controls.filter((id) => id !== "picture");
    this.#controls = new Controls(this.session, settings, (changes) => this.#applyChanges(changes));
    if (scene.controls.includes("picture")) {
      const card = this.#cards[sessions.length - 1];
      card.classList.add("editable");
      card.stage.options = { onEdit: (problem) => this.#restartAfterEdit(this.session.editProblem(problem)) };
    }
    for (const card of this.#cards) card.ratingPanel.polling = false;
    this.ratingPanel = this.#cards[sessions.length - 1].ratingPanel;
    this.ratingPanel.addEventListener("ratings", () => this.#syncState());
    this.#connectCurve();
    this.runs.addEventListener("change", () => this.#syncState());
    room.addEventListener("change", () => this.dispatchChange(), { signal: this.#abortController.signal });
  }

  connectedCallback() {
    const { stack, curve, runs } = this.#scene;
    this.classList.toggle("pair", runs.length > 1);
    const bar = createElement(
      "div",
      { className: "bar" },
      this.#controls,
      this.#stopButton,
      this.#pauseButton,
      createButton("Run it again", () => this.restartRuns(), {
        symbol: "restart",
        bare: true,
        title: "Again (R)",
      }),
      createButton("New seed", () => this.restartRuns(true), {
        symbol: "dice",
        bare: true,
        title: "New seed (N)",
      }),
      this.#exploreLink,
    );
    this.#exploreLink.replaceChildren(createIcon("open"), "Explore");
    this.replaceChildren(
      createElement("div", { className: stack ? "runs stack" : "runs" }, ...this.#cards),
      curve.length ? createElement("div", { className: "card timeline" }, this.#curve) : "",
      this.#errorMessage,
      bar,
    );
  }

  get nextActionLabel() {
    if (this.runs.haveEnded) return null;
    if (this.session.waiting && !this.ratingPanel.polling) return "Start choosing";
    if (this.session.waiting && this.ratingPanel.hasRatings) return "Breed";
    if (this.session.waiting) return room.state ? "Waiting for votes" : "Pick at random";
    if (!this.runs.isPlaying) return "Play";
    if (this.session.scene?.subjective) return "Breeding…";
    return this.runs.isOverdue ? "Stop here" : "Skip to the end";
  }

  get hasFailed() {
    return this.runs.sessions.some(({ run, lastError }) => (run ? run.status === "failed" : lastError));
  }

  async stepForward() {
    // Otherwise the old settings would play until the edit restarts the runs.
    if (!(await this.#controls.settle())) return;
    const isRating = this.session.waiting && this.ratingPanel.polling;
    this.hasStarted = true;
    this.#syncState();
    await this.runs.waitUntilReady();
    if (isRating && this.ratingPanel.hasRatings) await this.ratingPanel.submitRatings();
    else if (isRating || (this.runs.isPlaying && this.session.scene?.subjective)) {
      // With a room open, an early key press must neither choose for the class nor end the breeding.
      if (isRating && !room.state) await this.ratingPanel.pickAtRandom();
    } else if (this.runs.isPlaying && this.runs.isOverdue) await this.runs.stopAll();
    else if (this.runs.isPlaying) await this.runs.runToCompletion();
    else if (this.runs.sessions.every(({ run, connection }) => run && connection !== "gone")) {
      await this.runs.setPlaying(true);
    } else await this.restartRuns();
  }

  revealResult() {
    return this.runs.runToCompletion();
  }

  dispose() {
    this.#abortController.abort();
    this.runs.dispose();
    this.ratingPanel.dispose();
  }

  togglePlayback() {
    return this.runs.isPlaying
      ? this.runs.setPlaying(false)
      : this.runs.haveEnded
        ? this.restartRuns()
        : this.stepForward();
  }

  /** Restarts from generation 0 with the current settings, and a random seed if `useNewSeed` is true. */
  restartRuns(useNewSeed = false, play = true) {
    const seedOverride = useNewSeed ? { seed: Math.floor(Math.random() * 1e6) } : {};
    const configs = this.#scene.runs.map(({ config }, index) => {
      /** @type {Json} */
      const setup = this.runs.sessions[index].setup ?? config;
      return { ...setup, ...seedOverride, pace: config.pace };
    });
    this.hasStarted ||= play;
    this.dispatchEvent(new Event("restart"));
    return this.runs.restartAll(configs, play);
  }

  /** Applies live `changes` to a playing run. Any other change restarts the runs. @param {Change[]} changes */
  async #applyChanges(changes) {
    const live = this.session.playing && changes.every((change) => change.live);
    await this.session.applyChanges(changes.map((change) => ({ ...change, live })));
    if (!live && this.isConnected) this.restartRuns(false, this.hasStarted);
  }

  /** @param {Promise<void>} edit */
  async #restartAfterEdit(edit) {
    await edit;
    if (!this.session.lastError && this.isConnected) await this.restartRuns(false, this.hasStarted);
  }

  #connectCurve() {
    const [curve, { sessions }] = [this.#curve, this.runs];
    curve.axis = this.#scene.axis === "evaluations" ? EVALUATION_AXIS : GENERATION_AXIS;
    // A metric takes the line of diversity.
    const visibleNames = [...this.#scene.curve, this.#scene.metric && "diversity"];
    for (const name of [...curve.visibleSeriesNames])
      if (!visibleNames.includes(name)) curve.toggleSeries(name);
    for (const key of curve.legend.querySelectorAll('[aria-pressed="false"]')) key.remove();
    curve.emphasizedSeriesName = curve.series[0]?.name ?? "";
    if (this.#scene.log) curve.toggleLogScale();
    const buildTracks = () =>
      sessions.map(({ history }, index) => ({
        history,
        color: sessions.length > 1 ? COLORS[index] : undefined,
      }));
    for (const session of sessions) {
      session.addEventListener(
        "scene",
        () => session.scene && curve.showTracks(session.scene, buildTracks()),
      );
      session.addEventListener("history", () => curve.scheduleRedraw());
    }
  }

  #syncState() {
    const { run, setup } = this.session;
    const track = this.runs.sessions.length - 1;
    this.hasStarted ||= Boolean(this.session.scene?.subjective && run?.generation);
    // A room has one poll at a time, and the prediction takes precedence.
    this.ratingPanel.polling = this.hasStarted || !this.#scene.question;
    if (run && this.#scene.metric) this.#curve.setMetrics(run.metrics, this.#scene.metric);
    if (this.#curve.tracks.length)
      this.#curve.setMarkers(run ? getEditMarkers(run).map((mark) => ({ ...mark, track })) : []);
    this.#stopButton.hidden = !(this.session.scene?.subjective && this.session.live && run?.generation);
    this.#pauseButton
      .querySelector("use")
      ?.setAttribute("href", `static/icons.svg#${this.runs.isPlaying ? "pause" : "play"}`);
    this.#pauseButton.ariaLabel = this.runs.isPlaying ? "Pause" : "Go on";
    const exploreConfig = setup && { ...setup, pace: this.#scene.runs[track].config.pace };
    this.#exploreLink.hidden = !exploreConfig || !fitsInUrl(exploreConfig);
    if (exploreConfig && !this.#exploreLink.hidden) this.#exploreLink.href = buildSetupUrl(exploreConfig);
    setText(this.#errorMessage, this.runs.errorMessage);
    this.dispatchChange();
  }
}

customElements.define("evo-run-exhibit", RunSceneElement);
