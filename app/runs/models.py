"""Data classes for stored runs. Serializing one does not construct its problem."""

import hashlib
import secrets
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from typing import Literal

import orjson

from app.algorithms import ALGORITHMS
from app.config import RunConfig
from app.core.metrics import MetricDescription
from app.core.problem import Json
from app.core.state import State
from app.engine.evaluation_cache import GenerationProgress
from app.engine.metrics import describe_metrics
from app.engine.provenance import (
    Engine,
    EngineChange,
    append_current_engine,
    describe_history,
    get_current_engine,
    get_engine_at,
    get_unrecorded_engine,
)
from app.engine.serialization import encode_json

Status = Literal["queued", "running", "paused", "finished", "cancelled", "failed"]
RUN_NOT_FOUND_MESSAGE = "There is no run with this id."
RUN_DELETED_MESSAGE = "The run has been deleted."
ACTIVE_STATUSES = ("queued", "running")
TERMINAL_STATUSES = ("finished", "cancelled", "failed")


class UnknownRunError(Exception):
    """No run has this id."""


class ConflictError(Exception):
    """The job's status does not allow the requested operation."""


class EngineMismatchError(Exception):
    """This server does not reproduce the stored results, so they cannot be extended."""


@dataclass(frozen=True)
class Summary:
    id: str
    created: str
    owner: str
    kind: str
    title: str
    name: str | None
    status: Status
    stop_reason: str | None = None
    waiting_for: Literal["ratings", "genomes"] | None = None  # What a paused run needs before it can go on.
    error: str | None = None
    generation: int = 0
    evaluations: int = 0
    moves: int = 0
    seconds: float = 0.0
    best: Json | None = None  # None until generation 0 exists, or time runs out.
    parent: Json | None = None  # For a fork: the parent's `id`, and the last shared `generation`.
    imported: str | None = None  # When it was read from a file.
    metrics: list[MetricDescription] = field(default_factory=list)  # The history's further columns.
    engine: Engine = field(default_factory=get_unrecorded_engine)  # The engine at creation.
    engine_changes: list[EngineChange] = field(default_factory=list)

    @property
    def has_generation(self) -> bool:
        """Whether generation 0 is complete. A run that timed out while building it has only a `best`."""
        return self.best is not None and "unbuilt" not in self.best

    def to_summary_json(self, root_path: str) -> Json:
        return {field.name: getattr(self, field.name) for field in fields(Summary)} | {
            "best": self.best and self._get_best_json(),
            "engine_notice": describe_history(self.engine, self.engine_changes, "generation"),
            "url": f"{root_path}/runs/{self.id}",
        }

    def _get_best_json(self) -> Json:
        return {"feasible": True} | (
            self.best or {}
        )  # Release 0.1.0 had no constraints, and stored no `feasible`.

    @property
    def metric_names(self) -> list[str]:
        return [metric["name"] for metric in self.metrics]

    def get_engine(self, generation: int) -> Engine:
        """Return the engine that computed `generation`."""
        return get_engine_at(self.engine, self.engine_changes, generation)


@dataclass(frozen=True, kw_only=True)
class Run(Summary):
    problem: bytes  # JSON. Runs of the same instance share one stored copy, under `problem_hash`.
    problem_hash: str
    config: Json  # Without the problem.
    current: Json  # The algorithm, stop rules and pace in force.
    champion: bytes = b"{}"  # The best genome and its solution, as JSON.
    progress: GenerationProgress | None = None  # Not stored.

    @staticmethod
    def from_config(config: RunConfig, owner: str = "host") -> Run:
        problem = encode_json(config.problem.model_dump())
        return Run(
            id=secrets.token_hex(6),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            owner=owner,
            kind=config.problem.kind,
            title=config.problem.title,
            name=config.name,
            status="paused" if config.paused else "queued",
            problem=problem,
            problem_hash=hashlib.sha256(problem).hexdigest(),
            config={},
            current={},
            engine=get_current_engine(),
        ).with_config(config)

    @property
    def is_external(self) -> bool:
        """Whether another program posts the run's genomes."""
        algorithm_type = ALGORITHMS.built_in.get(self.config["algorithm"]["kind"])
        return algorithm_type is not None and algorithm_type.is_external

    def with_state(self, state: State, seconds: float, best: Json | None, champion: bytes) -> Run:
        return replace(
            self,
            generation=state.generation,
            evaluations=state.evaluations,
            moves=state.moves,
            seconds=seconds,
            best=best,
            champion=champion,
        )

    def with_current_engine(self) -> Run:
        """Return the run with this server's engine recorded for the generations that it has yet to compute."""
        if not self.has_generation:
            return replace(self, engine=get_current_engine())
        changes = append_current_engine(self.engine, self.engine_changes, self.generation + 1)
        return replace(self, engine_changes=changes)

    def with_parent(self, parent: Summary) -> Run:
        """Return the run, which is at its last shared generation, with `parent`'s name and engines."""
        return replace(
            self,
            parent={"id": parent.id, "generation": self.generation},
            engine=parent.engine,
            engine_changes=[change for change in parent.engine_changes if change["start"] <= self.generation],
        )

    def check_reached(self, generation: int) -> None:
        if generation > self.generation:
            raise UnknownRunError(
                f"The run has no generation {generation}; it has reached {self.generation}."
            )

    def get_ratings(self, generation: int) -> list[float] | None:
        """Return the ratings of `generation`, or None. They are stored in the next generation's edit."""
        edits = self.config["edits"]
        return next((edit.get("ratings") for edit in edits if edit["generation"] == generation + 1), None)

    def with_waiting_status(self) -> Run:
        return replace(self, status="paused", waiting_for="genomes" if self.is_external else "ratings")

    def with_config(self, config: RunConfig) -> Run:
        phase = config.get_phase(self.generation + 1)
        current = {
            "algorithm": phase.algorithm.model_dump(),
            "stop": phase.stop.model_dump(),
            "pace": config.pace,
        }
        metrics = {metric["name"]: metric for metric in (*self.metrics, *describe_metrics(config))}
        # `paused` applies only at submission: posting this config again should start the run.
        return replace(
            self,
            config=config.to_json("problem") | {"paused": False, "name": self.name},
            current=current,
            metrics=list(metrics.values()),
        )

    def to_outline_json(self, root_path: str) -> Json:
        """Serialize the run without the fields whose size depends on the problem instance."""
        return self.to_summary_json(root_path) | {
            "config": self.config,
            "current": self.current,
            "progress": self.progress,
        }

    def to_json(self, root_path: str) -> Json:
        return self.to_outline_json(root_path) | {
            "config": {"problem": orjson.Fragment(self.problem)} | self.config,
            "best": self.best and self._get_best_json() | orjson.loads(self.champion),
        }
