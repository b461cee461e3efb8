"""Symbolic regression with several inputs in Operon, and the data that it shares with Evoscope."""

import math
import time

import numpy as np
from numpy.typing import NDArray

TRAINING_ROW_COUNT, TEST_ROW_COUNT = 500, 2000
INPUT_NAMES = "abcd"
# No setting of Evoscope was chosen on these. The last four have constants that a weight cannot supply.
FORMULAS = (
    "a*b/c**2",
    "a*b*sin(c)",
    "a*(b**2 + c**2 + d**2)/2",
    "1/(1 + a**-4) + 1/(1 + b**-4)",
    "1/(1/a + c/b)",
    "sqrt((a - b)**2 + (c - d)**2)",
    "a*exp(-b*c/(5*d))",
    "a/sqrt(1 - b**2/31.4)",
    "a*cos(1.37*b + 0.6)/c",
    "a*b/(exp(0.43*b/c) - 1)",
    "log(1 + 2.6*a/b)*c - 0.3*d**2",
)


def evaluate_expression(expression: str, inputs: dict[str, NDArray]) -> NDArray:
    """Evaluate `expression` on `inputs`. The text is trusted: it comes from this benchmark or its server."""
    with np.errstate(all="ignore"):
        return np.asarray(eval(expression, vars(np) | inputs))


def sample_rows(formula: str, seed: int) -> list[tuple[dict[str, NDArray], NDArray]]:
    """Return the training and the test inputs of `formula`, uniform in 1 to 5, each with its y."""
    rng = np.random.default_rng(seed)
    names = [name for name in INPUT_NAMES if name in compile(formula, "", "eval").co_names]
    tables = [
        {name: rng.uniform(1, 5, count) for name in names} for count in (TRAINING_ROW_COUNT, TEST_ROW_COUNT)
    ]
    return [(inputs, evaluate_expression(formula, inputs)) for inputs in tables]


def compute_relative_error(predictions: NDArray, y: NDArray) -> float:
    """Return the RMS error of `predictions` over the deviation of `y`, or infinity if one is undefined."""
    error = float(np.sqrt(np.mean((predictions - y) ** 2)) / y.std())
    return error if math.isfinite(error) else math.inf


def measure_operon(formula: str, seed: int, seconds: float) -> float:
    """Return Operon's relative test error on `formula` after at least `seconds` of processor time."""
    from pyoperon.sklearn import SymbolicRegressor

    (inputs, y), (test_inputs, test_y) = sample_rows(formula, seed)
    regressor = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sin,cos,exp,log,sqrt,square,constant,variable",
        max_length=40,
        optimizer_iterations=3,
        generations=10**6,
        max_evaluations=10**12,
        epsilon=1e-14,
        random_state=seed,
        warm_start=True,
    )
    started = time.process_time()
    # `max_time` counts elapsed seconds, so on a busy machine the search is continued.
    while (remaining_seconds := seconds - (time.process_time() - started)) > 0.2:
        regressor.set_params(max_time=math.ceil(remaining_seconds))
        regressor.fit(np.column_stack([*inputs.values()]), y)
        regressor.set_params(random_state=regressor.random_state + 1000)
    return compute_relative_error(regressor.predict(np.column_stack([*test_inputs.values()])), test_y)


def measure_operon_on_all(seeds: range, seconds: float) -> list[list[float]]:
    """Return a row for each of `FORMULAS`, with Operon's error for each of `seeds` after `seconds`."""
    return [[measure_operon(formula, seed, seconds) for seed in seeds] for formula in FORMULAS]
