"""A room's results as tables, for CSV."""

from collections.abc import Iterator

from app.core.problem import Json

type Row = list[object]

_ACTIVITY_COLUMNS = ("id", "kind", "opened", "title", "question")


def tabulate_totals(results: list[Json]) -> Iterator[Row]:
    """Yield a header, then a row for each option of a poll and for each tour of a race in `results`."""
    poll_columns, race_columns = (
        ["option", "votes", "answers", "right"],
        ["rank", "nickname", "length", "tour"],
    )
    yield [*_ACTIVITY_COLUMNS, *poll_columns, *race_columns, "note"]
    for result in results:
        cells = _get_activity_cells(result)
        if result["kind"] == "race":
            yield from ([*cells, *[None] * len(poll_columns), *row] for row in _tabulate_race(result))
            continue
        for index, option in enumerate(result["options"]):
            counts = [option["label"], result["tally"][index], result["answers"], _mark_option(result, index)]
            yield [*cells, *counts, *[None] * len(race_columns), None]


def tabulate_answers(results: list[Json]) -> Iterator[Row]:
    """Yield a header, then a row for each option that a guest picked in a poll of `results`."""
    yield [*_ACTIVITY_COLUMNS, "guest", "option", "right"]
    for result in results:
        for reply in result.get("replies", ()):
            for index in reply["picks"]:
                label = result["options"][index]["label"]
                yield [*_get_activity_cells(result), reply["guest"], label, _mark_option(result, index)]


def _tabulate_race(result: Json) -> Iterator[Row]:
    for entry in result["entries"]:
        tour, note = " ".join(map(str, entry["tour"])), None if entry["rank"] else "removed by the presenter"
        yield [entry["rank"], entry["nickname"], entry["value"], tour, note]
    if algorithm := result["algorithm"]:
        yield [None, None, algorithm["value"], None, f"the GA's best by generation {algorithm['generation']}"]


def _get_activity_cells(result: Json) -> Row:
    return [result.get(column) for column in _ACTIVITY_COLUMNS]


def _mark_option(result: Json, index: int) -> int | None:
    """Return 1 if option `index` is right and 0 if it is wrong, or None if `result` has no right option."""
    return int(index in result["right"]) if result["right"] else None
