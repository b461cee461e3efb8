"""A room's state in memory, and its JSON for the presenter, the guests and the database."""

from collections import Counter
from time import time

import orjson

from app.accounts.users import User
from app.core.component import ConfigModel, define_setting
from app.core.problem import Json
from app.rooms.activities import Activity
from app.rooms.display import DisplayState
from app.rooms.poll import Poll
from app.rooms.race import Race
from app.runs.job import RunJob


class RoomSettings(ConfigModel):
    help_text = "A room's settings."
    guest_runs: bool = define_setting(False, "Guests' runs", "Let guests start small runs of their own.")
    address: str = define_setting(
        "",
        "Address",
        "Where phones reach the server, if it cannot tell: a URL, or a host with or without a port.",
        max_length=200,
        pattern=r"^((https?://)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[^\s?#]*)?)?$",
    )


class RoomState:
    def __init__(self, code: str, owner: User) -> None:
        self.code, self.owner = code, owner
        self.rules, self.showing = RoomSettings(), DisplayState()
        self.displayed_job: RunJob | None = None
        self.comparison_job: RunJob | None = None
        self.step_html: Json | None = None  # The `opening` and `reveal` of `showing.step`.
        self.guests: list[User] = []
        self.socket_counts: Counter[str] = Counter()  # By guest.
        self.last_change_time = time()  # The presenter's last change.
        self._page_poll: Poll | None = None  # That of `showing.poll`.
        self._asked_poll: Poll | None = None  # It takes precedence until it ends.
        self._race: Race | None = None
        self._replayed_frame: orjson.Fragment | None = None  # The frame of `showing.generation`.
        self._display_version = 0  # Lets a client detect that a run was removed and displayed again.

    @property
    def poll(self) -> Poll | None:
        """The poll that guests see."""
        return self._asked_poll or self._page_poll

    @property
    def race(self) -> Race | None:
        """The active race, or None while a different problem instance is displayed."""
        race, displayed_job = self._race, self.displayed_job
        return (
            race if race and displayed_job and race.problem_hash == displayed_job.run.problem_hash else None
        )

    def to_json(self, *, is_presenter: bool = True) -> Json:
        showing = self.showing.model_dump(exclude={"figure", "poll", "right", "page"})
        showing["turn"] = self._display_version
        result = {
            "code": self.code,
            "guest_runs": self.rules.guest_runs,
            "poll": self.poll and self.poll.to_json(is_presenter=is_presenter),
            "race": self.race and self.race.to_json(),
        }
        if not is_presenter:
            showing |= {"figure": self.showing.figure, "html": self.step_html}
            return result | {"showing": showing, "past": self._replayed_frame}
        return result | {
            "showing": showing,
            "page_poll": self._page_poll and self._page_poll.to_json(is_presenter=True),
            "suspended_race": self._race.to_json() if self._race and not self.race else None,
            "owner": self.owner.id,
            "address": self.rules.address,
            "guests": len(self.guests),
            "present": len(self.socket_counts),
        }

    def list_activities(self) -> list[Activity]:
        """Return the polls and the race that have not ended."""
        is_prediction = self.showing.step and self.showing.poll and not self.showing.poll.run
        candidates = (
            self._page_poll
            and self._page_poll.to_activity("prediction" if is_prediction else "poll", self.showing.title),
            self._asked_poll and self._asked_poll.to_activity(),
            self._race and self._race.to_activity(),
        )
        return [activity for activity in candidates if activity]

    def record_algorithm_best(self) -> None:
        """Copy the displayed run's best value to the active race."""
        if self.race and self.displayed_job and (best := self.displayed_job.run.best):
            generation = self.displayed_job.run.generation
            self.race.algorithm_best = {
                "generation": generation,
                "value": best["value"],
                "text": best["text"],
            }

    def _is_asked_poll_obsolete(self, showing: DisplayState) -> bool:
        """Return whether the asked poll ends when the display changes to `showing`."""
        poll = self._asked_poll
        return poll is not None and (
            poll.question.run not in (None, showing.run)
            or poll.question == showing.poll
            or (poll.correct_options is not None and showing.step_key != self.showing.step_key)
        )

    def _to_stored_json(self) -> Json:
        poll, race = self._asked_poll, self._race
        return {
            "rules": self.rules.model_dump(),
            "showing": self.showing.model_dump(),
            "html": self.step_html,
            "poll": poll and {"question": poll.question.model_dump(), "right": poll.correct_options},
            "race": race and (race.id, race.problem_hash, race.title, race.algorithm_best),
            "touched": self.last_change_time,
            "turn": self._display_version,
        }
