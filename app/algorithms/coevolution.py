"""Competitive co-evolution: two populations alternate, and each is evaluated against the other."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from app.algorithms.base import RIVAL_STAGE, Algorithm, StageObserver, check_elites
from app.algorithms.genetic import Genetic
from app.core.arrays import Genomes, Plan
from app.core.competition import (
    OPPONENTS,
    RANDOM_RIVALS_KEY,
    REEVALUATE_PARENTS,
    CompetitionSide,
    CompetitiveProblem,
    add_rival_population,
    get_rival_population,
)
from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.genomes import Genome
from app.core.hall_of_fame import MAX_CHAMPIONS, HallOfFame, update_hall_of_fame
from app.core.population import Population
from app.core.problem import Capability, Json, Problem, SearchProblem
from app.core.random import RngState, draw_seeds, draw_uniforms
from app.core.snapshot_source import SnapshotSource
from app.core.state import AuxiliaryState, State, StepResult
from app.core.stop import StopCriteria
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover
from app.operators.crossover.positional import TwoPoint
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import Mutation
from app.operators.mutation.genes import BitFlip
from app.operators.selection import SELECTIONS
from app.operators.selection.base import Selection
from app.operators.selection.tournament import Tournament
from app.operators.survival import SURVIVALS
from app.operators.survival.base import Survival
from app.operators.survival.generational import Generational

# With these survival kinds, a parent survives only as an elite.
_REPLACING_SURVIVAL_KINDS = ("generational", "overproduction")


class PopulationSettings(ConfigModel):
    """The settings that each of the two populations has for itself."""

    population: int = define_setting(
        50, "Population", "The number of individuals.", ge=2, le=10_000, unit="individuals", basic=True
    )
    elites: int = define_setting(
        0,
        "Elites",
        "The best few parents survive, after re-evaluation against the new opponents.",
        ge=0,
        le=1000,
    )
    selection: Annotated[Selection, SELECTIONS] = define_setting(
        Tournament(), "Selection", "How parents are chosen."
    )
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        TwoPoint(), "Crossover", "How parents are combined."
    )
    mutation: Annotated[Mutation, MUTATIONS] = define_setting(
        BitFlip(), "Mutation", "How offspring change at random."
    )
    survival: Annotated[Survival, SURVIVALS] = define_setting(
        Generational(), "Survivor selection", "Which individuals form the next generation."
    )

    def get_settings(self) -> Json:
        return {name: getattr(self, name) for name in PopulationSettings.model_fields}

    def to_genetic(self) -> Genetic:
        return Genetic.model_construct(**self.get_settings())

    def resolve_for_side(self, side: CompetitionSide) -> Self:
        if self.mutation.carries_gene_order:
            raise FieldValidationError(
                "mutation.kind",
                f"mutation '{self.mutation.kind}' changes the gene order, which co-evolution does not support",
            )
        resolved = self.to_genetic().resolve_defaults(side)
        return self.model_copy(
            update={name: getattr(resolved, name) for name in PopulationSettings.model_fields}
        )

    def step_side(
        self,
        side: CompetitionSide,
        state: State,
        opponents: Genomes,
        stop: StopCriteria,
        rng: RngState,
        observer: StageObserver,
    ) -> StepResult:
        """Run one GA generation of `side` against `opponents`. Parents that can survive are re-evaluated."""
        reevaluate_parents = self.elites > 0 or self.survival.kind not in _REPLACING_SURVIVAL_KINDS
        auxiliary_state = {OPPONENTS: opponents, REEVALUATE_PARENTS: np.array(reevaluate_parents)}
        result = self.to_genetic().run_generation(
            side, replace(state, auxiliary_state=auxiliary_state), stop, rng, observer
        )
        return replace(result, evaluations=result.evaluations + reevaluate_parents * len(state.population))

    @model_validator(mode="after")
    def _check_elite_count(self) -> Self:
        check_elites(self.elites, self.population)
        return self


class RivalSettings(PopulationSettings):
    title = "Rivals"
    help_text = "The second population, such as the parasites or the prey."

    evolve: bool = define_setting(
        True, "Rivals evolve", "Otherwise they are drawn at random for every generation.", basic=True
    )

    def step_side(
        self,
        side: CompetitionSide,
        state: State,
        opponents: Genomes,
        stop: StopCriteria,
        rng: RngState,
        observer: StageObserver,
    ) -> StepResult:
        if self.evolve:
            return super().step_side(side, state, opponents, stop, rng, observer)
        random_population = side.evaluate_against(
            side.genome.sample_genomes(self.population, rng), opponents, rng
        )
        survivors = len(state.population) + np.arange(len(random_population))
        plan: Plan = {
            "survivors": survivors,
            "newcomers": random_population.genomes,
            "values": random_population.values,
        }
        observer("redraw", plan, random_population.genomes)
        return StepResult(random_population, len(random_population))


class Coevolution(Algorithm, PopulationSettings):
    title = "Co-evolution"
    help_text = (
        "Two populations evolve in turn, and each is evaluated against the other, so the test keeps changing."
    )
    kind: Literal["coevolution"] = "coevolution"
    genome_types = (Genome,)
    capabilities = frozenset({Capability.RELATIVE_VALUES})
    opponents: int = define_setting(
        4,
        "Opponents",
        "Everyone meets the same ones, drawn anew for each generation from the other population.",
        ge=1,
        le=1000,
        unit="each",
    )
    veterans: int = define_setting(
        0,
        "Hall of fame opponents",
        "Additional opponents from past champions, so that a beaten strategy cannot return.",
        ge=0,
        le=MAX_CHAMPIONS,
        unit="each",
    )
    rivals: RivalSettings = define_setting(
        RivalSettings(), RivalSettings.title, RivalSettings.help_text, basic=True
    )

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        assert isinstance(problem, CompetitiveProblem)
        genomes = problem.genome.sample_genomes(self.population, rng)
        rival_genomes = problem.rivals.genome.sample_genomes(self.rivals.population, rng)
        population = problem.evaluate_against(
            genomes, self._sample_opponents(rival_genomes, rival_genomes[:0], rng), rng
        )
        rivals = problem.rivals.evaluate_against(
            rival_genomes, self._sample_opponents(genomes, genomes[:0], rng), rng
        )
        auxiliary_state = self._create_auxiliary_state(None, problem, 0, population, rivals)
        return StepResult(population, len(population) + len(rivals), 0, auxiliary_state)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        rivals, hall = (
            get_rival_population(state.auxiliary_state),
            HallOfFame.from_auxiliary_state(state.auxiliary_state),
        )
        assert isinstance(problem, CompetitiveProblem)
        assert rivals is not None
        assert hall is not None

        opponents = self._sample_opponents(rivals.genomes, hall.rivals, rng)
        first_result = self.step_side(problem, state, opponents, stop, draw_seeds(rng, 1), observer)

        opponents = self._sample_opponents(first_result.population.genomes, hall.champions, rng)
        rival_state, rival_observer = (
            replace(state, population=rivals),
            partial(_report_rival_stage, observer),
        )
        second_result = self.rivals.step_side(
            problem.rivals, rival_state, opponents, stop, draw_seeds(rng, 1), rival_observer
        )

        auxiliary_state = self._create_auxiliary_state(
            hall, problem, state.generation + 1, first_result.population, second_result.population
        )
        return replace(
            first_result,
            evaluations=first_result.evaluations + second_result.evaluations,
            auxiliary_state=auxiliary_state,
        )

    def _create_auxiliary_state(
        self,
        hall: HallOfFame | None,
        problem: CompetitiveProblem,
        generation: int,
        population: Population,
        rivals: Population,
    ) -> AuxiliaryState:
        auxiliary_state = add_rival_population(
            update_hall_of_fame(hall, problem, generation, population, rivals).to_auxiliary_state(), rivals
        )
        return (
            auxiliary_state
            if self.rivals.evolve
            else auxiliary_state | {RANDOM_RIVALS_KEY: np.ones(1, np.bool_)}
        )

    def _sample_opponents(self, current_genomes: Genomes, hall_genomes: Genomes, rng: RngState) -> Genomes:
        groups = (current_genomes, self.opponents), (hall_genomes, self.veterans)
        return np.concatenate(
            [group[draw_uniforms(rng, len(group)).argsort()[:max_count]] for group, max_count in groups]
        )

    def estimate_state_bytes(self, problem: Problem) -> int:
        assert isinstance(problem, CompetitiveProblem)
        sides = (self.to_genetic(), problem.genome), (self.rivals.to_genetic(), problem.rivals.genome)
        return sum(
            side.get_max_genome_count() * genome.length * np.dtype(genome.dtype).itemsize
            for side, genome in sides
        )

    def export_auxiliary_state(self, state: State) -> AuxiliaryState:
        return {
            name: array
            for name, array in state.auxiliary_state.items()
            if name.startswith(("rivals.", "hall."))
        }

    def import_auxiliary_state(self, problem: Problem, source: SnapshotSource) -> AuxiliaryState:
        assert isinstance(problem, CompetitiveProblem)
        generations = source.read_array("hall.generations", np.int64, range(1, MAX_CHAMPIONS + 1))
        count = len(generations)
        hall = HallOfFame(
            generations,
            source.read_genomes("hall.champions", problem.genome, count),
            source.read_genomes("hall.rivals", problem.rivals.genome, count),
            source.read_array("hall.grid", np.float64, count, count),
        )
        auxiliary_state = add_rival_population(
            hall.to_auxiliary_state(), source.read_population("rivals.", problem.rivals.genome)
        )
        return (
            auxiliary_state | {RANDOM_RIVALS_KEY: np.ones(1, np.bool_)}
            if source.has_array(RANDOM_RIVALS_KEY)
            else auxiliary_state
        )

    def get_genome_counts(self) -> dict[str, int]:
        rivals = self.rivals.to_genetic().get_genome_counts()
        return self.to_genetic().get_genome_counts() | {
            f"rivals.{name}": count for name, count in rivals.items()
        }

    @classmethod
    def is_compatible(cls, problem: Problem) -> bool:
        return super().is_compatible(problem) and isinstance(problem, CompetitiveProblem)

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        assert isinstance(problem, CompetitiveProblem)
        rivals = Genetic.get_default_settings(problem.rivals)
        return Genetic.get_default_settings(problem) | {
            "opponents": problem.default_opponent_count,
            "rivals": rivals,
        }

    @classmethod
    def get_dependent_defaults(cls, raw_settings: Json) -> Json:
        rivals = (
            Genetic.get_dependent_defaults(raw_settings["rivals"])
            if isinstance(raw_settings.get("rivals"), dict)
            else {}
        )
        return Genetic.get_dependent_defaults(raw_settings) | ({"rivals": rivals} if rivals else {})

    @classmethod
    def get_operator_choices(cls, problem: SearchProblem) -> dict[str, list[str]]:
        choices = super().get_operator_choices(problem)
        return choices | {
            "mutation": [kind for kind in choices["mutation"] if not MUTATIONS.kinds[kind].carries_gene_order]
        }

    def resolve_defaults(self, problem: SearchProblem) -> Self:
        assert isinstance(problem, CompetitiveProblem)
        with prefix_field_path("rivals"):
            rivals = self.rivals.resolve_for_side(problem.rivals)
        opponent_count = min(self.opponents, max(self.population, rivals.population)) + self.veterans
        for field, count in self.get_genome_counts().items():
            if count * opponent_count > problem.max_matches:
                raise FieldValidationError(
                    field,
                    f"{count:,} individuals with {opponent_count:,} opponents each exceed this problem's limit of "
                    f"{problem.max_matches:,} matches per generation; "
                    f"use at most {problem.max_matches // opponent_count:,} individuals",
                )
        return self.resolve_for_side(problem).model_copy(update={"rivals": rivals})


def _report_rival_stage(observer: StageObserver, stage: str, plan: Plan, result: NDArray[Any]) -> None:
    observer(RIVAL_STAGE + stage, plan, result)
