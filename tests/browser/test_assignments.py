"""A week of coursework, from setting the assignment to the gradebook, through a crash of the server."""

import csv
from statistics import median

import pytest
from playwright.sync_api import expect

from tests.support.api_client import ApiClient
from tests.support.assignments import submit_algorithm, wait_until_marked
from tests.support.server import Server

NAMES = ["Greedy student", "Late student", "Programming student"]
PROBLEM = {"kind": "onemax", "length": 300}
BUDGET, SEEDS = 600, [1, 2, 3]


@pytest.fixture
def course_server(tmp_path):
    # With this retention period, every start deletes each run and experiment that has ended.
    with Server(tmp_path / "data", workers=1, retention_days=1e-9) as server:
        yield server
    assert "Traceback" not in server.log_path.read_text()


def set_assignment(page, server):
    run_path = server.submit_run(
        {"problem": PROBLEM, "algorithm": {"population": 10}, "stop": {"generations": 2}}
    )
    page.goto(server.url + run_path.removeprefix("/api"))
    page.get_by_role("link", name="Set as an assignment").click()
    page.get_by_label("Title").fill("Week 3 <b>ones</b>")
    page.get_by_label("Deadline").fill("2900-01-01T17:00")
    page.get_by_label("Accept late work").check()
    page.get_by_label("Evaluations in each trial").fill(str(BUDGET))
    page.get_by_label("Trials, one for each seed").fill(str(len(SEEDS)))
    page.get_by_label("Their own programs").check()
    page.get_by_role("button", name="Set the assignment").dblclick()
    expect(page.get_by_role("heading", name="Week 3 <b>ones</b>")).to_be_visible()
    (assignment,) = server.get("/api/assignments")["items"]
    return f"/api{assignment['url']}"


def open_assignment(phone, server, token):
    assert phone.request.post(f"{server.url}/api/sign-in", data={"key": token}).ok
    phone.goto(f"{server.url}/assignments")
    phone.get_by_role("link", name="Week 3").click()
    expect(phone.get_by_role("button", name="Submit")).to_be_enabled()


def compute_expected_score(server, algorithm):
    stop = {"evaluations": BUDGET, "exact": True, "count_moves": True}
    paths = [
        server.submit_run({"problem": PROBLEM, "algorithm": algorithm, "stop": stop, "seed": s})
        for s in SEEDS
    ]
    return median(server.wait_until_inactive(path)["best"]["value"] for path in paths)


def test_week_of_coursework(course_server, page, mobile_pages, allowed_errors):
    allowed_errors += ["ERR_CONNECTION", "ERR_EMPTY_RESPONSE"]  # The outage.
    server, (greedy_phone, late_phone) = course_server, mobile_pages
    server.sign_in(page)
    tokens = [item["token"] for item in server.request_json("POST", "/api/tokens", {"names": NAMES})["items"]]
    greedy, programmer = ApiClient(server, tokens[0]), ApiClient(server, tokens[2])
    path = set_assignment(page, server)

    # One student asks for a larger budget, pastes the optimum, and then hides work in a local search.
    for body in (
        {"algorithm": {}, "stop": {"evaluations": 40 * BUDGET}},
        {"algorithm": {"first_population": {"kind": "given", "genomes": [[1] * 300]}}},
    ):
        assert greedy.post(f"{path}/submissions", json=body).status_code == 422
    open_assignment(greedy_phone, server, tokens[0])
    greedy_phone.get_by_role("button", name="More").click()
    greedy_phone.get_by_label("Local search", exact=True).select_option("hill_climb")
    greedy_phone.get_by_role("button", name="Submit").dblclick()
    expect(greedy_phone.get_by_role("cell", name="Marked", exact=True)).to_be_visible()
    expect(greedy_phone.get_by_role("list", name="Leaderboard")).to_contain_text("you")
    assert (
        greedy_phone.evaluate("document.documentElement.scrollWidth") <= greedy_phone.viewport_size["width"]
    )
    (summary,) = greedy.request_json("GET", f"{path}/submissions")["items"]
    trials = server.get(f"{path}/submissions/{summary['id']}")["trials"]
    assert [(trial["evaluations"], trial["charged_moves"]) for trial in trials] == [(430, 400)] * 3

    # Another posts genomes, and the server is killed while a trial is open and a submission is being marked.
    external = submit_algorithm(programmer, path, {"kind": "external"})

    def post_batch(trial, genomes):
        return programmer.post(f"/api/runs/{trial['run']}/evaluations", json={"genomes": genomes})

    probes = [[0] * 300] + [[int(index == position) for index in range(300)] for position in range(300)]
    probe_values = [post_batch(trial, probes).json()["values"] for trial in external["trials"]]
    slow_request = {"title": "Slow", "problem": PROBLEM, "max_evaluations": 200_000, "seeds": SEEDS}
    slow_path = (
        f"/api/assignments/{server.request_json('POST', '/api/assignments', slow_request)['id']}/submissions"
    )
    slow_path += f"/{greedy.request_json('POST', slow_path, {'algorithm': {}})['id']}"
    server.kill()
    server.start()
    assert wait_until_marked(greedy, slow_path)["score"] == 300
    for trial, (base_value, *values) in zip(external["trials"], probe_values, strict=True):
        assert (
            post_batch(trial, probes).status_code == 422
        )  # 301 of 600 evaluations were used before the crash.
        assert post_batch(trial, [[int(value > base_value) for value in values]]).json()["values"] == [300]

    # The deadline passes, and the third submits.
    server.request_json("PATCH", path, {"deadline": external["created"]})
    open_assignment(late_phone, server, tokens[1])
    late_phone.get_by_label("Population", exact=False).last.fill("25")
    late_phone.get_by_role("button", name="Submit").click()
    expect(late_phone.get_by_role("cell", name="Marked, late")).to_be_visible()
    expect(late_phone.get_by_role("region", name="Your submissions").get_by_role("row")).to_have_count(2)

    expect(page.get_by_role("region", name="Gradebook").get_by_role("row")).to_have_count(4)
    with page.expect_download() as download:
        page.get_by_role("link", name="Gradebook CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    greedy_score = compute_expected_score(server, {"population": 10, "local_search": {"kind": "hill_climb"}})
    assert [(row["name"], row["score"], row["rank"], row["late_score"], row["external"]) for row in rows] == [
        (NAMES[0], str(float(greedy_score)), "2", "", "False"),
        (NAMES[1], "", "", str(float(compute_expected_score(server, {"population": 25}))), ""),
        (NAMES[2], "300.0", "1", "", "True"),
    ]

    page.get_by_role("link", name="Project the leaderboard").click()
    expect(page.get_by_role("listitem")).to_contain_text([rows[2]["nickname"], rows[0]["nickname"]])
    assert not any(name in page.content() for name in NAMES)
    page.goto(rows[0]["url"])
    page.get_by_role("button", name="Watch").first.click()
    page.wait_for_url("**/runs/*")
    assert (
        server.wait_until_inactive(f"/api/runs/{page.url.rpartition('/')[2]}")["best"]["value"]
        == trials[0]["value"]
    )
