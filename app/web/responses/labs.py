"""Responses of the labs and lessons."""

from typing import Any

from app.operators.plan import Axis, Content
from app.web.responses import Json, Number, ResponseModel


class SelectionProbabilities(ResponseModel):
    """Each individual's probability of selection, and the `shift` that made negative fitness positive."""

    shares: list[float]
    shift: Number


class SelectionLab(ResponseModel):
    """Every selection scheme with its default settings, and example fitness values by name."""

    selections: list[Json]
    examples: dict[str, list[float]]


class Scheme(ResponseModel):
    """A selection scheme and its settings."""

    title: str
    selection: Json


class SchemeProbabilities(Scheme, SelectionProbabilities):
    """The selection probabilities under one scheme."""


class ProbabilityComparison(ResponseModel):
    """The selection probabilities under each scheme."""

    schemes: list[SchemeProbabilities]


class SchemeLandscape(Scheme):
    """The expected number of matings at each point of a landscape."""

    matings: list[float]
    shift: Number


class LandscapeComparison(ResponseModel):
    """A fitness landscape, and how each scheme rescales it."""

    heights: list[float]
    schemes: list[SchemeLandscape]


class SchemeTakeover(Scheme):
    """The fraction of the population that copies of the best hold in each generation, and the takeover time."""

    held: list[float]
    time: int | None


class TakeoverComparison(ResponseModel):
    """Takeover under each scheme. It is complete when the fraction reaches `threshold`."""

    threshold: float
    schemes: list[SchemeTakeover]


class SchemaGeneration(ResponseModel):
    """A schema's instances in one generation, and the schema theorem's bound for the next."""

    generation: int
    population: float
    instances: float
    schema_fitness: Number
    mean_fitness: Number
    advantage: Number
    uncut: Number
    unmutated: Number
    next_bound: Number


class SchemaHistory(ResponseModel):
    """A schema over several generations. `outside` lists the settings that the theorem does not assume."""

    pattern: str
    length: int
    order: int
    defining_length: int
    outside: list[str]
    generations: list[SchemaGeneration]


class RunSchemaHistory(SchemaHistory):
    """A schema in a stored run. If the request timed out, `next` is the generation to resume from."""

    next: int | None


class SimulatedSchemaHistory(SchemaHistory):
    """A schema's mean over runs of `config` with consecutive seeds."""

    config: Json


class CrossoverBias(ResponseModel):
    """For each distance from 1, the probability that two genes come from the same parent."""

    title: str
    crossover: Json
    together: list[float]


class PositionalBias(ResponseModel):
    """The positional bias of each crossover, measured on a number of `pairs`."""

    pairs: int
    crossovers: list[CrossoverBias]


class BanditArm(ResponseModel):
    """The totals of one arm. `looks` is its observed payout rate after each pull."""

    pulls: int
    coins: int
    looks: list[Number]


class GeneticPlayer(ResponseModel):
    """The mean result of fitness-proportionate selection over a number of `games`."""

    games: int
    on_better: list[float]
    coins: float


class BanditResult(ResponseModel):
    """The arms' true probabilities, and each round's fraction of pulls on the better arm."""

    chances: list[float]
    on_better: list[float]
    even_coins: float
    genetic: GeneticPlayer


class BanditGame(ResponseModel):
    """A game of the two-armed bandit. `verdict` is null until no pulls are `left`."""

    left: int
    paid: list[bool]
    coins: int
    arms: list[BanditArm]
    verdict: BanditResult | None


class StepOutcome(ResponseModel):
    """The values of the expressions in a lesson step, and whether its claim holds."""

    numbers: list[Any]
    holds: bool


class ManualPlanField(ResponseModel):
    """One array of a plan. A row has `width` entries, one per gene, or is a single number."""

    name: str
    label: str
    axis: Axis
    content: Content
    width: int | None
    width_setting: str | None
    per_gene: bool
    row_order: str | None


class ManualOperator(ResponseModel):
    """A choice on the by-hand page. `can_skip_pairs` says whether its plan has `crossed`."""

    name: str
    title: str
    settings: Json | None
    fields: list[ManualPlanField]
    can_skip_pairs: bool


class ManualOperators(ResponseModel):
    """The choices by genome kind and stage."""

    genomes: dict[str, dict[str, list[ManualOperator]]]
