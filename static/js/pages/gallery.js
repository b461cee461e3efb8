import { callApi } from "../api/client.js";
import { ProblemCard } from "../features/problem-card.js";
import { buildSearchIndex, searchIndex } from "../state/gallery-search.js";
import { createButton, requireElement } from "../ui/dom.js";

const grid = requireElement("#gallery", HTMLElement);
const filters = requireElement("#groups", HTMLElement);
const searchInput = requireElement("#search", HTMLInputElement);
const searchStatus = requireElement("#search-status", HTMLElement);

/** @param {import("../api/types.js").ProblemDescription[]} problems */
function showProblems(problems) {
  const cards = Object.fromEntries(problems.map((problem) => [problem.kind, new ProblemCard(problem)]));
  const index = buildSearchIndex([...problems].sort((a, b) => Number(b.featured) - Number(a.featured)));
  const groups = [null, ...new Set(problems.map(({ group }) => group))];
  const chips = groups.map((group) =>
    createButton(group ?? "All", () => showMatches(group), { className: "chip" }),
  );

  /** Shows the cards that match the query, in `selectedGroup` unless it is null. @param {string | null} selectedGroup */
  function showMatches(selectedGroup) {
    for (const [position, chip] of chips.entries())
      chip.ariaPressed = String(groups[position] === selectedGroup);
    const query = searchInput.value.trim();
    const matches = searchIndex(index, query).filter(
      ({ problem }) => !selectedGroup || problem.group === selectedGroup,
    );
    for (const { problem, variant } of matches) cards[problem.kind].setVariant(variant);
    const shownCards = matches.map(({ problem }) => cards[problem.kind]);
    // Moving a card restarts its view.
    if (
      shownCards.length !== grid.children.length ||
      shownCards.some((card, position) => card !== grid.children[position])
    )
      grid.replaceChildren(...shownCards);
    const subject =
      matches.length > 1 ? `${matches.length} problems match` : `${matches.length || "No"} problem matches`;
    searchStatus.textContent =
      query && `${subject} “${query}”${selectedGroup ? ` in ${selectedGroup}` : ""}.`;
  }

  searchInput.oninput = () => showMatches(null);
  // The query is in the address, so that it survives Back and can be shared. Safari limits how often that may change.
  searchInput.onchange = () => {
    const query = searchInput.value.trim();
    history.replaceState(null, "", query ? `?${new URLSearchParams({ q: query })}` : location.pathname);
  };
  filters.replaceChildren(...chips);
  showMatches(null);
}

searchInput.value ||= new URLSearchParams(location.search).get("q")?.slice(0, searchInput.maxLength) ?? "";
callApi("GET", "problems").then(showProblems, (error) => {
  requireElement("#error", HTMLElement).textContent = error.message;
});
