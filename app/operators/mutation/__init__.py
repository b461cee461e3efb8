"""Mutation: small random changes to the children."""

from app.core.component import ComponentRegistry
from app.operators.mutation.base import Mutation

MUTATIONS: ComponentRegistry[Mutation] = ComponentRegistry.discover_components(
    Mutation,
    __name__,
    menu_order="bit_flip gaussian polynomial grow reset creep swap inversion insert scramble adjacent_swap "
    "subtree point hoist tree_mix reorder none",
)
