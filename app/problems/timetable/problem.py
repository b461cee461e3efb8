"""The timetable problem: settings, presets, frame data, import and export."""

from functools import cached_property
from importlib.resources import files
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Genes
from app.core.component import define_setting
from app.core.errors import prefix_field_path
from app.core.problem import Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.formats.protocols import FileExporter, FileImporter
from app.formats.text import FileParseError, ImportResult, decode_text, format_csv
from app.problems.timetable.ctt import MAX_CHARACTERS, format_ctt, parse_ctt
from app.problems.timetable.instance import Instance
from app.representations.timetable import (
    HARD_CONSTRAINTS,
    SOFT_CONSTRAINTS,
    Placements,
    compute_cost_components,
    compute_timetable_costs,
)

_DEFAULT_INSTANCE_TEXT = files("app.problems.timetable").joinpath("school.ctt").read_text(encoding="utf-8")
_MAX_DISPLAYED_TIMETABLES = 16
_MEMETIC_SETTINGS = {
    "population": 4,
    "elites": 0,  # An elite from a cold phase would dominate every reheated timetable.
    "selection": {"kind": "truncation", "share": 0.5, "sampling": "universal"},
    "crossover": {"kind": "curriculum", "rate": 0.1},
    "mutation": {"kind": "none"},
    "local_search": {"kind": "timetable_annealing"},
}


