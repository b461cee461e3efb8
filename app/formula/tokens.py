"""Formula tokenizer, including alternative spellings of names and operators."""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from app.formula.program import Opcode
from app.formula.source import FormulaError, Span

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_OPERATORS = (Opcode.NEGATE, Opcode.ADD, Opcode.SUBTRACT, Opcode.MULTIPLY, Opcode.DIVIDE)
FUNCTIONS = {code.name.lower(): code for code in Opcode if code.arity and code not in _OPERATORS} | {
    "ln": Opcode.LOG,
    "√": Opcode.SQRT,
    "arcsin": Opcode.ASIN,
    "arccos": Opcode.ACOS,
    "arctan": Opcode.ATAN,
    "sgn": Opcode.SIGN,
    "power": Opcode.POW,
    "minimum": Opcode.MIN,
    "maximum": Opcode.MAX,
}

NAME_PATTERN = r"[a-zα-ω][a-zα-ω0-9₀-₉_]*"
NUMBER_PATTERN = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:e[-+]?[0-9]+)?"
DIMENSION_NAME, DEFAULT_INDEX_NAME = "n", "i"

# ∑, ∑_j or ∑_{j=1}^{n}, which takes the term that follows; or MATLAB's sum(…).
_REDUCTION = r"""(?P<prefix>[∑∏]) (?: _[{(]\s*(?P<index>[a-z])\s*= (?P<first>[^{}()]+) [})]
                                       \s*\^\s*(?P<last>\{[^{}]+\}|\([^()]+\)|[0-9]+|[a-z])
                                     | _\{?(?P<free_index>[a-z])(?![\s]*=)\}? )?
               | (?:(?:np|numpy)\.)? (?P<call>sum|prod|mean)(?=\s*\()"""
_REDUCTION_PATTERN = re.compile(_REDUCTION, re.VERBOSE | re.IGNORECASE)


class Limits(NamedTuple):
    """A sum's index name and the expressions for its limits. Without limits, it runs over the variables."""

    name: str
    bounds: tuple[str, str] | None


class Token(NamedTuple):
    kind: Literal["number", "raised", "constant", "variable", "range", "function", "reduction", "symbol"]
    text: str  # Normalised spelling. A constant may also be a parameter or a sum's index.
    span: Span
    subscript: str | None = None  # The expression in x(1), x_i or x(2:end).
    limits: Limits | None = None  # A reduction's.


def normalize_name(word: str) -> str:
    """Normalise the identifier `word`: X_1, x₁ and x[1] all become x1."""
    return re.sub(r"[_\[\] ]", "", unicodedata.normalize("NFKC", word).lower())


