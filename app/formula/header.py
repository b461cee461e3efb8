"""The text around an expression: a goal, a signature and parameters, as in `min f(x) = …, n = 10`."""

import math
import re
from dataclasses import dataclass, field

from app.core.problem import Goal
from app.formula.latex import WIDE_SPACE
from app.formula.source import FormulaError, Span
from app.formula.tokens import CONSTANTS, FUNCTIONS, NAME_PATTERN, NUMBER_PATTERN, normalize_name

_GOAL_PATTERN = re.compile(
    r"""\s*(?P<goal>min|max)
        (imi[sz]e\b | _(\{[^{}]*\}|\w+) | (?=\s*: | \s++[^(\[{] | \s[^,]*+$))  # `max (x, y)` is a call.
        \s*:?""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMES = rf"\s*{NAME_PATTERN}\s*(?:,\s*{NAME_PATTERN}\s*)*"
_SIGNATURE_PATTERN = re.compile(
    rf"""\s*(?P<name>{NAME_PATTERN})\s*
        (\( ((?P<variables>{_NAMES}) | \s*(?P<vector>[a-z])[^()]*(…|\.\.\.)[^()]*) \)\s*)? :?=""",
    re.VERBOSE | re.IGNORECASE,
)
_LAMBDA_PATTERN = re.compile(rf"\s*(?:@\s*\(({_NAMES})\)|lambda\s({_NAMES}):)", re.IGNORECASE)
_ASSIGNMENT = (
    rf"(?P<name>{NAME_PATTERN})\s*=\s*(?P<sign>-?)(?=[0-9.πp])(?P<number>{NUMBER_PATTERN})?"
    r"(?P<pi>\s*\*?\s*(π|pi))?\s*"
)
_LEADING_PARAMETER_PATTERN = re.compile(rf"\s*{_ASSIGNMENT};", re.IGNORECASE)
_TRAILING_PARAMETER_PATTERN = re.compile(
    rf"(([,;{WIDE_SPACE}]|\b(where|with|and|for)\s)\s*){{1,4}}{_ASSIGNMENT}$", re.IGNORECASE
)
_MAX_PARAMETERS = 30


@dataclass
class Header:
    body: Span
    goal: Goal | None = None
    name: str | None = None
    equals_span: Span = (0, 0)
    variables: list[str] = field(default_factory=list)  # Empty if the formula declares none.
    parameters: dict[str, float] = field(default_factory=dict)


def parse_header(text: str) -> Header:
    """Parse what precedes and follows the expression in `text`."""
    if relation := re.search(r"[<>≤≥⩽⩾∈]|\bs\.t\.|subject to", text):
        raise FormulaError(
            relation.span(), "A formula has no conditions; set the variables' ranges as bounds"
        )
    start, end, header = 0, len(text), Header((0, 0))
    while match := _LEADING_PARAMETER_PATTERN.match(text, start):
        _add_parameter(header, match)
        start = match.end()
    while match := _TRAILING_PARAMETER_PATTERN.search(text, start, end):
        _add_parameter(header, match)
        end = match.start()
    signature = _SIGNATURE_PATTERN.match(text, start, end)
    if not signature and (match := _GOAL_PATTERN.match(text, start, end)):
        header.goal, start = "min" if match["goal"].lower() == "min" else "max", match.end()
        signature = _SIGNATURE_PATTERN.match(text, start, end)
    declaration = ""
    if signature and normalize_name(signature["name"]) not in FUNCTIONS:  # sin(x) = 0 is an equation.
        start, declaration = signature.end(), signature["variables"] or signature["vector"] or ""
        header.name, header.equals_span = normalize_name(signature["name"]), (start - 1, start)
    if match := _LAMBDA_PATTERN.match(text, start, end):
        start, declaration = match.end(), match[1] or match[2]
    names = map(normalize_name, re.findall(NAME_PATTERN, declaration, re.IGNORECASE))
    header.variables = [name for name in dict.fromkeys(names) if name not in header.parameters]
    header.body = start, end
    return header


def _add_parameter(header: Header, match: re.Match[str]) -> None:
    name, span = normalize_name(match["name"]), match.span("name")
    if name in (*header.parameters, *CONSTANTS, *FUNCTIONS):
        raise FormulaError(span, f"The name {name} is already defined; case does not matter")
    if len(header.parameters) == _MAX_PARAMETERS:
        raise FormulaError(span, f"A formula may have at most {_MAX_PARAMETERS} parameters")
    value = float(match["sign"] + (match["number"] or "1")) * (math.pi if match["pi"] else 1)
    if math.isinf(value) or not (match["number"] or match["pi"]):
        raise FormulaError(span, f"{name} must be a finite number")
    header.parameters[name] = value
