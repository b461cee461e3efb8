"""The checks that make up a claim. Each returns a `Finding` from an experiment's JSON results."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from app.core.problem import Json

Verdict = Literal["holds", "fails", "not_shown"]

_MAJORITY_RATE = 0.5
_NEGLIGIBLE_RATE = 0.05
_RELATIVE_TOLERANCE = 0.25  # Of a published mean.


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    question: str
    evidence: str


class ClaimCheck(Protocol):
    def evaluate_claim(self, results: Json) -> Finding: ...


@dataclass(frozen=True)
class OutperformsCheck:
    """Holds if `winner` is significantly better than `loser` in the experiment's Holm-corrected test."""

    winner: str
    loser: str

    def evaluate_claim(self, results: Json) -> Finding:
        question = f"Does {self.winner} beat {self.loser}?"
        for test in results["comparison"]["tests"]:
            if {test["a"], test["b"]} == {self.winner, self.loser}:
                verdict = _to_verdict(test["winner"] == self.winner, test["winner"] == self.loser)
                return Finding(verdict, question, test["sentence"])
        return Finding("not_shown", question, "They have yet to be compared.")


@dataclass(frozen=True)
class SuccessCheck:
    """Holds if the 95% confidence interval of the success rate of `variant` lies above 50%."""

    variant: str

    def evaluate_claim(self, results: Json) -> Finding:
        low, high, evidence = _get_success_interval(results, self.variant)
        return Finding(
            _to_verdict(low > _MAJORITY_RATE, high < _MAJORITY_RATE),
            f"Does {self.variant} usually succeed?",
            evidence,
        )


@dataclass(frozen=True)
class FailureCheck:
    """Holds if the 95% confidence interval of the success rate of `variant` lies below 5%.

    No finite sample can show a rate of zero.
    """

    variant: str

    def evaluate_claim(self, results: Json) -> Finding:
        low, high, evidence = _get_success_interval(results, self.variant)
        verdict = _to_verdict(high < _NEGLIGIBLE_RATE, low > _NEGLIGIBLE_RATE)
        return Finding(verdict, f"Does {self.variant} nearly always miss?", evidence)


@dataclass(frozen=True)
class PublishedMeanCheck:
    """Holds if the evaluations of `variant` to the target are within 25% of `mean`. None is a published "never"."""

    variant: str
    mean: int | None

    def build_table_row(self, results: Json) -> Json:
        """Compare `results` with `mean`. The measured mean includes unsuccessful runs' evaluations, to avoid bias."""
        statistics = results["variants"][self.variant]
        success, evaluations = statistics["success"], statistics["evaluations"]
        measured = success["evaluations"]["expected"]
        error = evaluations["standard_error"] if measured else None
        return {
            "variant": self.variant,
            "published": self.mean,
            "measured": measured,
            "standard_error": error and error / success["rate"],
            "difference": measured / self.mean - 1 if measured and self.mean else None,
            "reached": success["reached"],
            "of": success["of"],
        }

    def evaluate_claim(self, results: Json) -> Finding:
        if self.mean is None:
            return FailureCheck(self.variant).evaluate_claim(results)
        question = f"Does {self.variant} take about {self.mean:,} evaluations?"
        row = self.build_table_row(results)
        _, high, evidence = _get_success_interval(results, self.variant)
        if row["standard_error"] is None:
            return Finding(_to_verdict(holds=False, fails=high < _MAJORITY_RATE), question, evidence)
        relative_difference = abs(row["difference"])
        margin_of_error = 2 * row["standard_error"] / self.mean
        # If the margin of error exceeds the tolerance, a mean within the tolerance is no evidence.
        verdict = _to_verdict(
            relative_difference <= _RELATIVE_TOLERANCE and margin_of_error <= _RELATIVE_TOLERANCE,
            relative_difference - margin_of_error > _RELATIVE_TOLERANCE,
        )
        return Finding(verdict, question, f"It took {row['measured']:,.0f} ({row['difference']:+.0%}).")


def combine_verdicts(findings: Iterable[Finding]) -> Verdict:
    """Return "holds" if all `findings` hold, "fails" if any fails, and otherwise "not_shown"."""
    verdicts = {finding.verdict for finding in findings}
    return _to_verdict(verdicts == {"holds"}, "fails" in verdicts)


def _to_verdict(holds: bool, fails: bool) -> Verdict:
    return "holds" if holds else "fails" if fails else "not_shown"


def _get_success_interval(results: Json, variant: str) -> tuple[float, float, str]:
    success = results["variants"][variant]["success"]
    if not success["of"]:
        return 0, 1, "No run has ended."
    low, high = success["interval"]
    count_text = f"{success['reached']:,} of {success['of']:,} runs reached the optimum"
    return low, high, f"{count_text} (95% interval: {low:.0%} to {high:.0%})."
