"""Locus-labelled chromosomes in the problem view and the microscope."""

import re

from playwright.sync_api import expect

LOOSE_LINKAGE_PROBLEM = {"kind": "deceptive", "linkage": "loose", "blocks": 4}


def read_stage_descriptions(page, server, path, generation):
    """Return the stage descriptions of `generation`, keyed by stage name."""
    page.emulate_media(reduced_motion="reduce")
    page.goto("about:blank")
    page.goto(f"{server.url}{path.removeprefix('/api')}/microscope#generation={generation}")
    page.wait_for_selector("evo-walkthrough[data-still]")
    sentences = {}
    for button in page.locator(".stages button").all():
        button.click()
        name = button.get_attribute("name")
        page.wait_for_selector(f"evo-walkthrough[data-stage={name}][data-still]")
        sentences[name] = page.locator(".sentence").inner_text()
    assert not re.search("undefined|NaN|null|–", str(sentences))
    return sentences


def get_described_child(server, path, generation, sentence):
    index = int(re.search(r"hild (\d+)", sentence)[1]) - 1
    return server.get(f"{path}/generations/{generation}/explanation")["children"][index]


def test_messy_ga_phases_are_rendered_and_described(run_page, server):
    algorithm = {"kind": "messy", "template": "random", "rounds": 1, "population": 8, "cut_rate": 1}
    path = run_page.open_run(
        {"problem": LOOSE_LINKAGE_PROBLEM, "algorithm": algorithm, "seed": 1, "stop": {"generations": 3}}
    )
    page = run_page.page
    expect(page.get_by_label("Cut and splice 1/15 · 8 chromosomes")).to_be_visible()
    assert "1,760 building blocks" in read_stage_descriptions(page, server, path, 1)["newcomers"]
    assert "1,760 individuals leave 8 copies" in read_stage_descriptions(page, server, path, 2)["survival"]

    sentences = read_stage_descriptions(page, server, path, 3)
    child = get_described_child(server, path, 3, sentences["crossover"])
    cuts, side = child["plan"]["crossover"]["cuts"], child["plan"]["crossover"]["side"]
    assert f"is cut after gene {cuts[0]}, and its mate" in sentences["pairing"]
    assert re.search(f"first {cuts[side]} genes? of .* last {3 - cuts[1 - side]} of", sentences["crossover"])
    assert f"the template fills the other {12 - len(dict(child['genotype']))}." in sentences["reading"]


def test_reordering_is_rendered_and_described(run_page, server):
    algorithm = {"population": 8, "mutation": {"kind": "reorder", "per_child": 1}}
    path = run_page.open_run(
        {"problem": LOOSE_LINKAGE_PROBLEM, "algorithm": algorithm, "seed": 1, "stop": {"generations": 3}}
    )
    expect(run_page.page.get_by_label("orders of genes among 8 individuals")).to_be_visible()
    sentences = read_stage_descriptions(run_page.page, server, path, 3)
    plan = get_described_child(server, path, 3, sentences["mutation"])["plan"]["mutation"]
    low, high = sorted(plan["positions"] + plan["partners"])
    assert f"genes {low + 1} to {high + 1} are reversed" in sentences["mutation"]
