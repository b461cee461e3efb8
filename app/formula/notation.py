"""Conversion of mathematical notation to Python syntax: implicit products, |x|, sin² and omitted brackets."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from app.formula.source import MAX_DEPTH, FormulaError
from app.formula.tokens import Token, find_equation_number

IMPLICIT_PRODUCT = "@"  # Has the precedence of `*`, and distinguishes 1/2x from 1/2*x.

_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_OPERATORS = ("+", "-", "*", "/", "%", "**")
_ATOM_KINDS = ("number", "constant", "variable", "range")
_PREFIX_REDUCTIONS = ("∑", "∏")
_INVERSE_FUNCTIONS = {"sin": "asin", "cos": "acos", "tan": "atan"}


@dataclass
class _Bracket:
    token: Token  # The opening token, or the first token of `sin x` or `∑ x_i`, whose bracket is implicit.
    is_call: bool


def normalize_tokens(tokens: Sequence[Token], end: int) -> list[Token]:
    """Convert `tokens`, which stop at offset `end`, to a Python expression's. sin²(x) becomes sin[2](x)."""
    if bracket := find_equation_number(tokens):
        raise FormulaError(bracket.span, "This may be an equation number; remove it, or put * before it")
    normalizer, pending_tokens = _TokenNormalizer(), deque(tokens)
    while pending_tokens:
        token = pending_tokens.popleft()
        exponent = _pop_exponent(pending_tokens) if token.kind == "function" else []
        exponent_text = "".join(part.text for part in exponent).strip("(){}[]")
        if exponent_text == "-1" and token.text in _INVERSE_FUNCTIONS:
            token, exponent = token._replace(text=_INVERSE_FUNCTIONS[token.text]), []
        elif exponent_text.startswith("-") or any(part.kind == "function" for part in exponent):
            raise FormulaError(token.span, f"Put this power after the argument, as in {token.text}(x)^2")
        normalizer.consume_token(token)
        if exponent:
            opening, closing = (Token("symbol", text, token.span) for text in "[]")
            normalizer.output_tokens += [opening, *normalize_tokens(exponent, end), closing]
    return normalizer.finalize_tokens(end)


def _pop_exponent(tokens: deque[Token]) -> list[Token]:
    """Remove a leading power from `tokens`, and return its exponent: a signed atom or a bracketed group."""
    if not tokens or not (tokens[0].kind == "raised" or tokens[0].text == "**"):
        return []
    if (operator := tokens.popleft()).kind == "raised":
        return [operator._replace(kind="number")]
    exponent, depth = [], 0
    while tokens:
        exponent.append(token := tokens.popleft())
        depth += (token.text in "([{") - (token.text in ")]}")
        if depth <= 0 and token.text != "-":
            return exponent
    raise FormulaError(operator.span, "This power is incomplete")


