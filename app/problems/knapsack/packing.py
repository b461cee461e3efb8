"""Kernels that decode, score and construct packings."""

from typing import NamedTuple

import numpy as np

from app.core.arrays import BoolArray, Floats, Genes, Genomes, Indices
from app.core.random import RngState, draw_uniform
from app.jit.decorators import kernel


class KnapsackData(NamedTuple):
    """Weights and values are scaled to integers, so that sums such as 0.1 + 0.2 = 0.3 are exact."""

    weights: Indices
    values: Indices
    greedy_order: Indices  # Item indices by descending value per weight.
    capacity: int
    repair: bool
    weight_scale: float  # Integer units per unit of weight.
    value_scale: float


@kernel
def pack_items(genes: Genes, knapsack_data: KnapsackData, packed: BoolArray) -> tuple[int, int]:
    """Decode `genes` into the mask `packed`, and return the total weight and value."""
    weights, values, greedy_order, capacity, repair = knapsack_data[:5]
    weight, value = 0, 0
    for item in greedy_order:
        is_packed = (genes[item] == 1) & ((weight + weights[item] <= capacity) | (not repair))
        packed[item] = is_packed
        weight += is_packed * weights[item]
        value += is_packed * values[item]
    if repair:
        for item in greedy_order:
            if weight + weights[item] <= capacity and not packed[item]:
                packed[item] = True
                weight += weights[item]
                value += values[item]
    return weight, value


@kernel
def generate_randomized_greedy(count: int, knapsack_data: KnapsackData, rng: RngState) -> Genomes:
    """Return `count` greedy packings, each with a different amount of noise added to the item ranks."""
    weights, greedy_order, capacity = (
        knapsack_data.weights,
        knapsack_data.greedy_order,
        knapsack_data.capacity,
    )
    item_count = len(weights)
    genomes, ranks = np.zeros((count, item_count), np.uint8), np.empty(item_count)
    for row in range(count):
        rank_noise, remaining_capacity = 8 + item_count ** draw_uniform(rng), capacity
        for item in range(item_count):
            ranks[item] = item + rank_noise * draw_uniform(rng)
        for rank in np.argsort(ranks):
            if weights[greedy_order[rank]] <= remaining_capacity:
                genomes[row, greedy_order[rank]] = 1
                remaining_capacity -= weights[greedy_order[rank]]
    return genomes


@kernel
def score_packings(genomes: Genomes, knapsack_data: KnapsackData) -> Floats:
    capacity = knapsack_data.capacity
    scores, packed = np.empty(len(genomes)), np.empty(genomes.shape[1], np.bool_)
    for row in range(len(genomes)):
        weight, value = pack_items(genomes[row], knapsack_data, packed)
        scores[row] = (
            value / knapsack_data.value_scale
            if weight <= capacity
            else (capacity - weight) / knapsack_data.weight_scale
        )
    return scores
