"""Fitting of a grid of cells to a mask of wall pixels. A fit is returned only if it explains the mask."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from app.core.arrays import BoolArray, Floats, Indices
from app.problems.maze.image.pixels import find_runs, measure_thickness
from app.problems.maze.layout import Position

_MIN_ALIGNMENT = 0.6  # The mean cosine of the edges' phases: 1 if every edge lies on a grid line.
_MIN_THIN_PITCH, _MIN_ARROW_PITCH = 3, 10  # In pixels per cell.
_MAX_CANDIDATES = 12


@dataclass(frozen=True)
class Grid:
    floor: BoolArray  # As in `Layout`, but with any openings in the outer wall.
    has_thin_walls: bool
    row_edges: Floats  # The pixel coordinates between cells, including the outermost.
    column_edges: Floats

    @property
    def pitch(self) -> float:
        return float(np.diff(self.column_edges).mean())

    def find_cell(self, y: float, x: float) -> Position:
        """Return the cell that is nearest to the pixel coordinates `y` and `x`."""
        return int(np.searchsorted(self.row_edges[1:-1], y)), int(np.searchsorted(self.column_edges[1:-1], x))


def fit_blocks(walls: BoolArray) -> Grid | None:
    """Return the coarsest grid of square tiles, 2 pixels or more across, on whose lines `walls` has its edges."""
    height, width = walls.shape
    column_counts = np.arange(2, width // 2 + 1)
    row_counts = np.rint(column_counts * height / width).astype(np.int64).clip(1)
    alignments = (
        _measure_alignment(walls)[column_counts] + _measure_alignment(walls.T)[row_counts % height]
    ) / 2
    for index in np.flatnonzero(alignments >= _MIN_ALIGNMENT)[:_MAX_CANDIDATES]:
        edges = np.linspace(0, height, row_counts[index] + 1), np.linspace(0, width, column_counts[index] + 1)
        tiles = walls[np.ix_(*map(_find_middle_pixels, edges))]
        if _matches_tiles(walls, tiles):
            return Grid(~tiles, False, *edges)
    return None


def fit_thin_walls(walls: BoolArray, marks: BoolArray, is_sharp: bool) -> Grid | None:
    """Return the coarsest grid along whose lines `walls` runs. Pixels in `marks` may hide a part of a wall.

    `is_sharp` means that no pixel blends wall and floor, so that a single pixel may be a door.
    """
    thickness, corridor_width = measure_thickness(walls), measure_thickness(~walls & ~marks)
    min_length = int(thickness + min(corridor_width / 2, 2 * thickness + 2)) + 1
    ys, xs = _find_lines(walls.T, min_length), _find_lines(walls, min_length)
    if min(len(ys), len(xs)) < 3:
        return None
    margin = 0.5 if is_sharp and thickness == 1 else thickness + 2  # Around a post.
    for row_edges, column_edges in islice(_iterate_lattices(ys, xs, thickness), _MAX_CANDIDATES):
        vertical = _read_segments(walls, marks, row_edges, column_edges, thickness, margin)
        horizontal = _read_segments(walls.T, marks.T, column_edges, row_edges, thickness, margin)
        is_filled = walls[np.ix_(_find_middle_pixels(row_edges), _find_middle_pixels(column_edges))]
        if (
            vertical is not None
            and horizontal is not None
            and is_filled.sum() <= min(2, 0.1 * is_filled.size)
        ):
            floor = np.zeros((2 * len(row_edges) - 1, 2 * len(column_edges) - 1), np.bool_)
            floor[1::2, 1::2], floor[1::2, ::2], floor[::2, 1::2] = True, ~vertical, ~horizontal.T
            return Grid(floor, True, row_edges, column_edges)
    return None


def _matches_tiles(walls: BoolArray, tiles: BoolArray) -> bool:
    """Return whether `tiles`, scaled up, reproduce `walls` except at blurred edges and for two letters."""
    positions = [
        (np.arange(size) + 0.5) * count / size for size, count in zip(walls.shape, tiles.shape, strict=True)
    ]
    scaled = tiles[np.ix_(*(position.astype(np.int64) for position in positions))]
    margin = min(max(0.15, 1.5 * tiles.shape[1] / walls.shape[1]), 0.5)
    rows, columns = (np.flatnonzero(np.abs(position % 1 - 0.5) < 0.5 - margin) for position in positions)
    mismatches = scaled != walls
    edge_length = np.count_nonzero(np.diff(walls, axis=0)) + np.count_nonzero(np.diff(walls, axis=1))
    if (
        margin > 0.3 and mismatches.sum() > 0.45 * edge_length
    ):  # Small tiles have almost no interior to check.
        return False
    max_letter_pixels = len(rows) * len(columns) * min(1 / tiles.size, 0.005)
    return bool(
        mismatches.sum() <= 0.3 * walls.sum() and mismatches[np.ix_(rows, columns)].sum() <= max_letter_pixels
    )


def _measure_alignment(walls: BoolArray) -> Floats:
    """Return, for each column count, how well the vertical edges of `walls` lie on that many equal columns."""
    edge_counts = np.pad((walls[:, 1:] != walls[:, :-1]).sum(axis=0), (1, 0))
    return (
        np.fft.fft(edge_counts).real / edge_counts.sum() if edge_counts.any() else np.ones(len(edge_counts))
    )


def _find_middle_pixels(edges: Floats) -> Indices:
    return ((edges[:-1] + edges[1:]) / 2).astype(np.int64)


def _find_lines(walls: BoolArray, min_length: int) -> Floats:
    """Return the x coordinates of the vertical lines in `walls` that are at least `min_length` long."""
    is_long = walls
    for step in np.diff(np.minimum(2 ** np.arange(min_length.bit_length() + 1), min_length)):
        is_long = is_long[: max(len(is_long) - step, 0)] & is_long[step:]  # Doubles the length required.
    counts = is_long.sum(axis=0)
    return np.asarray(find_runs(counts > 0.02 * counts.max()).mean(axis=1))


def _iterate_lattices(ys: Floats, xs: Floats, thickness: float) -> Iterator[tuple[Floats, Floats]]:
    """Yield evenly spaced row and column edges that include the lines `ys` and `xs`, the coarsest first."""
    width, height = xs[-1] - xs[0], ys[-1] - ys[0]
    # Cells may be oblong if every line has a wall. Otherwise, as among rooms, they are taken to be square.
    column_counts = range(len(xs) - 1, int(width / max(thickness + 2, _MIN_THIN_PITCH)) + 1)
    shapes = [
        (len(ys) - 1, len(xs) - 1),
        *((round(count * height / width), count) for count in column_counts),
    ]
    for row_count, column_count in shapes:
        row_edges, column_edges = _fill_lattice(ys, row_count), _fill_lattice(xs, column_count)
        if row_edges is not None and column_edges is not None:
            yield row_edges, column_edges


def _fill_lattice(lines: Floats, cell_count: int) -> Floats | None:
    """Return the edges of `cell_count` equal cells, or None unless each of `lines` is a different one of them."""
    pitch = (lines[-1] - lines[0]) / max(cell_count, 1)
    positions = (lines - lines[0]) / pitch
    indices = np.rint(positions)
    is_aligned = (
        np.abs(positions - indices).max() <= min(max(0.1, 1.2 / pitch), 0.3) and np.diff(indices).all()
    )
    return (
        np.interp(np.arange(cell_count + 1), indices, lines)
        if is_aligned and pitch >= _MIN_THIN_PITCH
        else None
    )


def _read_segments(
    walls: BoolArray,
    marks: BoolArray,
    row_edges: Floats,
    column_edges: Floats,
    thickness: float,
    margin: float,
) -> BoolArray | None:
    """Return whether each row has a wall on each of `column_edges`, or None if a wall is partial.

    Walls are `thickness` pixels wide. Pixels within `margin` of `row_edges` are ignored.
    """
    offsets = (-1, 0, 1) if np.diff(column_edges).min() - thickness > 4 else (0,)
    columns = [(column_edges + offset).astype(np.int64).clip(0, walls.shape[1] - 1) for offset in offsets]
    is_wall, is_mark = (np.any([mask[:, column] for column in columns], axis=0) for mask in (walls, marks))
    middles = _find_middle_pixels(row_edges)
    starts = np.minimum(np.ceil(row_edges[:-1] + margin).astype(np.int64), middles)
    ends = np.maximum((row_edges[1:] - margin).astype(np.int64), middles + 1)
    counts = (np.pad(mask.cumsum(axis=0), ((1, 0), (0, 0))) for mask in (is_wall, ~is_wall & ~is_mark))
    has_wall, has_gap = (count[ends] > count[starts] for count in counts)
    is_partial = has_wall & has_gap
    if is_partial[:, 1:-1].any() or (is_partial.any() and np.diff(row_edges).min() < _MIN_ARROW_PITCH):
        return None
    return np.asarray(has_wall & ~is_partial)  # An arrow may point through an opening in the outer wall.
