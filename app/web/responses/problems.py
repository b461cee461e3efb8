"""Responses about problems."""

from typing import NotRequired

from app.core.problem import Goal
from app.web.responses import Json, Number, ResponseModel
from app.web.responses.scenes import Frame, Scene


class Preset(ResponseModel):
    """A named config for a problem. `problem` holds the parameters that it sets."""

    name: str
    title: str
    description: str
    problem: Json
    config: Json


class ProblemDescription(ResponseModel):
    """A kind of problem. `showcase` is the gallery's config, and `schema` describes the parameters.

    `algorithms` has the title of each built-in algorithm that can run the showcase, by kind.
    """

    kind: str
    title: str
    description: str
    group: str
    featured: bool
    keywords: str
    algorithms: dict[str, str]
    goal: Goal
    relative: bool
    presets: list[Preset]
    experiment_preset: str
    showcase: Json
    schema: Json


class Poster(ResponseModel):
    """The gallery's picture of a problem. `frame` is null for a custom problem that the user has not run."""

    scene: Scene
    frame: Frame | None


class Preview(ResponseModel):
    """A resolved RunConfig, and its scene."""

    config: Json
    scene: Scene


class GenomeValues(ResponseModel):
    """The value of each genome. For relative values, `yardstick` names the baseline."""

    values: list[Number]
    violations: NotRequired[list[Number]]
    objectives: NotRequired[list[list[Number]]]
    yardstick: NotRequired[str]
