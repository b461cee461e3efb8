"""The runs that together compile every kernel."""

from collections.abc import Iterator

from app.algorithms import ALGORITHMS
from app.config import RunConfig, list_compatible_algorithms
from app.core.problem import Json, Problem
from app.engine.block_runner import TRACE_DELAY
from app.gallery.showcase import build_preset_config, build_showcase_config, list_gallery_problems, run_sample
from app.jit.cache import requested_kernels
from app.workers.bootstrap import freeze_gc

_GENERATION_COUNT = 2


def get_warmup_configs() -> list[Json]:
    """Return configs that together call every kernel: each preset, then each component per genome kind."""
    configs = [
        build_preset_config(problem, preset)
        for problem in list_gallery_problems()
        for preset in problem.presets
    ]
    variations: dict[tuple[object, ...], Json] = {}
    for config in configs:
        problem = RunConfig.model_validate(config).problem
        for key, algorithm in _generate_variations(problem) if problem.has_full_warmup else ():
            variations.setdefault(key, {"problem": problem.model_dump(), "algorithm": algorithm})
    return configs + list(variations.values())


def _generate_variations(problem: Problem) -> Iterator[tuple[tuple[object, ...], Json]]:
    genome = problem.genome.kind
    for kind in list_compatible_algorithms(problem):
        if ALGORITHMS.kinds[kind].is_external:
            continue
        yield (kind, problem.kind, genome), {"kind": kind}
        for index, settings in enumerate(ALGORITHMS.kinds[kind].get_warmup_configs()):
            yield (kind, index, genome), {"kind": kind} | settings
        for field, operators in ALGORITHMS.kinds[kind].get_operator_choices(problem).items():
            for operator in operators:
                kernel_scope = problem.kind if operator == "heuristic" else genome
                yield (field, operator, kernel_scope), {"kind": kind, field: {"kind": operator}}


def list_warmup_runs() -> list[tuple[Json, int]]:
    """Return each config of the warm-up with its generation count: the cards' runs first, in the gallery's order."""
    problems = sorted(list_gallery_problems(), key=lambda problem: not problem.is_featured)
    showcases = [build_showcase_config(problem) for problem in problems if not problem.is_plugin]
    short_runs = [(config, _GENERATION_COUNT) for config in showcases + get_warmup_configs()]
    return [*short_runs, (showcases[0], 2 * TRACE_DELAY)]  # The native loop has kernels of its own.


def run_warmup_config(request: Json, generation_count: int) -> list[str]:
    """Run the config `request` for `generation_count`. Return the cache files that this process has used so far."""
    run_sample(request, generation_count)
    freeze_gc()
    return [path.name for path in requested_kernels]
