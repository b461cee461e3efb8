"""A compiled loop that alternates between a search step and a problem's objective, without returning to Python.

The search step receives a value and writes its next trial, but never calls the objective. So it compiles
once per gene dtype, and only `run_evaluation_loop` compiles once per problem.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from app.core.arrays import Floats, Genomes
from app.core.random import RngState
from app.jit.decorators import is_kernel, kernel
from app.jit.pointers import bind_callees

# (trial, value, walk, best, bounds, rng) -> whether `trial` now holds another genome to evaluate.
SearchStep = Callable[[Genomes, float, Any, Genomes, Floats, RngState], bool]


def run_evaluation_loop(
    search_step: SearchStep,
    objective: Callable[[Genomes, Any], Floats],
    data: Any,
    genomes: Genomes,
    walks: Any,
    best: Genomes,
    bounds: Floats,
    rngs: RngState,
) -> None:
    """Alternate `search_step` and `objective` on each row of `genomes`, with its entry of `walks` and `rngs`."""
    for row in range(len(genomes)):
        trial, rng, value = genomes[row : row + 1], rngs[row : row + 1], math.nan
        while search_step(trial, value, walks[row], best, bounds, rng):
            value = objective(trial, data)[0]


class EvaluationLoop:
    """Runs `run_evaluation_loop` for `objective`: compiled if it is a kernel, and interpreted otherwise."""

    def __init__(self, objective: Callable[[Genomes, Any], Floats], data: Any) -> None:
        self._objective, self._data = objective, data
        self._loops: dict[SearchStep, Callable[..., None]] = {}

    def __call__(self, search_step: SearchStep, *arrays: Any) -> None:
        if search_step not in self._loops:
            self._loops[search_step] = self._bind_loop(search_step, arrays)
        self._loops[search_step](*arrays)

    def _bind_loop(self, search_step: SearchStep, arrays: tuple[Any, ...]) -> Callable[..., None]:
        objective, data = self._objective, self._data
        if not is_kernel(objective):
            return partial(run_evaluation_loop, search_step, objective, data)
        genomes, walks, *other_arrays = arrays
        walk = np.zeros(1, walks.dtype)[0]
        callees = {search_step: (genomes, math.nan, walk, *other_arrays), objective: (genomes, data)}
        return partial(bind_callees(_compiled_loop, callees, (data, *arrays)), data)


_compiled_loop: Any = kernel(run_evaluation_loop)
