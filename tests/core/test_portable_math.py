import math

import numpy as np

from app.core.portable_math import LibmArray, compute_exp, compute_log, to_fixed_point
from app.jit.decorators import kernel

VALUES = np.random.default_rng(0).uniform(0.01, 3, 500)


def test_array_functions_equal_the_c_library():
    assert compute_exp(VALUES).tolist() == list(map(math.exp, VALUES))
    assert compute_log(VALUES).tolist() == list(map(math.log, VALUES))
    assert np.float_power(VALUES, 0.3).tolist() == [math.pow(value, 0.3) for value in VALUES]
    assert np.tanh(VALUES.view(LibmArray) / 2).tolist() == list(map(math.tanh, VALUES / 2))


def test_libm_array_keeps_undefined_results():
    with np.errstate(all="ignore"):
        logarithms = np.log(np.array([-1.0, 0, 1]).view(LibmArray))
    np.testing.assert_array_equal(np.asarray(logarithms), [math.nan, -math.inf, 0])


def test_fixed_point_rounds_to_the_nearest_count():
    @kernel
    def count_quarters(value):
        return to_fixed_point(value, 0.25)

    assert list(map(count_quarters, (0.0, 0.3, -0.4, 1e9))) == [0, 1, -2, 4 * 10**9]
