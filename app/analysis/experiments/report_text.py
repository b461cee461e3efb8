"""Text descriptions of statistical test results."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np

from app.analysis.experiments.summaries import compute_cost_to_target
from app.analysis.experiments.trials import Sample
from app.core.problem import Json

INCOMPARABLE_MESSAGE = "The variants' values measure different things, so they are not compared."
_MAX_LISTED_NAMES = 3


def describe_test_result(better: Sample, worse: Sample, test: Json) -> str:
    """Return a description of `test`. `better` won at least half of the pairwise comparisons with `worse`."""
    a, b = better.variant.name, worse.variant.name
    details = (_describe_costs if test["measure"] == "evaluations" else _describe_values)(better, worse)
    p = format_p_value(test["p_holm"])
    if test["significant"]:
        win_percentage = _format_percent(max(test["effect"], 1 - test["effect"]))
        text = (
            f"{a} beats {b}: {details}. "
            f"It wins {win_percentage} of pairings of their runs, a {test['size']} effect ({p})."
        )
    else:
        text = f"These runs cannot tell {a} from {b}: {details}. The difference is not significant ({p})."
    if better.variant.problem_hash != worse.variant.problem_hash:
        text += " Their problems differ."
    return text


def describe_ranking(ranking: list[str], tests: list[Json], is_same_problem: bool) -> str:
    if not tests:
        return "There is nothing to compare until two variants have results."
    best_name = ranking[0]
    unbeaten_names = [test["b"] for test in tests if test["a"] == best_name and test["winner"] != best_name]
    if not unbeaten_names:
        beaten = ranking[1] if len(ranking) == 2 else "every other variant"
        return f"{best_name} beats {beaten}{'' if is_same_problem else ', though their problems differ'}."
    if not any(test["significant"] for test in tests):
        return "These runs show no significant difference (Mann-Whitney, α = 0.05)."
    return f"{best_name} ranks first, but these runs do not show that it beats {join_names(unbeaten_names, 'or')}."


def join_names(names: list[str], conjunction: str = "and") -> str:
    if len(names) > _MAX_LISTED_NAMES + 1:
        names = [*names[:_MAX_LISTED_NAMES], f"{len(names) - _MAX_LISTED_NAMES:,} others"]
    separator = "; " if any("," in name for name in names) else ", "  # Sweep variant names contain commas.
    last_separator = f"{separator if separator == '; ' else ' '}{conjunction} "
    return last_separator.join(filter(None, (separator.join(names[:-1]), names[-1])))


def format_p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def format_integer(value: float) -> str:
    """Round `value` half away from zero, as the browser's tables do. Python's formats round half to even."""
    return f"{Decimal(value).to_integral_value(ROUND_HALF_UP):,}"


def _describe_costs(*samples: Sample) -> str:
    medians = [
        compute_cost_to_target(sample.evaluations, sample.reached_target)["median"] for sample in samples
    ]
    details = []
    if not all(sample.reached_target.all() for sample in samples):
        first, second = (f"{sample.reached_target.sum():,} of {len(sample):,}" for sample in samples)
        details.append(f"{first} runs reach the target, against {second}")
    if None not in medians:
        first, second = map(format_integer, medians)
        details.append(f"the median is {first} evaluations to the target, against {second}")
    return ", and ".join(details)


@np.errstate(invalid="ignore", over="ignore")
def _describe_values(*samples: Sample) -> str:
    medians = [sample.variant.sign * float(np.median(sample.maximized_scores)) for sample in samples]
    # Use the lowest precision that distinguishes the medians.
    digits = next(
        (d for d in (4, 7, 12) if _format_number(medians[0], d) != _format_number(medians[1], d)), 4
    )
    first, second = (_format_number(median, digits) for median in medians)
    if first == second:
        return f"both have a median final value of {first}"
    return f"the median final value is {first}, against {second}"


def _format_number(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return "undefined"
    if 10**digits <= abs(value) + 0.5 < 1e15:
        return format_integer(value)
    return f"{float(Context(digits, ROUND_HALF_UP).create_decimal(value)) + 0.0:,.{digits}g}"


def _format_percent(fraction: float) -> str:
    return "over 99%" if 0.99 < fraction < 1 else f"{format_integer(100 * fraction)}%"
