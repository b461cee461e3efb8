import sys

from tests.support.server import Server

# A mime.types file stands in for the Windows registry: `mimetypes.init` reads both over its own table.
LAUNCHER = """
import mimetypes
mimetypes.knownfiles.append({path!r})
from app.cli.main import cli
cli()
"""
EXPECTED_TYPES = {
    "js/pages/run.js": "text/javascript",
    "css/base.css": "text/css",
    "logo.svg": "image/svg+xml",
}


def test_static_files_ignore_the_systems_media_types(tmp_path):
    (tmp_path / "mime.types").write_text("text/plain js css svg\n")
    command = (sys.executable, "-c", LAUNCHER.format(path=str(tmp_path / "mime.types")))
    with Server(tmp_path / "data", command, workers=1) as server:
        for path, expected_type in EXPECTED_TYPES.items():
            assert server.client.get(f"/static/{path}").headers["content-type"].startswith(expected_type)
