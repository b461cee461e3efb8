"""The model of a step's `scene` block: its runs or figure, its question and its claim."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from app.config import RunConfig, merge_settings
from app.core.component import ConfigModel
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Json
from app.engine.metrics import describe_metrics
from app.lessons.figures import Figure

OPTION_LETTERS = "ABCDEF"
_DEFAULTS = {"seed": 1, "pace": 10}

CurveSeries = Literal["best_ever", "best", "mean", "worst", "diversity"]


class Scene(ConfigModel):
    run: Json | None = None
    compare: Annotated[dict[str, Json], Field(min_length=2, max_length=2)] | None = None
    figure: Figure | None = None
    controls: list[str] = Field([], max_length=4)
    curve: list[CurveSeries] = Field(["best_ever"], max_length=5)
    metric: str | None = None  # The name of a metric to draw against the right axis.
    axis: Literal["generations", "evaluations"] = "generations"
    log: bool = False
    stack: bool = False
    question: str | None = None
    options: list[str] = Field([], max_length=len(OPTION_LETTERS))
    answer: int | str | None = None  # An option's number on screen, from 1, or its letter.
    claim: str | None = None

    @cached_property
    def raw_configs(self) -> dict[str, Json]:
        """The config of each run by label, as the browser posts it."""
        variants = self.compare or ({} if self.run is None else {"": {}})
        return {
            label: merge_settings(_DEFAULTS | (self.run or {}), overrides)
            for label, overrides in variants.items()
        }

    @cached_property
    def configs(self) -> list[RunConfig]:
        configs = []
        for label, raw_config in self.raw_configs.items():
            with prefix_field_path(f"compare.{label}" if self.compare else "run"):
                configs.append(RunConfig.model_validate(raw_config))
            if self.metric and self.metric not in (
                names := [each["name"] for each in describe_metrics(configs[-1])]
            ):
                raise FieldValidationError(
                    "metric", f"must be one of this run's metrics {names}, got {self.metric!r}"
                )
        return configs

    @property
    def _option_indices(self) -> dict[str, int]:
        return {
            name: index
            for index in range(len(self.options))
            for name in (str(index + 1), OPTION_LETTERS[index])
        }

    def to_json(self) -> Json:
        runs = [{"label": label, "config": raw_config} for label, raw_config in self.raw_configs.items()]
        answer = None if self.answer is None else self._option_indices[str(self.answer).upper()]
        return self.model_dump(exclude={"run", "compare", "claim"}) | {"runs": runs, "answer": answer}

    @model_validator(mode="after")
    def _check_question(self) -> Self:
        if (self.question or self.options) and not (self.question and len(self.options) >= 2):
            raise FieldValidationError("options", "A prediction needs a question and at least two options")
        if self.answer is not None and str(self.answer).upper() not in self._option_indices:
            numbers = ", ".join(filter(str.isdigit, self._option_indices))
            raise FieldValidationError(
                "answer",
                f"must be the number of an option ({numbers or 'there is none'}), got {self.answer}",
            )
        return self

    @model_validator(mode="after")
    def _check_runs(self) -> Self:
        settings = self.configs[-1].to_json() if self.configs else {}
        if self.figure and len(self.configs) != (self.figure.kind == "walk"):
            raise FieldValidationError("figure", "A walk needs one run, and any other figure none")
        if (
            self.figure
            and self.figure.kind == "by_hand"
            and not (self.figure.model_extra or {}).get("problem")
        ):
            raise FieldValidationError("figure", "A worked example needs a problem to evaluate its genomes")
        for index, control in enumerate(self.controls):
            path = control.split(".")
            is_setting = (
                get_by_path(settings, path) is not None
                and path[0] in ("problem", "algorithm", "stop")
                and len(path) > 1
            )
            if not is_setting and not (control == "picture" and settings):
                raise FieldValidationError(
                    f"controls.{index}",
                    f"The run has no setting “{control}”. Name one in use, like algorithm.population",
                )
        return self


def get_by_path(node: Any, path: list[str]) -> Any:
    for name in path:
        node = node.get(name) if isinstance(node, dict) else None
    return node
