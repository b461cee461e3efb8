"""Responses about runs."""

from typing import Any, Literal, NotRequired

from pydantic import ConfigDict, with_config

from app.core.metrics import MetricDescription
from app.engine.evaluation_cache import GenerationProgress
from app.engine.provenance import Engine, EngineChange
from app.runs.models import Status
from app.web.responses import Genes, Json, Number, ResponseModel
from app.web.responses.scenes import BestValue


class RunBest(BestValue):
    """A run's best individual. Brief lists and the stream omit `genome` and `solution`."""

    genome: NotRequired[Genes]
    solution: NotRequired[Any]
    keeps_front: NotRequired[bool]  # With `solution`: the run has a front, although it has one objective.
    unbuilt: NotRequired[int]


class ForkPoint(ResponseModel):
    """The run that a fork was made from, and the last generation that they share."""

    id: str
    generation: int


class CurrentSettings(ResponseModel):
    """The settings for a run's next generation."""

    algorithm: Json
    stop: Json
    pace: float | None


class Provenance(ResponseModel):
    """The engines that computed results. `engine_notice` warns if this server's could give other results."""

    engine: Engine
    engine_changes: list[EngineChange]
    engine_notice: str | None


class RunSummary(Provenance):
    """A run without its settings."""

    id: str
    url: str
    created: str
    owner: str
    kind: str
    title: str
    name: str | None
    status: Status
    stop_reason: str | None
    waiting_for: Literal["ratings", "genomes"] | None
    error: str | None
    generation: int
    evaluations: int
    moves: int
    seconds: float
    best: RunBest | None
    parent: ForkPoint | None
    imported: str | None
    metrics: list[MetricDescription]


class Run(RunSummary):
    """A run. `config` is a resolved RunConfig, and `waiting` says why no worker is available."""

    config: Json
    current: CurrentSettings
    progress: GenerationProgress | None
    waiting: NotRequired[str]


class ListedRun(RunSummary):
    """A run in a list. A brief list omits `config` and `current`."""

    owner_name: str
    config: NotRequired[Json]
    current: NotRequired[CurrentSettings]
    progress: NotRequired[GenerationProgress | None]


class RunPage(ResponseModel):
    """One page of runs. `next` is the cursor of the following page."""

    items: list[ListedRun]
    next: int | None


class ForkPreview(ResponseModel):
    """The settings for a fork's first generation."""

    algorithm: Json
    stop: Json
    seed: int


@with_config(ConfigDict(extra="allow"))
class HistoryColumns(ResponseModel):
    """A run's statistics, with one entry for each generation. Each of its `metrics` is a further column."""

    generation: list[int]
    evaluations: list[int]
    best: list[Number]
    mean: list[Number]
    worst: list[Number]
    deviation: list[Number]
    undefined: list[int]
    best_ever: list[Number]
    diversity: list[Number]


class RunProgress(ResponseModel):
    """What a read-only link reveals of its run."""

    status: Status
    generation: int


class Link(ResponseModel):
    """A URL, or null if there is none."""

    url: str | None


class BatchValues(ResponseModel):
    """The values of a posted batch. `status` is `paused` while the run takes more batches."""

    values: list[Number]
    violations: NotRequired[list[Number]]
    objectives: NotRequired[list[list[Number]]]
    generation: int
    evaluations: int
    status: Status
    stop_reason: str | None
