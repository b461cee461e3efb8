from playwright.sync_api import expect

from tests.browser.test_cities import DRAFT, drop_file, get_points
from tests.support.server import wait_until

STOPS = "Trip\nOrt;a;b;c\nOrléans;5;7;30\nNîmes;9;4;10\nLille;6;8;20\nBrest;1;1;50\nMetz;2;?;70\n"


def test_preview_changes_columns_rows_and_encoding(run_page, page, allowed_errors):
    allowed_errors.append("422")
    run_page.open_draft(DRAFT)
    panel = page.locator("evo-file-import")
    drop_file(page, STOPS)
    expect(panel.get_by_role("alert")).to_contain_text("is unclear")
    expect(panel.locator("tr.skipped")).to_contain_text("Trip")

    panel.get_by_label("Role of column 2").select_option("x")
    expect(panel.get_by_role("alert")).to_contain_text("to use for y")
    panel.get_by_label("Role of column 3").select_option("y")
    expect(panel.locator("tr.invalid")).to_contain_text("Metz")
    panel.get_by_label("Use row 7").uncheck()
    wait_until(lambda: get_points(run_page) == [[5, 7], [9, 4], [6, 8], [1, 1]])
    expect(panel.get_by_role("status")).to_contain_text("Skipped line 7 (on request)")

    panel.get_by_label("Role of column 3").select_option("x")
    wait_until(lambda: get_points(run_page)[0] == [7, 5])
    panel.get_by_label("Encoding").select_option("cp1252")
    expect(panel.get_by_role("cell", name="OrlÃ©ans")).to_be_visible()
    wait_until(lambda: run_page.draft["problem"]["names"][0] == "OrlÃ©ans")
    assert get_points(run_page) == [[7, 5], [4, 9], [8, 6], [1, 1]]


def test_regression_table_has_preview_and_restores_skipped_row(run_page, page):
    run_page.open_draft({"problem": {"kind": "regression"}})
    drop_file(page, "x y\n1 2\n2 4\n#3 9\n4 8")
    wait_until(lambda: run_page.draft["problem"]["x"] == [1, 2, 4])
    page.get_by_label("Use row 4").check()
    wait_until(lambda: run_page.draft["problem"]["y"] == [2, 4, 9, 8])