class Timetable(Problem, FileImporter, FileExporter):
    title = "Timetable"
    help_text = "Give every lecture a room and a period, with no clashes and as few annoyances as possible."
    group = "Puzzles and schedules"
    rank = 1
    imports = "ITC-2007 course timetabling (.ctt or .ectt)"
    exports: ClassVar[dict[str, str]] = {"sol": "ITC-2007 solution", "csv": "Timetable as CSV"}
    kind: Literal["timetable"] = "timetable"
    text: str = define_setting(
        _DEFAULT_INSTANCE_TEXT,
        "School",
        "Courses, rooms, curricula and unavailable periods, in the .ctt format.",
        max_length=MAX_CHARACTERS,
        widget="textarea",
    )

    presets = (
        Preset(
            "best",
            "Memetic",
            "Four timetables exchange curricula, and each is annealed between generations.",
            _MEMETIC_SETTINGS,
            pace=None,
        ),
        Preset(
            "slow",
            "Memetic, slow start",
            "Few moves at first, so you see the clashes melt away, and then the gaps and room changes.",
            _MEMETIC_SETTINGS
            | {
                "population": 8,
                "local_search": {"kind": "timetable_annealing", "moves": 50_000, "ramp": 200, "cooling": 150},
            },
            pace=4,
        ),
        Preset(
            "plain",
            "Plain GA",
            "Crossover and blind mutation, with no local search.",
            {"population": 200, "crossover": {"kind": "two_point"}, "mutation": {"per_child": 0.9}},
            stop={"target": 0, "generations": 10_000},
            pace=20,
        ),
    )
    keywords = "scheduling, timetabling, constraint satisfaction, hard and soft constraints"
    gallery_preset = "slow"

    @model_validator(mode="after")
    def _check_instance(self) -> Self:
        with prefix_field_path("text"):
            _ = self.instance
        return self

    @cached_property
    def instance(self) -> Instance:
        return parse_ctt(self.text)

    @cached_property
    def genome(self) -> Placements:
        arrays = self.instance.build_arrays()
        return Placements(
            len(arrays.lecture_courses), 0, arrays.days * arrays.periods * arrays.rooms - 1, arrays
        )

    @cached_property
    def objective(self) -> Objective:
        return compute_timetable_costs, self.genome.timetable_arrays

    @property
    def direction(self) -> Goal:
        return "min"

    @property
    def measure(self) -> Measure:
        return Measure(f"Cost, with {self.genome.timetable_arrays.hard_weight:,} a clash")

    def format_value(self, value: float) -> str:
        hard, soft = divmod(int(value), self.genome.timetable_arrays.hard_weight)
        return f"{hard:,} {'clash' if hard == 1 else 'clashes'}, cost\N{NO-BREAK SPACE}{soft:,}"

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(
            target=0, generations=1575
        )  # The end of the default preset's sixth cooling cycle.

    def decode_solution(self, genes: Genes) -> Json:
        costs = compute_cost_components(
            genes, self.genome.timetable_arrays, np.empty(len(genes), np.bool_)
        ).tolist()
        return {
            "hard": sum(costs[: len(HARD_CONSTRAINTS)]),
            "soft": sum(costs[len(HARD_CONSTRAINTS) :]),
            "costs": dict(zip(HARD_CONSTRAINTS + SOFT_CONSTRAINTS, costs, strict=True)),
            "lectures": self._decode_lectures(genes),
        }

    def build_scene_data(self) -> Json:
        instance, arrays = self.instance, self.genome.timetable_arrays
        curricula, teachers = instance.get_course_groups()
        return {
            "name": instance.name,
            "days": instance.days,
            "periods": instance.periods,
            "courses": list(instance.courses),
            "rooms": list(instance.rooms),
            "curricula": list(curricula.items()),
            "teachers": list(teachers.items()),
            "course_of": arrays.lecture_courses,
            "closed": [np.flatnonzero(slots) for slots in arrays.unavailable.T],
            "hard_weight": arrays.hard_weight,
        }

    def build_frame_data(self, state: State) -> Json:
        shown_indices = self.sample_indices(state.population, _MAX_DISPLAYED_TIMETABLES)
        genomes = state.population.genomes[shown_indices]
        return {
            "leader": self._encode_timetable(genomes[0]),
            "record": self._encode_timetable(state.best.genes),
            "agreement": (genomes == genomes[0]).mean(axis=0).round(2),
            "values": state.population.values[shown_indices],
        }

    @classmethod
    def read_file(cls, data: bytes, filename: str, options: dict[str, str]) -> ImportResult:
        if len(text := decode_text(data)) > MAX_CHARACTERS:
            raise FileParseError(
                f"A .ctt file may have at most {MAX_CHARACTERS:,} characters, got {len(text):,}"
            )
        instance = parse_ctt(text)
        note = (
            f"Read {instance.lecture_count:,} lectures of {len(instance.courses):,} courses, for "
            f"{len(instance.rooms)} rooms and {instance.days} days of {instance.periods} periods, "
            f"with {len(instance.curricula):,} curricula."
        )
        notes = [note]
        if unscored := instance.unscored_constraints:
            notes.append(f"The cost is that of ITC-2007, so these are not scored: {'; '.join(unscored)}.")
        return ImportResult({"text": format_ctt(instance)}, instance.lecture_count, notes)

    def export_solution(self, format: str, genes: Genes, solution: Json) -> str:
        lectures, courses = self._decode_lectures(genes), self.instance.courses
        if format == "sol":
            return "".join(" ".join(map(str, lecture)) + "\n" for lecture in lectures)
        rows = [(*lecture, courses[lecture[0]].teacher) for lecture in lectures]
        return format_csv([("course", "room", "day", "period", "teacher"), *rows])

    def _decode_lectures(self, genes: Genes) -> list[tuple[str, str, int, int]]:
        courses, rooms, periods = (
            list(self.instance.courses),
            list(self.instance.rooms),
            self.instance.periods,
        )
        room_by_lecture: dict[tuple[int, int], int] = {}
        for course, gene in zip(
            self.genome.timetable_arrays.lecture_courses.tolist(), genes.tolist(), strict=True
        ):
            slot, room = divmod(gene, len(rooms))
            room_by_lecture.setdefault(
                (course, slot), room
            )  # A course's second lecture in a slot counts as missing.
        return [
            (courses[course], rooms[room], *divmod(slot, periods))
            for (course, slot), room in sorted(room_by_lecture.items())
        ]

    def _encode_timetable(self, genes: Genes) -> Json:
        is_conflicting = np.empty(len(genes), np.bool_)
        costs = compute_cost_components(genes, self.genome.timetable_arrays, is_conflicting)
        return {"places": genes, "clashing": np.flatnonzero(is_conflicting), "costs": costs}
