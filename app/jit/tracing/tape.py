"""The record of one iteration of a loop: its kernel calls, as instructions on a frame of 64-bit slots."""

from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from app.jit.tracing.values import TracedValue, TraceError

# Numba passes an array as its owner, its Python object, size, item size, data address, shape and strides.
OWNER_FIELD, DATA_FIELD, _SHAPE_FIELD = 0, 4, 5


class Call(NamedTuple):
    """Call the kernel whose address is in `address_slot`."""

    signature: Any
    address_slot: int
    argument_slots: tuple[int, ...]
    result_slots: tuple[int, ...]


class Guard(NamedTuple):
    """End the loop unless the two slots are equal."""

    slot: int
    expected_slot: int


class Store(NamedTuple):
    """Copy an output to its row. `source_slot` holds the address of an array's data, or else the scalar."""

    source_slot: int
    is_array: bool
    row_slot: int
    size_slot: int


class Cursor(NamedTuple):
    """The address of an input's or output's current row, which advances by its size in each iteration."""

    row_slot: int
    size_slot: int


type Instruction = Call | Guard | Store


class Tape:
    def __init__(self) -> None:
        self.frame: list[int] = []  # The initial value of each slot.
        self.instructions: list[Instruction] = []
        self.cursors: list[Cursor] = []
        self.owner_slots: list[
            int
        ] = []  # Those of the arrays that kernels return, to free in each iteration.
        # The frame holds only the addresses of these arrays.
        self.constants: list[NDArray[Any]] = []
        self._buffers: list[NDArray[Any]] = []
        self._unguarded_slots: set[int] = set()

    def add_input(self, example: NDArray[Any]) -> TracedValue:
        """Return the placeholder of an array like `example`, of which each iteration gets another."""
        array = self.add_buffer(example.copy())
        self.cursors.append(Cursor(array.slots[DATA_FIELD], *self._allocate_slots(example.nbytes)))
        return array

    def add_output(self, value: Any) -> NDArray[Any]:
        """Store `value` in each iteration, and return its example as an array."""
        example, slots = np.asarray(_get_example(value)), self._get_slots(value)
        if example.ndim and isinstance(value, TracedValue):
            self.guard_shape(value)
        if not example.flags.c_contiguous or isinstance(value, tuple):
            raise TraceError("An output must be a scalar or a contiguous array")
        cursor = Cursor(*self._allocate_slots(0, example.nbytes))
        self.cursors.append(cursor)
        self.instructions.append(Store(slots[DATA_FIELD if example.ndim else 0], example.ndim > 0, *cursor))
        return example

    def add_buffer(self, array: NDArray[Any]) -> TracedValue:
        """Return the placeholder of `array`, which every iteration reuses."""
        self._buffers.append(array)
        return TracedValue(self, array, self._allocate_slots(*_encode_array(array)))

    def add_view(self, base: TracedValue, view: NDArray[Any]) -> TracedValue:
        """Return the placeholder of `view`, which must start at the first item of the example of `base`."""
        if view.ctypes.data != base.example.ctypes.data or not base.example.flags.c_contiguous:
            raise TraceError("A view must start at the first item of a contiguous array")
        self.guard_shape(base)
        slots = list(self.add_buffer(view).slots)
        slots[DATA_FIELD] = base.slots[DATA_FIELD]
        return TracedValue(self, view, tuple(slots))

    def guard_shape(self, array: TracedValue) -> None:
        for slot, length in zip(array.slots[_SHAPE_FIELD:], array.example.shape, strict=False):
            self._add_guard(slot, length)

    def guard_scalar(self, scalar: TracedValue) -> None:
        self._add_guard(scalar.slots[0], _encode_scalar(scalar.example))

    def record_call(self, dispatcher: Any, *arguments: Any) -> Any:
        """Call the kernel `dispatcher` with the examples of `arguments`, and return its result's placeholder."""
        argument_slots, examples = self._get_slots(arguments), _get_example(arguments)
        result = dispatcher(*examples)
        compiled = dispatcher.overloads.get(tuple(map(numba.typeof, examples)))
        # Python would convert a result of another type, such as an int32, before the next kernel got it.
        if compiled is None or numba.typeof(result) != compiled.signature.return_type:
            raise TraceError(f"The types of a call of {dispatcher.__name__} differ from its signature")
        address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        (address_slot,) = self._allocate_slots(address)
        placeholder = self._add_result(result)
        result_slots = tuple(range(address_slot + 1, len(self.frame)))
        self._unguarded_slots.update(result_slots)
        self.instructions.append(Call(compiled.signature, address_slot, argument_slots, result_slots))
        return placeholder

    def _add_result(self, result: Any) -> Any:
        if result is None:
            self._allocate_slots(0)
            return None
        if type(result) is tuple:
            return tuple(map(self._add_result, result))
        is_array = isinstance(result, np.ndarray)
        fields = _encode_array(result) if is_array else [_encode_scalar(result)]
        slots = self._allocate_slots(*[0] * len(fields))
        if is_array:
            self.owner_slots.append(slots[OWNER_FIELD])
        return TracedValue(self, result, slots)

    def _get_slots(self, value: Any) -> tuple[int, ...]:
        """Return the slots of `value`, flattened as in Numba's calling convention. A constant gets new ones."""
        if isinstance(value, TracedValue):
            return value.slots
        if isinstance(value, tuple):
            return tuple(slot for item in value for slot in self._get_slots(item))
        if isinstance(value, np.ndarray):
            self.constants.append(value)
            return self._allocate_slots(*_encode_array(value))
        return self._allocate_slots(_encode_scalar(value))

    def _add_guard(self, slot: int, expected: int) -> None:
        if slot in self._unguarded_slots:
            self._unguarded_slots.remove(slot)
            self.instructions.append(Guard(slot, *self._allocate_slots(expected)))

    def _allocate_slots(self, *values: int) -> tuple[int, ...]:
        self.frame += values
        return tuple(range(len(self.frame) - len(values), len(self.frame)))


def _encode_array(array: NDArray[Any]) -> list[int]:
    """Return the fields of `array`. It has no owner, so kernels count no references to it."""
    if array.ndim == 0:
        raise TraceError("An array must have at least one dimension")
    return [0, 0, array.size, array.itemsize, array.ctypes.data, *array.shape, *array.strides]


def _encode_scalar(value: Any) -> int:
    """Return the slot value whose first bytes are those of `value`."""
    if not isinstance(value, int | float | np.bool_ | np.integer | np.float32):
        raise TraceError(f"A slot cannot hold a value of type {type(value).__name__}")
    return int(np.frombuffer(np.asarray(value).tobytes().ljust(8, b"\0"), np.int64)[0])


def _get_example(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_get_example, value))  # A named tuple keeps its class.
    return value.example if isinstance(value, TracedValue) else value


def _find_placeholder(value: Any) -> TracedValue | None:
    if isinstance(value, tuple):
        return next((found for found in map(_find_placeholder, value) if found is not None), None)
    return value if isinstance(value, TracedValue) else None


def _resolve_call(dispatcher: Any, *arguments: Any) -> Any:
    """Return the function to call with `arguments`, which match none of the signatures of `dispatcher`."""
    if (placeholder := _find_placeholder(arguments)) is not None:
        return partial(placeholder.recorder.record_call, dispatcher)
    return super(CPUDispatcher, dispatcher)._compile_for_args(*arguments)


# Numba calls this only where it would otherwise compile, so an ordinary call of a kernel costs nothing more.
CPUDispatcher._compile_for_args = _resolve_call
