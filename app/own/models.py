"""The Pydantic class of a declared problem, operator or algorithm, whose fields are its settings."""

import inspect
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, create_model

from app.algorithms.base import Algorithm
from app.core.component import Component, define_setting
from app.core.problem import Json
from app.own.declarations import Declaration
from app.own.decorators import ComponentDeclaration
from app.own.definitions import MAX_SETTING_LENGTH
from app.own.file import ProblemFile
from app.own.loader import UserCodeError
from app.own.missing_code import MISSING_CODE, MissingFile

MAX_CACHED_CLASSES = 128  # Bounded, since requests and a notebook's calls create classes.
_BOUNDS: dict[type, dict[str, int]] = {
    int: {"gt": -(2**53), "lt": 2**53},
    str: {"max_length": MAX_SETTING_LENGTH},
}


def create_declared_class[Base: Component](
    base: type[Base], file: ProblemFile, declaration: Declaration | ComponentDeclaration, kind: str
) -> type[Base]:
    """Return a subclass of `base` for `declaration` in `file`, which configs select by `kind`."""
    fields: dict[str, Any] = {
        # A config may hold the declared name instead of `kind`.
        "kind": (Annotated[Literal[kind], BeforeValidator(lambda _: kind)], kind),
        "version": (str, define_setting(file.version, "Version", "The hash of its code.", widget="none")),
    }
    if isinstance(file, MissingFile):
        description = "The declaration, from an imported run, of code that this server lacks."
        fields[MISSING_CODE] = Json, define_setting(..., "Missing code", description, widget="none")
    reserved_names = {*fields, *dir(base), *base.model_fields, *base.__class_vars__}
    # An algorithm gets its settings once, as the arguments of its constructor.
    hints = {"basic": True} | ({"live": False} if issubclass(base, Algorithm) else {})
    for name, default in declaration.settings.items():
        if name in reserved_names or name.startswith(("_", "model_")):
            # A problem that loaded before strings were settings must still load.
            if isinstance(default, str) and isinstance(declaration, Declaration):
                continue
            raise UserCodeError(
                f"A setting cannot be called `{name}`. Rename that argument of {declaration.kind}."
            )
        title = name.replace("_", " ").capitalize()
        description = f"The argument `{name}` of {declaration.kind}."
        bounds = _BOUNDS.get(type(default), {})
        fields[name] = type(default), define_setting(default, title, description, **hints, **bounds)
    model_class: Any = create_model(f"{base.__name__}_{kind}", __base__=base, **fields)
    model_class.file, model_class.declaration, model_class.title = file, declaration, declaration.title
    model_class.is_plugin = True
    model_class.help_text = " ".join(inspect.cleandoc(declaration.description).split("\n\n")[0].split())
    return model_class  # type: ignore[no-any-return]
