"""The experiment file: a zip of a JSON manifest and each variant's trials. See docs/reference/file-formats.md."""

import math
from dataclasses import replace
from importlib.metadata import version
from typing import IO, Annotated, Any, Literal, Self
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import orjson
from pydantic import AwareDatetime, BaseModel, Field, model_validator

from app.analysis.experiments.comparison import ComparisonMeasure
from app.analysis.experiments.curves import extend_curve
from app.analysis.experiments.improvements import IMPROVEMENT_DTYPE, serialize_trial_details
from app.analysis.experiments.trials import Trial
from app.config import Name, Seed
from app.core.component import Gene
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.core.stop import MAX_GENERATIONS
from app.engine.provenance import Engine, EngineChange
from app.engine.serialization import encode_json
from app.experiments.design import MAX_SWEEP_AXES, ComposedName, VariantName
from app.experiments.models import Setup, Summary
from app.experiments.search import MAX_CANDIDATES, Search
from app.experiments.sweep import Axis
from app.own.registry import PROBLEM_FILES

FORMAT, VERSION, MANIFEST = "evoscope-experiment", 1, "experiment.json"

Count = Annotated[int, Field(ge=0, lt=2**53)]
Generation = Annotated[int, Field(ge=0, le=MAX_GENERATIONS)]
Seconds = Annotated[float, Field(ge=0, le=1e12)]


class ArchivedVariant(BaseModel):
    name: ComposedName
    config: Json
    declarations: Json = {}  # Of the users' code in `config`.


class ArchivedSearch(BaseModel):
    request: Search
    values: list[list[Any]] = Field(min_length=1, max_length=MAX_CANDIDATES, fail_fast=True)


class Manifest(BaseModel):
    created: AwareDatetime
    name: Name | None
    study: Name | None
    status: Literal["finished", "cancelled", "failed"]
    error: str | None = Field(max_length=2000)
    repeats: int = Field(ge=1, le=10**9)
    seed: Seed
    seconds: Seconds
    engine: Engine
    engine_changes: list[EngineChange] = Field(max_length=1000)
    measure: ComparisonMeasure
    sweep: list[Axis] | None = Field(min_length=1, max_length=MAX_SWEEP_AXES)
    suite: list[VariantName] | None = Field(min_length=2, max_length=10_000)
    configurations: list[ComposedName] | None = Field(min_length=1, max_length=10_000)
    search: ArchivedSearch | None
    variants: list[ArchivedVariant] = Field(min_length=1, max_length=100_000, fail_fast=True)

    @model_validator(mode="after")
    def _check_layout(self) -> Self:
        variant_names = [variant.name for variant in self.variants]
        names = self.configurations or variant_names
        expected_count = len(names)
        if self.search:
            expected_count = len(self.search.values) + 1
        elif self.sweep:
            expected_count = math.prod(len(axis.values) for axis in self.sweep)
        rules = {
            "configurations": (self.suite is None) == (self.configurations is None),
            "variants": len(names) == expected_count
            and len(variant_names) == len(names) * len(self.suite or [""]),
            "search": not self.search
            or (not self.sweep and {*map(len, self.search.values)} == {len(self.search.request.settings)}),
        }
        for field, holds in rules.items():
            if not holds:
                raise FieldValidationError(field, f"{field} does not match the experiment's other fields")
        if any(len(set(items)) < len(items) for items in (variant_names, names, self.suite or [])):
            raise FieldValidationError("variants", "Names of variants and of problems must be unique")
        return self


class ArchivedBest(BaseModel):
    genome: list[Gene] = Field(fail_fast=True)
    front: list[list[float]] | None = Field(None, fail_fast=True)


