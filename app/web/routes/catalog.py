"""REST routes that describe problems, preview configs and evaluate genomes without starting a run."""

import asyncio
from functools import cache, lru_cache

import orjson
from fastapi import APIRouter, Request

from app.accounts.quotas import check_gene_count, check_problem_size, check_size
from app.algorithms import ALGORITHMS
from app.config import AnyProblem, RunConfig, list_compatible_algorithms
from app.core.component import ConfigModel, GenomeRows, define_setting
from app.core.errors import FieldValidationError
from app.core.problem import Json, Problem
from app.engine import serialization
from app.gallery.recording import read_recording
from app.gallery.showcase import build_preset_config, build_showcase_config, list_gallery_problems
from app.own.adapter import CustomProblem
from app.own.registry import PROBLEM_FILES
from app.web.dependencies import AppJobs, AppSettings, CurrentUser, ProblemKind, UserTaskRunner
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.problems import GenomeValues, Poster, Preview, ProblemDescription
from app.workers import tasks

router = APIRouter(prefix="/api", tags=["problems"], route_class=ThreadedRoute)


class EvaluationRequest(ConfigModel):
    help_text = "Genomes to evaluate."
    problem: AnyProblem = define_setting(..., "Problem", "The problem that evaluates the genomes.")
    genomes: GenomeRows = define_setting(..., "Genomes", "A list of genes for each.", max_length=100_000)


@router.get("/problems", response_model=list[ProblemDescription])
def list_problems() -> JsonResponse:
    """List every problem, with its presets and the JSON Schema of its parameters."""
    return JsonResponse([_describe_problem(problem) for problem in list_gallery_problems()])


@router.get("/problems/{kind}/poster", response_model=Poster)
async def get_poster(problem: ProblemKind, request: Request, user: CurrentUser) -> JsonResponse:
    """Return the gallery's poster for problem `kind`.

    `frame` is from a recorded run of its showcase. For a custom problem it is null until the user has run it.
    """
    frame: object
    if issubclass(problem, CustomProblem):
        encoded_frame = await request.app.state.custom_posters.load_frame(problem, user)
        frame = encoded_frame and orjson.Fragment(encoded_frame)
    else:
        recording = await asyncio.to_thread(read_recording, problem.model_fields["kind"].default)
        frame = recording and recording["frame"]
    scene = await asyncio.to_thread(_build_showcase_scene, problem)
    return JsonResponse({"scene": scene, "frame": frame})


@router.get("/schema", response_model=Json)
def get_schema() -> JsonResponse:
    """Return the JSON Schema of a run's config, from which the browser builds its form."""
    return JsonResponse(_build_config_schema(PROBLEM_FILES.current_version))


@router.post("/preview", response_model=Preview)
def preview_config(config: RunConfig, settings: AppSettings, user: CurrentUser) -> JsonResponse:
    """Validate and resolve a config, and return it with its scene. No run is started."""
    check_size(config, settings, user)
    return JsonResponse({"config": config.to_json(), "scene": serialization.serialize_scene(config)})


@router.post("/evaluate", response_model=GenomeValues)
async def evaluate_genomes(
    evaluation: EvaluationRequest,
    jobs: AppJobs,
    settings: AppSettings,
    user: CurrentUser,
    run_task: UserTaskRunner,
) -> JsonResponse:
    """Return the objective value of each of `genomes`. Relative values use the fixed baseline in `yardstick`."""
    await asyncio.to_thread(check_problem_size, evaluation.problem, settings)
    genome, baseline_name = evaluation.problem.genome, evaluation.problem.baseline_description
    if evaluation.problem.relative and not baseline_name:
        raise FieldValidationError(
            "problem",
            f"{evaluation.problem.kind} has values only within a run; request a run's generations instead",
        )
    check_gene_count(len(evaluation.genomes), genome.length, "genomes", settings, user)
    genomes = await asyncio.to_thread(genome.parse_rows, evaluation.genomes, "genomes")
    problem = tasks.pack_document("problem", serialization.encode_json(evaluation.problem.model_dump()))
    timeout_seconds = jobs.services.get_task_timeout(evaluation.problem.is_plugin)
    scores = await run_task(tasks.evaluate_genomes, problem, genomes, timeout=timeout_seconds)
    return JsonResponse(scores | ({"yardstick": baseline_name} if baseline_name else {}))


@cache
def _describe_problem(problem: type[Problem]) -> Json:
    showcase = build_showcase_config(problem)
    algorithm_kinds = list_compatible_algorithms(RunConfig.model_validate(showcase).problem)
    return {
        "kind": problem.model_fields["kind"].default,
        "title": problem.title,
        "description": problem.help_text,
        "group": problem.group,
        "featured": problem.is_featured,
        "keywords": problem.keywords,
        "algorithms": {
            kind: algorithm.title
            for kind, algorithm in ALGORITHMS.built_in.items()
            if kind in algorithm_kinds and not algorithm.is_external
        },
        "goal": problem.model_validate({}).direction,
        "relative": problem.relative,
        "presets": [
            {
                "name": preset.name,
                "title": preset.title,
                "description": preset.description,
                "problem": preset.problem,
                "config": build_preset_config(problem, preset),
            }
            for preset in problem.presets
        ],
        "experiment_preset": problem.experiment_preset or problem.presets[0].name,
        "showcase": showcase,
        "schema": problem.model_json_schema(),
    }


@cache
def _build_showcase_scene(problem: type[Problem]) -> Json:
    return serialization.serialize_scene(RunConfig.model_validate(build_showcase_config(problem)))


@lru_cache(maxsize=2)
def _build_config_schema(_file_version: str | None) -> Json:
    return RunConfig.model_json_schema()
