"""Search algorithms. Each is a pure step from one state to the next generation."""

from app.algorithms.base import Algorithm
from app.core.component import ComponentRegistry

ALGORITHMS: ComponentRegistry[Algorithm] = ComponentRegistry.discover_components(
    Algorithm,
    __name__,
    menu_order="genetic differential_evolution cma_es particle_swarm evolution_strategy umda cellular "
    "nsga2 nsga3 moead map_elites "
    "edge_assembly route_memetic "
    "coevolution interactive messy annealing local_search sahc nahc rmhc random_search idealized",
)
