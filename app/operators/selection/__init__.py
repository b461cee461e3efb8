"""Parent selection operators."""

from app.core.component import ComponentRegistry
from app.operators.selection.base import Selection

SELECTIONS: ComponentRegistry[Selection] = ComponentRegistry.discover_components(
    Selection,
    __name__,
    menu_order="tournament roulette rank truncation sigma boltzmann uniform nietzsche vasconcelos",
)
