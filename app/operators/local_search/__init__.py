"""Local search: improves offspring before evaluation."""

from app.core.component import ComponentRegistry
from app.operators.local_search.base import LocalSearch

LOCAL_SEARCHES: ComponentRegistry[LocalSearch] = ComponentRegistry.discover_components(
    LocalSearch, __name__, menu_order="none two_opt or_opt hill_climb"
)
