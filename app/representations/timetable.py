"""Timetables as genomes, and their costs by the rules of ITC-2007's curriculum-based track."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import BoolArray, Floats, Genes, Genomes, Indices
from app.core.genomes import Integers
from app.jit.decorators import kernel

HARD_CONSTRAINTS = ("lectures", "conflicts", "availability", "room_occupation")
SOFT_CONSTRAINTS = ("room_capacity", "min_working_days", "curriculum_compactness", "room_stability")
DAY_WEIGHT, ISOLATION_WEIGHT = 5, 2


class TimetableArrays(NamedTuple):
    """A timetabling instance as arrays for kernels. A slot is day × periods + period."""

    days: int
    periods: int
    rooms: int
    lecture_courses: Indices  # By lecture. A course's lectures are contiguous.
    min_days: Indices  # By course.
    excess_students: Indices  # [course, room]: the students with no seat.
    unavailable: NDArray[np.int16]  # [slot, course]: 1 where the course cannot be taught.
    conflict: NDArray[np.int16]  # [course, course]: 1 if they are equal or share a teacher or a curriculum.
    curriculum_membership: BoolArray  # [course, curriculum]
    curricula: Indices  # Those of course c are `curricula[first_curriculum[c] : first_curriculum[c + 1]]`.
    first_curriculum: Indices
    hard_weight: int  # More than any soft cost, so that one number ranks by violations first.


@dataclass(frozen=True)
class Placements(Integers):
    """A gene for each lecture: its slot × rooms + its room."""

    timetable_arrays: TimetableArrays


@kernel
def compute_cost_components(
    genes: Genes, timetable_arrays: TimetableArrays, violation_flags: BoolArray
) -> Indices:
    """Return the hard and then the soft costs of `genes`. Set `violation_flags` for each hard violation."""
    slots, rooms, periods = (
        timetable_arrays.days * timetable_arrays.periods,
        timetable_arrays.rooms,
        timetable_arrays.periods,
    )
    missing = conflicts = unavailable = shared_rooms = 0
    excess_students = days_short = isolated = extra_rooms = 0
    # A linked list of lectures per slot.
    latest_in_slot, previous_in_slot = np.full(slots, -1), np.empty(len(genes), np.int64)
    last_on_day, last_in_room = np.full(timetable_arrays.days, -1), np.full(rooms, -1)
    days_used, rooms_used = (
        np.zeros(len(timetable_arrays.min_days), np.int64),
        np.zeros(len(timetable_arrays.min_days), np.int64),
    )
    # An empty period before and after each day avoids boundary checks.
    lecture_counts = np.zeros(
        (timetable_arrays.curriculum_membership.shape[1], timetable_arrays.days * (periods + 1) + 1), np.int16
    )
    violation_flags[:] = False

    for lecture in range(len(genes)):
        course = timetable_arrays.lecture_courses[lecture]
        slot, room = divmod(genes[lecture], rooms)
        other = latest_in_slot[slot]
        # ITC-2007 ignores a course's second lecture in a slot, and counts it as missing.
        if other >= 0 and timetable_arrays.lecture_courses[other] == course:
            missing += 1
            violation_flags[lecture] = violation_flags[other] = True
            continue
        previous_in_slot[lecture], latest_in_slot[slot] = other, lecture
        room_taken = False
        while other >= 0:
            conflict, same_room = (
                timetable_arrays.conflict[course, timetable_arrays.lecture_courses[other]],
                genes[other] == genes[lecture],
            )
            conflicts += conflict
            room_taken |= same_room
            if conflict or same_room:
                violation_flags[lecture] = violation_flags[other] = True
            other = previous_in_slot[other]
        shared_rooms += room_taken
        unavailable += timetable_arrays.unavailable[slot, course]
        violation_flags[lecture] |= timetable_arrays.unavailable[slot, course] > 0

        day = slot // periods
        excess_students += timetable_arrays.excess_students[course, room]
        days_used[course] += last_on_day[day] != course
        rooms_used[course] += last_in_room[room] != course
        last_on_day[day] = last_in_room[room] = course
        for entry in range(
            timetable_arrays.first_curriculum[course], timetable_arrays.first_curriculum[course + 1]
        ):
            lecture_counts[timetable_arrays.curricula[entry], slot + day + 1] += 1

    for course in range(len(days_used)):
        days_short += max(timetable_arrays.min_days[course] - days_used[course], 0)
        extra_rooms += max(rooms_used[course] - 1, 0)
    for curriculum in range(len(lecture_counts)):
        for period_index in range(lecture_counts.shape[1] - 2):
            isolated += lecture_counts[curriculum, period_index + 1] * (
                lecture_counts[curriculum, period_index] + lecture_counts[curriculum, period_index + 2] == 0
            )
    days_cost, isolation_cost = DAY_WEIGHT * days_short, ISOLATION_WEIGHT * isolated
    return np.array(
        [
            missing,
            conflicts,
            unavailable,
            shared_rooms,
            excess_students,
            days_cost,
            isolation_cost,
            extra_rooms,
        ]
    )


@kernel
def compute_timetable_costs(genomes: Genomes, timetable_arrays: TimetableArrays) -> Floats:
    values, violation_flags = np.empty(len(genomes)), np.empty(genomes.shape[1], np.bool_)
    for row in range(len(genomes)):
        costs = compute_cost_components(genomes[row], timetable_arrays, violation_flags)
        values[row] = timetable_arrays.hard_weight * (costs[0] + costs[1] + costs[2] + costs[3])
        values[row] += costs[4] + costs[5] + costs[6] + costs[7]
    return values
