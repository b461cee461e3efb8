"""Timetable annealing moves at a fixed temperature."""

import math

import numpy as np

from app.core.arrays import Genes, Indices
from app.core.random import RngState, draw_bits, draw_integer, draw_uniform
from app.jit.decorators import inlined, kernel
from app.operators.local_search.lectures.counters import (
    TimetableCounters,
    build_counters,
    compute_room_cost_delta,
    compute_time_cost_delta,
    move_lecture,
    to_index,
    update_time_counters,
)
from app.representations.timetable import TimetableArrays

_CLASH_TEMPERATURE_FACTOR = 10  # The temperature multiplier for a clashing lecture.
_MAX_REPAIR_MOVES = 20_000  # Enough to repair the clashes that crossover introduces.
_MAX_CHAIN_LENGTH, _MOVES_PER_CHAIN, _BATCH_SIZE = 6, 20, 1000


@kernel
def anneal_timetable(
    genes: Genes,
    timetable: TimetableArrays,
    move_count: int,
    temperature: float,
    is_early: bool,
    rng: RngState,
) -> int:
    """Try `move_count` moves on `genes` in place. Return the soft cost delta, valid if `genes` was feasible.

    If `is_early`, soft cost is ignored while clashes remain after `_MAX_REPAIR_MOVES` moves.
    """
    counters, chain, cost_delta = (
        build_counters(genes, timetable, rng),
        np.empty(_MAX_CHAIN_LENGTH, np.int64),
        0,
    )
    for completed_moves in range(0, move_count, _BATCH_SIZE):
        batch_size = min(_BATCH_SIZE, move_count - completed_moves)
        chain_count = batch_size // _MOVES_PER_CHAIN
        batch_temperature = (
            math.inf
            if is_early and completed_moves >= _MAX_REPAIR_MOVES and _has_clash(counters, timetable)
            else temperature
        )
        cost_delta += _try_moves(counters, timetable, batch_size - chain_count, batch_temperature, rng)
        cost_delta += _try_chains(counters, timetable, chain_count, batch_temperature, rng, chain)
    for lecture in range(len(genes)):
        genes[lecture] = counters.slot[lecture] * timetable.rooms + counters.room[lecture]
    return cost_delta


@inlined
def _has_clash(counters: TimetableCounters, timetable: TimetableArrays) -> bool:
    has_clash = False
    for lecture in range(len(counters.slot)):
        has_clash |= (
            counters.violation_counts[
                to_index(counters.slot[lecture]), to_index(timetable.lecture_courses[lecture])
            ]
            > 1
        )
    return has_clash


@inlined
def _is_metropolis_accepted(cost: int, temperature: float, rng: RngState) -> bool:
    """Apply the Metropolis criterion to `cost` at `temperature`. Probabilities below 1e-6 skip the draw."""
    return cost <= 0 or (cost < 14 * temperature and draw_uniform(rng) < math.exp(-cost / temperature))


@kernel(_nrt=False)
def _try_moves(
    counters: TimetableCounters,
    timetable: TimetableArrays,
    move_count: int,
    temperature: float,
    rng: RngState,
) -> int:
    """Try `move_count` random lecture moves, and return the soft cost delta.

    A move that removes violations is always accepted; others must pass the Metropolis criterion on soft cost. Only
    a clashing lecture may add a violation, with probability 1/64, and it uses a higher `temperature`. This escapes
    infeasible local optima and keeps a feasible timetable feasible.
    """
    lecture_count, slot_count, violation_counts, total = (
        len(counters.slot),
        len(counters.day),
        counters.violation_counts,
        0,
    )
    for _ in range(move_count):
        bits = int(np.int64(draw_bits(rng) >> np.uint64(1)))  # One draw supplies all choices as bit fields.
        lecture = ((bits & 0xFFFFF) * lecture_count) >> 20
        slot, room = counters.slot[to_index(lecture)], counters.room[to_index(lecture)]
        to_slot = (((bits >> 20) & 0xFFFF) * slot_count) >> 16
        to_room = (((bits >> 36) & 0xFFFF) * timetable.rooms) >> 16
        move_kind = bits >> 58
        to_room = room if move_kind < 16 else to_room  # Half the moves keep the room, and one in 32 the slot.
        to_slot = slot if move_kind == 31 else to_slot

        # A lecture at the destination is swapped with this one. Most moves are rejected here, for a clash.
        other = counters.occupant[to_index(to_slot), to_index(to_room)]
        course, swapped = (
            timetable.lecture_courses[to_index(lecture)],
            timetable.lecture_courses[to_index(max(other, 0))],
        )
        violations = (
            violation_counts[to_index(to_slot), to_index(course)]
            - violation_counts[to_index(slot), to_index(course)]
            + 1
        )
        swap_violations = (
            violation_counts[to_index(slot), to_index(swapped)]
            - violation_counts[to_index(to_slot), to_index(swapped)]
            + 1
        )
        violations += (other >= 0) * (
            swap_violations - 2 * timetable.conflict[to_index(course), to_index(swapped)]
        )
        violations *= slot != to_slot
        may_add_one = ((bits >> 52) & 63) == 0
        if violations > may_add_one:
            continue
        is_clashing = violation_counts[to_index(slot), to_index(course)] > 1
        if violations == 1 and not is_clashing:
            continue
        swapped = swapped if other >= 0 else -1
        if swapped == course:
            continue

        cost = compute_room_cost_delta(counters, timetable, course, room, to_room)
        if other >= 0:
            cost += compute_room_cost_delta(counters, timetable, swapped, to_room, room)
        if slot != to_slot:
            cost += compute_time_cost_delta(counters, timetable, course, swapped, slot, to_slot)
            if other >= 0:
                cost += compute_time_cost_delta(counters, timetable, swapped, course, to_slot, slot)
        if violations >= 0 and not _is_metropolis_accepted(
            cost, temperature * (_CLASH_TEMPERATURE_FACTOR if is_clashing else 1), rng
        ):
            continue

        total += cost
        counters.occupant[slot, room] = other
        if other >= 0:
            move_lecture(counters, timetable, other, slot, room)
        move_lecture(counters, timetable, lecture, to_slot, to_room)
    return total


