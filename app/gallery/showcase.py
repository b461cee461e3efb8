"""The gallery's problems, and the run that each card starts."""

from app.config import RunConfig
from app.core.problem import GROUPS, Json, Preset, Problem
from app.engine import serialization
from app.engine.loop import SliceBudget, advance_run
from app.engine.simulated_ratings import add_simulated_ratings
from app.own.adapter import GROUP
from app.problems import PROBLEMS


def list_gallery_problems() -> list[type[Problem]]:
    groups = (GROUP, *GROUPS)
    return sorted(PROBLEMS.kinds.values(), key=lambda problem: (groups.index(problem.group), problem.rank))


def build_preset_config(problem: type[Problem], preset: Preset) -> Json:
    return {
        "problem": {"kind": problem.model_fields["kind"].default},
        "preset": preset.name,
        "pace": preset.pace,
    }


def build_showcase_config(problem: type[Problem]) -> Json:
    return next(
        build_preset_config(problem, preset)
        for preset in problem.presets
        if preset.name == problem.gallery_preset
    )


def run_sample(request: Json, generation_count: int) -> Json:
    """Run the config `request` with a fixed seed for up to `generation_count` generations. Return its last frame.

    It makes the calls of a watched run, and so needs the same kernels.
    """
    config = add_simulated_ratings(RunConfig.model_validate(request | {"seed": 1}), generation_count)
    result = advance_run(config, None, SliceBudget(1))
    if generation_count:
        result = advance_run(config, result.state, SliceBudget(generation_count))
    serialization.serialize_best_solution(config.problem, result.state)
    return serialization.serialize_frame(config.problem, result.state, 0.0)
