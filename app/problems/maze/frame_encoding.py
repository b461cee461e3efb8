"""Compact frame encoding for mazes. Routes share long prefixes, so they are sent as a trie."""

import base64
import math

import numpy as np

from app.core.arrays import BoolArray, Genomes, Indices
from app.core.problem import Json
from app.jit.decorators import kernel
from app.problems.maze.layout import Layout
from app.representations.move_sequence import STAY, TransitionTable, count_moves

_MAX_TRIE_NODES = 40_000  # Excluding the first route.
_MAX_MASK_BITS = 40_000


def encode_routes(genomes: Genomes, layout: Layout) -> Json:
    """Encode the routes of `genomes` in `layout` as a trie whose node 0 is the start.

    Route i follows the trie to node `forks[i]`, then adds one node per move in `steps[i]`. Routes beyond
    `_MAX_TRIE_NODES` are omitted.
    """
    fork_nodes, end_offsets, moves = _build_route_trie(
        genomes, layout.transitions, layout.to_cell_index(layout.start)
    )
    text = encode_moves(moves)
    return {
        "forks": fork_nodes,
        "steps": [text[a:b] for a, b in zip([1, *end_offsets], end_offsets, strict=False)],
    }


def encode_layout(layout: Layout) -> Json:
    """Encode the walls, start and goals of `layout` as JSON."""
    return {
        "rows": len(layout.open_cells),
        "columns": layout.column_count,
        "thin": layout.has_thin_walls,
        "floor": encode_bits(layout.floor),
        "start": layout.start,
        "goals": layout.goals,
    }


def encode_moves(moves: Genomes) -> str:
    return (moves + ord("0")).astype(np.uint8).tobytes().decode()


def encode_cell_mask(flags: BoolArray) -> Json:
    """Encode the 2D mask `flags` as bits. Above `_MAX_MASK_BITS`, a bit covers `grain` × `grain` cells."""
    block_size = math.ceil(math.sqrt(flags.size / _MAX_MASK_BITS))
    for axis, size in enumerate(flags.shape):
        flags = np.logical_or.reduceat(flags, np.arange(0, size, block_size), axis)
    return {"grain": block_size, "bits": encode_bits(flags)}


def encode_bits(flags: BoolArray) -> str:
    return base64.b64encode(np.packbits(flags).tobytes()).decode()


@kernel
def _build_route_trie(
    genomes: Genomes, transitions: TransitionTable, start: int
) -> tuple[Indices, Indices, Genomes]:
    capacity = _MAX_TRIE_NODES + count_moves(genomes, 0)
    children = np.zeros((capacity + genomes.shape[1] + 1, STAY), np.int32)
    moves = np.zeros(len(children), np.uint8)
    fork_nodes, end_offsets = np.zeros(len(genomes), np.int64), np.zeros(len(genomes), np.int64)
    node_count, route_count = 1, 0
    while route_count < len(genomes) and node_count <= capacity:
        node, cell, first_new_node = 0, np.uint32(start), node_count
        for move in genomes[route_count, : count_moves(genomes, route_count)]:
            if transitions[cell, move] != cell:
                cell = transitions[cell, move]
                if not children[node, move]:
                    children[node, move], moves[node_count] = node_count, move
                    node_count += 1
                node = children[node, move]
                if node < first_new_node:
                    fork_nodes[route_count] = node
        end_offsets[route_count] = node_count
        route_count += 1
    return fork_nodes[:route_count], end_offsets[:route_count], moves[:node_count]
