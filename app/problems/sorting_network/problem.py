"""The sorting network problem: minimise the comparator count of a network that sorts every input."""

from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Floats, Genes, Genomes
from app.core.competition import RANDOM_RIVALS_KEY, CompetitiveProblem, get_rival_population
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.population import Population
from app.core.problem import Goal, Json, Measure, Objective
from app.core.random import RngState
from app.core.state import State
from app.core.stop import StopCriteria
from app.operators.local_search.rewire import Rewire
from app.problems.sorting_network.evaluation import (
    compute_failure_matrix,
    compute_values_and_sizes,
    evaluate_networks,
)
from app.problems.sorting_network.frame_encoding import encode_parasites, trace_input
from app.problems.sorting_network.parasites import Parasites
from app.problems.sorting_network.presets import PRESETS
from app.representations.comparator_network import MAX_INPUTS, PAIRS, Comparators

# By the number of inputs. Up to 12 these are proved to be the least possible.
BEST_KNOWN_SIZES = dict(enumerate((1, 3, 5, 9, 12, 16, 19, 25, 29, 35, 39, 45, 51, 56, 60), start=2))
_MAX_PROVEN_INPUTS, _MIN_INPUTS_FOR_PREFIX = 12, 4
_MAX_DISPLAYED_NETWORKS = 12
_COMPARATOR_PENALTY = 1e-4  # The total size penalty is less than the cost of one failed test.


