"""docs/reference/operators.md leads from each concept to its config name and its source."""

import json
import re

import pytest

from app.algorithms import ALGORITHMS
from app.algorithms.genetic import Genetic
from app.config import RunConfig
from app.core.component import ComponentRegistry
from app.core.stop import StopCriteria
from tests.support.paths import read_manual_page

PAGE = read_manual_page("reference/operators.md")
REGISTRIES = {"algorithm": ALGORITHMS} | {
    name: registry
    for name, field in Genetic.model_fields.items()
    for registry in field.metadata
    if isinstance(registry, ComponentRegistry)
}


def get_section(field):
    return PAGE.partition(f"## `{field}`\n")[2].partition("\n## ")[0]


@pytest.mark.parametrize("field", REGISTRIES)
def test_every_kind_has_a_row_that_links_to_its_source(field):
    rows = get_section(field).splitlines()
    missing = [
        kind
        for kind, component_type in REGISTRIES[field].kinds.items()
        if not any(
            f"`{kind}`" in row and f"(../../{component_type.__module__.replace('.', '/')}.py)" in row
            for row in rows
        )
    ]
    assert missing == []


def test_every_stop_rule_and_algorithm_field_is_documented():
    assert [rule for rule in StopCriteria.model_fields if f"`{rule}`" not in get_section("stop")] == []
    assert [name for name in Genetic.model_fields if not re.search(f'[`"]{name}[`"]', PAGE)] == []


def test_example_is_a_valid_config():
    example = json.loads(re.search(r"```json(.*?)```", PAGE, re.DOTALL)[1])
    assert RunConfig.model_validate(example).algorithm.islands.count == 3
