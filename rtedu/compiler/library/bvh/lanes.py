"""Vector instructions, with one box or shape in each of eight lanes."""

from rtedu.compiler.ir.builder import Builder
from rtedu.compiler.ir.program import INVARIANT
from rtedu.compiler.objects.numbers import as_double
from rtedu.compiler.types.values import Value
from rtedu.engine.bvh.builder import WIDE

_SUFFIXES = {"double": "f64", "float": "f32", "i32": "i32"}


class Lanes:
    """Eight numbers or truths in a register, with operators that emit the code for them."""

    def __init__(self, ir: Builder, scalar: str, name: str) -> None:
        self.ir, self.scalar, self.name, self.type = ir, scalar, name, f"<{WIDE} x {scalar}>"

    @classmethod
    def all(cls, ir: Builder, scalar: str, number: str) -> "Lanes":
        vector = f"<{WIDE} x {scalar}>"
        first = ir.let(f"insertelement {vector} poison, {scalar} {number}, i64 0")
        text = f"shufflevector {vector} {first}, {vector} poison, <{WIDE} x i32> zeroinitializer"
        return cls(ir, scalar, ir.let(text))

    @classmethod
    def of(cls, ir: Builder, scalar: str, numbers: list[str]) -> "Lanes":
        name = "poison"
        for lane, number in enumerate(numbers):
            name = ir.let(
                f"insertelement <{WIDE} x {scalar}> {name}, {scalar} {number}, i64 {lane}"
            )
        return cls(ir, scalar, name)

    @classmethod
    def row(cls, ir: Builder, scalar: str, table: str, index: str) -> "Lanes":
        """Row `index` of an array that is taken for rows of eight. It is not checked."""
        vector = f"<{WIDE} x {scalar}>"
        place = ir.let(f"getelementptr {vector}, ptr {table}, i64 {index}")
        return cls(ir, scalar, ir.let(f"load {vector}, ptr {place}, align 4{INVARIANT}"))

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def _with(self, operation: str, other: "Lanes", scalar: str | None = None) -> "Lanes":
        return Lanes(
            self.ir, scalar or self.scalar, self.ir.let(f"{operation} {self}, {other.name}")
        )

    def __add__(self, other: "Lanes") -> "Lanes":
        return self._with("add" if self.scalar == "i32" else "fadd", other)

    def __sub__(self, other: "Lanes") -> "Lanes":
        return self._with("fsub", other)

    def __mul__(self, other: "Lanes") -> "Lanes":
        return self._with("fmul", other)

    def __truediv__(self, other: "Lanes") -> "Lanes":
        return self._with("fdiv", other)

    def __and__(self, other: "Lanes") -> "Lanes":
        return self._with("and", other)

    def __or__(self, other: "Lanes") -> "Lanes":
        return self._with("or", other)

    def __xor__(self, other: "Lanes") -> "Lanes":
        return self._with("xor", other)

    def test(self, relation: str, other: "Lanes") -> "Lanes":
        """Compare, in LLVM's words for it. A NaN fails every test."""
        if self.scalar == "i32":
            return self._with(f"icmp {relation}", other, "i1")
        return self._with(f"fcmp o{relation}", other, "i1")

    def where(self, test: "Lanes", otherwise: "Lanes") -> "Lanes":
        return Lanes(self.ir, self.scalar, self.ir.let(f"select {test}, {self}, {otherwise}"))

    def cast(self, how: str, scalar: str) -> "Lanes":
        return Lanes(self.ir, scalar, self.ir.let(f"{how} {self} to <{WIDE} x {scalar}>"))

    def call(self, function: str, *others: "Lanes") -> "Lanes":
        name = f"llvm.{function}.v{WIDE}{_SUFFIXES[self.scalar]}"
        return Lanes(
            self.ir, self.scalar, self.ir.extern(self.type, name, *map(str, (self, *others)))
        )

    def lane(self, number: int) -> str:
        return self.ir.let(f"extractelement {self}, i64 {number}")

    def least(self) -> str:
        """The smallest of these. None may be NaN."""
        integer = self.scalar == "i32"
        name = f"llvm.vector.reduce.{'smin' if integer else 'fmin'}.v{WIDE}{_SUFFIXES[self.scalar]}"
        self.ir.program.declarations[f"declare {self.scalar} @{name}({self.type})"] = None
        return self.ir.let(f"call {'' if integer else 'nnan nsz'} {self.scalar} @{name}({self})")

    def bits(self) -> str:
        """These truths as a word, with a bit for each."""
        return self.ir.let(f"zext i{WIDE} {self.ir.let(f'bitcast {self} to i{WIDE}')} to i64")

    def any(self) -> str:
        return self.ir.let(f"icmp ne i64 {self.bits()}, 0")

    def first(self) -> str:
        """The lowest lane that is true. There must be one."""
        return self.ir.extern("i64", "llvm.cttz.i64", f"i64 {self.bits()}", "i1 true")


def prefetch(ir: Builder, table: str, row: str) -> None:
    """Start to fetch a row of eight 32-bit numbers, of which one will be wanted soon."""
    place = ir.let(f"getelementptr [{WIDE} x i32], ptr {table}, {row}")
    ir.program.declarations["declare void @llvm.prefetch.p0(ptr, i32, i32, i32)"] = None
    ir.do(f"call void @llvm.prefetch.p0(ptr {place}, i32 0, i32 3, i32 1)")


def ray_parts(ir: Builder, ray: Value) -> list[list[str]]:
    """The three doubles of the origin, and those of the direction."""
    vectors = (ir.apply(getattr, ray, name) for name in ("origin", "direction"))
    return [[as_double(ir, ir.apply(getattr, v, axis)) for axis in "xyz"] for v in vectors]
