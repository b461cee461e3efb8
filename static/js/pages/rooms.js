/** The list of rooms whose polls and races are kept. */

import { callApi, runWithErrorDisplay } from "../api/client.js";
import { formatRoomCounts } from "../features/classroom/results.js";
import { formatDateTime } from "../lib/format.js";
import { createElement, requireElement } from "../ui/dom.js";

/** @param {import("../api/types.js").RoomSummary} summary */
function createRow(summary) {
  const { code, owner, owner_name: ownerName, opened, closed, first_question: question } = summary;
  const notes = [code, owner !== document.documentElement.dataset.user && ownerName, !closed && "open"];
  return createElement(
    "tr",
    {},
    createElement(
      "td",
      {},
      createElement("a", { href: `rooms/${code}` }, formatDateTime(opened)),
      createElement("p", {}, notes.filter(Boolean).join(" · ")),
    ),
    createElement("td", {}, question),
    createElement("td", {}, formatRoomCounts(summary)),
  );
}

runWithErrorDisplay(requireElement("#error", HTMLElement), async () => {
  const { items } = await callApi("GET", "room-results");
  const table = requireElement("#rooms", HTMLTableElement);
  table.tBodies[0].replaceChildren(...items.map(createRow));
  table.hidden = !items.length;
  requireElement("#empty", HTMLElement).hidden = !table.hidden;
});
