"""Formula compiler. It translates allow-listed Python AST nodes to opcodes and never executes the input."""

import ast
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from app.core.problem import Goal
from app.formula.header import Header, parse_header
from app.formula.indices import Bindings, evaluate_index, evaluate_range, get_bound_value
from app.formula.notation import IMPLICIT_PRODUCT, normalize_tokens
from app.formula.program import Opcode, Program
from app.formula.source import FormulaError, SourceText
from app.formula.spelling import normalize_spelling
from app.formula.tokens import CONSTANTS, DIMENSION_NAME, FUNCTIONS, Token, Tokenizer
from app.formula.variables import order_variables

MAX_CHARACTERS, MAX_TOKENS, MAX_OPERATIONS = 5000, 2000, 30_000

_OPERATORS: dict[type[ast.operator], Opcode] = {
    ast.Add: Opcode.ADD,
    ast.Sub: Opcode.SUBTRACT,
    ast.Mult: Opcode.MULTIPLY,
    ast.MatMult: Opcode.MULTIPLY,
    ast.Div: Opcode.DIVIDE,
    ast.Mod: Opcode.MOD,
    ast.Pow: Opcode.POW,
}
_ELEMENT = ":"  # Binds the zero-based position within sum(…), which selects an element of each vector.


class Formula(NamedTuple):
    variables: list[str]
    program: Program
    goal: Goal | None  # From a leading "min" or "max".


class _Subtree(NamedTuple):
    node: ast.expr
    bindings: Bindings


type _Item = _Subtree | Opcode | float | Token  # A subtree to expand, an operator, a number or a variable.


class ParsedFormula(NamedTuple):
    """A formula whose variables have no indices yet."""

    source: SourceText
    header: Header
    items: list[Opcode | float | Token]  # In prefix order.

    @property
    def variable_tokens(self) -> list[Token]:
        return [item for item in self.items if isinstance(item, Token)]

    def build_program(self, variables: list[str]) -> Program:
        """Return the program, for points that have an entry for each of `variables`."""
        indices = {name: index for index, name in enumerate(variables)}
        codes, operands = np.zeros(len(self.items), np.int64), np.zeros(len(self.items))
        for position, item in enumerate(self.items):
            if isinstance(item, Token):
                codes[position], operands[position] = Opcode.VARIABLE, indices[item.text]
            else:
                codes[position], operands[position] = (
                    (item, 0) if isinstance(item, Opcode) else (Opcode.NUMBER, item)
                )
        return Program(codes, operands)


@lru_cache(maxsize=16)
def compile_formula(formula: str) -> Formula:
    """Compile `formula`. Raise `ValueError`, with the position where there is one, if it is invalid."""
    parsed = parse_formula(formula)
    try:
        variables = order_variables(parsed.variable_tokens, parsed.header)
    except FormulaError as error:
        raise ValueError(parsed.source.format_error(error)) from None
    return Formula(variables, parsed.build_program(variables), parsed.header.goal)


def parse_formula(formula: str) -> ParsedFormula:
    """Parse `formula` and unroll its sums. Raise `ValueError` as `compile_formula` does."""
    if len(formula) > MAX_CHARACTERS:
        raise ValueError(f"A formula may have at most {MAX_CHARACTERS:,} characters, got {len(formula):,}")
    source = SourceText.from_original(formula)
    try:
        normalize_spelling(source)
        header = parse_header(source.text)
        tokenizer = Tokenizer(source.text, header.variables, header.parameters)
        tokens = normalize_tokens(list(tokenizer.iterate_tokens(*header.body)), header.body[1])
        if len(tokens) > MAX_TOKENS:
            raise ValueError(
                f"A formula may have at most {MAX_TOKENS:,} numbers, names and operators, got {len(tokens):,}"
            )
        return ParsedFormula(source, header, _Compiler(header, tokens).list_items())
    except FormulaError as error:
        raise ValueError(source.format_error(error)) from None


