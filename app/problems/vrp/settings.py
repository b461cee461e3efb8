"""The settings of a vehicle routing instance, and their validation."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.problems.tsp.limits import MAX_NAME_LENGTH
from app.problems.vrp.generator import generate_instance
from app.problems.vrp.limits import (
    MAX_CUSTOMERS,
    MAX_MAGNITUDE,
    MAX_MATRIX_STOPS,
    MAX_SPEED,
    MAX_TIME,
    ROUNDING_LABELS,
)
from app.representations.delivery_instance import DeliveryInstance

Coordinate = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Quantity = Annotated[float, Field(ge=0, le=MAX_MAGNITUDE)]
Time = Annotated[float, Field(ge=0, le=MAX_TIME)]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
_PER_STOP = Field(min_length=2, max_length=MAX_CUSTOMERS + 1, fail_fast=True)
_PER_MATRIX_STOP = Field(min_length=2, max_length=MAX_MATRIX_STOPS, fail_fast=True)

_WHEN_GENERATED = {"points": [None], "matrix": [None]}


class VrpSettings(ConfigModel):
    kind: Literal["vrp"] = "vrp"
    customers: int = define_setting(
        60, "Customers", "How many to generate.", ge=1, le=MAX_CUSTOMERS, basic=True, when=_WHEN_GENERATED
    )
    layout: Literal["random", "clusters"] = define_setting(
        "random", "Map", "Where the customers lie, unless you give points or a matrix.", when=_WHEN_GENERATED
    )
    route_size: int = define_setting(
        10,
        "Vehicle size",
        "How many customers of average demand a vehicle holds, unless you set a capacity.",
        ge=2,
        le=MAX_CUSTOMERS,
        unit="customers",
        basic=True,
        when=_WHEN_GENERATED,
    )
    windows: Literal["none", "wide", "narrow"] = define_setting(
        "none",
        "Time windows",
        "Whether each customer must be served within 180 or within 45 minutes of an 8-hour day.",
        basic=True,
        when=_WHEN_GENERATED,
    )
    seed: int = define_setting(
        1, "Map seed", "Another seed gives another map.", ge=0, lt=2**53, when=_WHEN_GENERATED
    )
    points: Annotated[list[tuple[Coordinate, Coordinate]], _PER_STOP] | None = define_setting(
        None,
        "Points",
        "Each stop's x and y, or latitude and longitude, the depot first. Beside a matrix they are only for drawing.",
        widget="none",
    )
    matrix: Annotated[list[Annotated[list[Quantity], _PER_MATRIX_STOP]], _PER_MATRIX_STOP] | None = (
        define_setting(
            None,
            "Matrix",
            "Row a, column b is the distance from a to b. Stop 0 is the depot. The diagonal is ignored.",
            widget="none",
        )
    )
    metric: Literal["euclidean", "great_circle"] = define_setting(
        "euclidean",
        "Metric",
        "How points are measured: in the plane, or in kilometres on the globe.",
        widget="none",
    )
    rounding: Literal["none", "nearest", "one_decimal"] = define_setting(
        "none",
        "Rounding",
        "How each distance is rounded. Published costs depend on it, and files do not state it.",
        labels=ROUNDING_LABELS,
    )
    demands: Annotated[list[Quantity], _PER_STOP] | None = define_setting(
        None,
        "Demands",
        "Each stop's demand, with 0 for the depot. The default is 1 per customer.",
        widget="none",
    )
    time_windows: Annotated[list[tuple[Time, Time | None]], _PER_STOP] | None = define_setting(
        None,
        "Windows of the stops",
        "Each stop's earliest and latest start of service; null is no deadline. The depot's is the working day.",
        widget="none",
    )
    service_times: Annotated[list[Quantity], _PER_STOP] | None = define_setting(
        None, "Service times", "How long a vehicle stays at each stop, with 0 for the depot.", widget="none"
    )
    names: Annotated[list[Name], _PER_STOP] | None = define_setting(
        None, "Names", "A name for each stop.", widget="none"
    )
    capacity: float | None = define_setting(
        None, "Capacity", "The most demand that one vehicle can serve.", gt=0, le=MAX_MAGNITUDE, basic=True
    )
    vehicles: int | None = define_setting(
        None,
        "Vehicle limit",
        "The most routes allowed. Empty means no limit.",
        ge=1,
        le=1_000_000,
        basic=True,
    )
    clock_times: bool = define_setting(
        False,
        "Clock times",
        "Times are minutes after midnight, shown as 09:30, and the speed is per hour.",
        widget="none",
    )
    speed: float = define_setting(
        1.0,
        "Speed",
        "The distance driven in an hour if times are on the clock, and otherwise in one unit of time.",
        ge=1 / MAX_SPEED,
        le=60 * MAX_SPEED,
    )
    max_distance: float | None = define_setting(
        None, "Route distance limit", "The most distance that one vehicle may drive.", gt=0, le=MAX_TIME
    )
    max_route_time: float | None = define_setting(
        None,
        "Route time limit",
        "The most time that one vehicle may spend on driving and service. Waiting does not count.",
        gt=0,
        le=MAX_TIME,
    )
    optimum: float | None = define_setting(
        None, "Optimum", "The least total distance, if you know it. The run stops there.", gt=0
    )

    @model_validator(mode="after")
    def _check_stop_lists(self) -> Self:
        stops = self.matrix or self.points
        lists = {
            name: getattr(self, name)
            for name in ("points", "demands", "time_windows", "service_times", "names")
        }
        lists |= {f"matrix.{index}": row for index, row in enumerate(self.matrix or ())}
        for field, values in lists.items():
            if values and not stops:
                raise FieldValidationError(field, f"{field} requires points or a matrix")
            if values and stops and len(values) != len(stops):
                raise FieldValidationError(
                    field,
                    f"Expected {len(stops):,} entries, one per stop with the depot first, got {len(values):,}",
                )
        for field in ("demands", "service_times"):
            if lists[field] and lists[field][0]:
                raise FieldValidationError(
                    f"{field}.0", f"Stop 0 is the depot, so {field}[0] must be 0, got {lists[field][0]:g}"
                )
        for index, (earliest, latest) in enumerate(self.time_windows or ()):
            if latest is not None and latest < earliest:
                raise FieldValidationError(
                    f"time_windows.{index}",
                    f"The window closes at {latest:g}, before it opens at {earliest:g}",
                )
        if self.speed > MAX_SPEED and not self.clock_times:
            raise FieldValidationError(
                "speed", f"speed must be at most {MAX_SPEED:g} without clock_times, got {self.speed:g}"
            )
        if sum(self.service_times or ()) > MAX_TIME:
            raise FieldValidationError("service_times", f"service_times must sum to at most {MAX_TIME:g}")
        return self

    @model_validator(mode="after")
    def _check_metric(self) -> Self:
        if self.metric == "euclidean":
            return self
        if self.matrix or not self.points:
            raise FieldValidationError(
                "metric", f"metric '{self.metric}' requires points and no matrix; otherwise omit it"
            )
        for index, (latitude, longitude) in enumerate(self.points):
            if abs(latitude) > 90 or abs(longitude) > 360:
                raise FieldValidationError(
                    f"points.{index}",
                    f"Expected a latitude within ±90 and a longitude within ±360, got ({latitude:g}, {longitude:g})",
                )
        return self

    @cached_property
    def instance(self) -> DeliveryInstance:
        """The given or generated instance, with its limits."""
        instance = (
            self._build_given_instance()
            if self.matrix or self.points
            else generate_instance(self.customers, self.layout, self.seed, self.route_size, self.windows)
        )
        return replace(
            instance,
            metric=self.metric,
            rounding=self.rounding,
            capacity=self.capacity or instance.capacity,
            vehicles=self.vehicles,
            speed=self.speed / 60 if self.clock_times else self.speed,
            max_distance=self.max_distance,
            max_route_time=self.max_route_time,
        )

    def _build_given_instance(self) -> DeliveryInstance:
        customer_count = len(self.matrix or self.points or ()) - 1
        matrix = np.array(self.matrix) if self.matrix else None
        if matrix is not None:
            np.fill_diagonal(matrix, 0)
        windows = [(start, math.inf if end is None else end) for start, end in self.time_windows or ()]
        return DeliveryInstance(
            np.array(self.points) if self.points else None,
            np.array(self.demands or [0.0] + [1.0] * customer_count),
            np.array(self.service_times or [0.0] * (customer_count + 1)),
            matrix,
            time_windows=np.array(windows) if windows else None,
        )

    def describe_routes(self, routes: list[list[int]]) -> Json:
        """Return `routes`, which list customers, in the format of `best.solution`. This runs no kernel."""
        return self.instance.describe_routes(routes)
