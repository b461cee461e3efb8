"""Time every operator and add-on at a small and a large size: `python -m benchmarks.parts`.

Each figure is the minimum of a few short trials in this process, excluding compile time.
"""

import statistics
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from app.algorithms.genetic import Genetic
from app.config import RunConfig, list_compatible_algorithms
from app.core.population import Population
from app.core.problem import Json, Problem
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run, compute_next_state
from app.jit.clock import read_computing_time
from app.operators.selection import SELECTIONS
from app.operators.survival import SURVIVALS
from app.problems import PROBLEMS
from benchmarks.harness import print_table
from benchmarks.survey.sizes import SCALED_SETTINGS, build_problem_settings

SIZES = ((50, 32), (1000, 1000))  # Individuals, and genes each.
TRIAL_SECONDS = 0.03
ADD_ONS = {"none": {}, "islands": {"islands": {}}, "catastrophe": {"catastrophe": {"stall": 5}}}
ADD_ONS |= {"self_adaptation": {"self_adaptation": {}}, "children: 1": {"crossover": {"children": 1}}}

COST_NOTES = """Some do more than their siblings by nature. `panmictic`, `blend`, `sbx` and `scramble` draw a number for
each gene, where the others draw a few for each child. `edge` builds a table of neighbours for each pair, `eax` tries
many children, and a local search makes many moves. `evolution_strategy` draws normal numbers for every real gene, and
`islands` pays the fixed cost of a generation once for each island.
"""

Timings = dict[str, list[float]]  # Microseconds at each size, by name.
RNG = create_rng(1, 0)


def measure_microseconds(function: Callable[[], object]) -> float:
    trials: list[float] = []
    while sum(trials) < TRIAL_SECONDS or (len(trials) < 2 and trials[0] < 1):
        started = read_computing_time()
        function()
        trials.append(read_computing_time() - started)
    return 1e6 * min(trials)


def time_selection(kind: str, count: int) -> float:
    selection, fitness = SELECTIONS.kinds[kind](), np.random.default_rng(1).uniform(1, 2, count)
    return measure_microseconds(
        lambda: selection.apply_plan(selection.sample_plan(fitness, 1.0, count, 0, RNG), fitness, 1.0)
    )


def time_survival(kind: str, count: int, genes: int) -> float:
    survival, problem = SURVIVALS.kinds[kind](), create_scaled_problem("onemax", genes)
    parents, offspring = (
        create_random_population(problem, size) for size in (count, survival.get_offspring_count(count))
    )
    sample_plan = partial(survival.sample_plan, parents, offspring, 1.0, count, 1, RNG)
    return measure_microseconds(lambda: survival.apply_plan(sample_plan(), parents, offspring))


def time_variation(field: str, kind: str, problem: Problem, count: int) -> float:
    operator = getattr(build_config(problem, {field: {"kind": kind}}).algorithm, field)
    genome, parents = problem.genome, np.random.default_rng(1).integers(0, count, count)
    genomes = genome.sample_genomes(count, RNG)
    stages: dict[str, Callable[[], object]] = {
        "crossover": lambda: operator.apply_plan(
            operator.sample_plan(genome, count // 2, RNG), genome, genomes, parents
        ),
        "mutation": lambda: operator.apply_plan(operator.sample_plan(genome, count, RNG), genome, genomes),
        "local_search": lambda: operator.apply_plan(
            operator.sample_plan(count, RNG) | operator.compute_schedule(0), problem, genomes.copy()
        ),
    }
    return measure_microseconds(stages[field])


def time_generation(config: RunConfig) -> float:
    """Return the microseconds of an early generation of `config`."""
    start = advance_run(config, compute_next_state(config, config.phases[0], None), SliceBudget(1)).state
    trials = [advance_run(config, start, SliceBudget(seconds=TRIAL_SECONDS / 2))]
    if trials[0].elapsed_seconds < TRIAL_SECONDS * 4:
        trials += [advance_run(config, start, SliceBudget(seconds=TRIAL_SECONDS / 2)) for _ in range(3)]
    return 1e6 * min(trial.elapsed_seconds / len(trial.records) for trial in trials)


def create_scaled_problem(kind: str, genes: int) -> Problem:
    return PROBLEMS.kinds[kind](**build_problem_settings(kind, genes))


def create_random_population(problem: Problem, size: int) -> Population:
    return problem.evaluate_population(problem.genome.sample_genomes(size, RNG))


def build_config(problem: Problem, algorithm: Json) -> RunConfig:
    return RunConfig.model_validate({"problem": problem, "algorithm": algorithm, "seed": 1, "stop": {}})


def print_timings(title: str, timings: Timings) -> None:
    """Print `timings` under `title`. The no-op kind `none` is excluded from the median."""
    active_timings = [times for name, times in timings.items() if name != "none"] or list(timings.values())
    medians = [statistics.median(column) for column in zip(*active_timings, strict=True)]
    print(f"### {title}\n")
    print_table(
        ("Kind", "Small, µs", "Large, µs", "Times the median"),
        (
            (f"`{name}`", *(f"{time:,.1f}" for time in times), f"{max(np.divide(times, medians)):.1f}")
            for name, times in timings.items()
        ),
    )


def measure_variation_operators() -> Iterator[tuple[str, Timings]]:
    """Time crossover and mutation for each genome type, on the first problem that uses it."""
    problems_by_genome: dict[str, str] = {}
    for kind in sorted(
        PROBLEMS.kinds, key=lambda kind: (kind != "onemax", kind not in SCALED_SETTINGS, kind)
    ):
        if "genetic" in list_compatible_algorithms(problem := PROBLEMS.kinds[kind]()):
            problems_by_genome.setdefault(problem.genome.kind, kind)
    for genome, problem_kind in problems_by_genome.items():
        cases = [(create_scaled_problem(problem_kind, genes), count) for count, genes in SIZES]
        for field in ("crossover", "mutation", "local_search"):
            kinds = [kind for kind in Genetic.get_operator_choices(cases[0][0])[field] if kind != "none"]
            if kinds:
                title = f"{Genetic.model_fields[field].title}: {genome} (`{problem_kind}`)"
                yield title, {kind: [time_variation(field, kind, *case) for case in cases] for kind in kinds}


def main() -> None:
    sizes = " and ".join(f"{count:,} individuals of {genes:,} genes" for count, genes in SIZES)
    print(f"## Operators\n\nOne draw and apply for a generation, at {sizes}.\n")
    print(COST_NOTES)
    print_timings(
        "Selection", {kind: [time_selection(kind, count) for count, _ in SIZES] for kind in SELECTIONS.kinds}
    )
    print_timings(
        "Survival", {kind: [time_survival(kind, *size) for size in SIZES] for kind in SURVIVALS.kinds}
    )
    for table in measure_variation_operators():
        print_timings(*table)
    timings = {
        name: [
            time_generation(
                build_config(create_scaled_problem("onemax", genes), add_on | {"population": count})
            )
            for count, genes in SIZES
        ]
        for name, add_on in ADD_ONS.items()
    }
    print_timings("Add-ons: a whole generation of `onemax`", timings)


if __name__ == "__main__":
    main()