class ArchivedCurve(BaseModel):
    generation: list[Generation] | None = Field(fail_fast=True)
    evaluations: list[Count] = Field(min_length=1, fail_fast=True)
    value: list[float | None] = Field(fail_fast=True)

    def to_records(self) -> np.ndarray:
        """Return the curve as `IMPROVEMENT_DTYPE`. Raise `FieldValidationError` unless its rows are in order."""
        generations = range(len(self.value)) if self.generation is None else self.generation
        if not len(generations) == len(self.evaluations) == len(self.value):
            raise FieldValidationError("curve", "The columns of curve must have equal lengths")
        records = np.empty(len(self.value), IMPROVEMENT_DTYPE)
        records["generation"], records["evaluations"] = generations, self.evaluations
        records["best_ever"] = np.array(self.value, float)
        if generations[0] or any(
            list(column) != sorted(column) for column in (generations, self.evaluations)
        ):
            raise FieldValidationError("curve", "The rows of curve must rise from generation 0")
        return records


class ArchivedTrial(BaseModel):
    seed: Seed
    seconds: Seconds
    value: float | None
    evaluations: Count | None
    generation: Generation | None
    moves: Count | None
    stop_reason: str | None = Field(pattern=r"^[a-z_]{1,40}$")
    error: str | None = Field(max_length=2000)
    genome_hash: int | None = Field(ge=-(2**63), lt=2**63)
    violation: float | None = Field(ge=0)  # Null is infinite.
    best: ArchivedBest | None
    curve: ArchivedCurve | None

    def to_trial(self) -> Trial:
        if self.error is not None:
            return Trial(self.seed, self.seconds, error=self.error)
        if self.curve is None or self.evaluations is None or self.generation is None:
            raise FieldValidationError("", "A trial without an error needs curve, evaluations and generation")
        records = self.curve.to_records()
        has_generations = self.curve.generation is not None
        if records["evaluations"][-1] > self.evaluations or (
            has_generations and records["generation"][-1] > self.generation
        ):
            raise FieldValidationError(
                "curve", "curve must end by the trial's last generation and evaluation"
            )
        trial = Trial(
            **self.model_dump(exclude={"best", "curve", "violation"}), curve=extend_curve(b"", records)
        )
        return replace(
            trial,
            violation=math.inf if self.violation is None else self.violation,
            improvements=records.tobytes() if has_generations else b"",
            best=encode_json(self.best.model_dump(exclude_none=True)) if self.best else b"",
        )


def get_trials_member(variant_index: int) -> str:
    return f"trials/{variant_index}.jsonl"


class ArchiveWriter:
    """Writes one variant at a time, so that the best genomes of all trials are never in memory at once."""

    def __init__(self, file: IO[bytes]) -> None:
        self._zip = ZipFile(file, "w", ZIP_DEFLATED)

    def add_trials(self, variant_index: int, trials: list[Trial]) -> None:
        """Write `trials`, which are all those of the variant at `variant_index`."""
        with self._zip.open(get_trials_member(variant_index), "w", force_zip64=True) as member:
            for trial in trials:
                hidden_fields = {"genome_hash": trial.genome_hash, "violation": trial.violation}
                member.write(encode_json(serialize_trial_details(trial) | hidden_fields) + b"\n")

    def finish_archive(self, summary: Summary, setup: Setup) -> None:
        """Write the manifest of `summary` and `setup`, and close. An unfinished experiment is saved as cancelled."""
        variants = []
        for variant in setup.variants:
            config = {"problem": orjson.loads(setup.problems[variant.problem_hash])} | variant.config
            variants.append(
                {
                    "name": variant.name,
                    "config": config,
                    "declarations": PROBLEM_FILES.export_declarations(config),
                }
            )
        has_failed = summary.status == "failed"
        summary_fields = (
            "created",
            "name",
            "study",
            "repeats",
            "seed",
            "seconds",
            "engine",
            "engine_changes",
        )
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "release": version("evoscope"),
            **{name: getattr(summary, name) for name in summary_fields},
            "status": summary.status if has_failed or summary.status == "finished" else "cancelled",
            "error": summary.error[:2000] if has_failed and summary.error else None,
            **{name: getattr(setup, name) for name in ("measure", "suite", "configurations", "search")},
            "sweep": setup.axes,
            "variants": variants,
        }
        self._zip.writestr(MANIFEST, encode_json(manifest))
        self._zip.close()
