"""MAP-Elites (Mouret and Clune 2015). The population is the archive: one elite per filled cell, in cell order."""

import math
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer, observe_evaluation
from app.algorithms.offspring import count_parents, create_offspring
from app.algorithms.searcher import clamp_to_evaluation_budget
from app.core.arrays import Genomes
from app.core.behavior import DESCRIPTORS, BehaviorSpace, contest_cells, locate_cells
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.feasibility import argsort_individuals, get_feasible_values
from app.core.genomes import Genome
from app.core.metrics import Metric
from app.core.population import Population, concatenate_populations
from app.core.problem import Capability, EvaluationContext, Json, Problem, SearchProblem
from app.core.random import RngState, draw_uniforms
from app.core.snapshot_source import SnapshotSource
from app.core.state import AuxiliaryState, State, StepResult
from app.core.stop import StopCriteria
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover, NoCrossover
from app.operators.local_search import LOCAL_SEARCHES
from app.operators.local_search.base import LocalSearch, NoLocalSearch
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import Mutation
from app.operators.mutation.genes import BitFlip

PLACEMENT_STAGE = "placement"
# In the auxiliary state: the grid's shape, and the quality that adds 0 to the QD-score (NaN if there is none).
BIN_COUNTS, QD_OFFSET = "bin_counts", "qd_offset"
MAX_CELL_COUNT = 100_000
# Each generation copies the archive, so a fine grid's default batch grows to keep the cost per evaluation constant.
_CELLS_PER_OFFSPRING = 50


