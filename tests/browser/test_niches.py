import re

from playwright.sync_api import expect


def test_grid_and_peaks_are_drawn(run_page, page):
    run_page.open_run(
        {"problem": {"kind": "multimodal"}, "preset": "cellular", "seed": 1, "stop": {"generations": 80}}
    )
    expect(page.get_by_role("img", name="A grid of 400 individuals").locator("canvas")).to_be_visible()
    expect(page.get_by_role("img", name=re.compile(r"Found: [34] of 4 peaks"))).to_be_visible()