class SortingNetwork(CompetitiveProblem):
    title = "Sorting networks"
    help_text = "Wire up a fixed series of compare-and-swap steps that sorts any input, with as few steps as possible."
    group = "Programs and players"
    rank = 30
    plural_name: ClassVar[str] = "Networks"
    scoring_description = (
        "Selection sees only the fitness: the percentage of its tests "
        "that a network fails, with size for ties."
    )
    kind: Literal["sorting_network"] = "sorting_network"
    inputs: int = define_setting(
        8, "Inputs", "How many values a network sorts.", ge=2, le=MAX_INPUTS, basic=True
    )
    opening: Literal["auto", "none", "hypercube"] = define_setting(
        "auto",
        "Fixed start",
        "Comparators that every network begins with and that do not evolve: 32 of them for 16 inputs.",
        labels={"auto": f"Above {_MAX_PROVEN_INPUTS} inputs", "none": "None", "hypercube": "Always"},
    )
    thrift: bool = define_setting(
        True,
        "Prefer smaller",
        "In co-evolution, of two networks that fail as many tests the smaller is fitter.",
    )

    presets = PRESETS
    keywords = "competitive co-evolution, Hillis, hosts and parasites"
    gallery_preset = "parasites"
    poster_seconds = 25
    default_opponent_count = 100
    max_matches = 10**7

    @cached_property
    def genome(self) -> Comparators:
        has_prefix = self.opening == "hypercube" or (
            self.opening == "auto" and self.inputs > _MAX_PROVEN_INPUTS
        )
        return Comparators.from_input_count(
            self.inputs, _build_hypercube_prefix(self.inputs) if has_prefix else ()
        )

    @cached_property
    def rivals(self) -> Parasites:
        return Parasites(hosts=self.genome)

    @cached_property
    def objective(self) -> Objective:
        return evaluate_networks, (self.genome.all_inputs, len(self.genome.prefix))

    @property
    def max_correct_value(self) -> int:
        """The threshold on the objective value: a network is correct if and only if it does not exceed it."""
        return self.genome.high

    @property
    def direction(self) -> Goal:
        return "min"

    @property
    def measure(self) -> Measure:
        return Measure(f"Comparators, or {self.max_correct_value} + % unsorted")

    def evaluate_against(self, genomes: Genomes, opponents: Genomes, rng: RngState) -> Population:
        """Evaluate `genomes`. Fitness is the percentage of `opponents` failed; values use all inputs."""
        values, sizes = compute_values_and_sizes(genomes, self.objective[1])
        failure_percentages = 100 * compute_failure_matrix(self.genome, genomes, opponents).mean(axis=0)
        return Population(genomes, values, failure_percentages + self.thrift * _COMPARATOR_PENALTY * sizes)

    def observe_population(self, population: Population) -> Floats | None:
        """Return the mean failure percentages of `population` on its sampled tests and on all inputs."""
        if population.fitness is population.values:
            return None
        values, sizes = compute_values_and_sizes(population.genomes, self.objective[1])
        sampled_failures = population.fitness - self.thrift * _COMPARATOR_PENALTY * sizes
        exhaustive_failures = np.maximum(values - self.max_correct_value, 0)
        return np.array([sampled_failures.mean(), exhaustive_failures.mean()]).round(6)

    def build_heuristic_genomes(self, count: int, rng: RngState) -> Genomes:
        """Return `count` random networks, repaired to sort every input."""
        genomes, repair_operator = self.genome.sample_genomes(count, rng), Rewire(tries=0)
        repair_operator.apply_plan(repair_operator.sample_plan(count, rng), self, genomes)
        return genomes

    def count_unsorted(self, value: float) -> int:
        return round(max(float(value) - self.max_correct_value, 0) * (1 << self.inputs) / 100)

    def format_value(self, value: float) -> str:
        if value > self.max_correct_value:
            return f"{self.count_unsorted(value):,} of {2**self.inputs:,} unsorted"
        return "1 comparator" if value == 1 else f"{value:.4g} comparators"

    def describe_phenotype(self, genes: Genes) -> str:
        return f"{len(self.genome.get_active_comparators(genes))} working comparators"

    def get_reference_values(self) -> dict[str, float]:
        label = "Smallest possible" if self.inputs <= _MAX_PROVEN_INPUTS else "Smallest known"
        return {"Correct below": self.max_correct_value, label: BEST_KNOWN_SIZES[self.inputs]}

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=BEST_KNOWN_SIZES[self.inputs], generations=2000)

    def decode_solution(self, genes: Genes) -> Json:
        unsorted_count = self.count_unsorted(self.evaluate_population(genes[None]).values[0])
        return {
            "comparators": PAIRS[self.genome.get_active_comparators(genes)].tolist(),
            "correct": unsorted_count == 0,
            "unsorted": unsorted_count,
            "fixed": len(self.genome.prefix),
        }

    def build_scene_data(self) -> Json:
        return {
            "pairs": PAIRS[: self.max_correct_value + 1],
            "opening": self.genome.prefix,
        }

    def build_frame_data(self, state: State) -> Json:
        networks = state.population.select_rows(
            self.sample_indices(state.population, _MAX_DISPLAYED_NETWORKS)
        )
        parasites = get_rival_population(state.auxiliary_state)
        return {
            "networks": [self.genome.get_active_comparators(genes) for genes in networks.genomes],
            "unsorted": [self.count_unsorted(value) for value in networks.values],
            "best": {
                "genes": self.genome.get_active_comparators(state.best.genes),
                "unsorted": self.count_unsorted(state.best.value),
            },
            "flow": trace_input(self.genome, state.best.genes, parasites, state.generation),
            "parasites": parasites
            and encode_parasites(parasites) | {"drawn": RANDOM_RIVALS_KEY in state.auxiliary_state},
            "race": state.observation_log,
        }

    @model_validator(mode="after")
    def _check_prefix(self) -> Self:
        if self.opening == "hypercube" and self.inputs < _MIN_INPUTS_FOR_PREFIX:
            raise FieldValidationError(
                "opening",
                f"opening 'hypercube' needs at least {_MIN_INPUTS_FOR_PREFIX} inputs, got {self.inputs}",
            )
        return self


def _build_hypercube_prefix(input_count: int) -> tuple[int, ...]:
    """Return comparators of spans 1, 2, 4 and 8 for `input_count` wires, as in Green's 16-input network."""
    gene_by_pair = {tuple(pair): gene for gene, pair in enumerate(PAIRS.tolist())}
    spans = (1, 2, 4, 8)
    return tuple(
        gene_by_pair[low, low + span] for span in spans for low in range(input_count - span) if not low & span
    )
