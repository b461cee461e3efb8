"""Single-solution algorithms: three hill climbers and simulated annealing."""

import math
from typing import Any, ClassVar, Literal

import numpy as np

from app.algorithms.base import StageObserver, null_observer
from app.algorithms.searcher import SequentialSearch, clamp_to_evaluation_budget
from app.core.arrays import Genomes
from app.core.component import define_setting
from app.core.evaluation_loop import run_evaluation_loop
from app.core.population import Population
from app.core.problem import Json, Problem
from app.core.random import RngState
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.operators.climbing.climber import (
    ANNEALING,
    CLIMBER_STATE_DTYPE,
    NAHC,
    RMHC,
    SAHC,
    ClimberState,
    advance_climber,
    declare_step_size,
)
from app.operators.climbing.moves import SUPPORTED_GENOME_TYPES, get_neighborhood


class HillClimber(SequentialSearch):
    """The base of the climbers. `rule` selects an acceptance rule in `operators/climbing/climber.py`."""

    genome_types = SUPPORTED_GENOME_TYPES
    rule: ClassVar[int]
    step_size: float = declare_step_size()

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        walks = np.zeros(1, CLIMBER_STATE_DTYPE)
        walks["fresh"] = True
        return self._run_walk(
            problem, problem.genome.sample_genomes(1, rng), walks, 1, stop, rng, null_observer
        )

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        genes, walks = (
            state.population.genomes.copy(),
            state.auxiliary_state["walk"].copy().view(CLIMBER_STATE_DTYPE),
        )
        max_evaluations = clamp_to_evaluation_budget(self.block, state.evaluations, stop)
        return self._run_walk(problem, genes, walks, max_evaluations, stop, rng, observer)

    def _configure_walk(self, walk: ClimberState) -> None:
        walk["rule"], walk["step"] = self.rule, self.step_size

    def _run_walk(
        self,
        problem: Problem,
        genes: Genomes,
        walks: Any,
        max_evaluations: int,
        stop: StopCriteria,
        rng: RngState,
        observer: StageObserver,
    ) -> StepResult:
        walk, best = walks[0], np.empty_like(genes)
        self._configure_walk(walk)
        walk["move"], bounds = get_neighborhood(problem.genome)
        walk["sign"], walk["goal"] = problem.sign, stop.get_target_score(problem.sign)
        walk["allowed"], walk["asked"] = max_evaluations, 0
        if observer is null_observer:
            problem.evaluation_loop(advance_climber, genes, walks, best, bounds, rng)
        else:
            _run_observed_walk(problem, observer, genes, walks, best, bounds, rng)
        auxiliary_state = {"walk": walks.view(np.uint8)}
        return StepResult(
            _create_singleton_population(genes, walk["value"]),
            int(walk["asked"]),
            0,
            auxiliary_state,
            _create_singleton_population(best, walk["best_value"]),
        )


class SteepestAscent(HillClimber):
    title = "Steepest-ascent hill climbing"
    help_text = "Try every single change and take the best gain. If there is none, restart at random."
    kind: Literal["sahc"] = "sahc"
    rule = SAHC


class NextAscent(HillClimber):
    title = "Next-ascent hill climbing"
    help_text = "Scan the genes from left to right and keep each gain. After a pass with none, restart."
    kind: Literal["nahc"] = "nahc"
    rule = NAHC

    def run_single_pass(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        """Try flipping each bit of the single individual in `state` once, without restarting."""
        walks = np.zeros(1, CLIMBER_STATE_DTYPE)
        walks["value"] = state.population.values
        max_evaluations = clamp_to_evaluation_budget(problem.genome.length, state.evaluations, stop)
        return self._run_walk(
            problem, state.population.genomes.copy(), walks, max_evaluations, stop, rng, observer
        )


class RandomMutation(HillClimber):
    title = "Random-mutation hill climbing"
    help_text = "Make one random change, and keep it if it is no worse, so that plateaus can be crossed."
    kind: Literal["rmhc"] = "rmhc"
    rule = RMHC


class Annealing(HillClimber):
    title = "Simulated annealing"
    help_text = "Make one random change, and accept a loss with probability exp(-loss / T) as the temperature T falls."
    kind: Literal["annealing"] = "annealing"
    rule = ANNEALING
    temperature: float | None = define_setting(
        None,
        "Initial temperature",
        "In the units of the value. Left empty, it is the mean of the first 30 losses.",
        ge=0,
        basic=True,
    )
    half_life: int = define_setting(
        2000,
        "Half-life",
        "The temperature halves after this many trials.",
        ge=1,
        le=10**12,
        unit="evaluations",
        basic=True,
    )

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {"half_life": max(500, 50 * problem.genome.length)}

    def _configure_walk(self, walk: ClimberState) -> None:
        super()._configure_walk(walk)
        walk["first_temperature"] = math.nan if self.temperature is None else self.temperature
        walk["cooling"] = 1 / self.half_life


def _create_singleton_population(genes: Genomes, value: float) -> Population:
    values = np.array([value])
    return Population(genes, values, values)


def _run_observed_walk(problem: Problem, observer: StageObserver, *arrays: Any) -> None:
    """Run the climber from Python and report each trial to `observer`, so the compiled loop needs no log."""
    trials: list[dict[str, Any]] = []

    def record_trial(genes: Genomes, value: float, walk: ClimberState, *other_arrays: Any) -> bool:
        if not walk["asked"]:
            return advance_climber(genes, value, walk, *other_arrays)
        is_restart = walk["fresh"]
        trial = {"genes": genes[0].copy(), "values": value, "restarts": is_restart}
        trial |= {
            "positions": -1 if is_restart else walk["position"],
            "amounts": math.nan if is_restart else walk["amount"],
        }
        should_continue = advance_climber(genes, value, walk, *other_arrays)
        trial |= {"verdicts": walk["verdict"], "standing": walk["value"]}
        trials.append(trial | ({"temperatures": walk["temperature"]} if walk["rule"] == ANNEALING else {}))
        return should_continue

    run_evaluation_loop(record_trial, *problem.objective, *arrays)
    plan = {name: np.array([trial[name] for trial in trials]) for name in trials[0]}
    trial_genomes = plan.pop("genes")
    observer("trials", plan, trial_genomes)
