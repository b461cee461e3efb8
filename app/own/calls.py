"""The division of a batch of genomes into independent calls of a custom problem's code.

A call's result depends on its key alone, so it can be cached, stored, or computed in any process.
"""

import math
import struct
import zlib
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from app.core.arrays import Floats, Genomes
from app.core.population import Population
from app.own.declarations import Definition
from app.own.evaluation import evaluate_batch
from app.own.generator_watch import GeneratorWatch
from app.own.loader import UserCode, widen_dtype
from app.own.plain_python import wrap_plain_function

KEY_BYTES = 16

type Results = dict[bytes, bytes]  # By key: for each genome of a call, its value and columns as float64.


@dataclass(slots=True)
class Calls:
    """One call for each of `keys`: on the matching row of `genomes` or, unless `is_divisible`, on all of them."""

    genomes: Genomes
    keys: list[bytes]
    generation: int
    is_divisible: bool

    def __len__(self) -> int:
        return len(self.keys)

    def split_at(self, count: int) -> tuple[Calls, Calls]:
        """Return the first `count` calls, and the others."""
        row_count = count if self.is_divisible else len(self.genomes)
        return (
            Calls(self.genomes[:row_count], self.keys[:count], self.generation, self.is_divisible),
            Calls(self.genomes[row_count:], self.keys[count:], self.generation, self.is_divisible),
        )

    def select_missing(self, results: Results) -> Calls:
        """Return the calls whose keys are not in `results`, each key once."""
        rows = {key: row for row, key in enumerate(self.keys) if key not in results}
        if len(rows) == len(self.keys):
            return self
        return replace(self, genomes=self.genomes.take(list(rows.values()), 0), keys=list(rows))


class ResultCache(Protocol):
    @property
    def is_slow(self) -> bool: ...

    def begin_step(self, generation: int) -> None: ...

    def resolve_calls(self, calls: Calls, compute_results: Callable[[Calls], Results]) -> Results:
        """Return a mapping that holds every key of `calls`, using `compute_results` for missing ones."""


ACTIVE_CACHE = ContextVar[ResultCache | None]("active_cache", default=None)


class FitnessCaller:
    """Evaluates genomes with `definition` from `code` and its `settings`.

    With `per_genome`, each genome is a call. Otherwise a batch is: NumPy's rounding can depend on a row's
    position, so dividing a vectorised function's batch could change its results.
    """

    def __init__(
        self, code: UserCode, definition: Definition, settings: dict[str, Any], per_genome: bool
    ) -> None:
        self._code, self._definition, self._settings = code, definition, settings
        self._declaration = definition.declaration
        self._is_divisible = per_genome and not self._declaration.vectorised
        if (
            self._is_divisible and not self._declaration.genome.variables
        ):  # Runs of release 0.1.0 keep arrays.
            self._definition = replace(definition, fitness=wrap_plain_function(definition.fitness))
        self._uses_generators: bool | None = self._declaration.noisy or None  # None until the first call.
        self._watch = GeneratorWatch(code)
        self._column_shapes: dict[str, tuple[int, ...]] | None = None
        self._run_seed = self._step_generation = self._batch_index = 0

    def begin_step(self, run_seed: int, generation: int) -> None:
        """Restart the numbering of batches, which with `run_seed` and `generation` identifies a noisy call."""
        self._run_seed, self._step_generation, self._batch_index = run_seed, generation, 0
        if cache := ACTIVE_CACHE.get():
            cache.begin_step(generation)

    def list_module_names(self) -> set[str]:
        """Return the names of the modules that define the fitness function and the constraints."""
        functions = (self._definition.fitness, *self._definition.constraints)
        return {function.__module__ for function in functions if isinstance(function, FunctionType)}

    def evaluate_population(self, genomes: Genomes, generation: int) -> Population:
        """Return `genomes` evaluated in `generation`, without repeating a call that `ACTIVE_CACHE` holds."""
        if not len(genomes):
            return self._call_code(genomes, generation)
        calls = Calls(genomes, self._compute_keys(genomes, generation), generation, self._is_divisible)
        if cache := ACTIVE_CACHE.get():
            results = cache.resolve_calls(calls, self.compute_results)
        else:
            results = self.compute_results(calls.select_missing({}))
        return self._unpack_population(calls, b"".join(map(results.__getitem__, calls.keys)))

    def compute_results(self, calls: Calls) -> Results:
        """Execute `calls`, and return their results."""
        # Seeding takes longer than a fast function, so it is skipped until the function draws a random number.
        if self._uses_generators is False:
            if not self._watch.check_unused():  # An operator or the caller has used one.
                self._watch.reset(0)
            matrix = _pack_population(self._call_code(calls.genomes, calls.generation))
            self._uses_generators = not self._watch.check_unused()
            if not self._uses_generators:
                rows = _split_rows(matrix) if calls.is_divisible else [matrix.tobytes()]
                return dict(zip(calls.keys, rows, strict=True))
        size = 1 if calls.is_divisible else len(calls.genomes)
        return {
            key: self._call_seeded(calls.genomes[row : row + size], key, calls.generation)
            for row, key in enumerate(calls.keys)
        }

    def _compute_keys(self, genomes: Genomes, generation: int) -> list[bytes]:
        genomes = np.ascontiguousarray(genomes)
        parts = _split_rows(genomes) if self._is_divisible else [genomes.data]
        if self._declaration.noisy:
            self._batch_index += 1
            prefix = f"{self._run_seed} {self._step_generation} {self._batch_index} {generation}".encode()
            return [xxh3_128_digest(prefix + part, row) for row, part in enumerate(parts)]
        if self._declaration.dynamic:
            return [xxh3_128_digest(part, generation) for part in parts]
        return list(map(xxh3_128_digest, parts))

    def _call_seeded(self, genomes: Genomes, key: bytes, generation: int) -> bytes:
        if self._is_divisible or self._declaration.noisy or self._declaration.dynamic:
            (seed,) = struct.unpack_from("<I", key)
        else:  # As in release 0.1.0.
            seed = zlib.crc32(widen_dtype(genomes).data)
        is_first_call = self._uses_generators is None
        (self._watch.reset if is_first_call else self._code.seed_generators)(seed)
        matrix = _pack_population(self._call_code(genomes, generation))
        if is_first_call:
            self._uses_generators = not self._watch.check_unused()
        return matrix.tobytes()

    def _call_code(self, genomes: Genomes, generation: int) -> Population:
        return evaluate_batch(self._code, self._definition, genomes, self._settings, generation)

    def _unpack_population(self, calls: Calls, data: bytes) -> Population:
        if self._column_shapes is None:
            empty_columns = self._call_code(calls.genomes[:0], calls.generation).columns
            self._column_shapes = {name: column.shape[1:] for name, column in empty_columns.items()}
        matrix = np.frombuffer(data).reshape(len(calls.genomes), -1)
        values, columns, start = matrix[:, 0].copy(), {}, 1
        for name, shape in self._column_shapes.items():
            stop = start + math.prod(shape)
            columns[name], start = matrix[:, start:stop].reshape(-1, *shape).copy(), stop
        return Population(calls.genomes, values, values, columns)


def _pack_population(population: Population) -> Floats:
    """Return a row for each individual of `population`: its value, and then its columns."""
    if not population.columns:
        return population.values[:, None]
    return np.column_stack([population.values, *population.columns.values()])


def _split_rows(matrix: NDArray[Any]) -> list[Any]:
    """Return the bytes of each row of `matrix`."""
    rows: list[bytes] = np.frombuffer(np.ascontiguousarray(matrix), f"V{matrix[0].nbytes}").tolist()
    return rows
