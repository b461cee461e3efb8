"""The ZDT (Zitzler, Deb and Thiele, 2000) and DTLZ (Deb, Thiele, Laumanns and Zitzler, 2005) functions.

All objectives are minimised. The first variables give the position along the front, and the others the
distance `g` from it.
"""

import math

import numpy as np

from app.core.arrays import Floats, Genomes
from app.jit.decorators import kernel


@kernel
def evaluate_zdt(genomes: Genomes, number: int) -> Floats:
    objectives, tail_length = np.empty((len(genomes), 2)), genomes.shape[1] - 1
    for row in range(len(genomes)):
        first, total = genomes[row, 0], 0.0
        for position in range(1, genomes.shape[1]):
            x = genomes[row, position]
            total += x * x + 10 - 10 * math.cos(4 * math.pi * x) if number == 4 else x
        if number == 6:
            first = 1 - math.exp(-4 * first) * math.sin(6 * math.pi * first) ** 6
            g = 1 + 9 * math.sqrt(math.sqrt(total / tail_length))
        else:
            g = 1 + total if number == 4 else 1 + 9 * total / tail_length
        h = 1 - (first / g) ** 2 if number == 2 or number == 6 else 1 - math.sqrt(first / g)
        if number == 3:
            h -= first / g * math.sin(10 * math.pi * first)
        objectives[row, 0], objectives[row, 1] = first, g * h
    return objectives


@kernel
def evaluate_dtlz(genomes: Genomes, data: tuple[int, int]) -> Floats:
    """Return the objectives of `genomes`. `data` holds the function's number and the objective count."""
    number, last = data[0], data[1] - 1
    objectives = np.empty((len(genomes), last + 1))
    for row in range(len(genomes)):
        g = 0.0
        for position in range(last, genomes.shape[1]):
            offset = genomes[row, position] - 0.5
            if number == 1:
                g += 100 * (1 + offset * offset - math.cos(20 * math.pi * offset))
            else:
                g += offset * offset if number == 2 else genomes[row, position]
        if number == 7:
            remainder = (last + 1) * (2 + 9 * g / (genomes.shape[1] - last))
            for position in range(last):
                x = objectives[row, position] = genomes[row, position]
                remainder -= x * (1 + math.sin(3 * math.pi * x))
            objectives[row, last] = remainder
            continue
        product = (1 + g) / 2 if number == 1 else 1 + g
        for position in range(last):
            x = genomes[row, position]
            objectives[row, last - position] = product * (1 - x if number == 1 else math.sin(math.pi / 2 * x))
            product *= x if number == 1 else math.cos(math.pi / 2 * x)
        objectives[row, 0] = product
    return objectives
