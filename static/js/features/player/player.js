import { Curve } from "../../charts/curve/curve.js";
import { Playhead } from "../../state/playhead.js";
import { getEditMarkers } from "../../state/status.js";
import { createButton, createElement } from "../../ui/dom.js";
import { PlaybackControls } from "./playback.js";
import { SceneCard } from "./scene-card.js";
import { RunControls } from "./transport.js";
import { createUndoButtons } from "./undo.js";

/** @import { Session } from "../../state/session.js" */

/** One session's readouts, view, controls and curve. Dragging on the curve rewinds it. */
export class Player extends HTMLElement {
  curve = new Curve();
  #session;

  /** @param {Session} session */
  constructor(session, { editable = true } = {}) {
    super();
    const { curve } = this;
    const playhead = new Playhead([session]);
    const goToLatest = () => playhead.moveToPosition(null);
    this.#session = session;
    this.playhead = playhead;
    this.card = new SceneCard(session, playhead);
    this.stage = this.card.stage;
    this.transport = new RunControls(session);
    this.playback = new PlaybackControls(
      playhead,
      "Rewound",
      createButton("Back to now", goToLatest, { symbol: "now", className: "now", title: "End" }),
    );
    if (editable) {
      const { drawing } = session;
      this.stage.editButtons = createUndoButtons(drawing);
      this.stage.options = {
        onEdit: (problem, previousProblem) => drawing.submitProblem(problem, previousProblem),
        onIncompleteEdit: (message) =>
          Promise.all([drawing.markIncomplete(message), session.convertToDraft()]),
      };
    }

    session.addEventListener("scene", () => {
      goToLatest();
      if (session.scene) curve.showTracks(session.scene, [{ history: session.history }]);
    });
    session.addEventListener("history", () => curve.scheduleRedraw());
    session.addEventListener("state", () => {
      curve.setMetrics(session.run?.metrics ?? [], curve.metric?.name ?? "igd");
      curve.setMarkers(session.run ? getEditMarkers(session.run) : []);
    });
    curve.onSeek = (position) => playhead.moveToPosition(position < playhead.maxPosition ? position : null);
    playhead.addEventListener("end", goToLatest);
    playhead.addEventListener("move", () => this.#showPosition());
  }

  connectedCallback() {
    this.replaceChildren(
      this.card,
      createElement(
        "section",
        { className: "card timeline", ariaLabel: "Timeline" },
        this.transport,
        this.playback,
        this.curve,
      ),
    );
    this.#showPosition();
  }

  get isRewound() {
    return this.playhead.position !== null;
  }

  /** Toggles the playhead's playback while rewound, and otherwise the run's. */
  togglePlayback() {
    (this.isRewound ? this.playhead : this.#session).togglePlayback();
  }

  /** @param {1 | -1} offset Reaching the latest generation ends the rewind. */
  stepBy(offset) {
    const { playhead } = this;
    if (offset > 0 && !this.isRewound) this.#session.stepGeneration();
    else if (offset > 0 && playhead.getGeneration(this.#session) + 1 >= playhead.maxPosition)
      playhead.moveToPosition(null);
    else if (this.#session.frame) playhead.stepBy(offset);
  }

  /** @param {number} stepCount */
  adjustSpeed(stepCount) {
    (this.isRewound ? this.playback : this.transport).speed.adjustSpeed(stepCount);
  }

  #showPosition() {
    this.toggleAttribute("rewound", this.isRewound);
    this.transport.hidden = this.isRewound;
    this.playback.hidden = !this.isRewound;
    this.curve.setPlayhead(this.playhead.position);
  }
}

customElements.define("evo-player", Player);
