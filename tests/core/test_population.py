import numpy as np
import pytest

from app.analysis.experiments.summaries import compute_box_plot
from app.core.population import compute_statistics


@pytest.mark.parametrize("scale", [1e-300, 1e-170, 1.0, 1e172, 5e307])
def test_mean_and_deviation_of_extreme_values_are_finite(scale):
    values = np.array([1.0, 3.0, np.nan, 3.0, 1.0]) * scale
    _, _, mean, _, deviation, _ = compute_statistics(values, -1.0)
    assert (mean / scale, deviation / scale) == pytest.approx((2, 1))
    assert (
        compute_box_plot(values)["mean"] / scale,
        compute_box_plot(values)["deviation"] / scale,
    ) == pytest.approx((2, (4 / 3) ** 0.5))
