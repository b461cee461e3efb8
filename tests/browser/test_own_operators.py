"""Operators of the user's own, in the form and the microscope."""

from playwright.sync_api import expect

from tests.browser.run_page import RunPage
from tests.support.server import Server, wait_until

SOURCE = '''
from app.own import *

@selection
def first_two(fitness, count, rng):
    return [0, 1] * (count // 2)

@crossover
def halves(a, b, rng, cut=6):
    """Exchange the tails."""
    return [*a[:cut], *b[cut:]], [*b[:cut], *a[cut:]]

@mutation
def flip_last(genes, rng):
    genes[-1] ^= 1
    return genes

@repair
def flip_first(genes, rng):
    genes[0] ^= 1
    return genes

@problem(bits(5), goal="max")
def ones(genes):
    return genes.sum()

@algorithm
class Sampler:
    def __init__(self, genome, rng): self.genome = genome
    def ask(self, rng): return self.genome.sample(4, rng)
    def tell(self, genomes, values): pass
'''
ALGORITHM = {
    "population": 8,
    "selection": {"kind": "first_two"},
    "mutation": {"kind": "flip_last"},
    "repair": {"kind": "flip_first"},
}
CONFIG = {
    "problem": {"kind": "onemax", "length": 12},
    "algorithm": ALGORITHM,
    "stop": {"generations": 1},
    "seed": 1,
}


def test_operators_are_chosen_explained_and_reloaded(page, server, tmp_path):
    (file := tmp_path / "mine.py").write_text(SOURCE)
    with Server(tmp_path / "data", workers=1, problems=file) as own_server:
        wait_until(lambda: own_server.get("/healthz")["problems"] == "loaded")
        own_server.sign_in(page)
        run_page = RunPage(page, own_server)
        run_page.open_draft(CONFIG)
        run_page.get_field_row("algorithm.crossover").locator("select").select_option("halves")
        expect(run_page.get_field_row("algorithm.crossover")).to_contain_text("Exchange the tails.")
        run_page.fill_field("algorithm.crossover.cut", "4")
        wait_until(lambda: page.wait_for_timeout(20) or run_page.draft["algorithm"]["crossover"]["cut"] == 4)
        run_page.click_button("Play")
        run_page.wait_for_generation(1)
        path = run_page.path

        page.goto(f"{own_server.url}{path.removeprefix('/api')}/microscope")
        for stage, expected_text in {
            "selection": "first_two returns #",
            "crossover": "matches #",
            "mutation": "gene 12 flips",
            "repair": "repair changes gene 1. Repair changes 8 of the 8 children.",
        }.items():
            page.locator(f".stages button[name={stage}]").click()
            expect(page.locator("evo-walkthrough")).to_contain_text(expected_text)

        file.write_text(SOURCE.replace("cut=6", "cut=6, new_setting='text'"))
        wait_until(lambda: "new_setting" in own_server.client.get("/api/schema").text)
        page.goto(own_server.url + path.removeprefix("/api"))
        expect(page.locator("#earlier-code-notice")).to_contain_text("earlier version of first_two, halves")
        with page.expect_event("load"):
            run_page.click_button("Use the file as it is now")
        expect(run_page.get_field_input("algorithm.crossover.new_setting")).to_have_value("text")
        expect(page.locator("#earlier-code-notice")).to_be_hidden()

        path = own_server.submit_run(CONFIG | {"problem": {"kind": "ones"}, "algorithm": {"kind": "Sampler"}})
        own_server.wait_until_inactive(path)
        page.goto(f"{own_server.url}{path.removeprefix('/api')}/microscope")
        expect(page.locator("evo-walkthrough")).to_contain_text("is one of the genomes that ask returned")
        exported = own_server.client.get(f"{path}/run.evoscope").content
        page.goto("about:blank")
    imported = server.client.post("/api/runs/import", content=exported).raise_for_status().json()
    server.sign_in(page)
    page.goto(f"{server.url}/runs/{imported['id']}")
    run_page.wait_for_generation(1)
    expect(run_page.get_field_row("algorithm")).to_contain_text("lacks its code, from mine.py")
