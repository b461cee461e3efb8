"""Positional bias: how the probability that crossover separates two genes depends on their distance."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from app.config import Seed
from app.core.arrays import Floats
from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Bits, Integers
from app.core.problem import Json
from app.core.random import create_rng
from app.labs.task_runner import TaskRunner
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover, Recombination


def is_measurable(crossover: type[Crossover]) -> bool:
    """Return whether `crossover` supports bits, so never blends genes, and integers, which serve as labels."""
    return crossover.is_compatible(Bits(2)) and crossover.is_compatible(Integers(2, 0, 1))


def measure_coinheritance(crossover: Crossover, length: int, pair_count: int, seed: int) -> Floats:
    """Return, for each distance from 1 to `length` - 1, the frequency with which two genes share a parent."""
    genome, parents = Integers(length, 0, 2 * pair_count - 1), np.arange(2 * pair_count)
    # Each gene holds its parent's index.
    labeled_genomes = np.repeat(parents.astype(np.int32)[:, None], length, axis=1)
    crossover = crossover.resolve_defaults(genome)
    children = crossover.apply_plan(
        crossover.sample_plan(genome, pair_count, create_rng(seed, 0)), genome, labeled_genomes, parents
    )
    by_position = children.T.astype(np.min_scalar_type(2 * pair_count), order="C")  # Faster to compare.
    match_masks = (by_position[distance:] == by_position[:-distance] for distance in range(1, length))
    return np.array(
        [np.count_nonzero(is_same_parent) / is_same_parent.size for is_same_parent in match_masks]
    )


_MEASURABLE_CROSSOVERS = {
    kind: crossover for kind, crossover in CROSSOVERS.kinds.items() if is_measurable(crossover)
}


def _check_measurable(crossover: Crossover) -> Crossover:
    if crossover.kind not in _MEASURABLE_CROSSOVERS:
        raise FieldValidationError(
            "kind",
            f"kind must preserve gene positions ({', '.join(_MEASURABLE_CROSSOVERS)}), "
            f"got {crossover.kind!r}",
        )
    return crossover


class PositionalBiasRequest(ConfigModel):
    help_text = "Crossovers to measure."
    crossovers: list[Annotated[Crossover, CROSSOVERS, AfterValidator(_check_measurable)]] = define_setting(
        [
            kind.model_validate({"rate": 1})
            for kind in _MEASURABLE_CROSSOVERS.values()
            if issubclass(kind, Recombination)
        ],
        "Crossovers",
        "The default is every kind that fits bits, at a rate of 1.",
        min_length=1,
        max_length=24,
    )
    length: int = define_setting(20, "Length", "How many genes a genome has.", ge=2, le=128)
    pairs: int = define_setting(5000, "Pairs", "How many to cross.", ge=1, le=10_000)
    seed: Seed = define_setting(0, "Seed", "The same seed gives the same measurement.")


async def measure_positional_bias(request: PositionalBiasRequest, run_task: TaskRunner) -> Json:
    """Return the result of `measure_coinheritance` for each of `request.crossovers`."""
    results = [
        {
            "title": crossover.title,
            "crossover": crossover.model_dump(),
            "together": await run_task(
                measure_coinheritance, crossover, request.length, request.pairs, request.seed
            ),
        }
        for crossover in request.crossovers
    ]
    return {"pairs": request.pairs, "crossovers": results}
