"""Fitness-proportionate selection, with raw or scaled fitness."""

import math
from typing import Literal

import numpy as np

from app.core.arrays import Floats
from app.core.component import define_setting
from app.jit.decorators import kernel
from app.operators.selection.wheel import WheelSelection, compute_finite_range, normalize_weights

RECIPROCAL, COMPLEMENT, SQUARE_COMPLEMENT = range(3)
_TRANSFORMS = {"reciprocal": RECIPROCAL, "complement": COMPLEMENT, "square_complement": SQUARE_COMPLEMENT}


class Roulette(WheelSelection):
    title = "Roulette wheel"
    help_text = "Each individual's slice of the wheel is proportional to its fitness."
    kind: Literal["roulette"] = "roulette"
    transform: Literal["reciprocal", "complement", "square_complement"] = define_setting(
        "reciprocal",
        "Cost-to-fitness transform",
        "How a cost becomes a slice when less is better.",
        goal="min",
        labels={
            "reciprocal": "1 / cost",
            "complement": "total − cost",
            "square_complement": "total of squares − cost²",
        },
    )

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        return compute_proportional_probabilities(fitness, sign, _TRANSFORMS[self.transform])

    @np.errstate(all="ignore")
    def describe_weights(self, fitness: Floats, sign: float) -> tuple[str, float] | None:
        offset = self.compute_fitness_offset(fitness)
        weights = fitness[np.isfinite(fitness)] + offset
        formula = f"{{}} + {offset:.4g}" if offset else "{}"
        operand = f"({formula})" if offset else formula
        if sign < 0 and self.transform == "reciprocal":
            formula, weights = f"1 / {operand}", 1 / weights
        elif sign < 0:
            if self.transform == "square_complement":
                operand, weights = f"{operand}²", weights**2
            formula, weights = f"{weights.sum():.6g} − {operand}", weights.sum() - weights
        total = float(weights.sum())
        return (formula, total) if 0 < total < math.inf and not (sign * fitness == math.inf).any() else None

    def compute_fitness_offset(self, fitness: Floats) -> float:
        low, high = compute_finite_range(fitness)
        return _compute_offset(low, high)


class Sigma(WheelSelection):
    title = "Sigma scaling"
    help_text = "Slices follow how many deviations one stands above the mean, so the pressure stays even all run long."
    kind: Literal["sigma"] = "sigma"
    cap: float | None = define_setting(
        None, "Cap", "The most matings that anyone may expect, where the average is 1.", ge=1, unit="matings"
    )

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        return _compute_sigma_probabilities(fitness, sign, self.cap or math.inf)


class Boltzmann(WheelSelection):
    title = "Boltzmann"
    help_text = "Slices follow exp(fitness / temperature): nearly even while it is hot, and greedy once it has cooled."
    kind: Literal["boltzmann"] = "boltzmann"
    temperature: float = define_setting(
        10.0, "Temperature", "At generation 0, in the units of fitness. Hotter is more even.", gt=0
    )
    cooling: float = define_setting(
        0.98, "Cooling", "The temperature is multiplied by this in each generation.", gt=0, le=1
    )
    coldest: float = define_setting(0.0, "Lowest temperature", "The cooling ends here.", ge=0)

    def compute_probabilities(self, fitness: Floats, sign: float, generation: int) -> Floats:
        scheduled_temperature = self.temperature * self.cooling**generation
        return _compute_boltzmann_probabilities(
            fitness, sign, max(scheduled_temperature, min(self.coldest, self.temperature), math.ulp(0.0))
        )


@kernel
def _compute_offset(low: float, high: float) -> float:
    """Return the offset that raises a negative `low` to a tenth of `high - low`, or 0 if `low` is not negative."""
    return high / 10 - low / 10 - low if low < 0 else 0.0


@kernel
def compute_proportional_probabilities(fitness: Floats, sign: float, transform: int) -> Floats:
    low, high = compute_finite_range(fitness)
    scale = max(abs(low), abs(high), 1e-300)  # Scores of at most about 1 cannot overflow a sum.
    low, high = low / scale, high / scale
    offset = _compute_offset(low, high)
    weights, total = np.empty(len(fitness)), 0.0
    for i in range(len(fitness)):
        weight = fitness[i] / scale + offset
        weights[i] = weight * weight if sign < 0 and transform == SQUARE_COMPLEMENT else weight
        total += weights[i] if math.isfinite(weight) else 0.0
    if sign < 0:
        for i in range(len(fitness)):
            if transform != RECIPROCAL:
                weights[i] = total - weights[i]
            elif low + offset == 0:  # Zero-cost individuals get all the probability.
                weights[i] = 0.0
            else:
                weights[i] = (low + offset) / weights[i]
    return normalize_weights(weights, fitness, sign)


@kernel
def _compute_sigma_probabilities(fitness: Floats, sign: float, cap: float) -> Floats:
    low, high = compute_finite_range(fitness)
    # Normalising to [0, 1] preserves the probabilities, and prevents overflow and underflow of the squares.
    weights = np.empty(len(fitness))
    total, sum_of_squares, count = 0.0, 0.0, 0
    for i in range(len(fitness)):
        weights[i] = (fitness[i] / 2 - low / 2) / max(high / 2 - low / 2, 1e-320)
        if math.isfinite(fitness[i]):
            total, sum_of_squares, count = total + weights[i], sum_of_squares + weights[i] ** 2, count + 1
    mean = total / count
    deviation = math.sqrt(max(sum_of_squares - total * mean, 0.0) / (count - 1))
    for i in range(len(fitness)):
        expected_count = 1 + sign * (weights[i] - mean) / (2 * deviation) if deviation > 0 else 1.0
        weights[i] = min(max(expected_count, 0.0), cap)
    return normalize_weights(weights, fitness, sign)


@kernel
def _compute_boltzmann_probabilities(fitness: Floats, sign: float, temperature: float) -> Floats:
    low, high = compute_finite_range(fitness)
    best = high if sign > 0 else low  # Measuring from the best keeps every exponent at or below 0.
    weights = np.empty(len(fitness))
    for i in range(len(fitness)):
        weights[i] = math.exp(sign * (fitness[i] - best) / temperature)
    return normalize_weights(weights, fitness, sign)
