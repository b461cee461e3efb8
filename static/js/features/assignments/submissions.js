/** The tables of submissions and marks, and the dialogs that they open. */

import { callApi, runWithErrorDisplay } from "../../api/client.js";
import { createAndOpen } from "../../api/jobs.js";
import { formatDateTime, formatNumber } from "../../lib/format.js";
import { showDialog } from "../../ui/dialog.js";
import { createButton, createElement } from "../../ui/dom.js";
import { formatScore, formatSubmissionStatus } from "./format.js";
import { showTable } from "./table.js";

/** @import { Assignment, Mark, Submission, SubmissionSummary, SubmissionTrial } from "../../api/types.js" */

const WATCH_PACE = 20;

/** @param {string} label @param {() => unknown} onclick */
const createLinkButton = (label, onclick) => createButton(label, onclick, { className: "link" });

/** Opens a dialog, and appends what `createContent` resolves to. @param {string} title @param {(errorElement: Element) => Promise<Node[]>} createContent */
function showLoadingDialog(title, createContent) {
  const errorElement = createElement("p", { className: "error", role: "alert" });
  const dialog = showDialog(title, [errorElement]);
  dialog.className = "experiments submission";
  runWithErrorDisplay(errorElement, async () => errorElement.before(...(await createContent(errorElement))));
}

/** Opens the trials and settings of the submission `id`. @param {Assignment} assignment @param {string} id */
export function openSubmission(assignment, id) {
  showLoadingDialog("Submission", async (errorElement) => {
    const submission = await callApi(
      "GET",
      `assignments/${assignment.id}/submissions/${encodeURIComponent(id)}`,
    );
    const { name, created, score, error, algorithm } = submission;
    const facts = [
      name,
      formatDateTime(created),
      formatSubmissionStatus(submission),
      `Score ${formatScore(score)}`,
    ];
    return [
      createElement("p", {}, facts.join(" · ")),
      createElement("p", { className: "error" }, error),
      createTrialTable(assignment, submission, errorElement),
      createElement(
        "details",
        {},
        createElement("summary", {}, "Settings"),
        createElement("pre", { tabIndex: 0 }, JSON.stringify(algorithm, null, 2)),
      ),
    ];
  });
}

/** @param {Assignment} assignment @param {Submission} submission @param {Element} errorElement */
function createTrialTable(assignment, { id, trials, external }, errorElement) {
  const watchTrial = (/** @type {number} */ seed) =>
    runWithErrorDisplay(errorElement, () =>
      createAndOpen(async () => {
        const body = { seed, pace: WATCH_PACE };
        return (await callApi("POST", `assignments/${assignment.id}/submissions/${id}/runs`, body)).url;
      }),
    );
  const formatValue = (/** @type {SubmissionTrial} */ { value, error, is_complete }) =>
    error ?? (value === null && is_complete ? "Nothing feasible" : formatScore(value));
  const container = createElement("div", { className: "scrolls" });
  showTable(
    container,
    [
      { title: "Seed", render: ({ seed }) => String(seed) },
      { title: "Value", render: formatValue },
      { title: "Evaluations", isNumeric: true, render: ({ evaluations }) => formatNumber(evaluations) },
      external
        ? {
            title: "Post genomes to",
            render: ({ run }) => createElement("code", {}, `api/runs/${run}/evaluations`),
          }
        : { title: "Of which moves", isNumeric: true, render: (trial) => formatNumber(trial.charged_moves) },
      {
        title: "",
        render: ({ seed, generation }) =>
          generation !== null &&
          (assignment.is_owner || !external) &&
          createLinkButton("Watch", () => watchTrial(seed)),
      },
    ],
    trials,
  );
  return container;
}

/** @param {Element} container @param {Assignment} assignment @param {SubmissionSummary[]} submissions */
export function showSubmissions(container, assignment, submissions) {
  showTable(
    container,
    [
      {
        title: "Submitted",
        render: ({ id, created }) =>
          createLinkButton(formatDateTime(created), () => openSubmission(assignment, id)),
      },
      { title: "Status", render: formatSubmissionStatus },
      { title: "Score", isNumeric: true, render: ({ score }) => formatScore(score) },
    ],
    submissions,
    "Nothing yet. The best submission made in time counts.",
  );
}

/** @param {Element} container @param {Assignment} assignment @param {Mark[]} marks */
export function showGradebook(container, assignment, marks) {
  const openStudent = (/** @type {Mark} */ { name, student }) =>
    showLoadingDialog(name, async () => {
      const list = createElement("div", { className: "scrolls" });
      showSubmissions(list, assignment, await fetchSubmissions(assignment, student));
      return [list];
    });
  showTable(
    container,
    [
      { title: "Rank", render: ({ rank }) => formatNumber(rank) },
      { title: "Name", render: (mark) => createLinkButton(mark.name, () => openStudent(mark)) },
      { title: "Nickname", render: ({ nickname }) => nickname },
      { title: "Score", isNumeric: true, render: ({ score }) => formatScore(score) },
      { title: "Late score", isNumeric: true, render: ({ late_score }) => formatScore(late_score) },
      {
        title: "Submissions",
        isNumeric: true,
        render: ({ submissions, pending }) => `${submissions}${pending ? `, ${pending} being marked` : ""}`,
      },
    ],
    marks,
    "Nobody has submitted yet. Students sign in with their tokens and open this page.",
  );
}

/** Fetches every submission of `student`, newest first. @param {Assignment} assignment @param {string} student */
async function fetchSubmissions(assignment, student) {
  const submissions = [];
  for (let cursor = /** @type {string | null} */ (""); cursor !== null;) {
    const query = /** @type {string} */ (`student=${student}&limit=200${cursor}`);
    const { items, next } = await callApi("GET", `assignments/${assignment.id}/submissions?${query}`);
    submissions.push(...items);
    cursor = next ? `&cursor=${next}` : null;
  }
  return submissions;
}
