"""The loaded versions of users' code. A config refers to one by its hash, never by its source."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from app.algorithms import ALGORITHMS
from app.algorithms.add_ons.initialization import INITIALIZERS
from app.core.component import Component, ComponentRegistry
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.operators.crossover import CROSSOVERS
from app.operators.mutation import MUTATIONS
from app.operators.repair import REPAIRS
from app.operators.selection import SELECTIONS
from app.operators.survival import SURVIVALS
from app.own import operators
from app.own.adapter import create_problem_class
from app.own.ask_tell import CustomAlgorithm
from app.own.component import CustomComponent, create_component_class
from app.own.declarations import Declaration
from app.own.decorators import ComponentDeclaration
from app.own.definitions import get_definition
from app.own.file import ProblemFile
from app.own.in_process import create_in_process_file
from app.own.loader import UserCodeError
from app.own.missing_code import MISSING_CODE, export_declaration, find_versioned_settings, parse_missing_file
from app.problems import PROBLEMS

type ClassesByRole = dict[str, dict[str, type[Any]]]  # The inner keys are kinds.

_PREFIX = "own_"  # Of the kind of a declaration that has the name of a built-in kind.
REGISTRIES: Mapping[str, ComponentRegistry[Any]] = {
    "problem": PROBLEMS,
    "algorithm": ALGORITHMS,
    "initialization": INITIALIZERS,
    "selection": SELECTIONS,
    "crossover": CROSSOVERS,
    "mutation": MUTATIONS,
    "repair": REPAIRS,
    "survival": SURVIVALS,
}
_ADAPTERS: Mapping[str, type[CustomComponent]] = {
    "algorithm": CustomAlgorithm,
    "initialization": operators.CustomInitializer,
    "selection": operators.CustomSelection,
    "crossover": operators.CustomCrossover,
    "mutation": operators.CustomMutation,
    "repair": operators.CustomRepair,
    "survival": operators.CustomSurvival,
}
_MAX_IN_PROCESS_FILES = 512
_in_process_versions: deque[str] = deque()


class MissingProblemFileError(Exception):
    """Raised in a worker that has not yet received the file with this version."""


class ProblemFileRegistry:
    def __init__(self) -> None:
        self.files: dict[str, ProblemFile] = {}
        self.classes: ClassesByRole = {}  # What the current version declares.
        self.unavailable_reason: str | None = None  # Why `classes` is empty.
        self.is_worker = False  # True in a worker, which is sent each version when it first needs it.

    @property
    def plugins(self) -> dict[str, type[Any]]:
        """The problems of the current version."""
        return self.classes.get("problem", {})

    @property
    def current_version(self) -> str | None:
        return next((c.file.version for classes in self.classes.values() for c in classes.values()), None)

    def add_file(self, file: ProblemFile) -> None:
        self.files[file.version] = file

    def activate_file(self, file: ProblemFile) -> None:
        self.classes, self.unavailable_reason = create_classes(file), None
        self.add_file(file)

    def deactivate_file(self, unavailable_reason: str | None) -> None:
        self.classes, self.unavailable_reason = {}, unavailable_reason

    def find_class(self, role: str, raw_settings: Json) -> type[Component] | None:
        kind, version = raw_settings["kind"], raw_settings.get("version")
        current_class = self.classes.get(role, {}).get(kind)
        if version is None:
            if self.unavailable_reason:
                raise FieldValidationError(
                    "kind", f"'{kind[:60]}' is not a built-in kind, and {self.unavailable_reason}"
                )
            return current_class
        if MISSING_CODE in raw_settings:
            file: ProblemFile | None = parse_missing_file(str(version), raw_settings[MISSING_CODE])
        elif current_class and current_class.file.version == version:
            return current_class
        elif (file := self.files.get(str(version))) is None and self.is_worker:
            raise MissingProblemFileError(version)
        if file and (component_class := _find_declared_class(file, role, kind)):
            return component_class
        for declared_role, declaration in _list_declarations(file) if file else ():
            if kind in (declaration.kind, _PREFIX + declaration.kind):
                raise FieldValidationError(
                    "kind",
                    f"{declaration.kind} is declared with @{declared_role}, but this setting needs @{role}",
                )
        raise FieldValidationError(
            "version",
            f"This server has never loaded that version of the {role}'s file. "
            + (
                "Leave `version` out to use the current one"
                if current_class
                else "Its host can load the file with --problems"
            ),
        )

    def export_declarations(self, config: Json) -> Json:
        """Return the declaration of each of users' components in `config`, for `import_declarations`."""
        return {
            _get_declaration_key(settings): export_declaration(file, declaration)
            for settings in find_versioned_settings(config)
            if (file := self.files.get(settings["version"]))
            for _, declaration in _list_declarations(file)
            if settings["kind"] in (declaration.kind, _PREFIX + declaration.kind)
        }

    def import_declarations(self, config: Json, declarations: Json) -> None:
        """Put `declarations` into the settings of those components in `config` whose code this server lacks."""
        for settings in find_versioned_settings(config):
            if settings["version"] in self.files:
                settings.pop(MISSING_CODE, None)
            elif declaration := declarations.get(_get_declaration_key(settings)):
                settings[MISSING_CODE] = declaration


