import { callApi, runWithErrorDisplay } from "../api/client.js";
import { startJob } from "../api/jobs.js";
import { pollWhileVisible } from "../api/polling.js";
import { AlgorithmEditor } from "../features/assignments/algorithm-editor.js";
import { formatDeadline, formatScoringRule } from "../features/assignments/format.js";
import { Standings } from "../features/assignments/standings.js";
import { openSubmission, showGradebook, showSubmissions } from "../features/assignments/submissions.js";
import { fillTerms, readTerms } from "../features/assignments/terms.js";
import { formatCount } from "../lib/format.js";
import { isWithinField } from "../state/form-state.js";
import { buildSetupUrl } from "../state/setup.js";
import { createCopyButton } from "../ui/copy-button.js";
import { showDialog } from "../ui/dialog.js";
import { createButton, createElement, requireElement, setText } from "../ui/dom.js";
import { fetchPublicAddress } from "../ui/public-address.js";

/** @import { Assignment, Json } from "../api/types.js" */
/** @import { Field } from "../features/form/fields.js" */

const POLL_MS = 2000;
// A double click ends within this time, and must not use up a second submission.
const RESUBMIT_DELAY_MS = 1000;

const getElement = (/** @type {string} */ id) => requireElement(`#${id}`, HTMLElement);
const path = /** @type {const} */ (`assignments/${getElement("assignment").dataset.id}`);
const errorElement = getElement("error");
const standings = getElement("leaderboard").appendChild(new Standings());

/** @param {Assignment} assignment */
function showTask(assignment) {
  setText(requireElement("h1", HTMLElement), assignment.title);
  setText(getElement("description"), assignment.description);
  const facts = {
    Problem: assignment.problem_title,
    "Budget of a trial": formatCount(assignment.max_evaluations, "evaluation"),
    Score: formatScoringRule(assignment),
    Deadline: formatDeadline(assignment),
  };
  getElement("facts").replaceChildren(
    ...Object.entries(facts).map(([term, text]) =>
      createElement("div", {}, createElement("dt", {}, term), createElement("dd", {}, text)),
    ),
  );
}

/** @param {Assignment} assignment */
async function refreshResults(assignment) {
  const [submissions, leaderboard, gradebook] = await Promise.all([
    callApi("GET", `${path}/submissions?student=${document.documentElement.dataset.user}`),
    callApi("GET", `${path}/leaderboard?limit=10`),
    assignment.is_owner ? callApi("GET", `${path}/results`) : null,
  ]);
  showSubmissions(getElement("submissions"), assignment, submissions.items);
  const { remaining } = submissions;
  setText(getElement("remaining"), remaining === null ? "" : `${formatCount(remaining, "submission")} left`);
  standings.showLeaderboard(leaderboard);
  if (gradebook) showGradebook(getElement("gradebook"), assignment, gradebook.items);
  return submissions.items;
}

/** Returns whether the form shows `field` while its algorithm is `algorithm`. @param {Assignment} assignment @param {Json} algorithm @param {Field} field */
function isEditable({ editable, algorithm: initialAlgorithm }, algorithm, { id, options }) {
  if (id === "algorithm") return options.length > 1;
  if (!editable || algorithm.kind !== initialAlgorithm?.kind) return true;
  return editable.some(
    (name) => isWithinField(id, `algorithm.${name}`) || `${id}.kind` === `algorithm.${name}`,
  );
}

/** Shows the form, with the settings of the submission `latestId` if there is one. @param {Assignment} assignment @param {string} [latestId] */
async function initEditor(assignment, latestId) {
  const resolveAlgorithm = (/** @type {Json} */ algorithm) =>
    callApi("POST", `${path}/submissions/preview`, { algorithm });
  const latest = latestId ? await callApi("GET", `${path}/submissions/${latestId}`) : null;
  const [schema, preview] = await Promise.all([
    callApi("GET", "schema"),
    resolveAlgorithm(latest?.algorithm ?? {}).catch(() => resolveAlgorithm({})),
  ]);
  const editor = new AlgorithmEditor(schema, resolveAlgorithm);
  editor.form.includesField = (field) => isEditable(assignment, editor.algorithm, field);
  editor.form.highlightsField = ({ id }) =>
    assignment.editable?.some((name) => id === `algorithm.${name}`) ?? false;
  editor.addEventListener("change", () => {
    const { problem, max_evaluations, seeds } = assignment;
    const stop = { evaluations: max_evaluations, exact: true, count_moves: true };
    const href = buildSetupUrl({ problem, algorithm: editor.algorithm, stop, seed: seeds[0], pace: 20 });
    Object.assign(getElement("practise"), { href, hidden: false });
  });
  getElement("algorithm").firstElementChild?.after(editor.form);
  editor.showPreview(preview);

  const submitButton = requireElement("#submit", HTMLButtonElement);
  submitButton.disabled = false;
  submitButton.onclick = async () => {
    submitButton.disabled = true;
    await runWithErrorDisplay(getElement("submit-error"), async () => {
      if (!(await editor.fields.settle()))
        return setText(getElement("submit-error"), "Not submitted: correct or revert the marked setting.");
      const { id, external } = await startJob(`${path}/submissions`, { algorithm: editor.algorithm });
      await refreshResults(assignment);
      if (external) openSubmission(assignment, id);
      else getElement("submissions").scrollIntoView({ block: "nearest" });
    });
    setTimeout(() => (submitButton.disabled = false), RESUBMIT_DELAY_MS);
  };
}

/** @param {Assignment} assignment It is updated in place. */
async function initOwnerControls(assignment) {
  const dialog = requireElement("#editing", HTMLDialogElement);
  const form = requireElement("#editing form", HTMLFormElement);
  getElement("edit").onclick = () => {
    fillTerms(form, assignment);
    dialog.showModal();
  };
  form.onsubmit = (event) => {
    if (event.submitter?.getAttribute("formmethod")) return;
    event.preventDefault();
    runWithErrorDisplay(requireElement("#editing .error", HTMLElement), async () => {
      showTask(Object.assign(assignment, await callApi("PATCH", path, readTerms(form, assignment.deadline))));
      dialog.close();
    });
  };
  getElement("delete").onclick = () => {
    const deleteAssignment = async () => {
      confirmation.close();
      await callApi("DELETE", path);
      location.replace(new URL("assignments", document.baseURI));
    };
    const confirmation = showDialog(
      "Delete this assignment?",
      ["Every submission and mark goes with it, for good. Download the gradebook first."],
      [
        createButton("Delete", () => runWithErrorDisplay(errorElement, deleteAssignment), {
          className: "danger",
        }),
      ],
    );
  };
  const { site, warning } = await fetchPublicAddress();
  getElement("actions").prepend(createCopyButton("Copy link for students", "link", () => `${site}${path}`));
  getElement("actions").after(warning);
}

runWithErrorDisplay(errorElement, async () => {
  const assignment = await callApi("GET", path);
  showTask(assignment);
  const [latest] = await refreshResults(assignment);
  pollWhileVisible(() => refreshResults(assignment), POLL_MS, errorElement);
  const submissionId = new URLSearchParams(location.search).get("submission");
  if (submissionId) openSubmission(assignment, submissionId);
  await Promise.all([
    initEditor(assignment, latest?.id),
    assignment.is_owner && initOwnerControls(assignment),
  ]);
});
