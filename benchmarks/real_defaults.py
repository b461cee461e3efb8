"""Which algorithm is the best default for real variables, on shifted formulas that none was tuned to.

uv run python -m benchmarks.real_defaults

A run's score is the fraction of the targets 100, 10, ..., 1e-8 above the minimum that it reaches within a budget.
"""

import numpy as np

from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
from app.problems.landscape import GENETIC_REAL_VALUED_SETTINGS
from benchmarks.harness import print_table

DIMENSIONS, SEEDS, EVALUATIONS_PER_VARIABLE = (2, 5, 15), (1, 2, 3), (1000, 10_000)
TARGETS = 10.0 ** np.arange(2, -9, -1)
ALGORITHMS = {
    "Genetic": GENETIC_REAL_VALUED_SETTINGS,
    "Differential evolution": {"kind": "differential_evolution"},
    "CMA-ES": {"kind": "cma_es"},
    "Particle swarm": {"kind": "particle_swarm"},
    "Evolution strategy": {"kind": "evolution_strategy"},
}


def build_formulas(count: int, rng: np.random.Generator) -> dict[str, str]:
    """Return formulas in `count` variables, each with a minimum of 0 at a random point within ±3."""
    shifted = [f"(x{i + 1} + {shift:.3f})" for i, shift in enumerate(rng.uniform(-3, 3, count))]
    mixed = [f"({z} + 0.6*{shifted[i - 1]} - 0.3*{shifted[i - 2]})" for i, z in enumerate(shifted)]

    def sum_terms(template: str, variables: list[str] = shifted) -> str:
        terms = (
            template.format(z=z, i=i + 1, t=i / (count - 1), previous=variables[i - 1])
            for i, z in enumerate(variables)
        )
        return f"({' + '.join(terms)})"

    squares, weighted = sum_terms("{z}^2"), sum_terms("{i}*{z}/2")
    return {
        "Skewed ellipsoid": sum_terms("10^(6*{t})*{z}^2", mixed),
        "Zakharov": f"{squares} + {weighted}^2 + {weighted}^4",
        "Skewed absolute values": sum_terms("{i}*abs({z})", mixed),
        "Curved chain": sum_terms("{z}^2/100 + 10*({z} - sin({previous})/2)^2"),
        "Steps": sum_terms("floor(4*{z} + 0.5)^2", mixed),
        "Griewank": f"{squares}*3.6 + 1 - "
        + "*".join(f"cos(120*{z}/sqrt({i + 1}))" for i, z in enumerate(shifted)),
        "Alpine": sum_terms("abs(2*{z}*sin(2*{z}) + 0.2*{z})"),
        "Styblinski-Tang": sum_terms(
            "({z} - 2.903534028)^4/2 - 8*({z} - 2.903534028)^2 + 2.5*({z} - 2.903534028) + 39.16616570377"
        ),
        "Salomon": f"1 - cos(40*pi*sqrt({squares})) + 2*sqrt({squares})",
        "Skewed egg crate": sum_terms("{z}^2 + 25*sin({z})^2", mixed),
        "Bohachevsky": sum_terms("3*{z}^2 + 0.7 - 0.7*cos(3*pi*{z})*cos(4*pi*{previous})"),
        "Far basin": f"min({squares}, 1 + 0.5*{sum_terms('({z} - 2)^2')}) + "
        + sum_terms("1 - cos(2*pi*{z})"),
    }


def score_run(expression: str, count: int, algorithm: dict, seed: int) -> list[float]:
    """Return the score of one run for each of `EVALUATIONS_PER_VARIABLE`."""
    problem = {"kind": "function", "expression": expression, "bounds": [[-5, 5]], "goal": "min"}
    stop = {"target": TARGETS[-1], "evaluations": count * EVALUATIONS_PER_VARIABLE[-1]}
    config = RunConfig.model_validate(
        {"problem": problem, "algorithm": algorithm, "stop": stop, "seed": seed}
    )
    records = advance_run(config, None, SliceBudget()).records
    return [
        np.mean(records["best_ever"][records["evaluations"] <= count * budget][-1] <= TARGETS)
        for budget in EVALUATIONS_PER_VARIABLE
    ]


def score_algorithm(algorithm: dict) -> list[str]:
    scores = [
        np.mean(
            [
                score_run(expression, count, algorithm, seed)
                for seed in SEEDS
                for expression in build_formulas(count, np.random.default_rng(seed)).values()
            ],
            axis=0,
        )
        for count in DIMENSIONS
    ]
    return [" / ".join(f"{score:.0%}" for score in pair) for pair in (*scores, np.mean(scores, axis=0))]


if __name__ == "__main__":
    budgets = " / ".join(f"{budget:,}" for budget in EVALUATIONS_PER_VARIABLE)
    print_table(
        [
            f"Targets reached in {budgets} evaluations per variable",
            *(f"{count} variables" for count in DIMENSIONS),
            "Mean",
        ],
        ([name, *score_algorithm(algorithm)] for name, algorithm in ALGORITHMS.items()),
    )
