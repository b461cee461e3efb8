"""Export in the format of IOHexperimenter's `Analyzer` logger, which IOHanalyzer and iohinspector read."""

import json
import math
import re
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import orjson

from app.core.problem import Json
from app.engine.serialization import encode_json

_FORMAT_VERSION = "0.3.18"  # The release of IOHexperimenter whose layout this is.
_COLUMNS = ("evaluations", "raw_y")
_MISSING_VALUE = "NA"


class IohWriter:
    """Writes a directory for each variant of `experiment`, which is JSON as the REST API gives it."""

    def __init__(self, file: IO[bytes], experiment: Json) -> None:
        self._zip, self._variants = ZipFile(file, "w", ZIP_DEFLATED), experiment["variants"]
        self._indices = {name: index for index, name in enumerate(experiment["order"], 1)}
        self._function_ids: dict[object, int] = {}
        suite = experiment["suite"]
        # By variant: the names of its configuration and of its problem.
        self._suite_names = {
            variant_name: (configuration_name, problem["name"])
            for problem in (suite["problems"] if suite else ())
            for variant_name, configuration_name in zip(
                problem["variants"], suite["configurations"], strict=True
            )
        }

    def add_variant(self, name: str, problem_key: object, dimension: int, runs: list[Json]) -> None:
        """Write the detailed `runs` of the variant `name`, except failed ones.

        Variants with an equal `problem_key` share a function id. `dimension` is the genome's length.
        """
        if not (runs := [run for run in runs if run["curve"]]):
            return
        problem = self._variants[name]["problem"]
        algorithm_name, function_name = self._suite_names.get(name, (name, problem["title"]))
        function_id = self._function_ids.setdefault((function_name, problem_key), len(self._function_ids) + 1)
        stem = f"f{function_id}_{_sanitize_name(function_name)}"
        directory = f"{self._indices[name]}_{_sanitize_name(name)}"
        data_path = f"data_{stem}/IOHprofiler_f{function_id}_DIM{dimension}.dat"
        metadata = {
            "version": _FORMAT_VERSION,
            "suite": "Evoscope",
            "function_id": function_id,
            "function_name": function_name,
            "maximization": problem["goal"] == "max",
            "algorithm": {"name": algorithm_name, "info": f"raw_y: {problem['measure']['name']}"},
            "run_attributes": ["seed"],
            "attributes": _COLUMNS,
            "scenarios": [
                {"dimension": dimension, "path": data_path, "runs": list(map(_describe_run, runs))}
            ],
        }
        self._zip.writestr(f"{directory}/IOHprofiler_{stem}.json", _encode_ascii(metadata))
        self._zip.writestr(f"{directory}/{data_path}", "".join(map(_format_run, runs)))

    def close(self) -> None:
        self._zip.close()


def _describe_run(run: Json) -> Json:
    genome = run["best"]["genome"] if run["best"] else []
    best = {"evals": run["curve"]["evaluations"][-1], "y": run["value"], "x": genome}
    return {"instance": 1, "evals": run["evaluations"], "best": best, "seed": run["seed"]}


def _format_run(run: Json) -> str:
    """Return the header and the rows of `run`: each change of its value, and its last evaluation."""
    curve = run["curve"]
    values = {
        evaluations: value
        for evaluations, value in zip(
            [*curve["evaluations"], run["evaluations"]], [*curve["value"], run["value"]], strict=True
        )
        if evaluations and value is not None and math.isfinite(value)
    }
    # iohinspector starts a run at each row of evaluation 1. Values are known only after a whole generation.
    rows = {1: _MISSING_VALUE} | values
    return "".join(f"{first} {second}\n" for first, second in (_COLUMNS, *rows.items()))


def _sanitize_name(name: str) -> str:
    """Return `name` as a short file name that every platform accepts."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:40].strip("-")


def _encode_ascii(document: Json) -> str:
    """Return `document` as ASCII, since iohinspector opens it in the platform's default encoding."""
    return json.dumps(orjson.loads(encode_json(document)))
