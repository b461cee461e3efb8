"""The metrics of a run: those of its problem and of its algorithm."""

from app.analysis.statistics import RECORD_DTYPE
from app.config import Phase, RunConfig
from app.core.errors import FieldValidationError
from app.core.front_state import list_front_metrics
from app.core.metrics import FEASIBILITY_METRICS, Metric, MetricDescription
from app.core.problem import Problem


def list_metrics(problem: Problem, phase: Phase) -> tuple[Metric, ...]:
    """Return the metrics of the generations that `phase` computes."""
    feasibility_metrics = FEASIBILITY_METRICS if problem.constrained else ()
    front_metrics = list_front_metrics(problem.objective_space) if problem.objective_space else ()
    metrics = front_metrics + feasibility_metrics + problem.get_metrics()
    # A problem and an algorithm may both ask for the same metric, such as the entropy.
    descriptions = [metric.to_description() for metric in metrics]
    return metrics + tuple(
        metric
        for metric in phase.algorithm.get_metrics(problem)
        if metric.to_description() not in descriptions
    )


def describe_metrics(config: RunConfig) -> list[MetricDescription]:
    """Return the metrics of all the phases of `config`. Reject a name that cannot be a column."""
    descriptions: dict[str, MetricDescription] = {}
    for phase in config.phases:
        taken_names = set(RECORD_DTYPE.names or ())
        for metric in list_metrics(config.problem, phase):
            if not metric.name.isidentifier() or metric.name in taken_names:
                raise FieldValidationError(
                    "problem",
                    f"A metric's name must be an identifier that no other column has, got {metric.name!r}",
                )
            taken_names.add(metric.name)
            descriptions[metric.name] = metric.to_description()
    return list(descriptions.values())
