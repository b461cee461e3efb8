import math
import random
import signal
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import evoscope as evo
from app.own import registry

ONEMAX = {"kind": "onemax", "length": 30}


@evo.problem(evo.reals(4, -5, 5), goal="min")
def sphere(x, offset=0.0):
    return float(x @ x) + offset


def test_result_describes_the_run():
    result = evo.solve(sphere, algorithm={"population": 20}, stop={"generations": 30}, seed=1)
    assert (result.status, result.stop_reason, result.generation, result.seed) == (
        "finished",
        "generations",
        30,
        1,
    )
    assert sphere(result.best.genome) == result.best.value == result.history["best_ever"][-1]
    assert result.best.value < result.history["best"][0]
    assert result.best.feasible
    assert result.history["generation"].tolist() == [*range(31)]
    assert result.history["evaluations"][-1] == result.evaluations
    assert "at generation 30, after" in repr(result)


@pytest.mark.parametrize("problem", [ONEMAX, sphere], ids=["built-in", "declared"])
def test_config_repeats_a_run_with_a_random_seed(problem):
    first = evo.solve(problem, stop={"generations": 5})
    np.testing.assert_equal(evo.solve(**first.config).history, first.history)


def test_settings_accept_numpy_values_and_declarations():
    settings = {"algorithm": {"population": np.int64(10)}, "stop": {"generations": 0}, "seed": 1}
    shifted, plain = evo.solve({"kind": sphere, "offset": 100}, **settings), evo.solve(sphere, **settings)
    assert shifted.best.value == plain.best.value + 100
    assert plain.evaluations == 10


def test_redefined_global_is_used():
    weights = [1.0]

    @evo.problem(evo.bits(4), goal="max")
    def weighted(genes):
        return weights[0] * genes.sum()

    assert evo.solve(weighted, stop={"generations": 5}, seed=1).best.value == 4
    weights[0] = 3.0
    assert evo.solve(weighted, stop={"generations": 5}, seed=1).best.value == 12


def test_undefined_best_is_nan():
    @evo.problem(evo.bits(4), goal="max")
    def undefined(genes):
        return math.nan

    assert math.isnan(evo.solve(undefined, stop={"generations": 1}).best.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"problem": lambda genes: 0}, "problem: <lambda> is not declared"),
        ({"problem": {"kind": "onemx"}}, "problem.kind: Unknown kind"),
        ({"problem": ONEMAX, "algorithm": {"population": -1}}, "algorithm.population: "),
        ({"problem": ONEMAX, "stop": {"generation": 5}}, "stop.generation: Unknown field"),
        ({"problem": ONEMAX, "stop": {"target": {1}}}, "stop.target: Expected a number.* got set"),
        ({"problem": ONEMAX, "population": 5}, "population: Unknown field"),
        ({"problem": {"kind": "biomorphs"}}, "needs a server"),
        ({"problem": ONEMAX, "algorithm": {"kind": "external"}}, "algorithm.kind: An external algorithm"),
        ({"problem": ONEMAX, "algorithm": {"crossover": sphere}}, "with @problem, but .* needs @crossover"),
    ],
)
def test_invalid_setting_is_named(arguments, message):
    with pytest.raises(evo.ConfigError, match=message):
        evo.solve(**arguments)


def test_error_in_fitness_names_its_line():
    @evo.problem(evo.bits(4), goal="max")
    def faulty(genes):
        return genes[4]

    with pytest.raises(evo.UserCodeError, match=r"IndexError.*test_solving.py, line \d+") as error:
        evo.solve(faulty)
    assert len(error.traceback) == 2  # This test, and the call of `solve`.


def test_global_generators_are_restored():
    random.seed(5)
    np.random.seed(5)
    expected = random.random(), np.random.random()
    random.seed(5)
    np.random.seed(5)
    evo.solve(sphere, stop={"generations": 2})
    assert (random.random(), np.random.random()) == expected
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_solve_works_outside_the_main_thread():
    with ThreadPoolExecutor(1) as executor:
        assert executor.submit(evo.solve, ONEMAX, seed=1).result().best.value == 30


