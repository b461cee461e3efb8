"""The decorators that declare operators and algorithms. See docs/guide/own-operators.md."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args, overload

from app.own.definitions import SettingValue, attach_definition, extract_settings, get_declared_name

type Role = Literal["crossover", "mutation", "selection", "survival", "repair", "initialization", "algorithm"]
type GenomeKind = Literal["bits", "integers", "reals", "permutation"]

_GENOME_KINDS: tuple[GenomeKind, ...] = get_args(GenomeKind.__value__)


@dataclass(frozen=True)
class ComponentDeclaration:
    """An operator or algorithm, as data that the web process may hold."""

    role: Role
    kind: str
    title: str
    description: str
    genomes: list[GenomeKind]  # Empty if it is not restricted.
    settings: dict[str, SettingValue]
    optional_arguments: list[str]  # Those of its role's optional arguments that it takes.


@dataclass(frozen=True)
class ComponentDefinition:
    declaration: ComponentDeclaration
    target: Callable[..., Any]  # The function or class.


@dataclass(frozen=True)
class ComponentDecorator:
    """Declares a function or class for `role`. It is called with `arguments`, by position.

    It also receives each of `optional_arguments` for which it has a further parameter of that name.
    """

    role: Role
    arguments: tuple[str, ...]
    optional_arguments: tuple[str, ...] = ()

    @overload
    def __call__[Target: Callable[..., Any]](
        self, target: Target, /, *, genomes: GenomeKind | Iterable[GenomeKind] = (), title: str = ""
    ) -> Target: ...

    @overload
    def __call__[Target: Callable[..., Any]](
        self, /, *, genomes: GenomeKind | Iterable[GenomeKind] = (), title: str = ""
    ) -> Callable[[Target], Target]: ...

    def __call__(self, target: Any = None, /, *, genomes: Any = (), title: str = "") -> Any:
        """Declare `target` under its name. `genomes` lists the genome kinds that it suits; `title` is for menus."""
        if target is None:
            return lambda target: self(target, genomes=genomes, title=title)
        genome_kinds = [genomes] if isinstance(genomes, str) else list(genomes)
        if any(kind not in _GENOME_KINDS for kind in genome_kinds):
            raise ValueError(f"genomes must be one or more of {', '.join(_GENOME_KINDS)}, got {genomes!r}")
        self._check_target(target)
        kind = get_declared_name(target)
        parameters = self._get_further_parameters(target, kind)
        optional_arguments = [name for name in self.optional_arguments if name in parameters]
        if self.role == "algorithm" and "violations" in inspect.signature(target.tell).parameters:
            optional_arguments.append("violations")
        declaration = ComponentDeclaration(
            self.role,
            kind,
            str(title)[:100] or kind[0].upper() + kind[1:].replace("_", " "),
            inspect.cleandoc(target.__doc__ or f"Your own {self.role}.")[:1000],
            genome_kinds,  # type: ignore[arg-type]
            extract_settings(p for name, p in parameters.items() if name not in self.optional_arguments),
            optional_arguments,
        )
        return attach_definition(target, ComponentDefinition(declaration, target))

    def _check_target(self, target: Any) -> None:
        if self.role != "algorithm":
            if not callable(target):
                raise TypeError(f"@{self.role} takes a function, and options by keyword, got {target!r:.50}")
        elif not (isinstance(target, type) and hasattr(target, "ask") and hasattr(target, "tell")):
            raise TypeError("@algorithm takes a class with the methods ask(rng) and tell(genomes, values)")
        elif not target.__dictoffset__ or vars(target).get("__slots__"):
            raise TypeError(f"{target.__name__} cannot have __slots__, since its attributes are stored")

    def _get_further_parameters(self, target: Any, kind: str) -> dict[str, inspect.Parameter]:
        """Return the parameters of `target` that follow `arguments`. Raise `TypeError` if it cannot be called."""
        signature = inspect.signature(target)
        parameters = dict(list(signature.parameters.items())[len(self.arguments) :])
        try:
            signature.bind(*self.arguments, **dict.fromkeys(parameters.keys() & self.optional_arguments))
        except TypeError:
            exceptions = f" except {' and '.join(self.optional_arguments)}" if self.optional_arguments else ""
            raise TypeError(
                f"{kind} must take ({', '.join(self.arguments)}), and have a default for every other "
                f"argument{exceptions}, but takes ({', '.join(signature.parameters)})"
            ) from None
        return parameters


crossover = ComponentDecorator("crossover", ("parent_a", "parent_b", "rng"), ("genome",))
"""Declare a function `(parent_a, parent_b, rng)` that returns two children."""

mutation = ComponentDecorator("mutation", ("genes", "rng"), ("genome",))
"""Declare a function `(genes, rng)` that returns the mutated genes."""

repair = ComponentDecorator("repair", ("genes", "rng"), ("genome",))
"""Declare a function `(genes, rng)` that returns the genes to evaluate and keep instead."""

selection = ComponentDecorator("selection", ("fitness", "count", "rng"), ("generation",))
"""Declare a function `(fitness, count, rng)` that returns the indices of `count` parents. Higher is fitter."""

survival = ComponentDecorator("survival", ("parent_fitness", "offspring_fitness", "count", "rng"), ("genes",))
"""Declare a function `(parent_fitness, offspring_fitness, count, rng)` that returns `count` survivors' indices."""

initialization = ComponentDecorator("initialization", ("genome", "count", "rng"))
"""Declare a function `(genome, count, rng)` that returns the `count` genomes of generation 0."""

algorithm = ComponentDecorator("algorithm", ("genome", "rng"), ("goal",))
"""Declare a class with `__init__(genome, rng)`, `ask(rng)` and `tell(genomes, values)`."""
