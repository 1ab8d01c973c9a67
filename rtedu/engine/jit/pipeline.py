"""From one function's bytecode to LLVM code, and from many such units to machine code."""

import operator
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numba import types
from numba.core import (
    analysis,
    cgutils,
    compiler,
    errors,
    imputils,
    lowering,
    typed_passes,
    typing,
    untyped_passes,
)
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.registry import cpu_target

from rtedu.engine.jit import guards, operators, rewrite

if TYPE_CHECKING:
    from rtedu.engine.jit.functions import Unit


class WrongGuess(Exception):
    """A recursive function returns `args[0]`, which is not what its own calls were told."""


class Callee(types.Callable):
    """The type of something that is compiled when called: a function or a struct's method."""

    receiver: types.Type | None = None
    bind: Callable[..., list[Any]]
    unit: Callable[..., "Unit"]

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        args = [self.receiver, *args] if self.receiver else args
        try:
            args = self.bind(args, dict(keywords), context.resolve_value_type)
        except (TypeError, ValueError) as error:
            raise errors.TypingError(str(error)) from None
        unit = self.unit(args)
        return typing.signature(unit.returns, *unit.args)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        return self


def function_type(context: Any, returns: types.Type, args: tuple[types.Type, ...]) -> Any:
    return context.call_conv.get_function_type(returns, (*args, *guards.HIDDEN.values()))


def call(
    context: Any, builder: Any, pointer: Any, signature: Any, values: Any, recursive: bool = False
) -> tuple[Any, Any]:
    """Call a unit. Returns its status and its result."""
    kinds = *signature.args, *guards.HIDDEN.values()
    values = *values, *guards.hidden_arguments(builder, recursive)
    return context.call_conv.call_function(builder, pointer, signature.return_type, kinds, values)


class _Lower(lowering.Lower):
    """Numba's code generator, with guarded loops and our own calls."""

    def init(self) -> None:
        super().init()
        self.unit: Unit = self.library.unit
        self.fndesc.mangled_name = self.unit.symbol
        self.fndesc.inline = not self.unit.recursive
        # The search for the nearest hit always ends, and is too hot to poll in.
        ends = self.unit.function.source.__module__ in ("rtedu.scene", "rtedu.engine.hierarchy")
        headers = () if ends else analysis.compute_cfg_from_blocks(self.func_ir.blocks).loops()
        self.loop_starts = {id(self.blocks[label]) for label in headers}

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if id(block) in self.loop_starts:
            guards.poll_stop(self.builder)

    def lower_inst(self, statement: Any) -> None:
        try:
            super().lower_inst(statement)
        except Exception as error:  # only some of which know their line
            raise errors.LoweringError(str(error), statement.loc) from error

    def lower_expr(self, result: types.Type, expr: Any) -> Any:
        negate = expr.op == "unary" and expr.fn is operator.not_
        tests = expr.op == "call" and getattr(self.typeof(expr.func.name), "typing_key", 0) is bool
        if negate or (tests and expr.args):
            name = (expr.value if negate else expr.args[0]).name
            if operators.has_own_truth(kind := self.typeof(name)):
                value = operators.truth(self.context, self.builder, kind, self.loadvar(name))
                value = self.builder.not_(value) if negate else value
                return self.context.cast(self.builder, value, types.boolean, result)
        return super().lower_expr(result, expr)

    def lower_binop(self, result: types.Type, expr: Any, operation: Any) -> Any:
        if operation in (operator.pow, operator.ipow) and isinstance(result, types.Integer):
            # 2 ** -1 is 0.5 in Python and would be 0 here, so leave it to the interpreter.
            exponent = self._cast_var(expr.rhs, types.int64)
            guards.fail_if(self.builder, cgutils.is_neg_int(self.builder, exponent))
        return super().lower_binop(result, expr, operation)

    def lower_call(self, result: types.Type, expr: Any) -> Any:
        callee = self.typeof(expr.func.name)
        if not isinstance(callee, Callee):
            return super().lower_call(result, expr)
        context, builder = self.context, self.builder
        signature = self.fndesc.calltypes[expr]
        unit = callee.unit(signature.args)
        self.unit.callees.add(unit)

        given = [expr.func, *expr.args] if callee.receiver else list(expr.args)
        if expr.vararg:
            count = len(self.typeof(expr.vararg.name))
            given += [lowering._VarArgItem(expr.vararg, index) for index in range(count)]
        values = []
        for kind, item in zip(
            unit.args, callee.bind(given, dict(expr.kws), lambda value: [value]), strict=True
        ):
            if isinstance(item, list):  # a default
                values.append(context.get_constant_generic(builder, kind, item[0]))
            elif callee.receiver and item is expr.func:
                values.append(self.loadvar(item.name))
            else:
                values.append(self._cast_var(item, kind))

        kind = function_type(context, unit.returns, unit.args)
        pointer = cgutils.get_or_insert_function(builder.module, kind, unit.symbol)
        status, value = call(context, builder, pointer, signature, values, unit.code is None)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        value = imputils.fix_returning_optional(context, builder, signature, status, value)
        return context.cast(builder, value, unit.returns, result)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "rtedu_lowering"
    lowering_class = _Lower

    def run_pass(self, state: Any) -> bool:
        returns = types.unliteral(state.return_type)
        if state.library.unit.returns not in (None, returns):
            raise WrongGuess(returns)
        return super().run_pass(state)


