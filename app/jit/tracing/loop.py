"""A native loop over a traced function, which reads a row of each input and writes a row of each output."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.jit.tracing.codegen import compile_loop
from app.jit.tracing.tape import Tape
from app.jit.tracing.values import TraceError

type Arrays = Sequence[NDArray[Any]]
type Layout = list[tuple[tuple[int, ...], np.dtype[Any]]]


def get_layout(arrays: Arrays) -> Layout:
    return [(array.shape, array.dtype) for array in arrays]


class TracedLoop:
    """Repeats the kernel calls that `function(*examples)` makes. It returns a sequence of arrays and scalars.

    `function` must have no side effects, since it is called twice here and never again. If it cannot be traced,
    this raises `TraceError`, or whatever Python or NumPy raises for an operation on a placeholder.
    """

    def __init__(self, function: Callable[..., Sequence[Any]], examples: Arrays) -> None:
        tape, outputs = _record_tape(function, examples)
        # Python may compute with what a kernel writes to an ordinary array, and no placeholder would notice.
        # Such an array is new in every call, which tells it from a constant.
        other_tape, _ = _record_tape(function, examples)
        if tape.instructions != other_tape.instructions or not all(
            map(operator.is_, tape.constants, other_tape.constants, strict=True)
        ):
            raise TraceError("A kernel got a new array that is not from a kernel or from np.empty(like=...)")
        self.input_layout, self.output_layout = get_layout(examples), get_layout(outputs)
        self._tape, self._frame = tape, np.array(tape.frame, np.int64)
        self._run = compile_loop(tuple(tape.instructions), tuple(tape.cursors), tuple(tape.owner_slots))

    def bind_arrays(self, inputs: Arrays, outputs: Arrays) -> Callable[[int], bool]:
        """Return a function that runs a given number of iterations, from the first row of `inputs` and `outputs`.

        It returns False, with the outputs incomplete, if a guard fails or a kernel raises an exception.
        To feed an output back, pass `rows[:-1]` as the input and `rows[1:]` as the output.
        """
        arrays, initial_frame = (*inputs, *outputs), self._frame.copy()
        layout = self.input_layout + self.output_layout
        for array, row_layout, cursor in zip(arrays, layout, self._tape.cursors, strict=True):
            if (array.shape[1:], array.dtype) != row_layout or not array.flags.c_contiguous:
                raise ValueError(
                    f"Expected contiguous rows of {row_layout}, got {array.shape} of {array.dtype}"
                )
            initial_frame[cursor.row_slot] = array.ctypes.data

        def run_iterations(count: int) -> bool:
            if count > min(map(len, arrays)):
                raise ValueError(f"count must not exceed the number of rows of any array, got {count}")
            frame = initial_frame.copy()
            return self._run(frame.ctypes.data, count)

        return run_iterations


def _record_tape(function: Callable[..., Sequence[Any]], examples: Arrays) -> tuple[Tape, Arrays]:
    tape = Tape()
    outputs = function(*map(tape.add_input, examples))
    return tape, [tape.add_output(output) for output in outputs]
