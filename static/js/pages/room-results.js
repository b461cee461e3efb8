/** The polls and races of one room. */

import { callApi, runWithErrorDisplay } from "../api/client.js";
import { createResultCard, formatRoomCounts } from "../features/classroom/results.js";
import { formatDateTime } from "../lib/format.js";
import { showConfirmation } from "../ui/dialog.js";
import { requireElement, setText } from "../ui/dom.js";

const getElement = (/** @type {string} */ id) => requireElement(`#${id}`, HTMLElement);
const { code = "" } = getElement("results").dataset;
const deleteAllButton = requireElement("#delete", HTMLButtonElement);

async function loadResults() {
  const { activities, ...summary } = await callApi("GET", `rooms/${code}/results`);
  const status = summary.closed ? "" : " · still open";
  setText(getElement("summary"), `${formatDateTime(summary.opened)} · ${formatRoomCounts(summary)}${status}`);
  deleteAllButton.disabled = !summary.closed;
  getElement("empty").hidden = activities.length > 0;
  // A closed room is deleted with its last result.
  const isLastResult = Boolean(summary.closed) && activities.length === 1;
  getElement("activities").replaceChildren(
    ...activities.map((result) =>
      createResultCard(code, result, () =>
        deleteResults(`this ${result.kind}`, `/${result.id}`, isLastResult),
      ),
    ),
  );
}

/** Deletes the results at `path`, once the user confirms. @param {string} description @param {string} path @param {boolean} deletesRoom */
async function deleteResults(description, path, deletesRoom) {
  if (!(await showConfirmation(`Delete ${description}?`, "This cannot be undone.", "Delete"))) return;
  await runWithErrorDisplay(getElement("error"), async () => {
    await callApi("DELETE", `rooms/${code}/results${path}`);
    if (deletesRoom) location.replace(new URL("rooms", document.baseURI));
    else await loadResults();
  });
}

deleteAllButton.onclick = () => deleteResults("every poll and race of this room", "", true);
runWithErrorDisplay(getElement("error"), loadResults);
