import { createElement } from "../../ui/dom.js";
import { AddOns } from "./add-ons.js";
import { ArchivePanel } from "./archive-panel.js";
import { Readouts } from "./readouts.js";
import { Stage } from "./stage.js";

/** @import { Playhead } from "../../state/playhead.js" */
/** @import { Session } from "../../state/session.js" */

/** The readouts and view of a session's displayed generation. */
export class SceneCard extends HTMLElement {
  readouts = new Readouts();
  stage = new Stage();
  addOns = new AddOns();
  #traceback = createElement("details", { className: "traceback", open: true, hidden: true });

  /** @param {Session} session @param {Playhead} playhead */
  constructor(session, playhead) {
    super();
    const { readouts, stage, addOns } = this;
    stage.fetchIndividualFrame = (generation, index) => session.fetchIndividualFrame(generation, index);
    session.addEventListener("scene", () => {
      if (!session.scene) return;
      stage.setScene(session.scene);
      readouts.showFrame(null, session.scene);
      addOns.showFrame(null);
    });
    session.addEventListener("frame", () => {
      if (!session.frame) return;
      stage.setFrame(session.frame);
      readouts.showFrame(session.frame, session.scene);
      addOns.showFrame(session.frame, session.scene?.goal);
    });
    this.archivePanel = new ArchivePanel(session, stage);
    const setPace = () => {
      if (playhead.position === null) stage.setPace(session.setup?.pace ?? null, session.playing);
      else stage.setPace(playhead.pace, playhead.playing);
    };
    session.addEventListener("state", setPace);
    session.addEventListener("state", () => this.#showFailure(session.run));
    playhead.addEventListener("move", setPace);
  }

  connectedCallback() {
    this.classList.add("card", "scene");
    Object.assign(this, { role: "region", ariaLabel: "Population" });
    this.replaceChildren(this.readouts, this.stage, this.archivePanel, this.addOns, this.#traceback);
  }

  /** Shows the full error of a failed `run`, which the status line truncates. @param {import("../../api/types.js").Run | null} run */
  #showFailure(run) {
    const [headline, ...lines] = run?.status === "failed" ? (run.error ?? "").split("\n") : [];
    this.#traceback.hidden = !headline;
    if (!headline || this.#traceback.textContent === headline + lines.join("\n")) return;
    const pre = createElement("pre", { hidden: !lines.length, tabIndex: 0 }, lines.join("\n"));
    this.#traceback.replaceChildren(createElement("summary", { className: "error" }, headline), pre);
  }
}

customElements.define("evo-scene", SceneCard);
