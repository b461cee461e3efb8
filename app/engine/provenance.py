"""The identity of the engine that computed a run or an experiment."""

import platform
from functools import cache
from importlib.metadata import version
from typing import Annotated, TypedDict

from llvmlite.binding import get_host_cpu_name
from pydantic import Field

# Increment it with every change that can alter the genomes or values of an existing config. tests/pinned checks that.
RESULTS_VERSION = 2

_LIBRARIES = ("numpy", "numba", "llvmlite", "scipy", "pymunk")
_Label = Annotated[str, Field(max_length=100)]


class Engine(TypedDict):
    """The software and processor that computed results. `results_version` changes whenever results can."""

    release: _Label
    results_version: Annotated[int, Field(ge=1, lt=2**31)]
    libraries: Annotated[dict[_Label, _Label], Field(max_length=50)]
    cpu: _Label | None


class EngineChange(TypedDict):
    """A change of engine. `start` is its first generation or, in an experiment, the finished trial count."""

    start: Annotated[int, Field(ge=0, lt=2**62)]
    engine: Engine


@cache
def get_current_engine() -> Engine:
    return {
        "release": version("evoscope"),
        "results_version": RESULTS_VERSION,
        "libraries": {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        "cpu": f"{platform.machine()} {get_host_cpu_name()}",
    }


def get_unrecorded_engine() -> Engine:
    """Return the engine of a run or an experiment that names none: only release 0.1.0 stored those."""
    return {"release": "0.1.0", "results_version": 1, "libraries": {}, "cpu": None}


def has_current_results(engine: Engine) -> bool:
    return engine["results_version"] == RESULTS_VERSION


def get_engine_at(first: Engine, changes: list[EngineChange], position: int) -> Engine:
    """Return the engine in force at `position`, given the `first` one and the later `changes`."""
    return next((change["engine"] for change in reversed(changes) if change["start"] <= position), first)


def append_current_engine(first: Engine, changes: list[EngineChange], start: int) -> list[EngineChange]:
    """Return `changes`, with this server's engine from `start` on unless it is already in force there."""
    current = get_current_engine()
    if get_engine_at(first, changes, start) == current:
        return changes
    return [*changes, {"start": start, "engine": current}]


def describe_difference(old: Engine, new: Engine) -> str:
    """Return what differs, as in "results version 1 → 2, numba 0.68.0 → 0.69.0". Unrecorded fields are skipped."""
    before, after = _flatten_engine(old), _flatten_engine(new)
    return ", ".join(
        f"{name} {value} → {after[name]}"
        for name, value in before.items()
        if value is not None and after.get(name) not in (None, value)
    )


def describe_history(first: Engine, changes: list[EngineChange], unit: str) -> str | None:
    """Return a notice if results come from a results version other than this server's, and otherwise None.

    `first` and `changes` are the engines, and `unit` names what a change's `start` counts.
    """
    engines, current = [first, *(change["engine"] for change in changes)], get_current_engine()
    sentences = [
        f"The engine changed at {unit} {change['start']:,}: {describe_difference(before, change['engine'])}."
        for before, change in zip(engines, changes, strict=False)
        if before["results_version"] != change["engine"]["results_version"]
    ]
    if not has_current_results(engines[-1]):
        sentences.append(
            f"The engine has changed since this was computed: {describe_difference(engines[-1], current)}."
        )
    if not sentences:
        return None
    return " ".join(
        [*sentences, "The stored results stand, but the same settings and seed may now give others."]
    )


def explain_mismatch(engine: Engine) -> str:
    """Return a sentence on why results that `engine` computed come out differently on this server."""
    if difference := describe_difference(engine, get_current_engine()):
        return f"The engine has changed since it was computed: {difference}."
    return "Its recorded engine is this server's, so the code of an operator or of the problem gives other results."


def _flatten_engine(engine: Engine) -> dict[str, object]:
    versions = {"release": engine["release"], "results version": engine["results_version"]}
    return {**versions, **engine["libraries"], "CPU": engine["cpu"]}
