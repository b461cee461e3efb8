"""The content that a presenter's page sends to its room's guests."""

from typing import Annotated, Self

import orjson
from pydantic import BaseModel, Field, field_validator, model_validator

from app.core.component import ConfigModel, define_setting
from app.core.problem import Json
from app.rooms.poll import MAX_OPTION_COUNT, Poll, Question

_MAX_FIGURE_BYTES = 256 * 1024

ShortText = Annotated[str, Field(max_length=200)]


class DisplayedStep(ConfigModel):
    help_text = "A lesson's step, whose text the server renders for guests."
    lesson: str = define_setting(..., "Lesson", "Its name in the URL.", max_length=300)
    number: int = define_setting(..., "Number", "The step's number, from 1.", ge=1, le=10**6)
    outputs: list[Annotated[str, Field(max_length=5000)]] | None = define_setting(
        None, "Outputs", "The text of each expression in the reveal. Null before the reveal.", max_length=1000
    )
    remark: str = define_setting("", "Remark", "A warning about the reveal.", max_length=500)


class DisplayState(BaseModel, extra="forbid", frozen=True):  # `ConfigModel` reserves the name `title`.
    """The content displayed on guests' devices."""

    run: str | None = define_setting(None, "Run", "The id of one of the presenter's runs.", max_length=100)
    generation: int | None = define_setting(
        None, "Generation", "An earlier one to show in place of the newest.", ge=0, lt=2**53
    )
    title: str = define_setting("", "Title", "Plain text.", max_length=200)
    caption: str = define_setting("", "Caption", "Plain text.", max_length=5000)
    rival: str | None = define_setting(
        None, "Rival", "The id of a second run, to compare with.", max_length=100
    )
    labels: list[ShortText] = define_setting(
        [], "Labels", "What to call the rival and the run.", max_length=2
    )
    figure: Json | None = define_setting(None, "Figure", "What a lesson's page needs to draw its figure.")
    step: DisplayedStep | None = define_setting(None, "Step", "A lesson's step, in place of the caption.")
    poll: Question | None = define_setting(None, "Poll", "The page's own poll, such as a prediction.")
    right: list[int] | None = define_setting(
        None,
        "Right",
        "The right options of that poll. Null until it is revealed.",
        max_length=MAX_OPTION_COUNT,
    )
    page: str = define_setting("", "Page", "An id of the page that sends this.", max_length=100)

    @field_validator("figure")
    @classmethod
    def _validate_figure_size(cls, figure: Json | None) -> Json | None:
        try:
            size = len(orjson.dumps(figure))
        except TypeError as error:
            raise ValueError(str(error)) from None
        if size > _MAX_FIGURE_BYTES:
            raise ValueError(f"figure must be at most {_MAX_FIGURE_BYTES:,} bytes of JSON, got {size:,}")
        return figure

    @model_validator(mode="after")
    def _validate_correct_options(self) -> Self:
        if self.poll and self.right:
            Poll(self.poll).validate_options(self.right, "right")
        return self

    @property
    def step_key(self) -> tuple[str, int] | None:
        return (self.step.lesson, self.step.number) if self.step else None
