"""The baseline: the classic GA in hand-vectorised NumPy."""

import time

import numpy as np
from numpy.typing import NDArray

from benchmarks.workloads import BOUND, Workload


def measure_throughput(workload: Workload, seconds: float) -> float:
    rng = np.random.default_rng(1)
    size, length = workload.population, workload.length
    rows, positions = np.arange(size), np.arange(length, dtype=np.int16)
    genomes, cost = workload.create_initial_population(), workload.create_cost_function()

    def draw_segments(count: int) -> tuple[NDArray, NDArray]:
        cuts = np.sort(rng.integers(0, length + 1, (count, 2), np.int16), axis=1)
        return cuts[:, :1], cuts[:, 1:]

    costs, generations, started = cost(genomes), 0, time.perf_counter()
    while time.perf_counter() - started < seconds:
        entrants = rng.integers(0, size, (size, 3))
        parents = entrants[rows, costs[entrants].argmin(axis=1)]
        children, mates = genomes[parents], genomes[parents[rows ^ 1]]
        crossed = rng.random((size, 1)) < 0.8
        if workload.kind == "tsp":
            start, stop = draw_segments(size)
            kept = ((positions >= start) & (positions < stop)) | ~crossed
            offsets = rows[:, None] * length
            is_used = np.empty(size * length, bool)
            is_used[children + offsets] = kept
            children[~kept] = mates[~is_used[mates + offsets]]
            mutants = np.flatnonzero(rng.random(size) < 0.2)
            start, stop = draw_segments(len(mutants))
            order = np.where(
                (positions >= start) & (positions < stop), start + stop - 1 - positions, positions
            )
            children[mutants] = np.take_along_axis(children[mutants], order, axis=1)
        else:
            sites = rng.integers(0, size * length, rng.binomial(size * length, 1 / length))
            if workload.kind == "onemax":
                start, stop = draw_segments(size)
                np.copyto(children, mates, where=(positions >= start) & (positions < stop) & crossed)
                children.ravel()[sites] ^= 1
            else:
                children = np.where((rng.random((size, length)) < 0.5) & crossed, mates, children)
                children.ravel()[sites] += rng.normal(0, 1, len(sites))
                children.clip(-BOUND, BOUND, out=children)
        children[0] = genomes[costs.argmin()]
        genomes, costs = children, cost(children)
        generations += 1
    return generations * size / (time.perf_counter() - started)
