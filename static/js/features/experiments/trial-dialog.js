import { createCopyButton } from "../../ui/copy-button.js";
import { showDialog } from "../../ui/dialog.js";
import { createButton, createElement } from "../../ui/dom.js";
import { downloadBlob } from "../../ui/download.js";

/** Shows the best genome of the detailed `trial` of `variant`, and offers its curve. @param {string} variant @param {import("../../api/types.js").TrialResult} trial */
export function showTrialDialog(variant, { seed, best, curve, feasible }) {
  const genomeText = best ? best.genome.join(", ") : "";
  const notes = [
    !best && "The release that computed this run stored no genome. Watch recomputes it.",
    best?.front && `Of the last front's ${best.front.length} members, this one adds the most hypervolume.`,
    feasible === false && "It is infeasible, with the smallest violation that the run found.",
  ];
  const saveCurve = () => {
    const rows =
      curve?.evaluations.map((count, index) => [curve.generation?.[index], count, curve.value[index]]) ?? [];
    const text = ["generation,evaluations,value", ...rows.map((row) => row.join(","))].join("\r\n");
    downloadBlob(new Blob([text], { type: "text/csv" }), `curve-seed-${seed}.csv`);
  };
  showDialog(
    `${variant}, seed ${seed}`,
    [
      ...notes.map((note) => note && createElement("p", {}, note)),
      best &&
        createElement("textarea", {
          className: "genome",
          value: genomeText,
          readOnly: true,
          ariaLabel: "Best genome",
        }),
    ],
    [
      ...(best ? [createCopyButton("Copy genome", "copy", () => genomeText)] : []),
      createButton("Curve (.csv)", saveCurve, { symbol: "download" }),
    ],
  ).className = "broad";
}
