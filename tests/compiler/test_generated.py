"""Random programs mean the same compiled and interpreted.

For a long run: RTEDU_PROGRAMS=2000 pytest tests/compiler/test_generated.py
"""

import os
import random
import textwrap

from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

from compiler.both_ways import compare, define

CLASSES = """
class Box:
    def __init__(self, held):
        self.held = held
    def bump(self, by=1):
        self.held += by
        return self
    def __bool__(self):
        return bool(self.held > 0)
class Twice(Box):
    def bump(self, by=1):
        return super().bump(by * 2)
Pair = collections.namedtuple("Pair", "first second")
TABLE, ROW = [0, 1.5, True, -2], np.array([1, -2, 3])
def gather(first, second=2, *rest, scale=1):
    return (first - second + len(rest)) * scale
def counted(limit):
    for n in range(limit):
        yield n * 0.5 if n else n
"""
# In a template, N is any number, T a test, V a variable, M a number or None, B a box, L a list,
# H an int that may be large, and F a float32.
EXPRESSIONS = {
    "N": """V | x | y | k | 0 | 2 | -3 | 0.5 | True | rng.random() | np.float64(y) | np.int64(k)
        | ROW[k % 3] | TABLE[k % 4] | (N + N) | (N - N) | (N * x) | (N * 2) | (N / N) | (N // N)
        | (N % N) | (-N) | (y ** k) | abs(N) | min(N, N) | max(N, N, N) | int(N) | float(N)
        | round(N) | math.floor(N) | math.sqrt(N) | (N if T else N) | (N and N) | (N or N) | T
        | (M or N) | B.held | L[k % 3] | L[-1] | len(L) | sum(L) | max(L, key=abs, default=N)
        | sum(n * N for n in L) | sum(counted(k)) | next((n for n in L if n > N), N) | inner(N)
        | inner(N, by=N) | gather(N, scale=N) | gather(N, N, N) | (lambda n=N: n + V)()
        | Pair(N, N).second | (N, N, N)[k % 3] | {"p": N, "q": N}["p" if T else "q"]
        | (int(N) & 5) | np.maximum(N, N) | (np.array([N, x, N]) * N)[1] | np.uint8(k % 7 * 30)
        | (H % 1009) | (H & 0xFFF) | ((H >> 40) % 13) | float(F) | (H / (abs(H) + 1))""",
    "H": """h | k | int(x * 1e9) | 0x9e3779b97f4a7c15 | -2**63 | 2**62 | 1274126177 | (H * H)
        | (H + H) | (H - H) | (H ^ H) | (H & 2**64 - 1) | (H % 2**32) | (H << 31) | (H >> 13)
        | (H // 7919) | (H % (2**61 - 1)) | (-H) | (~H) | abs(H) | (k + 5) ** 23 | min(H, H)
        | (H if T else H) | int(H if T else y) | Box(H).bump(H).held""",
    "F": """np.float32(x) | np.float32(k) | (F * 0.1) | (F + F) | (y - F) | (F / 3)
        | np.floor(F * 9) | np.minimum(F, 0.1) | abs(F)""",
    "T": """x > 0 | y < 0 | k == 1 | N < N | N == N | N <= N < N | not N | T and T | T or T
        | M is None | p is q | one is other | isinstance(N, int) | isinstance(N, float) | N in L
        | type(N) is bool | N is False | bool(B) | any(n > N for n in L) | (N, N) < (N, N)
        | isinstance(B, Twice) | H < H | H == H | F < 0.1""",
    "V": "a | b | c",
    "M": "maybe | None | (N if T else None)",
    "B": "p | q | Box(N) | Twice(N) | B.bump(N) | (p if T else q)",
    "L": """one | other | [N, N, N] | [n + N for n in L] | sorted(L) | L[1:] | (L + [N])
        | ([N] * 3) | [n for n in L if T] | list(reversed(L))""",
}
STATEMENTS = """h = H | h ^= H & 2**64 - 1
    | V = N | V += N | V *= 0.5 | V, V = N, N | maybe = M | p = B | q = B | B.held = N
    | B.bump() | one = L | other = L | one.append(N) | other[k % 2] = N | one[0] += N | inner(N)
    | if T: S | if T: S; else: S | for c in L[:3]: S | for b in range(k % 3): S; else: S
    | for a, b in zip(L[:2], counted(2)): S | try: S; except (ValueError, ZeroDivisionError): S
    | try: S; except IndexError: S; finally: S | if T: return N, N, N | assert T or x < 0.3"""


def options(text):
    return [" ".join(option.split()) for option in text.split("|")]


def fill(template, pick, depth):
    """`template` with each capital that stands alone replaced."""
    out = ""
    for place, letter in enumerate(template):
        around = template[place - 1 : place] + template[place + 1 : place + 2]
        if letter in EXPRESSIONS and not any(c.isalpha() for c in around):
            choices = options(EXPRESSIONS[letter])
            simple = [c for c in choices if not any(f"{c} ".count(x) for x in "NTMBLHF")] or choices
            chosen = fill(pick(choices if depth > 0 else simple), pick, depth - 1)
            letter = f"({chosen})" if letter == "T" else chosen
        out += letter
    return out


def block(pick, count, depth):
    lines = []
    for _ in range(count):
        template = pick([s for s in options(STATEMENTS) if depth or ": S" not in s])
        for clause in template.split("; "):
            lines.append(fill(clause.removesuffix(" S"), pick, 2))
            if clause.endswith(" S"):
                lines.append(textwrap.indent(block(pick, pick([1, 2]), depth - 1), "    "))
    return "\n".join(lines)


def program(pick):
    grow = "assert len(one) < 99; one.append(n); return by"  # a loop over `one` must still end
    inner = pick(["return n * by + V", "nonlocal a; a += by; return n", grow])
    return f"""{CLASSES}---
a, b, c, maybe, p, q, one, other = 1, x, k, None, Box(1), Twice(y), [1, 1, 1], [x, y]
h = int(y * 1e15)
def inner(n, by=2): {fill(inner, pick, 0)}
{block(pick, 5, 2)}
return (a + b / 3 + h % 101, c + (maybe or 0) + p.held - q.held / 3,
    sum(one) + sum(other) / 3 + rng.random())
"""


def test_generated_programs_mean_the_same_both_ways():
    shares = []

    @settings(
        max_examples=int(os.environ.get("RTEDU_PROGRAMS", 25)),
        phases=[Phase.generate],  # a seed does not shrink
        suppress_health_check=list(HealthCheck),
    )
    @given(st.integers(0, 2**32))
    def agree(seed):
        note(source := program(random.Random(seed).choice))
        shares.append(compare(define(source)["tracer"]))

    agree()
    assert sum(shares) / len(shares) < 0.1  # or there was little to compare
