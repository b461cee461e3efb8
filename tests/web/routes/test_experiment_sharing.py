"""An experiment's trial details, exports, imports and links."""

import io
from zipfile import ZipFile

import pytest

from tests.support.api_client import ApiClient, create_host_client, create_member_client

PATH = "/api/experiments"
VARIANTS = {"small": {"algorithm": {"population": 10}}, "größer/2": {"algorithm": {"population": 30}}}
SUITE_DESIGN = {
    "base": {"stop": {"evaluations": 995}},
    "suite": {
        "OneMax": {"problem": {"kind": "onemax", "length": 40}},
        "Sphere": {"problem": {"kind": "benchmark", "name": "sphere", "dimensions": 2}},
    },
    "variants": VARIANTS,
    "repeats": 3,
    "seed": 1,
}
SEARCH_DESIGN = {
    "base": {"problem": {"kind": "onemax", "length": 40}, "stop": {"evaluations": 300}},
    "search": {
        "settings": [{"setting": "algorithm.population", "low": 4, "high": 100}],
        "candidates": 4,
        "confirmation_repeats": 3,
    },
    "repeats": 6,
    "seed": 1,
}


def run_experiment(server, design):
    path = f"{PATH}/{server.request_json('POST', PATH, design)['id']}"
    assert server.wait_until_inactive(path)["status"] == "finished"
    return path


def download_export(server, path, format_name):
    response = server.client.get(f"{path}/export?format={format_name}")
    assert response.status_code == 200
    return response.content


def list_trial_details(server, path, variant):
    return server.client.get(f"{path}/runs", params={"variant": variant, "details": True}).json()["items"]


def replace_in_member(content, member_name, old, new):
    with ZipFile(io.BytesIO(content)) as source, ZipFile(file := io.BytesIO(), "w") as target:
        assert old in source.read(member_name)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new, name == member_name))
    return file.getvalue()


@pytest.fixture(scope="module")
def suite_path(server):
    return run_experiment(server, SUITE_DESIGN)


def test_iohinspector_reads_the_histories_of_the_same_runs(server, suite_path, tmp_path):
    from iohinspector import DataManager

    ZipFile(io.BytesIO(download_export(server, suite_path, "ioh"))).extractall(tmp_path)
    manager = DataManager()
    manager.add_folder(str(tmp_path))
    assert {(function.name, function.maximization) for function in manager.functions} == {
        ("OneMax", True),
        ("Sphere", False),
    }
    assert manager.overview["evals"].to_list() == [995] * 12
    table = manager.load(monotonic=False, include_meta_data=True)
    for problem, dimension in (("OneMax", 40), ("Sphere", 2)):
        request = {"variant": f"größer/2 on {problem}", "seed": 2}
        run_path = f"/api/runs/{server.request_json('POST', f'{suite_path}/runs', request)['id']}"
        run, history = server.wait_until_inactive(run_path), server.get(f"{run_path}/history")
        rows = table.filter(algorithm_name="größer/2", function_name=problem, run_id=2).sort("evaluations")
        pairs = list(zip(history["evaluations"], history["best_ever"], strict=True))
        exported_pairs = rows.select("evaluations", "raw_y").rows()
        assert len(exported_pairs) > 3
        assert set(exported_pairs) <= set(pairs)
        assert (exported_pairs[0], exported_pairs[-1]) == (pairs[0], pairs[-1])
        assert rows.select("dimension", "best_y").row(0) == (dimension, run["best"]["value"])
        assert (
            list_trial_details(server, suite_path, request["variant"])[1]["best"]["genome"]
            == run["best"]["genome"]
        )


@pytest.mark.parametrize("design", [SUITE_DESIGN, SEARCH_DESIGN], ids=["suite", "search"])
def test_imported_experiment_equals_the_original(server, design):
    path = run_experiment(server, design)
    response = server.client.post(f"{PATH}/import", content=download_export(server, path, "evoscope"))
    assert response.status_code == 201
    copy_path = response.headers["Location"]
    original, copy = server.get(path), server.get(copy_path)
    assert {name for name in original if original[name] != copy[name]} == {"id", "url", "imported"}
    name = original["order"][-1]
    assert list_trial_details(server, copy_path, name) == list_trial_details(server, path, name)
    assert download_export(server, copy_path, "csv") == download_export(server, path, "csv")
    server.request_json("POST", f"{copy_path}/runs", {"variant": name, "seed": 2})


@pytest.mark.parametrize(
    ("member_name", "old", "new", "expected_message"),
    [
        ("experiment.json", b"evoscope-experiment", b"evoscope-run", "not an experiment"),
        ("experiment.json", b'"version":1', b'"version":2', "Upgrade"),
        ("experiment.json", b'"repeats":3', b'"repeats":4', "has 16 trials, but the file holds 12"),
        ("experiment.json", b'"repeats":3', b'"repeats":40000', "EVOSCOPE_MAX_TRIALS"),
        ("experiment.json", b'"suite":[', b'"suite":["Third",', "does not match"),
        ("experiment.json", b'"length":40', b'"length":-1', "length must be"),
        ("trials/0.jsonl", b'"seed":2', b'"seed":1', "Seeds must rise"),
        ("trials/0.jsonl", b'"evaluations":995', b'"evaluations":5', "curve must end"),
        ("trials/0.jsonl", b'"generation":[0', b'"generation":[0,0', "equal lengths"),
        ("trials/0.jsonl", b"{", b"", "Invalid JSON"),
    ],
)
def test_invalid_file_is_rejected_and_stores_nothing(
    server, suite_path, member_name, old, new, expected_message
):
    content = replace_in_member(download_export(server, suite_path, "evoscope"), member_name, old, new)
    newest_id = server.get(PATH)["items"][0]["id"]
    response = server.client.post(f"{PATH}/import", content=content)
    assert response.status_code == 422
    assert expected_message in response.text
    assert server.get(PATH)["items"][0]["id"] == newest_id


def test_link_gives_results_without_key_until_revoked(server, suite_path):
    anonymous_client = ApiClient(server)
    assert server.get(f"{suite_path}/link")["url"] is None
    url = server.request_json("PUT", f"{suite_path}/link")["url"]
    assert anonymous_client.request_json("GET", f"/api{url}")["suite"] == server.get(suite_path)["suite"]
    trials = anonymous_client.request_json("GET", f"/api{url}/runs?variant=small on OneMax&details=true")[
        "items"
    ]
    assert ["best" in trial for trial in trials] == [False] * 3
    assert anonymous_client.get(f"/api/watch/{url.rpartition('/')[2]}").status_code == 404
    server.client.delete(f"{suite_path}/link")
    assert [anonymous_client.get(path).status_code for path in (url, f"/api{url}")] == [404, 404]


def test_link_ends_with_its_owners_token(server):
    member = create_member_client(server)
    url = member.request_json("PUT", f"{PATH}/{member.request_json('POST', PATH, SEARCH_DESIGN)['id']}/link")[
        "url"
    ]
    assert ApiClient(server).get(url).status_code == 200
    create_host_client(server).request_json(
        "DELETE", f"/api/tokens/{member.request_json('GET', '/api/me')['id']}"
    )
    assert ApiClient(server).get(url).status_code == 404
