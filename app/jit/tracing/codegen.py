"""Machine code that repeats a tape's instructions. It only moves slots and calls kernels, by their addresses.

    for _ in range(count):
        for instruction in instructions: execute it, and return False if it fails
        free the arrays that the kernels returned
        advance each cursor to its next row
    return True

Numba's compiler takes no part and nothing is optimised, so this takes milliseconds and needs no disk cache.
"""

import ctypes
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from app.jit.tracing.tape import Call, Cursor, Guard, Instruction, Store

_SLOT, _FLAG, _ADDRESS = ir.IntType(64), ir.IntType(8), cgutils.voidptr_t
# This kind of function holds the GIL, as kernels do, so two threads cannot use a tape's buffers at once.
_LoopFunction = ctypes.PYFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_int64)


@lru_cache(maxsize=64)
def compile_loop(
    instructions: tuple[Instruction, ...], cursors: tuple[Cursor, ...], owner_slots: tuple[int, ...]
) -> Callable[[int, int], bool]:
    """Return a function of a frame's address and an iteration count. Tapes that differ only in values share one."""
    with global_compiler_lock:  # This also stops the worker's clocks.
        module = _LoopBuilder().build_module(instructions, cursors, owner_slots)
        target = binding.Target.from_triple(module.triple).create_target_machine(opt=0, jit=True)
        engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), target)
        engine.finalize_object()
        function: Any = _LoopFunction(engine.get_function_address("run_loop"))
    function.engine = engine  # It owns the machine code.
    return function  # type: ignore[no-any-return]


class _LoopBuilder:
    def __init__(self) -> None:
        self._context = cpu_target.target_context
        self._module = ir.Module()
        self._module.triple = binding.get_process_triple()
        function_type = ir.FunctionType(_FLAG, [_SLOT.as_pointer(), _SLOT])
        function = ir.Function(self._module, function_type, "run_loop")
        self._frame, self._count = function.args
        self._builder = ir.IRBuilder(function.append_basic_block())
        self._failure_block = function.append_basic_block()

    def build_module(
        self, instructions: tuple[Instruction, ...], cursors: tuple[Cursor, ...], owner_slots: tuple[int, ...]
    ) -> Any:
        builder = self._builder
        with cgutils.for_range(builder, self._count):
            for instruction in instructions:
                match instruction:
                    case Call():
                        self._emit_call(instruction)
                    case Guard(slot, expected_slot):
                        self._fail_if(
                            builder.icmp_signed("!=", self._load_slot(slot), self._load_slot(expected_slot))
                        )
                    case Store():
                        self._emit_store(instruction)
            self._free_arrays(owner_slots)
            for row_slot, size_slot in cursors:
                self._store_slot(row_slot, builder.add(self._load_slot(row_slot), self._load_slot(size_slot)))
        builder.ret(_FLAG(1))
        builder.position_at_end(self._failure_block)
        self._free_arrays(owner_slots)
        builder.ret(_FLAG(0))
        return self._module

    def _emit_call(self, call: Call) -> None:
        context, builder, return_type = self._context, self._builder, call.signature.return_type
        function_type = context.call_conv.get_function_type(return_type, call.signature.args)
        # A kernel writes its result and any exception through its first two arguments, and returns a status.
        pointers = [cgutils.alloca_once(builder, pointer.pointee) for pointer in function_type.args[:2]]
        arguments = [
            self._load_slot(slot, argument_type)
            for slot, argument_type in zip(call.argument_slots, function_type.args[2:], strict=True)
        ]
        status = builder.call(
            self._load_slot(call.address_slot, function_type.as_pointer()), pointers + arguments
        )
        self._fail_if(
            context.call_conv._get_return_status(builder, status, builder.load(pointers[1])).is_error
        )
        if return_type != types.none:
            result = context.get_returned_value(builder, return_type, builder.load(pointers[0]))
            fields = context.get_arg_packer([return_type]).as_arguments(builder, [result])
            for slot, field in zip(call.result_slots, fields, strict=True):
                self._store_slot(slot, field)

    def _emit_store(self, store: Store) -> None:
        source = (
            self._load_slot(store.source_slot, _ADDRESS)
            if store.is_array
            else self._get_slot_pointer(store.source_slot, _FLAG)
        )
        row, size = self._load_slot(store.row_slot, _ADDRESS), self._load_slot(store.size_slot)
        cgutils.raw_memcpy(self._builder, row, source, size, 1)

    def _free_arrays(self, owner_slots: tuple[int, ...]) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [_ADDRESS])
        address = _SLOT(rtsys.library.get_pointer_to_function("NRT_decref"))
        decrement_reference_count = self._builder.inttoptr(address, function_type.as_pointer())
        for slot in owner_slots:
            self._builder.call(decrement_reference_count, [self._load_slot(slot, _ADDRESS)])
            self._store_slot(slot, _SLOT(0))  # A later failure must not free it again.

    def _fail_if(self, condition: Any) -> None:
        next_block = self._builder.append_basic_block()
        self._builder.cbranch(condition, self._failure_block, next_block)
        self._builder.position_at_end(next_block)

    def _load_slot(self, slot: int, value_type: Any = _SLOT) -> Any:
        return self._builder.load(self._get_slot_pointer(slot, value_type))

    def _store_slot(self, slot: int, value: Any) -> None:
        self._builder.store(value, self._get_slot_pointer(slot, value.type))

    def _get_slot_pointer(self, slot: int, value_type: Any) -> Any:
        return self._builder.bitcast(self._builder.gep(self._frame, [_SLOT(slot)]), value_type.as_pointer())
