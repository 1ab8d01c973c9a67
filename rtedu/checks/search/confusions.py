"""What is written for what, and what is left out. A cost says how unlikely that is, from 1 up.

In a template, `E` stands for the expression as it was written.
"""

import ast
from typing import Any

OPERATORS: dict[Any, dict[Any, float]] = {
    ast.Add: {ast.Sub: 1, ast.Mult: 1.5, ast.Div: 3},
    ast.Sub: {ast.Add: 1, ast.Mult: 2, ast.Div: 2.5},
    ast.Mult: {ast.Div: 1, ast.Add: 1.5, ast.Pow: 1.5, ast.Sub: 2, ast.MatMult: 2.5},
    ast.Div: {ast.Mult: 1, ast.FloorDiv: 1.5, ast.Sub: 2.5, ast.Mod: 2.5, ast.Add: 3},
    ast.FloorDiv: {ast.Div: 1, ast.Mod: 1, ast.Mult: 2, ast.Sub: 2.5},
    ast.Mod: {ast.FloorDiv: 1, ast.Div: 1.5},
    ast.Pow: {ast.Mult: 1.5, ast.Div: 3},
    ast.BitXor: {ast.Pow: 1},
    ast.MatMult: {ast.Mult: 1},
    ast.BitAnd: {ast.BitOr: 1, ast.Mod: 2},
    ast.BitOr: {ast.BitAnd: 1},
}
COMPARISONS: dict[Any, dict[Any, float]] = {
    ast.Lt: {ast.Gt: 1, ast.LtE: 1.3, ast.GtE: 1.5, ast.Eq: 2.2, ast.NotEq: 2.6},
    ast.Gt: {ast.Lt: 1, ast.GtE: 1.3, ast.LtE: 1.5, ast.Eq: 2.2, ast.NotEq: 2.6},
    ast.LtE: {ast.GtE: 1, ast.Lt: 1.3, ast.Gt: 1.5, ast.Eq: 1.7, ast.NotEq: 2.6},
    ast.GtE: {ast.LtE: 1, ast.Gt: 1.3, ast.Lt: 1.5, ast.Eq: 1.7, ast.NotEq: 2.6},
    ast.Eq: {ast.NotEq: 1, ast.LtE: 1.6, ast.GtE: 1.6, ast.Lt: 1.8, ast.Gt: 1.8},
    ast.NotEq: {ast.Eq: 1, ast.Lt: 1.6, ast.Gt: 1.6, ast.LtE: 1.8, ast.GtE: 1.8},
    ast.Is: {ast.IsNot: 1, ast.Eq: 1.6, ast.NotEq: 2},
    ast.IsNot: {ast.Is: 1, ast.NotEq: 1.6, ast.Eq: 2},
    ast.In: {ast.NotIn: 1},
    ast.NotIn: {ast.In: 1},
}
SYMMETRIC = {"dot", "min", "max", "hypot", "minimum", "maximum"}  # in their arguments
# Functions that are taken for one another.
FAMILIES = [
    family.split()
    for family in (
        "sin cos tan", "asin acos atan", "arcsin arccos arctan", "tan atan arctan", "cos acos",
        "min max", "minimum maximum", "max maximum", "min minimum", "argmin argmax min",
        "sum mean prod median max len", "any all", "floor ceil round int trunc rint abs",
        "radians degrees", "deg2rad rad2deg", "sqrt square cbrt abs exp log", "dot cross",
        "length normalize", "random uniform normal standard_normal integers", "zeros ones",
        "random_hemisphere cosine_hemisphere", "repeat tile", "hstack vstack column_stack",
        "sorted reversed", "append extend", "std var", "uint8 int8", "pi tau inf e",
    )
]  # fmt: skip
SCALINGS = {
    "-E": 1.55, "2 * E": 2, "E / 2": 2, "E * _math_.pi": 2.3, "E / _math_.pi": 2.3,
    "E * _math_.tau": 2.6, "E / _math_.tau": 2.6,
}  # fmt: skip
_NUMERIC = {
    "E ** 2": 1.8, "E ** 0.5": 1.8, "1 - E": 2, "1 / E": 2, "abs(E)": 2, "E + 1": 2, "E - 1": 2.2,
    "E + 0.5": 2.2, "2 * E - 1": 2.6, "E - 0.5": 3, "E ** 3": 3,
}  # fmt: skip
WRAPPERS = {
    "number": _NUMERIC | {
        "max(E, 0)": 2, "min(E, 1)": 2.3, "_math_.radians(E)": 2.3, "_math_.floor(E)": 3,
        "_math_.cos(E)": 3, "_math_.tan(E)": 3, "_math_.acos(E)": 3.3, "_math_.sin(E)": 3.3,
        "_math_.sqrt(1 - E * E)": 3.3, "_Vec3_(E, E, E)": 3.3, "E % 2": 3.5,
    },
    "array": _NUMERIC | {
        "_np_.clip(E, 0, 1)": 2, "_np_.maximum(E, 0)": 2.5, "_np_.minimum(E, 1)": 2.5, "E.T": 2,
        "E.copy()": 2, "E[:, None]": 2, "E.mean()": 2.5, "E.sum()": 2.5, "E.round()": 2.5,
        "E.sum(axis=-1)": 2.5, "E.mean(axis=0)": 2.5, "E.astype(_np_.uint8)": 2.5,
        "E.reshape(-1, 2)": 3, "E.sum(axis=-1, keepdims=True)": 3,
    },
    "vector": {
        "_normalize_(E)": 1.5, "_length_(E)": 2.5, "_dot_(E, E)": 3, "abs(E)": 3.3, "1 - E": 3.5,
        "_Vec3_(0, 0, 0)": 2.3, "_Vec3_(1, 1, 1)": 2.25,
    },
    "truth": {"not E": 1.2},
    "function": {"E()": 1.5, "E(0.5)": 2.5},
    "tuple": {"E[0]": 1.5, "E[1]": 2.5, "E[::-1]": 2, "sorted(E)": 2},
    "list": {"E[::-1]": 2, "sorted(E)": 2, "_np_.array(E)": 2, "E[0]": 2.5},
    "NoneType": {"_math_.inf": 2, "0": 2, "_Vec3_(0, 0, 0)": 2, "False": 2.5},
}  # fmt: skip
OTHER_WRAPPERS = {"E is None": 2, "E is not None": 2}
KEYWORDS = [
    *({"axis": axis} for axis in ("0", "1", "-1")),
    {"keepdims": "True"},
    {"axis": "-1", "keepdims": "True"},
    {"default": "None"},
    *({"dtype": dtype} for dtype in ("float", "_np_.uint8")),
]
