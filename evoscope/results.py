"""The result of a run, whether this process or a server computed it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from evoscope._extras import require_extra
from evoscope._requests import Json
from evoscope.archive import Archive

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_INTEGER_COLUMNS = ("generation", "evaluations", "undefined")


@dataclass(frozen=True, eq=False)
class Best:
    """The best individual of a run.

    Attributes:
        value: Its objective value, or NaN if that is undefined.
        text: The value, formatted with its unit.
        generation: The generation in which it appeared.
        feasible: Whether it satisfies every constraint.
        genome: Its genes. Empty in a `Frame`.
        solution: The genome as the problem decodes it. Empty in a `Frame`.
    """

    value: float
    text: str
    generation: int
    feasible: bool
    genome: NDArray[Any]
    solution: Any

    @classmethod
    def from_json(cls, best: Json) -> Self:
        """Convert `best`, as the REST API gives it."""
        genes = best.get("genome", [])
        is_numeric = all(isinstance(gene, int | float) for gene in genes)  # A tree also has names.
        return cls(
            math.nan if best["value"] is None else best["value"],
            best["text"],
            best["generation"],
            best.get("feasible", True),
            np.array(genes, None if is_numeric else object),
            best.get("solution", {}),
        )


@dataclass(frozen=True, eq=False)
class Frame:
    """One generation of a run, as `Client.stream` yields it.

    Attributes:
        best: The best individual so far, without its genome.
        statistics: This generation's row of the history.
        picture: The data that the problem's view draws.
    """

    generation: int
    evaluations: int
    seconds: float
    best: Best
    statistics: dict[str, float | None]
    picture: Any = field(repr=False)

    @classmethod
    def from_json(cls, frame: Json) -> Self:
        """Convert `frame`, as the websocket gives it."""
        counts = frame["generation"], frame["evaluations"], frame["seconds"]
        statistics = frame["statistics"] | frame["metrics"]
        return cls(*counts, Best.from_json(frame["best"]), statistics, frame["picture"])


@dataclass(frozen=True, eq=False, repr=False)
class Front:
    """The feasible, non-dominated individuals of a run's last generation, in ascending order of their objectives.

    Attributes:
        objectives: A row for each, with a column for each objective.
        genomes: A row of genes for each.
        variables: A dict for each, if the problem has named variables. Otherwise it is empty.
        solutions: Each one decoded, like `best.solution`, for a symbolic regression. Otherwise it is empty.
        names: The objectives' names.
        goals: "min" or "max" for each objective.
        hypervolume: The volume that they dominate up to `reference_point`, or NaN if there are none.
    """

    objectives: NDArray[np.float64]
    genomes: NDArray[Any]
    variables: list[Json]
    solutions: list[Json]
    names: list[str]
    goals: list[str]
    hypervolume: float
    reference_point: NDArray[np.float64]

    @classmethod
    def from_json(cls, front: Json) -> Self:
        """Convert `front`, as the REST API gives it."""
        objective_count = len(front["names"])
        return cls(
            np.array(front["objectives"], np.float64).reshape(-1, objective_count),
            _stack_genomes(front["genomes"]),
            front.get("variables", []),
            front.get("solutions", []),
            front["names"],
            front["goals"],
            math.nan if front["hypervolume"] is None else front["hypervolume"],
            np.array(front["reference_point"] or [math.nan] * objective_count, np.float64),
        )

    def to_dataframe(self) -> DataFrame:
        """Return a pandas table with a row for each individual: its objectives, and then its variables or genes."""
        from app.analysis.front import tabulate_front

        with require_extra("analysis"):
            from pandas import DataFrame
        header, *rows = tabulate_front(vars(self))
        return DataFrame(rows, columns=header)

    def __len__(self) -> int:
        return len(self.objectives)

    def __repr__(self) -> str:
        volume = "" if math.isnan(self.hypervolume) else f": hypervolume {self.hypervolume:.6g}"
        return f"<Front of size {len(self):,} in {', '.join(self.names)}{volume}>"


def _stack_genomes(genomes: list[list[Any]]) -> NDArray[Any]:
    """Return `genomes` as a matrix or, if they are trees, as a vector of lists."""
    is_numeric = not any(isinstance(gene, str) for genes in genomes for gene in genes[:1])
    return (
        np.array(genomes) if is_numeric and len(set(map(len, genomes))) <= 1 else np.fromiter(genomes, object)
    )


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A run that has stopped.

    Attributes:
        best: The best individual. With several objectives it is a compromise, and its value is the hypervolume.
        front: The Pareto front, or None if the problem has one objective. A regression's is of error against size.
        archive: The elites of MAP-Elites, or None for another algorithm.
        history: An array for each statistic and metric, with an entry for each generation.
        status: "finished", "cancelled" (also by Ctrl-C) or "paused".
        stop_reason: The stop criterion that was met, "interrupted" after Ctrl-C, or None.
        generation: The last generation.
        seconds: The computing time, without compilation.
        config: Every setting, with defaults resolved. `solve(**result.config)` repeats the run.
        engine: The versions and the processor that computed it.
        url: Its page, if a server computed it.
    """

    best: Best
    history: dict[str, NDArray[Any]]
    status: str
    stop_reason: str | None
    generation: int
    evaluations: int
    seconds: float
    title: str
    config: Json
    engine: Json
    url: str | None
    front: Front | None
    archive: Archive | None

    @classmethod
    def from_json(
        cls,
        run: Json,
        history: Mapping[str, Any],
        front: Json | None,
        archive: Json | None,
        url: str | None = None,
    ) -> Self:
        """Convert `run`, its `history` columns, `front` and `archive`, as the REST API gives them. `url` is its page."""
        columns = {
            name: np.array(column, np.int64 if name in _INTEGER_COLUMNS else np.float64)
            for name, column in history.items()
        }
        names = "status", "stop_reason", "generation", "evaluations", "seconds", "config", "engine"
        return cls(
            Best.from_json(run["best"]),
            columns,
            title=run["name"] or run["title"],
            url=url,
            front=None if front is None else Front.from_json(front),
            archive=None if archive is None else Archive.from_json(archive),
            **{name: run[name] for name in names},
        )

    @property
    def seed(self) -> int:
        """The run's seed, which was drawn at random unless it was given."""
        return int(self.config["seed"])

    def export(self, path: str | PathLike[str]) -> None:
        """Write the best solution to `path`, whose extension is one of the problem's export formats."""
        # Imported here, since a client of a server otherwise loads no engine.
        from app.engine.problem_files import export_local_file
        from evoscope._environment import translate_validation_errors

        with translate_validation_errors():
            best = {"genome": self.best.genome.tolist(), "solution": self.best.solution}
            export_local_file(self.config["problem"], best, Path(path))

    def to_dataframe(self) -> DataFrame:
        """Return `history` as a pandas table, with a row for each generation."""
        with require_extra("analysis"):
            from pandas import DataFrame
        return DataFrame(self.history)

    def plot(self, *columns: str, x: str = "generation", ax: Axes | None = None, log: bool = False) -> Axes:
        """Plot `columns` of the history against the column `x`, and return the Matplotlib axes.

        The default columns are the best value so far and the population's mean. `ax` is the axes to draw on,
        and `log` makes the vertical axis logarithmic.
        """
        with require_extra("analysis"):
            from evoscope._plots import plot_history
        return plot_history(self.history, self.title, columns, x, ax, log)

    def __repr__(self) -> str:
        feasibility = "" if self.best.feasible else " (infeasible)"
        outcome = f"best {self.best.text}{feasibility}"
        if self.front is not None and not self.front.solutions:
            outcome = f"a front of size {len(self.front):,}, hypervolume {self.front.hypervolume:.6g}"
        return (
            f"<Result of {self.title}: {outcome}; "
            f"stopped at generation {self.generation:,}, after {self.evaluations:,} evaluations; "
            f"stop_reason={self.stop_reason!r}, seed={self.seed}>"
        )
