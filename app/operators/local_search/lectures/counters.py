"""Incremental timetable counters, which give a move's cost delta without a full evaluation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Genes, Indices
from app.core.random import RngState, draw_integer
from app.jit.decorators import inlined, kernel
from app.representations.timetable import DAY_WEIGHT, ISOLATION_WEIGHT, TimetableArrays

to_index = np.uint64  # An unsigned index skips Numba's negative-index check.


def _count_isolated_periods(periods: int) -> int:
    return (periods & ~(periods << 1) & ~(periods >> 1) & 0b01110).bit_count()


# A curriculum's cost delta for toggling a period depends only on the five-period window around it.
_TOGGLE_COST = np.array(
    [
        ISOLATION_WEIGHT * (_count_isolated_periods(window ^ 0b00100) - _count_isolated_periods(window))
        for window in range(32)
    ]
)


class TimetableCounters(NamedTuple):
    slot: Indices  # By lecture.
    room: Indices
    occupant: NDArray[np.int32]  # [slot, room]: a lecture, or -1.
    violation_counts: NDArray[np.int16]  # [slot, course]: the violations that one more lecture would add.
    day_counts: NDArray[np.int32]  # [course, day]: lectures.
    missing_days: Indices  # By course; negative if it exceeds its minimum day count.
    room_counts: NDArray[np.int32]  # [course, room]: lectures.
    # [day, curriculum]: each lecture in period p toggles bit 2 + p. Exact if there are no clashes.
    period_masks: Indices
    day: Indices  # By slot, to avoid a division.


@kernel
def build_counters(genes: Genes, timetable: TimetableArrays, rng: RngState) -> TimetableCounters:
    """Return the counters for `genes`. A lecture whose room is occupied is reassigned, so moves never share rooms."""
    course_count, slot_count, room_count = (
        len(timetable.min_days),
        timetable.days * timetable.periods,
        timetable.rooms,
    )
    counters = TimetableCounters(
        np.empty(len(genes), np.int64),
        np.empty(len(genes), np.int64),
        np.full((slot_count, room_count), -1, np.int32),
        timetable.unavailable.copy(),
        np.zeros((course_count, timetable.days), np.int32),
        timetable.min_days.copy(),
        np.zeros((course_count, room_count), np.int32),
        np.zeros((timetable.days, timetable.curriculum_membership.shape[1]), np.int64),
        np.arange(slot_count) // timetable.periods,
    )
    for lecture in range(len(genes)):
        slot, room = divmod(genes[lecture], room_count)
        attempt_count = 0
        while counters.occupant[slot, room] >= 0:
            attempt_count += 1
            slot, room = (
                slot if attempt_count < 2 * room_count else draw_integer(rng, slot_count),
                draw_integer(rng, room_count),
            )
        counters.slot[lecture], counters.room[lecture], counters.occupant[slot, room] = slot, room, lecture
        _update_counters(counters, timetable, lecture, 1)
    return counters


@inlined
def compute_room_cost_delta(
    counters: TimetableCounters, timetable: TimetableArrays, course: int, room: int, to_room: int
) -> int:
    c, old, new = to_index(course), to_index(room), to_index(to_room)
    rooms_added = int(counters.room_counts[c, new] == 0) - int(counters.room_counts[c, old] == 1)
    return int(
        (room != to_room)
        * (rooms_added + timetable.excess_students[c, new] - timetable.excess_students[c, old])
    )


@inlined
def compute_time_cost_delta(
    counters: TimetableCounters,
    timetable: TimetableArrays,
    course: int,
    swapped: int,
    slot: int,
    to_slot: int,
) -> int:
    """Return the day and compactness cost delta of moving `course` from `slot` to `to_slot`.

    `swapped` is the course that moves in the opposite direction, or -1.
    """
    c, day, to_day = to_index(course), counters.day[to_index(slot)], counters.day[to_index(to_slot)]
    period, to_period = slot - day * timetable.periods, to_slot - to_day * timetable.periods
    days_lost = int(counters.day_counts[c, to_index(day)] == 1) - int(
        counters.day_counts[c, to_index(to_day)] == 0
    )
    missing_days = counters.missing_days[c]
    cost = DAY_WEIGHT * (day != to_day) * (max(missing_days + days_lost, 0) - max(missing_days, 0))
    vacated = (day == to_day) * (4 << period)
    for entry in range(timetable.first_curriculum[c], timetable.first_curriculum[c + to_index(1)]):
        curriculum = to_index(timetable.curricula[to_index(entry)])
        removal_cost = _TOGGLE_COST[(counters.period_masks[to_index(day), curriculum] >> period) & 31]
        insertion_cost = _TOGGLE_COST[
            ((counters.period_masks[to_index(to_day), curriculum] ^ vacated) >> to_period) & 31
        ]
        unchanged = (swapped >= 0) & timetable.curriculum_membership[to_index(max(swapped, 0)), curriculum]
        cost += (removal_cost + insertion_cost) * (not unchanged)
    return int(cost)


@kernel(_nrt=False)
def move_lecture(
    counters: TimetableCounters, timetable: TimetableArrays, lecture: int, slot: int, room: int
) -> None:
    _update_counters(counters, timetable, lecture, -1)
    counters.slot[lecture], counters.room[lecture], counters.occupant[slot, room] = slot, room, lecture
    _update_counters(counters, timetable, lecture, 1)


@inlined
def _update_counters(
    counters: TimetableCounters, timetable: TimetableArrays, lecture: int, delta: int
) -> None:
    """Add `lecture` to `counters` if `delta` is 1, or remove it if `delta` is -1."""
    course, slot = timetable.lecture_courses[lecture], counters.slot[lecture]
    for other in range(len(timetable.min_days)):
        counters.violation_counts[to_index(slot), other] += (
            delta * timetable.conflict[to_index(course), other]
        )
    counters.room_counts[course, counters.room[lecture]] += delta
    update_time_counters(counters, timetable, course, slot, delta)


@inlined
def update_time_counters(
    counters: TimetableCounters, timetable: TimetableArrays, course: int, slot: int, delta: int
) -> None:
    c, day = to_index(course), counters.day[to_index(slot)]
    counters.missing_days[c] += counters.day_counts[c, to_index(day)] > 0
    counters.day_counts[c, to_index(day)] += delta
    counters.missing_days[c] -= counters.day_counts[c, to_index(day)] > 0
    for entry in range(timetable.first_curriculum[c], timetable.first_curriculum[c + to_index(1)]):
        counters.period_masks[to_index(day), to_index(timetable.curricula[to_index(entry)])] ^= 4 << (
            slot - day * timetable.periods
        )
