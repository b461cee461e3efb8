"""Evolutionary algorithms in a script or a notebook, with the engine of the Evoscope server.

    import evoscope as evo

    @evo.problem(evo.reals(10, -5, 5), goal="min")
    def sphere(x):
        return x @ x

    result = evo.solve(sphere, seed=1)

docs/reference/python.md describes every name. Each is imported on first use, so this import is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evoscope._name_clash import check_engine_package

if TYPE_CHECKING:
    from app.own import *  # noqa: F403
    from app.own.loader import UserCodeError as UserCodeError
    from evoscope.archive import Archive as Archive
    from evoscope.client import Client as Client
    from evoscope.client import Job as Job
    from evoscope.comparing import compare as compare
    from evoscope.errors import ConfigError as ConfigError
    from evoscope.errors import ServerError as ServerError
    from evoscope.experiment_results import ExperimentResult as ExperimentResult
    from evoscope.reading import read_problem as read_problem
    from evoscope.results import Best as Best
    from evoscope.results import Frame as Frame
    from evoscope.results import Front as Front
    from evoscope.results import Result as Result
    from evoscope.solving import solve as solve
    from evoscope.watching import watch as watch

# The declarations, such as `problem` and `crossover`, are those in `app.own.__all__`.
_MODULES_BY_NAME = {
    "Best": "evoscope.results",
    "Client": "evoscope.client",
    "ConfigError": "evoscope.errors",
    "ExperimentResult": "evoscope.experiment_results",
    "Frame": "evoscope.results",
    "Front": "evoscope.results",
    "Archive": "evoscope.archive",
    "Job": "evoscope.client",
    "Result": "evoscope.results",
    "ServerError": "evoscope.errors",
    "UserCodeError": "app.own.loader",
    "compare": "evoscope.comparing",
    "read_problem": "evoscope.reading",
    "solve": "evoscope.solving",
    "watch": "evoscope.watching",
}

check_engine_package()

if not TYPE_CHECKING:  # A type checker would otherwise accept any misspelt name.

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("evoscope")
        if name == "__all__":
            return _list_public_names()
        if name.startswith("_") or (name not in _MODULES_BY_NAME and name not in _list_public_names()):
            raise AttributeError(f"module 'evoscope' has no attribute {name!r}")
        check_engine_package()  # The working directory may have changed since the import.
        globals()[name] = getattr(import_module(_MODULES_BY_NAME.get(name, "app.own")), name)
        return globals()[name]


def __dir__() -> list[str]:
    return _list_public_names()


def _list_public_names() -> list[str]:
    check_engine_package()
    return [*_MODULES_BY_NAME, *import_module("app.own").__all__]