def declare_interrupted_problem(call_limit, is_discarded=False):
    call_count = 0

    @evo.problem(evo.reals(4, -5, 5), goal="min")
    def interrupted(x):
        nonlocal call_count
        if (call_count := call_count + 1) == call_limit:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                if not is_discarded:
                    raise
        return sphere(x)

    return interrupted


@pytest.mark.parametrize("is_discarded", [False, True])
def test_interrupt_keeps_the_best_so_far(is_discarded, capsys):
    problem = declare_interrupted_problem(2000, is_discarded)
    result = evo.solve(problem, algorithm={"population": 20}, stop={"seconds": 100}, seed=1)
    assert (result.status, result.stop_reason) == ("cancelled", "interrupted")
    assert "Interrupted after generation" in capsys.readouterr().err
    expected = evo.solve(
        sphere, algorithm={"population": 20}, stop={"generations": result.generation}, seed=1
    )
    np.testing.assert_equal(result.history, expected.history)
    assert result.best.genome.tolist() == expected.best.genome.tolist()


def test_interrupt_before_any_generation_is_raised():
    with pytest.raises(KeyboardInterrupt):
        evo.solve(declare_interrupted_problem(1))


@pytest.mark.parametrize(("is_terminal", "progress"), [(True, True), (True, False), (False, True)])
def test_progress_bar_appears_only_in_a_terminal(is_terminal, progress, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    evo.solve(ONEMAX, stop={"generations": 3}, progress=progress)
    output = capsys.readouterr()
    assert output.out == ""
    assert "generation 3, best" in output.err if is_terminal and progress else output.err == ""


def test_specification_example():
    def limits(x):
        return [0.0193 * x["radius"] - 0.0625 * x["shell"]]

    @evo.problem(
        evo.variables(
            shell=evo.Integer(1, 99), radius=evo.Real(10, 200), alloy=evo.Choice(["steel", "brass"])
        ),
        goal="min",
        constraints=limits,
    )
    def vessel(x):
        return x["shell"] * {"steel": 1, "brass": 2}[x["alloy"]] + abs(x["radius"] - 100)

    result = evo.solve(vessel, algorithm={"population": 50}, stop={"evaluations": 20_000}, seed=1, workers=2)
    variables = result.best.solution["variables"]
    assert (variables["shell"], variables["alloy"], result.best.feasible) == (31, "steel", True)
    assert result.best.value == pytest.approx(31, abs=0.01)
    assert (len(result.best.genome), result.stop_reason) == (3, "evaluations")
    assert result.evaluations == pytest.approx(20_000, abs=50)
    assert result.to_dataframe()["best"].tolist() == result.history["best"].tolist()


def test_declared_operators_and_algorithm_are_called():
    @evo.crossover
    def my_crossover(parent_a, parent_b, rng):
        return np.maximum(parent_a, parent_b), np.minimum(parent_a, parent_b)

    @evo.mutation
    def my_mutation(genes, rng):
        return np.ones_like(genes)

    @evo.algorithm
    class MySearch:
        def __init__(self, genome, rng):
            self.one_count = 0

        def ask(self, rng):
            return [[1] * self.one_count + [0] * (30 - self.one_count)] * 2

        def tell(self, genomes, values):
            self.one_count += 1

    result = evo.solve(ONEMAX, algorithm={"crossover": my_crossover, "mutation": my_mutation}, seed=1)
    assert (result.generation, result.best.value) == (1, 30)
    assert evo.solve(ONEMAX, algorithm=MySearch).history["best"].tolist() == [*range(31)]


def test_old_declarations_are_released(monkeypatch):
    monkeypatch.setattr(registry, "_MAX_IN_PROCESS_FILES", 1)
    monkeypatch.setattr(registry, "_in_process_versions", deque())
    versions = [evo.solve(sphere, stop={"generations": 0}).config["problem"]["version"] for _ in range(2)]
    assert [version in registry.PROBLEM_FILES.files for version in versions] == [False, True]
