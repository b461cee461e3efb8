"""The checks of a manual plan for a tree mutation that array bounds cannot express."""

from typing import Any

import numpy as np

from app.core.arrays import Genomes, Plan
from app.core.errors import FieldValidationError
from app.operators.subtree_replacement import NO_NODE, check_nodes
from app.representations.tree import Trees

KEEP, SUBTREE, POINT, HOIST, INSERT = range(5)


def parse_grafts(genome: Trees, allowed_actions: tuple[int, ...], raw_grafts: Any, plan: Plan) -> Genomes:
    """Return `raw_grafts`, a list of nodes or None per child, as an array that suits `plan["actions"]`."""
    count = len(plan["actions"])
    grafts = [None] * count if raw_grafts is None else raw_grafts
    if not (
        isinstance(grafts, list)
        and len(grafts) == count
        and all(isinstance(row, list | None) for row in grafts)
    ):
        raise FieldValidationError(
            "grafts",
            f"grafts must be {count} list{'s' * (count != 1)} of nodes, empty for a child without a graft",
        )
    for child, action in enumerate(plan["actions"]):
        if action not in (KEEP, *allowed_actions):
            raise FieldValidationError(
                f"actions.{child}", f"action must be one of {sorted({KEEP, *allowed_actions})}, got {action}"
            )
        if action != KEEP and plan["nodes"][child] == NO_NODE:
            raise FieldValidationError(f"nodes.{child}", f"A node index is required for action {action}")
        if error := _find_graft_error(genome, action, grafts[child] or []):
            raise FieldValidationError(f"grafts.{child}", f"Invalid graft: {error}")
    return genome.from_json([row or [] for row in grafts])


def check_against_trees(plan: Plan, genome: Trees, children: Genomes) -> None:
    """Raise `FieldValidationError` unless `plan` is valid for `children`, which exist only after crossover."""
    check_nodes("plan.nodes.{}", plan["nodes"], children)
    is_insertion = plan["actions"] == INSERT
    check_nodes("plan.hoisted.{}", np.where(is_insertion, NO_NODE, plan["hoisted"]), children)
    for child in np.flatnonzero(is_insertion):
        if not 0 <= plan["hoisted"][child] < (size := len(genome.to_json(plan["grafts"][child]))):
            raise FieldValidationError(
                f"plan.hoisted.{child}", f"An insertion needs one of the graft's {size} nodes to replace"
            )
    for child in np.flatnonzero((plan["actions"] >= POINT) & ~is_insertion):
        node, hoisted, tree = plan["nodes"][child], plan["hoisted"][child], genome.to_json(children[child])
        if plan["actions"][child] == HOIST:
            if not node <= hoisted < (end := genome.find_subtree_end(tree, node)):
                raise FieldValidationError(
                    f"plan.hoisted.{child}",
                    f"The hoisted node is outside the subtree of {end - node} nodes that it replaces",
                )
        elif genome.get_arity(genome.to_json(plan["grafts"][child])[0]) != genome.get_arity(tree[node]):
            raise FieldValidationError(
                f"plan.grafts.{child}", f"The new node must take as many arguments as '{tree[node]}' does"
            )


def _find_graft_error(genome: Trees, action: int, nodes: list[Any]) -> str | None:
    if action in (SUBTREE, INSERT):
        return genome.get_validation_error(nodes)
    if action != POINT:
        return "this child takes no new nodes" if nodes else None
    if len(nodes) != 1:
        return "a point mutation takes exactly one node"
    return (error := genome.get_node_error(nodes[0])) and f"the node {error}"
