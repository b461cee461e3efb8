"""Smoke checks: start the server, solve a TSPLIB file and a maze in the browser, and run curl."""

import json
import os
import re
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect

from tests.browser.run_page import RunPage
from tests.support.paths import ROOT, SHARED_DATA
from tests.support.server import TIMEOUT_SECONDS, Server, wait_until

_BERLIN52_OPTIMUM = 7542


@contextmanager
def start_server_with_browser(directory, command):
    """Start `command` with its home in `directory`. Yield the server and the address that it gives the browser."""
    home_directory, arguments_path, script_path = (
        directory / name for name in ("my home", "argv", "browser")
    )
    home_directory.mkdir()
    script_path.write_text(f'#!/bin/sh\necho "$@" > {shlex.quote(str(arguments_path))}\n')
    script_path.chmod(0o700)
    server = Server(directory / "data", command, directory, workers=1, no_browser="false")
    server.environment |= {
        "BROWSER": str(script_path),
        "HOME": str(home_directory),
        "XDG_CACHE_HOME": os.environ.get(
            "XDG_CACHE_HOME", str(Path.home() / ".cache")
        ),  # Reuses the kernels.
    }
    with server:
        yield server, wait_until(lambda: arguments_path.exists() and arguments_path.read_text().strip())


def check_opens_signed_in(page, server, browser_url):
    processes = [psutil.Process(server.process.pid), *server.get_child_processes()]
    arguments = [process.as_dict(["cmdline"])["cmdline"] for process in processes if process.is_running()]
    assert server.key not in f"{browser_url} {arguments}"
    page.goto(browser_url, wait_until="commit")
    expect(page.locator("[data-kind=tsp]")).to_be_visible()
    expect(page).to_have_url(f"{server.url}/")


def check_tsplib_file_reaches_optimum(page, server):
    run_page = RunPage(page, server)
    page.goto(server.url)
    page.locator("[data-kind=tsp]").click()
    run_page.wait_for_generation(1)
    page.evaluate(
        """text => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], "berlin52.tsp"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        (SHARED_DATA / "tsplib/berlin52.tsp").read_text(),
    )
    run_page.expect_status("Ready")
    messages = []
    page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda text: messages.append(json.loads(text)))
    )
    run_page.click_button("Play")
    run_page.expect_status("Finished")
    best = server.get(run_page.path)["best"]
    assert (best["value"], len(set(best["genome"]))) == (_BERLIN52_OPTIMUM, 52)
    expect(page.locator("[data-readout=best] .value")).to_contain_text(f"{_BERLIN52_OPTIMUM:,}")
    assert len({message["generation"] for message in messages if message["type"] == "frame"}) > 1


def check_maze_is_solved(page, server):
    run_page = RunPage(page, server)
    page.goto(server.url)
    page.locator("[data-kind=maze]").click()
    path = run_page.path
    server.request_json("PATCH", path, {"pace": None})  # Maximum speed.
    run_page.expect_status("Finished")
    assert server.get(path)["best"]["solution"]["reached"]
    expect(page.locator("[data-readout=best] .value")).to_have_text(re.compile(r"^\d+ steps$"))


def check_readme_curl_example(server):
    """Run the example in a shell, with only the port and the command's location substituted."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    (script,) = [block for block in blocks if "/api/runs" in block]
    script = script.replace(":8000", f":{server.port}").replace("uv run evoscope", shlex.join(server.command))
    environment = os.environ | {"EVOSCOPE_DATA": str(server.data_directory), "no_proxy": "127.0.0.1"}
    output = subprocess.check_output(
        ["sh", "-ec", script], cwd=server.cwd, env=environment, timeout=TIMEOUT_SECONDS
    )
    run = json.loads(output)
    assert (run["status"], run["stop_reason"]) == ("finished", "target"), run