class Tokenizer:
    """Tokenizes `text`. `variables` defaults to x, y, z and x1, x2, …; `parameters` are named numbers."""

    def __init__(self, text: str, variables: Sequence[str], parameters: Collection[str]) -> None:
        self._text, self._variables = text, variables
        index_names = {_parse_limits(match).name for match in _REDUCTION_PATTERN.finditer(text)}
        names = {*parameters, *index_names, *([DIMENSION_NAME] if index_names else [])} - set(variables)
        self._constant_pattern = _join_alternatives([*CONSTANTS, *names])
        self._variable_pattern = _join_alternatives(variables) or r"x[0-9]+|[xyz]"
        letter = _join_alternatives([name for name in names if not name[1:]]) or "(?!)"
        index = rf"(?=[-+*/0-9\s]*+(?:{letter}|end|:)) (?:[-+*/:0-9\s]|{letter}|end)++"
        self._subscript_pattern = re.compile(
            rf"_({letter}) | _\{{([^{{}}]+)\}} | _\(([^()]+)\) | \[({index})\] | \s*\((\s*[0-9]+\s*|{index})\)",
            re.VERBOSE | re.IGNORECASE,
        )
        self._token_pattern = re.compile(
            rf"""(?P<range> (?<=\()\s*[0-9]+\s*:\s*\w+\s*(?=\)) )
              | (?P<number> {NUMBER_PATTERN} )
              | (?P<raised> ⁻?[⁰¹²³⁴-⁹]+ )
              | (?P<reduction> {_REDUCTION} )
              | ((np|numpy|math)\.)? (?P<word>
                  √ | [a-zα-ω](?:[a-zα-ω0-9₀-₉]|_(?![{{(]|{letter}))* ((?<=[xyz])\[\ *[0-9]+\ *\])? )
              | (?P<symbol> \*\* | \S )""",
            re.VERBOSE | re.IGNORECASE,
        )

    def iterate_tokens(self, offset: int, end: int) -> Iterator[Token]:
        """Yield the tokens from `offset` to `end`."""
        while match := self._token_pattern.search(self._text, offset, end):
            text, span, offset = match[0], match.span(), match.end()
            if match["word"]:
                *tokens, last = self._split_identifier(normalize_name(match["word"]), span)
                is_vector = last.kind == "variable" and last.text.isalpha()
                if is_vector and (subscript := self._subscript_pattern.match(self._text, offset, end)):
                    offset = subscript.end()
                    last = last._replace(
                        span=(span[0], offset), subscript=subscript[subscript.lastindex or 0]
                    )
                yield from (*tokens, last)
            elif match["reduction"]:
                yield Token(
                    "reduction", match["prefix"] or match["call"].lower(), span, None, _parse_limits(match)
                )
            elif match["range"]:
                yield Token("range", text, span, text)
            elif match["number"]:
                yield Token("number", text, span)
            elif match["raised"]:
                yield Token("raised", normalize_name(text).replace("−", "-"), span)
            else:
                yield Token("symbol", "**" if text == "^" else text, span)

    def _split_identifier(self, word: str, span: Span) -> list[Token]:
        """Split `word` into concatenated names and numbers, as in `2pix`, `xy`, `xsin(x)` or `sin2x`."""
        if re.fullmatch(self._constant_pattern, word) and word not in self._variables:
            return [Token("constant", word, span)]
        if re.fullmatch(self._variable_pattern, word):
            return [Token("variable", word, span)]
        # A single declared variable may be a vector, as in f(x) = x1 + x2.
        element_pattern = f"{self._variables[0]}[0-9]+|" if len(self._variables) == 1 else ""
        name_pattern = (
            rf"(?P<function>{_join_alternatives(FUNCTIONS)})|(?P<constant>{self._constant_pattern})"
            rf"|(?P<variable>{element_pattern}{self._variable_pattern})|(?P<number>[0-9]+)"
        )
        parts = list(re.finditer(name_pattern, word))
        kinds = [str(part.lastgroup) for part in parts]
        # Trailing digits are a typo, as in y2 or log3(x), and `ex(x)` is more likely exp than e·x.
        is_call = self._text[span[1] :].lstrip().startswith("(")
        is_ambiguous = len(parts) > 1 and (
            kinds[-1] == "number" or (is_call and kinds[-1] != "function" and _find_close_matches(word))
        )
        if is_ambiguous or "".join(part[0] for part in parts) != word:
            raise FormulaError(span, self._describe_unknown_name(word, is_call))
        return [Token(kind, part[0], span) for kind, part in zip(kinds, parts, strict=True)]  # type: ignore[arg-type]

    def _describe_unknown_name(self, word: str, is_call: bool) -> str:
        if re.fullmatch("x[ijk]", word):
            return f"An index needs a sum or product, as in \\sum_{{{word[1]}=1}}^{{10}} x_{word[1]}^2"
        if close_matches := _find_close_matches(word):
            return f"Unknown name; the nearest is {close_matches[0]}"
        if is_call and word[1:]:
            names = dict.fromkeys(code.name.lower() for code in FUNCTIONS.values())
            return f"Unknown function; there are {', '.join(names)}"
        hint = "" if word[1:] else f". To give it a value, end the formula with “, {word} = 10”"
        if self._variables:
            return f"Unknown name; the variables are {', '.join(self._variables)}{hint}"
        return f"Unknown name; use x, y, z or x1, x2, …, or name your own, as in f(t) = t^2{hint}"


def find_equation_number(tokens: Sequence[Token]) -> Token | None:
    """Return the opening bracket if `tokens` end with a value, a space and a number in brackets."""
    match tokens[-4:]:
        case [previous, Token(text="(") as bracket, Token(kind="number"), Token(text=")")]:
            is_value = previous.kind not in ("symbol", "function", "reduction") or previous.text in ")]}|"
            return bracket if is_value and previous.span[1] < bracket.span[0] else None
    return None


def _parse_limits(match: re.Match[str]) -> Limits:
    name = (match["index"] or match["free_index"] or DEFAULT_INDEX_NAME).lower()
    return Limits(name, (match["first"], match["last"].strip("{}")) if match["index"] else None)


def _join_alternatives(names: Collection[str]) -> str:
    return "|".join(sorted(sorted(names), key=len, reverse=True))


def _find_close_matches(word: str) -> list[str]:
    return difflib.get_close_matches(word, [*FUNCTIONS, "pi"], n=1, cutoff=0.65) if word[1:] else []
