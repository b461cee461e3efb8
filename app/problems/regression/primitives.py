"""The primitive set of expression trees."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.core.arrays import Floats
from app.representations.tree import FormulaTrees
from app.representations.tree_constants import MAX_CONSTANT

ARITIES = {"+": 2, "-": 2, "*": 2, "/": 2, "sin": 1, "cos": 1, "exp": 1, "log": 1, "sqrt": 1, "square": 1}
ADD, SUBTRACT, MULTIPLY, DIVIDE, SIN, COS, EXP, LOG, SQRT, SQUARE = range(1, len(ARITIES) + 1)
FUNCTIONS = tuple(ARITIES)
CONSTANTS = (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5)
# Each set is a prefix of `FUNCTIONS`, so that a primitive has the same index in all of them.
FUNCTION_SETS = {
    "polynomial": FUNCTIONS[:3],
    "arithmetic": FUNCTIONS[:4],
    "koza": FUNCTIONS[:8],
    "all": FUNCTIONS[:9],
    "extended": FUNCTIONS,
}
# Sampling weights for weighted fits, where least squares supplies the coefficients and signs.
_INPUT_WEIGHT, _FUNCTION_WEIGHTS = 4, {"+": 8, "*": 10}
# Laws of several inputs have many quotients, and constants that only tuning can find.
_MULTIVARIATE_CONSTANT_WEIGHT, _MULTIVARIATE_FUNCTION_WEIGHTS = (
    2,
    {"+": 5, "-": 2, "*": 6, "/": 4, "square": 2},
)


def create_formula_genome(
    max_nodes: int,
    max_depth: int,
    functions: Sequence[str] = FUNCTION_SETS["all"],
    input_names: Sequence[str] = ("x",),
) -> FormulaTrees:
    """Create a tree genome over `functions` and `input_names` in which all primitives are equally probable."""
    names = (input_names[0], *functions, *input_names[1:])
    arities = tuple(ARITIES.get(name, 0) for name in names)
    return FormulaTrees(max_nodes, names, arities, max_depth, (2, 6), CONSTANTS)


def adapt_for_weighting(trees: FormulaTrees, inputs: Floats) -> FormulaTrees:
    """Return `trees` with lower initial depths, more + and *, and constants scaled to the rows of `inputs`."""
    if len(inputs) == 1:
        low, high = float(inputs.min()), float(inputs.max())
        scales = [(low + high) / 2, *(radians / (high - low) for radians in (-3, -1, 1, 3, 6, 12))]
        input_weight, constant_weight, function_weights, multiplier = _INPUT_WEIGHT, 1, _FUNCTION_WEIGHTS, 1
    else:
        magnitudes = np.abs(inputs).mean(axis=1)
        exponents = sorted({round(math.log10(magnitude)) for magnitude in magnitudes if magnitude} - {0})
        scales = [-0.5, 0.2, 0.5, *(10.0 ** (sign * exponent) for exponent in exponents for sign in (1, -1))]
        # All inputs together keep about `_INPUT_WEIGHT`, however many there are.
        input_weight = math.ceil(_INPUT_WEIGHT / len(inputs))
        multiplier = round(input_weight * len(inputs) / _INPUT_WEIGHT)
        constant_weight = _MULTIVARIATE_CONSTANT_WEIGHT * multiplier
        function_weights = _MULTIVARIATE_FUNCTION_WEIGHTS
    scaled_constants = [
        trees.round_constant(float(f"{scale:.3g}"))
        for scale in scales
        if trees.is_floating or abs(scale) < MAX_CONSTANT / 2
    ]
    return replace(
        trees,
        initial_depths=(1, 3),
        constants=(*CONSTANTS, *scaled_constants),
        primitive_weights=tuple(
            multiplier * function_weights.get(name, 1) if name in ARITIES else input_weight
            for name in trees.names
        ),
        constant_weight=constant_weight,
    )
