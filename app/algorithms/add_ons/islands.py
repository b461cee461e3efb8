"""The island model: subpopulations evolve separately and periodically exchange their best individuals."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from app.algorithms.base import StageObserver
from app.core.arrays import Indices, Plan
from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.population import Population, argsort_by_score, concatenate_populations
from app.core.problem import SearchProblem
from app.core.random import RngState, draw_uniforms
from app.core.state import AuxiliaryState, State, StepResult

# Keys in the auxiliary state.
_PREFIX = "add_on."
ISLAND_BOUNDARIES = _PREFIX + "island_borders"
MIGRATION = tuple(_PREFIX + name for name in ("migration_generation", "destinations", "migrants"))

# Returns the generation of the given size that follows the given state.
PopulationStep = Callable[[SearchProblem, State, int, RngState, StageObserver], StepResult]


def remove_island_state(auxiliary_state: AuxiliaryState) -> AuxiliaryState:
    """Return `auxiliary_state` without the islands' keys, so that none is left once an edit disables them."""
    return {name: array for name, array in auxiliary_state.items() if not name.startswith(_PREFIX)}


class Islands(ConfigModel):
    title = "Islands"
    help_text = (
        "The population is split among islands that evolve apart, and exchange their best now and then."
    )

    count: int = define_setting(4, "Number of islands", "Each keeps its own elites.", ge=2, le=24, basic=True)
    interval: int = define_setting(
        10,
        "Migration interval",
        "Rare migration lets the islands grow apart.",
        ge=1,
        le=10**6,
        unit="generations",
    )
    migrants: int = define_setting(
        1,
        "Migrants",
        "Copies of an island's best replace the worst on the next. With none, the islands never meet.",
        ge=0,
        le=1000,
        unit="per island",
    )
    route: Literal["ring", "random"] = define_setting(
        "ring",
        "Topology",
        "Where the migrants go.",
        labels={"ring": "To the next island", "random": "To a random island"},
    )

    def get_boundaries(self, size: int) -> list[int]:
        """Return the row offsets for a population of `size`. Island i spans offsets i to i + 1."""
        return [size * island // self.count for island in range(self.count + 1)]

    def create_auxiliary_state(self, size: int) -> AuxiliaryState:
        return {ISLAND_BOUNDARIES: np.array(self.get_boundaries(size))}

    def check_capacity(self, size: int, elites: int) -> None:
        min_island_size, kept_count = size // self.count, max(elites, 1)
        if min_island_size <= kept_count:
            raise FieldValidationError(
                "islands.count",
                f"{self.count} islands need a population of at least {self.count * (kept_count + 1)} "
                f"({kept_count} kept and 1 offspring each), got {size}",
            )
        if self.migrants > min_island_size - kept_count:
            raise FieldValidationError(
                "islands.migrants",
                f"migrants must be at most {min_island_size - kept_count} (an island of {min_island_size} "
                f"keeps its best {kept_count}), got {self.migrants}",
            )

    def step_islands(
        self,
        step_population: PopulationStep,
        problem: SearchProblem,
        state: State,
        size: int,
        rng: RngState,
        observer: StageObserver,
    ) -> StepResult:
        """Call `step_population` on each island's part of `state.population`, and then migrate if it is due."""
        results, shared_state = [], remove_island_state(state.auxiliary_state)
        sizes = [end - start for start, end in pairwise(self.get_boundaries(size))]
        for island, (start, end) in enumerate(pairwise(self.get_boundaries(len(state.population)))):
            # After an edit increases `size`, an island's slice of the old population may be empty.
            rows = slice(start, max(end, start + 1))
            island_state = replace(
                state, population=state.population.select_rows(rows), auxiliary_state=shared_state
            )
            observer("island", {"adults": np.arange(rows.start, rows.stop)}, island_state.population.genomes)
            results.append(step_population(problem, island_state, sizes[island], rng, observer))
            shared_state = results[-1].auxiliary_state or {}

        population = concatenate_populations([result.population for result in results])
        auxiliary_state, previous = shared_state | self.create_auxiliary_state(size), state.auxiliary_state
        if self.migrants and (state.generation + 1) % self.interval == 0:
            plan = self.sample_migration_plan(population, problem.fitness_sign, rng)
            sources = np.arange(size)
            sources[plan["places"]] = plan["migrants"]
            population = population.select_rows(sources)
            observer("migration", plan, population.genomes)
            migration = np.array([state.generation + 1]), plan["destinations"], plan["migrants"]
            auxiliary_state |= zip(MIGRATION, migration, strict=True)
        elif len(previous.get(ISLAND_BOUNDARIES, ())) == self.count + 1:
            # Frames skip generations, so the latest migration is kept for the view.
            auxiliary_state |= {name: previous[name] for name in MIGRATION if name in previous}

        discarded = [result.discarded for result in results if result.discarded is not None]
        return StepResult(
            population,
            sum(result.evaluations for result in results),
            sum(result.moves for result in results),
            auxiliary_state,
            concatenate_populations(discarded) if discarded else None,
        )

    def sample_migration_plan(self, population: Population, sign: float, rng: RngState) -> Plan:
        """Return a plan in which row i is island i's `migrants`, `destinations` and target rows (`places`)."""
        ring = np.arange(self.count) if self.route == "ring" else draw_uniforms(rng, self.count).argsort()
        destinations: Indices = np.empty(self.count, np.int64)
        destinations[ring] = np.roll(ring, -1)
        rankings = [
            start + argsort_by_score(population.fitness[start:end], sign)
            for start, end in pairwise(self.get_boundaries(len(population)))
        ]
        return {
            "destinations": destinations,
            "migrants": np.array([ranking[: self.migrants] for ranking in rankings]),
            "places": np.array([rankings[island][-self.migrants :] for island in destinations]),
        }
