"""REST routes that list and start the studies, and evaluate their results."""

import asyncio
from dataclasses import asdict
from functools import lru_cache
from typing import Annotated

import orjson
from fastapi import APIRouter, Depends, HTTPException, Response

from app.config import Seed
from app.core.component import ConfigModel, define_setting
from app.core.errors import prefix_field_path
from app.core.problem import Json
from app.experiments.design import Design
from app.experiments.models import Setup
from app.experiments.report import Report
from app.studies.catalog import STUDIES, Study
from app.studies.checks import PublishedMeanCheck, combine_verdicts
from app.web.dependencies import AppExperiments, CurrentUser, RootPath
from app.web.query_parameters import WaitSeconds
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.experiments import Experiment
from app.web.responses.studies import ExperimentVerdict, StudyDescription
from app.web.routes.experiments import OwnedExperiment, start_experiment

router = APIRouter(prefix="/api", tags=["literature"], route_class=ThreadedRoute)


class ReplicationRequest(ConfigModel):
    help_text = "Other seeds for a study. Its variants and checks are unchanged."
    seed: Seed | None = define_setting(1, "Seed", "The first seed; null is a random one.")
    repeats: int | None = define_setting(None, "Repeats", "How many seeds. The default is the study's.", ge=1)


async def _get_study(name: str) -> Study:
    if name not in STUDIES:
        raise HTTPException(404, f"Unknown study {name[:100]!r}; expected one of: {', '.join(STUDIES)}")
    return STUDIES[name]


@router.get("/literature", response_model=list[StudyDescription])
async def list_studies() -> JsonResponse:
    """List the claims from the literature, each with the experiment that tests it."""
    return JsonResponse([study.to_json() for study in STUDIES.values()])


@router.post("/literature/{name}", status_code=201, response_model=Experiment)
async def start_study(
    study: Annotated[Study, Depends(_get_study)],
    experiments: AppExperiments,
    user: CurrentUser,
    root: RootPath,
    replication: ReplicationRequest | None = None,
) -> Response:
    """Start a study's experiment."""
    options = replication or ReplicationRequest()
    changes = {"seed": options.seed, "repeats": options.repeats or study.design["repeats"]}
    with prefix_field_path(""):
        design = Design.model_validate(study.build_request() | changes)
    return await start_experiment(design, experiments, user, root)


@router.get("/experiments/{experiment_id}/verdict", response_model=ExperimentVerdict)
async def get_verdict(job: OwnedExperiment, wait: WaitSeconds = 0) -> JsonResponse:
    """Return whether the results support a study's claim. `judgement` is null for any other experiment."""
    await job.wait_until_inactive(wait)
    report = await job.reporter.get_report(job.summary, job.trials)
    return JsonResponse({"judgement": await asyncio.to_thread(_evaluate_study, report)})


def _evaluate_study(report: Report) -> Json | None:
    study = STUDIES.get(report.summary.study or "")
    # Any experiment can set `study`, so its setup must match too.
    if study is None or report.setup != _build_study_setup(study.name, report.summary.seed):
        return None
    results = orjson.loads(report.to_json("", brief=True))
    findings = [check.evaluate_claim(results) for check in study.checks]
    verdict: str = combine_verdicts(findings)
    finding_rows = [asdict(finding) for finding in findings]
    # Partial results are biased, because short runs end first and because of optional stopping.
    if report.summary.status != "finished" or report.summary.failed:
        verdict = "pending" if report.summary.status in ("queued", "running", "paused") else "not_shown"
        finding_rows = [finding_row | {"verdict": verdict} for finding_row in finding_rows]
    table = [
        check.build_table_row(results) | {"verdict": finding_row["verdict"]}
        for check, finding_row in zip(study.checks, finding_rows, strict=True)
        if isinstance(check, PublishedMeanCheck)
    ]
    return study.to_json() | {"verdict": verdict, "findings": finding_rows, "table": table or None}


@lru_cache(maxsize=32)
def _build_study_setup(name: str, seed: int) -> Setup:
    design = Design.model_validate(STUDIES[name].build_request() | {"seed": seed, "repeats": 1})
    return Setup.from_design(design, lambda _config: None)
