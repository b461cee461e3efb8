"""Each student's mark and rank, from all submissions to an assignment."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from app.assignments.models import Assignment, SubmissionSummary, to_maximized_score
from app.core.rounding import round_for_ranking

UNMARKED_STATUSES = ("queued", "running", "paused")


@dataclass(frozen=True)
class Standing:
    student: str
    nickname: str
    best: SubmissionSummary | None  # Among those made in time. Of equal ones, the earliest.
    best_late: SubmissionSummary | None
    submission_count: int
    pending_count: int  # Those that the server has yet to mark.
    rank: int | None = None  # None without a score. Equal scores share a rank.

    @property
    def score(self) -> float | None:
        return self.best.score if self.best else None


def compute_standings(assignment: Assignment, submissions: Iterable[SubmissionSummary]) -> list[Standing]:
    """Return a standing for each student among `submissions`, which are oldest first, from best to worst."""

    def get_sort_key(item: SubmissionSummary | Standing) -> float:
        return -round_for_ranking(to_maximized_score(item.score, assignment.sign))

    by_student: dict[str, list[SubmissionSummary]] = {}
    for submission in submissions:
        if not assignment.is_managed_by(submission.student):
            by_student.setdefault(submission.student, []).append(submission)
    standings = [
        Standing(
            student,
            own[0].nickname,
            min((s for s in own if not assignment.is_late(s.created)), key=get_sort_key, default=None),
            min((s for s in own if assignment.is_late(s.created)), key=get_sort_key, default=None),
            len(own),
            sum(s.status in UNMARKED_STATUSES and not s.is_external for s in own),
        )
        for student, own in by_student.items()
    ]
    standings.sort(key=get_sort_key)
    ranks: dict[float, int | None] = {math.inf: None}
    return [
        replace(standing, rank=ranks.setdefault(get_sort_key(standing), position))
        for position, standing in enumerate(standings, 1)
    ]
