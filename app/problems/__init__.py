"""The problem registry. Each submodule is discovered automatically and rendered by the view of the same name."""

from app.core.component import ComponentRegistry
from app.core.problem import Problem

PROBLEMS: ComponentRegistry[Problem] = ComponentRegistry.discover_components(Problem, __name__)
