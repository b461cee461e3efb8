"""The recordings of showcase runs, which ship with the package so that a card needs no kernel."""

import hashlib
from pathlib import Path
from typing import TypedDict

import orjson

from app.config import RunConfig
from app.core.problem import Json, Problem
from app.engine.provenance import RESULTS_VERSION
from app.engine.serialization import encode_json
from app.gallery.showcase import build_showcase_config
from app.jit.signatures import Signature

RECORDING_DIRECTORY = Path(__file__).with_name("recordings")
_DEFAULT_PACE = 50  # Generations a second, for a showcase that runs at maximum speed.


class Recording(TypedDict):
    run_hash: str  # The result of `compute_run_hash`.
    first_frame_kernels: list[Signature]
    step_kernels: list[Signature]  # Those that the next generations need too.
    frame: Json  # The poster.


def read_recording(kind: str) -> Recording | None:
    """Return the recording of the built-in problem `kind`, or None if it has none yet."""
    path = RECORDING_DIRECTORY / f"{kind}.json"
    recording: Recording | None = orjson.loads(path.read_bytes()) if path.exists() else None
    return recording


def get_poster_generation(problem: type[Problem]) -> int:
    return int((build_showcase_config(problem)["pace"] or _DEFAULT_PACE) * problem.poster_seconds)


def compute_run_hash(problem: type[Problem]) -> str:
    """Hash what determines the population on the poster of `problem`."""
    config = RunConfig.model_validate(build_showcase_config(problem) | {"seed": 1})
    inputs = [RESULTS_VERSION, get_poster_generation(problem), config.to_json()]
    return hashlib.sha256(encode_json(inputs)).hexdigest()[:16]
