import { callApi, runWithErrorDisplay } from "../api/client.js";
import { createRunRow, showProgress } from "../features/run-row.js";
import { formatCount } from "../lib/format.js";
import { buildCompareUrl } from "../state/forks.js";
import { requireElement } from "../ui/dom.js";

const PAGE_SIZE = 50;
const REFRESH_MS = 2000;

const filters = requireElement("#filters", HTMLFormElement);
const rows = requireElement("#runs tbody", HTMLElement);
const selectAllCheckbox = requireElement("#all", HTMLInputElement);
const loadMoreButton = requireElement("#more", HTMLButtonElement);
const deleteButton = requireElement("#delete", HTMLButtonElement);
const compareButton = requireElement("#compare", HTMLButtonElement);
const fileInput = requireElement("#file", HTMLInputElement);
const ownerSelect = requireElement("[name=owner]", HTMLSelectElement);
const confirmDialog = requireElement("#confirm", HTMLDialogElement);
const errorElement = requireElement("#error", HTMLElement);

/** @type {number | null} */
let cursor = null;
let latestRequestId = 0;

const getCheckboxes = () => /** @type {HTMLInputElement[]} */ ([...rows.querySelectorAll("[type=checkbox]")]);
const getSelectedCheckboxes = () => getCheckboxes().filter((checkbox) => checkbox.checked);

/** @param {number | null} startCursor The pagination cursor, or null to reload from the first page. */
async function loadRuns(startCursor) {
  const requestId = ++latestRequestId;
  const activeFilters = [...new FormData(filters)]
    .filter(([, value]) => value)
    .map((entry) => entry.map(String));
  const query = new URLSearchParams([...activeFilters, ["limit", `${PAGE_SIZE}`], ["brief", "true"]]);
  if (startCursor) query.set("cursor", String(startCursor));
  const { items, next } = await callApi("GET", `runs?${query}`);
  if (requestId !== latestRequestId) return;
  if (!startCursor) rows.replaceChildren();
  for (const run of items) {
    rows.append(
      createRunRow(run, (name) =>
        runWithErrorDisplay(errorElement, () => callApi("PATCH", `runs/${run.id}`, { name })),
      ),
    );
  }
  cursor = next;
  loadMoreButton.hidden = !next;
  const isEmpty = !rows.children.length;
  requireElement("#runs", HTMLElement).hidden = isEmpty;
  requireElement("#no-runs", HTMLElement).hidden = !isEmpty || activeFilters.length > 0;
  requireElement("#no-match", HTMLElement).hidden = !isEmpty || activeFilters.length === 0;
  showSelection();
}

function showSelection() {
  const selectedCount = getSelectedCheckboxes().length;
  selectAllCheckbox.checked = selectedCount > 0 && selectedCount === getCheckboxes().length;
  selectAllCheckbox.indeterminate = selectedCount > 0 && !selectAllCheckbox.checked;
  deleteButton.disabled = !selectedCount;
  compareButton.disabled = selectedCount !== 2;
  requireElement("#delete span", HTMLElement).textContent = selectedCount
    ? `Delete ${formatCount(selectedCount, "run")}`
    : "Delete";
}

/** Updates the rows of active runs in place, to preserve selections and typed text. */
async function refreshActiveRuns() {
  const activeRows = [...rows.querySelectorAll("[data-status=running], [data-status=queued]")];
  if (!activeRows.length || document.hidden) return;
  const { items } = await callApi(
    "GET",
    `runs?brief=true&limit=${Math.min(200, rows.children.length + PAGE_SIZE)}`,
  );
  for (const row of /** @type {HTMLElement[]} */ (activeRows)) {
    const run =
      items.find(({ id }) => id === row.dataset.id) ?? (await callApi("GET", `runs/${row.dataset.id}`));
    showProgress(row, run);
  }
}

async function deleteSelectedRuns() {
  try {
    for (const { value } of getSelectedCheckboxes()) {
      await callApi("DELETE", `runs/${value}`).catch((error) => {
        if (error.status !== 404) throw error;
      });
    }
  } finally {
    await loadRuns(null);
  }
}

/** Imports `files`, and navigates to the run if there is only one. @param {File[]} files */
async function importRuns(files) {
  const importButton = requireElement("#import", HTMLButtonElement);
  importButton.disabled = true;
  try {
    for (const file of files) {
      const run = await callApi("POST", "runs/import", file).catch((error) => {
        throw Object.assign(error, { message: `${file.name}: ${error.message}` });
      });
      if (files.length === 1) location.assign(run.url);
    }
  } finally {
    importButton.disabled = false;
    await loadRuns(null);
  }
}

requireElement("#import", HTMLButtonElement).onclick = () => fileInput.click();
fileInput.onchange = () => {
  const files = [...(fileInput.files ?? [])];
  fileInput.value = "";
  runWithErrorDisplay(errorElement, () => importRuns(files));
};
ownerSelect.value = new URLSearchParams(location.search).get("owner") ?? "";
filters.oninput = () => runWithErrorDisplay(errorElement, () => loadRuns(null));
filters.onsubmit = (event) => event.preventDefault();
loadMoreButton.onclick = () => runWithErrorDisplay(errorElement, () => loadRuns(cursor));
rows.onchange = showSelection;
selectAllCheckbox.onchange = () => {
  for (const checkbox of getCheckboxes()) checkbox.checked = selectAllCheckbox.checked;
  showSelection();
};
compareButton.onclick = () => {
  const oldestFirst = getSelectedCheckboxes()
    .map(({ value }) => value)
    .reverse();
  location.assign(new URL(buildCompareUrl(oldestFirst, true), document.baseURI));
};
deleteButton.onclick = () => {
  requireElement("#confirm h2", HTMLElement).textContent =
    `Delete ${formatCount(getSelectedCheckboxes().length, "run")}?`;
  confirmDialog.showModal();
};
requireElement("#confirm .danger", HTMLButtonElement).onclick = () =>
  runWithErrorDisplay(errorElement, deleteSelectedRuns);

// A failed refresh keeps the current rows, and the next interval retries.
setInterval(() => refreshActiveRuns().catch(() => {}), REFRESH_MS);
// `pageshow` also fires on back navigation, when the list may be stale.
addEventListener("pageshow", () => runWithErrorDisplay(errorElement, () => loadRuns(null)));
runWithErrorDisplay(errorElement, async () => {
  const problems = await callApi("GET", "problems");
  requireElement("[name=problem]", HTMLSelectElement).append(
    ...problems.map(({ kind, title }) => new Option(title, kind)),
  );
});
