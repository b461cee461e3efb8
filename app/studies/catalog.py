"""The study definitions. Never adjust a design to its result: a refuted claim is a valid finding."""

from dataclasses import dataclass

from app.core.problem import Json
from app.studies.checks import ClaimCheck, FailureCheck, OutperformsCheck, PublishedMeanCheck, SuccessCheck


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    claim: str
    source: str
    method: str
    design: Json  # The body of POST /api/experiments.
    checks: tuple[ClaimCheck, ...]

    def build_request(self) -> Json:
        return {"name": self.title, "study": self.name, "seed": 1} | self.design

    def to_json(self) -> Json:
        text_fields = {name: getattr(self, name) for name in ("name", "title", "claim", "source", "method")}
        return text_fields | {
            "runs": len(self.design["variants"]) * self.design["repeats"],
            "design": self.build_request(),
        }


_ROYAL_ROAD = Study(
    "royal-road",
    "The Royal Road",
    "On a problem built to suit crossover, a hill climber is ten times quicker than the GA.",
    "Mitchell, Holland and Forrest, 1994",
    "As in the paper: R1, with up to 256,000 evaluations a run. The GA has a population of 128, sigma scaling, "
    "one-point crossover at 0.7 and mutation at 0.005 per bit. A mean, including the evaluations of "
    "unsuccessful runs, holds within 25% of the published one. "
    "The two strict climbers are plotted only every 2,000 evaluations.",
    {
        "base": {"problem": {"kind": "royal_road"}, "stop": {"target": 64, "evaluations": 256_000}},
        "variants": {
            "GA": {"preset": "textbook"},
            "Random-mutation climber": {"algorithm": {"kind": "rmhc"}},
            "Idealised GA": {"preset": "idealized"},
            "Steepest-ascent climber": {"algorithm": {"kind": "sahc", "block": 2000}},
            "Next-ascent climber": {"algorithm": {"kind": "nahc", "block": 2000}},
        },
        "repeats": 200,
        "measure": "evaluations",
    },
    (
        PublishedMeanCheck("GA", 61_334),
        PublishedMeanCheck("Random-mutation climber", 6179),
        PublishedMeanCheck("Idealised GA", 696),
        PublishedMeanCheck("Steepest-ascent climber", None),
        PublishedMeanCheck("Next-ascent climber", None),
    ),
)

_SIMPLE_GA: Json = {
    "population": 2000,
    "selection": {"kind": "tournament", "size": 2},
    "crossover": {"kind": "one_point", "rate": 1},
}
_MESSY = Study(
    "messy",
    "Messy against simple",
    "On a deceptive problem with scattered blocks, the messy GA beats the simple one.",
    "Goldberg, Korb and Deb, 1989",
    "Ten loose traps and 200,000 evaluations, the messy GA's building blocks included. Both cross a population of "
    "2,000 under tournaments of two. The problem's strongest preset runs as a baseline, "
    "and is no part of the claim.",
    {
        "base": {
            "problem": {"kind": "deceptive", "linkage": "loose"},
            "stop": {"target": 300, "evaluations": 200_000},
        },
        "variants": {
            "Messy GA": {"algorithm": {"kind": "messy", "population": 2000}},
            "Simple GA": {"algorithm": _SIMPLE_GA | {"mutation": {"kind": "none"}}},
            "Simple GA with mutation": {"algorithm": _SIMPLE_GA | {"mutation": {"per_gene": 1 / 30}}},
            "Tuned GA": {"preset": "best"},
        },
        "repeats": 50,
        "measure": "evaluations",
    },
    (OutperformsCheck("Messy GA", "Simple GA"), OutperformsCheck("Messy GA", "Simple GA with mutation")),
)

_PARASITES = Study(
    "parasites",
    "Parasites help",
    "Sorting networks get better against tests that evolve than against random ones.",
    "Hillis, 1990",
    "Networks for 14 inputs meet 100 tests a generation, evolved or drawn afresh; nothing else differs. Both get "
    "90,000 evaluations, those of the tests included, and are judged on every possible input. A value up to 91 is "
    "a correct network's size; any excess is the percentage of inputs unsorted.",
    {
        "base": {"problem": {"kind": "sorting_network", "inputs": 14}, "stop": {"evaluations": 90_000}},
        "variants": {"Co-evolution": {"preset": "parasites"}, "Random testing": {"preset": "no_parasites"}},
        "repeats": 30,
        "measure": "value",
    },
    (OutperformsCheck("Co-evolution", "Random testing"),),
)

