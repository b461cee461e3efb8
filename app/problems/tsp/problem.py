"""The travelling salesperson problem: settings, frame data, import and export."""

from functools import cached_property
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.problem import Goal, Json, Measure, Objective, Problem
from app.core.random import RngState, draw_seeds
from app.core.state import State
from app.core.stop import StopCriteria
from app.formats.protocols import FileExporter, FileImporter
from app.formats.text import ImportResult, format_csv
from app.operators.tours.nearest_neighbor import build_nearest_neighbor_tours
from app.problems.tsp import frame_encoding, layouts, missing_roads, tsplib
from app.problems.tsp.file_import import IMPORT_OPTIONS, read_cities
from app.problems.tsp.legs import measure_legs
from app.problems.tsp.limits import MAX_CITIES, MAX_COORDINATE, MAX_MATRIX_CITIES, MAX_NAME_LENGTH
from app.problems.tsp.places import MAP_TITLES, load_map
from app.problems.tsp.presets import PRESETS, SHOWCASE_PRESET
from app.representations.cities import Cities, compute_tour_lengths
from app.representations.tour import Tour

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Distances = Annotated[list[Coordinate | None], Field(max_length=MAX_MATRIX_CITIES, fail_fast=True)]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]


_WHEN_BUILT_IN = {"points": [None], "matrix": [None]}
_GEOGRAPHIC_METRICS = ("geo", "great_circle")


