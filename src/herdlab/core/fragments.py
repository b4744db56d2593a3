"""Kernels that only other kernels call stay LLVM code, for their callers to inline.

numba would also optimise each one alone and make machine code of it, which nothing runs. That is
a quarter of the time that compiling takes.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class FragmentCompiler(Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = _Fragment(self.state.targetctx.codegen(), self.state.func_id.func_name)
        return super().define_pipelines()


class _Fragment(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return self  # numba asks for it only to call `set_env`

    def set_env(self, name: str, environment: Any) -> None:
        pass
