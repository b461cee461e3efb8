"""Survivor selection among several objectives: the fronts of parents and offspring, and each child's standing."""

from functools import cached_property

import numpy as np

from app.analysis.front import spread_indices
from app.analysis.trace.generation_trace import GenerationTrace
from app.core.arrays import Floats, Indices
from app.core.feasibility import VIOLATION
from app.core.objectives import OBJECTIVES, ObjectiveSpace
from app.core.pareto import compute_ranks
from app.core.problem import Json

_MAX_CANDIDATES, _MAX_DIRECTIONS, _MAX_LISTED_SUBPROBLEMS = 600, 300, 20


class RankingTrace:
    """The candidates of `trace`, which are its parents followed by its offspring, in `space`."""

    def __init__(self, trace: GenerationTrace, space: ObjectiveSpace) -> None:
        (subpopulation,), parents = trace.recording.subpopulations, trace.before
        plan = subpopulation.plans["survival"]
        self._space, self._parent_count, self._survivors = space, len(parents), plan["survivors"]
        # What the algorithm recorded, so nothing here repeats its decisions.
        self._plan = {name: array[0] for name, array in plan.items() if name != "survivors"}
        self._objectives = np.concatenate((parents.columns[OBJECTIVES], subpopulation.objectives))
        self._costs = space.to_costs(self._objectives)
        parent_violations = parents.columns.get(VIOLATION, np.zeros(len(parents)))
        self._violations = np.concatenate((parent_violations, subpopulation.violations))
        self._is_defined = ~np.isnan(self._costs[:, 0])
        self._survives = np.bincount(self._survivors, minlength=len(self._costs)) > 0

    def to_json(self) -> Json:
        ranks, plan = self._ranks, self._plan
        rows = self._is_defined.nonzero()[0]
        rows = rows[spread_indices(len(rows), _MAX_CANDIDATES)]
        last_rank = ranks[self._survivors].max()
        ranking = {
            "candidates": rows,
            "objectives": self._objectives[rows],
            "ranks": ranks[rows],
            "feasible": self._violations[rows] == 0,
            "survives": self._survives[rows],
            "front_count": ranks.max() + 1,
            "first_front_size": np.count_nonzero(ranks == 0),
            "last_front": {
                "rank": last_rank,
                "size": np.count_nonzero(ranks == last_rank),
                "survivors": np.count_nonzero(self._survives[ranks == last_rank]),
            },
        } | {name: plan[name][rows] for name in ("crowding", "niches") if name in plan}
        if "directions" in plan:
            directions = plan["directions"][spread_indices(len(plan["directions"]), _MAX_DIRECTIONS)]
            ranking |= {"ideal": plan["ideal"], "directions": self._denormalize_points(directions)}
        if "weights" in plan:
            changed = (self._survivors >= self._parent_count).nonzero()[0]
            shown = changed[spread_indices(len(changed), _MAX_DIRECTIONS)]
            ranking |= {
                "replaced_count": len(changed),
                "replacements": self._objectives[np.column_stack((shown, self._survivors[shown]))],
            }
        return ranking

    def explain_child(self, child: int) -> Json:
        """Return the rank of `child`, and what else decided whether it survives."""
        row, plan, costs = self._parent_count + child, self._plan, self._costs
        dominates = (costs <= costs[row]).all(axis=1) & (costs < costs[row]).any(axis=1)
        standing: Json = {
            "rank": self._ranks[row],
            "dominators": np.count_nonzero(dominates & (self._violations == 0)),
        }
        if "crowding" in plan and self._is_defined[row]:
            standing["crowding"] = self._explain_crowding(row)
        if "niches" in plan and (niche := plan["niches"][row]) >= 0:
            is_member = plan["niches"] == niche
            standing["niche"] = {
                "index": niche,
                "direction": self._denormalize_points(plan["directions"][niche]),
                "distance": plan["distances"][row],
                "members": np.count_nonzero(is_member),
                "survivors": np.count_nonzero(is_member & self._survives),
            }
        if "weights" in plan:
            standing["subproblems"] = [
                {"index": index, "weights": plan["weights"][index], "replaced": self._objectives[index]}
                | {"old_score": plan["old_scores"][index], "new_score": plan["new_scores"][index]}
                | {"was_feasible": not self._violations[index]}
                for index in (self._survivors == row).nonzero()[0][:_MAX_LISTED_SUBPROBLEMS]
            ]
        return standing

    @cached_property
    def _ranks(self) -> Indices:
        return self._plan["ranks"] if "ranks" in self._plan else compute_ranks(self._costs, self._violations)

    def _explain_crowding(self, row: int) -> Json:
        """Return the crowding distance of `row` and, for each objective, its neighbours' values and its front's range."""
        members = (self._ranks == self._ranks[row]).nonzero()[0]
        neighbors: list[list[float | None]] = []
        for column, sign in zip(self._objectives[members].T, self._space.signs, strict=True):
            # Equal costs are in row order, so equal values of a maximised objective are in reverse.
            order = (-sign * column).argsort(kind="stable")[:: -int(sign)]
            position = int((members[order] == row).argmax())
            neighbors.append([None, *column[order].tolist(), None][position : position + 3 : 2])
        spans = np.ptp(self._objectives[members], axis=0)
        return {"distance": self._plan["crowding"][row], "neighbors": neighbors, "spans": spans}

    def _denormalize_points(self, points: Floats) -> Floats:
        """Convert normalised `points` to the problem's units."""
        return np.asarray(self._plan["ideal"] + self._space.to_costs(points * self._plan["scales"]))
