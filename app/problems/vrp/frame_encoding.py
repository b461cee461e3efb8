"""Frame data for vehicle routing: the best routes, and the population's edges."""

import numpy as np

from app.core.arrays import Genes, Genomes
from app.core.problem import Json
from app.problems.tsp.frame_encoding import count_common_edges
from app.problems.vrp.violations import list_violations
from app.representations.giant_tour import GiantTour
from app.representations.split import split_giant_tour


def compute_sample_size(customer_count: int) -> int:
    """Return how many genomes a frame samples. Each costs one split."""
    return min(30, max(4, 4000 // customer_count))


def encode_frame(genome: GiantTour, best: Genes, sample: Genomes, *, is_feasible: bool) -> Json:
    """Return the routes of `best` with their violations, and the commonest other edges in the routes of `sample`."""
    instance = genome.instance
    solution = instance.describe_routes(genome.split_routes(best))
    frame = {name: solution[name] for name in ("routes", "loads", "distances")}
    violations = [] if is_feasible else list(list_violations(instance, solution))
    frame["violation"] = violations[0].message if violations else None
    frame["infeasible_routes"] = [index for violation in violations for index in violation.route_indices]
    if instance.time_windows is not None:
        frame["schedules"] = [  # Single precision halves the text, and suffices for drawing.
            {name: np.float32(schedule[name]) for name in ("departure", "arrivals", "starts", "return")}
            for schedule in solution["schedules"]
        ]
    # Each row is a closed walk through the depot, padded with further visits to the depot.
    walks = np.zeros((1 + len(sample), 2 * len(best)), np.int32)
    for walk, genes in zip(walks, (best, *sample), strict=True):
        bounds = split_giant_tour(np.array(genes, np.int32), instance.arrays)[0]
        stops = np.insert(genes + 1, bounds[:-1], 0)
        walk[: len(stops)] = stops
    edges = count_common_edges(walks[1:], walks[0], excludes_best=True)
    return frame | edges | {"counts": np.minimum(edges["counts"], len(sample))}
