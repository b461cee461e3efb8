"""The config of a run: the one model behind validation, OpenAPI and the browser's form."""

from app.config.edits import Change, Phase
from app.config.fields import AnyProblem, Name, Pace, Seed
from app.config.layers import list_compatible_algorithms, merge_settings
from app.config.run import RunConfig

__all__ = [
    "AnyProblem",
    "Change",
    "Name",
    "Pace",
    "Phase",
    "RunConfig",
    "Seed",
    "list_compatible_algorithms",
    "merge_settings",
]
