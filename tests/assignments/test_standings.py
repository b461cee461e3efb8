import math
from dataclasses import replace

import pytest

from app.assignments.models import SubmissionSummary, TrialScore, compute_score
from app.assignments.nicknames import draw_nickname
from app.assignments.standings import compute_standings
from app.engine.loop import SliceBudget
from app.experiments.batch import PendingTrial, advance_trial
from tests.support.assignments import build_assignment


@pytest.mark.parametrize(
    ("values", "sign", "expected"),
    [
        ([1, 9, 2, 4], 1, 3),
        ([None, 5, 7], 1, 5),
        ([None, 5, 7], -1, 7),
        ([math.inf, math.nan, 7], 1, None),
        ([None, 5], -1, None),
    ],
)
def test_score_is_the_median_with_missing_values_as_the_worst(values, sign, expected):
    assert compute_score([TrialScore(0, True, value) for value in values], sign) == expected


def test_best_timely_submission_counts_and_no_score_ranks_last():
    assignment = build_assignment(problem={"kind": "tsp", "cities": 9}, deadline="2030-01-01T00:00Z")[0]
    rows = [
        ("infeasible", "2029", None),
        ("improver", "2029", 30),
        ("improver", "2029", 20),
        ("improver", "2029", None),
        ("improver", "2031", 1),
        ("late", "2031", 2),
        ("equal", "2029", 20),
        ("third", "2029", 25),
        ("host", "2029", 0),
    ]
    submissions = [
        SubmissionSummary(str(index), student, student, year, False, "finished", score)
        for index, (student, year, score) in enumerate(rows)
    ]
    assert [
        (item.student, item.rank, item.score, item.best_late and item.best_late.score)
        for item in compute_standings(assignment, submissions)
    ] == [
        ("improver", 1, 20, 1),
        ("equal", 1, 20, None),
        ("third", 3, 25, None),
        ("infeasible", None, None, None),
        ("late", None, None, 2),
    ]


def build_submissions(scores):
    return [
        SubmissionSummary(name, name, name, "2029", False, "finished", score)
        for name, score in scores.items()
    ]


def test_same_tour_from_another_city_shares_its_rank():
    assignment = build_assignment(problem={"kind": "tsp", "cities": 9})[0]
    scores = {"first": 0.1 + 0.2 + 0.3, "second": 0.3 + 0.2 + 0.1, "third": 0.600001}
    assert scores["first"] != scores["second"]
    assert [item.rank for item in compute_standings(assignment, build_submissions(scores))] == [1, 1, 3]


def test_owner_and_host_take_no_rank_from_a_student():
    assignment = replace(build_assignment()[0], owner="lecturer")
    standings = compute_standings(assignment, build_submissions({"host": 3, "lecturer": 2, "student": 1}))
    assert [(item.student, item.rank) for item in standings] == [("student", 1)]


def test_fewest_missing_peaks_rank_first():
    assignment, resolve = build_assignment(problem={"kind": "multimodal"}, max_evaluations=3000)
    algorithms = {"single": {"kind": "random_search"}, "crowding": {"survival": {"kind": "crowding"}}}
    scores = {
        name: advance_trial(resolve(algorithm), PendingTrial(1), None, SliceBudget()).value
        for name, algorithm in algorithms.items()
    }
    assert scores["crowding"] < scores["single"]
    assert assignment.measure["name"] == "Peaks missing"
    assert compute_standings(assignment, build_submissions(scores))[0].student == "crowding"


def test_nicknames_stay_distinct_in_a_large_class():
    nicknames = set()
    for _ in range(600):
        nicknames.add(draw_nickname(nicknames))
    assert len(nicknames) == 600
