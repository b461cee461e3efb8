"""Survivor selection operators."""

from app.core.component import ComponentRegistry
from app.operators.survival.base import Survival

SURVIVALS: ComponentRegistry[Survival] = ComponentRegistry.discover_components(
    Survival, __name__, menu_order="generational steady_state mixing overproduction age crowding"
)
