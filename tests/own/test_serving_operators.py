"""Users' operators and algorithms on a real server, and their runs on a server that lacks the code."""

import re
from io import BytesIO
from zipfile import ZipFile

import orjson
import pytest

from tests.support.paths import read_manual_page
from tests.support.server import Server, wait_until

MANUAL = read_manual_page("guide/own-operators.md")
SOURCE = (
    "\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL))
    + """
import os
from pathlib import Path
from app.own import Choice, Real, problem, variables

with Path(__file__).with_name("loaders").open("a") as loaders:
    print(os.getpid(), file=loaders)

@mutation
def swap(genes, rng):
    genes[0] = genes[1]
    return genes

@problem(variables(x=Real(0, 1), sign=Choice([-1, 1])), goal="min", constraints=lambda v: 0.5 - v["x"], describe=str)
def design(v, label="plain"):
    return v["sign"] * v["x"]
"""
)
STOP = {"seed": 1, "stop": {"generations": 12}}
OPERATOR_RUN = orjson.loads(re.search(r"```json(.*?)```", MANUAL, re.DOTALL)[1]) | STOP
ALGORITHM_RUN = {"problem": {"kind": "onemax"}, "algorithm": {"kind": "OnePlusLambda", "offspring": 4}} | STOP
EDITED_RUN = {
    "problem": {"kind": "onemax"},
    "edits": [{"generation": 3, "algorithm": {"mutation": {"kind": "flip_one"}}}],
} | STOP
PROBLEM_RUN = {"problem": {"kind": "design"}} | STOP


@pytest.fixture(scope="module")
def operator_file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("operators") / "mine.py").write_text(SOURCE, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def own_server(operator_file):
    with Server(operator_file.with_name("data"), workers=1, problems=operator_file) as running_server:
        wait_until(lambda: running_server.get("/healthz")["problems"] != "loading")
        yield running_server


def finish_run(server, config):
    run = server.wait_until_inactive(path := server.submit_run(config))
    assert run["status"] == "finished", run["error"]
    return path, run


def export_run(server, path):
    return server.client.get(f"{path}/run.evoscope").raise_for_status().content


def replace_manifest(exported, change):
    with ZipFile(BytesIO(exported)) as original, ZipFile(buffer := BytesIO(), "w") as changed:
        for name in original.namelist():
            content = original.read(name)
            if name == "run.json":
                change(manifest := orjson.loads(content))
                content = orjson.dumps(manifest)
            changed.writestr(name, content)
    return buffer.getvalue()


def test_form_offers_compatible_kinds_with_their_settings(own_server, operator_file):
    choices = own_server.request_json("POST", "/api/preview", OPERATOR_RUN)["scene"]["choices"]
    assert {"coin_toss", "flip_one", "own_swap", "OnePlusLambda"} <= {
        k for kinds in choices.values() for k in kinds
    }
    choices = own_server.request_json("POST", "/api/preview", {"problem": {"kind": "queens"}})["scene"][
        "choices"
    ]
    assert "coin_toss" not in choices["crossover"]
    variant = own_server.get("/api/schema")["$defs"]["Genetic"]["properties"]["crossover"]["oneOf"][-1]
    assert (variant["title"], variant["properties"]["bias"]["default"]) == ("Coin toss", 0.5)
    assert str(own_server.process.pid) not in operator_file.with_name("loaders").read_text().split()


def test_experiment_sweeps_a_setting_and_fails_on_an_invalid_tour(own_server):
    def run_experiment(base, setting, values):
        design = {"base": base, "sweep": [{"setting": setting, "values": values}], "repeats": 2}
        experiment = own_server.request_json("POST", "/api/experiments", design)
        return own_server.wait_until_inactive(f"/api/experiments/{experiment['id']}")

    base = {key: OPERATOR_RUN[key] for key in ("problem", "algorithm", "stop")}
    assert run_experiment(base, "algorithm.crossover.bias", [0.5, 0.9])["status"] == "finished"
    base = {"problem": {"kind": "queens"}, "stop": {"generations": 2}}
    experiment = run_experiment(base, "algorithm.mutation", [{"kind": "swap"}, {"kind": "own_swap"}])
    assert re.search(r"swap returned an invalid genome: \d+ appears more than once", str(experiment))


@pytest.mark.parametrize("config", [OPERATOR_RUN, ALGORITHM_RUN, EDITED_RUN, PROBLEM_RUN])
def test_run_is_viewable_where_its_code_is_missing(own_server, server, config):
    path, run = finish_run(own_server, config)
    response = server.client.post("/api/runs/import", content=export_run(own_server, path))
    assert response.status_code == 201, response.text
    copy = f"/api/runs/{response.json()['id']}"
    assert server.get(copy)["best"]["genome"] == run["best"]["genome"]
    assert server.get(f"{copy}/history") == own_server.get(f"{path}/history")
    assert {"scene", "frame", "history"} <= {m["type"] for m in server.collect_stream_messages(copy)}
    assert not server.get(f"{copy}/generations/7")["exact"]
    fork = server.client.post(f"{copy}/forks", json={"generation": 7})
    assert (fork.status_code, "lacks the code of" in fork.text) == (409, True)
    assert (
        "This server lacks the code in mine.py"
        in server.wait_until_inactive(server.submit_run(server.get(copy)["config"]))["error"]
    )

    returned = (
        own_server.client.post("/api/runs/import", content=export_run(server, copy)).raise_for_status().json()
    )
    assert own_server.get(f"/api/runs/{returned['id']}/generations/7")["exact"]


@pytest.mark.parametrize(
    "change",
    [
        {"genome": {"kind": "reals", "length": 2, "names": [], "low": [1], "high": [0]}},
        {"genome": {"kind": "integers", "length": 2, "names": [], "low": [], "high": []}},
        {"genome": {"kind": "bits", "length": 10**12, "names": [], "low": [0], "high": [1]}},
        {"settings": {"sign": 1}},
        {"settings": {"a b": 1}},
        {"metrics": ["best"]},
        {"goal": None},
    ],
)
def test_damaged_declaration_is_refused(own_server, server, change):
    def damage(manifest):
        (declaration,) = manifest["declarations"].values()
        declaration["problem"] |= change

    exported = export_run(own_server, finish_run(own_server, PROBLEM_RUN)[0])
    assert (
        server.client.post("/api/runs/import", content=replace_manifest(exported, damage)).status_code == 422
    )


def test_file_without_declarations_needs_the_code(own_server, server):
    exported = export_run(own_server, finish_run(own_server, PROBLEM_RUN)[0])
    content = replace_manifest(exported, lambda manifest: manifest.pop("declarations"))
    response = server.client.post("/api/runs/import", content=content)
    assert (response.status_code, "--problems" in response.text) == (422, True)


def test_runs_rewind_and_fork_after_a_restart_without_the_file(own_server):
    runs = [finish_run(own_server, config) for config in (OPERATOR_RUN, ALGORITHM_RUN, EDITED_RUN)]
    own_server.stop()
    del own_server.environment["EVOSCOPE_PROBLEMS"]
    own_server.start()
    for path, run in runs:
        assert own_server.get(f"{path}/generations/7")["exact"]
        assert own_server.get(f"{path}/generations/7/explanation")["children"]
        for route in ("diagnosis", "generations/7/individuals/0", "generations/7/individuals/0/ancestry"):
            own_server.get(f"{path}/{route}")
        assert own_server.collect_stream_messages(path)[0]["type"] == "scene"
        fork = own_server.request_json("POST", f"{path}/forks", {"generation": 5})
        assert own_server.wait_until_inactive(f"/api/runs/{fork['id']}")["best"] == run["best"]
