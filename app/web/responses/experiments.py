"""Responses about experiments. docs/reference/experiments.md describes each field."""

from typing import Any, Literal, NotRequired

from app.analysis.experiments.comparison import ComparisonMeasure
from app.core.problem import Goal
from app.runs.models import Status
from app.web.responses import Genes, Json, Number, ResponseModel
from app.web.responses.runs import Provenance
from app.web.responses.scenes import Measure


class ExperimentSummary(Provenance):
    """An experiment without its results. `waiting` says why no worker is available."""

    id: str
    url: str
    created: str
    owner: str
    name: str | None
    study: str | None
    kinds: list[str]
    title: str
    repeats: int
    confirmation_repeats: int
    imported: str | None
    seed: int
    total: int
    status: Status
    error: str | None
    done: int
    failed: int
    seconds: float
    waiting: NotRequired[str]


class ListedExperiment(ExperimentSummary):
    """An experiment in a list."""

    owner_name: str


class ExperimentPage(ResponseModel):
    """One page of experiments. `next` is the cursor of the following page."""

    items: list[ListedExperiment]
    next: int | None


class ExperimentPreview(ResponseModel):
    """The resolved config of each variant, and the `total` number of trials."""

    total: int
    order: list[str]
    variants: dict[str, Json]


class TrialBest(ResponseModel):
    """A trial's best genome. With several objectives, `front` has the objectives of its last front."""

    genome: Genes
    front: NotRequired[list[list[float]]]


class TrialCurve(ResponseModel):
    """The generations in which a trial's value changed. `generation` is null for a trial of release 0.1.0."""

    generation: list[int] | None
    evaluations: list[int]
    value: list[Number]


class TrialResult(ResponseModel):
    """One variant run with one seed. A failed trial has only `seed`, `seconds` and `error`."""

    seed: int
    value: Number
    evaluations: int | None
    generation: int | None
    moves: int | None
    seconds: float
    stop_reason: str | None
    error: str | None
    feasible: bool | None
    best: NotRequired[TrialBest | None]
    curve: NotRequired[TrialCurve | None]


class TrialPage(ResponseModel):
    """One page of trials. `next` is the cursor of the following page."""

    items: list[TrialResult]
    next: int | None


class BoxPlot(ResponseModel):
    """Tukey's box plot, with whiskers at `low` and `high`. A statistic that overflows is null."""

    count: int
    mean: Number
    deviation: Number
    standard_error: Number
    min: float
    q1: Number
    median: Number
    q3: Number
    max: float
    low: float
    high: float
    outliers: list[float]


class CostToTarget(ResponseModel):
    """The evaluations or seconds needed to reach the target, with unsuccessful trials censored."""

    median: Number
    expected: Number
    successful: BoxPlot | None


class SuccessRate(ResponseModel):
    """How many trials reached the target, with Wilson's 95% `interval`."""

    reached: int
    of: int
    rate: float | None
    interval: list[float] | None
    evaluations: CostToTarget
    seconds: CostToTarget


class QuartileCurves(ResponseModel):
    """The quartiles of the best value so far, at each count of `evaluations`."""

    evaluations: list[int]
    min: list[Number]
    q1: list[Number]
    median: list[Number]
    q3: list[Number]
    max: list[Number]
    reached: list[float] | None


class GenerationMeans(ResponseModel):
    """The mean and standard deviation of the best value so far, over `count` trials, at each `generation`."""

    generation: list[int]
    mean: list[Number]
    deviation: list[Number]
    count: int


class Ecdf(ResponseModel):
    """The `fraction` of pairs of a trial and a target that is reached within `evaluations`."""

    evaluations: list[int]
    fraction: list[float]


class EcdfTargets(ResponseModel):
    """The targets of the ECDFs on one problem, easiest first, and whether their spacing is logarithmic."""

    values: list[Number]
    log: bool


class VariantProblem(ResponseModel):
    """The problem that a variant solves. If `metric` is set, trials report that instead of their best value."""

    kind: str
    title: str
    goal: Goal
    measure: Measure
    metric: str | None


class ErrorCount(ResponseModel):
    """The number of trials that failed with one error."""

    error: str
    count: int


