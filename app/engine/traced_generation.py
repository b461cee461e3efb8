"""An algorithm's `run_generation`, traced into a native loop that computes a block of generations."""

from collections.abc import Sequence
from dataclasses import fields
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.algorithms.base import Algorithm, null_observer
from app.analysis.statistics import compute_diversity
from app.core.arrays import Floats
from app.core.population import Population, compute_statistics
from app.core.problem import Problem
from app.core.random import create_rng, create_rngs
from app.core.state import State
from app.core.state_block import StateBlock
from app.jit.tracing.loop import TracedLoop, get_layout
from app.jit.tracing.values import OpaqueValue, TraceError

# A trace serves runs with any stop criteria, so a step that reads one is not traced. The exception is the evaluation
# limit: a block ends before the generation that it cuts short.
_TRACED_STOP: Any = SimpleNamespace(evaluations=None)


def has_plain_population(population: Population) -> bool:
    """Return whether `population` is only genomes and values, which is all that a block stores of one."""
    return population.fitness is population.values and not population.columns


class TracedGeneration:
    """The loop for states like `state`. The constructor raises an exception if `algorithm` cannot be traced."""

    def __init__(self, problem: Problem, algorithm: Algorithm, state: State) -> None:
        self.auxiliary_names, self.sign = list(state.auxiliary_state), problem.sign

        def compute_generation(rng: Any, genomes: Any, values: Any, *auxiliary_arrays: Any) -> Sequence[Any]:
            opaque: Any = OpaqueValue()  # A step that reads the generation or the best so far is not traced.
            previous = State(**{field.name: opaque for field in fields(State)})
            previous.population = Population(genomes, values, values)
            previous.auxiliary_state = dict(zip(self.auxiliary_names, auxiliary_arrays, strict=True))
            result = algorithm.run_generation(problem, previous, _TRACED_STOP, rng, null_observer)
            population, auxiliary_state = result.population, result.auxiliary_state or {}
            if (
                not has_plain_population(population)
                or list(auxiliary_state) != self.auxiliary_names
                or (result.moves, result.discarded, result.best) != (0, None, None)
            ):
                raise TraceError("A step must return only genomes, values and the same auxiliary arrays")
            self.evaluation_count = int(result.evaluations)
            return (
                population.genomes,
                population.values,
                *auxiliary_state.values(),
                *compute_statistics(population.values, problem.sign),
                compute_diversity(population.genomes, problem.genome),
            )

        arrays = _list_arrays(state)
        self.loop, self.state_layout = (
            TracedLoop(compute_generation, [create_rng(0, 0), *arrays]),
            get_layout(arrays),
        )
        if self.loop.output_layout[: len(arrays)] != self.state_layout:
            raise TraceError("A step must keep the shape and dtype of each array of the state")

    def accepts_state(self, state: State) -> bool:
        return (
            list(state.auxiliary_state) == self.auxiliary_names
            and get_layout(_list_arrays(state)) == self.state_layout
        )


class BlockBuffers:
    """The arrays in which `traced` computes up to `capacity` generations. Each block overwrites the previous one."""

    def __init__(self, traced: TracedGeneration, capacity: int) -> None:
        self.traced, self._rngs = traced, np.empty((capacity, 1), np.uint64)
        # Row 0 is the state before the block. Each generation reads one row of the state and writes the next.
        self._arrays = [np.empty((capacity + 1, *shape), dtype) for shape, dtype in traced.loop.output_layout]
        inputs = [self._rngs, *self._arrays[: len(traced.state_layout)]]
        self._run_generations = traced.loop.bind_arrays(inputs, [rows[1:] for rows in self._arrays])

    def compute_block(self, state: State, seed: int, count: int) -> tuple[StateBlock, Floats] | None:
        """Return the `count` states after `state` and their diversities, or None if one departs from the trace."""
        for rows, array in zip(self._arrays, _list_arrays(state), strict=False):
            rows[0] = array
        self._rngs[:count] = create_rngs(seed, state.generation + 1, count)
        if not self._run_generations(count):
            return None
        traced, names = self.traced, self.traced.auxiliary_names
        genomes, values, *others, diversities = [rows[1 : count + 1] for rows in self._arrays]
        auxiliary_state, statistics = dict(zip(names, others, strict=False)), others[len(names) :]
        block = StateBlock(
            state, genomes, values, auxiliary_state, statistics, traced.evaluation_count, traced.sign
        )
        return block, diversities


def _list_arrays(state: State) -> list[NDArray[Any]]:
    return [state.population.genomes, state.population.values, *state.auxiliary_state.values()]
