"""What a view draws: a run's scene, and a frame for each generation."""

from typing import Any, Literal, NotRequired

from app.core.derivation import Color, Shape
from app.core.problem import Goal
from app.web.responses import Json, Number, ResponseModel


class Measure(ResponseModel):
    """The name and unit of a problem's values."""

    name: str
    unit: str


class GenomeDescription(ResponseModel):
    """A representation. For trees, `arities` gives the argument count of each primitive."""

    kind: str
    length: int
    arities: NotRequired[dict[str, int]]


class ReferenceValue(ResponseModel):
    """A reference value, such as the optimum."""

    label: str
    value: float


class PopulationDescription(ResponseModel):
    """The part of a scene that differs between co-evolving populations. `choices` lists compatible kinds."""

    goal: Goal
    measure: Measure
    genome: GenomeDescription
    choices: dict[str, list[str]]


class CoevolutionSides(ResponseModel):
    """The two populations of a co-evolution."""

    names: list[str]
    scoring: list[str]
    rivals: PopulationDescription


class ObjectiveSpace(ResponseModel):
    """The objectives of a multi-objective problem, with a sample of its Pareto front if that is known."""

    names: list[str]
    goals: list[Goal]
    true_front: list[list[float]] | None


class Scene(PopulationDescription):
    """What is constant throughout a run. `view` names the module that draws `picture`."""

    type: Literal["scene"]
    kind: str
    view: str
    title: str
    relative: bool
    dynamic: bool
    subjective: bool
    landmarks: list[ReferenceValue]
    file_version: str | None
    imports: str
    exports: dict[str, str]
    problem: Json
    data_defaults: Json
    picture: Any
    sides: CoevolutionSides | None
    objectives: ObjectiveSpace | None


class BestValue(ResponseModel):
    """The best value so far, and the generation in which it was found. Only constraints give a `violation`."""

    value: Number
    generation: int
    text: str
    feasible: bool
    violation: NotRequired[Number]


class Statistics(ResponseModel):
    """The statistics of one generation."""

    best: Number
    mean: Number
    worst: Number
    deviation: Number
    undefined: int
    best_ever: Number
    diversity: Number


class Island(ResponseModel):
    """One subpopulation, with a sample of its `values`."""

    size: int
    best: Number
    mean: Number
    values: list[Number]


class Migration(ResponseModel):
    """The latest migration: each island sent `migrants` individuals to its entry of `destinations`."""

    generation: int
    destinations: list[int]
    migrants: int


class ChromosomeSample(ResponseModel):
    """A few individuals, best first. A genotype has a [position, value] pair for each gene."""

    genotypes: NotRequired[list[list[list[int]]]]
    genomes: NotRequired[list[list[int]]]
    values: NotRequired[list[Number]]


class MessyProgress(ChromosomeSample):
    """The era and phase of the messy GA."""

    era: int
    phase: str
    done: int
    total: int
    template: NotRequired[list[int]]
    mean_length: NotRequired[float]


class GeneOrders(ChromosomeSample):
    """The number of distinct gene `orders`, and the mean defining length of each building block."""

    orders: int
    spans: NotRequired[list[float]]
    span: NotRequired[float]


class DiagramLayer(ResponseModel):
    """Marks in the plane of the first two genes. Lines and arrows join consecutive pairs of `points`."""

    shape: Shape
    label: str
    color: Color
    points: list[list[float]]


class CellGrid(ResponseModel):
    """Every `stride`th row and column of a cellular GA, row by row.

    Similar genomes have similar `hues`, in degrees. `levels` run from 0 for the worst value to 1 for the `best` cell's.
    """

    columns: int
    stride: int
    hues: list[int]
    levels: list[Number]
    best: int


class FrontSample(ResponseModel):
    """Individuals in order of Pareto rank, from 0. `size` counts the whole front, and `compromise` is the best's."""

    indices: list[int]
    objectives: list[list[float]]
    ranks: list[int]
    feasible: list[bool]
    size: int
    compromise: list[float] | None
    reference_point: list[float] | None
    pictures: NotRequired[list[Any]]  # Of the first individuals, in the last frame of an offline replay.


class ArchiveAxis(ResponseModel):
    """A behaviour descriptor, whose range from `low` to `high` is divided into `bins`."""

    name: str
    title: str
    low: float
    high: float
    bins: int
    unit: str
    is_descending: bool


class ArchiveMap(ResponseModel):
    """An archive over one or two `axes`. Each of the row-major `cells` has an elite's index and quality."""

    axes: list[ArchiveAxis]
    quality: Measure
    elite_count: int
    cell_count: int
    best_cell: int  # Of the best value, or -1 if the archive is empty.
    cells: list[int]
    indices: list[int]
    qualities: list[float]


class AddOns(ResponseModel, total=False):
    """An entry for each add-on that is active in a generation."""

    islands: list[Island]
    migration: Migration
    rate_factors: dict[str, float]
    newcomers: int
    messy: MessyProgress
    reorder: GeneOrders
    diagram: list[DiagramLayer]
    probabilities: list[float]
    archive: ArchiveMap
    grid: CellGrid
    front: FrontSample


class Frame(ResponseModel):
    """One generation. With `alone` it shows one individual; `exact` is false for a substitute checkpoint."""

    type: Literal["frame"]
    generation: int
    evaluations: int
    moves: int
    seconds: float
    best: BestValue
    statistics: Statistics
    metrics: dict[str, Number]
    population: int
    unbuilt: int
    clones: int
    picture: Any
    add_ons: AddOns
    alone: NotRequired[bool]
    exact: NotRequired[bool]
    mismatch: NotRequired[str]
