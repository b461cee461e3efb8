"""The hill climber's state machine: propose a move, receive its value, then accept or undo it.

All state is in one record, so the search can be suspended after any evaluation and resumed.
"""

import math
from typing import Any

import numpy as np

from app.core.arrays import Floats, Genomes, copy_genes
from app.core.component import define_setting
from app.core.population import to_maximized_score
from app.core.random import RngState, draw_integer, draw_uniform
from app.jit.decorators import inlined, kernel
from app.operators.climbing.moves import (
    apply_move,
    count_moves,
    get_move_amount,
    randomize_genes,
    sample_move_amount,
)

SAHC, NAHC, RMHC, ANNEALING = range(4)  # SAHC and NAHC scan moves in order; the others sample one.
REJECTED, ACCEPTED, DEFERRED = range(3)  # DEFERRED: SAHC applies its best move when the pass ends.
_LOSS_SAMPLE_SIZE = 30

ClimberState = Any  # A record of this type:
CLIMBER_STATE_DTYPE = np.dtype(
    [
        # Parameters.
        ("rule", np.int64),
        ("move", np.int64),
        ("step", np.float64),
        ("sign", np.float64),
        ("allowed", np.int64),  # The evaluation limit.
        ("goal", np.float64),  # The target, as a maximised score.
        ("first_temperature", np.float64),  # NaN: the mean of the first few losses.
        ("cooling", np.float64),
        # Search state.
        ("value", np.float64),
        ("asked", np.int64),
        ("best_value", np.float64),
        # The candidate being evaluated.
        ("fresh", np.bool_),  # A random restart rather than a move.
        ("position", np.int64),
        ("amount", np.float64),
        ("undo", np.float64),
        ("verdict", np.int64),
        # The current pass over the neighbourhood.
        ("next_position", np.int64),
        ("next_option", np.int64),
        ("gained", np.bool_),
        ("noted_position", np.int64),
        ("noted_amount", np.float64),
        ("noted_value", np.float64),
        # Annealing.
        ("halvings", np.float64),
        ("temperature", np.float64),
        ("losses", np.int64),
        ("mean_loss", np.float64),
    ],
    align=True,
)


def declare_step_size() -> Any:
    return define_setting(
        0.05, "Step", "For real genes only: the size of a change.", gt=0, le=1, unit="of the gene's range"
    )


@kernel(_nrt=False)
def advance_climber(
    genes: Genomes, value: float, state: ClimberState, best: Genomes, bounds: Floats, rng: RngState
) -> bool:
    """Accept or undo the last move given its `value`, then write the next candidate to `genes`.

    Return False if the evaluation limit or the target in `state` is reached.
    """
    if state.asked > 0:
        if state.asked == 1 or to_maximized_score(value, state.sign) > to_maximized_score(
            state.best_value, state.sign
        ):
            state.best_value = value
            copy_genes(best, 0, genes, 0, 0, genes.shape[1])
        _accept_or_undo_move(genes, value, state, bounds, rng)
        if state.asked == state.allowed or to_maximized_score(value, state.sign) >= state.goal:
            return False
    if not state.fresh:
        _propose_move(genes, state, bounds, rng)
    state.asked += 1
    return True


@inlined
def _propose_move(genes: Genomes, state: ClimberState, bounds: Floats, rng: RngState) -> None:
    if state.rule >= RMHC:
        state.position = draw_integer(rng, genes.shape[1])
        state.amount = sample_move_amount(state.move, genes, bounds, state.position, state.step, rng)
    elif _is_pass_complete(genes, state, bounds):  # A pass without improvement: a local optimum.
        randomize_genes(state.move, genes, bounds, rng)
        state.fresh = True
        return
    else:
        state.position = state.next_position
        state.amount = get_move_amount(
            state.move, genes, bounds, state.position, state.next_option, state.step
        )
    state.undo = apply_move(state.move, genes, state.position, state.amount)


@inlined
def _accept_or_undo_move(
    genes: Genomes, value: float, state: ClimberState, bounds: Floats, rng: RngState
) -> None:
    if state.fresh:
        state.fresh, state.verdict, state.value = False, ACCEPTED, value
        _begin_pass(state)
        return
    state.verdict = _decide_acceptance(to_maximized_score(value, state.sign), state, rng)
    if state.verdict == ACCEPTED:
        state.value = value
    else:
        apply_move(state.move, genes, state.position, state.undo)
    if state.rule < RMHC:
        _advance_scan(genes, value, state, bounds)


@inlined
def _decide_acceptance(candidate_score: float, state: ClimberState, rng: RngState) -> int:
    current_score = to_maximized_score(state.value, state.sign)
    if state.rule == SAHC:
        return DEFERRED if candidate_score > to_maximized_score(state.noted_value, state.sign) else REJECTED
    if state.rule == NAHC:
        return ACCEPTED if candidate_score > current_score else REJECTED
    if state.rule == RMHC:
        return ACCEPTED if candidate_score >= current_score else REJECTED
    _update_temperature(state, current_score - candidate_score)
    accepts_worse = candidate_score < current_score and draw_uniform(rng) < math.exp(
        (candidate_score - current_score) / state.temperature
    )
    return ACCEPTED if candidate_score >= current_score or accepts_worse else REJECTED


@inlined
def _update_temperature(state: ClimberState, loss: float) -> None:
    if 0 < loss < math.inf and state.losses < _LOSS_SAMPLE_SIZE:
        state.losses += 1
        state.mean_loss += (loss - state.mean_loss) / state.losses
    initial_temperature = state.mean_loss if math.isnan(state.first_temperature) else state.first_temperature
    state.temperature = initial_temperature * np.exp2(-state.halvings)
    state.halvings += state.cooling


@inlined
def _advance_scan(genes: Genomes, value: float, state: ClimberState, bounds: Floats) -> None:
    state.gained |= state.verdict != REJECTED
    if state.verdict == DEFERRED:
        state.noted_position, state.noted_amount, state.noted_value = state.position, state.amount, value
    state.next_option += 1
    if state.verdict == ACCEPTED or state.next_option == count_moves(
        state.move, genes, bounds, state.position
    ):
        state.next_position, state.next_option = state.position + 1, 0
    if state.gained and (
        _is_pass_complete(genes, state, bounds) or to_maximized_score(value, state.sign) >= state.goal
    ):
        if state.rule == SAHC:
            apply_move(state.move, genes, state.noted_position, state.noted_amount)
            state.value = state.noted_value
        _begin_pass(state)


@inlined
def _begin_pass(state: ClimberState) -> None:
    state.next_position, state.next_option, state.gained, state.noted_value = 0, 0, False, state.value


@inlined
def _is_pass_complete(genes: Genomes, state: ClimberState, bounds: Floats) -> bool:
    position = state.next_position
    return bool(position == genes.shape[1] or count_moves(state.move, genes, bounds, position) == 0)
