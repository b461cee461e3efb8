"""The main job in Firefox and in WebKit, which is Safari's engine. The other browser tests use Chromium."""

import json
from urllib.parse import quote

import pytest

from tests.support.api_client import POLL_REQUEST, create_host_client, open_room, present_run
from tests.support.server import wait_until
from tests.support.webdriver import launch_firefox, launch_webkit, wait_for_element, wait_for_script

CONFIG = {"problem": {"kind": "onemax", "length": 200}, "stop": {"generations": 5}, "seed": 1}
# Without the design tokens, a canvas is drawn in black and white.
HAS_COLORED_PICTURE_SCRIPT = """
    const canvas = document.querySelector("evo-stage canvas");
    if (!canvas?.width) return false;
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.some((red, index) => index % 4 === 0 && data[index + 3] > 200 && Math.abs(red - data[index + 2]) > 80);
"""


@pytest.mark.parametrize("launch_browser", [launch_firefox, launch_webkit])
def test_run_replay_lesson_and_guest_page_work(launch_browser, server, tmp_path):
    with launch_browser() as driver:
        driver.set_window_size(1280, 800)
        driver.get(f"{server.url}/sign-in#key={server.key}")
        wait_for_element(driver, "main.home")
        driver.get(f"{server.url}/new#{quote(json.dumps(CONFIG))}")
        wait_for_element(driver, "evo-transport .status", "Ready")
        assert "too old" not in wait_for_element(driver, "body").text
        wait_for_element(driver, "evo-transport .primary").click()
        wait_for_element(driver, "evo-transport .status", "Finished")
        wait_for_script(driver, HAS_COLORED_PICTURE_SCRIPT)
        wait_for_element(driver, "evo-export-menu > button").click()
        wait_for_element(driver, "evo-export-menu .menu", "Replay that works offline")

        run_id = driver.current_url.rpartition("/")[2]
        (file := tmp_path / "replay.html").write_bytes(
            server.client.get(f"/api/runs/{run_id}/replay.html").content
        )
        driver.get(file.as_uri())
        wait_for_script(driver, HAS_COLORED_PICTURE_SCRIPT)

        driver.get(f"{server.url}/lessons/why-evolution-works")
        text_width = wait_for_element(driver, "evo-step > .words").rect["width"]
        assert text_width == pytest.approx(wait_for_element(driver, "#lesson > footer").rect["width"], abs=2)

        presenter = create_host_client(server)
        room = open_room(presenter)
        present_run(presenter, room, CONFIG)
        presenter.request_json("PUT", f"{room}/poll", POLL_REQUEST)
        driver.set_window_size(500, 800)
        driver.get(f"{server.url}/join/{room.rpartition('/')[2]}")
        wait_for_script(driver, HAS_COLORED_PICTURE_SCRIPT)
        wait_for_element(driver, "#poll button", "Maybe").click()
        wait_until(lambda: server.get(room)["poll"]["tally"] == [0, 0, 1])
        presenter.delete(room)
