import tracemalloc
from typing import NamedTuple

import numpy as np
import pytest

from app.jit.decorators import kernel
from app.jit.tracing.loop import TracedLoop
from app.jit.tracing.values import TraceError


class Settings(NamedTuple):
    factor: float
    is_negated: bool
    offsets: np.ndarray


SETTINGS = Settings(2.0, True, np.array([1, 2], np.int32))


@kernel
def transform_numbers(numbers, settings):
    results = np.empty(len(numbers))
    for index in range(len(numbers)):
        result = numbers[index] * settings.factor + settings.offsets[index]
        results[index] = -result if settings.is_negated else result
    return results, results[0] > 0


@kernel
def fill_squares(numbers, squares):
    for index in range(len(numbers)):
        squares[index] = numbers[index] ** 2


@kernel
def create_zeros(counts):
    if counts[0] < 0:
        raise ValueError("The count is negative")
    return np.zeros(int(counts[0])), counts[0] < 100


def run_loop(function, rows):
    """Trace `function` with the first of `rows`, and return its outputs for all of them, or None on failure."""
    rows = np.array(rows, np.float64)
    loop = TracedLoop(function, [rows[0]])
    outputs = [np.empty((len(rows), *shape), dtype) for shape, dtype in loop.output_layout]
    return [output.tolist() for output in outputs] if loop.bind_arrays([rows], outputs)(len(rows)) else None


def test_an_output_feeds_the_next_iteration():
    rows, flags = np.array([[1.0, 0.0]] * 4), np.empty(3, np.bool_)
    loop = TracedLoop(lambda numbers: transform_numbers(numbers, SETTINGS), [rows[0]])
    assert loop.bind_arrays([rows[:-1]], [rows[1:], flags])(3)
    assert rows.tolist() == [[1, 0], [-3, -2], [5, 2], [-11, -6]]
    assert flags.tolist() == [False, True, False]


def test_buffers_views_and_constant_outputs_are_traced():
    def compute_squares(numbers):
        squares = np.empty(4, like=numbers)
        fill_squares(numbers[:2], squares)
        return squares[:2].reshape(2, 1), 7

    assert run_loop(compute_squares, [[1, 2, 3], [4, 5, 6]]) == [[[[1], [4]], [[16], [25]]], [7, 7]]


def add_in_place(numbers):
    alias = numbers
    alias += 1
    return [numbers]


def compute_with_ordinary_buffer(numbers):
    squares = np.empty(2)
    fill_squares(numbers, squares)
    return [squares + 1]


@pytest.mark.parametrize(
    "function",
    [
        add_in_place,
        compute_with_ordinary_buffer,
        lambda numbers: [np.ones(2) * numbers],
        lambda numbers: [np.sum(numbers)],
        lambda numbers: [numbers[0]],
        lambda numbers: [numbers[1:]],
        lambda numbers: [numbers == 0],
        lambda numbers: [float(transform_numbers(numbers, SETTINGS)[1])],
    ],
)
def test_a_computation_outside_a_kernel_is_rejected(function):
    with pytest.raises(TypeError):
        TracedLoop(function, [np.ones(2)])


def test_an_array_that_changes_its_length_is_passed_on_unless_python_reads_the_length():
    assert run_loop(lambda counts: [create_zeros(counts)[1]], [[1], [200]]) == [[True, False]]
    assert run_loop(lambda counts: [len(create_zeros(counts)[0])], [[2], [2]]) == [[2, 2]]
    assert run_loop(lambda counts: [len(create_zeros(counts)[0])], [[2], [3]]) is None


def test_the_loop_fails_where_python_would_take_another_branch():
    def branch_on_flag(counts):
        return [1 if create_zeros(counts)[1] else 2]

    assert run_loop(branch_on_flag, [[1], [2]]) == [[1, 1]]
    assert run_loop(branch_on_flag, [[1], [200]]) is None


def test_the_loop_fails_if_a_kernel_raises_an_exception():
    assert run_loop(lambda counts: [create_zeros(counts)[1]], [[1], [-1]]) is None


@pytest.mark.parametrize("last_count", [10**6, 10**6 + 1])
def test_the_arrays_of_kernels_are_freed_on_success_and_on_failure(last_count):
    rows = np.array([[10.0**6], [10**6], [last_count]])
    loop = TracedLoop(lambda counts: [len(create_zeros(counts)[0])], [rows[0]])
    run_iterations = loop.bind_arrays([rows], [np.empty(3, np.int64)])
    tracemalloc.start()
    try:
        assert run_iterations(3) == (last_count == 10**6)
        retained_bytes, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert retained_bytes < 10**6 < peak_bytes < 9 * 10**6


def test_arrays_that_the_loop_would_overrun_are_rejected():
    loop = TracedLoop(lambda numbers: [numbers], [np.ones(2)])
    with pytest.raises(ValueError, match="contiguous rows"):
        loop.bind_arrays([np.ones((3, 2))], [np.empty((3, 1))])
    with pytest.raises(ValueError, match="count must not exceed"):
        loop.bind_arrays([np.ones((3, 2))], [np.empty((2, 2))])(3)


def test_an_argument_that_no_slot_can_hold_is_rejected():
    with pytest.raises(TraceError, match="type str"):
        TracedLoop(lambda numbers: [fill_squares(numbers, "text")], [np.ones(2)])
