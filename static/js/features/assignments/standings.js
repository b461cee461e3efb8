import { formatCount, formatNumber } from "../../lib/format.js";
import { createElement, setText } from "../../ui/dom.js";
import { formatScore } from "./format.js";

/** @import { AssignmentLeader, AssignmentLeaderboard } from "../../api/types.js" */

/** An assignment's leaderboard, which holds no name. */
export class Standings extends HTMLElement {
  #list = createElement("ol", { ariaLabel: "Leaderboard" });
  #counts = createElement("p", { className: "note" });
  #renderedKey = "";

  connectedCallback() {
    this.append(this.#list, this.#counts);
  }

  /** @param {AssignmentLeaderboard} leaderboard */
  showLeaderboard({ items, you, students, submissions, pending }) {
    const counts = `${formatCount(submissions, "submission")} from ${formatCount(students, "student")}`;
    const pendingText = pending ? `, ${formatNumber(pending)} being marked` : "";
    setText(this.#counts, submissions ? counts + pendingText : "Nobody has submitted yet.");
    const isOwn = (/** @type {AssignmentLeader} */ { nickname }) => nickname === you?.nickname;
    const leaders = you && !items.some(isOwn) ? [...items, you] : items;
    const key = JSON.stringify(leaders);
    if (key === this.#renderedKey) return;
    this.#renderedKey = key;
    this.#list.replaceChildren(...leaders.map((leader) => createRow(leader, isOwn(leader))));
  }
}

/** @param {AssignmentLeader} leader @param {boolean} isOwn */
function createRow({ rank, nickname, score, external }, isOwn) {
  const labels = [isOwn && "you", external && "own program"].filter(Boolean).join(", ");
  return createElement(
    "li",
    { className: isOwn ? "own" : "", "data-rank": rank },
    createElement("b", {}, String(rank)),
    createElement("span", {}, nickname, labels && createElement("small", {}, labels)),
    createElement("span", {}, formatScore(score)),
  );
}

customElements.define("evo-standings", Standings);
