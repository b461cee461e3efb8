"""Responses about one generation of a run, and its ancestors."""

from typing import Any, NotRequired

from app.core.problem import Goal
from app.web.responses import Genes, Json, Number, ResponseModel
from app.web.responses.scenes import ArchiveAxis, BestValue, Frame, Measure


class SeekProgress(ResponseModel):
    """The fraction of a replay that is complete. Repeat the request to continue it."""

    progress: float


SEEK_RESPONSES: dict[int | str, dict[str, Any]] = {
    202: {"model": SeekProgress, "description": "The replay has not reached the generation yet."}
}


class PopulationTable(ResponseModel):
    """A window onto `total` rows. `exact` is false if a checkpoint replaces the requested generation."""

    generation: int
    exact: bool
    mismatch: NotRequired[str]
    total: int
    indices: list[int]
    genomes: list[Genes]
    values: list[Number]
    fitness: list[Number]
    copies: list[int]
    violations: NotRequired[list[Number]]
    objectives: NotRequired[list[list[Number]]]


class IndividualDetails(BestValue):
    """One individual, with a frame that shows it alone."""

    index: int
    fitness: Number
    genome: Genes
    solution: Any
    objectives: NotRequired[list[Number]]
    frame: Frame


class Front(ResponseModel):
    """The feasible, non-dominated individuals of a generation. `indices` are their rows in its population."""

    generation: int
    names: list[str]
    goals: list[Goal]
    indices: list[int]
    objectives: list[list[float]]
    genomes: list[Genes]
    variables: NotRequired[list[Json]]
    solutions: NotRequired[list[Json]]  # Only for a front that a problem keeps through the run.
    hypervolume: Number
    reference_point: list[float] | None


class EliteArchive(ResponseModel):
    """The elites of MAP-Elites. `cells` and `descriptors` have a row per elite, and a column for each of `axes`."""

    generation: int
    axes: list[ArchiveAxis]
    quality: Measure
    coverage: float
    qd_score: Number
    qd_offset: Number
    cells: list[list[int]]
    descriptors: list[list[float]]
    qualities: list[float]
    values: list[float]
    genomes: list[Genes]


class FitnessList(ResponseModel):
    """The fitness of a generation's `total` individuals, or of a sample that is evenly spaced in rank."""

    values: list[Number]
    goal: Goal
    total: int


class Remedy(ResponseModel):
    """A suggested change. `fork` is the request body of a fork that applies it."""

    title: str
    fork: Json


class DiagnosisFinding(ResponseModel):
    """One defect of a run's settings."""

    kind: str
    title: str
    evidence: str
    cure: Remedy


class Diagnosis(ResponseModel):
    """The findings for one generation."""

    generation: int
    findings: list[DiagnosisFinding]


class GeneOrigin(ResponseModel):
    """The founder or change that supplied a number of `genes`."""

    cause: str
    generation: int
    index: int
    genes: int


class Ancestor(ResponseModel):
    """An individual in a family tree. The oldest generation omits `parents` and `survivor`."""

    index: int
    value: Number
    feasible: bool
    parents: NotRequired[list[int]]
    survivor: NotRequired[bool]


class AncestorGeneration(ResponseModel):
    """One generation of a family tree."""

    generation: int
    members: list[Ancestor]


class Ancestry(ResponseModel):
    """An individual's family tree. Each entry of `genes` is an index into `sources`."""

    generation: int
    index: int
    since: int
    length: int
    totals: dict[str, int]
    sources: list[GeneOrigin]
    genes: list[int]
    family: list[AncestorGeneration]


class FounderLine(ResponseModel):
    """The number of a founder's descendants in each sampled generation."""

    founder: int
    sizes: list[int]


class FounderLines(ResponseModel):
    """The longest-lived lines of descent. Each list has an entry for each of `generations`."""

    since: int
    generations: list[int]
    alive: list[int]
    lines: list[FounderLine]
    newcomers: list[int]
    others: list[int]
    complete: bool
