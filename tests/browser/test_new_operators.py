"""The manual's example operators, each added as one file to a copy of the app, work on every page."""

import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from app.assets import STATIC_DIRECTORY
from tests.support.paths import read_manual_page
from tests.support.server import Server

IMPORTS = """
from typing import Literal
import numpy as np
from app.core.arrays import *
from app.core.genomes import *
from app.core.random import *
from app.operators.crossover.base import *
from app.operators.mutation.base import *
from app.operators.plan import *
"""
# Operators whose plan is only a seed, and which declare no gene sources.
SEEDED_OPERATORS = {
    "app/operators/crossover/seeded.py": """
class SeededCrossover(Crossover):
    title = "Seeded"
    kind: Literal["seeded"] = "seeded"

    def declare_plan(self, genome):
        return [declare_seeds("pair")]

    def sample_plan(self, genome, pair_count, rng):
        return {"seeds": draw_seeds(rng, pair_count)}

    def apply_plan(self, plan, genome, genomes, parents):
        children = genomes[parents[np.arange(len(parents)) ^ 1]]
        for index, child in enumerate(children):
            if genome.kind == "integers":
                child[0] = 1 + plan["seeds"][index // 2] % 30
        return children
""",
    "app/operators/mutation/seeded.py": """
class SeededMutation(ChildMutation):
    title = "Seeded"
    kind: Literal["seeded"] = "seeded"

    def declare_plan(self, genome):
        return [declare_seeds("offspring")]

    def sample_plan_at_rates(self, genome, rates, rng):
        return {"seeds": draw_seeds(rng, len(rates))}

    def apply_plan(self, plan, genome, children):
        children[plan["seeds"] % 2 == 1] = genome.sample_genomes(1, create_rng(0, 0))[0]
""",
}
EQUATION_FORM = {
    "problem": "equation",
    "population": "1 2 3 4\n11 12 13 14",
    "selection": "picked",
    "choices": "1 2",
}


@pytest.fixture(scope="module")
def extended_server(tmp_path_factory):
    root = tmp_path_factory.mktemp("extended")
    for directory in ("app", "static", "templates"):
        shutil.copytree(STATIC_DIRECTORY.parent / directory, root / directory)
    examples = dict(
        re.findall(
            r"```python\n# (app/\S+)\n(.*?)```", read_manual_page("development/operators.md"), re.DOTALL
        )
    )
    assert len(examples) == 2
    seeded_modules = {path: IMPORTS + source for path, source in SEEDED_OPERATORS.items()}
    for path, source in (examples | seeded_modules).items():
        (root / path).write_text(source, encoding="utf-8")
    server = Server(root / "store", cwd=root, workers=1)
    server.environment["PYTHONPATH"] = str(root)
    with server:
        yield server
    assert "Traceback" not in server.log_path.read_text()


def run_generations(server, problem, crossover, mutation):
    algorithm = {
        "population": 8,
        "elites": 0,
        "crossover": crossover,
        "mutation": mutation,
        "survival": {"kind": "generational"},
    }
    path = server.submit_run(
        {
            "problem": {"kind": problem},
            "algorithm": algorithm,
            "stop": {"generations": 1, "target": None},
            "seed": 4,
        }
    )
    assert server.wait_until_inactive(path)["generation"] == 1
    return path, server.get(f"{path}/generations/1/explanation")


def read_stage_description(page, stage):
    page.locator(f".stages button[name={stage}]").click()
    page.wait_for_selector(f"evo-walkthrough[data-stage={stage}][data-still]:not([aria-busy])")
    return page.locator(".sentence").text_content()


@pytest.fixture(autouse=True)
def reduced_motion(page):
    page.emulate_media(reduced_motion="reduce")


def test_examples_work_in_microscope_and_lineage(page, extended_server):
    operators = {"kind": "alternate", "rate": 1}, {"kind": "mirror", "per_child": 1}
    path, trace = run_generations(extended_server, "diophantine", *operators)
    for child in trace["children"]:
        size, [position] = child["plan"]["crossover"]["sizes"], child["plan"]["mutation"]["positions"]
        assert child["donors"] == [gene // size % 2 for gene in range(4)]
        assert child["genome"][position] == 31 - child["crossed"][position]
        assert child["places"]["mutation"] == [-1 if gene == position else gene for gene in range(4)]
    for row, survivor in enumerate(trace["survivors"]):
        child = trace["children"][survivor["child"]]
        ancestry = extended_server.get(f"{path}/generations/1/individuals/{row}/ancestry")
        for source_index, donor, position in zip(
            ancestry["genes"], child["donors"], child["places"]["mutation"], strict=True
        ):
            source = ancestry["sources"][source_index]
            expected = ("mutated", row) if position < 0 else ("founder", child["parents"][donor])
            assert (source["cause"], source["index"]) == expected
    page.goto(f"{extended_server.url}{path.removeprefix('/api')}/microscope#generation=1")
    assert re.search(
        r"keeps \d genes? of #\d and takes \d from #\d", read_stage_description(page, "crossover")
    )
    old, new = re.search(r"changes from (\d+) to (\d+)", read_stage_description(page, "mutation")).groups()
    assert int(old) + int(new) == 31


def test_examples_work_in_manual_mode(page, extended_server, allowed_errors):
    page.goto(f"{extended_server.url}/by-hand#{urlencode(EQUATION_FORM | {'cuts': ''})}")
    page.locator("select[name=crossover]").select_option(label="Alternate")
    page.locator("select[name=mutation]").select_option(label="Mirror")
    expect(page.locator("form")).to_contain_text("Each pair: block size")
    allowed_errors.append("422")
    page.get_by_role("textbox", name="Cuts").fill("5")
    expect(page.get_by_role("alert")).to_have_text("sizes must be an integer from 1 to 4, got 5")
    page.get_by_role("textbox", name="Cuts").fill("1")
    page.get_by_role("textbox", name="Mutations").fill("1 2")
    page.wait_for_function("() => document.querySelector('evo-walkthrough').trace?.child.genome[1] === 19")
    assert "Child 1 keeps 2 genes of #1 and takes 2 from #2." in read_stage_description(page, "crossover")
    assert "In child 1, gene 2 changes from 12 to 19." in read_stage_description(page, "mutation")


def test_operator_without_gene_sources_is_described_by_comparison(page, extended_server):
    page.goto(
        f"{extended_server.url}/by-hand#{urlencode(EQUATION_FORM | {'crossover': 'seeded', 'cuts': '6'})}"
    )
    assert (
        read_stage_description(page, "crossover")
        == "Child 1 matches #1 at 0 positions, only #2 at 3, and neither at 1."
    )


@pytest.mark.parametrize("problem", ["queens", "regression"])
def test_operators_without_gene_sources_show_parents_and_offspring(page, extended_server, problem):
    path, trace = run_generations(extended_server, problem, {"kind": "seeded"}, {"kind": "seeded"})
    assert trace["broods"][0]["counts"]["crossed"] == 4
    for child in trace["children"]:
        assert child["crossed"] == trace["adults"][child["parents"][1]]["genome"]
        for position, (gene, donor) in enumerate(zip(child["crossed"], child["donors"], strict=True)):
            assert trace["adults"][child["parents"][donor]]["genome"][position] == gene
    page.goto(f"{extended_server.url}{path.removeprefix('/api')}/microscope#generation=1")
    assert "and neither at 0." in read_stage_description(page, "crossover")
    assert not re.search("undefined|NaN", read_stage_description(page, "mutation"))
