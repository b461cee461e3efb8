import { formatDateTime, formatNumber } from "../lib/format.js";
import { describeStopReason, STATUS_TITLES } from "../state/status.js";
import { createElement, setText } from "../ui/dom.js";

/**
 * Creates the table row for `run` in the list of past runs.
 * @param {import("../api/types.js").ListedRun} run @param {(nameInput: string) => void} onRename
 */
export function createRunRow(run, onRename) {
  const startTime = formatDateTime(run.created);
  const runLabel = `${run.name || run.title}, ${startTime}`;
  const nameInput = createElement("input", {
    className: "inline",
    value: run.name ?? "",
    placeholder: "Add a name",
    maxLength: 200,
    ariaLabel: `Name of ${runLabel}`,
    onchange: () => onRename(nameInput.value.trim()),
  });
  const cells = {
    pick: createElement("input", { type: "checkbox", value: run.id, ariaLabel: `Select ${runLabel}` }),
    problem: createElement("a", { href: `runs/${run.id}` }, run.title),
    name: nameInput,
    owner: run.owner_name,
    state: createElement("p", { className: "status" }, createElement("strong"), " ", createElement("span")),
    best: "",
    generation: "",
    started: createElement(
      "time",
      { dateTime: run.created },
      startTime,
      run.imported && createElement("small", {}, "imported"),
    ),
  };
  const row = createElement("tr", { "data-id": run.id });
  for (const [className, content] of Object.entries(cells))
    row.append(createElement("td", { className }, content));
  showProgress(row, run);
  return row;
}

/** Updates the status, best and generation cells of `row` from `run`. @param {HTMLElement} row @param {import("../api/types.js").Run | import("../api/types.js").ListedRun} run */
export function showProgress(row, run) {
  row.dataset.status = run.status;
  const texts = {
    ".status strong": STATUS_TITLES[run.status],
    ".status span": describeStopReason(run),
    ".best": run.best?.value == null ? "–" : run.best.text,
    ".generation": formatNumber(run.generation),
  };
  for (const [selector, text] of Object.entries(texts))
    setText(/** @type {Node} */ (row.querySelector(selector)), text);
}
