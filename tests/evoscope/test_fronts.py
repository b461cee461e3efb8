"""Own problems with several objectives, through `solve` and `compare`."""

import numpy as np
import pytest

import evoscope as evo

SMALL = {"algorithm": {"population": 20}, "stop": {"generations": 30}, "seed": 1, "progress": False}


@evo.problem(evo.reals(1, -10, 10), goal=["min", "max"])
def schaffer(x):
    return x[0] ** 2, -((x[0] - 2) ** 2)


@evo.problem(
    evo.variables(width=evo.Real(0, 10), layers=evo.Integer(1, 5), alloy=evo.Choice(["steel", "brass"])),
    goal={"cost": "min", "strength": "max"},
    reference_point=[60, 0],
    constraints=lambda x: [2 - x["width"]],
    metrics=["width"],
)
def beam(x):
    strength = x["width"] ** 0.5 * x["layers"] * (2 if x["alloy"] == "steel" else 1)
    return {"strength": strength, "cost": x["width"] * x["layers"]}, {"width": x["width"]}


def compute_area(costs, reference):
    costs = costs[(costs < reference).all(axis=1)]
    costs = costs[costs[:, 0].argsort()]
    return np.diff([*costs[:, 0], reference[0]]) @ (reference[1] - costs[:, 1])


@pytest.mark.parametrize("kind", ["nsga2", "nsga3", "moead"])
def test_front_has_the_functions_values_and_their_hypervolume(kind):
    result = evo.solve(schaffer, **SMALL | {"algorithm": {"kind": kind, "population": 20}})
    front, signs = result.front, np.array([1, -1])
    assert front.objectives.tolist() == [list(schaffer(genes)) for genes in front.genomes]
    assert [front.genomes.min(), front.genomes.max()] == pytest.approx(
        [0, 2], abs=0.2
    )  # The Pareto set is [0, 2].
    assert front.hypervolume == result.best.value == result.history["best"][-1]
    assert front.hypervolume == pytest.approx(
        compute_area(front.objectives * signs, front.reference_point * signs)
    )


def test_named_objectives_with_constraints_and_metrics():
    result = evo.solve(beam, **SMALL)
    table = result.front.to_dataframe()
    assert list(table) == ["cost", "strength", "width", "layers", "alloy"]
    assert table["cost"].tolist() == sorted(table["width"] * table["layers"])
    assert table["width"].min() >= 2
    assert result.front.reference_point.tolist() == [60, 0]
    assert result.history["width"][-1] == result.best.solution["variables"]["width"]


def test_single_objective_result_has_no_front():
    assert evo.solve({"kind": "onemax"}, stop={"generations": 1}, progress=False).front is None


def test_front_is_empty_without_a_feasible_individual():
    @evo.problem(evo.reals(2, 0, 1), goal=["min", "min"], constraints=lambda x: 1)
    def impossible(x):
        return x

    front = evo.solve(impossible, **SMALL).front
    assert front.objectives.shape == (0, 2)
    assert np.isnan(front.hypervolume)


@pytest.mark.parametrize("pack", [tuple, np.column_stack])
def test_vectorised_function_gives_the_same_front(pack):
    @evo.problem(evo.reals(1, -10, 10), goal=["min", "max"], vectorised=True)
    def vectorised(x):
        return pack([x[:, 0] ** 2, -((x[:, 0] - 2) ** 2)])

    assert evo.solve(vectorised, **SMALL).front.objectives == pytest.approx(
        evo.solve(schaffer, **SMALL).front.objectives
    )


@pytest.mark.parametrize("result", [1.0, (1, 2, 3), {"f1": 1}, None])
def test_wrong_objective_count_is_reported(result):
    @evo.problem(evo.bits(4), goal=["min", "max"])
    def faulty(genes):
        return result

    with pytest.raises(evo.UserCodeError, match=r"a number for each of its 2 objectives \(f1, f2\)"):
        evo.solve(faulty, **SMALL)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"goal": ["min"]}, "2 to 15 objectives"),
        ({"goal": ["min", "maximum"]}, "2 to 15 objectives"),
        ({"goal": {"": "min", "b": "max"}}, "An objective's name"),
        ({"goal": "min", "reference_point": [1]}, "needs several objectives"),
        ({"goal": ["min", "min"], "reference_point": [1, np.inf]}, "2 finite numbers"),
    ],
)
def test_invalid_declaration_is_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        evo.problem(evo.bits(4), **keywords)


def test_ask_tell_algorithm_gets_a_column_per_objective():
    @evo.algorithm
    class Grid:
        def __init__(self, genome, rng, goal):
            assert goal == ["min", "max"]

        def ask(self, rng):
            return [[0], [1], [3]]

        def tell(self, genomes, values):
            assert values.tolist() == [[0, -4], [1, -1], [9, -1]]

    assert evo.solve(schaffer, **SMALL | {"algorithm": Grid}).front.genomes.tolist() == [[0], [1]]


def test_all_trials_share_one_estimated_reference_point():
    variants = {kind: {"algorithm": {"kind": kind, "population": 20}} for kind in ("nsga2", "moead")}
    settings = {"stop": {"generations": 5}, "progress": False}
    experiment = evo.compare(schaffer, variants, repeats=2, seed=1, **settings)
    point = evo.solve(schaffer, seed=1, **variants["nsga2"], **settings).front.reference_point.tolist()
    config = experiment.variants["moead"]["config"]
    assert config["problem"]["reference_point"] == point
    repeated = evo.solve(**config | {"seed": 2}, progress=False)
    assert repeated.front.reference_point.tolist() == point
    assert repeated.front.hypervolume == experiment.variants["moead"]["runs"][1]["value"]


def test_variants_of_one_problem_cannot_differ_in_reference_point():
    sweep = {"problem.reference_point": [[2, 2], [3, 3]]}
    with pytest.raises(evo.ConfigError, match="only with one reference_point"):
        evo.compare({"kind": "multiobjective"}, sweep=sweep, progress=False)
