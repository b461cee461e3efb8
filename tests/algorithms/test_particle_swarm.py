import numpy as np
import pytest

from app.operators.vectors.velocity import find_leaders, move_particles
from tests.support.optimizers import get_terms, iter_explanations, run_to_end

KIND = {"kind": "particle_swarm"}
SPHERE = {"kind": "benchmark", "name": "sphere", "dimensions": 4}


def test_leaders_follow_the_topology():
    fitness = np.array([np.nan, 5, 3, 4, 6, 1])
    assert find_leaders(fitness, -1.0, False).tolist() == [5] * 6
    assert find_leaders(fitness, -1.0, True).tolist() == [5, 2, 2, 2, 5, 5]
    assert find_leaders(fitness, 1.0, True).tolist() == [1, 1, 1, 4, 4, 4]


def test_particle_moves_by_three_terms_and_rebounds_from_a_bound():
    positions, velocities = np.array([[1.0, 9], [0, 0]]), np.array([[2.0, 8], [3, 3]])
    bests, bounds = np.array([[2.0, 9], [4, 9]]), np.array([[0.0, 0], [10, 10]])
    draws = np.full((1, 2, 2), 2**16 - 1, np.uint16)
    moved = move_particles(positions, velocities, bests, np.array([1, 1]), draws, (0.5, 1.0, 2.0), bounds)
    np.testing.assert_allclose(moved, [[[9, 10], [0, 0]], [[8, -2], [3, 3]]])


@pytest.mark.parametrize("topology", ["global", "ring"])
def test_explanation_rebuilds_every_child(topology):
    previous_positions, stopped_count = None, 0
    for explanation in iter_explanations(SPHERE, KIND | {"population": 12, "topology": topology}):
        bests = np.array([parent["genome"] for parent in explanation["adults"]])
        plans = [child["plan"]["sampling"] for child in explanation["children"]]
        assert [plan["origins"] for plan in plans] == (previous_positions or bests.tolist())
        for child, plan in zip(explanation["children"], plans, strict=True):
            pulls = np.array([plan["cognitive_draws"], plan["social_draws"]]) * (
                bests[child["parents"]] - plan["origins"]
            )
            velocity = 0.7298 * np.array(plan["velocities"]) + 1.4962 * pulls.sum(axis=0)
            point = plan["origins"] + velocity
            np.testing.assert_allclose(child["genome"], point.clip(-5.12, 5.12), atol=1e-12)
            np.testing.assert_allclose(get_terms(child, "velocity")[-1], velocity, atol=1e-12)
            marked = child["derivation"]["movement"]["terms"][-1]["marked"]
            assert marked == np.flatnonzero(abs(point) > 5.12).tolist()
            stopped_count += len(marked)
        previous_positions = [child["genome"] for child in explanation["children"]]
    assert stopped_count


def test_inertia_decides_whether_the_swarm_converges():
    assert run_to_end(SPHERE, KIND, generations=300).state.best.value < 1e-12
    assert run_to_end(SPHERE, KIND | {"inertia": 1.2}, generations=300).state.best.value > 1e-4
