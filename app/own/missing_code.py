"""Problems, operators and algorithms whose code this server lacks, as an imported run refers to them.

A run file holds their declarations, which are data. The import copies each into its component's settings, so it is
stored, counted and deleted with the run, and can never be mistaken for code that the host has loaded.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter

from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Json
from app.own import declarations
from app.own.declarations import Declaration, GenomeShape
from app.own.decorators import ComponentDeclaration
from app.own.file import ProblemFile
from app.own.loader import UserCode, UserCodeError

MISSING_CODE = "missing_code"  # The setting that holds an `ExportedDeclaration`.
_MAX_SETTING_COUNT = 200


class ExportedDeclaration(BaseModel):
    file: Annotated[str, Field(max_length=255)]  # The name alone.
    problem: Declaration | None = None
    component: ComponentDeclaration | None = None


@dataclass(frozen=True, eq=False)
class MissingFile(ProblemFile):
    def load_code(self) -> UserCode:
        raise UserCodeError(
            f"This server lacks the code in {self.name}. Its host can load the file with --problems, and you can "
            "then import the run again."
        )


def export_declaration(file: ProblemFile, declaration: Declaration | ComponentDeclaration) -> Json:
    """Return `declaration` from `file` as the JSON of an `ExportedDeclaration`."""
    key = "problem" if isinstance(declaration, Declaration) else "component"
    return {
        "file": file.name[:255],
        key: TypeAdapter(type(declaration)).dump_python(declaration, mode="json"),
    }


def parse_missing_file(version: str, raw_declaration: Any) -> MissingFile:
    """Return the file of `version` that holds only the untrusted `raw_declaration`, and no code."""
    with prefix_field_path(MISSING_CODE):
        try:
            exported = ExportedDeclaration.model_validate(raw_declaration)
            problems = [_check_problem(exported.problem)] if exported.problem else []
            components = [_check_texts(exported.component)] if exported.component else []
        except (TypeError, ValueError, IndexError, OverflowError) as error:
            reason = "" if hasattr(error, "errors") else f": {error}"
            raise FieldValidationError("", f"Not the declaration of a problem or operator{reason}") from None
    return MissingFile(exported.file, "", problems, {}, version[:64], components)


def find_versioned_settings(document: Any) -> Iterator[Json]:
    """Yield the settings of each component in the JSON `document` that refers to a version of users' code."""
    pending = [document]
    while pending:
        if isinstance(node := pending.pop(), dict):
            if isinstance(node.get("kind"), str) and isinstance(node.get("version"), str):
                yield node
            pending += [value for key, value in node.items() if key != MISSING_CODE]
        elif isinstance(node, list) and node and isinstance(node[0], dict):
            pending += node


def _check_problem(declaration: Declaration) -> Declaration:
    """Apply the decorator's checks to `declaration`, and drop the features that would call its code."""
    genome = _rebuild_shape(declaration.genome)
    goal, names = declaration.goal, declaration.objective_names
    if len(names) != (0 if isinstance(goal, str) else len(goal)):
        raise ValueError("objective_names must have an entry for each of several goals")
    declarations.problem(
        genome,
        goal=goal if isinstance(goal, str) else dict(zip(names, goal, strict=True)),
        target=declaration.target,
        reference_point=declaration.reference_point,
        metrics=declaration.metrics,
    )
    texts = {"measure": declaration.measure[:40], "unit": declaration.unit[:40]}
    return replace(_check_texts(declaration), genome=genome, describes=False, draws=False, **texts)  # type: ignore[arg-type]


def _rebuild_shape(shape: GenomeShape) -> GenomeShape:
    genes = shape.names or shape.length
    if shape.variables:
        return declarations.variables(dict(zip(shape.names, shape.variables, strict=True)))
    if shape.kind == "integers":
        return declarations.integers(genes, int(shape.low[0]), int(shape.high[0]))
    if shape.kind == "reals":
        return declarations.reals(genes, shape.low, shape.high)
    return declarations.bits(genes) if shape.kind == "bits" else declarations.permutation(genes)


def _check_texts[Declared: (Declaration, ComponentDeclaration)](declaration: Declared) -> Declared:
    names = [declaration.kind, *declaration.settings]
    if len(names) > _MAX_SETTING_COUNT or not all(name.isidentifier() and len(name) <= 200 for name in names):
        raise ValueError(f"kind and its settings, at most {_MAX_SETTING_COUNT}, must be Python identifiers")
    return replace(declaration, title=declaration.title[:100], description=declaration.description[:1000])
