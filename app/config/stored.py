"""Parsing a config that the store or a run file holds."""

from app.config import RunConfig
from app.core.problem import Json


def parse_config(problem: object, config: Json) -> RunConfig:
    # A stored config is fully resolved, and must load even if its preset was changed or removed.
    parsed = RunConfig.model_validate(config | {"problem": problem, "preset": None})
    return parsed.with_fields(preset=config["preset"])
