"""Branke's measures of a search in a changing landscape: the current error and the offline error."""

import math

import numpy as np

from app.core.arrays import Floats
from app.core.metrics import Metric
from app.core.population import Population
from app.core.state import AuxiliaryState, State
from app.jit.decorators import kernel

_TOTALS = "moving_peaks.errors"  # In the auxiliary state, with the entries below.
# The landscape's change count; the best fitness measured in it, and the true error of that point; and the sum and
# the count of the current errors so far.
_CHANGE_COUNT, _BEST_FITNESS, _CURRENT_ERROR, _ERROR_SUM, _ERROR_COUNT = range(5)
_INITIAL_TOTALS = np.array([0, -math.inf, math.nan, 0, 0])


def _compute_offline_error(state: State) -> float:
    totals = state.auxiliary_state[_TOTALS]
    return float(totals[_ERROR_SUM] / totals[_ERROR_COUNT])


OFFLINE_ERROR = Metric("offline_error", "Offline error", _compute_offline_error)
CURRENT_ERROR = Metric(
    "current_error", "Current error", lambda state: state.auxiliary_state[_TOTALS][_CURRENT_ERROR]
)


def record_errors(
    auxiliary_state: AuxiliaryState, population: Population, optimum: float, change_count: int
) -> AuxiliaryState:
    """Return `auxiliary_state` after `population` is evaluated, row by row, in the landscape with `optimum`."""
    totals = auxiliary_state.get(_TOTALS, _INITIAL_TOTALS).copy()
    _add_errors(totals, population.values, population.fitness, optimum, change_count)
    return auxiliary_state | {_TOTALS: totals}


@kernel
def _add_errors(totals: Floats, values: Floats, fitness: Floats, optimum: float, change_count: int) -> None:
    if totals[_CHANGE_COUNT] != change_count:
        totals[_CHANGE_COUNT], totals[_BEST_FITNESS] = change_count, -math.inf
    for row in range(len(values)):
        if fitness[row] > totals[_BEST_FITNESS]:
            totals[_BEST_FITNESS], totals[_CURRENT_ERROR] = fitness[row], optimum - values[row]
        totals[_ERROR_SUM] += totals[_CURRENT_ERROR]
    totals[_ERROR_COUNT] += len(values)
