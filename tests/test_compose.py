"""compose.yaml and the manual's Docker commands, with local processes as stand-ins for the containers."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
import yaml
from distributed import Client, Security

from app.settings import Settings
from app.storage.database import Database
from tests.support.paths import ROOT, read_manual_page
from tests.support.server import Server, find_free_port, wait_until

COMPOSE_TEXT = (ROOT / "compose.yaml").read_text()
SEARCH_PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
FAKE_DOCKER = """
docker() {
  case $2 in
    exec) shift 3; "$@" ;;
    cp) cp "${3#evoscope:}" "$4" ;;
    *) return 1 ;;
  esac
}
"""

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="the containers' commands need a POSIX shell")


def test_every_setting_is_forwarded_or_fixed_by_image():
    environment = yaml.safe_load(COMPOSE_TEXT)["services"]["evoscope"]["environment"]
    passed_names = {name for name, value in environment.items() if value is None}
    fixed_names = set(re.findall(r"(EVOSCOPE_\w+)=", (ROOT / "Dockerfile").read_text()))
    # `share` only changes the default of `host`, which the image fixes.
    setting_names = {f"EVOSCOPE_{name.upper()}" for name in Settings.model_fields if name != "share"}
    assert passed_names == setting_names - fixed_names


def test_image_has_the_projects_python_version():
    assert f"python:{(ROOT / '.python-version').read_text().strip()}-" in (ROOT / "Dockerfile").read_text()


def test_second_backup_overwrites_first(tmp_path):
    commands = re.search(
        r"```sh\n(docker compose exec[^`]* backup [^`]*)```", read_manual_page("guide/hosting.md")
    )[1]
    (tmp_path / "container").mkdir()
    script = FAKE_DOCKER + commands.replace("/tmp/", "container/")
    environment = os.environ | {"PATH": SEARCH_PATH, "EVOSCOPE_DATA": str(tmp_path / "data")}
    Database(tmp_path / "data").close()
    for row_count in (1, 2):
        with closing(sqlite3.connect(tmp_path / "data/runs.sqlite")) as store, store:
            store.execute("INSERT INTO problems VALUES (?, '')", (row_count,))
        subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, check=True)
        with closing(sqlite3.connect(tmp_path / "monday.sqlite")) as backup:
            assert backup.execute("SELECT count(*) FROM problems").fetchone() == (row_count,)


def generate_certificate(directory):
    """Run the `certificate` service with `directory` as its volume, and return the file's path."""
    directory.mkdir(exist_ok=True)
    *shell, script = yaml.safe_load(COMPOSE_TEXT)["services"]["certificate"]["command"]
    subprocess.run([*shell, script.replace("/certificate", shlex.quote(str(directory)))], check=True)
    return str(directory / "cluster.pem")


@pytest.fixture
def cluster_services(tmp_path):
    """Start the scheduler and one worker on loopback. Yield the scheduler's address and the compose services."""
    port, processes = find_free_port(), []
    generate_certificate(tmp_path / "certificate")
    text = COMPOSE_TEXT.replace(": /certificate/", f": {tmp_path}/certificate/")
    text = text.replace("scheduler:8786", "127.0.0.1:8786").replace("8786", str(port)).replace(":8787", ":0")
    services = yaml.safe_load(text)["services"]
    try:
        for service in (services["scheduler"], services["worker"]):
            command = [*shlex.split(service["command"]), "--host", "127.0.0.1"]
            environment = os.environ | service["environment"] | {"PATH": SEARCH_PATH}
            processes.append(psutil.Popen(command, env=environment, cwd=tmp_path))
        yield f"tls://127.0.0.1:{port}", services
    finally:
        for process in processes:
            for descendant in [*process.children(recursive=True), process][::-1]:
                descendant.kill()
            process.wait(30)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_cluster_accepts_only_holders_of_its_key(cluster_services, tmp_path, monkeypatch):
    address, services = cluster_services
    certificate = tmp_path / "certificate/cluster.pem"
    original_content = certificate.read_bytes()
    generate_certificate(certificate.parent)
    assert certificate.read_bytes() == original_content

    with monkeypatch.context() as patch:
        for name, value in services["evoscope"]["environment"].items():
            if value:
                patch.setenv(name, value)
        with Server(tmp_path / "data", scheduler=address) as server:
            wait_until(lambda: server.get("/healthz")["cluster"]["workers"] == 1)
            assert (
                server.wait_until_inactive(server.submit_run({"problem": {"kind": "onemax"}}))["stop_reason"]
                == "target"
            )

    other_key = Security(
        tls_ca_file=str(certificate), tls_client_cert=generate_certificate(tmp_path / "other")
    )
    for client_address, security in [(address.replace("tls", "tcp"), None), (address, other_key)]:
        with pytest.raises(OSError, match=r"(?i)timed out|closed|ssl"):
            Client(client_address, security=security, timeout=1, set_as_default=False).close()
