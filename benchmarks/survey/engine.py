"""Every preset and every algorithm, in this process: what a run costs before and between its frames."""

import sys
from collections.abc import Iterator

from pydantic import ValidationError

from app.algorithms import ALGORITHMS
from app.config import RunConfig, list_compatible_algorithms
from app.core.problem import Json
from app.engine import serialization
from app.engine.loop import SliceBudget, advance_run
from app.engine.simulated_ratings import add_simulated_ratings
from app.problems import PROBLEMS
from benchmarks.survey.sizes import SCALED_SETTINGS, build_problem_settings
from benchmarks.survey.timing import Timing, time_call

PROBLEM_SIZES, POPULATION_SIZES = (43, 870), (46, 930)
_ALGORITHM_PROBLEM_SIZE = 43
_BUDGET_SECONDS = {"config and scene": 0.1, "first slice": 0.2, "generation": 0.1, "frame": 0.01}
_SLICE_SECONDS, _MAX_GENERATIONS = 0.02, 20


def time_stages(request: Json) -> list[float]:
    """Return the processor seconds of each stage in `_BUDGET_SECONDS` for the config `request`."""

    def build_config() -> RunConfig:
        config = RunConfig.model_validate(request | {"seed": 1, "stop": {}})
        serialization.encode_json(serialization.serialize_scene(config))
        return config

    config_seconds, config = time_call(build_config)
    config = add_simulated_ratings(config, _MAX_GENERATIONS)
    first_seconds, first = time_call(lambda: advance_run(config, None, SliceBudget(1, _SLICE_SECONDS)))
    state = (
        advance_run(config, first.state, SliceBudget(1)).state if first.state.pending_count else first.state
    )
    budget = SliceBudget(_MAX_GENERATIONS, _SLICE_SECONDS)
    slice_seconds, result = time_call(lambda: advance_run(config, state, budget))
    frame_seconds, _ = time_call(
        lambda: serialization.encode_json(serialization.serialize_frame(config.problem, result.state, 0))
    )
    return [config_seconds, first_seconds, slice_seconds / max(len(result.records), 1), frame_seconds]


def compare_sizes(name: str, small: Json, large: Json, size_ratio: float) -> Iterator[Timing]:
    """Yield the timings of the configs `small` and `large`, or report on stderr that one is invalid."""
    try:
        time_stages(small)  # Loads the kernels.
        small_times, large_times = time_stages(small), time_stages(large)
    except ValidationError as error:
        print(f"Not timed: {name}: {error.errors()[0]['msg']}", file=sys.stderr)
        return
    if any(seconds > budget for seconds, budget in zip(large_times, _BUDGET_SECONDS.values(), strict=True)):
        large_times = list(map(min, large_times, time_stages(large), strict=True))  # It may have loaded more.
    for (stage, budget), *times in zip(_BUDGET_SECONDS.items(), small_times, large_times, strict=True):
        yield Timing(f"{name}: {stage}", times[0], times[1], budget, size_ratio)


def measure_presets() -> Iterator[Timing]:
    """Time each preset at `PROBLEM_SIZES` or, if its problem has no size, with ten times its population."""
    for kind, problem in PROBLEMS.kinds.items():
        for preset in problem.presets:
            small, large = (
                {"problem": build_problem_settings(kind, size), "preset": preset.name}
                for size in PROBLEM_SIZES
            )
            size_ratio = PROBLEM_SIZES[1] / PROBLEM_SIZES[0]
            if kind not in SCALED_SETTINGS:
                population = getattr(RunConfig.model_validate(small).algorithm, "population", None)
                size_ratio = 10 if population and not problem.subjective else 1
                large |= {"algorithm": {"population": 10 * (population or 0)}} if size_ratio > 1 else {}
            yield from compare_sizes(f"`{kind}`, preset `{preset.name}`", small, large, size_ratio)


def measure_algorithms() -> Iterator[Timing]:
    """Time each algorithm on each genome type, at `POPULATION_SIZES` or, if it has none, at `PROBLEM_SIZES`."""
    problem_kinds: dict[tuple[str, str], str] = {}
    for kind in sorted(PROBLEMS.kinds, key=lambda kind: [*SCALED_SETTINGS, kind].index(kind)):
        if not (problem := PROBLEMS.kinds[kind]()).subjective:
            for algorithm in list_compatible_algorithms(problem):
                problem_kinds.setdefault((algorithm, problem.genome.kind), kind)
    for (algorithm, _), kind in problem_kinds.items():
        if ALGORITHMS.kinds[algorithm].is_external:
            continue
        has_population = "population" in ALGORITHMS.kinds[algorithm].model_fields
        sizes = POPULATION_SIZES if has_population else PROBLEM_SIZES
        small, large = (
            {
                "problem": build_problem_settings(kind, _ALGORITHM_PROBLEM_SIZE if has_population else size),
                "algorithm": {"kind": algorithm} | ({"population": size} if has_population else {}),
            }
            for size in sizes
        )
        yield from compare_sizes(f"`{algorithm}` on `{kind}`", small, large, sizes[1] / sizes[0])
