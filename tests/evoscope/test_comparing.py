import signal

import pytest

import evoscope as evo

VARIANTS = {"GA": {}, "<Guessing>": {"algorithm": {"kind": "random_search"}}}


@evo.problem(evo.bits(30), goal="max")
def count_ones(genes):
    return int(genes.sum())


def test_trials_equal_single_runs():
    experiment = evo.compare(count_ones, VARIANTS, stop={"generations": 10}, repeats=6, seed=3)
    assert (experiment.verdict, experiment.ranking) == ("GA beats <Guessing>.", ["GA", "<Guessing>"])
    assert experiment.tests[0]["sentence"] in str(experiment)
    assert "<td>&lt;Guessing&gt;</td>" in experiment._repr_html_()
    table = experiment.to_dataframe()
    assert table[table["variant"] == "<Guessing>"]["value"].tolist() == [
        evo.solve(count_ones, **VARIANTS["<Guessing>"], stop={"generations": 10}, seed=seed).best.value
        for seed in range(3, 9)
    ]
    assert [line.get_label() for line in experiment.plot().lines] == [*VARIANTS]


def test_declaration_in_two_variants_is_one_problem():
    variants = {name: variant | {"problem": count_ones} for name, variant in VARIANTS.items()}
    experiment = evo.compare(variants=variants, stop={"generations": 1}, repeats=2)
    assert "problems differ" not in str(experiment)


def test_sweep_takes_a_dict():
    sweep = {"algorithm.population": range(10, 30, 10)}
    experiment = evo.compare(count_ones, sweep=sweep, stop={"generations": 0}, repeats=1)
    assert experiment.to_dataframe()["evaluations"].tolist() == [10, 20]


def test_sweep_takes_declarations_and_their_uppercase_settings():
    @evo.mutation
    def set_all(genes, rng, BIT=0):  # noqa: N803
        return [BIT] * len(genes)

    sweep = {"algorithm.mutation": [set_all], "algorithm.mutation.BIT": [0, 1]}
    table = evo.compare(count_ones, sweep=sweep, stop={"generations": 1}, repeats=1, seed=1).to_dataframe()
    assert table["variant"].tolist() == ["mutation set_all, BIT 0", "mutation set_all, BIT 1"]
    assert (table["value"] == 30).tolist() == [False, True]


def test_invalid_variant_is_named():
    with pytest.raises(evo.ConfigError, match=r"^variants\.tiny\.algorithm\.population: "):
        evo.compare(count_ones, {"tiny": {"algorithm": {"population": 0}}})


def test_failed_trials_are_reported():
    @evo.problem(evo.bits(4), goal="max")
    def faulty(genes):
        raise ValueError("no licence")

    with pytest.warns(UserWarning, match="4 of 4 trials failed: ValueError: no licence"):
        experiment = evo.compare(faulty, VARIANTS, repeats=2)
    assert "2 of the trials of GA failed: ValueError: no licence" in str(experiment)
    assert "undefined" in experiment._repr_html_()


def test_interrupt_keeps_finished_trials():
    calls = []

    @evo.problem(evo.reals(2, 0, 1), goal="max")
    def interrupted(x):
        calls.append(x)
        if len(calls) == 45:
            signal.raise_signal(signal.SIGINT)
        return x[0]

    variants = {"a": {}, "b": {}}
    experiment = evo.compare(
        interrupted, variants, algorithm={"population": 10}, stop={"generations": 0}, seed=1
    )
    assert (experiment.status, experiment.failed) == ("cancelled", 0)
    assert experiment.to_dataframe()["seed"].tolist() == [1, 2, 1, 2]


def test_workers_give_the_same_trials():
    @evo.mutation
    def flip_one(genes, rng):
        genes[rng.integers(len(genes))] ^= 1
        return genes

    arguments = {"algorithm": {"mutation": flip_one}, "stop": {"generations": 5}, "repeats": 3, "seed": 1}
    sweep = {"algorithm.population": [10, 20]}
    single, parallel = (
        evo.compare(count_ones, sweep=sweep, workers=count, **arguments)
        .to_dataframe()
        .drop(columns="seconds")
        for count in (1, 2)
    )
    assert parallel.equals(single)
    assert parallel["error"].isna().all()
