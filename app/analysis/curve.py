"""Downsampling of run histories to a bounded size, preserving their extrema."""

import numpy as np

from app.analysis.statistics import Records, list_metric_columns
from app.core.problem import Json

SERIES = ("best", "mean", "worst", "best_ever", "deviation", "diversity", "evaluations")
MAX_BUCKETS = 2048

type Cursor = tuple[int, int]  # A client's bucket width, and its received generation count.


class BucketedHistory:
    """The minimum and maximum of each series, in buckets of `bucket_width` generations."""

    def __init__(self) -> None:
        self.bucket_width, self.generation_count = 1, 0
        self._names = list(SERIES)
        self._low = np.full((len(SERIES), MAX_BUCKETS), np.nan)
        self._high = self._low.copy()

    @property
    def cursor(self) -> Cursor:
        return self.bucket_width, self.generation_count

    def append_records(self, records: Records) -> None:
        if not len(records):
            return
        self.generation_count += len(records)
        while self.generation_count > self.bucket_width * MAX_BUCKETS:
            self._double_bucket_width()
        buckets, starts = np.unique(records["generation"] // self.bucket_width, return_index=True)
        self._add_series([name for name in list_metric_columns(records) if name not in self._names])
        columns, nan_column = records.dtype.names or (), np.full(len(records), np.nan)
        values = np.array(
            [records[name] if name in columns else nan_column for name in self._names], np.float64
        )
        for bound, reducer in ((self._low, np.fmin), (self._high, np.fmax)):
            bound[:, buckets] = reducer(bound[:, buckets], reducer.reduceat(values, starts, axis=1))

    def serialize_since(self, cursor: Cursor) -> Json:
        """Return the buckets that are new or changed since `cursor`."""
        start = cursor[1] // self.bucket_width if cursor[0] == self.bucket_width else 0
        stop = -(-self.generation_count // self.bucket_width)
        return {
            "start": start,
            "width": self.bucket_width,
            "last": self.generation_count - 1,
            "generation": np.arange(start, stop) * self.bucket_width,
            "low": dict(zip(self._names, self._low[:, start:stop], strict=True)),
            "high": dict(zip(self._names, self._high[:, start:stop], strict=True)),
        }

    def _add_series(self, names: list[str]) -> None:
        if names:
            self._names += names
            rows = np.full((len(names), MAX_BUCKETS), np.nan)
            self._low, self._high = np.vstack((self._low, rows)), np.vstack((self._high, rows))

    def _double_bucket_width(self) -> None:
        self.bucket_width *= 2
        for bound, reducer in ((self._low, np.fmin), (self._high, np.fmax)):
            bound[:, : MAX_BUCKETS // 2] = reducer(bound[:, 0::2], bound[:, 1::2])
            bound[:, MAX_BUCKETS // 2 :] = np.nan


def downsample_records(records: Records, generation_count: int, max_points: int) -> Records:
    """Return at most `max_points` of `records`: the endpoints, each series' extrema and local extrema of `best`.

    `records` may be one chunk of a history of `generation_count` generations: downsample each chunk, then their
    concatenation.
    """
    if generation_count <= max_points:
        return records
    rows = _select_significant_rows(
        records,
        generation_count,
        bucket_count=max((max_points - 12) // 2 - len(list_metric_columns(records)), 0),
    )
    return records[sorted(list(dict.fromkeys(rows))[:max_points])]


def _select_significant_rows(records: Records, generation_count: int, bucket_count: int) -> list[int]:
    """Return the row indices of `records` to keep, in descending priority."""

    def find_extreme_rows(name: str, start: int = 0, stop: int | None = None) -> list[int]:
        values = records[name][start:stop]
        is_undefined = np.isnan(values)
        highest, lowest = np.where(is_undefined, -np.inf, values), np.where(is_undefined, np.inf, values)
        return [start + int(highest.argmax()), start + int(lowest.argmin())]

    rows = [0, len(records) - 1]
    for name in ("best", "worst", "mean", "diversity", "deviation", *list_metric_columns(records)):
        rows += find_extreme_rows(name)
    if bucket_count:
        buckets = records["generation"] * bucket_count // generation_count
        starts = np.unique(buckets, return_index=True)[1].tolist()
        for start, stop in zip(starts, [*starts[1:], None], strict=True):
            rows += find_extreme_rows("best", start, stop)
    return rows