class _RolePlugins:
    """The part of `PROBLEM_FILES` that the `ComponentRegistry` of `role` sees."""

    def __init__(self, role: str) -> None:
        self._role = role

    @property
    def plugins(self) -> dict[str, type[Any]]:
        return PROBLEM_FILES.classes.get(self._role, {})

    def find_class(self, raw_settings: Json) -> type[Any] | None:
        return PROBLEM_FILES.find_class(self._role, raw_settings)


def register_declaration(declared: object) -> Json:
    """Return the settings, `kind` and `version`, by which a `RunConfig` in this process selects `declared`.

    `declared` is a function or class that `problem`, `algorithm` or an operator's decorator has returned. It needs
    no source file. Add keys to the result to override its settings.

    Every call registers a new version, so that no worker keeps earlier values of the code's globals: call it once
    for a run or an experiment. The code reaches other processes in two ways, both through cloudpickle. A validated
    config, problem or operator pickles with it, and a `Worker` is sent it when a task parses these settings.
    """
    if (definition := get_definition(declared)) is None:
        name = getattr(declared, "__name__", type(declared).__name__)
        raise TypeError(f"{name} is not declared. Put a decorator such as @problem(…) or @crossover above it")
    file = create_in_process_file(definition)
    ((kind,),) = create_classes(file).values()
    PROBLEM_FILES.add_file(file)
    _in_process_versions.append(file.version)
    if (
        len(_in_process_versions) > _MAX_IN_PROCESS_FILES
    ):  # Or a loop of runs would keep all that their code refers to.
        del PROBLEM_FILES.files[_in_process_versions.popleft()]
    return {"kind": kind, "version": file.version}


def create_classes(file: ProblemFile) -> ClassesByRole:
    """Return a class for each declaration in `file`."""
    classes: ClassesByRole = {}
    taken_names: set[str] = set()
    for role, declaration in _list_declarations(file):
        if (names := {declaration.kind, kind := _get_kind(role, declaration.kind)}) & taken_names:
            raise UserCodeError(f"There is a declaration called {kind} already. Rename one of them.")
        taken_names |= names
        classes.setdefault(role, {})[kind] = _create_class(file, role, declaration.kind)
    return classes


def _find_declared_class(file: ProblemFile, role: str, kind: str) -> type[Component] | None:
    """Match the declared name too, which a run holds if it is older than the built-in kind of that name."""
    for declared_role, declaration in _list_declarations(file):
        if declared_role == role and kind in (declaration.kind, _get_kind(role, declaration.kind)):
            try:
                return _create_class(file, role, declaration.kind)
            except UserCodeError as error:
                raise FieldValidationError("kind", str(error)) from None
    return None


def _create_class(file: ProblemFile, role: str, name: str) -> type[Component]:
    if role == "problem":
        return create_problem_class(file, name, _get_kind(role, name))
    return create_component_class(_ADAPTERS[role], file, name, _get_kind(role, name))


def _list_declarations(file: ProblemFile) -> list[tuple[str, Declaration | ComponentDeclaration]]:
    """Return the declarations in `file`, each after its role."""
    return [*(("problem", d) for d in file.declarations), *((d.role, d) for d in file.components)]


def _get_kind(role: str, name: str) -> str:
    return _PREFIX + name if name in REGISTRIES[role].built_in else name


def _get_declaration_key(settings: Json) -> str:
    return f"{settings['version']}/{settings['kind']}"


PROBLEM_FILES = ProblemFileRegistry()
for _role, _registry in REGISTRIES.items():
    _registry.plugin_provider = _RolePlugins(_role)
