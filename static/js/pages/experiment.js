import { callApi, runWithErrorDisplay } from "../api/client.js";
import { ExperimentPoller } from "../features/experiments/polling.js";
import { ExperimentResults } from "../features/experiments/results.js";
import { createVerdictCard } from "../features/experiments/study.js";
import { showLinkDialog } from "../features/export/link-dialog.js";
import { isActive } from "../state/experiments.js";
import { hasEnded } from "../state/status.js";
import { showDialog } from "../ui/dialog.js";
import { createButton, requireElement } from "../ui/dom.js";

/** @import { Experiment } from "../api/types.js" */

const page = requireElement("#experiment", HTMLElement);
const errorElement = requireElement("#error", HTMLElement);
const path = /** @type {const} */ (`experiments/${page.dataset.id}`);
const results = page.appendChild(new ExperimentResults(path));
const poller = new ExperimentPoller(path, showExperiment);
const getButton = (/** @type {string} */ name) => requireElement(`#${name}`, HTMLButtonElement);

/** @param {Experiment} experiment */
async function showExperiment(experiment) {
  getButton("pause").hidden = !isActive(experiment);
  getButton("resume").hidden = experiment.status !== "paused";
  getButton("delete").hidden = getButton("link").hidden = false;
  getButton("cancel").hidden = hasEnded(experiment);
  getButton("link").onclick = () => showLinkDialog(experiment, "experiment");
  requireElement("#copy", HTMLElement).hidden = experiment.kinds.length > 1 && !experiment.suite;
  results.showExperiment(experiment);
  if (experiment.study) await showVerdict();
}

async function showVerdict() {
  // Any client can set the `study` tag, but only a matching experiment has a verdict.
  const { judgement } = await callApi("GET", `${path}/verdict`);
  requireElement("#study", HTMLElement).replaceChildren(...(judgement ? [createVerdictCard(judgement)] : []));
}

for (const action of /** @type {const} */ (["pause", "resume", "cancel"])) {
  getButton(action).onclick = () =>
    runWithErrorDisplay(errorElement, async () => {
      await poller.showResponse(await callApi("POST", `${path}/${action}?brief=true`));
    });
}
getButton("delete").onclick = () => {
  const deleteExperiment = async () => {
    dialog.close();
    await callApi("DELETE", path);
    location.replace(new URL("experiments", document.baseURI));
  };
  const confirmButton = createButton("Delete", () => runWithErrorDisplay(errorElement, deleteExperiment), {
    className: "danger",
  });
  const dialog = showDialog(
    "Delete this experiment?",
    ["Its results go for good. Runs opened from it stay."],
    [confirmButton],
  );
};
poller.pollUntilEnded(errorElement);