class VariantResults(ResponseModel):
    """The statistics of one variant. A brief response omits `config` and `runs`."""

    config: NotRequired[Json]
    runs: NotRequired[list[TrialResult]]
    problem: VariantProblem
    target: float | None
    done: int
    failed: int
    infeasible: int
    errors: list[ErrorCount]
    value: BoxPlot | None
    evaluations: BoxPlot | None
    seconds: BoxPlot | None
    success: SuccessRate | None
    curve: QuartileCurves | None
    by_generation: GenerationMeans | None
    ecdf: Ecdf | None


class PairwiseTest(ResponseModel):
    """A Mann-Whitney test of variants `a` and `b`. `effect` is Vargha and Delaney's A."""

    a: str
    b: str
    measure: Literal["value", "evaluations"]
    u: float
    p: float
    p_holm: float
    effect: float
    size: str
    significant: bool
    winner: str | None
    sentence: str


class Caveat(ResponseModel):
    """A reason why a comparison is not fair or not final."""

    kind: str
    text: str


class VariantComparison(ResponseModel):
    """The variants' `ranking`, best first, and the tests between them."""

    measure: Literal["value", "evaluations"]
    ranking: list[str]
    verdict: str
    tests: list[PairwiseTest]
    notes: list[Caveat]


class SweptSetting(ResponseModel):
    """A setting, and the values that a sweep gives it."""

    setting: str
    values: list[Any]


class GridAxis(SweptSetting):
    """A swept setting, with labels for it and its values."""

    label: str
    labels: list[str]


class SweepGrid(ResponseModel):
    """A sweep's variant `names` and statistics, by row and column. Further settings are `held` at the best variant's."""

    rows: GridAxis
    columns: GridAxis | None
    held: list[str]
    names: list[list[str]]
    value: list[list[Number]]
    success: list[list[Number]]
    evaluations: list[list[Number]]


class MainEffect(GridAxis):
    """For each value of a swept setting, the chance that a trial with it beats a random trial of the sweep."""

    scores: list[float]


class ProblemResults(ResponseModel):
    """The comparison of variants on one problem."""

    comparison: VariantComparison
    grid: SweepGrid | None
    ecdf_targets: EcdfTargets | None


class SuiteProblem(ProblemResults):
    """One problem of a suite. `variants` and `ranks` have an entry for each configuration."""

    name: str
    variants: list[str]
    ranks: list[float] | None


class FriedmanTest(ResponseModel):
    """Friedman's statistic, and its p-value by permutation."""

    statistic: float
    p: float


class RankTest(ResponseModel):
    """Nemenyi's test of the `difference` between the mean ranks of `a` and `b`. `p` allows for all pairs."""

    a: str
    b: str
    difference: float
    p: float
    significant: bool


class SuiteResults(ResponseModel):
    """The results on each problem of a suite, and the configurations' ranks across them. Rank 1 is the best."""

    configurations: list[str]
    problems: list[SuiteProblem]
    ranking: list[str]
    mean_ranks: dict[str, float]
    friedman: FriedmanTest | None
    critical_difference: float | None
    tests: list[RankTest]
    verdict: str
    ecdf: dict[str, Ecdf | None]


class SearchRound(ResponseModel):
    """How many `candidates` a round has, and on how many seeds each has run by its end."""

    candidates: int
    repeats: int


class Candidate(ResponseModel):
    """Settings that a search tries. `score` is its chance of beating a trial of the last `round` that it finished."""

    name: str
    values: list[Any]
    round: int
    score: float | None
    done: int


class SearchResults(ResponseModel):
    """A search's candidates, best first. `confirmed` is null until the winner has run on all fresh seeds."""

    request: Json
    rounds: list[SearchRound]
    candidates: list[Candidate]
    winner: str | None
    confirmed: bool | None
    verdict: str


class Experiment(ExperimentSummary, ProblemResults):
    """An experiment, with its results so far."""

    measure: ComparisonMeasure
    sweep: list[SweptSetting] | None
    order: list[str]
    variants: dict[str, VariantResults]
    effects: list[MainEffect] | None
    suite: SuiteResults | None
    search: SearchResults | None
