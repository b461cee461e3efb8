"""The operators that the by-hand page offers, and the plan fields that it asks for."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, get_args, get_origin

import numpy as np

from app.core.component import ComponentRegistry
from app.core.genomes import Bits, Genome, Integers
from app.core.problem import Json
from app.labs.manual_generation import PARENTS_FIELD
from app.operators.base import Operator
from app.operators.crossover import CROSSOVERS
from app.operators.mutation import MUTATIONS
from app.operators.plan import PlanField
from app.operators.selection import SELECTIONS
from app.problems.regression.primitives import create_formula_genome
from app.representations.cities import Cities
from app.representations.tour import Tour

_SAMPLE_LENGTH = 8  # Bounds depend on the length, but they are not listed: the plan parser checks them.
_LISTED_ATTRIBUTES = ("name", "axis", "width", "per_gene", "content", "row_order", "width_setting")


@cache
def list_manual_operators() -> dict[str, dict[str, list[Json]]]:
    """Return the choices by genome kind and stage, in menu order."""
    genomes = (
        Bits(_SAMPLE_LENGTH),
        Integers(_SAMPLE_LENGTH, 0, 9),
        Tour(_SAMPLE_LENGTH, Cities.from_matrix(1 - np.eye(_SAMPLE_LENGTH))),
        create_formula_genome(_SAMPLE_LENGTH, 2),
    )
    return {
        genome.kind: {
            "selection": [
                *_list_choices(SELECTIONS, genome, with_variants=False),
                _describe_choice("picked", "I pick the parents", None, [PARENTS_FIELD]),
            ],
            "crossover": list(_list_choices(CROSSOVERS, genome)),
            "mutation": list(_list_choices(MUTATIONS, genome)),
        }
        for genome in genomes
    }


def _list_choices(
    registry: ComponentRegistry[Any], genome: Genome, with_variants: bool = True
) -> Iterator[Json]:
    for kind, operator_class in registry.kinds.items():
        variants = list(_list_variants(operator_class)) if with_variants else []
        for name_suffix, title_suffix, settings in variants or [("", "", {})]:
            if (operator := operator_class(**settings)).supports_manual_plan(genome):
                title, fields = operator.title + title_suffix, operator.declare_plan(genome)
                yield _describe_choice(kind + name_suffix, title, {"kind": kind} | settings, fields)


def _list_variants(operator_class: type[Operator]) -> Iterator[tuple[str, str, Json]]:
    """Yield a name suffix, a title suffix and the settings for each value of a setting that chooses among strings."""
    for name, field in operator_class.model_fields.items():
        if name != "kind" and get_origin(field.annotation) is Literal and isinstance(field.default, str):
            hints: Any = field.json_schema_extra or {}
            for value in get_args(field.annotation):
                yield f":{value}", f": {hints.get('labels', {}).get(value, value).lower()}", {name: value}


def _describe_choice(name: str, title: str, settings: Json | None, fields: list[PlanField]) -> Json:
    prompts = [
        {attribute: getattr(field, attribute) for attribute in _LISTED_ATTRIBUTES}
        | {"label": field.label or field.name}
        for field in fields
        if field.is_manual and (field.label or field.default is None)
    ]
    can_skip_pairs = any(field.name == "crossed" for field in fields)
    return {
        "name": name,
        "title": title,
        "settings": settings,
        "fields": prompts,
        "can_skip_pairs": can_skip_pairs,
    }
