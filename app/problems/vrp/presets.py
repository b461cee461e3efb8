"""Vehicle routing presets, from the strongest to the simplest."""

from app.core.problem import Preset

PRESETS = (
    Preset(
        "memetic",
        "Best: memetic GA",
        "Parents exchange whole routes, and each child is improved by ruin and recreate. Solves thousands of stops.",
        {"kind": "route_memetic"},
    ),
    Preset(
        "textbook",
        "Textbook GA",
        "Order crossover and inversion on a giant tour, which is cut into routes in the best possible way.",
        {"population": 200},
        pace=30,
    ),
)
