"""One version of a file of users' code: its source and its declarations."""

import dataclasses
import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import Any

import orjson

from app.own.declarations import Declaration
from app.own.decorators import ComponentDeclaration
from app.own.loader import UserCode, UserCodeError, UserModule


@dataclass(frozen=True)
class ProblemFile:
    path: str
    source: str
    declarations: list[Declaration]  # Its problems.
    tables: dict[str, int]  # Checksums of its module-level numeric arrays, by variable name.
    version: str  # The hash of `source`, `declarations`, `tables` and `components`.
    components: list[ComponentDeclaration] = field(default_factory=list)  # Its operators and algorithms.

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name  # It accepts both path separators.

    def load_code(self) -> UserCode:
        """Execute the file in a worker. Raise `UserCodeError` if its declarations or tables have changed."""
        return _load_module(self)

    def __hash__(self) -> int:
        return hash(self.version)


def inspect_problem_file(path: str, source: str) -> ProblemFile:
    """Execute `source` as the file `path` and return its declarations. Only workers call this."""
    code = UserModule(path, source)
    components = code.component_declarations
    version = compute_version([source, code.declarations, code.checksums, *components])
    file = ProblemFile(path, source, code.declarations, code.checksums, version, components)
    if not file.declarations and not components:
        raise UserCodeError(
            f"{file.name} declares no problem, operator or algorithm. Put @problem(…) above a fitness function."
        )
    if difference := _find_difference(file, UserModule(path, source)):
        raise UserCodeError(
            f"{difference} differs each time {file.name} is loaded, so each worker would solve another problem. "
            "Give its random generator a seed or, if it is only scratch space, start its name with _."
        )
    return file


def compute_version(content: list[Any]) -> str:
    """Return the hash of `content`, which holds JSON values and declarations."""
    return hashlib.sha256(_encode_hashed_fields(content)).hexdigest()[:16]


def _encode_hashed_fields(content: list[Any]) -> bytes:
    return orjson.dumps(content, default=_get_hashed_fields, option=orjson.OPT_PASSTHROUGH_DATACLASS)


def _get_hashed_fields(declaration: Any) -> dict[str, Any]:
    """Omit fields at their defaults, and problems' string settings, so that released versions keep their hashes."""
    fields = {}
    for attribute in dataclasses.fields(declaration):
        factory = attribute.default_factory
        default = attribute.default if factory is dataclasses.MISSING else factory()
        if (value := getattr(declaration, attribute.name)) != default:
            fields[attribute.name] = value
    if isinstance(declaration, Declaration):
        fields["settings"] = {k: value for k, value in declaration.settings.items() if type(value) is not str}
    return fields


@lru_cache(maxsize=4)
def _load_module(file: ProblemFile) -> UserModule:
    code = UserModule(file.path, file.source)
    if difference := _find_difference(file, code):
        raise UserCodeError(
            f"{difference} is not what it was when {file.name} was first loaded. If data that it reads has "
            f"changed, save {file.name} again and start a new run."
        )
    return code


def _find_difference(file: ProblemFile, code: UserModule) -> str | None:
    for name, checksum in file.tables.items():
        if code.checksums.get(name) != checksum:
            return f"`{name}`"
    # Compared as values, since a stored file reads the bound 0 back as 0.0.
    stored, loaded = (orjson.loads(_encode_hashed_fields(each.declarations)) for each in (file, code))
    if stored != loaded:
        return "What @problem declares"
    return None if file.components == code.component_declarations else "What its decorators declare"
