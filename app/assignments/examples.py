"""Ready assignments, by name. Each is the body of `POST /api/assignments`."""

from app.core.problem import Json

EXAMPLES: dict[str, Json] = {
    "tuning": {
        "title": "Tune a genetic algorithm",
        "description": "Each block of this bit string leads a hill climber away from its optimum. Choose the "
        "population, the operators and their rates so that a genetic algorithm assembles as many blocks as it can.",
        "problem": {"kind": "deceptive", "linkage": "tight", "blocks": 20},
        "max_evaluations": 10_000,
        "seeds": list(range(1, 16)),
        "max_submissions": 10,
        "algorithm": {"kind": "genetic", "population": 20, "crossover": {"kind": "uniform"}},
        "editable": ["population", "elites", "selection", "crossover", "mutation", "survival"],
    },
    "tour": {
        "title": "A short tour on a budget",
        "description": "Find the shortest tour of 200 cities with any algorithm. Every move that a local search "
        "tries costs one evaluation, so decide how much of the budget it deserves.",
        "problem": {"kind": "tsp", "layout": "random", "cities": 200, "seed": 7},
        "max_evaluations": 50_000,
        "seeds": list(range(1, 10)),
        "max_submissions": 10,
    },
    "black-box": {
        "title": "Black-box optimisation",
        "description": "Minimise Rastrigin's function of ten variables. Use one of the server's algorithms, or write "
        "your own in any language and post its genomes.",
        "problem": {"kind": "benchmark", "name": "rastrigin", "dimensions": 10},
        "max_evaluations": 5000,
        "seeds": list(range(1, 6)),
        "max_submissions": 20,
        "allow": ["external"],
    },
}
