"""A real JupyterLab in its own process, on loopback."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx

from tests.support.server import find_free_port, wait_until

_SETTINGS = {
    "@jupyterlab/notebook-extension/tracker": {
        "windowingMode": "none"
    },  # Renders cells outside the viewport too.
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
}


@contextmanager
def run_jupyter_lab(directory):
    """Serve `directory`, which also holds all of Jupyter's state. Yield a function from a notebook's name to its URL."""
    port, token, state_directory = find_free_port(), secrets.token_hex(), directory / ".jupyter"
    for name, settings in _SETTINGS.items():
        path = state_directory / "lab/user-settings" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    directory_variables = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment |= dict.fromkeys(directory_variables, str(state_directory)) | {"JUPYTER_TOKEN": token}
    options = [
        *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1", f"--port={port}"),
        # These would contact the internet, or search for language servers.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",
    ]
    url, log_path = f"http://127.0.0.1:{port}", state_directory / "log"
    with log_path.open("w") as log_file:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=directory, env=environment, stderr=log_file
        )

    def is_ready():
        assert process.poll() is None, log_path.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/api", trust_env=False).is_success
        return False

    try:
        wait_until(is_ready)
        yield lambda name: f"{url}/doc/tree/{name}?token={token}"
    finally:
        process.terminate()
        process.wait(30)
