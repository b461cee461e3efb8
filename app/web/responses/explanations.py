"""The trace of one generation. docs/reference/explanations.md describes each field."""

from typing import Literal, NotRequired

from app.core.derivation import Color
from app.core.problem import Goal
from app.web.responses import Genes, Json, Number, ResponseModel
from app.web.responses.scenes import ArchiveMap, DiagramLayer


class TraceWindow(ResponseModel):
    """The rows and genes that a trace includes."""

    first: int
    count: int
    first_gene: int
    genes: int


class TraceSizes(ResponseModel):
    """The counts for the whole generation, regardless of the window."""

    adults: int
    children: int
    survivors: int
    genes: int


class RankedSample(ResponseModel):
    """Individuals in order of fitness, and whether each survives."""

    indices: list[int]
    fitness: list[Number]
    stays: list[bool]


class GroupTotals(ResponseModel):
    """A summary of the parents or the offspring of one subpopulation."""

    first: int
    count: int
    staying: int
    leader: int | None
    best: Number
    best_text: str
    mean: Number
    mean_text: str | None
    ranked: RankedSample


class WheelWeights(ResponseModel):
    """A slice is `formula`, with the individual's fitness in place of `{}`, divided by `total`."""

    formula: str
    total: float


class SubpopulationTotals(ResponseModel):
    """The stages of one subpopulation. The keys of `counts` depend on those stages."""

    stages: list[str]
    adults: GroupTotals
    children: GroupTotals
    wheel: WheelWeights | None
    counts: Json
    sharing_baseline: NotRequired[Number]


class TracedIndividual(ResponseModel):
    """The fields that parents and offspring have in common."""

    index: int
    value: Number
    text: str
    fitness: Number
    feasible: bool
    objectives: NotRequired[list[Number]]
    fitness_text: NotRequired[str]
    genotype: NotRequired[list[list[int]]]


class TracedParent(TracedIndividual):
    """An individual of the previous generation. It has a `genome` if the window involves it."""

    genome: NotRequired[Genes]
    phenotype: NotRequired[str]
    matings: NotRequired[int]
    share: NotRequired[float]
    slice_end: NotRequired[float]
    wins: NotRequired[float]
    unshared_fitness: NotRequired[Number]
    niche_count: NotRequired[float]


class DerivationTerm(ResponseModel):
    """One row of a worked sum. `marked` lists the positions in `values` to highlight."""

    label: str
    values: list[Number]
    color: Color
    marked: list[int]


class DerivationStep(ResponseModel):
    """One step in the creation of an offspring, as text, as a worked sum and as a diagram."""

    text: str
    terms: list[DerivationTerm]
    diagram: list[DiagramLayer]


class LearnedCopy(ResponseModel):
    """The result of a Baldwinian local search, which gives an offspring its fitness but not its genes."""

    genome: Genes
    text: str


class CrowdingTerms(ResponseModel):
    """A crowding `distance`, null if infinite. For each objective: the two `neighbors`' values, and the front's span."""

    distance: Number
    neighbors: list[list[Number]]
    spans: list[float]


class Niche(ResponseModel):
    """The reference direction nearest to a child, as a point on its ray, and the candidates that share it."""

    index: int
    direction: list[float]
    distance: float
    members: int
    survivors: int


class WonSubproblem(ResponseModel):
    """A subproblem whose solution a child has `replaced`, with the scalarised costs of both."""

    index: int
    weights: list[float]
    replaced: list[Number]
    was_feasible: bool
    old_score: Number
    new_score: Number


class Standing(ResponseModel):
    """A child's Pareto rank from 0, the number of its feasible `dominators`, and the algorithm's other criterion."""

    rank: int
    dominators: int
    crowding: NotRequired[CrowdingTerms]
    niche: NotRequired[Niche]
    subproblems: NotRequired[list[WonSubproblem]]


class LastFront(ResponseModel):
    """The last front that has survivors."""

    rank: int
    size: int
    survivors: int


class Ranking(ResponseModel):
    """A sample of `candidates`, which number the parents and then the offspring, and totals for all of them."""

    candidates: list[int]
    objectives: list[list[float]]
    ranks: list[int]
    feasible: list[bool]
    survives: list[bool]
    front_count: int
    first_front_size: int
    last_front: LastFront
    crowding: NotRequired[list[Number]]
    niches: NotRequired[list[int]]
    ideal: NotRequired[list[float]]
    directions: NotRequired[list[list[float]]]
    replaced_count: NotRequired[int]
    replacements: NotRequired[list[list[list[Number]]]]


class DescriptorValue(ResponseModel):
    """One behaviour descriptor of an individual."""

    title: str
    value: Number
    unit: str


class Incumbent(ResponseModel):
    """The elite that a child met in its cell: either an `adult` or an earlier `child`."""

    adult: NotRequired[int]
    child: NotRequired[int]
    quality: float


class Placement(ResponseModel):
    """A child's contest in MAP-Elites. `map_cell` is its cell in the trace's `archive`, or -1 if it is excluded."""

    descriptors: list[DescriptorValue]
    map_cell: int
    outcome: Literal["new", "improved", "rejected", "excluded"]
    incumbent: NotRequired[Incumbent]


class TracedChild(TracedIndividual):
    """One offspring, with its part of each stage's `plan`. Only a manual plan gives `valid` and `fault`."""

    parents: list[int]
    donors: list[int]
    places: dict[str, list[int]]
    crossed: Genes
    crossed_genotype: NotRequired[list[list[int]]]
    mutated: NotRequired[Genes]
    unreplaced: NotRequired[Genes]
    learned: NotRequired[LearnedCopy]
    unrepaired: NotRequired[Genes]
    unimproved: NotRequired[str]
    genome: Genes
    phenotype: str
    survives: bool
    plan: Json
    narration: dict[str, str]
    derivation: NotRequired[dict[str, DerivationStep]]
    standing: NotRequired[Standing]
    placement: NotRequired[Placement]
    valid: NotRequired[bool]
    fault: NotRequired[str | None]


class Survivor(ResponseModel, total=False):
    """A row of the new generation: the index of either an `adult` or a `child`."""

    adult: int
    child: int


class IslandMigration(ResponseModel):
    """The destination of an island's migrants, with the values of a few and of those that they replace."""

    to: int
    count: int
    migrants: list[Number]
    displaced: list[Number]


class Trace(ResponseModel):
    """How offspring were created and selected. `parts` has the settings of each operator."""

    window: TraceWindow
    sizes: TraceSizes
    goal: Goal
    fitness_goal: Goal
    parts: dict[str, Json]
    broods: list[SubpopulationTotals]
    adults: list[TracedParent]
    children: list[TracedChild]
    survivors: list[Survivor]
    migration: list[IslandMigration] | None
    archive: NotRequired[ArchiveMap]
    template: NotRequired[list[int]]
    splits: NotRequired[dict[str, list[int]]]
    ranking: NotRequired[Ranking]


class GenerationTrace(Trace):
    """The trace of one generation of a run."""

    generation: int
