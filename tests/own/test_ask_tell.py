"""Users' algorithms, in process."""

import pickle
from collections import defaultdict, deque
from unittest.mock import Mock

import numpy as np
import pytest
from pydantic import ValidationError

from app.config import RunConfig
from app.engine import checkpoints
from app.engine.loop import SliceBudget, advance_run
from app.own import algorithm, problem, reals
from app.own.attributes import dump_attributes, load_attributes
from app.own.loader import UserCodeError
from app.own.registry import register_declaration

RNG = np.random.default_rng(0)


@algorithm
class Climber:
    def __init__(self, genome, rng, goal, trials=3):
        self.genome, self.rng, self.private_rng = genome, rng, rng.spawn(1)[0]
        self.trials, self.sign = trials, 1 if goal == "max" else -1
        self.parent, self.score = genome.sample(1, rng)[0], -np.inf

    def ask(self, rng):
        steps = self.private_rng.normal(0, 0.1, (self.trials, self.genome.length)) * self.rng.random()
        return (self.parent + steps).clip(self.genome.low, self.genome.high)

    def tell(self, genomes, values):
        if (scores := self.sign * values).max() > self.score:
            self.parent, self.score = genomes[scores.argmax()], scores.max()


@problem(reals(2, -1, 1), goal="min")
def bowl(x):
    return x @ x


def build_config(search, declared_problem=bowl, stop=None, edits=(), **settings):
    return RunConfig.model_validate(
        {
            "problem": register_declaration(declared_problem),
            "algorithm": register_declaration(search) | settings,
        }
        | {"seed": 1, "stop": stop or {"generations": 60}, "edits": list(edits)}
    )


def test_run_resumes_from_a_checkpoint_exactly():
    config = build_config(Climber, trials=5)
    expected = advance_run(config, None, SliceBudget())
    assert (expected.state.evaluations, expected.state.best.value) == (305, pytest.approx(0, abs=1e-3))
    state = checkpoints.from_bytes(checkpoints.to_bytes(advance_run(config, None, SliceBudget(5)).state))
    for _ in range(2):  # A step must not change its input.
        assert advance_run(config, state, SliceBudget()).records.tobytes() == expected.records[5:].tobytes()


def test_exact_budget_is_held():
    config = build_config(Climber, stop={"evaluations": 10, "exact": True})
    assert advance_run(config, None, SliceBudget()).state.evaluations == 10


def test_constructor_settings_cannot_be_edited():
    with pytest.raises(ValidationError, match="trials cannot change during a run"):
        build_config(Climber, edits=[{"generation": 2, "algorithm": {"trials": 4}}])


def test_undefined_values_are_worst_and_so_are_infeasible_ones_without_violations():
    @problem(reals(1, -1, 1), goal="min", constraints=lambda x: x[0])
    def constrained(x):
        return x[0] or np.nan

    @algorithm
    class Fixed:
        def __init__(self, genome, rng):
            pass

        def ask(self, rng):
            return [[-1], [0], [0.5]]

        def tell(self, genomes, values, violations):
            received.append((values.tolist(), violations.tolist()))

    @algorithm
    class FixedWithoutViolations(Fixed):
        def tell(self, genomes, values):
            received.append(values.tolist())

    received = []
    for search in (Fixed, FixedWithoutViolations):
        advance_run(build_config(search, constrained), None, SliceBudget(1))
    assert received == [([-1, np.inf, 0.5], [0, 0, 0.5]), [-1, np.inf, np.inf]]


def test_pickled_attributes_are_never_read_from_a_run_file():
    config, source = build_config(Climber), Mock()
    assert config.algorithm.import_auxiliary_state(config.problem, source) == {}
    assert not source.mock_calls


@pytest.mark.parametrize(
    ("attribute", "genomes", "message"),
    [
        (0, [], "Faulty.ask must return a list or 2-D array of 1 to 5 genomes"),
        (0, np.zeros(2), r"Faulty.ask must return .* an array of shape \(2,\)"),
        (0, [0, 0], "Faulty.ask must return genomes of 2 numbers, but returned 0"),
        (0, ["01"], "Faulty.ask must return genomes of 2 numbers, but returned '01'"),
        (0, [[0, 2]], r"Faulty.ask returned an invalid genome: .* \[0, 2\]"),
        (0, np.zeros((6, 2)), r"returned 6 genomes. Raise the algorithm's max_genomes \(5\)"),
        ([lambda: 0], [[0, 0]], "Faulty.extra holds a function"),
        (np.array([None]), [[0, 0]], "Faulty.extra holds an array of type object"),
    ],
)
def test_invalid_result_or_attribute_fails_the_run(attribute, genomes, message):
    @algorithm
    class Faulty:
        def __init__(self, genome, rng):
            self.extra = attribute

        def ask(self, rng):
            return genomes

        def tell(self, genomes, values):
            pass

    with pytest.raises(UserCodeError, match=message):
        advance_run(build_config(Faulty, max_genomes=5), None, SliceBudget(1))


def test_attributes_keep_their_types_and_identities():
    instance, array = object.__new__(Climber), np.arange(6, dtype=np.int8).reshape(2, 3).T
    attributes = {
        "arrays": [array, array, np.empty((0, 2)), np.array(["ab"])],
        "scalars": (np.float32(1.5), np.True_, 10**30, None, 1j, b"x", range(3)),
        "tabu": deque([(1, 2)], maxlen=4),
        "visits": defaultdict(list, {frozenset({1}): [{2}]}),
    }
    vars(instance).update(attributes)
    loaded = load_attributes(dump_attributes(instance, RNG, "Climber"), None, RNG)
    assert repr(loaded) == repr(attributes)
    assert loaded["arrays"][0] is loaded["arrays"][1]
    assert loaded["arrays"][0].flags.writeable


def test_loading_attributes_calls_nothing_else():
    with pytest.raises(KeyError, match="print"):
        load_attributes(pickle.dumps(print), None, RNG)
