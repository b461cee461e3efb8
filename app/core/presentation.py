"""The data that a problem gives to the gallery and to its view."""

from abc import abstractmethod
from typing import Any, ClassVar

from app.core.action import ProblemAction
from app.core.arrays import Floats, Genes, Genomes
from app.core.component import ConfigModel
from app.core.population import Population
from app.core.state import State


class Presentation(ConfigModel):
    group: ClassVar[str]
    rank: ClassVar[int] = 100  # Its position within the group.
    is_featured: ClassVar[bool] = False  # The gallery shows it before the problems that are not.
    keywords: ClassVar[str] = ""  # Comma-separated textbook terms, for the gallery's search.
    gallery_preset: ClassVar[str]  # The preset that the gallery opens.
    # The preset that a new experiment starts from, if the first solves the default problem at once.
    experiment_preset: ClassVar[str | None] = None
    poster_seconds: ClassVar[float] = 6  # The playback time that the poster shows, before convergence.
    actions: ClassVar[dict[str, type[ProblemAction]]] = {}  # Further REST operations, by name.
    keeps_front: ClassVar[bool] = False  # It has one objective, and a front for `describe_front`.
    supports_race: ClassVar[bool] = False  # A room's guests can draw a solution by hand in its view.
    # Settings that can hold megabytes and that the view does not read. Only a run's owner is sent their content.
    table_fields: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def decode_solution(self, genes: Genes) -> dict[str, Any]:
        """Return the decoded `genes`, for `best.solution`."""

    def decode_variables(self, genomes: Genomes) -> list[dict[str, Any]] | None:
        """Return the values by name of each of `genomes`, or None if the problem has no named variables."""
        return None

    @abstractmethod
    def build_scene_data(self) -> dict[str, Any]:
        """Return the view's constant data. The web process calls this, so it runs no kernel."""

    @abstractmethod
    def build_frame_data(self, state: State) -> dict[str, Any]:
        """Return the view's data for `state`, bounded in size however large the population is."""

    def observe_population(self, population: Population) -> Floats | None:
        """Return a row for `state.observation_log`, if the view shows a history of `population`."""
        return None

    def observe_state(self, state: State) -> Floats | None:
        """Return the row of `state` for its log. Override this if the row needs more than the population."""
        return self.observe_population(state.population)

    def describe_front(self, state: State) -> dict[str, Any]:
        """Return the `names`, `goals`, `objectives`, `genomes` and `solutions` of the front kept in `state`."""
        raise NotImplementedError

    def get_data_defaults(self) -> dict[str, Any]:
        """Return the defaults that follow from the user's data, where they differ from the schema's."""
        return {}

    def get_reference_values(self) -> dict[str, float]:
        """Return the values to mark on the fitness curve, by label."""
        return {}
