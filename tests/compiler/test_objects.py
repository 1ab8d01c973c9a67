"""Classes, dicts and arrays compile as people write them, and keep their meaning."""

import pytest

from compiler.both_ways import SCENE, compare, define
from rtedu import Rng, Vec3
from rtedu.renderer import pixel_loop

VECTOR = """
        class V:
            def __init__(self, x=0, y=0, z=0):
                self.x, self.y, self.z = x, y, z
            def __add__(self, o):
                return V(self.x + o.x, self.y + o.y, self.z + o.z)
            def __mul__(self, o):
                if isinstance(o, V):
                    return V(self.x * o.x, self.y * o.y, self.z * o.z)
                return V(self.x * o, self.y * o, self.z * o)
            __rmul__ = __mul__
            def __iadd__(self, o):
                self.x += o.x
                return self
"""
# `x` and `y` are floats, and `k` is a small int, that differ from pixel to pixel.
COMPILED = {
    "a vector class as the colour": VECTOR
    + """
        RED = V(1, 0, 0)
        ---
        total = alias = V()
        total += V(x, y, k)
        return 2 * RED * V(y, 1, 1) + alias * 0.5
    """,
    "a vector that keeps a list": """
        class V:
            def __init__(self, a, b, c):
                self.e = [a, b, c]
            def __getitem__(self, i):
                return self.e[i]
            def __setitem__(self, i, value):
                self.e[i] = value
        ---
        v = V(1, 2, 3)
        v[k % 3] *= x
        a, b, c = v
        return V(c, b, a)
    """,
    "inheritance": """
        class Base(abc.ABC):
            gain = 2
            def __init__(self, size):
                self.size = size
            @abc.abstractmethod
            def area(self): ...
            @property
            def double(self):
                return self.gain * self.area()
            @staticmethod
            def half(a):
                return a / 2
            @classmethod
            def unit(cls):
                return cls(1)
        class Square(Base):
            def area(self):
                return self.size**2
        class Tall(Square):
            gain = 3
            def __init__(self, size):
                super().__init__(size + 1)
            def area(self):
                return super().area() + self.half(self.size)
        THINGS = [Square(2), Tall(0.5), Square(0)]
        ---
        thing = THINGS[k % 3]
        return thing.double, isinstance(thing, Tall), thing.unit().area() + Tall(x).double
    """,
    "dataclasses, named tuples and enums": """
        class Finish(enum.Enum):
            MATTE = "m"
            SHINY = "s"
            def gloss(self):
                return 0.5 if self is Finish.SHINY else 0
        class Point(typing.NamedTuple):
            u: float
            v: float = 1
        @dataclass(frozen=True, order=True)
        class Paint:
            depth: float
            finish: Finish = field(default=Finish.MATTE, compare=False)
            spots: list = field(default_factory=list, compare=False)
        ---
        paint = Paint(x, Finish.SHINY) if k > 0 else dataclasses.replace(Paint(0), depth=y)
        match paint:
            case Paint(depth, Finish.MATTE) if depth > 0:
                return Point(depth)._replace(v=3).v
        return paint.finish.gloss(), paint < Paint(0.1), Paint(x) == paint or len(paint.spots)
    """,
    "a record that a method fills in": """
        class Record:
            def __init__(self):
                self.t, self.owner = math.inf, None
        class Wall:
            def __init__(self, at):
                self.at = at
            def hit(self, x, record):
                if 0 < self.at - x < record.t:
                    record.t, record.owner, record.side = self.at - x, self, -1
                    return True
                return False
        WALLS = [Wall(0.2), Wall(0), Wall(-0.1)]
        ---
        found, spare = Record(), Record()
        for wall in WALLS:
            if wall.hit(x, spare):
                found.__dict__.update(spare.__dict__)
        if found.owner is None:
            return hasattr(found, "side")
        return found.t, found.owner is WALLS[1], copy.copy(found).side
    """,
    "trees": """
        class Node:
            def __init__(self, values):
                self.split, half = values[len(values) // 2], len(values) // 2
                self.left = Node(values[:half]) if half else None
                self.right = Node(values[half:]) if half else None
            def leaves(self):
                if self.left is None:
                    yield self.split
                else:
                    yield from self.left.leaves()
                    yield from self.right.leaves()
        class Link:
            def __init__(self, value, rest=None):
                self.value, self.rest = value, rest
                if rest:
                    rest.owner = self
        TREE = Node([n / 20 - 0.5 for n in range(20)])
        NESTED = ("fork", ("leaf", 1), ("fork", ("leaf", 2.5), ("leaf", 3)))
        def total(node):
            return node[1] if node[0] == "leaf" else total(node[1]) + total(node[2])
        ---
        waiting, chain = [TREE], None
        while waiting:
            node = waiting.pop()
            chain = Link(node.split, chain)
            if node.left:
                waiting.append(node.left if x < node.split else node.right)
        return chain.rest.owner.value, sum(v for v in TREE.leaves() if v < y), total(NESTED)
    """,
    "functions in fields": """
        def stripes(width):
            return lambda u: u // width % 2
        class Skin:
            def __init__(self, pattern):
                self.pattern = pattern
            def plain(self, u):
                return 7
        SKINS = [Skin(stripes(0.1)), Skin(math.cos), Skin(lambda u, k=3: k), Skin(Skin(0).plain)]
        SKINS += [Skin(stripes(w)) for w in (1, 0.3)] + [Skin(functools.partial(max, 0.1))]
        ---
        return SKINS[k % len(SKINS)].pattern(y)
    """,
    "dicts": """
        WORLD = [{"kind": "ball", "r": 1, "fuzz": 0}, {"kind": "wall", "fuzz": 0.3, "glow": 2}]
        SHADE = {"ball": lambda o: o["r"], "wall": lambda o: o["glow"] / 3}
        ---
        thing = WORLD[k % 2]
        hit = {"t": x, **thing}
        hit["t"] += 1
        if "glow" in thing:
            hit["extra"] = y
        return SHADE[thing["kind"]](thing), hit["t"] + hit.get("extra", 5), thing["fuzz"]
    """,
    "keys": """
        PLACES = [Vec3(n / 9, 0, 0) for n in range(-4, 5)]
        ---
        nearest = min(PLACES, key=lambda p: abs(p.x - x))
        order = sorted(enumerate(PLACES), key=lambda pair: pair[1].x * y, reverse=True)
        heap = [(y * n, n) for n in range(4)]
        heapq.heapify(heap)
        return nearest.x, order[2][0], heapq.heappop(heap)[1]
    """,
    "arrays as vectors": """
        UP, TURN = np.array([0, 1, 0]), np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
        BYTES = np.arange(48, dtype=np.uint8).reshape(4, 4, 3) * 5
        ---
        d = np.array([x, y, k])
        alias, color = d, np.zeros(3)
        d /= np.linalg.norm(d)
        color += np.clip(np.cross(alias, UP), 0, 1) * (d @ UP) + TURN.T @ d
        color[color < 0] = 0.25
        return color + (BYTES[k % 4, 2] + 200) / 255 + np.maximum(d, 0).sum() ** 2
    """,
    "matrices, and arrays with no axes": """
        RADIUS, SKEW = np.array(0.6), np.array([[1, 2, 0], [0.5, 1, 3], [2, 0, 1]])
        ---
        d = np.linalg.inv(SKEW) @ np.array([x, y, 1]) + np.linalg.solve(SKEW, [k, 1, y])
        return d * RADIUS - RADIUS * RADIUS + float(np.array(x)) + int("#ff8000"[3:5], 16)
    """,
    "inner functions": """
        ---
        calls = 0
        def mix(a, b=2.0, c=3.0, *, d=0):
            nonlocal calls
            calls += 1
            return a + 10 * b + 100 * c + d
        late = [lambda: n for n in range(3)]
        return mix(x, 7), mix(y, d=1, c=0) + late[0](), calls
    """,
    "numbers keep their types": """
        def root(a):
            return False if a < 0 else a
        ---
        weight, zero = [1, 1, 1], 0 if x < 0 else 0.5
        weight[k % 3] *= x
        mixed = np.uint32(k + 9) * np.uint32(4_000_000_000) >> np.uint32(20)
        return sum(weight) + (root(y) is False), isinstance(zero, int) + 2**k, int(mixed) + -7 // 2
    """,
    "iterators remember their place": """
        ---
        squares, pairs = (v * v for v in (x, y)), zip((1, 2, 3), (x, y, k))
        next(pairs)
        any(rng.random() < 0.5 for _ in range(4))
        print(f"{rng.random():.2f}")
        return sum(squares) - sum(squares), sum(a * b for a, b in pairs), rng.random()
    """,
    "exceptions": """
        class Missed(Exception):
            pass
        def root(a):
            if a > 0.3:
                raise Missed
            return math.sqrt(a)
        ---
        steps = 0
        try:
            try:
                t = root(x) / k
            except ValueError:
                t = -1
            finally:
                steps += 1
        except (Missed, ZeroDivisionError):
            t = -2
        return t, steps, 0
    """,
    "duck typing": """
        class Tint:
            def __init__(self, a):
                try:
                    self.a = a.a
                except AttributeError:
                    self.a = a
            def __mul__(self, by):
                try:
                    return Tint(self.a * by[0])
                except TypeError:
                    return Tint(self.a * Tint(by).a)
            @property
            def shy(self):
                return self.missing
            def __getattr__(self, name):
                if name == "alias":
                    return self.a
                raise AttributeError(name)
        ---
        t = Tint(x) * 2 * Tint(y) * (k, 1)
        try:
            return t.alias, getattr(t, "shy", 5), hasattr(t, "other") + (t.__mul__ == 0)
        except AttributeError:
            return -1
    """,
    "vectors that inherit from list": """
        class Triple(list):
            def __init__(self, *parts):
                super().__init__(parts)
                self.size = sum(self)
            def __add__(self, o):
                return Triple(*(a + b for a, b in zip(self, o)))
        class Wrapped(collections.UserList):
            def __mul__(self, by):
                return Wrapped([a * by for a in self])
        UP = Triple(0, 1, 0)
        ---
        v = alias = Triple(x, y, k) + UP
        v[0] *= 2
        v += [7]
        w = Wrapped(alias[1:]) * v.size
        return w[0] + len(alias), v == [0, 0] or isinstance(v, list), np.array(UP)[1] * v[0]
    """,
    "deep copies": VECTOR
    + """
        GRID = [[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]
        ---
        rows, pair = copy.deepcopy(GRID), (V(x), [V(y), np.ones(3)])
        del rows[0][k % 4]
        (first, (second, array)) = copy.deepcopy(pair)
        first += V(1)
        array *= 2
        return sum(rows[0]) + GRID[0][3], first.x - pair[0].x + second.x, (array + pair[1][1])[0]
    """,
    "transposes": """
        class Placement:
            def __init__(self, table):
                self.table = table
        ---
        color = np.zeros(3)
        back = Placement(np.array([[x, 1, 0], [y, 2, k], [0, 0, 1]]).T)
        color += back.table @ np.array([1, x, y])
        return color + back.table[:3, 1] + (np.outer(color, (1, y))[1:, :1] * 2)[0][0]
    """,
    "small library calls": """
        import itertools, logging
        ---
        logging.debug("x is %s", x)
        ones = itertools.islice(itertools.repeat(x), 3)
        products = itertools.starmap(operator.mul, zip(ones, itertools.accumulate((1, y, k))))
        return sum(products), random.choices([1, 2, 3], [1, 5, 2])[0], np.polyval([1, 2, k], x)
    """,
    "sets, and dicts of any size": """
        GRID = {(i, j): Vec3(i, j, 1) for i in range(-20, 20) for j in range(-3, 3)}
        ODD, NAMES = set(range(-99, 99, 2)), frozenset(["a", "b"])
        ---
        seen, tally = {k, 1, 1.0}, {}
        seen.add(-k)
        for n in range(9):
            tally[n * k % 4] = tally.get(n * k % 4, 0) + x
        squares = {n: n * y for n in range(3)}
        try:
            extra = squares[k]
        except KeyError:
            extra = sum(tally.values())
        found = (k in ODD) + 8 * ({k} <= seen - {1})
        found += 2 * (k in {0, 2, 3}) + 4 * (("a" if x < 0 else "c") in NAMES)
        return GRID.get((k, int(y * 20)), LIGHT) + Vec3(len(seen & ODD | {7}), extra, found)
    """,
    "cached functions": """
        @functools.cache
        def table(size):
            return [float(str(n)[::-1]) for n in range(size)]
        @functools.lru_cache(maxsize=9)
        def gradient(n):
            return np.array([math.cos(n), random.Random(n).random(), 0])
        ---
        return gradient(k) * table(30)[k]
    """,
    "pure calls on constants": """
        import statistics
        ---
        steps = np.linspace(0, 1, 9)
        steps *= x
        wide = statistics.stdev([1, 2, 4]) + math.gamma(2.5) + len("a,b".split(","))
        return steps[k], wide, np.interp(x, [-0.3, 0, 0.2], (1, 5, 2))
    """,
    "a shape that the sample makes": """
        ---
        ball = Sphere((x, 0, -3), 0.5 + rng.random(), color=(0.1, 0.2, abs(y)))
        return ball.color * min(dataclasses.replace(ball, radius=2).intersect(ray), 9)
    """,
    "identity": """
        ---
        first, second = scene.intersect(ray), scene.intersect(Ray(ray.origin, ray.direction))
        best = first if x < 0 else second
        return best is first, first == second, (first and first.sphere.material) is Material.DIFFUSE
    """,
}


