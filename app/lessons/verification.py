"""Runs lesson steps in this process to verify their claims."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from app.config import RunConfig
from app.core.problem import Json
from app.engine import serialization
from app.engine.loop import SliceBudget, advance_run
from app.engine.simulated_ratings import add_simulated_ratings
from app.lessons.catalog import load_lesson
from app.lessons.facts import Facts, compute_run_facts
from app.lessons.lesson import Step

# Both limits exceed what a lecture has time for.
_MAX_GENERATIONS = 100_000
_MAX_RATING_ROUNDS = 50


def verify_lessons(files: list[Path], seed_count: int, write_line: Callable[[str], None]) -> bool:
    """Return whether all `files` parse and every claim holds on its own seed.

    Each claim is evaluated on `seed_count` seeds, and the counts are passed to `write_line`.
    """
    all_passed = True
    for file in files:
        entry = load_lesson(file)
        write_line(entry.lesson.title if entry.lesson else str(entry.error))
        all_passed &= entry.lesson is not None
        for number, step in enumerate(entry.lesson.steps if entry.lesson else [], 1):
            if step.claim:
                attempt_count = seed_count if step.scene.configs else 1
                results = [evaluate_step(step, seed_offset)["holds"] for seed_offset in range(attempt_count)]
                default_seed_result = "holds" if results[0] else "FAILS"
                write_line(
                    f"{number:>3} {step.title}: {default_seed_result} on its own seed; "
                    f"true on {sum(results)} of {attempt_count}"
                )
                all_passed &= results[0]
    return all_passed


def evaluate_step(step: Step, seed_offset: int = 0) -> Json:
    """Return the outcome of `step`, with `seed_offset` added to the seed of each of its runs."""
    if step.scene.figure and not step.scene.configs:
        return step.compute_outcome([asyncio.run(step.scene.figure.compute_facts(_run_task_inline))])
    return step.compute_outcome(
        [
            run_and_collect_facts(config.with_fields(seed=config.seed + seed_offset), step.uses_picture)
            for config in step.scene.configs
        ]
    )


def run_and_collect_facts(config: RunConfig, with_picture: bool) -> Facts:
    config = add_simulated_ratings(
        config, min(config.stop.generations or _MAX_RATING_ROUNDS, _MAX_RATING_ROUNDS)
    )
    problem, run = config.problem, advance_run(config, None, SliceBudget(max_generation=_MAX_GENERATIONS))
    best = serialization.serialize_best_value(problem, run.state) | serialization.serialize_best_solution(
        problem, run.state
    )
    facts = compute_run_facts(run.records, problem.sign, run.stop_reason, best)
    return facts | {"picture": problem.build_frame_data(run.state)} if with_picture else facts


async def _run_task_inline(task: Callable[..., Any], *args: Any) -> Any:
    return task(*args)
