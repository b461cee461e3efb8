import re

import pytest

from app.lessons.catalog import COURSE_DIRECTORY
from app.studies.catalog import STUDIES
from app.studies.checks import (
    FailureCheck,
    Finding,
    OutperformsCheck,
    PublishedMeanCheck,
    SuccessCheck,
    combine_verdicts,
)


def get_judgment(server, experiment):
    return server.get(f"/api/experiments/{experiment['id']}/verdict?wait=60")["judgement"]


def run_experiment(server, route, body):
    experiment = server.request_json("POST", route, body)
    return server.wait_until_inactive(f"/api/experiments/{experiment['id']}")


def create_results(interval=(0.98, 1), expected=None, error=0.0, rate=1.0):
    success = {
        "reached": 1,
        "of": 1,
        "rate": rate,
        "interval": interval,
        "evaluations": {"expected": expected},
    }
    return {"variants": {"A": {"success": success, "evaluations": {"standard_error": error}}}}


@pytest.mark.parametrize(("winner", "verdict"), [("A", "holds"), ("B", "fails"), (None, "not_shown")])
@pytest.mark.parametrize("pair", ["AB", "BA"])
def test_win_requires_significant_pairwise_test(pair, winner, verdict):
    tests = [
        {"a": "A", "b": "C", "winner": "A"},
        {"a": pair[0], "b": pair[1], "winner": winner, "sentence": ""},
    ]
    assert OutperformsCheck("A", "B").evaluate_claim({"comparison": {"tests": tests}}).verdict == verdict


@pytest.mark.parametrize(
    ("interval", "succeeds", "cannot"),
    [
        ((0, 0.04), "fails", "holds"),
        ((0, 0.28), "fails", "not_shown"),  # None of ten runs.
        ((0.06, 0.2), "fails", "fails"),
        ((0.4, 0.7), "not_shown", "fails"),
        ((0.6, 0.8), "holds", "fails"),
    ],
)
def test_success_verdict_uses_full_confidence_interval(interval, succeeds, cannot):
    assert SuccessCheck("A").evaluate_claim(create_results(interval)).verdict == succeeds
    assert FailureCheck("A").evaluate_claim(create_results(interval)).verdict == cannot


@pytest.mark.parametrize(
    ("measured", "verdict"),
    [
        (create_results(expected=1240, error=30), "holds"),
        (create_results(expected=1000, error=200), "not_shown"),
        (create_results(expected=1290, error=30), "not_shown"),
        (create_results(expected=1320, error=30), "fails"),
        (create_results(expected=500, error=30), "fails"),
        (create_results((0, 0.02), rate=0), "fails"),
    ],
)
def test_published_mean_has_25_percent_tolerance(measured, verdict):
    assert PublishedMeanCheck("A", 1000).evaluate_claim(measured).verdict == verdict


@pytest.mark.parametrize(
    ("verdicts", "verdict"),
    [("holds holds", "holds"), ("holds not_shown", "not_shown"), ("holds not_shown fails", "fails")],
)
def test_overall_verdict_is_worst_finding(verdicts, verdict):
    assert combine_verdicts(Finding(part, "", "") for part in verdicts.split()) == verdict


def test_every_study_is_valid_with_one_problem_and_budget(server):
    studies = server.get("/api/literature")
    assert [study["name"] for study in studies] == list(STUDIES)
    for study in studies:
        preview = server.request_json("POST", "/api/experiments/preview", study["design"])
        first, *others = preview["variants"].values()
        assert preview["total"] == study["runs"]
        assert first["stop"]["evaluations"]
        assert all((other["problem"], other["stop"]) == (first["problem"], first["stop"]) for other in others)
        assert len(others) < 8  # With more variants, not every pair is tested.
        for check in STUDIES[study["name"]].checks:
            assert {name for name in vars(check).values() if isinstance(name, str)} <= set(preview["order"])


def test_royal_road_table_is_computed_from_trials(server):
    experiment = run_experiment(server, "/api/literature/royal-road", {"repeats": 3})
    table = {row["variant"]: row for row in get_judgment(server, experiment)["table"]}
    counts = [run["evaluations"] for run in experiment["variants"]["GA"]["runs"]]
    assert (table["GA"]["published"], table["GA"]["measured"]) == (61_334, pytest.approx(sum(counts) / 3))
    # Three unsuccessful runs cannot bound the success rate below 5%.
    assert [table["Next-ascent climber"][key] for key in ("measured", "reached", "verdict")] == [
        None,
        0,
        "not_shown",
    ]


def test_unfinished_study_has_no_verdict(server):
    experiment = server.request_json("POST", "/api/literature/royal-road", {"repeats": 2000})
    path = f"/api/experiments/{experiment['id']}"
    server.request_json("POST", f"{path}/pause")
    assert get_judgment(server, experiment)["verdict"] == "pending"
    server.request_json("POST", f"{path}/cancel")
    cancelled = get_judgment(server, experiment)
    assert {cancelled["verdict"], *(part["verdict"] for part in cancelled["findings"])} == {"not_shown"}


def test_modified_design_gets_no_study_verdict(server):
    design = STUDIES["one-operator"].build_request() | {"repeats": 1}
    assert get_judgment(server, run_experiment(server, "/api/experiments", design))["name"] == "one-operator"
    design["base"] = design["base"] | {"stop": {"target": 60, "evaluations": 100}}
    assert get_judgment(server, run_experiment(server, "/api/experiments", design)) is None


def test_invalid_study_requests_report_accepted_values(server):
    assert "royal-road" in server.client.post("/api/literature/royal").json()["detail"]
    for body in ({"repeats": 10**12}, {"repeats": 10**6}, {"seed": 2**53 - 1}):
        response = server.client.post("/api/literature/messy", json=body)
        assert (response.status_code, response.json()["detail"][0]["field"]) == (422, *body)


def test_lessons_link_to_existing_studies():
    course = "".join(file.read_text(encoding="utf-8") for file in COURSE_DIRECTORY.glob("*.md"))
    assert set(re.findall(r"\(experiments#(.*?)\)", course)) == set(STUDIES) - {"vasconcelos-traps"}
