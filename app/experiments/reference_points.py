"""One reference point for all trials of a multi-objective problem, so that their hypervolumes are comparable."""

from dataclasses import dataclass, field

from app.config import RunConfig
from app.core.errors import FieldValidationError
from app.core.objectives import REFERENCE_POINT
from app.engine.loop import compute_next_state
from app.engine.serialization import encode_json
from app.workers import tasks
from app.workers.argument_cache import CachedArgument


@dataclass
class ReferencePoints:
    """Collects the reference points of an experiment's variants."""

    estimates: dict[str, list[float]] = field(default_factory=dict)  # By `VariantDraft.get_reference_key`.
    # For each key that lacks a reference point: the first config, whose generation 0 will supply it.
    pilot_configs: dict[str, RunConfig] = field(default_factory=dict)
    _points_by_problem: dict[bytes, list[float] | None] = field(default_factory=dict)

    def add_config(self, config: RunConfig, reference_key: str) -> None:
        """Record `config` under `reference_key`. Raise `FieldValidationError` if its problem has another point."""
        problem = config.problem
        if (space := problem.objective_space) is None:
            return
        point = None if space.reference_point is None else space.reference_point.tolist()
        key = encode_json([reference_key, problem.model_dump(exclude={"reference_point"})])
        if (first_point := self._points_by_problem.setdefault(key, point)) != point:
            raise FieldValidationError(
                "problem.reference_point",
                f"Hypervolumes are comparable only with one reference_point, got {first_point} and {point}",
            )
        if point is None:
            self.pilot_configs.setdefault(reference_key, config)


def estimate_reference_point(config: RunConfig) -> list[float]:
    """Evaluate generation 0 of `config`, and return the reference point that the run derives from it."""
    state = compute_next_state(config, config.get_phase(0), None)
    if REFERENCE_POINT not in state.auxiliary_state:
        raise FieldValidationError(
            "base.problem.reference_point",
            f"No initial individual of {config.problem.kind} has defined objectives, so reference_point must be given",
        )
    return list(state.auxiliary_state[REFERENCE_POINT].tolist())


def estimate_in_worker(problem: CachedArgument[bytes], config: CachedArgument[bytes]) -> list[float]:
    """The worker task for `estimate_reference_point` of `config`, whose problem is `problem`."""
    return estimate_reference_point(tasks.load_config(problem, config))
