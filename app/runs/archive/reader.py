"""Parsing and validation of untrusted run files."""

import math
from collections.abc import Iterator
from dataclasses import fields
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import orjson

from app.analysis.statistics import STATISTIC_COLUMNS, Records, conform_records, get_record_dtype
from app.config import RunConfig
from app.config.stored import parse_config
from app.core.errors import FieldValidationError, SizeLimitError, prefix_field_path
from app.core.feasibility import VIOLATION
from app.core.objectives import OBJECTIVES, REFERENCE_POINT
from app.core.observation_log import MAX_ENTRIES
from app.core.state import BestIndividual, State, Statistics
from app.engine.metrics import describe_metrics
from app.formula.migration import migrate_problem
from app.own.registry import PROBLEM_FILES
from app.runs.archive.members import SnapshotReader, load_array, read_member, translate_errors
from app.runs.archive.writer import (
    FORMAT,
    MANIFEST,
    MAX_EARLIER_BYTES,
    VERSION,
    Manifest,
    Snapshot,
    get_max_snapshot_bytes,
)
from app.settings import Settings

_MAX_MEMBER_COUNT = 50_000
_MAX_MEMBER_BYTES = 64 * 2**20  # Per history chunk, and for all snapshot data except populations.
_MANIFEST_FACTOR = 4  # A resolved config with its edits can be longer than any one request.
_MAX_RECORD_BYTES = 256
_INVALID_ARCHIVE_MESSAGE = "This is not a run exported from Evoscope (.evoscope), or it is cut short"


def get_max_file_bytes(settings: Settings) -> int:
    """Return an upper bound on the size of a file that a server with `settings` exports."""
    snapshot_bytes = 24 * settings.max_genes + MAX_EARLIER_BYTES + _MAX_MEMBER_BYTES
    return (
        (settings.limit + 1) * _MAX_RECORD_BYTES + snapshot_bytes + _MANIFEST_FACTOR * settings.max_body_bytes
    )


