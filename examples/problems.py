"""Problems of your own, one for each kind of genome. Try `evoscope serve --problems examples/problems.py`."""

import numpy as np

from app.own import bits, integers, permutation, problem, reals

STONES = np.array([771, 121, 281, 854, 885, 734, 486, 1003, 83, 62, 417, 395, 968, 259, 640, 533, 177, 709])


def heaps(genes):
    return f"{STONES[genes == 1].sum():,} g against {STONES[genes == 0].sum():,} g"


@problem(bits(STONES), goal="min", target=0, unit="g", measure="Imbalance", describe=heaps)
def fair_shares(genes):
    """Split a pile of stones into two heaps of equal weight."""
    return abs(STONES[genes == 1].sum() - STONES[genes == 0].sum())


@problem(integers(["1c", "2c", "5c", "10c", "20c", "50c", "€1", "€2"], 0, 9), goal="min", measure="Cost")
def small_change(coins, amount=388, penalty=2.0):
    """Pay an amount in as few coins as you can. Each cent too much or too little costs a penalty."""
    return coins.sum() + penalty * abs(coins @ [1, 2, 5, 10, 20, 50, 100, 200] - amount)


@problem(permutation(range(1, 17)), goal="min", target=0, measure="Error")
def magic_square(order):
    """Arrange 1 to 16 in a square whose rows, columns and diagonals all add up to 34."""
    square = order.reshape(4, 4) + 1
    sums = [*square.sum(axis=0), *square.sum(axis=1), square.trace(), square[::-1].trace()]
    return sum(abs(total - 34) for total in sums)


TIMES = np.linspace(0, 6, 60)
READINGS = 3 * np.exp(-0.4 * TIMES) * np.cos(5 * TIMES + 1)
SPRING = reals(["amplitude", "damping", "frequency", "phase"], low=0, high=[5, 2, 10, 6.3])


@problem(SPRING, goal="min", target=0.01, measure="Error", vectorised=True)
def damped_spring(population):
    """Find the spring that made some readings. This fitness takes the whole population at once."""
    amplitude, damping, frequency, phase = population.T[:, :, None]
    curves = amplitude * np.exp(-damping * TIMES) * np.cos(frequency * TIMES + phase)
    return np.sqrt(((curves - READINGS) ** 2).mean(axis=1))
