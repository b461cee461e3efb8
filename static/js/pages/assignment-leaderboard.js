import { callApi } from "../api/client.js";
import { pollWhileVisible } from "../api/polling.js";
import { formatDeadline, formatScoringRule } from "../features/assignments/format.js";
import { Standings } from "../features/assignments/standings.js";
import { requireElement, setText } from "../ui/dom.js";

/** @import { Assignment } from "../api/types.js" */

const POLL_MS = 1000;
const ROW_COUNT = 16;

const page = requireElement("#projection", HTMLElement);
const path = /** @type {const} */ (`assignments/${page.dataset.id}`);
const standings = page.appendChild(new Standings());
/** @type {Assignment | undefined} */
let assignment;

async function refreshLeaderboard() {
  assignment ??= await callApi("GET", path);
  const isPastDeadline = Boolean(assignment.deadline && new Date(assignment.deadline) < new Date());
  const deadline = formatDeadline({ ...assignment, is_past_deadline: isPastDeadline });
  setText(requireElement("#rule", HTMLElement), `${formatScoringRule(assignment)} · ${deadline}`);
  standings.showLeaderboard(await callApi("GET", `${path}/leaderboard?limit=${ROW_COUNT}`));
}

pollWhileVisible(refreshLeaderboard, POLL_MS, requireElement("#error", HTMLElement));