@kernel(_nrt=False)
def _try_chains(
    counters: TimetableCounters,
    timetable: TimetableArrays,
    move_count: int,
    temperature: float,
    rng: RngState,
    chain: Indices,
) -> int:
    """Try `move_count` Kempe chain exchanges between two slots, and return the soft cost delta.

    Rooms are unchanged and no clash arises, so this reaches timetables that single moves cannot.
    """
    total = 0
    for _ in range(move_count):
        chain[0], to_slot = draw_integer(rng, len(counters.slot)), draw_integer(rng, len(counters.day))
        slot_sum = counters.slot[chain[0]] + to_slot  # Subtracting either slot gives the other.
        if slot_sum == 2 * to_slot:
            continue
        size, cost = _build_kempe_chain(counters, timetable, chain, slot_sum), 0
        if size < 2:
            continue
        for link in range(size):  # Each delta assumes that the earlier links have moved.
            course, slot = timetable.lecture_courses[chain[link]], counters.slot[chain[link]]
            cost += compute_time_cost_delta(counters, timetable, course, -1, slot, slot_sum - slot)
            update_time_counters(counters, timetable, course, slot, -1)
            update_time_counters(counters, timetable, course, slot_sum - slot, 1)
        for link in range(size):
            course, slot = timetable.lecture_courses[chain[link]], counters.slot[chain[link]]
            update_time_counters(counters, timetable, course, slot_sum - slot, -1)
            update_time_counters(counters, timetable, course, slot, 1)
        if not _is_metropolis_accepted(cost, temperature, rng):
            continue
        total += cost
        for link in range(size):
            counters.occupant[counters.slot[chain[link]], counters.room[chain[link]]] = -1
        for link in range(size):
            lecture = chain[link]
            move_lecture(
                counters, timetable, lecture, slot_sum - counters.slot[lecture], counters.room[lecture]
            )
    return total


@inlined
def _build_kempe_chain(
    counters: TimetableCounters, timetable: TimetableArrays, chain: Indices, slot_sum: int
) -> int:
    """Extend `chain` with all conflicting lectures. Return its size, or 0 if it overflows or a slot is unavailable."""
    size, link = 1, 0
    while link < size:
        lecture = to_index(chain[link])
        course, to_slot = (
            to_index(timetable.lecture_courses[lecture]),
            to_index(slot_sum - counters.slot[lecture]),
        )
        if timetable.unavailable[to_slot, course]:
            return 0
        for room in range(timetable.rooms):
            other = counters.occupant[to_slot, room]
            conflict = timetable.conflict[
                course, to_index(timetable.lecture_courses[to_index(max(other, 0))])
            ]
            if (other >= 0) & ((conflict > 0) | (room == counters.room[lecture])):
                is_in_chain = False
                for earlier in range(size):
                    is_in_chain |= chain[earlier] == other
                if not is_in_chain:
                    if size == len(chain):
                        return 0
                    chain[size] = other
                    size += 1
        link += 1
    return size