_MIXING: Json = {"survival": {"kind": "mixing"}}
_SCHEMES: dict[str, Json] = {
    "Vasconcelos": {"selection": {"kind": "vasconcelos"}} | _MIXING,
    "Nietzsche": {"selection": {"kind": "nietzsche"}} | _MIXING,
    "Random pairing": {"selection": {"kind": "uniform"}} | _MIXING,
    "Roulette": {"selection": {"kind": "roulette"}},
    "Roulette with an elite": {"selection": {"kind": "roulette"}, "elites": 1},
    "Tournament with an elite": {"selection": {"kind": "tournament", "size": 3}, "elites": 1},
}


def _create_vasconcelos_study(
    name: str, problem_title: str, problem: Json, bits: int, target: float | None = None
) -> Study:
    common_settings = {
        "population": 100,
        "elites": 0,
        "crossover": {"kind": "two_point", "rate": 0.9},
        "mutation": {"kind": "bit_flip", "per_gene": 1 / bits},
    }
    return Study(
        name,
        f"Vasconcelos on {problem_title}",
        "Mating best with worst, and keeping the best of parents and offspring, "
        f"beats other schemes on {problem_title}.",
        "A claim made in lectures",
        "All have a population of 100, two-point crossover at 0.9, one flip per child on average, and 20,000 "
        "evaluations. In the first three, parents compete with their offspring; in the rest, offspring replace them.",
        {
            "base": {
                "problem": problem,
                "algorithm": common_settings,
                "stop": {"evaluations": 20_000, "target": target},
            },
            "variants": {
                scheme: {"algorithm": operator_settings} for scheme, operator_settings in _SCHEMES.items()
            },
            "repeats": 100,
            "measure": "value" if target is None else "evaluations",
        },
        tuple(OutperformsCheck("Vasconcelos", scheme) for scheme in _SCHEMES if scheme != "Vasconcelos"),
    )


_RASTRIGIN: Json = {
    "kind": "function",
    "expression": "50 + " + " + ".join(f"x{i}^2 - 10 cos(2 pi x{i})" for i in range(1, 6)),
    "bounds": [[-5.12, 5.12]] * 5,
    "goal": "min",
    "encoding": "binary",
    "bits": 16,
}

_OPERATORS: dict[str, Json] = {
    "Both": {},
    "Mutation alone": {"crossover": {"kind": "none"}},
    "Crossover alone": {"mutation": {"kind": "none"}},
}
_POPULATION_SIZES = (20, 200)
_ONE_OPERATOR = Study(
    "one-operator",
    "One operator alone",
    "Mutation alone can work, and crossover alone cannot.",
    "A claim made in lectures",
    "OneMax on 100 bits and 20,000 evaluations, with tournaments of three, one elite, uniform crossover and one flip "
    "per child on average. The claim names no population, so a small and a large one are tried.",
    {
        "base": {
            "problem": {"kind": "onemax", "length": 100},
            "algorithm": {
                "elites": 1,
                "selection": {"kind": "tournament", "size": 3},
                "crossover": {"kind": "uniform", "rate": 0.9},
                "mutation": {"kind": "bit_flip", "per_gene": 0.01},
            },
            "stop": {"target": 100, "evaluations": 20_000},
        },
        "variants": {
            f"{name} (population {size})": {"algorithm": operator_settings | {"population": size}}
            for size in _POPULATION_SIZES
            for name, operator_settings in _OPERATORS.items()
        },
        "repeats": 100,
        "measure": "evaluations",
    },
    (
        *(SuccessCheck(f"Mutation alone (population {size})") for size in _POPULATION_SIZES),
        *(FailureCheck(f"Crossover alone (population {size})") for size in _POPULATION_SIZES),
    ),
)

STUDIES = {
    study.name: study
    for study in (
        _ROYAL_ROAD,
        _MESSY,
        _PARASITES,
        _create_vasconcelos_study("vasconcelos", "Rastrigin's function", _RASTRIGIN, bits=80),
        _create_vasconcelos_study(
            "vasconcelos-traps", "deceptive traps", {"kind": "deceptive"}, bits=30, target=300
        ),
        _ONE_OPERATOR,
    )
}
