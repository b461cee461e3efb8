"""Frame data for what an algorithm holds besides its population: vectors or a distribution."""

from app.algorithms.cma_es import NORMALS, build_distribution_diagram
from app.algorithms.differential_evolution import VECTORS, build_difference_diagram
from app.algorithms.particle_swarm import POSITIONS, build_swarm_diagram
from app.algorithms.umda import PROBABILITIES
from app.core.problem import Json
from app.core.state import State

_DIAGRAM_BUILDERS = {
    VECTORS: build_difference_diagram,
    NORMALS: build_distribution_diagram,
    POSITIONS: build_swarm_diagram,
}
_MAX_PROBABILITIES = 1000


def serialize_search_state(state: State) -> Json:
    """Return the entries of a frame's `add_ons` for the algorithm that wrote `state.auxiliary_state`."""
    for key, build_diagram in _DIAGRAM_BUILDERS.items():
        if key in state.auxiliary_state:
            return {"diagram": build_diagram(state)}
    if PROBABILITIES in state.auxiliary_state:
        return {"probabilities": state.auxiliary_state[PROBABILITIES][:_MAX_PROBABILITIES].round(4)}
    return {}
