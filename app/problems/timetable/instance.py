"""A timetabling instance, and its conversion to arrays for the kernels."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from app.representations.timetable import DAY_WEIGHT, ISOLATION_WEIGHT, TimetableArrays


class Course(NamedTuple):
    teacher: str
    lectures: int
    min_days: int
    students: int


@dataclass(frozen=True)
class Instance:
    name: str
    days: int
    periods: int
    courses: dict[str, Course]
    rooms: dict[str, int]  # Seats.
    curricula: dict[str, list[str]]
    unavailable: list[tuple[str, int, int]]  # Course, day, period.
    unscored_constraints: list[str] = field(
        default_factory=list, compare=False
    )  # Those of `.ectt`, in words.

    @property
    def lecture_count(self) -> int:
        return sum(course.lectures for course in self.courses.values())

    def get_course_groups(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """Return the course indices by curriculum and by teacher."""
        index_by_name = {name: index for index, name in enumerate(self.courses)}
        teachers: dict[str, list[int]] = {}
        for name, course in self.courses.items():
            teachers.setdefault(course.teacher, []).append(index_by_name[name])
        return {
            name: [index_by_name[course] for course in courses] for name, courses in self.curricula.items()
        }, teachers

    def build_arrays(self) -> TimetableArrays:
        lectures, min_days, students = np.array(
            [course[1:] for course in self.courses.values()], np.int64
        ).T.copy()
        excess_students = np.maximum(students[:, None] - np.array(list(self.rooms.values()), np.int64), 0)
        curricula, teachers = self.get_course_groups()
        conflict = np.zeros((len(self.courses), len(self.courses)), np.int16)
        for courses in (*curricula.values(), *teachers.values()):
            conflict[np.ix_(courses, courses)] = 1
        is_member = np.zeros((len(self.courses), len(curricula)), np.bool_)
        for curriculum, courses in enumerate(curricula.values()):
            is_member[courses, curriculum] = True
        unavailable_mask = np.zeros((self.days * self.periods, len(self.courses)), np.int16)
        index_by_name = {name: index for index, name in enumerate(self.courses)}
        for course, day, period in self.unavailable:
            unavailable_mask[day * self.periods + period, index_by_name[course]] = 1
        memberships = is_member.sum(axis=1, dtype=np.int64)
        max_soft_cost = (
            lectures @ (excess_students.max(axis=1) + ISOLATION_WEIGHT * memberships + 1)
            + DAY_WEIGHT * min_days.sum()
        )
        return TimetableArrays(
            self.days,
            self.periods,
            len(self.rooms),
            np.repeat(np.arange(len(lectures), dtype=np.int64), lectures),
            min_days,
            excess_students,
            unavailable_mask,
            conflict,
            is_member,
            np.nonzero(is_member)[1].copy(),
            np.concatenate(([0], memberships.cumsum())),
            10 ** len(str(max_soft_cost)),  # A power of ten keeps both parts of a value readable.
        )
