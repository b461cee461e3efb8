"""`python -m tests.support.installed COMMAND` runs the smoke checks on an installed `evoscope`."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support import smoke_checks
from tests.support.paths import ROOT, SHARED_DATA, find_chromium
from tests.support.server import TIMEOUT_SECONDS

# It follows the README's example. The widget needs an extra, so only its page is built.
_PYTHON_SCRIPT = """
from importlib.resources import files
from app.web.standalone import build_import_map

assert files(evo).joinpath("py.typed").is_file()
assert "evoscope/pages/notebook.js" in build_import_map("own", "pages/notebook.js")
settings = {"problem": {"kind": "word", "target": "Survival of the fittest"}, "seed": 1}
assert evo.solve(**settings).history["mean"].tolist() == evo.Client().solve(**settings).history["mean"].tolist()
"""


def check_python_api(command, server):
    """Run the README's Python example and a `Client` of `server`, with the interpreter that `command` uses."""
    readme_example = re.search(
        r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL
    )[1]
    variables = {
        "EVOSCOPE_URL": server.url,
        "EVOSCOPE_DATA": str(server.data_directory),
        "no_proxy": "127.0.0.1",
    }
    output = subprocess.check_output(
        [*command[:-1], Path(command[-1]).with_name("python"), "-c", readme_example + _PYTHON_SCRIPT],
        cwd=server.cwd,
        env=os.environ | variables,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert "best 50;" in output, output


def check_installation(command, directory, page):
    failed_urls = []
    page.on("response", lambda response: response.status >= 400 and failed_urls.append(response.url))
    with smoke_checks.start_server_with_browser(directory, command) as (server, browser_url):
        smoke_checks.check_opens_signed_in(page, server, browser_url)
        if SHARED_DATA.is_dir() or os.environ.get("CI"):
            smoke_checks.check_tsplib_file_reaches_optimum(page, server)
        else:
            print(f"Skipped the TSPLIB file: {SHARED_DATA} is absent.")
        smoke_checks.check_maze_is_solved(page, server)
        smoke_checks.check_readme_curl_example(server)
        check_python_api(command, server)
        for path in ("/runs", "/lessons", "/docs"):
            page.goto(server.url + path)
    assert failed_urls == []


if __name__ == "__main__":
    expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        check_installation(sys.argv[1:], Path(directory), page)
    print("The installed app did the main job.")
