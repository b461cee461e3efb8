"""An operation that one problem adds to the REST API."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from app.core.component import ConfigModel


class ProblemAction(ConfigModel):
    """The body of `POST /api/problems/{kind}/{name}`, where `name` is its key in `Problem.actions`."""

    response_model: ClassVar[type]  # A `TypedDict` that describes the result of `run`.

    @abstractmethod
    def run(self) -> Mapping[str, Any]:
        """Return the response. A worker calls this, so it may run kernels."""
