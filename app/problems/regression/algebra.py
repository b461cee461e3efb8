"""Simplification of an expression tree to a sum of products, for display and for NumPy.

The result equals the tree at the fitted points. Guards that no point triggers are omitted.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from app.core.arrays import Floats
from app.problems.regression.interpreter import CANCELLATION_TOLERANCE, ZERO_THRESHOLD
from app.problems.regression.primitives import ARITIES

type Product = tuple[tuple[str, int], ...]  # Factors as text, each with its power, in order.
type Sum = dict[Product, float]  # Each product's coefficient.

ONE: Sum = {(): 1.0}
_MAX_PRODUCTS = 100  # Maximum number of products in an expansion.
_MAX_REPEATED_LENGTH = 60  # Characters. Repeating longer factors at each level grows the text exponentially.


@dataclass
class Simplifier:
    """Converts trees to sums of products. A factor is an input, a function of a sum, or a parenthesised sum."""

    inputs: dict[str, Floats]  # By identifier.
    emit_guards: bool = True  # Whether the text includes the guards of protected division and log.
    expand: bool = True  # Expansion can lose precision relative to the tree.
    factors: dict[str, Floats] = field(default_factory=dict)  # Each factor's values at `inputs`.
    function_arguments: dict[str, Sum] = field(default_factory=dict)  # By the text of the call.

    def simplify_tree(self, nodes: Iterator[str | float]) -> Sum:
        node = next(nodes)
        if not isinstance(node, str):
            return scale_sum(ONE, node)
        if node in self.inputs:
            return self._register_factor(node, self.inputs[node])
        arguments = [self.simplify_tree(nodes) for _ in range(ARITIES[node])]
        if node in ("+", "-"):
            total = add_sums(arguments[0], scale_sum(arguments[1], 1 if node == "+" else -1))
            return total if self.expand else self._parenthesize_sum(total)
        if node in ("*", "/"):
            return (self._multiply_sums if node == "*" else self._divide_sums)(*arguments)
        if node == "square":
            return self._multiply_sums(*[self._parenthesize_sum(*arguments)] * 2)
        return self._apply_function(node, *arguments)

    def evaluate_sum(self, total: Sum) -> Floats:
        values = np.zeros_like(next(iter(self.inputs.values())))
        for product, coefficient in total.items():
            values += coefficient * math.prod(self.factors[name] ** power for name, power in product)
        return values

    def format_sum(self, total: Sum) -> str:
        """Format `total` as Python source, in descending powers of the inputs with the constant last."""
        parts = []
        for product in sorted(total, key=self._compute_sort_key):
            numerator, denominator = (
                [
                    name if power == side else f"{name}**{side * power}"
                    for name, power in sorted(product, key=lambda factor: factor[0] not in self.inputs)
                    if side * power > 0
                ]
                for side in (1, -1)
            )
            magnitude = repr(float(abs(total[product]))).removesuffix(".0")
            product_text = "*".join(numerator if numerator and magnitude == "1" else [magnitude, *numerator])
            parts.append(("- " if total[product] < 0 else "+ ") + "/".join([product_text, *denominator]))
        text = " ".join(parts) or "+ 0"
        return text[2:] if text[0] == "+" else f"-{text[2:]}"

    def _compute_sort_key(self, product: Product) -> tuple[bool, int, Product]:
        return not product, -sum(power for name, power in product if name in self.inputs), product

    def _register_factor(self, text: str, values: Floats) -> Sum:
        if self.inputs.keys().isdisjoint(re.split(r"[-+*/(), ]", text)):
            return scale_sum(ONE, float(values[0]))
        self.factors[text] = values
        return {((text, 1),): 1.0}

    def _parenthesize_sum(self, total: Sum) -> Sum:
        total = self._drop_negligible_products(total)
        if len(total) < 2:
            return total
        # With a leading coefficient of 1, multiples of a sum become the same factor.
        scale = self._get_leading_coefficient(total) if self.expand else 1.0
        total = {product: coefficient / scale for product, coefficient in total.items()}
        return scale_sum(
            self._register_factor(f"({self.format_sum(total)})", self.evaluate_sum(total)), scale
        )

    def _get_leading_coefficient(self, total: Sum) -> float:
        return total[min(total, key=self._compute_sort_key)] if total else 0.0

    def _drop_negligible_products(self, total: Sum) -> Sum:
        """Return `total` without the products that vanish in its rounding, such as a constant tuned to 1e-16."""
        if len(total) < 2 or not self.expand:
            return total
        limit = CANCELLATION_TOLERANCE * np.abs(self.evaluate_sum(total))
        return {
            product: coefficient
            for product, coefficient in total.items()
            if not (np.abs(self.evaluate_sum({product: coefficient})) < limit).all()
        }

    def _multiply_sums(self, left: Sum, right: Sum) -> Sum:
        names = {name for product in (*left, *right) for name, _ in product} - self.inputs.keys()
        max_length = max(map(len, names), default=0)
        max_repeatable_length = 0 if min(len(left), len(right)) > 1 else _MAX_REPEATED_LENGTH
        if len(left) * len(right) > _MAX_PRODUCTS or max_length > max_repeatable_length:
            left, right = self._parenthesize_sum(left), self._parenthesize_sum(right)
        total: Sum = {}
        for left_product, left_coefficient in left.items():
            for right_product, right_coefficient in right.items():
                powers = dict(left_product)
                for name, power in right_product:
                    powers[name] = powers.get(name, 0) + power
                total = add_sums(
                    total, scale_sum(self._combine_factors(powers), left_coefficient * right_coefficient)
                )
        return total

    def _combine_factors(self, powers: dict[str, int]) -> Sum:
        """Return the product of `powers`, with its exponentials merged and its squared roots cancelled."""
        exponentials = {name: power for name, power in powers.items() if name.startswith("exp(")}
        if self.expand and [*exponentials.values()] not in ([], [1]):
            exponent: Sum = {}
            for name, power in exponentials.items():
                exponent = add_sums(exponent, scale_sum(self.function_arguments[name], power))
            rest = self._combine_factors({name: powers[name] for name in powers if name not in exponentials})
            return self._multiply_sums(rest, self._apply_function("exp", exponent))
        for name, power in powers.items():
            if power >= 2 and name.startswith("sqrt(") and self.expand:
                rest = self._combine_factors(powers | {name: power - 2})
                return self._multiply_sums(rest, self._apply_abs(self.function_arguments[name]))
        return {tuple(sorted(item for item in powers.items() if item[1])): 1.0}

    def _divide_sums(self, dividend: Sum, divisor: Sum) -> Sum:
        divisors = self.evaluate_sum(divisor)
        is_guarded = np.abs(divisors) <= ZERO_THRESHOLD
        if is_guarded.all() or dividend == divisor:
            return ONE
        if is_guarded.any():
            numerator, denominator = (
                self.format_sum(self._parenthesize_operand(part)) for part in (dividend, divisor)
            )
            first_reference, second_reference = self._bind_subexpression(denominator)
            text = f"where(abs({first_reference}) > {ZERO_THRESHOLD}, divide({numerator}, {second_reference}), 1)"
            text = text if self.emit_guards else f"({numerator}/{denominator})"
            return self._register_factor(
                text, np.where(is_guarded, 1.0, self.evaluate_sum(dividend) / divisors)
            )
        [(product, coefficient)] = self._parenthesize_sum(divisor).items()
        return self._multiply_sums(
            dividend, {tuple((name, -power) for name, power in product): 1 / coefficient}
        )

    def _parenthesize_operand(self, total: Sum) -> Sum:
        """Parenthesise `total` if it is a compound operand of a displayed fraction."""
        is_atomic = self.emit_guards or not re.search(r"[ */]", text := self.format_sum(total))
        return total if is_atomic else {((f"({text})", 1),): 1.0}

    def _bind_subexpression(self, text: str) -> tuple[str, str]:
        """Return the first and second reference to `text`, binding it with := if it is too long to repeat."""
        name = f"_{len(self.factors)}"
        return (text, text) if len(text) <= _MAX_REPEATED_LENGTH else (f"({name} := {text})", name)

    def _apply_abs(self, total: Sum) -> Sum:
        values = self.evaluate_sum(total)
        if values.min() >= 0 or values.max() <= 0:
            return scale_sum(total, 1 if values.min() >= 0 else -1)
        return self._register_factor(f"abs({self.format_sum(total)})", np.abs(values))

    def _apply_function(self, name: str, argument: Sum) -> Sum:
        argument = self._drop_negligible_products(argument)
        if self.expand and name == "exp" and () in argument:
            exponent = {product: coefficient for product, coefficient in argument.items() if product}
            return scale_sum(self._apply_function(name, exponent), float(np.exp(argument[()])))
        if name in ("sin", "cos") and self._get_leading_coefficient(argument) < 0:
            return scale_sum(self._apply_function(name, scale_sum(argument, -1)), -1 if name == "sin" else 1)
        values, text = self.evaluate_sum(argument), self.format_sum(argument)
        is_guarded = name == "log" and bool((np.abs(values) <= ZERO_THRESHOLD).any())
        if (
            text in self.function_arguments
            and (name, text[:3]) in (("exp", "log"), ("log", "exp"))
            and not is_guarded
        ):
            return (
                self._apply_abs(self.function_arguments[text])
                if name == "exp"
                else self.function_arguments[text]
            )
        if name == "log" and text in self.function_arguments and text.startswith("sqrt("):
            radicand = self.function_arguments[text]
            if np.abs(self.evaluate_sum(radicand)).min() > ZERO_THRESHOLD:
                return scale_sum(self._apply_function(name, radicand), 0.5)
        if name == "sqrt" and len(argument) == 1:
            [(product, coefficient)] = argument.items()
            if all(power % 2 == 0 for _, power in product):
                root = tuple((factor, power // 2) for factor, power in product)
                return self._apply_abs({root: math.sqrt(abs(coefficient))})
            if coefficient != 1 and math.isfinite(coefficient):
                return scale_sum(self._apply_function(name, {product: 1.0}), math.sqrt(abs(coefficient)))
        if name in ("sqrt", "log") and (self.emit_guards or not values.min() >= 0):
            text, values = f"abs({text})", np.abs(values)
        if is_guarded:
            first_reference, second_reference = self._bind_subexpression(text)
            text = (
                f"where({first_reference} > {ZERO_THRESHOLD}, {second_reference}, 1)"
                if self.emit_guards
                else text
            )
            return self._register_factor(f"log({text})", np.log(np.where(values > ZERO_THRESHOLD, values, 1)))
        self.function_arguments[f"{name}({text})"] = argument
        return self._register_factor(f"{name}({text})", getattr(np, name)(values))


def scale_sum(total: Sum, factor: float) -> Sum:
    return {product: coefficient * factor for product, coefficient in total.items() if coefficient * factor}


def add_sums(left: Sum, right: Sum) -> Sum:
    total = dict(left)
    for product, coefficient in right.items():
        total[product] = total.get(product, 0.0) + coefficient
        if abs(total[product]) < CANCELLATION_TOLERANCE * abs(coefficient):
            del total[product]
    return total
