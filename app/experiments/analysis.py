"""The statistics of an experiment, from its trials. The server and `evoscope.compare` share them."""

from dataclasses import replace
from itertools import islice

import numpy as np

from app.analysis.experiments.caveats import list_trial_caveats
from app.analysis.experiments.comparison import Comparison, have_equal_attributes, resolve_measure
from app.analysis.experiments.ecdf import average_ecdfs, choose_targets, compute_ecdf
from app.analysis.experiments.friedman import FriedmanResult, RankTable, run_friedman_test
from app.analysis.experiments.grid import build_sweep_grid, compute_main_effects
from app.analysis.experiments.mann_whitney import run_mann_whitney_tests
from app.analysis.experiments.suite import SuiteRanking
from app.analysis.experiments.summaries import summarize_sample
from app.analysis.experiments.trials import Sample, Trials
from app.core.arrays import Floats
from app.core.problem import Json
from app.experiments.models import Setup, Summary
from app.experiments.race import BASE_INDEX, replay_race
from app.experiments.search_report import describe_search

type TestResults = tuple[list[tuple[float, float]], FriedmanResult | None]


def run_tests(rank_pairs: list[list[Floats]], rank_table: RankTable | None) -> TestResults:
    """The worker task for everything that needs SciPy: the tests of `rank_pairs`, and that of `rank_table`."""
    return run_mann_whitney_tests(rank_pairs), run_friedman_test(rank_table) if rank_table else None


class Analysis:
    """The caller passes `rank_pairs` and `rank_table` to `run_tests`, and its result to `to_json`."""

    def __init__(
        self, summary: Summary, setup: Setup, trials: Trials, previous: Analysis | None = None
    ) -> None:
        """Analyse `trials`. The statistics of variants with no new trials since `previous` are reused."""
        self._summary, self._setup, self._trials = summary, setup, trials
        self._race = replay_race(summary, setup, trials) if setup.search else None
        indices, seeds = list(range(len(setup.configuration_names))), summary.seeds
        if self._race:  # The trials that chose the winner are biased in its favour, so they are not compared.
            indices = [BASE_INDEX, *filter(None, [self._race.winner])]
            seeds = seeds[summary.repeats :]
        self._names = [setup.configuration_names[index] for index in indices]
        self._summaries: dict[str, tuple[Sample, Json]] = {}
        self._groups = [
            [self._summarize_variant(offset + index, seeds, previous) for index in indices]
            for offset in setup.problem_offsets
        ]
        self.samples = [sample for group in self._groups for sample in group]
        self._repeats = len(seeds)
        self._comparisons = [
            Comparison(self._rename_samples(group), setup.measure, self._repeats) for group in self._groups
        ]
        self._suite = SuiteRanking(self._names, self._comparisons) if setup.suite else None
        self.rank_pairs = [pair for comparison in self._comparisons for pair in comparison.rank_pairs]
        self.rank_table = self._suite.rank_table if self._suite else None

    def to_json(self, test_results: TestResults) -> Json:
        """Return the results' fields of an experiment, given `test_results`."""
        setup, pair_results = self._setup, iter(test_results[0])
        variants = {name: dict(statistics) for name, (_, statistics) in self._summaries.items()}
        problems = [
            self._describe_problem(
                group, comparison.to_json(list(islice(pair_results, len(comparison.rank_pairs)))), variants
            )
            for group, comparison in zip(self._groups, self._comparisons, strict=True)
        ]
        results: Json = problems[0] | {"suite": None}
        if self._suite:
            results = self._describe_suite(self._suite, problems, variants, test_results[1])
        search = self._race and describe_search(self._summary, setup, self._trials, self._race, problems)
        if search:
            results["comparison"] = results["comparison"] | {"verdict": search["verdict"]}
            if search["winner"] is None:
                results["comparison"]["notes"] = []
        return results | {
            "measure": setup.measure,
            "sweep": setup.axes
            and [{"setting": axis["setting"], "values": axis["values"]} for axis in setup.axes],
            "order": list(variants),
            "variants": variants,
            "effects": self._compute_effects(),
            "search": search,
        }

    def _summarize_variant(self, index: int, seeds: range, previous: Analysis | None) -> Sample:
        variant, completed_trials = self._setup.variants[index], self._trials[index]
        sample = Sample(
            variant, [completed_trials[seed] for seed in sorted(completed_trials) if seed in seeds]
        )
        entry = previous._summaries.get(variant.name) if previous else None
        if entry is None or len(entry[0]) != len(sample):
            entry = sample, summarize_sample(sample)
        self._summaries[variant.name] = entry
        return entry[0]

    def _rename_samples(self, group: list[Sample]) -> list[Sample]:
        """Return `group` under the configurations' names, which in a suite lack the problem's."""
        if not self._setup.suite:
            return group
        return [
            Sample(replace(sample.variant, name=name), sample.trials)
            for sample, name in zip(group, self._names, strict=True)
        ]

    def _describe_problem(self, group: list[Sample], comparison: Json, variants: dict[str, Json]) -> Json:
        """Return the results of `group` on one problem with its `comparison`, and add each ECDF to `variants`."""
        choice = choose_targets(group) if have_equal_attributes(group, "problem_hash") else None
        statistics = {
            name: variants[sample.variant.name] for name, sample in zip(self._names, group, strict=True)
        }
        for sample in group:
            variants[sample.variant.name]["ecdf"] = choice and compute_ecdf(sample, choice[0])
        axes = self._setup.axes
        return {
            "comparison": comparison,
            "grid": axes and build_sweep_grid(axes, statistics, comparison["ranking"]),
            "ecdf_targets": choice and {"values": choice[0], "log": choice[1]},
        }

    def _describe_suite(
        self,
        ranking: SuiteRanking,
        problems: list[Json],
        variants: dict[str, Json],
        result: FriedmanResult | None,
    ) -> Json:
        entries: list[Json] = [
            {"name": name, "variants": [sample.variant.name for sample in group], "ranks": ranks} | problem
            for name, group, ranks, problem in zip(
                self._setup.suite or (), self._groups, ranking.ranks_by_problem, problems, strict=True
            )
        ]
        ecdfs = {
            name: average_ecdfs(
                [variants[entry["variants"][index]]["ecdf"] for entry in entries if entry["ecdf_targets"]]
            )
            for index, name in enumerate(self._names)
        }
        suite = ranking.to_json(result)
        comparison = {
            "measure": resolve_measure(self.samples, self._setup.measure),
            "ranking": suite["ranking"],
            "verdict": suite["verdict"],
            "tests": [],
            "notes": list_trial_caveats(self.samples, self._repeats) + ranking.list_caveats(),
        }
        suite |= {"configurations": self._names, "problems": entries, "ecdf": ecdfs}
        return {"comparison": comparison, "grid": None, "ecdf_targets": None, "suite": suite}

    def _compute_effects(self) -> list[Json] | None:
        axes, names = self._setup.axes, self._names
        if not axes or any(len(comparison.scores) < len(names) for comparison in self._comparisons):
            return None
        scores = [[comparison.scores[name] for name in names] for comparison in self._comparisons]
        return compute_main_effects(axes, np.mean(scores, axis=0).tolist())
