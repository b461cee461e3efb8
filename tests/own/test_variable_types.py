import math

import numpy as np
import pytest

from app.own import Choice, Integer, Real, variables


def decode_range(variable, count=60_000):
    return variable.decode_genes(np.linspace(*variable.gene_bounds, count))


@pytest.mark.parametrize("variable", [Integer(-2, 3), Choice(["a", 1, 2.5, None, True, "b"])])
def test_discrete_values_are_equally_likely(variable):
    labels = [repr(value) for value in decode_range(variable).tolist()]
    expected = variable.options if isinstance(variable, Choice) else range(-2, 4)
    assert [labels.count(repr(value)) for value in expected] == pytest.approx([10_000] * 6, abs=1)


@pytest.mark.parametrize("variable", [Real(3e-5, 0.3, log=True), Integer(7, 70_000, log=True)])
def test_log_scale_spans_the_bounds_with_the_geometric_mean_as_median(variable):
    values = decode_range(variable, 1001)
    assert variable.low <= values.min() <= values.max() <= variable.high
    assert values[[0, -1]] == pytest.approx([variable.low, variable.high])
    assert values[500] == pytest.approx(math.sqrt(variable.low * variable.high), rel=0.05)


def test_variables_keep_their_order_and_own_bounds():
    shape = variables({"wall thickness": Integer(1, np.int64(9))}, rate=Real(0.01, 100, log=True))
    assert (shape.names, shape.low, shape.high) == (["wall thickness", "rate"], [0.5, -2], [9.5, 2])


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: Real(2, 1), "low must be less than high"),
        (lambda: Real(0, math.inf), "within ±1e\\+100"),
        (lambda: Real("0", 1), "must be numbers"),
        (lambda: Real(0, 1, log=True), "positive with log=True"),
        (lambda: Integer(0, 2.5), "must be integers"),
        (lambda: Choice("abc"), "must be a list"),
        (lambda: Choice({"a", "b"}), "must be a list"),
        (lambda: Choice([]), "1 to 1,000 entries"),
        (lambda: Choice([math.sin]), "list the keys of a dict"),
        (variables, "1 to 100,000 variables"),
        (lambda: variables(x=(0, 1)), r"x must be Real\(…\)"),
    ],
)
def test_invalid_declaration_names_the_cause(declare, message):
    with pytest.raises((TypeError, ValueError), match=message):
        declare()