@pytest.mark.parametrize("name", COMPILED)
def test_it_compiles_whole_and_agrees_with_python(name):
    tracer = define(COMPILED[name])["tracer"]
    tracer(SCENE, SCENE.camera.ray(0, 0, 8, 6), Rng())  # it does not raise
    assert compare(tracer) == 0


@pytest.mark.parametrize(
    "expression",
    [
        "max(0, math.sqrt(x))",
        "math.log(x) > 0",
        "math.floor(math.inf if x < 0 else x) % 2",
        "sum(range(k / 2))",
        "(lambda a: a)(x, y)",
        "min(1, math.exp(3000 * x))",
        "[1, 2][k]",
        "min([n for n in range(k)])",
        "(x, y, k)[x > 0 and 0.0]",
        "(-8) ** x",
        "scene.intersect(ray).t",
    ],
)
def test_where_python_raises_compiled_code_gives_no_colour(expression):
    tracer = define(f"---\nreturn {expression}")["tracer"]
    with pytest.raises((ArithmeticError, AttributeError, LookupError, TypeError, ValueError)):
        pixel_loop(SCENE, lambda *sample: Vec3(0, 0, float(tracer(*sample))), 8, 6, 1)
    compare(tracer)


@pytest.mark.parametrize(
    "source",
    [
        "---\nm = np.eye(3)\nt = m.T\nm[0, 1] = x\nreturn t[1]",
        "---\nm = np.eye(3)\nrow = m[1]\nm.T[0, 1] = x\nreturn row",
        "---\nrows = copy.deepcopy([[0, 0]] * 2)\nrows[0][0] = x\nreturn rows[1][0]",
        "---\nreturn [n for n in {8 * k, 9, 1}][0]",
        "@functools.cache\ndef f(n): return np.ones(3)\n---\nv = f(k)\nv *= 0\nreturn f(k)",
        "@functools.cache\ndef f(n): return [1]\n---\nf(k)[0] = 0\nreturn f(k)[0]",
    ],
)
def test_what_python_would_share_is_never_copied(source):
    assert compare(define(source)["tracer"]) == 1


def test_a_scenes_own_intersect_is_called():
    cells = define("""
        class Empty(Scene):
            def intersect(self, ray):
                return super().intersect(ray) if ray.direction.x > 0 else None
        ---
        return scene.intersect(ray) is None
    """)
    assert compare(cells["tracer"], cells["Empty"](SCENE.spheres, SCENE.camera)) == 0