class ArchiveReader:
    """The constructor reads only the manifest, so that quotas can be checked before arrays are unpacked.

    The config bounds the array sizes. Exhaust `read_history` before calling `read_states`.
    """

    def __init__(self, file: IO[bytes], settings: Settings) -> None:
        with translate_errors(_INVALID_ARCHIVE_MESSAGE):
            self._zip = ZipFile(file)
            self._check_members(_MANIFEST_FACTOR * settings.max_body_bytes)
            document = orjson.loads(read_member(self._zip, MANIFEST))
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise FieldValidationError("", _INVALID_ARCHIVE_MESSAGE)
        if document.get("version") not in range(1, VERSION + 1):
            raise FieldValidationError(
                "", f"This Evoscope reads the format up to version {VERSION}. Upgrade to open the file"
            )
        with prefix_field_path(MANIFEST):
            self.manifest = Manifest.model_validate(document)
            if document["version"] == 1:
                self.manifest.config["problem"] = migrate_problem(self.manifest.config.get("problem"))
            PROBLEM_FILES.import_declarations(self.manifest.config, self.manifest.declarations)
            self.config = parse_archived_config(self.manifest.config)
        generations = [snapshot.generation for snapshot in self.manifest.snapshots]
        if generations != sorted(set(generations)):
            raise FieldValidationError(
                f"{MANIFEST}.snapshots", f"Snapshots must be in rising order of generation, got {generations}"
            )
        if generations[-1] > settings.limit:
            limit = f"{settings.limit:,} generations (EVOSCOPE_LIMIT)"
            raise SizeLimitError("", f"The run is longer than this server's limit of {limit}")
        self._metric_names = [metric["name"] for metric in describe_metrics(self.config)]
        self._snapshot_records: dict[int, np.void] = {}

    def read_history(self) -> Iterator[Records]:
        """Yield the history in chunks, so that memory use stays bounded."""
        start, stop = 0, self.manifest.snapshots[-1].generation + 1
        while start < stop:
            records = self._read_records(f"history/{start}")
            end = start + len(records)
            if end > stop or not np.array_equal(records["generation"], np.arange(start, end)):
                raise FieldValidationError(
                    "", "The file's history does not list each generation once, in order"
                )
            for snapshot in self.manifest.snapshots:
                if start <= snapshot.generation < end:
                    self._snapshot_records[snapshot.generation] = records[snapshot.generation - start].copy()
            yield records
            start = end

    def read_states(self) -> list[State]:
        """Return a state per snapshot. They lack most auxiliary state, so they cannot be advanced."""
        members = [member for member in self._zip.infolist() if member.filename.startswith("snapshots/")]
        max_bytes = get_max_snapshot_bytes(self.config) + MAX_EARLIER_BYTES + _MAX_MEMBER_BYTES
        _check_unpacked_size("snapshots/", sum(member.file_size for member in members), max_bytes)
        return [self._read_state(snapshot) for snapshot in self.manifest.snapshots]

    def _check_members(self, max_manifest_bytes: int) -> None:
        members = self._zip.infolist()
        if len(members) > _MAX_MEMBER_COUNT or {m.compress_type for m in members} - {
            ZIP_STORED,
            ZIP_DEFLATED,
        }:
            raise FieldValidationError("", _INVALID_ARCHIVE_MESSAGE)
        _check_unpacked_size(MANIFEST, self._zip.getinfo(MANIFEST).file_size, max_manifest_bytes)
        for member in members:
            if member.filename.startswith("history/"):
                _check_unpacked_size(member.filename, member.file_size, _MAX_MEMBER_BYTES)

    def _read_records(self, name: str) -> Records:
        """Return the history chunk `name`. Hash and metric columns are optional; unknown columns are dropped."""
        records, dtype = load_array(self._zip, name), get_record_dtype(self._metric_names)
        columns = set(records.dtype.names or ())
        has_types = all(records.dtype[column] == dtype[column] for column in columns & set(dtype.names or ()))
        if not (has_types and columns >= set(STATISTIC_COLUMNS) and records.ndim == 1 and records.size):
            raise FieldValidationError(
                "",
                f"The file's {name}.npy has the wrong type or shape: expected a non-empty 1-D array of history "
                f"records, got {str(records.dtype)[:40]} with shape {records.shape}",
            )
        return conform_records(records, dtype)

    def _read_state(self, snapshot: Snapshot) -> State:
        problem, record = self.config.problem, self._snapshot_records[snapshot.generation]
        max_genome_count = max(phase.algorithm.get_max_genome_count() for phase in self.config.phases)
        source = SnapshotReader(self._zip, f"snapshots/{snapshot.generation}", max_genome_count)
        population = source.read_population("", problem.genome)
        if problem.constrained:
            violations = source.read_array("violations", np.float64, len(population))
            population = population.with_columns({VIOLATION: np.where(violations >= 0, violations, math.inf)})
        auxiliary_state = self.config.algorithm.import_auxiliary_state(problem, source)
        if space := problem.objective_space:
            objectives = source.read_array("objectives", np.float64, len(population), len(space.names))
            is_defined = np.isfinite(objectives).all(axis=1, keepdims=True)
            population = population.with_columns({OBJECTIVES: np.where(is_defined, objectives, math.nan)})
            if source.has_array("reference_point"):
                auxiliary_state[REFERENCE_POINT] = source.read_array(
                    "reference_point", np.float64, len(space.names)
                )
        best_genes = source.read_array("best", problem.genome.dtype, problem.genome.length)
        source.check_genomes("best", best_genes[None], problem.genome)
        observation_log = None
        if source.has_array("chronicle"):
            any_length = range(1, _MAX_MEMBER_BYTES)
            observation_log = source.read_array("chronicle", np.float64, any_length, any_length)[:MAX_ENTRIES]
        best = BestIndividual(best_genes, record["best_ever"].item(), snapshot.best_generation)
        if snapshot.infeasible_best:
            value, violation = snapshot.infeasible_best
            best.value, best.violation = math.nan if value is None else value, violation or math.inf
        statistics = Statistics(*(record[field.name].item() for field in fields(Statistics)))
        return State(
            generation=snapshot.generation,
            population=population,
            auxiliary_state=auxiliary_state,
            evaluations=record["evaluations"].item(),
            moves=snapshot.moves,
            statistics=statistics,
            best=best,
            best_mean=statistics.mean,
            steady_mean=statistics.mean,
            steady_since=snapshot.generation,
            observation_log=observation_log,
            metrics={name: record[name].item() for name in self._metric_names},
        )


def _check_unpacked_size(name: str, byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        raise SizeLimitError(
            "", f"Unpacked, the file's {name} has {byte_count:,} bytes; the limit is {max_bytes:,}"
        )


def parse_archived_config(raw_config: dict[str, Any]) -> RunConfig:
    preset = raw_config.get("preset")
    with prefix_field_path("config"):
        return parse_config(
            raw_config.get("problem"),
            raw_config | {"preset": preset[:100] if isinstance(preset, str) else None},
        )
