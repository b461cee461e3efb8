"""Base class for maze problems: settings, file import, scene data and validation."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from app.core.component import define_setting
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Goal, Json, Problem
from app.formats.protocols import FileImporter
from app.formats.text import ImportResult
from app.problems.maze import frame_encoding
from app.problems.maze.file_import import read_maze_file
from app.problems.maze.generate import Style, generate_maze
from app.problems.maze.layout import Layout, Position
from app.problems.maze.parsers import parse_maze
from app.problems.maze.shortest_path import find_reachable_cells, find_shortest_path

_WHEN_GENERATED = {"text": [None]}


def create_size_setting(default: int, title: str, dimension_name: str) -> Any:
    return define_setting(
        default,
        title,
        f"The generated maze's {dimension_name}.",
        ge=3,
        le=300,
        unit="cells",
        when=_WHEN_GENERATED,
    )


class MazeProblem(Problem, FileImporter):
    style: Style = define_setting(
        "loops",
        "Style",
        "The kind of maze to generate.",
        basic=True,
        when=_WHEN_GENERATED,
        labels={
            "loops": "Several routes",
            "winding": "One route",
            "rooms": "Rooms",
            "trap": "Trap",
            "empty": "Empty",
        },
    )
    rows: int = create_size_setting(11, "Rows", "height")
    columns: int = create_size_setting(24, "Columns", "width")
    seed: int = define_setting(
        28, "Maze number", "Each number gives another maze.", ge=0, lt=2**53, when=_WHEN_GENERATED
    )
    text: str | None = define_setting(
        None,
        "Own maze",
        "In place of a generated one: # for walls, S and G, or a micromouse or Moving AI file.",
        widget="textarea",
    )
    start: Position | None = define_setting(
        None, "Start", "A row and column from 0, to move the start.", widget="none"
    )
    goal: Position | None = define_setting(
        None, "Goal", "A row and column from 0, to move the goal.", widget="none"
    )

    imports = "Mazes as text or images; micromouse, pyamaze or Moving AI files"
    import_options = ("walls", "symbol_?")

    @cached_property
    def layout(self) -> Layout:
        with prefix_field_path("text"):
            layout = (
                generate_maze(self.style, self.rows, self.columns, self.seed)
                if self.text is None
                else parse_maze(self.text)[0]
            )
        if self.start or self.goal:
            layout = replace(
                layout, start=self.start or layout.start, goals=(self.goal,) if self.goal else layout.goals
            )
        return layout

    @property
    def direction(self) -> Goal:
        return "min"

    def get_infeasibility_reason(self) -> str | None:
        if find_shortest_path(self.layout) is None:
            return (
                "The goal is unreachable: no route leads to it from the start. Open a wall or move the goal"
            )
        return None

    def build_scene_data(self) -> Json:
        layout, route = self.layout, find_shortest_path(self.layout)
        return frame_encoding.encode_layout(layout) | {
            "route": route and frame_encoding.encode_moves(np.array(route)),
            "obstacle": self.get_infeasibility_reason(),
            "cut_off": None if route else frame_encoding.encode_cell_mask(find_reachable_cells(layout)),
        }

    @classmethod
    def read_file(cls, data: bytes, filename: str, options: dict[str, str]) -> ImportResult:
        text, notes, choices = read_maze_file(data, options)
        maze = cls.model_validate({"text": text})
        infeasibility_reason = maze.get_infeasibility_reason()
        return ImportResult(
            {"text": text},
            maze.layout.open_cell_count,
            [*notes, f"{infeasibility_reason}."] if infeasibility_reason else notes,
            choices,
        )

    @model_validator(mode="after")
    def _check_endpoints(self) -> Self:
        layout = self.layout
        rows, columns = layout.open_cells.shape
        for name, position in (("start", self.start), ("goal", self.goal)):
            if position and not (0 <= position[0] < rows and 0 <= position[1] < columns):
                raise FieldValidationError(
                    name,
                    f"The {name} {list(position)} is outside the maze's {rows} rows and {columns} columns",
                )
            if position and not layout.open_cells[position]:
                raise FieldValidationError(
                    name, f"The {name} {list(position)} is in a wall; give an open cell as [row, column]"
                )
        if layout.start in layout.goals:
            raise FieldValidationError(
                "goal" if self.goal else "start", "The start and the goal must be different cells"
            )
        return self
