"""Responses about replications of published results."""

from typing import Literal

from app.web.responses import Json, Number, ResponseModel

StudyVerdict = Literal["holds", "fails", "not_shown", "pending"]


class StudyDescription(ResponseModel):
    """A published claim. `design` is the request body of the experiment that tests it."""

    name: str
    title: str
    claim: str
    source: str
    method: str
    runs: int
    design: Json


class StudyFinding(ResponseModel):
    """The result for one part of a claim."""

    verdict: StudyVerdict
    question: str
    evidence: str


class PublishedMean(ResponseModel):
    """A published mean of evaluations to the target, and the measured one."""

    variant: str
    published: int | None
    measured: Number
    standard_error: Number
    difference: Number
    reached: int
    of: int
    verdict: StudyVerdict


class StudyEvaluation(StudyDescription):
    """A study, and whether an experiment supports its claim."""

    verdict: StudyVerdict
    findings: list[StudyFinding]
    table: list[PublishedMean] | None


class ExperimentVerdict(ResponseModel):
    """`judgement` is null unless the experiment replicates a study."""

    judgement: StudyEvaluation | None