_SKIPPED = (
    # An inner function that was not inlined would be compiled without the guards.
    untyped_passes.MakeFunctionToJitFunction,
    # These serve features of Numba's own, and only add to the wait.
    untyped_passes.FindLiterallyCalls,
    untyped_passes.InlineInlinables,
    untyped_passes.LiteralPropagationSubPipelinePass,
    untyped_passes.LiteralUnroll,
    untyped_passes.WithLifting,
    typed_passes.NopythonRewrites,
)


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("rtedu")
        for step, about in compiler.DefaultPassBuilder.define_nopython_pipeline(self.state).passes:
            if step not in _SKIPPED:
                passes.add_pass(_Lowering if step is typed_passes.NativeLowering else step, about)
        passes.add_pass_after(rewrite.Rewrite, untyped_passes.InlineClosureLikes)
        passes.finalize()
        return [passes]


def compile_unit(unit: "Unit") -> tuple[Any, types.Type]:
    """The LLVM code of `unit`, and the type that it returns."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt = flags.boundscheck = True
    code = cpu_target.target_context.codegen().create_library(unit.symbol)
    code.unit = unit
    code._optimize_functions = lambda module: None  # `link` optimises them all together
    with warnings.catch_warnings(action="ignore"):
        steps = rewrite.read(unit.function.clone)
        args = *unit.args, *guards.HIDDEN.values()
        contexts = cpu_target.typing_context, cpu_target.target_context
        result = _Compiler(*contexts, code, args, None, flags, {}).compile_ir(steps)
    return code, types.unliteral(result.signature.return_type)


def line_of(error: BaseException) -> int | None:
    """The line that one of Numba's errors is about. Some carry it only in their text."""
    if line := getattr(getattr(error, "loc", None), "line", None):
        return int(line)
    found = re.search(r'File ".*", line (\d+)|Raised from .* \((\d+)', str(error))
    return int(found[1] or found[2]) if found else None


def link(root: "Unit") -> int:
    """Optimise `root` and all that it calls as one program. Returns its address."""
    program = cpu_target.target_context.codegen().create_library(f"{root.symbol}_program")
    units = [root]
    for unit in units:
        units += sorted(unit.callees.difference(units), key=lambda callee: callee.symbol)
        program._final_module.link_in(unit.code._final_module, preserve=True)
        program._linking_libraries += unit.code._linking_libraries
    for unit in units[1:]:
        program.get_function(unit.symbol).linkage = "internal"
    program.finalize()
    return program.get_pointer_to_function(root.symbol)
