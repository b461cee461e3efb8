"""User input is never parsed as HTML. Nicknames and run and lesson titles are tested with their pages."""

import csv
import io
import re
from xml.etree import ElementTree

from playwright.sync_api import expect

from app.assets import STATIC_DIRECTORY
from tests.browser.test_cities import drop_file
from tests.browser.test_experiments import SMALL_CONFIG, download_bytes, open_results

MARKUP = "=</script></svg><img id=planted src=x>&lt"


def test_scripts_use_no_html_sinks():
    sink = re.compile(
        r"(inner|outer)HTML\s*\+?=|insertAdjacentHTML|setHTMLUnsafe|document\.write|DOMParser|srcdoc"
    )
    sources = {file.name: file.read_text("utf-8") for file in STATIC_DIRECTORY.glob("js/**/*.js")}
    sinks = [(name, match[0]) for name, source in sources.items() for match in sink.finditer(source)]
    # The widget shows a page from our own template, in a frame with no access to the notebook's origin.
    assert sinks == [("notebook-widget.js", "srcdoc")]
    assert re.findall(r"sandbox\.add\((.*)\)", sources["notebook-widget.js"]) == ['"allow-scripts"']


def test_column_and_city_names_are_escaped(run_page, page, server, tmp_path):
    run_page.open_draft({"problem": {"kind": "tsp"}})
    drop_file(page, f"<i id=planted>,x,y\n{MARKUP},0,0\nB,3,0\nC,0,4")
    expect(page.locator("body")).to_contain_text("<i id=planted>")
    expect(page.locator("#planted")).to_have_count(0)

    problem = {"kind": "tsp", "cities": 3, "names": [MARKUP, "B", "C"]}
    path = server.submit_run({"problem": problem, "algorithm": {"population": 4}, "stop": {"generations": 1}})
    server.wait_until_inactive(path)
    table = server.client.get(f"{path}/export/csv").content.decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(table)))["name"] == f"'{MARKUP}"
    (file := tmp_path / "replay.html").write_bytes(server.client.get(f"{path}/replay.html").content)
    page.goto(file.as_uri())
    expect(page.get_by_role("img", name=re.compile("cities|tour")).first).to_be_visible()
    expect(page.locator("#planted")).to_have_count(0)


def test_experiment_and_variant_names_are_escaped(page, server):
    variant = SMALL_CONFIG | {"stop": {"generations": 2}}
    path = open_results(
        page, server, {"name": MARKUP, "variants": {MARKUP: variant, "B": variant}, "repeats": 2}
    )
    expect(page.locator("#experiment .status")).to_contain_text("Finished")
    svg_root = ElementTree.fromstring(download_bytes(page, page.get_by_role("button", name="SVG").first))
    assert MARKUP[:20] in "".join(svg_root.itertext())
    expect(page.locator("#planted")).to_have_count(0)
    table = server.client.get(f"{path}/export").content.decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(table)))["variant"] == f"'{MARKUP}"
    page.goto(f"{server.url}/experiments")
    expect(page.locator("body")).to_contain_text(MARKUP)
    expect(page.locator("#planted")).to_have_count(0)