class _Compiler:
    def __init__(self, header: Header, tokens: list[Token]) -> None:
        self.header, self.tokens = header, tokens

    def list_items(self) -> list[Opcode | float | Token]:
        # One token per line makes `node.lineno` a token index, so names and numbers can be placeholders.
        lines = ["_" if token.kind != "symbol" else token.text for token in self.tokens]
        try:
            root = ast.parse("(" + "\n".join(lines) + ")", mode="eval").body
        except RecursionError, MemoryError, SyntaxError:
            raise ValueError("The formula is nested too deeply") from None
        pending_items: list[_Item] = [_Subtree(root, CONSTANTS | self.header.parameters)]
        items: list[Opcode | float | Token] = []
        while pending_items:
            if isinstance(item := pending_items.pop(), _Subtree):
                pending_items += reversed(self._expand_node(*item))
            else:
                items.append(item)
            check_operation_count(len(items) + len(pending_items))
        return items

    def _expand_node(self, node: ast.expr, bindings: Bindings) -> list[_Item]:
        """Return the items of `node` in prefix order, one level deep."""
        token = self._get_token(node)
        match node:
            case ast.Name():
                return [self._resolve_atom(token, bindings)]
            case ast.UnaryOp(op=ast.UAdd()):
                return [_Subtree(node.operand, bindings)]
            case ast.UnaryOp(op=ast.USub()):
                return [Opcode.NEGATE, _Subtree(node.operand, bindings)]
            case ast.BinOp() if isinstance(node.op, ast.Pow):
                self._check_ambiguity(node)
                return self._expand_power(node.left, node.right, bindings)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                self._check_ambiguity(node)
                return [
                    _OPERATORS[type(node.op)],
                    _Subtree(node.left, bindings),
                    _Subtree(node.right, bindings),
                ]
            case ast.Call(func=ast.Subscript(function, exponent)):
                return self._expand_power(_copy_call(node, function, node.args), exponent, bindings)
            case ast.Call(func=ast.Name()) if token.kind == "reduction":
                return self._expand_reduction(node.args[0], token, bindings)
            case ast.Call(func=ast.Name()):
                return self._expand_call(node, token, bindings)
        raise FormulaError(token.span, "This is not a valid arithmetic expression")

    def _resolve_atom(self, token: Token, bindings: Bindings) -> float | Token:
        if token.kind == "constant":
            return float(get_bound_value(token.text, bindings, token.span))
        if token.kind == "number":
            if math.isinf(number := float(token.text)):
                raise FormulaError(token.span, "This number is too large")
            return number
        if _ELEMENT in bindings and (elements := self._get_elements(token, bindings)) is not None:
            index = elements[int(bindings[_ELEMENT])]
        elif token.subscript is None:
            return token
        elif ":" in token.subscript:
            raise FormulaError(token.span, "A range must be inside sum(…), prod(…) or mean(…)")
        else:
            index = evaluate_index(token.subscript, bindings, token.span)
        if token.kind == "range":
            return float(index)
        if index < 0:
            raise FormulaError(token.span, f"An index must not be negative, got {index}")
        return token._replace(text=f"{token.text}{index}")

    def _get_elements(self, token: Token, bindings: Bindings) -> range | None:
        """Return the indices that `token` stands for within sum(…), or None if it is a scalar."""
        if token.subscript is None:
            is_vector = token.kind == "variable" and [token.text] == (self.header.variables or ["x"])
            return evaluate_range("1", DIMENSION_NAME, bindings, token.span) if is_vector else None
        first, colon, last = token.subscript.partition(":")
        return evaluate_range(first, last, bindings, token.span) if colon else None

    def _expand_power(self, base: ast.expr, exponent: ast.expr, bindings: Bindings) -> list[_Item]:
        if isinstance(exponent, ast.Name) and self._get_token(exponent).text == "2":
            return [Opcode.SQUARE, _Subtree(base, bindings)]
        return [Opcode.POW, _Subtree(base, bindings), _Subtree(exponent, bindings)]

    def _expand_call(self, node: ast.Call, token: Token, bindings: Bindings) -> list[_Item]:
        code, arguments = FUNCTIONS[token.text], node.args
        if code in (Opcode.MIN, Opcode.MAX) and len(arguments) > 2:
            arguments = [arguments[0], _copy_call(node, node.func, arguments[1:])]
        subtrees = [_Subtree(argument, bindings) for argument in arguments]
        if token.text == "log" and len(arguments) == 2:
            # Some languages put the base first, and log(2,5) or log(x+2,5) may have a decimal comma.
            kinds = {atom.kind for atom in self._iterate_atoms(arguments[1])}
            comma_index = arguments[1].lineno - 2
            before, _, after = self.tokens[comma_index - 1 : comma_index + 2]
            has_decimal_comma = before.kind == after.kind == "number" and after.span[0] - before.span[1] == 1
            if "variable" in kinds or has_decimal_comma:
                raise FormulaError(
                    token.span, "Write log(x, 2) with a constant base last; decimals take a point"
                )
            return [Opcode.DIVIDE, code, subtrees[0], code, subtrees[1]]
        if len(arguments) != code.arity:
            expected_arguments = "one argument; decimals take a point" if code.arity == 1 else "two arguments"
            raise FormulaError(token.span, f"This function takes {expected_arguments}")
        return [code, *subtrees]

    def _expand_reduction(self, body: ast.expr, token: Token, bindings: Bindings) -> list[_Item]:
        """Unroll a sum, product or mean. It nests to the right, which keeps the evaluation stack shallow."""
        assert token.limits
        (name, bounds), vector_lengths = token.limits, set()
        if name in (*self.header.parameters, *self.header.variables, *CONSTANTS):
            raise FormulaError(token.span, f"The index {name} is already defined; case does not matter")
        if bounds is None:
            vectors = (self._get_elements(atom, bindings) for atom in self._iterate_atoms(body))
            vector_lengths = {len(elements) for elements in vectors if elements is not None}
        if len(vector_lengths) > 1:
            raise FormulaError(token.span, f"The vectors differ in length: {sorted(vector_lengths)}")
        default_bounds = "1", str(min(vector_lengths, default=DIMENSION_NAME))
        indices = evaluate_range(*(bounds or default_bounds), bindings, token.span)
        check_operation_count(len(indices))
        code = Opcode.MULTIPLY if token.text in ("∏", "prod") else Opcode.ADD
        items: list[_Item] = [Opcode.DIVIDE] if token.text == "mean" else []
        for position, index in enumerate(indices):
            term = _Subtree(body, {**bindings, name: index} | ({} if bounds else {_ELEMENT: position}))
            items += [term] if index == indices[-1] else [code, term]
        if not indices:
            items.append(float(code == Opcode.MULTIPLY))
        return [*items, float(len(indices))] if token.text == "mean" else items

    def _iterate_atoms(self, root: ast.expr) -> Iterator[Token]:
        """Yield the tokens under `root`, except within a nested sum(…), whose vectors are its own."""
        nodes: list[ast.AST] = [root]
        while nodes:
            node = nodes.pop()
            if isinstance(node, ast.Name):
                yield self._get_token(node)
            elif not (
                isinstance(node, ast.Call) and (limits := self._get_token(node).limits) and not limits.bounds
            ):
                nodes += ast.iter_child_nodes(node)

    def _get_token(self, node: ast.expr) -> Token:
        return self.tokens[node.lineno - 1]

    def _check_ambiguity(self, node: ast.BinOp) -> None:
        """Raise `FormulaError` if `node` is ambiguous, as in 1/2x or e^2x. Accept x^2y and e^x sin(x)."""
        end = node.end_lineno or 1
        last_token, *next_tokens = self.tokens[end - 1 : end + 2]
        if not next_tokens or next_tokens[0].text != IMPLICIT_PRODUCT:
            return
        if isinstance(node.op, ast.Div | ast.Mod):
            message = "It is unclear whether this is part of the divisor; write 1/(2x) or (1/2)x"
            raise FormulaError(next_tokens[1].span, message)
        has_constant_base = isinstance(node.left, ast.Name) and self._get_token(node.left).kind != "variable"
        if (
            isinstance(node.op, ast.Pow)
            and has_constant_base
            and last_token.text != ")"
            and next_tokens[1].kind != "function"
        ):
            message = "It is unclear whether this is part of the power; write e^(2x) or e^2 * x"
            raise FormulaError(next_tokens[1].span, message)


def _copy_call(node: ast.Call, function: ast.expr, arguments: list[ast.expr]) -> ast.Call:
    return ast.copy_location(ast.Call(function, arguments, []), node)


def check_operation_count(count: int) -> None:
    if count > MAX_OPERATIONS:
        raise ValueError(
            f"With its sums written out, a formula may have at most {MAX_OPERATIONS:,} operations"
        )
