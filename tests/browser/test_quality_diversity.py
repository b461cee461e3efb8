"""The archive's map, and the cars' race."""

import re

from playwright.sync_api import expect

from tests.support.server import wait_until


def test_map_shows_an_elite_in_the_race_and_the_microscope_places_a_child(run_page):
    page = run_page.page
    config = {"problem": {"kind": "cars"}, "preset": "map_elites", "algorithm": {"population": 8}, "seed": 1}
    path = run_page.open_run(config | {"stop": {"generations": 2}})
    run_page.expect_status("Finished")
    expect(page.get_by_role("img", name=re.compile("cars of generation 2 race"))).to_be_visible()
    snapshots = set()
    wait_until(lambda: snapshots.add(run_page.capture_pixels(run_page.view_canvas)) or len(snapshots) > 2)

    archive = run_page.server.get(f"{path}/archive")
    archive_map = page.get_by_role("img", name="Map of the archive")
    archive_map.press("ArrowLeft")
    expect(page.get_by_role("img", name=f"One individual: {max(archive['values']):.1f} m")).to_be_visible()
    run_page.click_button("Show all")
    expect(page.get_by_role("img", name=re.compile("cars of generation 2 race"))).to_be_visible()

    page.goto(f"{run_page.server.url}{path.removeprefix('/api')}/microscope")
    page.get_by_role("button", name="Placement").click()
    expect(page.get_by_text(re.compile(r"Child \d has wheelbase .* the archive keeps \d"))).to_be_visible()
