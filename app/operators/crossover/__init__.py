"""Crossover: how two parents' genes are combined."""

from app.core.component import ComponentRegistry
from app.operators.crossover.base import Crossover

CROSSOVERS: ComponentRegistry[Crossover] = ComponentRegistry.discover_components(
    Crossover,
    __name__,
    menu_order="one_point two_point uniform n_point order pmx cycle edge cut_and_fill eax greedy "
    "arithmetic blend sbx differential subtree curriculum panmictic none",
)
