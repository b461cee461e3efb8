import math

import numpy as np
import pytest

from app.core.sorting import argsort_keys


@pytest.mark.parametrize("count", [0, 1, 2, 15, 16, 17, 32, 33, 100, 1001])
def test_order_equals_numpy_stable_sort(count):
    rng = np.random.default_rng(count)
    for keys in (rng.normal(size=count), rng.choice([-math.inf, -1, -0.0, 0, 2, math.inf], count)):
        np.testing.assert_array_equal(argsort_keys(keys), keys.argsort(kind="stable"))
