import { ApiError, callApi } from "../api/client.js";
import { forkAndCompare } from "../state/forks.js";
import { createButton, createElement, setText } from "../ui/dom.js";

/** @import { Session } from "../state/session.js" */
/** @import { DiagnosisFinding, Json } from "../api/types.js" */

const THROTTLE_MS = 2500;

/** Shows a run's first diagnostic finding, with a button that forks with the suggested fix. Hidden if there is none. */
export class DiagnosisPanel extends HTMLElement {
  #session;
  /** The run id and generation of the last request. */
  #lastRequestKey = "";
  #isThrottled = false;
  /** @type {{id: string, finding: DiagnosisFinding} | null} */
  #current = null;
  /** @type {Set<string>} */
  #dismissed = new Set();
  #title = createElement("strong", { role: "status" });
  #evidence = createElement("span");
  #error = createElement("p", { className: "error", role: "alert" });
  #remedyButton = createButton("", () => this.#forkWithRemedy(), {
    className: "link",
    title: "Fork with this change, and compare",
  });

  /** @param {Session} session */
  constructor(session) {
    super();
    this.#session = session;
    session.addEventListener("history", () => this.#fetchDiagnosis());
    session.addEventListener("state", () => {
      if (this.#current && this.#current.id !== session.run?.id) this.#showFinding("", undefined);
      this.#fetchDiagnosis();
    });
  }

  connectedCallback() {
    const dismissFinding = () => {
      this.#dismissed.add(`${this.#current?.id} ${this.#current?.finding.kind}`);
      this.hidden = true;
    };
    this.hidden = !this.#current;
    this.replaceChildren(
      createButton("Dismiss", dismissFinding, { symbol: "close", bare: true, className: "dismiss" }),
      createElement("p", {}, this.#title, " ", this.#evidence),
      this.#remedyButton,
      this.#error,
    );
    this.#fetchDiagnosis();
  }

  async #fetchDiagnosis() {
    const { run, history } = this.#session;
    const key = `${run?.id} ${history.last}`;
    if (!run || !history.last || this.#isThrottled || key === this.#lastRequestKey) return;
    this.#lastRequestKey = key;
    this.#isThrottled = true;
    // Errors are ignored: the diagnosis is optional, and `RunControls` reports a lost connection.
    const response = await callApi("GET", `runs/${run.id}/diagnosis`).catch(() => null);
    if (run.id === this.#session.run?.id) this.#showFinding(run.id, response?.findings[0]);
    setTimeout(() => {
      this.#isThrottled = false;
      this.#fetchDiagnosis();
    }, THROTTLE_MS);
  }

  /** @param {string} id @param {DiagnosisFinding | undefined} finding */
  #showFinding(id, finding) {
    this.#current = finding ? { id, finding } : null;
    this.hidden = !finding || this.#dismissed.has(`${id} ${finding.kind}`);
    if (!finding) return;
    setText(this.#title, finding.title);
    setText(this.#evidence, finding.evidence);
    setText(this.#remedyButton, `Try ${finding.cure.title} →`);
  }

  async #forkWithRemedy() {
    if (!this.#current) return;
    const { title, fork } = this.#current.finding.cure;
    this.#remedyButton.disabled = true;
    try {
      await forkAndCompare(this.#current.id, fork.generation, fork, `With ${title}`);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      setText(this.#error, error.message);
    } finally {
      this.#remedyButton.disabled = false;
    }
  }
}

customElements.define("evo-diagnosis", DiagnosisPanel);
