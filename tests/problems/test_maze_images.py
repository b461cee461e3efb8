"""Mazes as images: each way of drawing a generated maze reads back as the same walls, start and goal."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from app.formats.text import FileParseError
from app.problems.maze import Maze
from app.problems.maze.generate import generate_maze
from app.problems.maze.shortest_path import find_shortest_path

ROWS, COLUMNS = 9, 14


def generate_floor(seed, style="winding", has_openings=True, rows=ROWS, columns=COLUMNS):
    floor = generate_maze(style, rows, columns, seed).floor.copy()
    floor[0, 5] = floor[-1, -4] = has_openings
    return floor


def draw_blocks(floor, scale=1.0):
    image = Image.fromarray(floor).convert("RGB")
    return image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.NEAREST)


def draw_lines(floor, pitch=16, width=2, margin=20):
    size = [length // 2 * pitch + 2 * margin + 1 for length in floor.shape[::-1]]
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    for y, x in np.argwhere(~floor).tolist():
        if (y + x) % 2:
            ends = x // 2, y // 2, (x + 1) // 2, (y + 1) // 2
            draw.line([margin + pitch * end for end in ends], "black", width)
    return image


def resize_smoothly(image, factor):
    return image.resize((round(image.width * factor), round(image.height * factor)), Image.Resampling.LANCZOS)


def add_caption(image):
    image = ImageOps.expand(image, 30, "white")
    ImageDraw.Draw(image).text((40, 5), "14 by 9 orthogonal maze", "black", font_size=14)
    return image


def make_transparent(image):
    result = Image.new("RGBA", image.size, (0, 0, 0, 0))
    result.putalpha(ImageOps.invert(image.convert("L")))
    return result


def encode_image(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def import_layout(data, **options):
    return Maze(**Maze.read_file(data, "", options).problem).layout


BLOCK_ENCODERS = {
    "pixel per cell": lambda floor: encode_image(draw_blocks(floor)),
    "one bit": lambda floor: encode_image(Image.fromarray(floor), "BMP"),
    "16 bits": lambda floor: encode_image(Image.fromarray(floor.astype(np.uint16) * 60_000 + 300)),
    "scaled": lambda floor: encode_image(draw_blocks(floor, 10), "GIF"),
    "fractional scale": lambda floor: encode_image(draw_blocks(floor, 3.4)),
    "margin and caption": lambda floor: encode_image(add_caption(draw_blocks(floor, 12))),
    "blurred jpeg": lambda floor: encode_image(
        resize_smoothly(draw_blocks(floor, 10), 0.73), "JPEG", quality=50
    ),
    "inverted": lambda floor: encode_image(ImageOps.invert(draw_blocks(floor, 6))),
    "purple and yellow": lambda floor: encode_image(
        ImageOps.colorize(draw_blocks(floor, 8).convert("L"), "#440154", "#fde725")
    ),
}
LINE_ENCODERS = {
    "generator": lambda floor: encode_image(draw_lines(floor)),
    "hairlines without margin": lambda floor: encode_image(draw_lines(floor, 10, 1, 0)),
    "thick": lambda floor: encode_image(draw_lines(floor, 30, 8)),
    "caption": lambda floor: encode_image(add_caption(draw_lines(floor))),
    "transparent": lambda floor: encode_image(make_transparent(draw_lines(floor))),
    "anti-aliased": lambda floor: encode_image(resize_smoothly(draw_lines(floor, 40, 4), 0.33)),
    "jpeg": lambda floor: encode_image(resize_smoothly(draw_lines(floor), 1.37), "JPEG", quality=40),
    "inverted": lambda floor: encode_image(ImageOps.invert(draw_lines(floor)), "WEBP"),
}


@pytest.mark.parametrize("style", ["winding", "loops", "rooms"])
@pytest.mark.parametrize("encode", BLOCK_ENCODERS.values(), ids=BLOCK_ENCODERS)
def test_block_image_gives_tiles_and_openings(encode, style):
    floor = generate_floor(1, style)
    layout = import_layout(encode(floor))
    assert np.array_equal(layout.floor, floor)
    assert (layout.start, layout.goals) == ((0, 5), ((2 * ROWS, 2 * COLUMNS - 3),))


@pytest.mark.parametrize("style", ["winding", "loops", "rooms"])
@pytest.mark.parametrize("encode", LINE_ENCODERS.values(), ids=LINE_ENCODERS)
def test_line_image_gives_cells_and_openings(encode, style):
    layout = import_layout(encode(generate_floor(2, style)))
    assert layout.has_thin_walls
    expected = generate_floor(2, style, has_openings=False)
    expected[::2, ::2] = False  # Posts.
    assert np.array_equal(layout.floor, expected)
    assert (layout.start, layout.goals) == ((0, 2), ((ROWS - 1, COLUMNS - 2),))


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_green_and_red_marks_are_start_and_goal(format):
    floor = generate_floor(3, has_openings=False)
    image = draw_lines(floor)
    for (row, column), color in {(7, 3): "green", (1, 10): "red"}.items():
        ImageDraw.Draw(image).circle((28 + 16 * column, 28 + 16 * row), 5, color)
    layout = import_layout(encode_image(image, format))
    assert np.array_equal(layout.floor, floor)
    assert (layout.start, layout.goals) == ((7, 3), ((1, 10),))


def test_borderless_map_keeps_its_outer_cells_and_marked_pixels():
    floor = np.random.default_rng(1).random((20, 30)) > 0.25
    floor[3, 4] = floor[17, 22] = True
    image = draw_blocks(floor)
    image.putpixel((4, 3), (255, 0, 0))
    image.putpixel((22, 17), (0, 0, 255))
    for scale in (1, 7):
        layout = import_layout(encode_image(image.resize((30 * scale, 20 * scale), Image.Resampling.NEAREST)))
        assert np.array_equal(layout.floor, floor)
        assert (layout.start, layout.goals) == ((17, 22), ((3, 4),))


def test_drawn_route_is_floor():
    floor = generate_floor(4)
    image = draw_lines(floor)
    layout = import_layout(encode_image(image))
    cells = [layout.to_cell_index(layout.start)]
    for move in find_shortest_path(layout):
        cells.append(int(layout.neighbors[cells[-1], move]))
    points = [(28 + 16 * column, 28 + 16 * row) for row, column in map(layout.to_position, cells)]
    ImageDraw.Draw(image).line(points, "red", 3)
    solved = import_layout(encode_image(image))
    assert np.array_equal(solved.floor, layout.floor)
    assert (solved.start, solved.goals) == (layout.start, layout.goals)


def test_wall_color_can_be_chosen():
    floor = np.random.default_rng(2).random((20, 30)) > 0.3
    assert np.array_equal(import_layout(encode_image(draw_blocks(floor, 4)), walls="light").floor, ~floor)


@pytest.mark.parametrize(
    ("build_file", "message"),
    [
        (lambda: encode_image(Image.new("L", (40, 40))), "only one colour"),
        (lambda: encode_image(Image.new("1", (5000, 5000))), "at most 16,810,000 pixels, got 5,000 by 5,000"),
        (lambda: encode_image(draw_lines(generate_floor(1)))[:300], "damaged or cut short"),
        (
            lambda: encode_image(
                draw_lines(generate_floor(1)).rotate(7, Image.Resampling.BICUBIC, fillcolor="white")
            ),
            "No grid of cells fits",
        ),
    ],
    ids=["blank", "large", "truncated", "rotated"],
)
def test_unreadable_image_is_rejected(build_file, message):
    with pytest.raises(FileParseError, match=message):
        import_layout(build_file())
