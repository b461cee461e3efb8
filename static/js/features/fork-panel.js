import { ApiError } from "../api/client.js";
import { formatNumber } from "../lib/format.js";
import { TaskQueue } from "../lib/task-queue.js";
import { fetchSettingsAfter, forkAndCompare, listDifferences } from "../state/forks.js";
import { FormState } from "../state/form-state.js";
import { diffFields, mergeChanges } from "../state/setup.js";
import { createButton, createElement, setText } from "../ui/dom.js";
import { SchemaForm } from "./form/form.js";

/** @import { Playhead } from "../state/playhead.js" */
/** @import { Session } from "../state/session.js" */
/** @import { Change } from "../state/setup.js" */
/** @import { Json } from "../api/types.js" */

/** The form for forking a rewound run, initialised with the settings of its next generation. */
export class ForkPanel extends HTMLElement {
  #session;
  #playhead;
  #forms;
  /** The resolved settings of the parent and the fork at the playhead. @type {{parent: Json, fork: Json} | null} */
  #settings = null;
  /** The fork's overrides, in the API's request format. @type {Json} */
  #change = {};
  /** Identifies the interval between two edits. Settings are constant within one, so they are fetched once. */
  #segmentKey = "";
  #taskQueue = new TaskQueue();
  #runId = "";
  #fields = new FormState((changes) => this.#taskQueue.enqueueTask(() => this.#applyChanges(changes)));
  #title = createElement("h2");
  #summary = createElement("p", { className: "note" });
  #error = createElement("p", { className: "error", role: "alert" });
  #forkButton = createButton("Fork and compare", () => this.#createFork(), {
    symbol: "fork",
    className: "primary",
  });

  /** @param {Session} session @param {Playhead} playhead @param {Json} schema */
  constructor(session, playhead, schema) {
    super();
    this.#session = session;
    this.#playhead = playhead;
    this.#forms = [
      new SchemaForm("Algorithm", ["algorithm"], schema, this.#fields),
      new SchemaForm("Stop and seed", ["stop", "seed"], schema, this.#fields),
    ];
    for (const form of this.#forms) form.includesField = (field) => field.live || field.id === "seed";
    this.#fields.addEventListener("change", () => this.#showErrors([]));
    playhead.addEventListener("move", () => this.#syncWithPlayhead());
  }

  connectedCallback() {
    this.replaceChildren(
      createElement("header", {}, this.#title, this.#summary),
      createElement("div", { className: "forms" }, ...this.#forms),
      createElement("footer", {}, this.#error, this.#forkButton),
    );
    this.#syncWithPlayhead();
  }

  get #currentGeneration() {
    return this.#playhead.getGeneration(this.#session);
  }

  #syncWithPlayhead() {
    const { run } = this.#session;
    this.hidden = this.#playhead.position === null || !run;
    if (this.hidden || !run) return;
    setText(this.#title, `What if, after generation ${formatNumber(this.#currentGeneration)}…`);
    const edits = /** @type {Json[]} */ (run.config.edits);
    const segmentKey = JSON.stringify([
      run.id,
      edits.findLast((edit) => edit.generation <= this.#currentGeneration + 1),
    ]);
    this.#updateSummary();
    if (segmentKey === this.#segmentKey) return;
    if (run.id !== this.#runId) {
      [this.#runId, this.#change, this.#settings] = [run.id, {}, null];
      this.#fields.discardEdits(() => true);
    }
    this.#segmentKey = segmentKey;
    this.#runTask(() =>
      this.#previewFork(this.#change).catch((error) => {
        if (error.isTransient) this.#segmentKey = "";
        throw error;
      }),
    );
  }

  /** @param {Change[]} changes */
  async #applyChanges(changes) {
    if (!this.#settings) await this.#previewFork(this.#change);
    if (!this.#settings) return;
    const { parent, fork } = this.#settings;
    const updatedSettings = mergeChanges(fork, changes);
    await this.#previewFork({
      ...diffFields(parent, updatedSettings),
      algorithm: diffFields(parent.algorithm, updatedSettings.algorithm),
    });
  }

  /** @param {Json} change */
  async #previewFork(change) {
    const { run, scene } = this.#session;
    if (!run || !scene) return;
    const [parent, fork] = await Promise.all([
      fetchSettingsAfter(run.id, this.#currentGeneration),
      fetchSettingsAfter(run.id, this.#currentGeneration, change),
    ]);
    this.#change = change;
    this.#settings = { parent, fork };
    for (const form of this.#forms) form.showSetup(fork, scene);
    this.#updateSummary();
  }

  get #changeDescription() {
    const settingDifferences = listDifferences(this.#settings?.parent, this.#settings?.fork);
    return settingDifferences.map(({ name, values }) => `${name} → ${values[1]}`).join(", ");
  }

  #updateSummary() {
    const { run } = this.#session;
    const isAtStop =
      run?.status === "finished" && this.#currentGeneration === run.generation && !this.#change.stop;
    const hint = isAtStop
      ? "The run stopped here, so a fork needs new stop rules too."
      : "Change a setting, and watch both futures side by side.";
    setText(this.#summary, (!isAtStop && this.#changeDescription) || hint);
    this.#summary.classList.toggle("changed", !isAtStop && Boolean(this.#changeDescription));
  }

  async #createFork() {
    if (!(await this.#fields.settle())) return;
    await this.#runTask(async () => {
      const { run } = this.#session;
      // After a failed request the form may show another generation's settings.
      if (!this.#segmentKey) return this.#syncWithPlayhead();
      if (run)
        await forkAndCompare(
          run.id,
          this.#currentGeneration,
          this.#change,
          this.#changeDescription || "Unchanged fork",
        );
    });
  }

  /** Queues `task`, and shows its errors. @param {() => Promise<void>} task */
  #runTask(task) {
    return this.#taskQueue.enqueueTask(task).then(
      () => this.#showErrors([]),
      (error) => (error instanceof ApiError ? this.#showErrors(error.fieldErrors) : reportError(error)),
    );
  }

  /** @param {import("../api/client.js").FieldErrorDetail[]} fieldErrors */
  #showErrors(fieldErrors) {
    const unmatchedErrors = this.#forms.reduce(
      (remainingErrors, form) => form.showErrors(remainingErrors),
      fieldErrors,
    );
    const blockedMessage = this.#fields.isBlocking ? "Not forked: correct or revert the marked setting." : "";
    setText(this.#error, unmatchedErrors.map(({ msg }) => msg).join(" ") || blockedMessage);
  }
}

customElements.define("evo-fork", ForkPanel);
