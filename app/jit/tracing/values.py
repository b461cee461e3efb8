"""Placeholders for the values that change between the iterations of a traced loop.

Python can pass a placeholder to a kernel, but cannot read its contents. So a function that computes with them
outside a kernel raises an exception, instead of leaving a computation off the tape.
"""

from typing import Any, NoReturn, Protocol

import numpy as np


class TraceError(TypeError):
    """The traced function did something that a native loop cannot repeat."""


class Recorder(Protocol):
    """What a placeholder needs from its tape."""

    def add_buffer(self, array: Any) -> TracedValue: ...
    def add_view(self, base: TracedValue, view: Any) -> TracedValue: ...
    def guard_shape(self, array: TracedValue) -> None: ...
    def guard_scalar(self, scalar: TracedValue) -> None: ...
    def record_call(self, dispatcher: Any, *arguments: Any) -> Any: ...


class _Placeholder:
    def _reject_read(self, *_arguments: object, **_options: object) -> NoReturn:
        raise TraceError("A value that changes between iterations was read outside a kernel")

    # Python and NumPy have defaults for these. Every other operation is already an error.
    __eq__ = __ne__ = __hash__ = __iter__ = __array__ = _reject_read

    def __bool__(self) -> bool:
        self._reject_read()


class OpaqueValue(_Placeholder):
    """A value that a loop does not have. It may be passed on or incremented, but any use of it is an error."""

    def __add__(self, other: object) -> OpaqueValue:
        return self


class TracedValue(_Placeholder):
    """An array or scalar held in the `slots` of a loop's frame. `example` is its value during the trace.

    Reading its shape or truth value adds a guard, which ends the loop in an iteration where that differs.
    """

    def __init__(self, recorder: Recorder, example: Any, slots: tuple[int, ...]) -> None:
        self.recorder, self.example, self.slots = recorder, example, slots

    @property
    def dtype(self) -> Any:
        return self.example.dtype

    @property
    def shape(self) -> Any:
        self.recorder.guard_shape(self)
        return self.example.shape

    def __len__(self) -> int:
        return int(self.shape[0])

    def __bool__(self) -> bool:
        self.recorder.guard_scalar(self)
        return bool(self.example)

    def __getitem__(self, rows: object) -> TracedValue:
        if not isinstance(rows, slice):
            self._reject_read()
        return self.recorder.add_view(self, self.example[rows])

    def reshape(self, *shape: Any) -> TracedValue:
        return self.recorder.add_view(self, self.example.reshape(*shape))

    def view(self, dtype: Any) -> TracedValue:
        return self.recorder.add_view(self, self.example.view(dtype))

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> TracedValue:
        """Implement `np.empty(..., like=self)` and `np.empty_like(self)`, for the arrays that kernels fill."""
        if function is np.empty:
            return self.recorder.add_buffer(np.empty(*arguments, **options))
        if function is not np.empty_like or len(arguments) > 1 or options:
            self._reject_read()
        return self.recorder.add_buffer(np.empty(self.shape, self.dtype))
