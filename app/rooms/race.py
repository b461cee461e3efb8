"""The leaderboard of the tours that guests draw."""

from bisect import bisect_left
from dataclasses import dataclass, field
from operator import attrgetter

from app.core.problem import Json
from app.rooms.activities import Activity

MAX_CITY_COUNT = 200  # More cities are too dense for touch input on a phone.
_LEADERBOARD_SIZE = 10
_get_value = attrgetter("value")


@dataclass(frozen=True)
class Entry:
    guest: str
    nickname: str
    value: float
    text: str  # The value with its unit.
    removed: bool = False  # By the presenter, for the rest of the race.
    tour: list[int] = field(default_factory=list)  # Empty if stored by schema 1.


@dataclass
class Race:
    id: str
    problem_hash: str
    title: str = ""  # The problem's.
    algorithm_best: Json | None = None  # The displayed run's, at the presenter's last change.
    entries: dict[str, Entry] = field(default_factory=dict)  # Each guest's shortest.
    _ranked_entries: list[Entry] = field(default_factory=list)

    def add_entries(self, *entries: Entry) -> None:
        self.entries |= {entry.guest: entry for entry in entries}
        self._ranked_entries = sorted(
            (entry for entry in self.entries.values() if not entry.removed), key=_get_value
        )

    def get_rank(self, entry: Entry) -> int | None:
        """Return the rank of `entry`, or None if it was removed. Equal lengths share a rank."""
        return None if entry.removed else bisect_left(self._ranked_entries, entry.value, key=_get_value) + 1

    def get_ranking(self, guest_id: str) -> Json | None:
        """Return the leaderboard row of `guest_id`, or None."""
        entry = self.entries.get(guest_id)
        if entry is None or entry.removed:
            return None
        return {
            "guest": guest_id,
            "nickname": entry.nickname,
            "value": entry.value,
            "text": entry.text,
            "rank": self.get_rank(entry),
        }

    def to_json(self) -> Json:
        leaders = [self.get_ranking(entry.guest) for entry in self._ranked_entries[:_LEADERBOARD_SIZE]]
        return {"id": self.id, "entries": len(self._ranked_entries), "leaders": leaders}

    def to_activity(self) -> Activity:
        return Activity(self.id, "race", {"title": self.title, "algorithm": self.algorithm_best})
