import { ExperimentPoller } from "../features/experiments/polling.js";
import { ExperimentResults } from "../features/experiments/results.js";
import { requireElement } from "../ui/dom.js";

const page = requireElement("#experiment", HTMLElement);
const path = /** @type {const} */ (`watch/experiments/${page.dataset.secret}`);
const results = page.appendChild(new ExperimentResults(path));

new ExperimentPoller(path, (experiment) => results.showExperiment(experiment)).pollUntilEnded(
  requireElement("#error", HTMLElement),
);
