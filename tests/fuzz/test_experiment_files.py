"""Seeded fuzzing: an experiment file with one corrupted field is rejected, or imports and exports again."""

import io
import json
import random
from zipfile import ZipFile

import pytest

from tests.support.workbooks import build_zip
from tests.web.routes.test_experiment_sharing import (
    PATH,
    SEARCH_DESIGN,
    SUITE_DESIGN,
    download_export,
    run_experiment,
)

ITERATION_COUNT = 30
EDGE_CASE_VALUES = [None, True, 0, 1, -1, 0.5, 1e308, -1e308, 2**53 - 1, 2**63, "", "x", "\0", [], [[]], {}]


def iterate_fields(container):
    """Yield each container within `container` with each of its keys, but only the first indices of a list."""
    for key in container if isinstance(container, dict) else range(min(len(container), 2)):
        yield container, key
        if isinstance(container[key], dict | list) and key != "config":  # test_readers.py covers configs.
            yield from iterate_fields(container[key])


def corrupt_json_lines(content, rng):
    documents = [json.loads(line) for line in content.splitlines()]
    container, key = rng.choice(list(iterate_fields(rng.choice(documents))))
    if rng.random() < 0.1:
        del container[key]
    else:
        container[key] = rng.choice(EDGE_CASE_VALUES)
    return "\n".join(map(json.dumps, documents))


def try_import_experiment(server, content):
    response = server.client.post(f"{PATH}/import", content=content)
    if response.status_code == 422:
        return False
    path = response.raise_for_status().headers["Location"]
    for format_name in ("json", "csv", "ioh", "evoscope"):
        download_export(server, path, format_name)
    server.client.delete(path).raise_for_status()
    return True


@pytest.mark.parametrize("design", [SUITE_DESIGN, SEARCH_DESIGN], ids=["suite", "search"])
def test_corrupted_experiment_files_import_or_are_rejected(server, design):
    with ZipFile(io.BytesIO(download_export(server, run_experiment(server, design), "evoscope"))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    rng, outcomes = random.Random(1), set()
    for name in ("experiment.json", "trials/0.jsonl") * (ITERATION_COUNT // 2):
        content = build_zip(members | {name: corrupt_json_lines(members[name], rng)})
        outcomes.add(try_import_experiment(server, content))
    assert outcomes == {True, False}
