"""Execution of users' code. Every exception from it becomes a `UserCodeError`."""

import contextlib
import linecache
import random
import reprlib
import sys
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

import numpy as np

from app.core.arrays import Genomes
from app.own.declarations import Definition
from app.own.decorators import ComponentDefinition
from app.own.definitions import collect_definitions

MODULE_PREFIX = "own_problems_"
_MAX_TRACEBACK_LENGTH, _MAX_TEXT_LENGTH = 6000, 300
_MAX_DESCRIPTION_LENGTH = 10_000
_INTERNAL_PATHS = (str(Path(__file__).parent), contextlib.__file__)  # Where a traceback begins.


class UserCodeError(Exception):
    """An error in a user's code. The message is a summary line and an optional traceback."""


class UserCode:
    """The `definitions` that were compiled from `filename`, and the module-level `generators` that they use."""

    _propagated_errors: tuple[type[BaseException], ...] = (UserCodeError, KeyboardInterrupt)

    def __init__(self, filename: str, definitions: list[Any], generators: list[np.random.Generator]) -> None:
        self._filename, self.generators = filename, generators
        self.definitions = [d for d in definitions if isinstance(d, Definition)]
        self.components = [d for d in definitions if isinstance(d, ComponentDefinition)]
        self.declarations = [definition.declaration for definition in self.definitions]
        self.component_declarations = [definition.declaration for definition in self.components]

    def describe_individual(self, definition: Definition, individual: Any) -> str:
        assert definition.describe is not None
        with self.wrap_user_errors():
            text = str(definition.describe(individual))
        if len(text) > _MAX_DESCRIPTION_LENGTH:
            text = f"{text[:_MAX_DESCRIPTION_LENGTH]}… (cut at {_MAX_DESCRIPTION_LENGTH:,} characters)"
        return sanitize_text(text)

    def seed_generators(self, seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed)
        for index, generator in enumerate(self.generators):
            generator.bit_generator.state = type(generator.bit_generator)([seed, index]).state

    @contextmanager
    def wrap_user_errors(self) -> Iterator[None]:
        """Turn an exception from the `with` block into a `UserCodeError` with the user's part of the traceback."""
        try:
            yield
        except self._propagated_errors:
            raise
        except BaseException as error:  # `sys.exit()` too.
            raise UserCodeError(sanitize_text(self._format_error(error))) from None

    def _format_error(self, error: BaseException) -> str:
        report = traceback.TracebackException.from_exception(error)
        while report.stack and report.stack[0].filename.startswith(_INTERNAL_PATHS):
            del report.stack[0]
        summary = f"{type(error).__name__}: {error}".splitlines()[0][:_MAX_TEXT_LENGTH].removesuffix(": ")
        if lines := [frame.lineno for frame in report.stack if frame.filename == self._filename]:
            summary += f" ({PureWindowsPath(self._filename).name}, line {lines[-1]})"
        return f"{summary}\n{''.join(report.format())[-_MAX_TRACEBACK_LENGTH:].rstrip()}"


class UserModule(UserCode):
    """The module that results from executing `source` as the file `path`."""

    _propagated_errors = (UserCodeError,)  # Workers ignore Ctrl-C, so only the code itself can raise it.

    def __init__(self, path: str, source: str) -> None:
        self._filename, self._source, self.generators = PureWindowsPath(path).name, source, []
        module = ModuleType(f"{MODULE_PREFIX}{zlib.crc32(source.encode())}")
        module.__file__, sys.modules[module.__name__] = path, module
        if (module_directory := str(Path(path).parent)) not in sys.path:
            sys.path.append(module_directory)
        variables = vars(module)
        self.seed_generators(0)  # Module-level random data must be equal in every worker.
        with collect_definitions() as definitions, self.wrap_user_errors():
            exec(compile(source, self._filename, "exec", dont_inherit=True), variables)
        generators = [value for value in variables.values() if isinstance(value, np.random.Generator)]
        super().__init__(self._filename, definitions, generators)
        self.checksums = dict(_compute_checksums(variables))

    def _format_error(self, error: BaseException) -> str:
        # The traceback must show the executed source, even if the file has changed since.
        linecache.cache[self._filename] = (0, None, self._source.splitlines(keepends=True), self._filename)
        return super()._format_error(error)


def _compute_checksums(variables: dict[str, Any]) -> Iterator[tuple[str, int]]:
    for name, value in variables.items():
        if isinstance(value, np.ndarray | list | tuple) and not name.startswith("_"):
            with suppress(TypeError, ValueError), np.errstate(over="ignore"):
                if (table := np.asarray(value)).dtype.kind in "biuf":
                    # As float32, since processors differ in the last digit.
                    yield name, zlib.crc32(table.astype(np.float32).tobytes())


def widen_dtype(genomes: Genomes) -> Genomes:
    """Return a 64-bit copy of `genomes`, which user code can mutate and sum without overflowing uint8."""
    return genomes.astype(np.float64 if genomes.dtype.kind == "f" else np.int64, order="C")


def describe_result(result: Any) -> str:
    if isinstance(result, np.ndarray):
        return f"an array of shape {result.shape} and type {result.dtype}"
    return sanitize_text(reprlib.repr(result.item() if isinstance(result, np.generic) else result))


def sanitize_text(text: str) -> str:
    return text.encode(errors="replace").decode()
