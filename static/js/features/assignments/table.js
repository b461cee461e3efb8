import { createElement } from "../../ui/dom.js";

/** @import { Child } from "../../ui/dom.js" */

/**
 * @template Item
 * @typedef {{title: string, isNumeric?: boolean, render: (item: Item) => Child}} Column
 */

/** The items that each container shows. Unchanged ones are not redrawn, which keeps focus and clicks. @type {WeakMap<Element, string>} */
const renderedItems = new WeakMap();

/**
 * Shows `items` in `container` as a table with `columns`, or `emptyText` if there are none.
 * @template Item
 * @param {Element} container @param {Column<Item>[]} columns @param {Item[]} items @param {string} emptyText
 */
export function showTable(container, columns, items, emptyText = "") {
  const key = JSON.stringify(items);
  if (renderedItems.get(container) === key) return;
  renderedItems.set(container, key);
  /** @param {"th" | "td"} tag @param {(column: Column<Item>) => Child} getContent */
  const createRow = (tag, getContent) =>
    createElement(
      "tr",
      {},
      ...columns.map((column) =>
        createElement(tag, { className: column.isNumeric ? "figure" : "" }, getContent(column)),
      ),
    );
  const head = createElement(
    "thead",
    {},
    createRow("th", ({ title }) => title),
  );
  const body = createElement(
    "tbody",
    {},
    ...items.map((item) => createRow("td", ({ render }) => render(item))),
  );
  container.replaceChildren(
    items.length
      ? createElement("table", {}, head, body)
      : createElement("p", { className: "note" }, emptyText),
  );
}
