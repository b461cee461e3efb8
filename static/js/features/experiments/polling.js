/** Keeps a page's copy of an experiment current. */

import { ApiError, callApi } from "../../api/client.js";
import { formatDuration } from "../../lib/format.js";
import { formatProgress, isActive } from "../../state/experiments.js";
import { hasEnded, STATUS_TITLES } from "../../state/status.js";
import { requireElement, setText } from "../../ui/dom.js";
import { showEngineNotice } from "../engine-notice.js";

/** @import { Experiment } from "../../api/types.js" */
/** @typedef {`experiments/${string}` | `watch/experiments/${string}`} ExperimentPath */

const RETRY_MS = 2000;

/** Shows the title, status and progress of an experiment in #experiment, and passes each new state to `onChange`. */
export class ExperimentPoller {
  #path;
  #onChange;
  /** The rendered status and trial count. */
  #renderedKey = "";
  /** Detects poll responses that predate a command. */
  #commandCount = 0;

  /** @param {ExperimentPath} path @param {(experiment: Experiment) => unknown} onChange */
  constructor(path, onChange) {
    this.#path = path;
    this.#onChange = onChange;
  }

  /** Shows `experiment`, which is the response to a command. @param {Experiment} experiment */
  showResponse(experiment) {
    this.#commandCount++;
    return this.#showExperiment(experiment);
  }

  /** Long-polls until the experiment ends, with a timeout of 1 s per request. @param {HTMLElement} errorElement */
  async pollUntilEnded(errorElement) {
    for (let waitSeconds = 0, isDisconnected = false; ; waitSeconds = 1) {
      const commandCountAtRequest = this.#commandCount;
      try {
        const experiment = await callApi("GET", `${this.#path}?brief=true&wait=${waitSeconds}`);
        if (isDisconnected) setText(errorElement, "");
        isDisconnected = false;
        if (commandCountAtRequest === this.#commandCount) await this.#showExperiment(experiment);
        if (hasEnded(experiment) && commandCountAtRequest === this.#commandCount) return;
        if (isActive(experiment)) continue;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        setText(errorElement, error.message);
        [isDisconnected, this.#renderedKey] = [true, ""];
        if (error.status === 404) return;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /** @param {Experiment} experiment */
  async #showExperiment(experiment) {
    const { status, name, title, done, total, seconds, error, imported } = experiment;
    if (this.#renderedKey === `${status} ${done} ${error}`) return;
    this.#renderedKey = `${status} ${done} ${error}`;
    document.title = `${name || title} · Evoscope`;
    setText(requireElement("h1", HTMLElement), name || title);
    requireElement("#experiment", HTMLElement).dataset.status = status;
    setText(requireElement(".status strong", HTMLElement), STATUS_TITLES[status]);
    const details = [
      formatProgress(experiment),
      `${formatDuration(seconds)} of computing`,
      imported && "imported",
      error,
    ];
    setText(requireElement(".status span", HTMLElement), details.filter(Boolean).join(" · "));
    Object.assign(requireElement("progress", HTMLProgressElement), {
      max: total,
      value: done,
      hidden: hasEnded(experiment),
    });
    showEngineNotice(experiment);
    await this.#onChange(experiment);
  }
}
