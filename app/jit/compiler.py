"""Numba's compiler pipeline without the work whose result no kernel uses."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_WRAPPER_PREFIX = "_ZN7cpython"  # Of the function that unboxes Python's arguments and calls the kernel.
_LINK_ONLY_CODEGEN = SimpleNamespace(set_env=lambda _name, _environment: None)  # There is no address to set.


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The LLVM IR of one function, which becomes machine code only if Python can call it.

    Otherwise it is only linked into its callers. Numba would optimise and assemble it again at each depth.
    """

    _is_executable = False

    @property
    def codegen(self) -> Any:
        return self._codegen if self._is_executable else _LINK_ONLY_CODEGEN

    def add_ir_module(self, module: ir.Module) -> None:
        self._is_executable |= any(function.name.startswith(_WRAPPER_PREFIX) for function in module.functions)
        super().add_ir_module(module)

    def _set_compiled_object(self, object_code: bytes) -> None:
        """A kernel that is loaded from the cache while its caller compiles gets this class too, and no IR."""
        self._is_executable = True
        super()._set_compiled_object(object_code)

    def _optimize_functions(self, module: Any) -> None:
        """Simplify the functions of `module`, except declarations and wrappers, which gain nothing from it."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not (function.is_declaration or function.name.startswith((_WRAPPER_PREFIX, "cfunc."))):
                pass_manager, pass_builder = self._codegen._function_pass_manager()
                pass_manager.run(function, pass_builder)

    def _optimize_final_module(self) -> None:
        if self._is_executable:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self._is_executable:
            super()._finalize_final_module()
        else:
            self._finalized = True


class KernelCompiler(Compiler):  # type: ignore[misc]
    """Numba's default pipeline, with a `_KernelLibrary` for the function and for each helper that it calls."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        # Numba's own helpers, such as `np.empty`, take their library from the codegen. The caller holds the
        # global compiler lock, so no other thread compiles while it is replaced.
        codegen = self.state.targetctx.codegen()
        previous_class, codegen._library_class = codegen._library_class, _KernelLibrary
        try:
            return super().compile_extra(function)
        finally:
            codegen._library_class = previous_class
