"""Repair: how a new genome is made to satisfy the problem's constraints before it is evaluated."""

from app.core.component import ComponentRegistry
from app.operators.repair.base import Repair

REPAIRS: ComponentRegistry[Repair] = ComponentRegistry.discover_components(
    Repair, __name__, menu_order="none"
)
