import pickle
import sys

import numpy as np
import pytest

import evoscope as evo


@pytest.fixture(scope="module")
def result():
    return evo.solve({"kind": "onemax"}, stop={"generations": 5}, seed=1)


def test_dataframe_has_a_row_for_each_generation(result):
    table = result.to_dataframe()
    assert table["generation"].tolist() == [*range(6)]
    assert table["mean"].tolist() == result.history["mean"].tolist()


def test_plot_draws_the_named_columns(result):
    assert [line.get_label() for line in result.plot().lines] == ["Best so far", "Population mean"]
    axes = result.plot("diversity", x="evaluations", log=True)
    np.testing.assert_equal(
        axes.lines[0].get_data(), (result.history["evaluations"], result.history["diversity"])
    )
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_yscale()) == ("Evaluations", "Diversity", "log")
    with pytest.raises(ValueError, match="no column 'fitness'; it has generation"):
        result.plot("fitness")


def test_result_can_be_pickled(result):
    np.testing.assert_equal(pickle.loads(pickle.dumps(result)).history, result.history)


def test_missing_extra_is_named(result, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ModuleNotFoundError, match="needs pandas, which is in Evoscope's `analysis` extra"):
        result.to_dataframe()
