"""The 0/1 knapsack problem, and two ways to deal with a constraint: repair and penalty."""

import random
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from app.core.arrays import BoolArray, Genes, Genomes, Indices
from app.core.component import define_setting
from app.core.genomes import Bits
from app.core.problem import Goal, Json, Measure, Objective, Preset, Problem
from app.core.random import RngState
from app.core.state import State
from app.core.stop import StopCriteria
from app.formats.protocols import FileImporter
from app.formats.text import ImportResult
from app.problems.knapsack.file_import import IMPORT_OPTIONS, MAX_ITEMS, MAX_NAME_LENGTH, read_items
from app.problems.knapsack.optimum import compute_optimum
from app.problems.knapsack.packing import KnapsackData, generate_randomized_greedy, pack_items, score_packings

Amount = Annotated[float, Field(ge=0, le=10**12)]


_MAX_DIGITS = 15  # The precision of float64.
_MAX_DISPLAYED_SOLUTIONS, _SAMPLE_SIZE = 13, 100


class Knapsack(Problem, FileImporter):
    title = "Knapsack"
    help_text = "Pack the most valuable choice of items into a bag that can carry only so much."
    group = "Puzzles and schedules"
    rank = 3
    imports = "Tables of weights and values, or Pisinger's files"
    import_options = IMPORT_OPTIONS
    kind: Literal["knapsack"] = "knapsack"
    items: list[tuple[Amount, Amount]] | None = define_setting(
        None,
        "Own items",
        "Each item's weight and value: 12, 40; 7.5, 25.",
        min_length=1,
        max_length=MAX_ITEMS,
    )
    names: list[Annotated[str, Field(max_length=MAX_NAME_LENGTH)]] | None = define_setting(
        None, "Names", "One for each of the own items.", max_length=MAX_ITEMS, widget="none"
    )
    count: int = define_setting(
        30, "Items", "How many items to generate.", ge=1, le=MAX_ITEMS, basic=True, when={"items": [None]}
    )
    seed: int = define_setting(
        1, "Item seed", "Another seed gives other items.", ge=0, lt=2**53, when={"items": [None]}
    )
    capacity: Amount | None = define_setting(
        None, "Capacity", "The most weight that the bag carries. The default is a third of all.", basic=True
    )
    overweight: Literal["repair", "penalty"] = define_setting(
        "repair",
        "Overweight bags",
        "Repair leaves out the poorest buys that do not fit, then fills the room left with the best. "
        "Penalty scores a bag minus its excess weight, below every bag that fits.",
        basic=True,
    )

    presets = (
        Preset(
            "best",
            "Strongest",
            "Starts from nearly greedy bags, repairs every child, and starts afresh when it stalls.",
            {
                "population": 1000,
                "selection": {"kind": "tournament", "size": 2},
                "crossover": {"kind": "uniform"},
                "first_population": {"kind": "heuristic"},
                "catastrophe": {"stall": 80, "share": 1},
            },
            pace=2,
        ),
        Preset(
            "repair",
            "Repair",
            "A small random population whose bags are all made to fit, to compare with the penalty.",
            {"population": 100, "crossover": {"kind": "uniform"}},
            problem={"overweight": "repair"},
            pace=2,
        ),
        Preset(
            "penalty",
            "Penalty",
            "No repair: the population first learns to travel light, then what is worth carrying.",
            {"population": 100, "crossover": {"kind": "uniform"}},
            problem={"overweight": "penalty"},
            pace=3,
        ),
        Preset(
            "many",
            "Two hundred items",
            "Random bags and too many items for random search, so the settings decide how soon the optimum is found.",
            {"population": 100, "crossover": {"kind": "uniform"}},
            problem={"count": 200},
        ),
    )
    is_featured = True
    keywords = (
        "0/1 knapsack, constraint handling, penalty function, combinatorial optimisation, binary encoding"
    )
    gallery_preset = "penalty"
    experiment_preset = "many"

    @model_validator(mode="before")
    @classmethod
    def _drop_stale_names(cls, data: Any) -> Any:
        """Drop `names` if `items` has another length, since a form edits `items` alone."""
        if isinstance(data, dict) and isinstance(names := data.get("names"), list):
            is_aligned = isinstance(items := data.get("items"), list) and len(items) == len(names)
            return data if is_aligned else data | {"names": None}
        return data

    @classmethod
    def read_file(cls, data: bytes, filename: str, options: dict[str, str]) -> ImportResult:
        return read_items(data, options)

    @cached_property
    def knapsack_data(self) -> KnapsackData:
        draw_uniform = random.Random(self.seed).random
        sizes = [5 + int(45 * draw_uniform()) for _ in range(self.count)]
        items = self.items or [
            (size, 5 + int(size * (0.5 + draw_uniform()) + 25 * draw_uniform())) for size in sizes
        ]
        # Capacity beyond the total weight has no effect, and would reduce the available decimal places.
        capped_capacity = min(self.capacity or 0, 2 * sum(weight for weight, _ in items))
        scaled_weights, weight_scale = _scale_to_integers([*(weight for weight, _ in items), capped_capacity])
        weights, (values, value_scale) = (
            scaled_weights[:-1],
            _scale_to_integers([value for _, value in items]),
        )
        capacity = max(1, int(weights.sum()) // 3) if self.capacity is None else int(scaled_weights[-1])
        weight_per_value = np.divide(weights, values, out=np.full(len(items), np.inf), where=values > 0)
        greedy_order = np.argsort(weight_per_value, kind="stable")
        return KnapsackData(
            weights, values, greedy_order, capacity, self.overweight == "repair", weight_scale, value_scale
        )

    @cached_property
    def optimum(self) -> float | None:
        """The proven optimum, or None if the proof would take too long."""
        weights, values, _, capacity, _, _, value_scale = self.knapsack_data
        optimum = compute_optimum(weights, values, capacity)
        return None if optimum is None else optimum / value_scale

    @cached_property
    def genome(self) -> Bits:
        return Bits(len(self.items) if self.items else self.count)

    @cached_property
    def objective(self) -> Objective:
        return score_packings, self.knapsack_data

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Value packed")

    def build_heuristic_genomes(self, count: int, rng: RngState) -> Genomes:
        return generate_randomized_greedy(count, self.knapsack_data, rng)

    def format_value(self, value: float) -> str:
        return f"{super().format_value(-value)} too heavy" if value < 0 else super().format_value(value)

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=self.optimum, stall=1000, generations=50_000)

    def get_reference_values(self) -> dict[str, float]:
        return {} if self.optimum is None else {"Optimum": self.optimum}

    def decode_solution(self, genes: Genes) -> Json:
        packed = np.empty(len(genes), np.bool_)
        weight, value = self._decode_packing(genes, packed)
        items = np.flatnonzero(packed).tolist()
        names = {"names": [self.names[item] for item in items]} if self.names else {}
        return {"items": items, "weight": weight, "value": value} | names

    def describe_phenotype(self, genes: Genes) -> str:
        packing = self.decode_solution(genes)
        return f"{len(packing['items']):,} packed, weight {packing['weight']:,g}"

    def build_scene_data(self) -> Json:
        knapsack_data = self.knapsack_data
        return {
            "weights": knapsack_data.weights / knapsack_data.weight_scale,
            "values": knapsack_data.values / knapsack_data.value_scale,
            "names": self.names,
            "capacity": self.capacity or knapsack_data.capacity / knapsack_data.weight_scale,
        }

    def build_frame_data(self, state: State) -> Json:
        population = state.population
        sample_indices = self.sample_indices(population, _SAMPLE_SIZE)
        packed = np.empty((len(sample_indices), self.genome.length), np.bool_)
        totals = [
            self._decode_packing(population.genomes[row], packed[i]) for i, row in enumerate(sample_indices)
        ]
        shown_indices = np.unique(
            np.linspace(0, len(totals) - 1, _MAX_DISPLAYED_SOLUTIONS).round().astype(np.int64)
        )
        return {
            "packed": np.flatnonzero(packed[0]),
            "shares": packed.mean(axis=0).round(2),
            "bags": [totals[i] for i in shown_indices],  # Weight and value, best first.
        }

    def _decode_packing(self, genes: Genes, packed: BoolArray) -> tuple[float, float]:
        weight, value = pack_items(genes, self.knapsack_data, packed)
        return weight / self.knapsack_data.weight_scale, value / self.knapsack_data.value_scale


def _scale_to_integers(amounts: list[float]) -> tuple[Indices, float]:
    """Return `amounts` scaled to integers, and the scale factor."""
    decimals = [Decimal(repr(amount)).normalize() for amount in amounts]
    required_places = max(-int(amount.as_tuple().exponent) for amount in decimals)
    # The sum of all amounts must fit in int64, and 1e22 is the last exact power.
    digit_count = _MAX_DIGITS - (len(amounts) > 9000)
    decimal_places = max(0, min(required_places, digit_count - 1 - max(decimals).adjusted(), 22))
    return np.array(
        [round(amount.scaleb(decimal_places)) for amount in decimals], np.int64
    ), 10.0**decimal_places
