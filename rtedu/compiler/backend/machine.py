"""From LLVM text to machine code for this processor. No other module imports llvmlite."""

import ctypes
import hashlib
import os
import re
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakValueDictionary

import llvmlite
from llvmlite import binding as llvm

from rtedu.compiler.backend.linker import ALLOCATOR
from rtedu.compiler.fallback import Watch
from rtedu.compiler.library.mathematics import C_LIBRARY
from rtedu.engine import store

MANY_LINES = 50_000  # LLVM takes some seconds over these.

_WORD, _POINTER = ctypes.c_int64, ctypes.c_void_p
_RUN = ctypes.CFUNCTYPE(_WORD, *[_POINTER] * 3, *[_WORD] * 5)  # which releases Python's lock
_OPTIONS = {"speed_level": 2, "loop_vectorization": False, "slp_vectorization": False}


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    for name in *C_LIBRARY, "memcpy", "memmove", "memset", "fma":
        if function := getattr(library, name, None):
            llvm.add_symbol(name, ctypes.cast(function, _POINTER).value)
    return (
        llvm.get_process_triple(),
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
    )


def _target() -> Any:
    triple, cpu, features = _processor()
    reloc = "static" if triple.startswith("x86") else "default"
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu, features, 2, reloc, "jitdefault", jit=True)


def _parse(text: str, target: Any, context: Any) -> Any:
    header = f'target triple = "{target.triple}"\ntarget datalayout = "{target.target_data}"\n'
    return llvm.parse_assembly(header + text, context)


def _run(passes: Any, module: Any, builder: Any) -> None:
    passes.run(module, builder)
    # llvmlite's own `close` finds the wrong base class first, and so frees nothing.
    llvm.newpassmanagers.NewPassManager._dispose(passes)
    passes.detach()


def _compile(text: str) -> bytes:
    """Eight bytes that give the size of all the arrays on the stack, and then an object file."""
    tuning = llvm.PipelineTuningOptions()
    for name, value in _OPTIONS.items():
        setattr(tuning, name, value)
    with _target() as target, llvm.create_context() as context:
        with _parse(text, target, context) as module:
            module.verify()
            with llvm.create_pass_builder(target, tuning) as builder:
                _run(builder.getModulePassManager(), module, builder)
            module.link_in(_parse(ALLOCATOR, target, context))
            with llvm.create_pass_builder(target, tuning) as builder:
                passes = llvm.create_new_module_pass_manager()
                passes.add_always_inliner_pass()
                passes.add_simplify_cfg_pass()
                _run(passes, module, builder)
            arrays = sum(8 * int(n) for n in re.findall(r"= alloca \[(\d+) x", str(module)))
            return arrays.to_bytes(8) + target.emit_object(module)


def _compile_apart(text: str, watch: Watch) -> bytes:
    """`_compile` in another process. In this one it could not be stopped, and would block LLVM."""
    watch.is_long = True
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = sys.executable, "-P", "-m", __name__
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (path := Path(folder) / "module").write_text(text, "utf-8")
        streams: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([*command, str(path)], env=environment, **streams) as child:
            while child.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    errors = child.communicate(timeout=0.05)[1]
                if watch.is_cancelled:
                    child.kill()
                    watch.check()
        if child.returncode:
            raise RuntimeError(errors.decode(errors="replace").strip().rpartition("\n")[2])
        return path.read_bytes()


class MachineCode:
    """Call `run`, which is as the linker has it. The code is freed with this object."""

    def __init__(self, text: str, lines: int, watch: Watch) -> None:
        recipe = repr((llvmlite.__version__, _processor(), _OPTIONS, ALLOCATOR)) + text
        stored = store.fetch(
            recipe, lambda: _compile_apart(text, watch) if lines > MANY_LINES else _compile(text)
        )
        code = stored[8:]
        # This bounds the sum of all the functions' frames. Apart from its arrays, a frame holds
        # only what instructions store there, and one of 4 bytes or more stores at most 64.
        self.frame_bytes = int.from_bytes(stored[:8]) + 16 * len(code)
        target = _target()
        self._engine = llvm.create_mcjit_compiler(_parse("", target, llvm.create_context()), target)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._code = code  # which LLVM goes on pointing into
        self._engine.finalize_object()
        self.run = _RUN(self._engine.get_function_address("run"))


_in_use: "WeakValueDictionary[str, MachineCode]" = WeakValueDictionary()


def machine_code(text: str, lines: int, watch: Watch) -> MachineCode:
    """A cell that is run again makes new functions, but the same text."""
    key = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
    if folder := os.environ.get("RTEDU_DUMP"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        (Path(folder) / f"{key[:12]}.ll").write_text(text, "utf-8")
    _in_use[key] = code = _in_use.get(key) or MachineCode(text, lines, watch)
    return code


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(_compile(Path(sys.argv[1]).read_text("utf-8")))
