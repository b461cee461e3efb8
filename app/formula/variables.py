"""The order of a formula's variables, which is also the order of their bounds."""

from string import digits

from app.formula.header import Header
from app.formula.source import FormulaError
from app.formula.tokens import Token

MAX_VARIABLES = 1000


def order_variables(tokens: list[Token], header: Header) -> list[str]:
    """Return the variable names that `header` declares, or else those that `tokens` use."""
    token_by_name = {token.text: token for token in reversed(tokens)}
    variables = header.variables
    if not variables or not token_by_name.keys() <= set(variables):
        variables = _infer_variables(token_by_name, header)
    if header.name in variables:
        raise FormulaError(
            header.equals_span, f"{header.name} appears on both sides; remove the left-hand side"
        )
    if len(variables) > MAX_VARIABLES:
        raise ValueError(f"A formula may have at most {MAX_VARIABLES:,} variables, got {len(variables):,}")
    return variables


def _infer_variables(token_by_name: dict[str, Token], header: Header) -> list[str]:
    names = sorted(token_by_name, key=lambda name: (len(name), name))
    if not names:
        raise ValueError("The formula needs a variable, such as x")
    elements = [name for name in names if name[-1] in digits and name not in header.variables]
    vector = header.variables[0] if len(header.variables) == 1 else "x"
    first_index = 0 if f"{vector}0" in token_by_name else 1
    for expected_index, name in enumerate(elements, first_index):
        token, stem = token_by_name[name], name.rstrip(digits)
        number = name.removeprefix(stem)
        hint = f"a power is written {stem}^{number}"
        if token.subscript:
            hint = f"a product is written {stem}*({token.subscript})"
        if stem != vector or header.variables[1:]:
            raise FormulaError(token.span, f"{stem} is not a vector; {hint}")
        if len(elements) < len(names):
            scalars = vector if header.variables else "x, y, z"
            raise FormulaError(token.span, f"Use {scalars} or {vector}1, {vector}2, …, but not both; {hint}")
        if number != str(expected_index):
            raise FormulaError(token.span, f"There is no {vector}{expected_index}; {hint}")
    return names
