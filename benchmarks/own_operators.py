"""The cost of calling users' operators through the engine, against a bare Python loop over the same functions."""

from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import numpy as np

from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
from app.own import algorithm, crossover, mutation
from app.own.registry import register_declaration
from benchmarks.harness import print_table

LENGTH, CHILD_COUNT, REPEATS = 100, 20_000, 5


@crossover
def one_cut(parent_a: Any, parent_b: Any, rng: np.random.Generator) -> Any:
    cut = rng.integers(1, LENGTH)
    return np.concatenate((parent_a[:cut], parent_b[cut:])), np.concatenate((parent_b[:cut], parent_a[cut:]))


@mutation
def flip_one(genes: Any, rng: np.random.Generator) -> Any:
    genes[rng.integers(LENGTH)] ^= 1
    return genes


@algorithm
class OnePlusLambda:
    def __init__(self, genome: Any, rng: np.random.Generator, size: int = 100) -> None:
        self.parent, self.size = rng.integers(2, size=LENGTH), size

    def ask(self, rng: np.random.Generator) -> Any:
        return self.parent ^ (rng.random((self.size, LENGTH)) < 1 / LENGTH)

    def tell(self, genomes: Any, values: Any) -> None:
        self.parent = genomes[values.argmax()]


def run_bare_operators(size: int) -> None:
    """Run a genetic algorithm with vectorised tournaments and fitness, and no checks, statistics or history."""
    rng = np.random.default_rng(1)
    genomes = rng.integers(2, size=(size, LENGTH))
    for _ in range(CHILD_COUNT // size):
        fitness, (first, second) = genomes.sum(axis=1), rng.integers(size, size=(2, size))
        parents = genomes[np.where(fitness[first] > fitness[second], first, second)]
        pairs = zip(parents[::2], parents[1::2], strict=True)
        genomes = np.array([flip_one(child, rng) for pair in pairs for child in one_cut(*pair, rng)])


def run_bare_algorithm(size: int) -> None:
    search = OnePlusLambda(None, rng := np.random.default_rng(1), size)
    for _ in range(CHILD_COUNT // size):
        search.tell(genomes := search.ask(rng), genomes.sum(axis=1))


def prepare_run(size: int, settings: dict[str, Any]) -> Callable[[], object]:
    stop = {"generations": CHILD_COUNT // size}
    config = {"problem": {"kind": "onemax", "length": LENGTH}, "algorithm": settings, "seed": 1, "stop": stop}
    return partial(advance_run, RunConfig.model_validate(config), None, SliceBudget())


def compare_times(name: str, size: int, *runs: Callable[[], object]) -> list[object]:
    """Return a table row with the least processor time per child of both `runs`, which are interleaved."""
    times = np.empty((REPEATS, len(runs)))
    for repeat, index in np.ndindex(times.shape):
        start = process_time()
        runs[index]()
        times[repeat, index] = (process_time() - start) / CHILD_COUNT * 1e6
    bare, engine = times.min(axis=0)
    return [name, size, f"{bare:.2f}", f"{engine:.2f}", f"{engine / bare:.2f}"]


def main() -> None:
    operators = {
        "crossover": register_declaration(one_cut) | {"rate": 1},
        "mutation": register_declaration(flip_one),
    }
    search, rows = register_declaration(OnePlusLambda), []
    for size in (20, 100, 1000):
        engine = prepare_run(size, operators | {"population": size})
        rows.append(compare_times("Crossover and mutation", size, partial(run_bare_operators, size), engine))
        engine = prepare_run(size, search | {"size": size})
        rows.append(compare_times("Ask and tell", size, partial(run_bare_algorithm, size), engine))
    print_table(
        ["Code", "Population", "Bare loop, µs a child", "Evoscope, µs a child", "Ratio"], sorted(rows)
    )


if __name__ == "__main__":
    main()
