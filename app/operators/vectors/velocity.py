"""The movement of a particle swarm (Kennedy and Eberhart 1995; inertia by Shi and Eberhart 1998)."""

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats, Genomes, Indices
from app.core.population import to_maximized_score
from app.jit.decorators import kernel

DRAW_SCALE = 1 / (2**16 - 1)  # Turns a 16-bit draw into a fraction from 0 to 1.


@kernel
def find_leaders(fitness: Floats, sign: float, is_ring: bool) -> Indices:
    """Return each particle's fittest neighbour: of the whole swarm or, if `is_ring`, of itself and two others."""
    size = len(fitness)
    scores, leaders, best = np.empty(size), np.empty(size, np.int64), 0
    for particle in range(size):
        scores[particle] = to_maximized_score(fitness[particle], sign)
        best = particle if scores[particle] > scores[best] else best
    for particle in range(size):
        before, after = (particle or size) - 1, particle + 1 if particle + 1 < size else 0
        leader = before if scores[before] > scores[particle] else particle
        leader = after if scores[after] > scores[leader] else leader
        leaders[particle] = leader if is_ring else best
    return leaders


@kernel
def move_particles(
    positions: Genomes,
    velocities: Floats,
    bests: Genomes,
    leaders: Indices,
    draws: NDArray[np.uint16],
    weights: tuple[float, float, float],
    bounds: Genomes,
) -> tuple[Genomes, Floats]:
    """Return the new positions and velocities. `weights` is (inertia, cognitive, social).

    `draws` has the shape (particles, 2, genes), and the particles after its last row do not move. A particle
    that crosses `bounds` stops on them and rebounds at half its speed (as in SPSO 2011).
    """
    inertia, cognitive, social = weights[0], weights[1] * DRAW_SCALE, weights[2] * DRAW_SCALE
    new_positions, new_velocities = np.empty(positions.shape), np.empty(positions.shape)
    for particle in range(len(draws)):
        leader = np.uint64(leaders[particle])
        for i in range(positions.shape[1]):
            position = positions[particle, i]
            new_velocities[particle, i] = (
                inertia * velocities[particle, i]
                + cognitive * draws[particle, 0, i] * (bests[particle, i] - position)
                + social * draws[particle, 1, i] * (bests[leader, i] - position)
            )
        for i in range(positions.shape[1]):
            velocity = new_velocities[particle, i]
            moved = positions[particle, i] + velocity
            clipped = min(max(moved, bounds[0, i]), bounds[1, i])
            new_positions[particle, i] = clipped
            new_velocities[particle, i] = velocity if clipped == moved else -0.5 * velocity
    for particle in range(len(draws), len(positions)):
        for i in range(positions.shape[1]):
            new_positions[particle, i] = positions[particle, i]
            new_velocities[particle, i] = velocities[particle, i]
    return new_positions, new_velocities
