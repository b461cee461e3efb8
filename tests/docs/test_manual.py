"""The manual's links resolve, and its examples run."""

import json
import re
import subprocess
import sys

import pytest

from app.algorithms import ALGORITHMS
from app.problems import PROBLEMS
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def read_without_code_blocks(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_without_code_blocks(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]+`", "", read_without_code_blocks(page))
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


def test_readme_lists_every_page():
    assert [
        page.name
        for page in PAGES[1:]
        if page.relative_to(ROOT).as_posix() not in read_without_code_blocks(PAGES[0])
    ] == []


def test_readme_counts_are_current():
    counts = {
        name: int(count) for count, name in re.findall(r"\*\*(\d+) (\w+)", read_without_code_blocks(PAGES[0]))
    }
    assert counts == {
        "problems": len(PROBLEMS.built_in),
        "algorithms": len(ALGORITHMS.built_in.keys() - {"external"}),
        "lessons": len(list((ROOT / "templates/lessons").glob("*.md"))),
    }


@pytest.mark.parametrize("page", ["README.md", "docs/reference/api.md"])
def test_curl_examples_reach_target(server, page):
    body = re.search(r"/api/runs\s.*?-d '(.*?)'", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)[1]
    assert server.wait_until_inactive(server.submit_run(json.loads(body)))["stop_reason"] == "target"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_curl_examples_send_the_key(page):
    commands = re.findall(
        r"(?:^|\| |\$\()(curl (?:.*\\\n)*.*/api/.*)", page.read_text(encoding="utf-8"), re.MULTILINE
    )
    assert [command for command in commands if "bearer" not in command.lower()] == []


def test_example_problem_is_solved(tmp_path):
    source = re.search(
        r"```python\n(.*?)```",
        (ROOT / "docs/development/extending.md").read_text(encoding="utf-8"),
        re.DOTALL,
    )[1]
    (tmp_path / "leading_ones.py").write_text(source)
    script = """
import leading_ones
from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
config = RunConfig.model_validate({"problem": {"kind": "leading_ones"}, "seed": 1})
print(advance_run(config, None, SliceBudget()).stop_reason)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "target"
    )
