import { ApiError, callApi } from "../api/client.js";
import { startJob } from "../api/jobs.js";
import { subscribeToStream } from "../api/stream.js";
import { TaskQueue } from "../lib/task-queue.js";
import { fetchPreview, isPresetChange, previewChanges } from "./drafts.js";
import { DRAWING_ID, Drawing } from "./drawing.js";
import { FormState, isWithinField } from "./form-state.js";
import { RunHistory } from "./history.js";
import { createProblemChange, extractSetup, mergeChanges } from "./setup.js";
import { hasEnded } from "./status.js";

/** @import { Frame, Json, Run, RunMessage, Scene, SeekProgress } from "../api/types.js" */
/** @import { Change } from "./setup.js" */

const HTTP_CONFLICT = 409;
const HTTP_UNPROCESSABLE = 422;

/**
 * The client state of one run, or of a draft (a setup that has not been started).
 * Fires `scene`, `frame`, `history`, `state` (the run, setup or connection changed) and `commandend` (`lastError` is set).
 */
export class Session extends EventTarget {
  /** Null for a draft. @type {Run | null} */
  run = null;
  /** The current settings, fully resolved. @type {Json | null} */
  setup = null;
  /** @type {Scene | null} */
  scene = null;
  /** The run's latest generation. @type {Frame | null} */
  latestFrame = null;
  history = new RunHistory();
  /** @type {import("../api/stream.js").ConnectionState} */
  connection = "open";
  /** Whether `connection` is gone because access ended, rather than because the run was deleted. */
  isRevoked = false;
  /** Resolves to whether the user's change of the problem goes ahead. */
  confirmProblemChange = async () => true;
  /** The latest command's error, or null. @type {ApiError | null} */
  lastError = null;
  /** Whether its runs are temporary: unlisted, and deleted when replaced. */
  scratch = false;
  /** Whether the user may request its run's individuals, which links, guests and recordings cannot. */
  isInspectable = false;
  /** The input that is not yet in `setup`. While there is any, nothing starts. */
  fields = new FormState((changes) => this.#applyFieldChanges(changes));
  drawing = new Drawing(
    this.fields,
    () => this.setup?.problem,
    (message) => this.#endCommand(new ApiError(HTTP_UNPROCESSABLE, message)),
  );

  /** @type {Frame | null} */
  #pastFrame = null;
  #isPresetChosen = false;
  /** The stop rules without those that Continue set, which suit only that run. @type {Json | null} */
  #chosenStop = null;
  #unsubscribe = () => {};
  #taskQueue = new TaskQueue();

  /** The displayed frame. */
  get frame() {
    return this.#pastFrame ?? this.latestFrame;
  }

  get playing() {
    return this.run?.status === "running" || this.run?.status === "queued";
  }

  /** Whether the run is waiting for ratings. */
  get waiting() {
    return this.live && Boolean(this.run?.waiting_for);
  }

  /** Whether there is a run that can still be controlled. */
  get live() {
    return this.run !== null && !hasEnded(this.run) && this.connection !== "gone";
  }

  /** Subscribes to the run `id`. @param {string} id @param {`${"runs" | "watch" | "join/runs"}/${string}/stream`} path Overrides the stream's path, for guests and links. */
  open(id, path = `runs/${encodeURIComponent(id)}/stream`) {
    this.close();
    this.isInspectable = path.startsWith("runs/") && document.documentElement.dataset.role !== "guest";
    this.#unsubscribe = subscribeToStream(
      path,
      (message) => this.handleMessage(message),
      (connection, isRevoked = false) => {
        [this.connection, this.isRevoked] = [connection, isRevoked];
        this.#emitEvent("state");
      },
    );
  }

  /**
   * Fetches the frame of `generation`, or the seek's progress if that exceeds `timeoutSeconds`.
   * @param {number} generation @param {number} [timeoutSeconds] @returns {Promise<Frame | SeekProgress>}
   */
  fetchFrame(generation, timeoutSeconds = 0) {
    return callApi("GET", `runs/${this.run?.id}/generations/${generation}/frame?wait=${timeoutSeconds}`);
  }

  /** Resolves to a frame of individual `index` alone, or to null if this session has no access. @param {number} generation @param {number} index @returns {Promise<Frame | null>} */
  async fetchIndividualFrame(generation, index) {
    return (await callApi("GET", `runs/${this.run?.id}/generations/${generation}/individuals/${index}`))
      .frame;
  }

  /** Displays the past `frame`, or the latest frame if it is null. @param {Frame | null} frame */
  showPastFrame(frame) {
    const previousFrame = this.frame;
    this.#pastFrame = frame;
    if (this.frame !== previousFrame) this.#emitEvent("frame");
  }