class MapElites(Algorithm):
    title = "MAP-Elites"
    help_text = (
        "A grid of behaviours keeps the best individual of each cell. Parents are drawn from it at random, and a "
        "child competes only with the elite of its own cell."
    )
    kind: Literal["map_elites"] = "map_elites"
    genome_types = (Genome,)
    capabilities = frozenset({Capability.CONSTRAINTS})
    population: int = define_setting(
        50,
        "Batch size",
        "The number of offspring in each generation, and of random individuals in the first.",
        ge=1,
        le=100_000,
        unit="individuals",
        basic=True,
    )
    bins: int | None = define_setting(
        None,
        "Bins",
        "The number of cells along each descriptor. Left empty, the problem chooses.",
        ge=1,
        le=1000,
        unit="per descriptor",
        basic=True,
        live=False,
    )
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        NoCrossover(), "Crossover", "How parents are combined.", basic=True
    )
    mutation: Annotated[Mutation, MUTATIONS] = define_setting(
        BitFlip(), "Mutation", "How offspring change at random.", basic=True
    )
    local_search: Annotated[LocalSearch, LOCAL_SEARCHES] = define_setting(
        NoLocalSearch(), "Local search", "How offspring are improved before they are evaluated."
    )
    qd_offset: float | None = define_setting(
        None,
        "QD-score offset",
        "The quality that adds nothing to the QD-score. It does not affect the search. Left empty, the problem "
        "chooses; your own gets 0 if it is maximised, and no QD-score if it is minimised.",
        live=False,
    )
    _bin_counts: tuple[int, ...] = ()  # `resolve_defaults` sets it, so that `bins` follows an edited problem.

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        auxiliary_state = {
            BIN_COUNTS: np.array(self._bin_counts),
            QD_OFFSET: np.array([self._get_qd_offset(problem)]),
        }
        genomes = problem.genome.sample_genomes(clamp_to_evaluation_budget(self.population, 0, stop), rng)
        return self._update_archive(
            problem, genomes, EvaluationContext(0, rng, auxiliary_state), null_observer
        )

    def _get_qd_offset(self, problem: Problem) -> float:
        """The default never depends on the seed, so that runs are comparable. A cost has no natural worst value."""
        offset = get_behavior_space(problem).worst_quality if self.qd_offset is None else self.qd_offset
        if offset is None:
            return 0.0 if problem.sign > 0 else math.nan
        return float(offset)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        elites, count = state.population, clamp_to_evaluation_budget(self.population, state.evaluations, stop)
        parent_indices = (draw_uniforms(rng, count_parents(self.crossover, count)) * len(elites)).astype(
            np.int64
        )
        observer("selection", {}, parent_indices)
        genomes, _ = create_offspring(
            problem.genome, elites, parent_indices, count, self.crossover, self.mutation, rng, observer
        )
        moves = 0
        if self.local_search.kind != "none":
            plan = self.local_search.sample_plan(count, rng) | self.local_search.compute_schedule(
                state.generation
            )
            moves = self.local_search.apply_plan(plan, problem, genomes)
            observer("local_search", plan, genomes)
        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state, elites)
        result = self._update_archive(problem, genomes, context, observer)
        result.moves = moves
        return result

    def _update_archive(
        self, problem: Problem, genomes: Genomes, context: EvaluationContext, observer: StageObserver
    ) -> StepResult:
        """Evaluate `genomes`, and offer each to its cell of the archive in `context.parents`."""
        elites, offspring = self.evaluate_offspring(problem, genomes, context)
        observe_evaluation(observer, elites, offspring)
        # The pool has no genes, so that those of a large archive are copied only once.
        pool = concatenate_populations(
            [replace(part, genomes=part.genomes[:, :0]) for part in (elites, offspring)]
        )
        auxiliary_state = context.auxiliary_state
        bin_counts = auxiliary_state[BIN_COUNTS]
        cells = locate_cells(get_behavior_space(problem), bin_counts, pool)
        winners, incumbents = contest_cells(cells, pool.fitness, problem.sign, int(bin_counts.prod()))
        survivors = winners[winners >= 0]
        if not len(survivors):  # The least infeasible are the parents. Offspring win ties, so they can drift.
            newest_first = np.arange(len(pool))[::-1].copy()
            ranks = argsort_individuals(pool.select_rows(newest_first), problem.sign)
            survivors = newest_first[ranks[: self.population]]
        archive, is_new = pool.select_rows(survivors), survivors >= len(elites)
        archive.genomes = (elites.genomes if len(elites) else genomes).take(survivors, 0, mode="clip")
        archive.genomes[is_new] = genomes[survivors[is_new] - len(elites)]
        plan = {"cells": cells, "incumbents": incumbents, "bins": bin_counts}
        observer(PLACEMENT_STAGE, plan, offspring.columns[DESCRIPTORS])
        observer("survival", {"survivors": survivors}, archive.genomes)
        return StepResult(archive, len(genomes), 0, auxiliary_state, offspring)

    def assign_fitness(
        self, problem: SearchProblem, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        """Give `offspring` their descriptors, and their quality as fitness: NaN if they cannot enter the archive."""
        assert isinstance(problem, Problem)
        descriptors, qualities = problem.measure_behavior(offspring)
        is_excluded = np.isnan(get_feasible_values(offspring)) | np.isnan(descriptors).any(axis=1)
        offspring = offspring.with_fitness(np.where(is_excluded, math.nan, qualities))
        offspring = offspring.with_columns({DESCRIPTORS: np.ascontiguousarray(descriptors, np.float64)})
        return (parents if len(parents) else offspring.select_rows(slice(0))), offspring

    def get_metrics(self, problem: Problem) -> tuple[Metric, ...]:
        qd_title = "QD-score (needs an offset)" if math.isnan(self._get_qd_offset(problem)) else "QD-score"
        return (
            Metric("coverage", "Coverage", compute_coverage),
            Metric("qd_score", qd_title, lambda state: compute_qd_score(state, problem.sign)),
        )

    def get_genome_counts(self) -> dict[str, int]:
        return {
            "population": self.population,
            "crossover": self.population * 2 // self.crossover.get_offspring_per_pair(),
            "bins": self.population + math.prod(self._bin_counts),
        }

    def estimate_state_bytes(self, problem: Problem) -> int:
        return super().estimate_state_bytes(problem) + 8 * len(self._bin_counts) * self.get_max_genome_count()

    def export_auxiliary_state(self, state: State) -> AuxiliaryState:
        return {
            QD_OFFSET: state.auxiliary_state[QD_OFFSET],
            DESCRIPTORS: get_archive(state).columns[DESCRIPTORS],
        }

    def import_auxiliary_state(self, problem: Problem, source: SnapshotSource) -> AuxiliaryState:
        elite_count = len(source.read_array("values", np.float64, range(1, self.get_max_genome_count() + 1)))
        return {
            BIN_COUNTS: np.array(self._bin_counts),
            QD_OFFSET: source.read_array(QD_OFFSET, np.float64, 1),
            DESCRIPTORS: source.read_array(DESCRIPTORS, np.float64, elite_count, len(self._bin_counts)),
        }

    @classmethod
    def is_compatible(cls, problem: Problem) -> bool:
        return super().is_compatible(problem) and problem.behavior_space is not None

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {
            "crossover": {"kind": problem.genome.default_crossover},
            "mutation": {"kind": problem.genome.default_mutation},
        } | get_behavior_space(problem).default_operators

    @classmethod
    def get_operator_choices(cls, problem: SearchProblem) -> dict[str, list[str]]:
        choices = super().get_operator_choices(problem)
        return choices | {
            "mutation": [
                kind for kind in choices["mutation"] if not MUTATIONS.kinds[kind].carries_gene_order
            ],
            "local_search": [
                kind
                for kind in choices["local_search"]
                if not problem.constrained or LOCAL_SEARCHES.kinds[kind].respects_constraints
            ],
        }

    def resolve_defaults(self, problem: SearchProblem) -> Self:
        if self.local_search.is_baldwinian:
            raise FieldValidationError(
                "local_search.inheritance",
                "inheritance must be 'lamarckian', since an elite's genes must have its cell's behaviour",
            )
        bin_counts = tuple(self.bins or axis.bins for axis in get_behavior_space(problem).descriptors)
        if math.prod(bin_counts) > MAX_CELL_COUNT:
            raise FieldValidationError(
                "bins",
                f"bins must give at most {MAX_CELL_COUNT:,} cells, got {' × '.join(map(str, bin_counts))}",
            )
        resolved = super().resolve_defaults(problem)
        if self.bins and "population" not in self.model_fields_set:
            batch_size = max(self.population, math.prod(bin_counts) // _CELLS_PER_OFFSPRING)
            resolved = resolved.model_copy(update={"population": batch_size})
        resolved._bin_counts = bin_counts
        return resolved


def get_behavior_space(problem: SearchProblem) -> BehaviorSpace:
    assert isinstance(problem, Problem)
    assert problem.behavior_space is not None
    return problem.behavior_space


def get_archive(state: State) -> Population:
    """Return the population of `state` with its descriptors, which an imported snapshot holds separately."""
    if DESCRIPTORS in state.population.columns:
        return state.population
    return state.population.with_columns({DESCRIPTORS: state.auxiliary_state[DESCRIPTORS]})


def compute_coverage(state: State) -> float:
    """Return the fraction of the cells that hold an elite."""
    elite_count = np.count_nonzero(~np.isnan(state.population.fitness))
    return float(elite_count / state.auxiliary_state[BIN_COUNTS].prod())


@np.errstate(over="ignore")
def compute_qd_score(state: State, sign: float) -> float:
    """Return the sum of the margins by which elites beat the offset under `sign`, or NaN if there is no offset."""
    if math.isnan(state.auxiliary_state[QD_OFFSET][0]):
        return math.nan
    return float(np.fmax(sign * (state.population.fitness - state.auxiliary_state[QD_OFFSET]), 0).sum())
