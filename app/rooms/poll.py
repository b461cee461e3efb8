"""Poll questions and their answers."""

import hashlib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from pydantic import BeforeValidator

from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.rooms.activities import Activity, ActivityKind

MAX_OPTION_COUNT = 32


class Option(ConfigModel):
    help_text = "One thing to vote for. Text alone stands for a label."
    label: str = define_setting(..., "Label", "What the button says.", min_length=1, max_length=300)
    picture: str = define_setting(
        "", "Picture", "Text that a page can draw, such as a genome.", max_length=4000
    )


def _coerce_option(option: object) -> object:
    return {"label": option} if isinstance(option, str) else option


class Question(ConfigModel):
    help_text = "What to ask. The same question asked again in a room keeps its answers."
    question: str = define_setting(..., "Question", "Plain text.", min_length=1, max_length=1000)
    options: list[Annotated[Option, BeforeValidator(_coerce_option)]] = define_setting(
        ..., "Options", "What to choose from.", min_length=2, max_length=MAX_OPTION_COUNT
    )
    picks: int = define_setting(
        1, "Picks", "How many options one guest may choose.", ge=1, le=MAX_OPTION_COUNT
    )
    key: str = define_setting("", "Key", "Another key asks the same question afresh.", max_length=200)
    run: str | None = define_setting(
        None, "Run", "The poll ends when this run is no longer displayed.", max_length=100
    )


@dataclass
class Poll:
    question: Question
    correct_options: list[int] | None = None  # None until the poll is revealed; may then be empty.
    answers: dict[str, list[int]] = field(default_factory=dict)  # By guest.

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.question.model_dump_json().encode()).hexdigest()[:16]

    def validate_options(self, options: list[int], field_name: str) -> list[int]:
        """Return the indices `options` sorted and deduplicated. An out-of-range error names `field_name`."""
        count = len(self.question.options)
        if not all(0 <= option < count for option in options):
            raise FieldValidationError(
                field_name, f"{field_name} must hold option indices from 0 to {count - 1}, got {options}"
            )
        return sorted(set(options))

    def to_json(self, *, is_presenter: bool) -> Json:
        """Serialize the poll. Unless `is_presenter`, the tally is omitted until the reveal."""
        is_revealed = self.correct_options is not None
        question_json = self.question.model_dump(exclude={"key", "run"})
        result = question_json | {"id": self.id, "revealed": is_revealed, "right": self.correct_options or []}
        if is_presenter or is_revealed:
            result |= count_votes(self.answers.values(), len(self.question.options))
        return result

    def to_activity(self, kind: ActivityKind = "poll", title: str = "") -> Activity:
        definition = self.question.model_dump(include={"question", "options"}) | {"title": title}
        return Activity(self.id, kind, definition, self.correct_options)


def count_votes(answers: Collection[list[int]], option_count: int) -> Json:
    """Return the `tally` of each of `option_count` options, and the number of nonempty `answers`."""
    votes = Counter(option for picks in answers for option in picks)
    return {"tally": [votes[option] for option in range(option_count)], "answers": sum(map(bool, answers))}