  /** Unsubscribes without stopping the run. */
  close() {
    this.#unsubscribe();
    this.run = null;
    [this.connection, this.isRevoked] = ["open", false];
  }

  /** Deletes the run with a keepalive request, which completes after the page unloads. */
  discardRun() {
    const id = this.run?.id;
    this.close();
    if (id) fetch(`api/runs/${id}`, { method: "DELETE", keepalive: true }).catch(() => {});
  }

  /** Loads `config` as a draft. @param {Json} config */
  loadDraft(config) {
    return this.#enqueueCommand(async () => this.#setDraft(await fetchPreview(config), true));
  }

  /** Plays or pauses; a draft starts, and an ended run replays with its edits. */
  togglePlayback() {
    // Decided now: the commands ahead in the queue may replace the run.
    if (this.live && this.playing) return this.setPlaying(false);
    return this.#enqueueStart(async () => {
      if (!this.live) await this.#startRun({ ...this.run?.config, pace: this.setup?.pace });
      else if (!this.waiting && !this.playing) await this.#postAction("resume");
    });
  }

  /** Finishes the run at its current generation. */
  stop() {
    return this.#enqueueCommand(async () => {
      if (this.live) await this.#postAction("stop");
    });
  }

  /** Submits `ratings` for `generation`. @param {number} generation @param {number[]} ratings */
  submitRatings(generation, ratings) {
    return this.#enqueueCommand(() => this.#postAction("choices", { generation, ratings }));
  }

  /** Pauses a playing run, or else advances one generation. A draft starts paused at generation 0. */
  stepGeneration() {
    if (this.live && this.playing) return this.setPlaying(false);
    return this.#enqueueStart(async () => {
      if (this.waiting) return;
      if (this.live) await this.#postAction(this.playing ? "pause" : "step");
      else if (!this.run) await this.#startRun({ paused: true });
    });
  }

  /** Resumes or pauses a live run, unless its state already matches `playing`. @param {boolean} playing */
  setPlaying(playing) {
    return this.#enqueueCommand(async () => {
      if (this.live && !this.waiting && this.playing !== playing)
        await this.#postAction(playing ? "resume" : "pause");
    });
  }

  /** Continues an ended run with the server's default stop rules. */
  continueRun() {
    return this.#enqueueStart(async () => {
      if (!this.run || this.live) return;
      const { id } = this.run;
      const run = await callApi("POST", `runs/${id}/continue`, { pace: this.setup?.pace });
      this.open(id);
      this.#setRun(run);
    });
  }

  /** Starts a new run with the current setup, preserving the paused state. `newSeed` discards the seed. */
  restartRun({ newSeed = false } = {}) {
    const seed = newSeed ? { seed: undefined } : {};
    return this.#enqueueStart(() => this.#startRun({ ...seed, paused: this.run?.status === "paused" }));
  }

  /** @param {number | null} pace */
  setPace(pace) {
    return this.#enqueueCommand(async () => {
      if (this.live) return this.#patchRun({ pace });
      this.setup = { ...this.setup, pace };
      this.#emitEvent("state");
    });
  }

  /** @param {string} name */
  renameRun(name) {
    return this.#enqueueCommand(() => this.#patchRun({ name }));
  }

  /** Applies `changes` to the live run if all are live, and otherwise creates a draft. Rejects with `ApiError`. @param {Change[]} changes */
  applyChanges(changes) {
    return this.#taskQueue.enqueueTask(async () => {
      const stopChanges = changes.filter(({ path }) => path[0] === "stop");
      if (this.live && changes.every(({ live }) => live)) {
        await this.#patchRun(mergeChanges(stopChanges.length ? { stop: this.setup?.stop } : {}, changes));
      } else if (await this.#createDraft(changes)) return;
      this.#chosenStop = mergeChanges({ stop: this.#chosenStop }, stopChanges).stop;
    });
  }

  /** Creates a draft with `problem`, which replaces any input to the current one. @param {Json} problem */
  editProblem(problem) {
    this.fields.discardEdits((id) => id === DRAWING_ID || isWithinField(id, "problem"));
    return this.#enqueueCommand(async () => {
      const previousProblem = this.setup?.problem;
      await this.#createDraft([createProblemChange(previousProblem, problem)]);
      this.drawing.discardIncomplete();
      this.drawing.recordReplacement(previousProblem);
    });
  }

  /** Cancels the run, and keeps its setup as a draft. */
  convertToDraft() {
    return this.#enqueueCommand(async () => {
      if (this.run && this.setup && this.scene)
        await this.#setDraft({ config: this.setup, scene: this.scene }, false);
    });
  }

  /** @param {Change[]} changes */
  async #applyFieldChanges(changes) {
    const drawnChange = this.fields.getEdit(DRAWING_ID)?.change;
    await this.applyChanges(changes);
    if (changes.some((change) => change.path[0] === "problem" && change !== drawnChange))
      this.drawing.discardIncomplete();
    this.#endCommand(null);
  }

  /** Creates a draft with `changes`, and returns whether they changed the problem or the preset. @param {Change[]} changes */
  async #createDraft(changes) {
    const isRebased = changes.some((change) => change.path[0] === "problem" || isPresetChange(change));
    const setup = { ...this.setup, edits: undefined, ...(isRebased && { stop: this.#chosenStop }) };
    const preview = await previewChanges(setup, changes, this.scratch || this.#isPresetChosen);
    if (changes.some(({ path }) => path[0] === "problem") && !(await this.confirmProblemChange())) {
      this.fields.discardEdits((id) => isWithinField(id, "problem"));
      throw new ApiError(HTTP_CONFLICT, "The problem was left unchanged.");
    }
    this.#isPresetChosen ||= changes.some(isPresetChange);
    await this.#setDraft(preview, isRebased);
    return isRebased;
  }

  /** @param {{config: Json, scene: Scene}} preview @param {boolean} isStopChosen Whether its stop rules owe nothing to Continue. */
  async #setDraft({ config, scene }, isStopChosen) {
    await this.#cancelCurrentRun();
    this.setup = extractSetup(config);
    if (isStopChosen) this.#chosenStop = config.stop;
    this.#setScene(scene);
    this.#emitEvent("state");
  }

  /** @param {Json} overrides */
  async #startRun(overrides) {
    if (!this.setup) return;
    const run = await startJob(this.scratch ? "runs?scratch=true" : "runs", {
      ...this.setup,
      ...overrides,
    });
    await this.#cancelCurrentRun();
    this.open(run.id);
    this.#setRun(run);
  }

  /** Cancels the current run, which would otherwise keep computing after it is replaced. */
  async #cancelCurrentRun() {
    if (this.scratch) return this.discardRun();
    const id = this.live && this.run?.id;
    this.close();
    // Ignore errors: the run may already have ended.
    if (id) await callApi("POST", `runs/${id}/cancel`).catch(() => {});
  }

  /** @param {"pause" | "resume" | "step" | "stop" | "choices"} action @param {Json} [body] */
  async #postAction(action, body) {
    try {
      this.#setRun(await callApi("POST", `runs/${this.run?.id}/${action}`, body));
    } catch (error) {
      // A conflict means that the run ended or another client changed it. The stream delivers the new state.
      if (!(error instanceof ApiError && error.status === HTTP_CONFLICT)) throw error;
    }
  }

  /** @param {Json} changes */
  async #patchRun(changes) {
    this.#setRun(await callApi("PATCH", `runs/${this.run?.id}`, changes));
  }

  /** Queues `command`, and stores its `ApiError` in `lastError`. @param {() => Promise<void>} command */
  #enqueueCommand(command) {
    return this.#taskQueue.enqueueTask(command).then(
      () => this.#endCommand(null),
      (error) => (error instanceof ApiError ? this.#endCommand(error) : reportError(error)),
    );
  }

  /** Queues `command` once every field is applied. A refused field drops it. @param {() => Promise<void>} command */
  async #enqueueStart(command) {
    if (this.fields.isApplied || (await this.fields.settle())) await this.#enqueueCommand(command);
  }

  /** @param {ApiError | null} error */
  #endCommand(error) {
    this.lastError = error;
    // Controls such as the speed slider return to the value in force.
    if (error) this.#emitEvent("state");
    this.#emitEvent("commandend");
  }

  /** Applies the stream's `message`. @param {RunMessage} message */
  handleMessage(message) {
    if (message.type === "scene") this.#setScene(message);
    if (message.type === "status") this.#setRun(message.run);
    if (message.type === "frame") {
      this.latestFrame = message;
      if (!this.#pastFrame) this.#emitEvent("frame");
    }
    if (message.type === "history") {
      this.history.applyMessage(message);
      this.#emitEvent("history");
    }
  }

  /** @param {Scene} scene */
  #setScene(scene) {
    this.scene = scene;
    this.latestFrame = this.#pastFrame = null;
    this.history = new RunHistory();
    this.#emitEvent("scene");
  }

  /** @param {Run} run */
  #setRun(run) {
    // A command's response can arrive after the stream's final status.
    if (this.run && hasEnded(this.run) && !hasEnded(run)) return;
    this.run = run;
    this.#chosenStop ??= run.config.stop;
    this.setup = extractSetup({ problem: this.scene?.problem, ...run.config, ...run.current, edits: [] });
    this.#emitEvent("state");
  }

  /** @param {string} type */
  #emitEvent(type) {
    this.dispatchEvent(new Event(type));
  }
}
