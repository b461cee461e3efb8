"""The smoke test in a checkout. `.ci/installs` repeats it for a wheel and a git URL."""

import sys

import pytest

from tests.support import smoke_checks
from tests.support.paths import requires_shared_data


@requires_shared_data
@pytest.mark.skipif(sys.platform == "win32", reason="The README's example needs a POSIX shell.")
def test_first_use_end_to_end(page, tmp_path):
    with smoke_checks.start_server_with_browser(tmp_path, [sys.executable, "-m", "app"]) as (
        server,
        browser_url,
    ):
        smoke_checks.check_opens_signed_in(page, server, browser_url)
        smoke_checks.check_tsplib_file_reaches_optimum(page, server)
        smoke_checks.check_maze_is_solved(page, server)
        smoke_checks.check_readme_curl_example(server)
        page.goto("about:blank")
    assert "Traceback" not in server.log_path.read_text()
