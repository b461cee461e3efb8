"""The base class of users' operators and algorithms."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, ClassVar

import numpy as np

from app.core.component import Component
from app.core.genomes import Genome
from app.core.problem import Json
from app.own.decorators import ComponentDeclaration
from app.own.file import ProblemFile
from app.own.generators import create_generator
from app.own.genome_view import get_genome_kind
from app.own.loader import UserCodeError
from app.own.models import MAX_CACHED_CLASSES, create_declared_class


class CustomComponent(Component):
    file: ClassVar[ProblemFile]
    declaration: ClassVar[ComponentDeclaration]

    version: str

    @classmethod
    def _accepts_genome(cls, genome: Genome) -> bool:
        kind, declared_kinds = get_genome_kind(genome), cls.declaration.genomes
        return kind in declared_kinds if declared_kinds else kind is not None

    @contextmanager
    def _enter_code(self, seed: int) -> Iterator[tuple[Callable[..., Any], np.random.Generator]]:
        """Yield the declared function or class, and a generator. `seed` determines it and the global generators.

        It executes the file, so only workers may use it. An exception in the block becomes a `UserCodeError`.
        """
        code, name = self.file.load_code(), self.declaration.kind
        code.seed_generators(seed % 2**32)
        try:
            with code.wrap_user_errors():
                yield (
                    code.components[code.component_declarations.index(self.declaration)].target,
                    create_generator(seed),
                )
        except UserCodeError as error:
            message = str(error)
            raise UserCodeError(
                message if message.startswith((f"{name} ", f"{name}.")) else f"{name} raised {message}"
            ) from None

    def _bind_arguments(
        self, target: Callable[..., Any], **factories: Callable[[], Any]
    ) -> Callable[..., Any]:
        """Return `target` with its settings bound, and the results of those `factories` that it asks for."""
        declaration, fields = self.declaration, vars(self)
        arguments = {name: fields[name] for name in declaration.settings if name in fields}
        arguments |= {name: factories[name]() for name in declaration.optional_arguments if name in factories}
        return partial(target, **arguments) if arguments else target

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild_component, (type(self).__base__, self.file, self.declaration.kind, self.model_dump())


@lru_cache(MAX_CACHED_CLASSES)
def create_component_class(
    base: type[CustomComponent], file: ProblemFile, name: str, kind: str
) -> type[CustomComponent]:
    """Return the subclass of `base` for the declaration `name` in `file`, which configs select by `kind`."""
    declaration = next(declaration for declaration in file.components if declaration.kind == name)
    return create_declared_class(base, file, declaration, kind)


def _rebuild_component(
    base: type[CustomComponent], file: ProblemFile, name: str, settings: Json
) -> Component:
    return create_component_class(base, file, name, settings["kind"]).model_validate(settings)
