"""The variation of differential evolution (Storn and Price 1997), and SHADE's adaptation of F and CR."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats, Genomes, Indices
from app.core.population import to_maximized_score
from app.core.random import RngState, draw_bits, draw_integer, draw_uint16s
from app.jit.decorators import kernel
from app.jit.elementwise import Number, elementwise

RAND_1, BEST_1, CURRENT_TO_PBEST_1 = range(3)
type Settings = tuple[
    int, bool, float, float, float
]  # The strategy, whether it adapts, F, CR and the fitness sign.

# The constants of L-SHADE (Tanabe and Fukunaga 2014).
HISTORY_LENGTH = 6
PBEST_FRACTION = 0.11
_PARAMETER_SPREAD = 0.1

# Looking up a random quantile is five times as fast as computing a variate. Rounding hides the C library's last bit.
_QUANTILE_COUNT = 1024
_LEVELS = [(index + 0.5) / _QUANTILE_COUNT for index in range(_QUANTILE_COUNT)]
_CAUCHY_STEPS = np.array([round(_PARAMETER_SPREAD * math.tan(math.pi * (p - 0.5)), 6) for p in _LEVELS])
_NORMAL_STEPS = np.array([round(NormalDist(0, _PARAMETER_SPREAD).inv_cdf(p), 6) for p in _LEVELS])

SCALE, RATE = range(2)  # The columns of an array of parameters, or of their history: F and CR.
DISPLAYED_TRIALS = 4


@kernel
def sample_parameters(history: Floats, parameters: Floats, rng: RngState) -> None:
    """Fill each row of `parameters` with F (Cauchy) and CR (normal), around a random row of `history`."""
    for trial in range(len(parameters)):
        bits = np.int64(draw_bits(rng) >> np.uint64(1))
        row = np.uint64((bits >> 31) * len(history) >> 32)
        rate = history[row, 1] + _NORMAL_STEPS[np.uint64(bits) % np.uint64(_QUANTILE_COUNT)]
        scale = history[row, 0] + _CAUCHY_STEPS[np.uint64(bits >> 16) % np.uint64(_QUANTILE_COUNT)]
        while scale <= 0:
            scale = history[row, 0] + _CAUCHY_STEPS[draw_integer(rng, _QUANTILE_COUNT)]
        parameters[trial, SCALE], parameters[trial, RATE] = min(scale, 1.0), min(max(rate, 0.0), 1.0)


@kernel
def update_history(
    history: Floats, parameters: Floats, target_fitness: Floats, trial_fitness: Floats, sign: float
) -> Floats:
    """Return `history` with its oldest row dropped for the mean F and CR of the trials that beat their targets.

    The means are weighted by the gain in fitness. That of F is the Lehmer mean, which favours long steps.
    """
    gains, max_gain = np.empty(len(parameters)), 0.0
    for trial in range(len(parameters)):
        gain = to_maximized_score(trial_fitness[trial], sign) - to_maximized_score(
            target_fitness[trial], sign
        )
        gains[trial] = gain if (gain > 0) & (gain < math.inf) else 0.0  # A branch would be unpredictable.
        max_gain = max(max_gain, gains[trial])
    if max_gain == 0:
        return history
    weight_sum = scale_sum = squared_scale_sum = rate_sum = 0.0
    for trial in range(len(parameters)):
        weight, scale = gains[trial] / max_gain, parameters[trial, SCALE]
        weight_sum += weight
        scale_sum += weight * scale
        squared_scale_sum += weight * scale * scale
        rate_sum += weight * parameters[trial, RATE]
    updated = np.empty_like(history)
    updated[0, 0], updated[0, 1] = squared_scale_sum / scale_sum, rate_sum / weight_sum
    for row in range(1, len(history)):
        updated[row, 0], updated[row, 1] = history[row - 1, 0], history[row - 1, 1]
    return updated


@kernel
def sample_donors(strategy: int, size: int, guides: Indices, count: int, rng: RngState) -> Indices:
    """Return the donors of `count` trials.

    A row of donors is the base, the guide, and the two ends of the difference vector. Those two differ from
    each other, from the base and the guide, and from the target. `guides` lists the best of `size` individuals.
    """
    donors = np.empty((count, 4), np.int64)
    for target in range(count):
        base = guide = target
        if strategy == CURRENT_TO_PBEST_1:
            guide = guides[draw_integer(rng, len(guides))]
        elif strategy == BEST_1:
            base = guide = guides[0]
        while strategy == RAND_1 and base == target:
            base = guide = draw_integer(rng, size)
        head = tail = target
        while head in (target, guide):
            head = draw_integer(rng, size)
        while tail in (target, guide, head):
            tail = draw_integer(rng, size)
        donors[target, 0], donors[target, 1], donors[target, 2], donors[target, 3] = base, guide, head, tail
    return donors


@kernel
def sample_plan(
    settings: Settings,
    history: Floats,
    fitness: Floats,
    order: Indices,
    shape: tuple[int, int],
    rng: RngState,
) -> tuple[Floats, Indices, NDArray[np.uint16]]:
    """Return the parameters, the donors and the draws of `is_from_mutant`, for trials of `shape`.

    `order` lists the population. It is quickest if that is from the best `fitness`, but any order gives one result
    as long as ties are listed by index.
    """
    strategy, is_adaptive, scale, rate, sign = settings
    (count, length), parameters = shape, np.empty((shape[0], 2))
    if is_adaptive:
        sample_parameters(history, parameters, rng)
    for trial in range(0 if is_adaptive else count):
        parameters[trial, SCALE], parameters[trial, RATE] = scale, rate
    guide_count = max(2, int(PBEST_FRACTION * len(order) + 0.5)) if strategy == CURRENT_TO_PBEST_1 else 1
    guides = find_best(fitness, sign, order, guide_count)
    donors = sample_donors(strategy, len(order), guides, count, rng)
    draws = draw_uint16s(rng, count * length)
    for index in range(len(draws)):
        draws[index] |= np.uint16(1)
    for trial in range(count):  # The one even draw is 0, which is the mutant's at any rate.
        draws[trial * length + draw_integer(rng, length)] = 0
    return parameters, donors, draws.reshape(count, length)


@kernel
def create_trials(
    settings: Settings,
    history: Floats,
    fitness: Floats,
    order: Indices,
    shape: tuple[int, int],
    rng: RngState,
    genomes: Genomes,
    bounds: Genomes,
) -> tuple[Genomes, Floats, Floats]:
    """Apply the result of `sample_plan` to `genomes`. Return the trials, parameters and the first few trials' vectors.

    A trial takes the mutant's gene where `is_from_mutant`, and the target's elsewhere. A gene beyond `bounds` is put
    halfway between the bound and the target's gene. A row of vectors is the base, mutant, tail and head.
    """
    parameters, donors, draws = sample_plan(settings, history, fitness, order, shape, rng)
    trials, vectors = np.empty(shape), np.empty((min(shape[0], DISPLAYED_TRIALS), 4, min(shape[1], 2)))
    for target in range(shape[0]):
        base, guide = np.uint64(donors[target, 0]), np.uint64(donors[target, 1])
        head, tail = np.uint64(donors[target, 2]), np.uint64(donors[target, 3])
        scale, rate = parameters[target, SCALE], parameters[target, RATE]
        for i in range(shape[1]):
            mutant = compute_mutant(
                genomes[base, i], genomes[guide, i], genomes[head, i], genomes[tail, i], scale
            )
            own, clipped = genomes[target, i], min(max(mutant, bounds[0, i]), bounds[1, i])
            repaired = mutant if clipped == mutant else (clipped + own) / 2
            trials[target, i] = repaired if is_from_mutant(draws[target, i], rate) else own
        for i in range(vectors.shape[2] if target < len(vectors) else 0):
            mutant = compute_mutant(
                genomes[base, i], genomes[guide, i], genomes[head, i], genomes[tail, i], scale
            )
            vectors[target, 0, i], vectors[target, 1, i] = genomes[base, i], mutant
            vectors[target, 2, i], vectors[target, 3, i] = genomes[tail, i], genomes[head, i]
    return trials, parameters, vectors


@elementwise(forceinline=True)
def is_from_mutant(draw: Number, rate: Number) -> Number:
    """Return whether binomial crossover at `rate` takes the mutant's gene, for the gene's 16-bit `draw`."""
    return np.int32(draw) <= np.int32(rate * 2**16)


@elementwise(forceinline=True)
def compute_mutant(base: Number, guide: Number, head: Number, tail: Number, scale: Number) -> Number:
    return base + scale * ((guide - base) + (head - tail))


@kernel
def find_best(fitness: Floats, sign: float, order: Indices, count: int) -> Indices:
    """Return the `count` indices of `order` with the best `fitness`, from the best. Earlier ones win ties."""
    best, scores = np.empty(count, np.int64), np.empty(count)
    for seen_count, index in enumerate(order):
        score, rank = to_maximized_score(fitness[index], sign), min(seen_count, count)
        while rank > 0 and score > scores[rank - 1]:
            if rank < count:
                best[rank], scores[rank] = best[rank - 1], scores[rank - 1]
            rank -= 1
        if rank < count:
            best[rank], scores[rank] = index, score
    return best
