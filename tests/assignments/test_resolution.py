import pytest

from app.assignments.examples import EXAMPLES
from app.core.errors import FieldValidationError, prefix_field_path
from tests.support.assignments import build_assignment

GIVEN = {"first_population": {"kind": "given", "genomes": [[1] * 200]}}
TOUR = {"kind": "tsp", "cities": 20}


def get_error_field(function, *arguments, **fields):
    with pytest.raises(FieldValidationError) as error, prefix_field_path(""):
        function(*arguments, **fields)
    return error.value.field


@pytest.mark.parametrize(
    ("fields", "algorithm", "expected"),
    [
        ({}, GIVEN, "algorithm.first_population.kind"),
        ({}, {"kind": "idealized"}, "algorithm.kind"),
        ({}, {"kind": "external"}, "algorithm.kind"),
        ({}, {"population": 0}, "algorithm.population"),
        (
            {},
            {"population": 1000, "local_search": {"kind": "hill_climb", "tries": 10**5}},
            "algorithm.local_search.tries",
        ),
        ({"problem": TOUR}, {"first_population": {"kind": "heuristic"}}, "algorithm.first_population.kind"),
        ({"problem": TOUR}, {"kind": "cellular", "crossover": {"kind": "eax"}}, "algorithm.crossover.kind"),
        ({"editable": ["population"]}, {"elites": 3}, "algorithm.elites"),
        ({"editable": ["population"]}, {"islands": {}}, "algorithm.islands.count"),
        ({"editable": ["population"]}, {"kind": "rmhc"}, "algorithm.kind"),
        ({"editable": ["crossover.rate"]}, {"crossover": {"kind": "uniform"}}, "algorithm.crossover.kind"),
        ({"editable": []}, {"population": 7}, "algorithm.population"),
    ],
)
def test_refused_submission_names_its_field(fields, algorithm, expected):
    assert get_error_field(build_assignment(**fields)[1], algorithm) == expected


@pytest.mark.parametrize(
    ("fields", "algorithm"),
    [
        ({"allow": ["given"]}, GIVEN),
        ({"allow": ["external"], "editable": []}, {"kind": "external"}),
        ({"editable": ["kind"]}, {"kind": "rmhc", "block": 5}),
        ({"editable": ["mutation.per_gene"]}, {"mutation": {"per_child": 0.5}}),
        ({"editable": ["islands", "selection"]}, {"islands": {}, "selection": {"kind": "rank"}}),
    ],
)
def test_permitted_submission_is_resolved(fields, algorithm):
    config = build_assignment(**fields)[1](algorithm)
    assert config.algorithm.kind == algorithm.get("kind", "genetic")
    assert (config.stop.evaluations, config.stop.exact, config.stop.count_moves) == (250, True, True)


def test_submission_is_laid_over_the_starting_algorithm():
    algorithm = build_assignment(algorithm={"population": 12, "elites": 3})[1]({"elites": 2}).algorithm
    assert (algorithm.population, algorithm.elites) == (12, 2)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"seeds": [1, 2, 1]}, "seeds"),
        ({"deadline": "2030-01-01T12:00"}, "deadline"),
        ({"deadline": "9999-12-31T23:59-12:00"}, "deadline"),
        ({"editable": ["populaton"]}, "editable.0"),
        ({"allow": ["extrenal"]}, "allow.0"),
        ({"allow": ["external"], "problem": {"kind": "maze"}}, "allow.0"),
        ({"allow": ["external"], "problem": {"kind": "multimodal"}}, "allow.0"),
        ({"algorithm": GIVEN}, "algorithm.first_population.kind"),
    ],
)
def test_invalid_assignment_names_its_field(fields, expected):
    assert get_error_field(build_assignment, **fields) == expected


def test_deadline_is_stored_in_utc():
    assignment = build_assignment(deadline="2030-01-01T12:00+02:00")[0]
    assert assignment.deadline == "2030-01-01T10:00:00.000+00:00"
    assert not assignment.is_late(assignment.deadline)
    assert assignment.is_late("2030-01-01T10:00:00.001+00:00")


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_takes_its_starting_algorithm(name):
    assert build_assignment(**EXAMPLES[name])[1]({}).stop.evaluations == EXAMPLES[name]["max_evaluations"]
