"""The neural controller. Per hidden neuron, the genes are its input weights, speed weight and turn weight."""

from app.core.arrays import Floats, Genomes
from app.jit.decorators import inlined, kernel
from app.jit.reductions import sum_products
from app.problems.robots.body import SENSOR_COUNT

GENES_PER_NEURON = SENSOR_COUNT + 2
MAX_WEIGHT = 2.0
_BASE_SPEED = 0.6  # A robot can slow down or spin, but not reverse, since its rays face forward.
_STEERING_GAIN = 0.25  # A gain of 1 would make the steering oscillate.


@inlined
def _clamp_to_unit(number: float) -> float:
    return min(max(number, -1.0), 1.0)


@kernel(forceinline=True, _nrt=False)
def run_forward_pass(genomes: Genomes, row: int, sensors: Floats, hidden: Floats) -> tuple[float, float]:
    """Return the left and right wheel speeds in [-1, 1] for `sensors`, and write activations to `hidden`."""
    speed = turn = 0.0
    for neuron in range(len(hidden)):
        weights = genomes[row, neuron * GENES_PER_NEURON :]
        total = sum_products(weights, sensors, SENSOR_COUNT)
        hidden[neuron] = activation = total / (1 + abs(total))  # Softsign, which is faster than tanh.
        speed += weights[SENSOR_COUNT] * activation
        turn += weights[SENSOR_COUNT + 1] * activation
    speed, turn = _BASE_SPEED + (1 - _BASE_SPEED) * _clamp_to_unit(speed), _STEERING_GAIN * turn
    return _clamp_to_unit(speed + turn), _clamp_to_unit(speed - turn)
