import { createCopyButton } from "../../ui/copy-button.js";
import { showDialog } from "../../ui/dialog.js";
import { createButton, createElement } from "../../ui/dom.js";
import { formatError } from "./chart.js";

/** @import RegressionView, { Formula } from "../regression.js" */

/** Opens a table of the front's formulas, each of which can be shown in `view` or copied. @param {RegressionView} view */
export function showFormulaDialog(view) {
  const picture = view.frame?.picture;
  if (!picture) {
    showDialog("Formulas", [createElement("p", {}, "There are none until the run has started.")]);
    return;
  }
  const createRow = (/** @type {Formula} */ formula) => {
    const errors = view.hasHeldOutPoints ? [formula.error, formula.held_out_error] : [formula.error];
    const pickFormula = () => {
      view.pickFormula(formula);
      dialog.close();
    };
    return createElement(
      "tr",
      { ariaCurrent: String(formula.expression === view.shownFormula?.expression) },
      ...[String(formula.nodes), ...errors.map((error) => formatError(error))].map((text) =>
        createElement("td", {}, text),
      ),
      createElement("td", {}, createButton(formula.formula, pickFormula, { className: "link" })),
      createElement(
        "td",
        {},
        createCopyButton("Python", "copy", () => formula.expression),
        createCopyButton("LaTeX", "copy", () => formula.latex),
      ),
    );
  };
  const titles = [
    "Nodes",
    ...(view.hasHeldOutPoints ? ["Training", "Held-out"] : ["Error"]),
    "Formula",
    "Copy",
  ];
  const table = createElement(
    "table",
    {},
    createElement(
      "thead",
      {},
      createElement("tr", {}, ...titles.map((title) => createElement("th", {}, title))),
    ),
    createElement("tbody", {}, ...(picture.front.length ? picture.front : [picture]).map(createRow)),
  );
  const dialog = showDialog("Formulas", [createElement("div", { className: "formula-table" }, table)]);
}
