import numpy as np

from app.problems.vrp import Vrp
from app.problems.vrp.frame_encoding import encode_frame

PROBLEM = Vrp(points=[[0, 0], [10, 0], [10, 1], [-10, 0]], capacity=2, vehicles=1)


def test_frame_has_other_solutions_edges_and_the_route_without_a_vehicle():
    sample = np.array([[0, 1, 2], [0, 2, 1]], np.int32)
    frame = encode_frame(PROBLEM.genome, sample[0], sample, is_feasible=False)
    assert (frame["routes"], frame["loads"]) == ([[1, 2], [3]], [2, 1])
    assert (frame["violation"], frame["infeasible_routes"]) == ("2 routes for a fleet of 1", [1])
    # The second genome is split into [1] and [3, 2], and only its edge 2-3 is not in the best routes.
    assert (frame["edges"].tolist(), frame["counts"].tolist()) == ([2, 3], [1])


def test_trace_locates_the_routes_of_each_genome(server):
    problem = {"kind": "vrp", "points": PROBLEM.points, "capacity": 1}
    config = {
        "problem": problem,
        "preset": "textbook",
        "algorithm": {"population": 4},
        "stop": {"generations": 1},
    }
    server.wait_until_inactive(path := server.submit_run(config))
    trace = server.get(f"{path}/generations/1/explanation")
    for child in trace["children"]:
        assert trace["splits"][",".join(map(str, child["crossed"]))] == [0, 1, 2]


def test_individual_of_constrained_islands_is_shown_alone(server):
    algorithm = {"kind": "genetic", "population": 8, "islands": {"count": 2}}
    config = {"problem": {"kind": "vrp", "customers": 5}, "algorithm": algorithm, "stop": {"generations": 1}}
    server.wait_until_inactive(path := server.submit_run(config))
    assert server.get(f"{path}/generations/1/individuals/5")["frame"]["alone"]
