import numpy as np
import pytest

from app.config import Change, RunConfig
from app.core.competition import get_rival_population
from app.core.hall_of_fame import MAX_CHAMPIONS, HallOfFame
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run, compute_next_state, trace_generation

NETWORKS = {"kind": "sorting_network", "inputs": 7}


def build_config(problem=NETWORKS, edits=(), **algorithm):
    algorithm = {"kind": "coevolution", "population": 9, "rivals": {"population": 6}} | algorithm
    raw_config = {"problem": problem, "algorithm": algorithm, "stop": {}, "seed": 2, "edits": list(edits)}
    return RunConfig.model_validate(raw_config)


def iterate_states(config, count):
    state = None
    for generation in range(count):
        yield (state := compute_next_state(config, config.get_phase(generation), state))


@pytest.mark.parametrize("settings", [{}, {"elites": 2}, {"survival": {"kind": "steady_state"}}])
def test_survivors_are_evaluated_against_current_opponents(settings):
    config = build_config(**settings, rivals={"population": 6} | settings)
    problem, (*_, before, after) = config.problem, iterate_states(config, 5)
    networks, parasites, rng = after.population, get_rival_population(after.auxiliary_state), create_rng(0, 0)
    opponent_genomes = get_rival_population(before.auxiliary_state).genomes
    assert networks.fitness == pytest.approx(
        problem.evaluate_against(networks.genomes, opponent_genomes, rng).fitness
    )
    assert parasites.values == pytest.approx(
        problem.rivals.evaluate_against(parasites.genomes, networks.genomes, rng).values
    )


@pytest.mark.parametrize(
    ("settings", "evaluations_per_generation"), [({}, 9 + 6), ({"elites": 1}, 9 + 9 + 6)]
)
def test_evaluation_count_includes_rivals_and_reevaluations(settings, evaluations_per_generation):
    assert [state.evaluations for state in iterate_states(build_config(**settings), 3)] == [
        15,
        15 + evaluations_per_generation,
        15 + 2 * evaluations_per_generation,
    ]


@pytest.mark.parametrize("side", ["first", "rivals"])
def test_trace_uses_operators_of_each_population(side):
    config = build_config(rivals={"population": 6, "crossover": {"kind": "uniform"}, "elites": 1})
    *_, state = iterate_states(config, 3)
    _, trace = trace_generation(config, config.get_phase(3), state, side)
    assert (len(trace.after), trace.algorithm.crossover.kind) == {
        "first": (9, "two_point"),
        "rivals": (6, "uniform"),
    }[side]
    all_genomes = np.concatenate((trace.before.genomes, trace.recording.subpopulations[0].genomes))
    assert (all_genomes[trace.origins] == trace.after.genomes).all()
    for row, genes in enumerate(trace.after.genomes):
        provenance = trace.trace_survivor_provenance(row)
        is_inherited = provenance.parent_rows >= 0
        assert (
            trace.before.genomes[provenance.parent_rows[is_inherited], provenance.positions[is_inherited]]
            == genes[is_inherited]
        ).all()


def test_edit_freezes_and_resizes_rivals():
    edit = {"generation": 2, "algorithm": {"population": 4, "rivals": {"evolve": False, "population": 11}}}
    config = build_config(edits=[edit])
    *_, state = iterate_states(config, 2)
    after, trace = trace_generation(config, config.get_phase(2), state, "rivals")
    assert (len(after.population), len(get_rival_population(after.auxiliary_state))) == (4, 11)
    assert (trace.parents == -1).all()


def test_hall_of_fame_is_bounded_and_grid_is_complete():
    config = build_config()
    history = list(iterate_states(config, 70))
    assert (
        max(len(HallOfFame.from_auxiliary_state(state.auxiliary_state).generations) for state in history)
        == MAX_CHAMPIONS
    )
    hall = HallOfFame.from_auxiliary_state(history[-1].auxiliary_state)
    assert hall.generations.tolist() == list(range(0, 70, 8))
    assert config.problem.evaluate_population(hall.champions).values.tolist() == [
        history[g].statistics.best for g in hall.generations
    ]
    columns = [
        config.problem.evaluate_against(hall.champions, rival[None], create_rng(0, 0)).fitness
        for rival in hall.rivals
    ]
    assert hall.grid == pytest.approx(np.column_stack(columns))


def test_parasites_reach_target_and_random_tests_do_not():
    def run_preset(preset):
        raw_config = {"problem": {"kind": "sorting_network", "inputs": 12}, "preset": preset, "seed": 1}
        return advance_run(
            RunConfig.model_validate(raw_config | {"stop": {"target": 66, "generations": 200}}),
            None,
            SliceBudget(),
        )

    assert [run_preset(preset).stop_reason for preset in ("parasites", "no_parasites")] == [
        "target",
        "generations",
    ]


@pytest.mark.parametrize(
    ("problem", "settings", "expected_message"),
    [
        ({"kind": "onemax"}, {}, "'coevolution' is incompatible"),
        (
            NETWORKS,
            {"rivals": {"mutation": {"kind": "gaussian"}}},
            "is incompatible with this problem's genome",
        ),
        (NETWORKS, {"rivals": {"mutation": {"kind": "reorder"}}}, "changes the gene order"),
        (NETWORKS, {"rivals": {"population": 3, "elites": 3}}, r"less than population \(3\), got 3"),
        ({"kind": "fish_tank"}, {"population": 5000, "opponents": 10}, "at most 2,000 individuals"),
    ],
)
def test_incompatible_settings_are_rejected(problem, settings, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        build_config(problem, **settings)


def test_rival_pairing_selection_defaults_to_mixing_survival():
    pairing = {"rivals": {"selection": {"kind": "nietzsche"}}}
    for config in (build_config(**pairing), build_config().apply_change(Change(algorithm=pairing), 1)):
        algorithm = config.get_phase(1).algorithm
        assert (algorithm.survival.kind, algorithm.rivals.survival.kind) == ("generational", "mixing")
