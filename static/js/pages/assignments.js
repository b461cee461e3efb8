import { callApi, runWithErrorDisplay } from "../api/client.js";
import { formatDeadline } from "../features/assignments/format.js";
import { formatCount } from "../lib/format.js";
import { createElement, requireElement } from "../ui/dom.js";

const errorElement = requireElement("#error", HTMLElement);
const list = requireElement("#list", HTMLElement);
const moreButton = requireElement("#more", HTMLButtonElement);

/** @param {string} href @param {string} title @param {string} note */
const createEntry = (href, title, note) =>
  createElement(
    "li",
    {},
    createElement("a", { href }, title),
    createElement("p", { className: "note" }, note),
  );

/** @param {number | null} cursor */
async function appendAssignments(cursor) {
  moreButton.hidden = true;
  const { items, next } = await callApi("GET", `assignments?${cursor ? `cursor=${cursor}` : ""}`);
  for (const assignment of items) {
    const { url, title, problem_title, max_evaluations, owner_name } = assignment;
    const facts = [
      problem_title,
      formatCount(max_evaluations, "evaluation"),
      formatDeadline(assignment),
      `Set by ${owner_name}`,
    ];
    list.append(createEntry(url, title, facts.join(" · ")));
  }
  requireElement("#empty", HTMLElement).hidden = list.children.length > 0;
  moreButton.hidden = !next;
  moreButton.onclick = () => runWithErrorDisplay(errorElement, () => appendAssignments(next));
}

async function showExamples() {
  const { examples } = await callApi("GET", "assignment-examples");
  requireElement("#examples", HTMLElement).append(
    ...Object.entries(examples).map(([name, { title, description }]) =>
      createEntry(`assignments/new?example=${name}`, title, description),
    ),
  );
}

runWithErrorDisplay(errorElement, () => Promise.all([appendAssignments(null), showExamples()]));
