"""Built-in geographic maps. Each lists its best-known cities first, which gives their labels priority."""

import csv
from functools import cache
from pathlib import Path

from app.problems.tsp.layouts import Points

MAP_TITLES = {"europe": "European capitals", "usa": "US state capitals", "world": "World cities"}


@cache
def load_map(map_name: str) -> tuple[list[str], Points]:
    """Return the city names of `map_name`, and their (latitude, longitude) in degrees."""
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["map"] == map_name]
    return [row["name"] for row in rows], [(float(row["latitude"]), float(row["longitude"])) for row in rows]
