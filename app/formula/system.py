"""Several formulas over shared variables, one on each line: objectives, and inequalities that constrain them."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from app.core.problem import Goal
from app.formula.compiler import MAX_CHARACTERS, ParsedFormula, check_operation_count, parse_formula
from app.formula.header import Header
from app.formula.program import Opcode, Program
from app.formula.source import FormulaError
from app.formula.variables import order_variables

_RELATION_PATTERN = re.compile(r"(<=?|>=?|[≤≥⩽⩾]|\\[lg]eq?(?![a-z]))")
_GREATER_RELATIONS = (">", ">=", "≥", "⩾", r"\ge", r"\geq")
_CONSTRAINT_PREFIX_PATTERN = re.compile(r"^\s*(s\.\s?t\.|subject to\b)\s*:?", re.IGNORECASE)


class FormulaSystem(NamedTuple):
    variables: list[str]
    names: list[str]  # Of the objectives.
    goals: list[Goal]
    objectives: list[Program]
    constraints: list[Program]  # Each is satisfied where it is at most 0.


@lru_cache(maxsize=16)
def compile_system(text: str) -> FormulaSystem:
    """Compile the lines of `text`. Raise `ValueError`, naming the line, if one is invalid.

    A line with inequality signs is a constraint. Any other is an objective, minimised unless it starts with "max".
    """
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"The formulas may have at most {MAX_CHARACTERS:,} characters, got {len(text):,}")
    numbered_formulas: list[tuple[int, ParsedFormula]] = []
    objectives: list[ParsedFormula] = []
    inequalities: list[tuple[ParsedFormula, ParsedFormula]] = []  # The lesser side, and the greater.
    for number, line in enumerate(text.splitlines(), 1):
        if not (line := _CONSTRAINT_PREFIX_PATTERN.sub("", line)).strip():
            continue
        parts = _RELATION_PATTERN.split(line)
        try:
            sides = [parse_formula(part) for part in parts[::2]]
            if sides[1:] and sides[0].header.goal:
                raise ValueError("An objective has no conditions; put each constraint on a line of its own")
        except ValueError as error:
            raise ValueError(f"Line {number}: {error}") from None
        numbered_formulas += [(number, side) for side in sides]
        check_operation_count(sum(len(formula.items) for _, formula in numbered_formulas))
        objectives += [] if sides[1:] else sides
        for relation, (left, right) in zip(parts[1::2], pairwise(sides), strict=True):
            inequalities.append((right, left) if relation in _GREATER_RELATIONS else (left, right))
    variables = _order_shared_variables(numbered_formulas)
    return FormulaSystem(
        variables,
        [formula.header.name or f"f{index + 1}" for index, formula in enumerate(objectives)],
        [formula.header.goal or "min" for formula in objectives],
        [formula.build_program(variables) for formula in objectives],
        [_subtract_programs(*(side.build_program(variables) for side in sides)) for sides in inequalities],
    )


def _order_shared_variables(numbered_formulas: list[tuple[int, ParsedFormula]]) -> list[str]:
    declared = [name for _, formula in numbered_formulas for name in formula.header.variables]
    tokens = [token for _, formula in numbered_formulas for token in formula.variable_tokens]
    try:
        variables = order_variables(tokens, Header((0, 0), variables=list(dict.fromkeys(declared))))
    except FormulaError as error:
        number, formula = next(
            pair
            for pair in numbered_formulas
            if any(token.span is error.span for token in pair[1].variable_tokens)
        )
        raise ValueError(f"Line {number}: {formula.source.format_error(error)}") from None
    for number, formula in numbered_formulas:
        if formula.header.name in variables:
            raise ValueError(
                f"Line {number}: {formula.header.name} is a variable, so it cannot name an objective. "
                "A constraint takes <= or >=; to fix a variable, give it equal bounds"
            )
    return variables


def _subtract_programs(left: Program, right: Program) -> Program:
    return Program(
        np.concatenate(([Opcode.SUBTRACT], left.codes, right.codes)),
        np.concatenate(([0], left.operands, right.operands)),
    )
