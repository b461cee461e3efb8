"""Conversion of an image to a maze, whose start and goal are coloured marks or openings in the border."""

import numpy as np
from scipy import ndimage

from app.formats.text import Choice, FileParseError
from app.problems.maze.image.grid import Grid, fit_blocks, fit_thin_walls
from app.problems.maze.image.pixels import (
    Box,
    Picture,
    find_frame,
    find_runs,
    get_sides,
    has_dark_walls,
    measure_thickness,
    read_picture,
)
from app.problems.maze.layout import Position
from app.problems.maze.parsers.symbols import MAX_CELLS, ParsedMaze, build_parsed_maze

_THIN_WALL_COVERAGE = 0.4  # An anti-aliased line may cover half of each of two pixels.
_MAX_MARK_CELLS = 3  # A longer mark is a drawn route.
_MAX_COMPONENTS = 2000
_MAX_BLURRED_SIDE = 150  # A larger image is read pixel by pixel only if it has no blended pixels.


def parse_image(data: bytes, options: dict[str, str]) -> tuple[ParsedMaze, Choice]:
    """Return the maze in the image `data`, and the choice of wall colour, which `options` may set."""
    picture, labels = read_picture(data), {"dark": "Dark", "light": "Light"}
    detected = Choice("walls", "Walls", "dark" if has_dark_walls(picture) else "light", labels)
    choice = Choice("walls", "Walls", detected.resolve_value(options), labels)
    if not (fit := _fit_grid(picture, choice.value == "dark")):
        raise FileParseError(
            "No grid of cells fits this image. It must show one upright maze with rectangular cells; "
            "crop anything else away",
            choices=(choice,),
        )
    grid, box = fit
    if grid.floor.size > MAX_CELLS:
        raise FileParseError(f"This maze is too large: the limit is {MAX_CELLS:,} cells", choices=(choice,))
    endpoints, endpoint_notes = _choose_endpoints(_find_marks(picture, grid, box), _find_openings(grid))
    floor = np.pad(grid.floor[1:-1, 1:-1], 1) if grid.has_thin_walls else grid.floor
    style = "lines between cells" if grid.has_thin_walls else "blocks"
    pitch = "1 pixel" if grid.pitch == 1 else f"{grid.pitch:.3g} pixels"
    description = f"from an image with {choice.value} {style} for walls, at {pitch} per cell"
    layout, notes = build_parsed_maze(floor, grid.has_thin_walls, endpoints, description)
    return (layout, notes + endpoint_notes), choice


def _fit_grid(picture: Picture, has_dark_walls: bool) -> tuple[Grid, Box] | None:
    """Return the grid that fits `picture`, and the box of pixels that it covers."""
    walls, lines = picture.find_walls(has_dark_walls), picture.find_walls(has_dark_walls, _THIN_WALL_COVERAGE)
    whole_image, frame, line_frame = np.s_[0:, 0:], find_frame(walls), find_frame(lines)
    blended_fraction = ((picture.lightness > 60) & (picture.lightness < 195) & ~picture.marks).mean()
    is_sharp = bool(blended_fraction <= 0.001)
    thin_grid = line_frame and fit_thin_walls(lines[line_frame], picture.marks[line_frame], is_sharp)
    if line_frame and thin_grid and thin_grid.pitch >= 2.8 * measure_thickness(walls[line_frame]):
        return thin_grid, line_frame
    for box in filter(None, (frame, whole_image)):
        if grid := fit_blocks(walls[box]):
            return grid, box
    if line_frame and thin_grid:
        return thin_grid, line_frame
    box = frame if frame and walls[frame].sum() == walls.sum() else whole_image
    if not is_sharp and (max(walls.shape) > _MAX_BLURRED_SIDE or blended_fraction > 0.02):
        return None
    height, width = walls[box].shape
    return Grid(~walls[box], False, np.arange(height + 1.0), np.arange(width + 1.0)), box


def _find_marks(picture: Picture, grid: Grid, box: Box) -> dict[Position, float]:
    """Return the open cells that have a coloured mark, each with the mark's excess of red over green."""
    labels, count = ndimage.label(picture.marks, np.ones((3, 3)))
    cells = grid.floor[1::2, 1::2] if grid.has_thin_walls else grid.floor
    marks = {}
    for label, region in enumerate(ndimage.find_objects(labels) if count <= _MAX_COMPONENTS else (), 1):
        if max(labels[region].shape) > _MAX_MARK_CELLS * grid.pitch:
            continue
        if (mask := labels[region] == label).sum() < 0.03 * grid.pitch**2:
            continue
        y, x = (
            np.argwhere(mask).mean(axis=0) + 0.5 + [region[axis].start - box[axis].start for axis in (0, 1)]
        )
        red, green, _ = picture.colors[region][mask].mean(axis=0)
        if cells[cell := grid.find_cell(y, x)]:
            marks[cell] = float(red - green)
    return marks


def _find_openings(grid: Grid) -> list[Position]:
    """Return the cell at each gap in the outer wall of `grid`, in reading order."""
    height, width = grid.floor.shape
    tiles = set()
    for side_index, side in enumerate(get_sides(grid.floor)):
        for middle in ((find_runs(side).sum(axis=1) - 1) // 2).tolist():
            tiles.add(((0, middle), (middle, 0), (middle, width - 1), (height - 1, middle))[side_index])
    if not grid.has_thin_walls:
        return sorted(tiles) if all(side.mean() <= 0.5 for side in get_sides(grid.floor)) else []
    return sorted({(min(y, height - 2) // 2, min(x, width - 2) // 2) for y, x in tiles})


def _choose_endpoints(
    marks: dict[Position, float], openings: list[Position]
) -> tuple[tuple[Position, tuple[Position, ...]] | None, list[str]]:
    """Return the start and goals, or None if the evidence is unclear, and notes on the decision."""
    if len(marks) == 2:
        start, goal = sorted(marks, key=lambda cell: (round(marks[cell] / 100), cell))
        return (start, (goal,)), ["The two coloured marks are the start and, if one is redder, the goal."]
    notes = [f"There are {len(marks)} coloured marks, so none is used."] if len(marks) > 2 else []
    if len(marks) == 1 == len(openings) and (mark := next(iter(marks))) != openings[0]:
        start, goal = (openings[0], mark) if marks[mark] > 50 else (mark, openings[0])
        return (start, (goal,)), ["The coloured mark and the opening in the border are the route's ends."]
    if len(openings) == 2:
        return (openings[0], (openings[1],)), [
            *notes,
            "The two openings in the border are the start and the goal.",
        ]
    if openings or len(marks) == 1:
        notes.append(f"Expected two coloured marks or two openings, got {len(marks)} and {len(openings)}.")
    return None, notes
