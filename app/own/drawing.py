"""The shapes that a custom problem's `draw` function returns, validated for its view."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from app.core.arrays import Genomes
from app.core.problem import Json
from app.own.declarations import Definition
from app.own.evaluation import bind_arguments, decode_individuals
from app.own.loader import UserCode, UserCodeError, describe_result, sanitize_text

MAX_SHAPE_COUNT, MAX_POINT_COUNT = 2000, 20_000
_MAX_DRAWING_COUNT = 7  # The best individual, and a sample of the others.
_MAX_SAMPLE_POINT_COUNT = 3000  # A frame with this many points gets no further drawing.
_MAX_LABEL_LENGTH, _MAX_COORDINATE = 200, 1e15


def _convert_array(value: Any) -> Any:
    return value[: MAX_POINT_COUNT + 1].tolist() if isinstance(value, np.ndarray) and value.ndim else value


_Coordinate = Annotated[float, Field(ge=-_MAX_COORDINATE, le=_MAX_COORDINATE)]
_Point = Annotated[tuple[_Coordinate, _Coordinate], BeforeValidator(_convert_array)]
_Points = Annotated[
    list[_Point], Field(max_length=MAX_POINT_COUNT, fail_fast=True), BeforeValidator(_convert_array)
]
# The view resolves each name for the light and the dark theme.
_Color = Literal["black", "grey", "gray", "white", "blue", "orange", "green", "red", "purple", "yellow"]
_Scale = Annotated[float, Field(ge=0, le=100)]


class _Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    color: _Color | None = None
    opacity: float | None = Field(None, ge=0, le=1)


class _Markers(_Shape):
    kind: Literal["points"]
    points: _Points
    size: _Scale | None = None


class _Path(_Shape):
    kind: Literal["line", "polygon"]
    points: _Points
    width: _Scale | None = None


class _Label(_Shape):
    kind: Literal["label"]
    at: _Point
    text: Annotated[str, BeforeValidator(lambda text: sanitize_text(str(text)[:_MAX_LABEL_LENGTH]))]
    size: _Scale | None = None
    align: Literal["left", "center", "right"] | None = None


class _Viewport(_Shape):
    kind: Literal["viewport"]
    points: Annotated[tuple[_Point, _Point], BeforeValidator(_convert_array)]


_SHAPE = TypeAdapter[_Shape](Annotated[_Markers | _Path | _Label | _Viewport, Field(discriminator="kind")])


def draw_individuals(code: UserCode, definition: Definition, genomes: Genomes, arguments: Json) -> Json:
    """Return a frame's `drawings` of the first of `genomes` and of a sample of the others, or `draw_error`.

    `definition.draw` gets those of `arguments` that it names. Its errors are shown, and do not fail the run.
    """
    assert definition.draw is not None
    declaration, drawings, point_count = definition.declaration, [], 0
    rows = np.linspace(0, len(genomes) - 1, min(len(genomes), _MAX_DRAWING_COUNT)).round().astype(np.int64)
    try:
        for row, individual in zip(
            rows.tolist(), decode_individuals(declaration.genome, genomes[rows]), strict=True
        ):
            code.seed_generators(0)  # A generation looks the same each time that it is drawn.
            with code.wrap_user_errors():
                shapes = parse_shapes(
                    bind_arguments(definition.draw, arguments)(individual), declaration.kind
                )
            drawings.append({"row": row, "shapes": shapes})
            if (point_count := point_count + _count_points(shapes)) >= _MAX_SAMPLE_POINT_COUNT:
                break
    except UserCodeError as error:
        return {"drawings": drawings, "draw_error": str(error).splitlines()[0]}
    return {"drawings": drawings}


def parse_shapes(result: Any, kind: str) -> list[Json]:
    """Return the shapes in `result`, which the `draw` function of the problem `kind` returned, as JSON."""
    subject = f"The draw function of {kind}"
    if not isinstance(result, list | tuple):
        raise UserCodeError(
            f"{subject} must return a list of shapes, but returned {describe_result(result)}."
        )
    if len(result) > MAX_SHAPE_COUNT:
        raise UserCodeError(f"{subject} may return {MAX_SHAPE_COUNT:,} shapes, but returned {len(result):,}.")
    shapes, point_count = [], 0
    for index, raw_shape in enumerate(result):
        try:
            shapes.append(_SHAPE.validate_python(raw_shape).model_dump(exclude_none=True))
        except ValidationError as error:
            first_error = error.errors()[0]
            field = "".join(
                f"[{part!r}]" for part in first_error["loc"][1:]
            )  # It starts with the shape's kind.
            cause = f"{subject} returned an invalid shapes[{index}]{field}: {first_error['msg']}"[:300]
            raise UserCodeError(
                sanitize_text(f"{cause}, got {describe_result(first_error['input'])}.")
            ) from None
        if (point_count := point_count + _count_points(shapes[-1:])) > MAX_POINT_COUNT:
            raise UserCodeError(f"{subject} may return {MAX_POINT_COUNT:,} points, but returned more.")
    return shapes


def _count_points(shapes: list[Json]) -> int:
    return sum(len(shape["points"]) if "points" in shape else 1 for shape in shapes)