class Tsp(Problem, FileImporter, FileExporter):
    title = "Travelling salesperson"
    help_text = "Find the shortest round trip that visits every city once."
    group = "Routes"
    rank = 1
    kind: Literal["tsp"] = "tsp"
    layout: Literal["random", "circle", "grid", "clusters", "europe", "usa", "world"] = define_setting(
        "random",
        "Map",
        "Where the cities lie, unless you give points or a matrix.",
        basic=True,
        labels=MAP_TITLES,
        when=_WHEN_BUILT_IN,
    )
    cities: int = define_setting(
        60,
        "Cities",
        "How many cities to generate.",
        ge=3,
        le=MAX_CITIES,
        basic=True,
        when=_WHEN_BUILT_IN | {"layout": ["random", "circle", "grid", "clusters"]},
    )
    seed: int = define_setting(
        1,
        "Map seed",
        "Another seed gives another map.",
        ge=0,
        lt=2**53,
        when=_WHEN_BUILT_IN | {"layout": ["random", "clusters"]},
    )
    points: Annotated[list[tuple[Coordinate, Coordinate]], Field(fail_fast=True)] | None = define_setting(
        None,
        "Points",
        "Each city's x and y, or latitude and longitude. Beside a matrix they are only for drawing.",
        min_length=3,
        max_length=MAX_CITIES,
        widget="none",
    )
    metric: Literal["euclidean", "great_circle", "euc_2d", "ceil_2d", "att", "geo"] = define_setting(
        "euclidean",
        "Metric",
        "How points are measured: unrounded, in kilometres on the globe, or by one of TSPLIB's rules.",
        widget="none",
    )
    matrix: list[Distances] | None = define_setting(
        None,
        "Matrix",
        "Row a, column b is the way from a to b. null is a missing road. The diagonal is ignored.",
        min_length=3,
        max_length=MAX_MATRIX_CITIES,
        widget="none",
    )
    names: Annotated[list[Name], Field(fail_fast=True)] | None = define_setting(
        None, "Names", "A name for each city.", max_length=MAX_CITIES, widget="none"
    )
    optimum: float | None = define_setting(
        None, "Optimum", "The shortest tour's length, if you know it. The picture shows the gap to it.", gt=0
    )

    presets = PRESETS
    is_featured = True
    keywords = (
        "TSP, travelling salesman, traveling salesman, permutation, combinatorial optimisation, "
        "TSPLIB, 2-opt, EAX, PMX, order crossover"
    )
    gallery_preset = SHOWCASE_PRESET
    poster_seconds = 12
    supports_race = True
    imports = "TSPLIB files, and tables of cities or distances as CSV, text, JSON or Excel"
    import_options = IMPORT_OPTIONS
    exports: ClassVar[dict[str, str]] = {"tour": "Best tour, for TSPLIB", "csv": "Best tour, as a table"}

    @model_validator(mode="after")
    def _check_cities(self) -> Self:
        for index, row in enumerate(self.matrix or ()):
            if len(row) != self._city_count:
                raise FieldValidationError(
                    f"matrix.{index}",
                    f"Each matrix row must have {self._city_count} distances, got {len(row)}",
                )
        for field, values in (("points", self.points), ("names", self.names)):
            if values is not None and len(values) != self._city_count:
                raise FieldValidationError(
                    field, f"There are {self._city_count:,} cities, but {len(values):,} {field}"
                )
        if self.metric != "euclidean" and (self.matrix or not self.points):
            raise FieldValidationError(
                "metric", f"metric '{self.metric}' requires points and no matrix; otherwise omit it"
            )
        for index, (latitude, longitude) in enumerate(
            self._city_points if self.metric == "great_circle" else ()
        ):
            if abs(latitude) > 90 or abs(longitude) > 360:
                raise FieldValidationError(
                    f"points.{index}",
                    f"Expected a latitude within ±90 and a longitude within ±360, got ({latitude:g}, {longitude:g})",
                )
        return self

    @property
    def _active_layout(self) -> str | None:
        return None if self.points or self.matrix else self.layout

    @property
    def _effective_metric(self) -> Literal["euclidean", "great_circle", "euc_2d", "ceil_2d", "att", "geo"]:
        return "great_circle" if self._active_layout in MAP_TITLES else self.metric

    @property
    def _city_count(self) -> int:
        return len(self.matrix or self._city_points)

    @property
    def _city_names(self) -> list[str] | None:
        return self.names or (load_map(self.layout)[0] if self._active_layout in MAP_TITLES else None)

    @cached_property
    def _city_points(self) -> layouts.Points:
        """The city coordinates, or [] if only `matrix` is set."""
        if self._active_layout in MAP_TITLES:
            return load_map(self.layout)[1]
        return (
            layouts.generate_cities(self.layout, self.cities, self.seed)
            if self._active_layout
            else self.points or []
        )

    @property
    def _known_optimum(self) -> float | None:
        return self.optimum or layouts.compute_known_optimum(self._active_layout or "", self.cities)

    @cached_property
    def _road_lengths(self) -> Floats:
        """`matrix` with a zero diagonal and NaN for a missing road. Empty if the cities are points."""
        lengths = np.array(self.matrix or [[]], np.float64)
        np.fill_diagonal(lengths, 0)
        return lengths

    @cached_property
    def _missing_road_penalty(self) -> float:
        """The length that the search gives to a missing road, or 0 if there is none."""
        return missing_roads.compute_penalty(self._road_lengths) if np.isnan(self._road_lengths).any() else 0

    @cached_property
    def genome(self) -> Tour:
        if self.matrix:
            lengths = np.nan_to_num(self._road_lengths, nan=self._missing_road_penalty)
            return Tour(self._city_count, Cities.from_matrix(lengths))
        return Tour(self._city_count, Cities(np.array(self._city_points, np.float64), self._effective_metric))

    @cached_property
    def objective(self) -> Objective:
        return compute_tour_lengths, self.genome.cities.tabulated_distances

    @property
    def direction(self) -> Goal:
        return "min"

    @property
    def measure(self) -> Measure:
        if self._missing_road_penalty:
            return Measure(f"Tour length + {self._missing_road_penalty:,.0f} per missing road", "units")
        return Measure("Tour length", "km" if self._effective_metric in _GEOGRAPHIC_METRICS else "units")

    def build_heuristic_genomes(self, count: int, rng: RngState) -> Genomes:
        return build_nearest_neighbor_tours(self.genome.cities, draw_seeds(rng, count))

    def get_default_stop(self) -> StopCriteria:
        # The tolerance covers rounding in the sum of a tour's edges.
        target_rule = {"target": self._known_optimum, "tolerance": 1e-6} if self._known_optimum else {}
        return StopCriteria.model_validate(
            {"stall": 200, "generations": 20_000, "seconds": 600} | target_rule
        )

    def get_infeasibility_reason(self) -> str | None:
        return self._infeasibility_reason

    @cached_property
    def _infeasibility_reason(self) -> str | None:
        if not self._missing_road_penalty:
            return None
        return missing_roads.explain_infeasibility(self._road_lengths, self.names)

    def format_value(self, value: float) -> str:
        if self._missing_road_penalty and (count := round(value / self._missing_road_penalty)):
            return f"No tour: {count:,} missing road{'s' * (count > 1)}"
        return super().format_value(round(value) if value >= 1000 else value)

    def get_reference_values(self) -> dict[str, float]:
        return {"Optimum": self._known_optimum} if self._known_optimum else {}

    def decode_solution(self, genes: Genes) -> Json:
        if not self._missing_road_penalty:
            return {"tour": genes.tolist()}
        legs = np.column_stack((genes, np.roll(genes, -1)))
        return {"tour": genes.tolist(), "missing_roads": legs[np.isnan(self._road_lengths[*legs.T])].tolist()}

    def build_scene_data(self) -> Json:
        return {
            "points": self._city_points or frame_encoding.embed_distance_matrix(self._road_lengths),
            "metric": "matrix" if self.matrix else self._effective_metric,
            "names": self._city_names,
            "directed": not self.genome.cities.symmetric,
            "optimum": self._known_optimum,
        }

    def build_frame_data(self, state: State) -> Json:
        sample_indices = self.sample_indices(
            state.population, frame_encoding.compute_sample_size(self._city_count)
        )
        best = state.best.genes
        return {"tour": best} | frame_encoding.count_common_edges(
            state.population.genomes[sample_indices], best
        )

    @classmethod
    def read_file(cls, data: bytes, filename: str, options: dict[str, str]) -> ImportResult:
        return read_cities(data, options)

    def export_solution(self, format: str, genes: Genes, solution: Json) -> str:
        tour = np.roll(genes, -int(genes.argmin())).tolist()
        if self.matrix:
            legs = self._road_lengths[tour, np.roll(tour, -1)]
        else:
            legs = measure_legs(np.array(self._city_points, np.float64)[tour], self._effective_metric)
        if format == "tour":
            return tsplib.format_tour(tour, self._city_names, legs)
        columns: dict[str, list[str] | list[float]] = {"name": self._city_names} if self._city_names else {}
        if self._city_points and not self.matrix:
            points = (
                [tsplib.to_decimal_degrees(point) for point in self._city_points]
                if self.metric == "geo"
                else self._city_points
            )
            axes = ("latitude", "longitude") if self._effective_metric in _GEOGRAPHIC_METRICS else ("x", "y")
            columns |= {axis: [point[index] for point in points] for index, axis in enumerate(axes)}
        # After a missing road, the total is undefined.
        distances = [
            ["no road" if np.isnan(length) else float(f"{length:.15g}") for length in lengths.tolist()]
            for lengths in (legs, np.cumsum(legs))
        ]
        rows = (
            [stop, city + 1, *(column[city] for column in columns.values()), leg, total]
            for stop, (city, leg, total) in enumerate(zip(tour, *distances, strict=True), 1)
        )
        return format_csv([["stop", "number", *columns, "leg_distance", "total_distance"], *rows])
