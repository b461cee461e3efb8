"""A schema in runs of the GA that the schema theorem assumes. The runs are not stored."""

from app.analysis.schemata import Schema, average_statistics, compute_schema_statistics
from app.config import RunConfig
from app.core.component import ConfigModel, define_setting
from app.core.genomes import Bits
from app.core.problem import Json
from app.engine.loop import compute_next_state
from app.labs.task_runner import TaskRunner

_RUNS_PER_TASK = 5


class SchemaPattern(ConfigModel):
    pattern: str = define_setting(..., "Schema", "0, 1 and *. Genes past its end are free.", max_length=4096)


class SchemaSimulationRequest(SchemaPattern):
    help_text = "A schema, and the theorem's own GA on OneMax to follow it through."
    length: int = define_setting(20, "Length", "How many bits a string has.", ge=2, le=64)
    population: int = define_setting(100, "Population", "How many individuals live at once.", ge=2, le=500)
    crossover_rate: float = define_setting(0.7, "Crossover rate", "One-point, per pair.", ge=0, le=1)
    mutation_rate: float = define_setting(0.005, "Mutation rate", "Bit flips, per gene.", ge=0, le=1)
    generations: int = define_setting(30, "Generations", "How many to breed.", ge=1, le=100)
    runs: int = define_setting(1, "Runs", "How many to average, with consecutive seeds.", ge=1, le=200)
    seed: int = define_setting(0, "Seed", "The first run's.", ge=0, lt=2**52)

    def build_config(self) -> Json:
        algorithm = {
            "population": self.population,
            "elites": 0,
            "selection": {"kind": "roulette"},
            "crossover": {"kind": "one_point", "rate": self.crossover_rate},
            "mutation": {"kind": "bit_flip", "per_gene": self.mutation_rate},
        }
        return {
            "problem": {"kind": "onemax", "length": self.length},
            "algorithm": algorithm,
            "stop": {"generations": self.generations},
            "seed": self.seed,
        }


async def simulate_schema(request: SchemaSimulationRequest, run_task: TaskRunner) -> Json:
    """Return the schema's statistics for each generation, averaged over `request.runs` runs."""
    schema, config = Schema.parse_pattern(request.pattern, Bits(request.length)), request.build_config()
    seeds, runs = range(request.seed, request.seed + request.runs), []
    for start in range(0, request.runs, _RUNS_PER_TASK):
        runs += await run_task(
            _collect_schema_statistics,
            config,
            schema,
            request.generations,
            seeds[start : start + _RUNS_PER_TASK],
        )
    return schema.to_json() | {"outside": [], "generations": average_statistics(runs), "config": config}


def _collect_schema_statistics(
    config: Json, schema: Schema, generation_count: int, seeds: range
) -> list[list[Json]]:
    """Run `config` with each of `seeds`, and return the statistics of `schema` for each generation."""
    runs = []
    for seed in seeds:
        settings, state, rows = RunConfig.model_validate(config | {"seed": seed}), None, []
        for _ in range(generation_count + 1):
            state = compute_next_state(settings, settings.phases[0], state)
            rows.append(compute_schema_statistics(schema, settings.problem, state, settings.algorithm))
        runs.append(rows)
    return runs
