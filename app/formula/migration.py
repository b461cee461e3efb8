"""Rewriting of formulas that release 0.1.0 stored, in which x(1) and x_{1} were products."""

import re
from typing import Any

from app.formula.header import parse_header
from app.formula.source import FormulaError
from app.formula.tokens import Tokenizer, find_equation_number

_FORMULA_FIELDS = {"function": "expression", "regression": "target"}  # By kind, as of that release.


def migrate_problem(problem: Any) -> Any:
    """Return the settings `problem`, stored by release 0.1.0, with a formula that means what it did then."""
    field = _FORMULA_FIELDS.get(str(problem.get("kind"))) if isinstance(problem, dict) else None
    if field and isinstance(problem.get(field), str):
        return problem | {field: migrate_formula(problem[field])}
    return problem


def migrate_formula(formula: str) -> str:
    """Return `formula` with `*` before each bracket that is now a subscript or an equation number."""
    if len(formula) > 4000:  # The release's limit. Only a corrupt file exceeds it.
        return formula
    formula = re.sub(r"_+(?=\s*[(\[{])", lambda match: " " * len(match[0]), formula)
    formula = re.sub(r"(?<=[0-9.][eE])[−–](?=[0-9])", r"\g<0> ", formula)  # 2e−3 was 2·e − 3.
    try:
        header = parse_header(formula)
        tokens = list(Tokenizer(formula, header.variables, ()).iterate_tokens(*header.body))
    except FormulaError:
        return formula
    offsets = [
        formula.rindex("(", *token.span)
        for token in tokens
        if token.subscript and "(" in formula[slice(*token.span)]
    ]
    if bracket := find_equation_number(tokens):
        offsets.append(bracket.span[0])
    for offset in reversed(offsets):
        formula = f"{formula[:offset].rstrip()}*{formula[offset:]}"
    return formula
