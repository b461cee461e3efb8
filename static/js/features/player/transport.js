import { describeStopReason, STATUS_TITLES } from "../../state/status.js";
import { createButton, createElement, setButtonLabel, setText } from "../../ui/dom.js";
import { SpeedSlider } from "./speed.js";

/** @import { Session } from "../../state/session.js" */

/** Play, step, restart and speed, beside the run's status. */
export class RunControls extends HTMLElement {
  #session;
  #playButton = createButton("Play", () => this.#session.togglePlayback(), {
    className: "primary play",
    title: "Space",
  });
  #stepButton = createButton("Step", () => this.#session.stepGeneration(), {
    symbol: "step",
    title: "One generation (→)",
  });
  #continueButton = createButton("Continue", () => this.#session.continueRun(), {
    symbol: "step",
    title: "Carry on for as many generations again",
  });
  #stopButton = createButton("Stop", () => this.#session.stop(), {
    symbol: "stop",
    bare: true,
    title: "Finish the run here",
  });
  #restartButton = createButton("Restart", () => this.#session.restartRun(), {
    symbol: "restart",
    title: "Start again with the same seed (R)",
  });
  #reseedButton = createButton("Restart with a new seed", () => this.#session.restartRun({ newSeed: true }), {
    symbol: "dice",
    bare: true,
    title: "Restart with a new seed (N)",
  });
  speed = new SpeedSlider((pace) => this.#session.setPace(pace));
  #status = createElement("strong");
  #reason = createElement("span");

  /** @param {Session} session */
  constructor(session) {
    super();
    this.#session = session;
    session.addEventListener("state", () => this.#renderState());
    session.fields.addEventListener("change", () => this.#renderState());
  }

  connectedCallback() {
    this.replaceChildren(
      this.#playButton,
      this.#stepButton,
      this.#continueButton,
      this.#stopButton,
      createElement("div", { className: "joined" }, this.#restartButton, this.#reseedButton),
      this.speed.root,
      createElement("p", { className: "status", role: "status" }, this.#status, " ", this.#reason),
    );
    this.#renderState();
  }

  #renderState() {
    const { run, setup, live, playing, waiting } = this.#session;
    const [label, symbol] = playing && live ? ["Pause", "pause"] : [run && !live ? "Replay" : "Play", "play"];
    setButtonLabel(this.#playButton, label, symbol);
    for (const control of [this.#playButton, this.#restartButton, this.#reseedButton, this.speed.input])
      control.disabled = !setup;
    this.#playButton.disabled ||= waiting;
    this.#stopButton.hidden = !live;
    this.#stepButton.disabled = !setup || waiting || (run !== null && !live);
    this.#stepButton.hidden =
      Boolean(run?.best) && (run?.status === "finished" || run?.status === "cancelled");
    this.#continueButton.hidden = !this.#stepButton.hidden;
    if (setup) this.speed.showPace(setup.pace);
    const [state, title, reason] = this.#describeStatus();
    this.dataset.status = state;
    setText(this.#status, title);
    setText(this.#reason, reason);
    this.#reason.title = reason;
  }

  #describeStatus() {
    const { run, setup, connection } = this.#session;
    if (connection === "lost") return ["lost", "Reconnecting…", ""];
    if (this.#session.isRevoked) return ["gone", "Access has ended", "ask the host of this server"];
    if (connection === "gone") return ["gone", "Deleted", "this run is no longer on the server"];
    if (run) return [run.status, STATUS_TITLES[run.status], describeStopReason(run)];
    const [refusedEdit] = this.#session.fields.refusedEdits;
    if (refusedEdit) return ["draft", "Not ready", this.#session.fields.getMessage(refusedEdit.id)];
    return setup ? ["draft", "Ready", "press Play to start"] : ["loading", "", ""];
  }
}

customElements.define("evo-transport", RunControls);
