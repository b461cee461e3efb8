"""The views of the theory problems and the phrase problem."""

import pytest
from playwright.sync_api import expect


def test_block_frequency_history_persists_on_reload(run_page):
    page = run_page.page
    page.emulate_media(reduced_motion="reduce")
    settings = {"problem": {"kind": "royal_road"}, "preset": "textbook", "seed": 4}
    run_page.open_run(settings | {"stop": {"generations": 60}, "pace": 60})
    run_page.expect_status("Finished")

    def capture_final_pixels():
        run_page.wait_for_generation(60)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return run_page.capture_pixels(run_page.view_canvas)

    live_pixels = capture_final_pixels()
    page.reload()
    assert capture_final_pixels() == live_pixels


@pytest.mark.parametrize(
    ("kind", "preset", "summary"),
    [
        ("royal_road", "idealized", "8 of 8 blocks full"),
        ("deceptive", "tight", "10 blocks solved and 0 trapped"),
        ("word", "letter_by_letter", "the best text is “COMPUTER”"),
    ],
)
def test_solved_run_is_rendered_and_described(run_page, kind, preset, summary):
    run_page.open_run({"problem": {"kind": kind}, "preset": preset, "seed": 1})
    expect(run_page.page.get_by_label(summary)).to_be_visible()
