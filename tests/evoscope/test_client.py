import runpy
import signal
import socket
from contextlib import nullcontext

import numpy as np
import pytest

import evoscope as evo
from evoscope import client as client_module
from tests.support.server import Server, wait_until

ONEMAX = {"kind": "onemax", "length": 40}
DECLARATIONS = """
import math
import evoscope as evo

@evo.problem(evo.reals(10, -5, 5), goal="min")
def ripples(x):
    return sum(value * value - math.cos(7 * value) for value in x)

@evo.mutation
def nudge(genes, rng):
    return 0.9 * genes + rng.uniform(-0.5, 0.5, len(genes))
"""


@pytest.fixture(autouse=True)
def bypass_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.delenv("EVOSCOPE_KEY", raising=False)
    with evo.Client(server.url, data=server.data_directory) as connected_client:
        yield connected_client


@pytest.mark.parametrize(
    "config",
    [
        {"problem": ONEMAX},
        {"problem": ONEMAX, "edits": [{"generation": 4, "algorithm": {"population": 30}}]},
        {"problem": {"kind": "benchmark"}, "stop": {"generations": 200}},
        {"problem": {"kind": "queens"}, "algorithm": {"kind": "random_search"}, "stop": {"generations": 9}},
    ],
)
def test_solve_gives_the_history_of_rest(client, server, config):
    job = client.submit(**config, seed=7)
    remote, local = client.wait(job), evo.solve(**config, seed=7)
    rest_history = server.get(f"/api/runs/{job.id}/history")
    assert {name: column.tolist() for name, column in local.history.items()} == rest_history
    np.testing.assert_equal(remote.history, local.history)
    np.testing.assert_equal(vars(remote.best), vars(local.best))
    assert (remote.config, remote.stop_reason, remote.evaluations) == (
        local.config,
        local.stop_reason,
        local.evaluations,
    )
    assert remote.url == job.url == f"{server.url}/runs/{job.id}"


def test_declared_code_gives_the_history_of_a_problems_file(tmp_path):
    path = tmp_path / "problems.py"
    path.write_text(DECLARATIONS)
    declared, settings = runpy.run_path(path), {"stop": {"generations": 20}, "seed": 1}
    local = evo.solve(declared["ripples"], algorithm={"mutation": declared["nudge"]}, **settings)
    with (
        Server(tmp_path / "data", problems=path, workers=1) as server,
        evo.Client(server.url, server.key) as client,
    ):
        wait_until(lambda: server.get("/healthz")["problems"] != "loading")
        remote = client.solve({"kind": "ripples"}, algorithm={"mutation": {"kind": "nudge"}}, **settings)
    np.testing.assert_equal(remote.history, local.history)


def test_compare_gives_the_result_of_rest(client):
    variants = {"GA": {}, "Guessing": {"algorithm": {"kind": "random_search"}}}
    arguments = {
        "problem": ONEMAX,
        "variants": variants,
        "stop": {"evaluations": 1234},
        "repeats": 6,
        "seed": 1,
    }
    remote, local = client.compare(**arguments), evo.compare(**arguments)
    assert (remote.verdict, remote.tests, remote.notes) == (local.verdict, local.tests, local.notes)
    assert remote.to_dataframe().drop(columns="seconds").equals(local.to_dataframe().drop(columns="seconds"))


@pytest.mark.parametrize("has_key", [False, True])
def test_stream_ends_with_the_last_generation(client, server, has_key):
    job = client.submit(ONEMAX, stop={"generations": 5}, pace=50)
    with evo.Client(
        server.url, server.key if has_key else None, data=server.data_directory
    ) as streaming_client:
        frames = list(streaming_client.stream(job))
    assert (frames[-1].generation, frames[-1].best.value) == (5, client.wait(job.id).best.value)


def test_timeout_leaves_the_run_active(client):
    job = client.submit(ONEMAX, stop={"generations": 10_000}, pace=20)
    next(client.stream(job))
    with pytest.raises(TimeoutError, match="still running after timeout=0 s"):
        client.wait(job, timeout=0)
    client.cancel(job)
    client.cancel(job)
    assert client.wait(job).status == "cancelled"


def test_interrupt_cancels_solve(client, monkeypatch):
    def interrupt_after_generation_0(run):
        if run["best"]:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(client_module, "show_progress", lambda _: nullcontext(interrupt_after_generation_0))
    result = client.solve(ONEMAX, stop={"generations": 10_000}, pace=20)
    assert (result.status, len(result.history["best"])) == ("cancelled", result.generation + 1)


def test_errors_name_their_cause(client, server, tmp_path):
    with pytest.raises(evo.ConfigError, match=r"^stop\.target: .*finite"):
        client.submit(ONEMAX, stop={"target": float("nan")})
    with pytest.raises(evo.ConfigError, match=r"^algorithm\.mutation: Code is never sent to a server"):
        client.submit(ONEMAX, algorithm={"mutation": np.flip})
    with pytest.raises(evo.ServerError, match="404: There is no run with this id"):
        next(client.stream("missing"))
    (tmp_path / "key").write_text("the key of another server")
    with (
        evo.Client(server.url, data=tmp_path) as other,
        pytest.raises(evo.ServerError, match="needs its key"),
    ):
        other.submit(ONEMAX)


def test_stopped_server_is_named():
    with socket.socket() as reserved:  # Bound and not listening, so connections are refused.
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with (
            evo.Client(address, "key") as client,
            pytest.raises(evo.ServerError, match=f"{address}.* failed"),
        ):
            client.submit(ONEMAX)
