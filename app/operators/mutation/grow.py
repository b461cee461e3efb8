"""Mutation that changes the length of a move sequence."""

from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Json
from app.core.random import RngState, draw_integer, draw_uniform
from app.jit.decorators import kernel
from app.operators.mutation.base import ChildMutation, declare_child_rate
from app.operators.plan import PlanField
from app.representations.move_sequence import STAY, Moves, count_moves

KEEP, APPEND, DELETE, CHANGE = range(4)
_APPEND_PROBABILITY, _DELETE_PROBABILITY = 0.7, 0.2  # The remaining mutations change one move.


class Grow(ChildMutation):
    title = "Grow and prune"
    help_text = "Most often a few random moves are added at the end. Otherwise a segment is deleted, or one move changed."
    kind: Literal["grow"] = "grow"
    genome_types = (Moves,)

    per_child: float = declare_child_rate(1.0)
    reach: int = define_setting(
        16, "Maximum span", "The most moves that one mutation adds or deletes.", ge=1, le=100, unit="moves"
    )

    def sample_plan_at_rates(self, genome: Genome, rates: Floats, rng: RngState) -> Plan:
        """Sample each child's action, relative position, span and new moves, at its entry of `rates`."""
        actions, relative_positions, spans, moves = _sample_length_edits(rates, self.reach, rng)
        return {"actions": actions, "places": relative_positions, "spans": spans, "moves": moves}

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        _apply_length_edits(children, plan["actions"], plan["places"], plan["spans"], plan["moves"])

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            PlanField("actions", "offspring", high=CHANGE),
            PlanField("places", "offspring", np.float64, content="fraction"),
            PlanField("spans", "offspring", high=self.reach),
            PlanField("moves", "offspring", np.uint8, high=STAY, width=self.reach),
        ]

    def trace_positions(self, plan: Plan, row: int, genome: Genome, old: Genes, new: Genes) -> Indices:
        positions = np.arange(len(new))
        if plan["actions"][row] == DELETE:
            first = int(plan["places"][row] * len(genome.to_json(old)))
            positions[first:] = np.minimum(positions[first:] + plan["spans"][row], len(new) - 1)
        return positions

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        text = {
            APPEND: "{child} gains {length_change} at its end, at random",
            DELETE: "{child} loses {length_change}",
        }
        return {"mutation": text[action]} if (action := child_plan["actions"]) in text else {}


@kernel
def _sample_length_edits(
    rates: Floats, max_span: int, rng: RngState
) -> tuple[Indices, Floats, Indices, Genomes]:
    count = len(rates)
    actions, spans = np.full(count, KEEP), np.zeros(count, np.int64)
    relative_positions, moves = np.zeros(count), np.full((count, max_span), STAY, np.uint8)
    for child in range(count):
        if draw_uniform(rng) < rates[child]:
            choice = draw_uniform(rng)
            action = (
                APPEND
                if choice < _APPEND_PROBABILITY
                else DELETE
                if choice < _APPEND_PROBABILITY + _DELETE_PROBABILITY
                else CHANGE
            )
            actions[child] = action
            relative_positions[child] = 1.0 if action == APPEND else draw_uniform(rng)
            spans[child] = 1 if action == CHANGE else 1 + draw_integer(rng, max_span)
            for slot in range(0 if action == DELETE else spans[child]):
                moves[child, slot] = draw_integer(rng, STAY)
    return actions, relative_positions, spans, moves


@kernel
def _apply_length_edits(
    children: Genomes, actions: Indices, relative_positions: Floats, spans: Indices, moves: Genomes
) -> None:
    for child in range(len(children)):
        count, span = count_moves(children, child), spans[child]
        first = int(relative_positions[child] * count)
        if actions[child] == DELETE:
            for position in range(first, count):
                children[child, position] = (
                    children[child, position + span] if position + span < count else STAY
                )
        elif actions[child] != KEEP:
            for slot in range(min(span, children.shape[1] - first)):
                children[child, first + slot] = moves[child, slot]
