"""Decoding of an image, and the classification of its pixels as wall, floor or coloured mark."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from app.core.arrays import BoolArray
from app.formats.text import FileParseError

MAX_PIXELS = 4100**2

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")
_MIN_CONTRAST, _MIN_MARK_DISTANCE = 60, 55  # Euclidean distances between RGB colours.
_BLOCK_PIXELS = 2**19  # Bounds the floating-point temporaries.

type Pixels = NDArray[np.uint8]
type Box = tuple[slice, slice]


@dataclass(frozen=True)
class Picture:
    colors: Pixels  # RGB, by row and column.
    lightness: Pixels  # From 0 at the darker of the two main colours to 255 at the lighter.
    marks: BoolArray  # Pixels that are no blend of the main colours.

    def find_walls(self, are_dark: bool, min_coverage: float = 0.5) -> BoolArray:
        """Return the mask of pixels that the wall colour covers by at least `min_coverage`."""
        coverage = 255 - self.lightness if are_dark else self.lightness
        return (coverage >= 255 * min_coverage) & ~self.marks


def read_picture(data: bytes) -> Picture:
    colors = _decode_image(data)
    dark, light = _find_main_colors(colors)
    axis, pixels = light - dark, colors.reshape(-1, 3)
    lightness, marks = np.empty(len(pixels), np.uint8), np.empty(len(pixels), np.bool_)
    for start in range(0, len(pixels), _BLOCK_PIXELS):
        block = slice(start, start + _BLOCK_PIXELS)
        offsets = pixels[block] - dark
        fractions = offsets @ axis / (axis @ axis)
        squared_distances = np.einsum("ij,ij->i", offsets, offsets) - fractions**2 * (axis @ axis)
        lightness[block], marks[block] = 255 * fractions.clip(0, 1), squared_distances > _MIN_MARK_DISTANCE**2
    return Picture(colors, lightness.reshape(colors.shape[:2]), marks.reshape(colors.shape[:2]))


def _decode_image(data: bytes) -> Pixels:
    limit_message = f"An image may have at most {MAX_PIXELS:,} pixels"
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as file:
            if file.width * file.height > MAX_PIXELS:
                raise FileParseError(f"{limit_message}, got {file.width:,} by {file.height:,}")
            image = ImageOps.exif_transpose(file)
    except FileParseError:
        raise
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise FileParseError(limit_message) from None
    except Exception as error:  # Pillow's decoders raise many types for a corrupt file.
        raise FileParseError("This image is damaged or cut short") from error
    if image.mode.startswith(("I", "F")):  # Pillow clips deep greys instead of scaling them.
        values = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        image = Image.fromarray((values / (values.max() or 1) * 255).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        histogram = image.convert("L").histogram(image.getchannel("A"))
        background = Image.new("RGB", image.size, "white" if sum(histogram[:200]) else "black")
        background.paste(image, mask=image)
        image = background
    return np.asarray(image.convert("RGB"))


def _find_main_colors(colors: Pixels) -> list[NDArray[np.float32]]:
    """Return the most common of `colors` and its main contrast, the darker first."""
    pixels = colors.reshape(-1, 3)
    if len(pixels) > _BLOCK_PIXELS:  # A regular stride could miss every wall.
        pixels = pixels[np.random.default_rng(0).integers(len(pixels), size=_BLOCK_PIXELS)]
    bins = (pixels // 32).astype(np.int64) @ (64, 8, 1)
    counts = np.bincount(bins)
    means = np.stack([np.bincount(bins, channel) / counts.clip(1) for channel in pixels.T], axis=1)
    distances = np.linalg.norm(means - means[counts.argmax()], axis=1)
    scores = counts * distances**2 * (distances >= _MIN_CONTRAST)  # Edges blend into many weak colours.
    if not scores.any():
        raise FileParseError("This image has only one colour, so it shows no walls")
    main_colors = means[[counts.argmax(), scores.argmax()]].astype(np.float32)
    return sorted(main_colors, key=lambda color: float(color @ (0.3, 0.59, 0.11)))


def find_frame(walls: BoolArray) -> Box | None:
    """Return the box whose sides are the outer walls, or None. Captions and axis ticks lie outside it."""
    spans = []
    for counts in (walls.sum(axis=1), walls.sum(axis=0)):
        lines = np.flatnonzero(counts >= 0.45 * counts.max())
        spans.append(slice(int(lines[0]), int(lines[-1]) + 1))
    rows, columns = spans
    has_sides = all(side.mean() >= 0.45 for side in get_sides(walls[rows, columns]))
    return (
        (rows, columns)
        if has_sides and measure_thickness(walls) * 2 < min(walls[rows, columns].shape)
        else None
    )


def get_sides(mask: BoolArray) -> tuple[BoolArray, ...]:
    """Return the top, left, right and bottom edges of `mask`."""
    return mask[0], mask[:, 0], mask[:, -1], mask[-1]


def find_runs(mask: BoolArray) -> NDArray[np.intp]:
    """Return the start and end of each run of true values in the one-dimensional `mask`."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def measure_thickness(mask: BoolArray) -> float:
    """Return the typical width of the strokes in `mask`: the lower quartile of its run lengths."""
    lines = (line for view in (mask, mask.T) for line in view[:: len(view) // 101 + 1])
    lengths = np.concatenate([np.diff(find_runs(line)).ravel() for line in lines])
    return float(np.quantile(lengths, 0.25)) if len(lengths) else 0.0


def has_dark_walls(picture: Picture) -> bool:
    """Return False only if the light colour alone has a frame with openings, or is drawn in thin lines."""
    dark, light = picture.find_walls(are_dark=True), picture.find_walls(are_dark=False)
    dark_gaps, light_gaps = _count_frame_gaps(dark), _count_frame_gaps(light)
    if dark_gaps in (1, 2) or light_gaps is None:
        return True
    if dark_gaps != 0:
        return light_gaps not in (1, 2)
    return light_gaps > 2 or measure_thickness(light) > 0.6 * measure_thickness(dark)


def _count_frame_gaps(walls: BoolArray) -> int | None:
    """Return the number of gaps in the frame of `walls`, except for notched corners, or None if it has none."""
    if (frame := find_frame(walls)) is None:
        return None
    return sum(max(len(find_runs(side)) - 1, 0) for side in get_sides(walls[frame]))
