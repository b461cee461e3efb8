import { formatNumber } from "../../lib/format.js";
import { createButton, createElement } from "../../ui/dom.js";

/** @import { AncestorGeneration } from "../../api/types.js" */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/**
 * Creates the tree of `family`, oldest on the left. A dashed edge links a survivor to its previous generation.
 * @param {AncestorGeneration[]} family The individual first. @param {(generation: number, index: number) => void} onPick
 * @param {boolean} hasValues False with several objectives, where no single number describes an individual.
 */
export function createFamilyTree(family, onPick, hasValues) {
  const getX = (/** @type {number} */ depth) => `${(100 * (family.length - depth - 0.5)) / family.length}%`;
  const getY = (/** @type {number} */ depth, /** @type {number} */ index) => {
    const { members } = family[depth];
    return `${(100 * (members.findIndex((member) => member.index === index) + 0.5)) / members.length}%`;
  };
  const lines = document.createElementNS(SVG_NAMESPACE, "svg");
  lines.ariaHidden = "true";
  const nodeButtons = family.flatMap(({ generation, members }, depth) =>
    members.map(({ index, value, feasible, parents = [], survivor }) => {
      for (const parent of parents) {
        const line = lines.appendChild(document.createElementNS(SVG_NAMESPACE, "line"));
        const endpoints = {
          x1: getX(depth),
          y1: getY(depth, index),
          x2: getX(depth + 1),
          y2: getY(depth + 1, parent),
        };
        for (const [name, coordinate] of Object.entries(endpoints)) line.setAttribute(name, coordinate);
        line.classList.toggle("survivor", survivor);
      }
      const nodeButton = createButton(`#${index} `, () => onPick(generation, index), {
        className: depth ? "chip" : "chip self",
        title: `Individual ${index} of generation ${formatNumber(generation)}`,
        "data-rank": depth,
      });
      if (hasValues || !feasible)
        nodeButton.append(createElement("b", {}, feasible ? formatNumber(value) : "infeasible"));
      Object.assign(nodeButton.style, { left: getX(depth), top: getY(depth, index) });
      return nodeButton;
    }),
  );
  const generationLabels = family
    .toReversed()
    .map(({ generation }) => createElement("span", {}, `Gen. ${formatNumber(generation)}`));
  return [
    createElement("div", { className: "tree" }, lines, ...nodeButtons),
    createElement("p", { className: "dates" }, ...generationLabels),
  ];
}
