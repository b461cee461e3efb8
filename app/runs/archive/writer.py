"""The run file: a zip of one JSON document and `.npy` arrays. docs/reference/file-formats.md has the format."""

import io
from importlib.metadata import version
from typing import IO, Annotated, Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import AwareDatetime, BaseModel, Field

from app.algorithms.base import Algorithm
from app.analysis.statistics import Records
from app.config import RunConfig
from app.core.feasibility import export_violations
from app.core.objectives import OBJECTIVES, REFERENCE_POINT
from app.core.problem import Json
from app.core.state import State
from app.engine.provenance import Engine, EngineChange, get_unrecorded_engine
from app.engine.serialization import encode_json
from app.own.registry import PROBLEM_FILES
from app.runs.models import TERMINAL_STATUSES, Run

FORMAT, VERSION, MANIFEST = "evoscope-run", 2, "run.json"
MAX_SNAPSHOT_COUNT = 32
MAX_EARLIER_BYTES = 32 * 2**20  # Of all the snapshots before the last, unpacked.
_CHUNK_GENERATIONS = 2**16

Count = Annotated[int, Field(ge=0, lt=2**62)]


class Snapshot(BaseModel):
    """Metadata of a stored population that the history does not contain."""

    generation: Count
    moves: Count
    seconds: float = Field(ge=0, le=1e12)
    best_generation: Count
    # Only if the best is infeasible, since the history then lacks it. Null is undefined.
    infeasible_best: tuple[float | None, Annotated[float, Field(gt=0)] | None] | None = (
        None  # Value and violation.
    )


class Manifest(BaseModel):
    created: AwareDatetime
    status: Literal["finished", "cancelled", "failed"]
    stop_reason: str | None = Field(pattern=r"^[a-z_]{1,40}$")
    error: str | None = Field(max_length=2000)
    config: Json
    declarations: Json = {}  # Of the users' code in `config`.
    snapshots: list[Snapshot] = Field(min_length=1, max_length=MAX_SNAPSHOT_COUNT)
    engine: Engine = Field(default_factory=get_unrecorded_engine)
    engine_changes: list[EngineChange] = Field([], max_length=1000)


def get_max_snapshot_bytes(config: RunConfig) -> int:
    """Return an upper bound on the unpacked size of the populations in one snapshot of a run with `config`."""
    algorithms = [phase.algorithm for phase in config.phases]
    # Each individual, in up to two populations, also has a value and a fitness. A single one may have violations.
    return max(a.estimate_state_bytes(config.problem) + 32 * a.get_max_genome_count() for a in algorithms)


def select_snapshots(generations: list[int], config: RunConfig) -> list[int]:
    """Return the last of the stored `generations` and as many others as the file takes, evenly spread."""
    count = min(MAX_SNAPSHOT_COUNT, 1 + MAX_EARLIER_BYTES // get_max_snapshot_bytes(config))
    if len(generations) <= count:
        return generations
    targets = np.linspace(generations[-1], 0, count)
    return sorted({min(generations, key=lambda generation: abs(generation - target)) for target in targets})


class ArchiveWriter:
    """Writes history and snapshots incrementally, so that memory use stays bounded."""

    def __init__(self, file: IO[bytes], algorithm: Algorithm) -> None:
        self._algorithm = algorithm
        self._zip = ZipFile(file, "w", ZIP_DEFLATED)
        self._snapshots: list[Json] = []

    def add_history(self, records: Records) -> None:
        for chunk in np.split(records, range(_CHUNK_GENERATIONS, len(records), _CHUNK_GENERATIONS)):
            self._write_array(f"history/{chunk['generation'][0]}", chunk)

    def add_snapshot(self, state: State, seconds: float) -> None:
        population, best = state.population, state.best
        arrays = {name: getattr(population, name) for name in ("genomes", "values", "fitness")}
        arrays |= export_violations(population) | self._algorithm.export_auxiliary_state(state)
        arrays["objectives"] = population.columns.get(OBJECTIVES)
        arrays["reference_point"] = state.auxiliary_state.get(REFERENCE_POINT)
        for name, array in (arrays | {"best": best.genes, "chronicle": state.observation_log}).items():
            if array is not None:
                self._write_array(f"snapshots/{state.generation}/{name}", array)
        snapshot = Snapshot(
            generation=state.generation, moves=state.moves, seconds=seconds, best_generation=best.generation
        )
        if best.violation:
            snapshot.infeasible_best = best.value, best.violation
        self._snapshots.append(snapshot.model_dump(exclude_none=True))

    def finish_archive(self, run: Run) -> None:
        """Write the manifest of `run` and close the archive. A run that has not ended is saved as cancelled."""
        has_ended = run.status in TERMINAL_STATUSES
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "release": version("evoscope"),
            "created": run.created,
            "status": run.status if has_ended else "cancelled",
            "stop_reason": run.stop_reason,
            "error": run.error[:2000] if has_ended and run.error else None,
            "config": {"problem": orjson.Fragment(run.problem)} | run.config,
            "declarations": PROBLEM_FILES.export_declarations(
                {"problem": orjson.loads(run.problem)} | run.config
            ),
            "snapshots": self._snapshots,
            "metrics": run.metrics,
            "engine": run.engine,
            "engine_changes": run.engine_changes,
        }
        self._zip.writestr(MANIFEST, encode_json(manifest))
        self._zip.close()

    def _write_array(self, name: str, array: NDArray[Any]) -> None:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        self._zip.writestr(f"{name}.npy", buffer.getvalue())