class _TokenNormalizer:
    def __init__(self) -> None:
        self.output_tokens: list[Token] = []
        self.open_brackets: list[_Bracket] = []
        self.previous_token = Token("symbol", "(", (0, 0))
        self.expects_operand = True

    def consume_token(self, token: Token) -> None:
        if self.previous_token.kind == "function" and token.text not in _CLOSING_BRACKETS:
            self._begin_bare_argument(token)
        elif token.kind not in _ATOM_KINDS:
            self._end_bare_argument(token)
        written = [bracket.token.text for bracket in self.open_brackets if bracket.token.kind == "symbol"]
        is_closing = token.text in ")]}" or (
            written[-1:] == [token.text] == ["|"] and not self.expects_operand
        )
        if not self.expects_operand and (is_closing or token.text in ("+", "-", ",")):
            self._end_reductions(token)
        if is_closing:
            self._close_bracket(token)
        elif token.kind in (*_ATOM_KINDS, "function", "reduction") or token.text in _CLOSING_BRACKETS:
            self._handle_operand(token)
        else:
            self._handle_operator(token)
        self.previous_token = token

    def finalize_tokens(self, offset: int) -> list[Token]:
        end = Token("symbol", "", (offset, offset))
        if self.expects_operand:
            self._raise_error(end, "The formula ends where a value should follow")
        self._end_bare_argument(end)
        self._end_reductions(end)
        if self.open_brackets:
            self._raise_error(self.open_brackets[-1].token, "This bracket is never closed")
        return self.output_tokens

    def _handle_operand(self, token: Token) -> None:
        if not self.expects_operand:
            if token.kind == "number" and self.previous_token.text not in ")]}|":
                self._raise_error(token, "An operator is missing before this number")
            self._emit_symbols(token, IMPLICIT_PRODUCT)
        self.expects_operand = token.kind not in _ATOM_KINDS
        if token.text not in _CLOSING_BRACKETS:
            self.output_tokens.append(token)
            if token.text in _PREFIX_REDUCTIONS:
                self._begin_reduction(token)
            return
        is_call = self.previous_token.kind == "function"
        self._push_bracket(_Bracket(token, is_call))
        if token.text == "|":
            self._emit_symbols(token, *(["(", "abs", "("] if is_call else ["abs", "("]))
        else:
            self._emit_symbols(token, "(")

    def _close_bracket(self, token: Token) -> None:
        if not self.open_brackets:
            self._raise_error(token, "This closes a bracket that was never opened")
        bracket = self.open_brackets.pop()
        if self.expects_operand:
            self._raise_error(token, "A value is missing before this bracket")
        if token.text != (closing_bracket := _CLOSING_BRACKETS[bracket.token.text]):
            self._raise_error(token, f"The open bracket must first be closed with {closing_bracket}")
        self._emit_symbols(token, *("))" if token.text == "|" and bracket.is_call else ")"))

    def _handle_operator(self, token: Token) -> None:
        if token.text == "," and not (self.open_brackets and self.open_brackets[-1].is_call):
            self._raise_error(
                token, "A comma only separates a function's arguments; decimals take a point, as in 2.5"
            )
        if token.text == "_" and self.previous_token.kind == "reduction":
            self._raise_error(token, "Write the limits as in \\sum_{i=1}^{n}")
        if token.text == "=":
            self._raise_error(
                token, "This needs a formula, not an equation; to solve a = b, minimise |a - b|"
            )
        if token.kind == "symbol" and token.text not in (*_OPERATORS, ","):
            self._raise_error(token, "This symbol has no meaning in a formula")
        if self.expects_operand and token.text not in "+-":
            self._raise_error(token, "A value is missing before this")
        if self.expects_operand and [previous.text in "+-" for previous in self.output_tokens[-2:]] == [
            True,
            True,
        ]:
            self._raise_error(token, "There are too many signs in a row")
        if token.kind == "raised":
            self._emit_symbols(token, "**", "(")
            self.output_tokens.append(token._replace(kind="number"))
        self._emit_symbols(token, ")" if token.kind == "raised" else token.text)
        self.expects_operand = token.kind != "raised"

    def _begin_bare_argument(self, token: Token) -> None:
        """Open an implicit bracket before `token`, so that `sin 2x` parses as sin(2x)."""
        name = self.previous_token.text
        if token.kind not in _ATOM_KINDS:
            self._raise_error(self.previous_token, f"This function needs brackets, as in {name}(x)")
        self._push_bracket(_Bracket(self.previous_token, is_call=False))
        self._emit_symbols(token, "(")

    def _end_bare_argument(self, token: Token) -> None:
        if self.open_brackets and (function := self.open_brackets[-1].token).kind == "function":
            if token.kind == "raised" or token.text in ("**", "/", "(", "[", "{"):
                self._raise_error(
                    function, f"It is unclear where the argument ends; write {function.text}(…)"
                )
            self.open_brackets.pop()
            self._emit_symbols(token, ")")

    def _begin_reduction(self, token: Token) -> None:
        """Open an implicit bracket after `token`, which takes everything up to the next + or -."""
        outer_limits = self.open_brackets[-1].token.limits if self.open_brackets else None
        if outer_limits and token.limits and outer_limits.name == token.limits.name:
            self._raise_error(
                token, "It is unclear where the previous sum or product ends; put it in brackets"
            )
        self._push_bracket(_Bracket(token, is_call=False))
        self._emit_symbols(token, "(")

    def _end_reductions(self, token: Token) -> None:
        while self.open_brackets and self.open_brackets[-1].token.kind == "reduction":
            self.open_brackets.pop()
            self._emit_symbols(token, ")")

    def _push_bracket(self, bracket: _Bracket) -> None:
        self.open_brackets.append(bracket)
        if len(self.open_brackets) > MAX_DEPTH:
            self._raise_error(bracket.token, f"Brackets may nest at most {MAX_DEPTH} deep")

    def _emit_symbols(self, source: Token, *texts: str) -> None:
        self.output_tokens += [Token("symbol", text, source.span) for text in texts]

    def _raise_error(self, token: Token, message: str) -> NoReturn:
        raise FormulaError(token.span, message)
