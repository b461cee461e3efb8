import numpy as np
import pytest
from scipy.ndimage import maximum_filter

import evoscope as evo
from app.problems.multimodal import FUNCTIONS, Multimodal


@pytest.mark.parametrize("name", FUNCTIONS)
def test_listed_peaks_are_the_interior_local_maxima(name):
    problem = Multimodal(name=name)
    axis, dimensions = np.linspace(*FUNCTIONS[name].bounds, 601), problem.genome.length
    points = np.stack(np.meshgrid(*[axis] * dimensions), axis=-1)
    values = problem.evaluate_population(points.reshape(-1, dimensions)).values.reshape(points.shape[:-1])
    maxima = points[values == maximum_filter(values, 5, mode="constant", cval=np.inf)]
    assert len(maxima) == len(problem.peaks)
    assert abs(problem.peaks[:, None] - maxima).max(axis=2).min(axis=1).max() < 2 * (axis[1] - axis[0])
    for step in np.vstack((np.eye(dimensions), -np.eye(dimensions))) * 1e-5:
        assert (problem.evaluate_population(problem.peaks + step).values < problem.peak_values).all()


@pytest.mark.parametrize(
    ("name", "points", "expected"),
    [
        ("equal_maxima", [[0.1], [0.101], [0.31], [0.5], [0.8]], [0, 2]),
        (
            "decreasing_maxima",
            [[0.1411], [0.698]],
            [3],
        ),  # The first is as high as the last peak, on another slope.
        ("himmelblau", [[3, 2], [-2.8, 3.13], [3.5, -1.8]], [0, 1]),
    ],
)
def test_a_peak_needs_a_member_near_its_value(name, points, expected):
    problem = Multimodal(name=name)
    assert (
        np.flatnonzero(problem.find_peaks(problem.evaluate_population(np.array(points)))).tolist() == expected
    )


def test_default_preset_finds_all_of_himmelblaus_peaks():
    history = evo.solve({"kind": "multimodal", "name": "himmelblau"}, seed=1).history
    assert (history["peaks_found"][0], history["peaks_found"][-1], history["peaks_missing"][-1]) == (0, 4, 0)


def test_experiment_compares_missing_peaks():
    variants = {preset: {"preset": preset} for preset in ("crowding", "drift")}
    experiment = evo.compare({"kind": "multimodal"}, variants, repeats=3, seed=1)
    assert experiment.to_dataframe()["value"].tolist() == [0, 0, 0, 4, 4, 4]
