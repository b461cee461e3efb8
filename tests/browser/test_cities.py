from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.server import wait_until

DRAFT = {"problem": {"kind": "tsp"}, "algorithm": {"population": 10}, "stop": {"generations": 2}}


def drop_file(page, text):
    page.evaluate(
        """text => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], "stops.csv"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        text,
    )


def get_points(run_page):
    return run_page.draft["problem"]["points"] or []


def test_cities_are_added_dragged_and_removed(run_page, page):
    run_page.open_draft(DRAFT)
    run_page.click_button("Clear")
    for x, y in [(400, 150), (700, 150), (700, 350), (400, 350), (550, 250)]:
        page.mouse.click(x, y)
    wait_until(lambda: len(get_points(run_page)) == 5)
    before = get_points(run_page)
    assert before[0][1] == before[1][1] > before[2][1]

    page.mouse.move(400, 150)
    page.mouse.down()
    page.mouse.move(300, 150, steps=3)
    page.mouse.up()
    page.mouse.click(550, 250)
    wait_until(lambda: len(get_points(run_page)) == 4)
    assert get_points(run_page)[0][0] < before[0][0]
    assert get_points(run_page)[1:] == before[1:4]


def test_dropped_file_is_imported_swapped_and_exported(run_page, page):
    run_page.open_draft(DRAFT)
    drop_file(page, "name;lat;lon\n<b>Oslo;59,9;10,7\nRome;41,9;12,5\nParis;48,9;2,4")
    expect(page.locator("evo-file-import")).to_contain_text("3 cities, with latitude from “lat”")
    run_page.click_button("Swap")
    wait_until(lambda: get_points(run_page)[0] == [10.7, 59.9])
    run_page.click_button("Play")
    run_page.expect_status("Finished")
    for item, expected_bytes in [("(.csv)", b"<b>Oslo,10.7,59.9"), ("(.png)", b"PNG")]:
        run_page.click_button("Export")
        with page.expect_download() as download:
            page.locator("evo-export-menu").get_by_text(item).click()
        assert expected_bytes in Path(download.value.path()).read_bytes()


@pytest.mark.parametrize(("preset", "expected_preset"), [("classic", "best"), ("textbook", "textbook")])
def test_imported_file_replaces_only_demonstration_preset(run_page, page, preset, expected_preset):
    run_page.open_draft({"problem": {"kind": "tsp"}, "preset": preset})
    drop_file(page, "\n".join(f"{city * 7919 % 10007},{city}" for city in range(20)))
    wait_until(lambda: len(get_points(run_page)) == 20)
    assert run_page.draft["preset"] == expected_preset


def test_draft_too_large_for_url_persists_on_reload(run_page, page):
    run_page.open_draft(DRAFT)
    drop_file(page, "\n".join(f"{city * 7919 % 10007},{city}" for city in range(5000)))
    expect(page.locator("evo-file-import")).to_contain_text("5,000 cities")
    assert page.url.endswith("/new")
    page.reload()
    expect(page.get_by_role("img", name="5000 cities")).to_be_visible()
