"""The names that programs and stored data depend on. names.json holds those of release 0.1.0."""

import inspect
import io
import json
import typing
from pathlib import Path

import numpy as np
import typer
from pydantic import BaseModel

from app import own
from app.algorithms import ALGORITHMS
from app.cli.main import cli
from app.config import RunConfig
from app.engine.checkpoints import to_bytes
from app.engine.loop import compute_next_state
from app.engine.simulated_ratings import add_simulated_ratings
from app.problems import PROBLEMS
from app.settings import Settings
from tests.pinned.hashes import list_configs

NAMES_FILE = Path(__file__).with_name("names.json")


def read_pinned_names():
    return json.loads(NAMES_FILE.read_text(encoding="utf-8"))


def list_routes(openapi):
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            # A path parameter's name is not part of any URL.
            route = f"{method.upper()} {'/'.join('*' if '{' in part else part for part in path.split('/'))}"
            yield route
            yield from (
                f"{route}?{item['name']}" for item in operation.get("parameters", []) if item["in"] == "query"
            )


def list_settings():
    """Yield each kind, field and choice of a config as a dotted path."""
    yield from RunConfig.model_fields
    yield from _list_fields("stop", RunConfig.model_fields["stop"].annotation)
    yield from _list_fields("edits", RunConfig.model_fields["edits"].annotation)
    for kind, problem in PROBLEMS.kinds.items():
        yield from _list_fields(f"problem.{kind}", problem)
        yield from (f"preset.{kind}.{preset.name}" for preset in problem.presets)
    registries = {}
    for kind, algorithm in ALGORITHMS.kinds.items():
        yield from _list_fields(f"algorithm.{kind}", algorithm)
        for name, field in algorithm.model_fields.items():
            for item in field.metadata:
                if hasattr(item, "kinds"):
                    registries[name] = item
    for name, registry in registries.items():
        for kind, operator in registry.kinds.items():
            yield from _list_fields(f"{name}.{kind}", operator)


def _list_fields(path, annotation):
    if typing.get_origin(annotation) is typing.Literal:
        yield from (f"{path}={choice}" for choice in typing.get_args(annotation))
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield path
        for name, field in annotation.model_fields.items():
            if name != "kind":
                yield f"{path}.{name}"
                if not any(hasattr(item, "kinds") for item in field.metadata):
                    yield from _list_fields(f"{path}.{name}", field.annotation)
    else:
        for argument in typing.get_args(getattr(annotation, "__value__", annotation)):
            yield from _list_fields(path, argument)


def list_commands():
    for name, command in typer.main.get_command(cli).commands.items():
        yield name
        for parameter in command.params:
            yield from (
                f"{name} {option}" for option in parameter.opts + parameter.secondary_opts if option[0] == "-"
            )


def list_variables():
    return [f"{Settings.model_config['env_prefix']}{name}".upper() for name in Settings.model_fields]


def list_declarations():
    for name in own.__all__:
        yield name
        if inspect.isfunction(function := getattr(own, name)):
            yield from (f"{name}({parameter})" for parameter in inspect.signature(function).parameters)


def list_columns(connection):
    query = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    return [f"{table}.{column}" for table, column in connection.execute(query)]


def list_engine_names():
    """Return the stage names, plan keys and checkpoint keys of the first step of every pinned config."""
    names = set()

    def record_stage(stage, plan, *_):
        names.update([f"stage {stage}", *(f"stage {stage}: {key}" for key in plan)])

    for request in list_configs().values():
        config = add_simulated_ratings(RunConfig.model_validate(request | {"seed": 1}), 1)
        state = compute_next_state(
            config, config.get_phase(1), compute_next_state(config, config.get_phase(0), None), record_stage
        )
        names.update(f"checkpoint {key}" for key in np.load(io.BytesIO(to_bytes(state))))
    return names
