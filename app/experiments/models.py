"""Data classes for an experiment's stored summary and setup."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from app.analysis.experiments.comparison import ComparisonMeasure
from app.analysis.experiments.trials import Variant
from app.config import RunConfig
from app.core.errors import FieldValidationError
from app.core.problem import Goal, Json, Measure, Problem
from app.engine.provenance import (
    Engine,
    EngineChange,
    append_current_engine,
    describe_history,
    get_current_engine,
    get_unrecorded_engine,
)
from app.engine.serialization import encode_json
from app.experiments.design import Design
from app.experiments.reference_points import ReferencePoints
from app.experiments.sweep import describe_axes
from app.runs.models import Status


@dataclass(frozen=True)
class Summary:
    id: str
    created: str
    owner: str
    name: str | None
    study: str | None
    kinds: list[str]
    title: str
    repeats: int
    seed: int
    total: int
    status: Status = "queued"
    error: str | None = None
    done: int = 0
    failed: int = 0
    seconds: float = 0.0
    engine: Engine = field(default_factory=get_unrecorded_engine)  # The engine at creation.
    engine_changes: list[EngineChange] = field(default_factory=list)
    confirmation_repeats: int = 0  # The fresh seeds of a search, which follow the `repeats` others.
    imported: str | None = None  # When it was imported from a file.

    @staticmethod
    def from_design(design: Design, setup: Setup, owner: str) -> Summary:
        titles = setup.titles_by_kind
        return Summary(
            id=secrets.token_hex(6),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            owner=owner,
            name=design.name,
            study=design.study,
            kinds=list(titles),
            title=", ".join(titles.values()),
            repeats=design.repeats,
            seed=design.seed,
            total=setup.count_trials(design.repeats),
            confirmation_repeats=design.confirmation_repeats,
            engine=get_current_engine(),
        )

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.repeats + self.confirmation_repeats)

    def to_summary_json(self, root_path: str) -> Json:
        notice = describe_history(self.engine, self.engine_changes, "trial")
        return vars(self) | {"engine_notice": notice, "url": f"{root_path}/experiments/{self.id}"}

    def with_current_engine(self) -> Summary:
        """Return the summary with this server's engine recorded for the trials that have yet to end."""
        if not self.done:
            return replace(self, engine=get_current_engine(), engine_changes=[])
        return replace(
            self, engine_changes=append_current_engine(self.engine, self.engine_changes, self.done)
        )


@dataclass(frozen=True)
class Setup:
    """The immutable data of an experiment."""

    measure: ComparisonMeasure
    axes: list[Json] | None
    variants: list[Variant]
    problems: dict[str, bytes]  # JSON by hash, as runs store them.
    # With a suite, `variants` has every configuration on its first problem, then on its second, and so on.
    suite: list[str] | None = None  # The problems' names.
    configurations: list[str] | None = None  # With a suite: the names of what is compared.
    search: Json | None = (
        None  # Its `request`, each candidate's `values`, and the `rounds` of `Search.to_plan`.
    )

    @cached_property
    def configuration_names(self) -> list[str]:
        return self.configurations or [variant.name for variant in self.variants]

    @property
    def problem_offsets(self) -> range:
        """The index in `variants` of each problem's first."""
        return range(0, len(self.variants), len(self.configuration_names))

    @property
    def titles_by_kind(self) -> dict[str, str]:
        return {variant.kind: variant.title for variant in self.variants}

    def count_trials(self, repeats: int) -> int:
        """Return the number of trials with `repeats` seeds. That of a race does not depend on who wins."""
        if not self.search:
            return repeats * len(self.variants)
        trial_count, previous_seed_count = 2 * int(self.search["request"]["confirmation_repeats"]), 0
        for candidate_count, seed_count in self.search["rounds"]:
            trial_count += candidate_count * (seed_count - previous_seed_count)
            previous_seed_count = seed_count
        return trial_count * len(self.problem_offsets)

    @staticmethod
    def from_design(
        design: Design,
        check_config: Callable[[RunConfig], None],
        reference_points: ReferencePoints | None = None,
    ) -> Setup:
        """Validate each variant of `design`, which may take seconds. `check_config` enforces the limits.

        If `reference_points` has `pilot_configs` afterwards, the setup cannot run: call this again with their estimates.
        """
        variants, problems, reference_points = [], {}, reference_points or ReferencePoints()
        for draft, config in design.generate_configs(reference_points.estimates):
            with draft.map_error_fields():
                variant, document = create_variant(draft.name, config)
                check_config(config)
                reference_points.add_config(config, draft.get_reference_key(config.problem.kind))
                if variant.problem_hash not in problems and (
                    reason := config.problem.get_infeasibility_reason()
                ):
                    raise FieldValidationError("problem", reason)
            problems[variant.problem_hash] = document
            variants.append(variant)
        return Setup(
            design.measure,
            describe_axes(design.sweep) if design.sweep else None,
            variants,
            problems,
            list(design.suite) if design.suite else None,
            design.list_configuration_names() if design.suite else None,
            design.search.to_plan(design.candidate_values, design.repeats) if design.search else None,
        )


def create_variant(name: str, config: RunConfig) -> tuple[Variant, bytes]:
    """Return the variant `name` that runs `config`, and the JSON of its problem, unless trials of it cannot be compared."""
    problem = config.problem
    if rejection_reason := _get_rejection_reason(problem):
        raise FieldValidationError("problem", rejection_reason)
    document, metric = encode_json(problem.model_dump()), problem.get_trial_metric()
    problem_fields = (
        problem.kind,
        problem.title,
        get_trial_goal(problem),
        asdict(get_trial_measure(problem)),
        metric.name if metric else None,
    )
    return Variant(
        name, config.to_json("problem"), hashlib.sha256(document).hexdigest(), *problem_fields
    ), document


def get_trial_goal(problem: Problem) -> Goal:
    """Return whether a trial's value on `problem` is minimised or maximised."""
    return "min" if problem.get_trial_metric() else problem.direction


def get_trial_measure(problem: Problem) -> Measure:
    """Return the name and unit of a trial's value on `problem`."""
    if metric := problem.get_trial_metric():
        return Measure(metric.title, metric.unit)
    name = problem.baseline_description
    return (
        Measure(name[0].upper() + name[1:]) if problem.relative and not problem.dynamic else problem.measure
    )


def _get_rejection_reason(problem: Problem) -> str | None:
    if problem.subjective:
        return "Each of its generations waits for a person's ratings, so it cannot run in an experiment"
    if problem.relative and not (problem.dynamic or problem.baseline_description):
        return "Its values are relative to one generation, and it has no fixed baseline to compare trials by"
    return None
