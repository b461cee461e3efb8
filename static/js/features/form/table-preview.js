/** The sample of an imported table, in which the user sets the role of each column and skips rows. */

import { createElement } from "../../ui/dom.js";

/** @import { ImportChoice, PreviewRow, TablePreview } from "../../api/types.js" */
/** @typedef {Record<string, string>} Options */

/**
 * @param {TablePreview} preview @param {ImportChoice[]} columnChoices
 * @param {() => Options} getOptions Returns the latest options, which may be newer than `preview`.
 * @param {(changes: Options) => void} applyOptions
 */
export function createTablePreview(preview, columnChoices, getOptions, applyOptions) {
  const roleCells = preview.columns.map((role, index) =>
    createElement(
      "th",
      { scope: "col" },
      columnChoices.length
        ? createRoleSelect(String(index + 1), columnChoices, preview.column_list_choices, applyOptions)
        : role,
    ),
  );
  const rows = preview.rows.map((row, index) => {
    const cellTag = row.status === "heading" ? "th" : "td";
    const cells = row.cells.map((text, column) =>
      createElement(cellTag, { title: text, className: preview.columns[column] ? "used" : "" }, text),
    );
    const followsGap = index > 0 && row.line > preview.rows[index - 1].line + 1;
    const toggleRow = (/** @type {boolean} */ isKept) =>
      applyOptions(buildRowOptions(getOptions(), row.line, isKept));
    return createElement(
      "tr",
      { className: `${row.status}${followsGap ? " gap" : ""}` },
      createElement("th", { scope: "row" }, row.line > 0 && createRowToggle(row, toggleRow)),
      ...cells,
    );
  });
  const hasRoles = columnChoices.length > 0 || preview.columns.some(Boolean);
  const table = createElement(
    "table",
    { className: hasRoles ? "has-roles" : "" },
    hasRoles && createElement("thead", {}, createElement("tr", {}, createElement("td"), ...roleCells)),
    createElement("tbody", {}, ...rows),
  );
  const properties = { className: "table-preview", role: "region", ariaLabel: "The table as read" };
  return createElement("div", { ...properties, tabIndex: 0 }, table);
}

/**
 * @param {string} column @param {ImportChoice[]} choices @param {string[]} listNames The choices that take several columns.
 * @param {(changes: Options) => void} applyOptions
 */
function createRoleSelect(column, choices, listNames, applyOptions) {
  const listColumns = (/** @type {ImportChoice} */ { value }) => value.split(",").filter(Number);
  const current = choices.find((choice) => listColumns(choice).includes(column));
  const otherColumns = current ? listColumns(current).filter((other) => other !== column) : [];
  const isOptional = !current || "none" in current.options || otherColumns.length > 0;
  const select = createElement(
    "select",
    { name: `column-${column}`, ariaLabel: `Role of column ${column}`, className: current ? "used" : "" },
    createElement("option", { value: "", disabled: !isOptional }, "Unused"),
    ...choices.map((choice) => new Option(choice.title, choice.name)),
  );
  select.value = current?.name ?? "";
  select.onchange = () => {
    const next = choices.find((choice) => choice.name === select.value);
    const nextColumns = next ? listColumns(next) : [];
    // The column's previous role moves to the column that the new role leaves. A list leaves one only for that.
    const isAdded = next && listNames.includes(next.name);
    const vacatedColumns = isAdded && isOptional ? [] : nextColumns.splice(-1);
    /** @type {Options} */
    const changes = next ? { [next.name]: [...nextColumns, column].join() } : {};
    if (current)
      changes[current.name] = [...otherColumns, ...vacatedColumns].join() || (isOptional ? "none" : "");
    applyOptions(changes);
  };
  return select;
}

/** @param {PreviewRow} row @param {(isKept: boolean) => void} toggleRow */
function createRowToggle({ line, status, reason }, toggleRow) {
  const checkbox = createElement("input", {
    type: "checkbox",
    name: `row-${line}`,
    ariaLabel: `Use row ${line}`,
    checked: status !== "skipped",
    disabled: status === "heading",
    onchange: () => toggleRow(checkbox.checked),
  });
  return createElement("label", { title: reason && `Skipped: ${reason}` }, checkbox, String(line));
}

/** Returns the `skip` and `keep` options after toggling `line`. @param {Options} options @param {number} line @param {boolean} isKept */
function buildRowOptions(options, line, isKept) {
  const [skip, keep] = [options.skip, options.keep].map((lines) => new Set(lines ? lines.split(",") : []));
  const [source, target] = isKept ? [skip, keep] : [keep, skip];
  if (!source.delete(String(line))) target.add(String(line));
  return { skip: [...skip].join(), keep: [...keep].join() };
}
