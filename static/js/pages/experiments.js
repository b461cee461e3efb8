import { callApi, runWithErrorDisplay } from "../api/client.js";
import { createStudyCard } from "../features/experiments/study.js";
import { createTable } from "../features/experiments/tables.js";
import { formatCount, formatDateTime } from "../lib/format.js";
import { formatProgress, isActive } from "../state/experiments.js";
import { STATUS_TITLES } from "../state/status.js";
import { createElement, requireElement } from "../ui/dom.js";

/** @import { ListedExperiment } from "../api/types.js" */

const PAGE_SIZE = 20;
const REFRESH_MS = 2000;

const errorElement = requireElement("#error", HTMLElement);
const list = requireElement("#list", HTMLElement);
const searchInput = requireElement("#search", HTMLInputElement);
const loadMoreButton = requireElement("#more", HTMLButtonElement);

let pageCount = 1;
let latestRequestId = 0;
let hasActiveExperiments = false;

/** @param {ListedExperiment} item */
function createStatusElement(item) {
  const children = [
    createElement("strong", {}, STATUS_TITLES[item.status]),
    " ",
    createElement("span", {}, formatProgress(item)),
  ];
  return createElement("p", { className: "status", "data-status": item.status }, ...children);
}

/** @param {ListedExperiment[]} items */
function showExperiments(items) {
  /** @type {import("../features/experiments/tables.js").Column<ListedExperiment>[]} */
  const columns = [
    ["Name", ({ url, name, title }) => createElement("a", { href: url }, name || title)],
    ["Problem", ({ title }) => title],
    ["Status", createStatusElement],
    [
      "Design",
      ({ total, repeats, confirmation_repeats }) =>
        confirmation_repeats
          ? "Search"
          : `${formatCount(total / repeats, "variant")} × ${formatCount(repeats, "seed")}`,
    ],
    ["Started", ({ created }) => formatDateTime(created)],
  ];
  if (items.some(({ owner }) => owner !== items[0].owner)) columns.push(["Owner", (item) => item.owner_name]);
  const emptyMessage = searchInput.value
    ? "No experiment has this in its name."
    : "None yet. Test a claim above, or design your own.";
  list.replaceChildren(
    items.length ? createTable(columns, items, 3) : createElement("p", { className: "note" }, emptyMessage),
  );
  hasActiveExperiments = items.some(isActive);
}

async function loadExperiments() {
  const requestId = ++latestRequestId;
  const query = new URLSearchParams({ q: searchInput.value, limit: `${PAGE_SIZE}` });
  const items = [];
  let nextCursor = null;
  for (let page = 0; page < pageCount && (!page || nextCursor); page++) {
    const response = await callApi("GET", `experiments?${query}`);
    items.push(...response.items);
    nextCursor = response.next;
    query.set("cursor", String(nextCursor));
  }
  if (requestId !== latestRequestId) return;
  loadMoreButton.hidden = !nextCursor;
  showExperiments(items);
}

const importButton = requireElement("#import", HTMLButtonElement);
const fileInput = requireElement("#file", HTMLInputElement);
importButton.onclick = () => fileInput.click();
fileInput.onchange = async () => {
  const [file] = fileInput.files ?? [];
  fileInput.value = "";
  if (!file) return;
  importButton.disabled = true;
  await runWithErrorDisplay(requireElement("#import-error", HTMLElement), async () =>
    location.assign((await callApi("POST", "experiments/import", file)).url),
  );
  importButton.disabled = false;
};
searchInput.oninput = () => runWithErrorDisplay(errorElement, loadExperiments);
loadMoreButton.onclick = () => {
  pageCount++;
  runWithErrorDisplay(errorElement, loadExperiments);
};
// A failed refresh keeps the current rows, and the next interval retries.
setInterval(
  () =>
    hasActiveExperiments &&
    !document.hidden &&
    !list.matches(":focus-within") &&
    loadExperiments().catch(() => {}),
  REFRESH_MS,
);
addEventListener("pageshow", () => runWithErrorDisplay(errorElement, loadExperiments));
runWithErrorDisplay(errorElement, async () => {
  const cards = /** @type {HTMLElement[]} */ ((await callApi("GET", "literature")).map(createStudyCard));
  requireElement("#studies", HTMLElement).replaceChildren(...cards);
  // A lesson's link names its study.
  const linkedCard = cards.find(({ dataset }) => `#${dataset.study}` === location.hash);
  linkedCard?.classList.add("named");
  linkedCard?.querySelector("button")?.focus();
});
