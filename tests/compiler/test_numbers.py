"""Integers are Python's however large they grow, and NumPy's narrow numbers round as NumPy's do."""

import numpy as np
import pytest

from compiler.both_ways import SCENE, compare, define
from rtedu.rendering.film import Film

# In each, `n` is an int of about 40 bits and of either sign, which differs from pixel to pixel.
START = "---\nn = int(x * 1e12) + k\n"
INTEGERS = {
    "the hash of shader tutorials": "h = (n ^ n >> 13) * 1274126177\nreturn (h ^ h >> 16) % 1000",
    "masks": "z = n * 0xBF58476D1CE4E5B9\nreturn (z & 2**64 - 1) % 997, z % 2**32, z * z * z & 255",
    "high half": "a = n * n * 7 & 2**64 - 1\nreturn (a * a >> 64) % 991, a * a % (2**61 - 1), a",
    "division": "b = n**3\nreturn b // 10**20, b % -1009, divmod(b, -n - 1)[0] % 977",
    "conversion": "b = n**4\nreturn float(b), -b + 0.5, int(x * 1e40) % 983",
    "conversion near a tie": """b = (2**54 + 4 * n + 2 << 60 + k % 4 * 20) + k % 3 - 1
return float(b), float(-b), int(-y * 3.0 ** (80 + 4 * k)) % 1013""",
    "unary": "b = n << 70\nreturn abs(b) % 971, ~b % 967, -b >> 72",
    "comparison": "b = n * n\nreturn b > 10**23, b + 1 == b, max(b, 7) % 953 + bool(b << 90)",
    "beside floats": "m = 0.5 if y > 0.3 else n\nreturn m * m % 947, m + 2**62, 3 ** (k + 40) % 5",
    "the ends of a word": "m = -(2**63) + (k > 0)\nreturn -m % 941, abs(m) % 937, (m - 1) % 929",
    "sums": "return sum(n << 22 for _ in range(9)) % 919, math.prod([n, n, n]) % 911, 0",
    "math": "return math.factorial(k + 28) % 907, math.comb(70, 30 + k), math.isqrt(n * n + 5)",
    "more math": "return pow(n, 65537, 2**61 - 1) % 883, math.gcd(n, 360), (n * n).bit_length()",
    "hash": "return hash((n, k, -1)) % 881, hash(n * n) % 877, hash((k, (1.0, True))) % 863",
    "uint64": """u = np.uint64(abs(n)) * np.uint64(0x9E3779B97F4A7C15)
return int(u >> np.uint64(33) ^ u) % 859, u / 2**64, int(np.array([u, ~u])[1] % 857)""",
    "int64 wraps": "return int(np.int64(n) * n) % 853, int(np.int64(n) ** 3) % 839, 0",
}  # fmt: skip


@pytest.mark.parametrize("name", INTEGERS)
def test_large_integers_compile_and_are_exact(name):
    assert compare(define(START + INTEGERS[name])["tracer"], tolerance=0) == 0


def test_large_integers_are_data_too():
    source = f"KEYS = [3, 2**64 - 1, -(2**100), 7**99]\n{START}return (KEYS[k % 4] ^ n) & 0xFFFF"
    assert compare(define(source)["tracer"], tolerance=0) == 0


@pytest.mark.parametrize("use", ["b % 1000", "b >> 200", "b > 0", "b / 1e60", "(b & -2) % 7"])
def test_what_needs_the_lost_bits_of_a_huge_integer_is_left_to_python(use):
    assert compare(define(f"{START}b = n**6\nreturn {use}")["tracer"], tolerance=0) > 0.5


def test_an_overflow_in_a_few_pixels_is_mended_during_the_picture():
    tracer = define("---\nreturn (k + 9) * 2**62 % 7 if abs(x - y - 0.1) < 0.002 else 0")["tracer"]
    film, plain = (Film(SCENE, tracer, 80, 60, interpret=how) for how in (False, True))
    film.add(3), plain.add(3)
    assert film.compiled and plain.total.any() and np.array_equal(film.total, plain.total)


SINGLE = "---\nf, v = np.float32(x), np.array([x, y, 0.3], np.float32)\nreturn "


@pytest.mark.parametrize(
    "expression",
    [
        "f * 0.1 + 33.33, f / 0.7 % 0.3, f - k",
        "np.float32(0.1) * k == 0.1 * k, np.sqrt(abs(f)) * 0.1, np.maximum(0.1, f) * 0.1",
        "np.floor(v * 43758.5453) * 0.1 - np.clip(v, 0.1, 0.2) * 0.3",
        "np.cross(v, v * 0.3 + 1) * v.max() * 0.1",
        "np.array([v, [x, y, 1]])[1] * 0.1 + np.where(v > 0, v, 0.1) * 0.1",
        "f * np.float64(0.1), f * np.int32(k) * 0.1, math.dist(v, (0.1, 0.1, 0.1)) > 0.5",
    ],
)
def test_float32_compiles_where_it_rounds_as_numpy_does(expression):
    assert compare(define(SINGLE + expression)["tracer"], tolerance=0) == 0


@pytest.mark.parametrize(
    "expression",
    [
        "np.sin(f)",
        "v @ v",
        "v.sum()",
        "np.linalg.norm(v)",
        "abs(f) ** 0.3",
        "np.sqrt(np.uint8(k + 9))",
    ],
)
def test_where_numpy_rounds_in_its_own_way_it_is_left_to_numpy(expression):
    assert compare(define(SINGLE + expression)["tracer"]) == 1
