"""The result of an experiment, whether this process or a server computed it."""

import os
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from evoscope._extras import require_extra
from evoscope._requests import Json

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_MAX_PRINTED_TESTS, _MAX_PRINTED_ERRORS = 6, 3


@dataclass(frozen=True, eq=False, repr=False)
class ExperimentResult:
    """Variants that were run on the same seeds, and their comparison. Printing it gives the findings.

    Attributes:
        verdict: The outcome in one sentence.
        ranking: The variants' names, best first.
        measure: What was compared: final "value", or "evaluations" to the target.
        tests: A Mann-Whitney test for each pair, with `winner`, `p_holm`, `effect` and `sentence`.
        notes: Reasons why the comparison is not fair or not final.
        variants: Each variant's statistics, `config` and trials (`runs`), as the REST API gives them. Each
            trial has its `best` genome and its `curve`.
        suite: With a suite: the results on each of its `problems`, the `mean_ranks` and the `friedman` test.
        search: With a search: its `candidates`, the `winner`, and whether fresh seeds `confirmed` it.
        effects: With a sweep: each setting's `values`, and their `scores` averaged over the other settings.
        status: "finished", "cancelled" (also by Ctrl-C) or "paused".
        seed: The first seed.
        failed: The number of trials that failed.
        url: Its page, if a server computed it.
    """

    verdict: str
    ranking: list[str]
    measure: str
    tests: list[Json]
    notes: list[str]
    variants: dict[str, Json]
    suite: Json | None
    search: Json | None
    effects: list[Json] | None
    status: str
    seed: int
    repeats: int
    failed: int
    engine: Json
    url: str | None

    @classmethod
    def from_json(cls, experiment: Json, url: str | None = None) -> Self:
        """Convert `experiment`, as the REST API gives it. `url` is its page."""
        comparison = experiment["comparison"]
        return cls(
            **{name: comparison[name] for name in ("verdict", "ranking", "measure", "tests")},
            notes=[note["text"] for note in comparison["notes"]],
            variants={name: experiment["variants"][name] for name in experiment["order"]},
            **{name: experiment[name] for name in ("suite", "search", "effects")},
            **{name: experiment[name] for name in ("status", "seed", "repeats", "failed", "engine")},
            url=url,
        )

    def to_dataframe(self) -> DataFrame:
        """Return a pandas table with a row for each trial."""
        with require_extra("analysis"):
            from pandas import DataFrame
        return DataFrame(
            [
                {"variant": name}
                | {column: cell for column, cell in trial.items() if column not in ("best", "curve")}
                for name, variant in self.variants.items()
                for trial in variant["runs"]
            ]
        )

    def export_ioh(self, path: str | os.PathLike[str]) -> None:
        """Write the trials to `path` as a zip that IOHanalyzer and iohinspector read."""
        from app.experiments.ioh import IohWriter  # A client of a server otherwise needs none of the engine.

        with Path(path).open("wb") as file:
            writer = IohWriter(
                file, {"order": list(self.variants), "variants": self.variants, "suite": self.suite}
            )
            for name, variant in self.variants.items():
                dimension = next((len(run["best"]["genome"]) for run in variant["runs"] if run["best"]), 0)
                writer.add_variant(name, repr(variant["config"]["problem"]), dimension, variant["runs"])
            writer.close()

    def plot(
        self,
        kind: Literal["median", "mean", "ecdf"] = "median",
        *,
        problem: str | None = None,
        ax: Axes | None = None,
        log: bool = False,
    ) -> Axes:
        """Plot each variant's curve.

        Args:
            kind: "median" with the interquartile range by evaluations, "mean" ± standard deviation by generation,
                or the "ecdf" of running times over a range of targets.
            problem: The name of a suite's problem. Without it, a suite has only an "ecdf", over all its problems.
            ax: The Matplotlib axes to draw on and return.
            log: Whether the axis of values is logarithmic.
        """
        with require_extra("analysis"):
            from evoscope._plots import plot_ecdfs, plot_generation_means, plot_quartile_curves
        if kind not in ("median", "mean", "ecdf"):
            raise ValueError(f"kind must be 'median', 'mean' or 'ecdf', got {kind!r}")
        if kind == "ecdf" and self.suite and problem is None:
            return plot_ecdfs(self.suite["ecdf"], ax)
        variants = self._select_variants(problem)
        if kind == "ecdf":
            return plot_ecdfs({name: variant["ecdf"] for name, variant in variants.items()}, ax)
        return (plot_quartile_curves if kind == "median" else plot_generation_means)(variants, ax, log)

    def _select_variants(self, problem: str | None) -> dict[str, Json]:
        """Return the variants on the suite's `problem` by configuration, or all variants if there is no suite."""
        if self.suite is None:
            if problem is not None:
                raise ValueError(f"problem must be None without a suite, got {problem!r}")
            return self.variants
        entries = {entry["name"]: entry["variants"] for entry in self.suite["problems"]}
        if problem not in entries:
            raise ValueError(f"problem must be one of {', '.join(entries)}, got {problem!r}")
        pairs = zip(self.suite["configurations"], entries[problem], strict=True)
        return {configuration: self.variants[name] for configuration, name in pairs}

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *self._list_findings()])

    def _repr_html_(self) -> str:
        names = dict.fromkeys([*(() if self.suite else self.ranking), *self.variants])
        rows = [_format_summary_row(name, self.variants[name]) for name in names]
        header = "".join(f"<th>{title}</th>" for title in rows[0])
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row.values())}</tr>" for row in rows
        )
        findings = "".join(f"<p>{escape(finding)}</p>" for finding in self._list_findings())
        return (
            f"<p><strong>{escape(self.verdict)}</strong></p>{findings}"
            f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
        )

    def _list_findings(self) -> list[str]:
        errors = [
            f"{error['count']:,} of the trials of {name} failed: {error['error']}"
            for name, variant in self.variants.items()
            for error in variant["errors"]
        ]
        sentences = [test["sentence"] for test in self.tests[:_MAX_PRINTED_TESTS]]
        problems = self.suite["problems"] if self.suite else ()
        sentences += [f"{problem['name']}: {problem['comparison']['verdict']}" for problem in problems]
        return [*errors[:_MAX_PRINTED_ERRORS], *sentences, *self.notes]


def _format_summary_row(name: str, variant: Json) -> dict[str, str]:
    values, evaluations, success = variant["value"] or {}, variant["evaluations"] or {}, variant["success"]
    return {
        "Variant": name,
        "Trials": f"{variant['done']:,}",
        "Median final value": _format_number(values.get("median")),
        "Interquartile range": f"{_format_number(values.get('q1'))} to {_format_number(values.get('q3'))}",
        "Median evaluations": _format_number(evaluations.get("median")),
        "Reached the target": f"{success['reached']:,} of {success['of']:,}" if success else "no target",
    }


def _format_number(value: Any) -> str:
    return "undefined" if value is None else f"{value:,.6g}"
