"""The ways in which learners write things all compile, and mean what they mean in Python."""

import textwrap

import numpy as np
import pytest

from rtedu import load_scene
from rtedu.rendering.film import Film

PRELUDE = """
import math, functools, collections, types
from math import pi, sqrt
import numpy as np
import rtedu
from rtedu import LIGHT, Knob, Material, Ray, Sphere, Vec3, cross, dot, hit_sphere, length
from rtedu import load_scene, normalize, random_hemisphere, reflect, refract, tracers
"""

# Each is the body of tracer(scene, ray, rng, depth=0), after `hit = scene.intersect(ray)`.
# What comes before a line of dashes is at the top level, as if in an earlier cell.
IDIOMS = {
    "truth of a hit": """
        if not hit:
            return scene.sky
        blocker = scene.intersect(Ray(hit.position + 0.001 * hit.normal, LIGHT))
        if blocker and blocker.t < 5 or hit == None:
            return Vec3(0, 0, 0)
        if blocker:
            return Vec3(1, 0, 0)
        return hit.normal if hit != None and bool(hit) else scene.sky
    """,
    "augmented assignment": """
        color = Vec3(0, 0, 0)
        alias = color
        color += ray.direction
        color *= 2
        color -= Vec3(1, 0, 0)
        color /= 3
        color *= scene.sky
        return color + alias + abs(-color) ** 2 + 1 / (2 + color) - (1 - color)
    """,
    "numbers that become vectors": """
        total, weight = 0, 1.0
        for _ in range(3):
            weight *= Vec3(0.5, 0.6, 0.7)
            total += weight * rng.random()
        return total
    """,
    "globals of every kind": """
        RED, GAIN, ON, NAME = Vec3(1, 0, 0), np.float64(0.5), True, "red"
        PALETTE = [RED, Vec3(0, 1, 0), Vec3(0, 0, 1)]
        TABLE, DOWN = np.arange(6.0).reshape(3, 2), Ray(Vec3(0, 5, 0), Vec3(0, -1, 0))
        BALL, OTHER = Sphere((0, 0, 0), 1, (0.1, 0.2, 0.3)), load_scene("furnace")
        settings = types.SimpleNamespace(gain=3)
        Lamp = collections.namedtuple("Lamp", "place power")
        LAMPS = [Lamp(Vec3(0, 3, 0), 2.0), Lamp(Vec3(1, 3, 0), 1.0)]
        ---
        if hit is None or not ON or NAME != "red":
            return RED * GAIN * settings.gain + BALL.color + DOWN.at(1)
        seen = OTHER.intersect(ray) is not None
        for lamp in LAMPS:
            seen += lamp.power * lamp.place.x
        return PALETTE[hit.index] * TABLE[hit.index, 1] * seen
    """,
    "tuple returns": """
        def basis(n):
            t = normalize(cross(n, Vec3(0.1, 0.2, 0.9)))
            return t, cross(t, n)
        ---
        if hit is None:
            return (0, 0.5, 1)
        if hit.index == 0:
            return hit.normal * (1, 2, 3)
        a, b = basis(hit.normal)
        x, y, z = a + b
        return x, y, z
    """,
    "arrays and lists as colours": """
        if hit is None:
            return np.array([0.1, 0.2, 0.3])
        if hit.index == 0:
            return hit.normal
        return [hit.t, 1.0, 0.0]
    """,
    "a number as a grey": """
        return 0 if hit is None else hit.t
    """,
    "keywords and defaults": """
        def tint(color, gain=2, *, base=Vec3(0.1, 0.2, 0.3), shift=None):
            if shift is None:
                return base + gain * color
            return color + shift
        ---
        probe = Ray(direction=ray.direction, origin=Vec3(x=0, z=5, y=0))
        if scene.intersect(ray=probe) is None:
            return tint(color=scene.sky, shift=1.5) + tint(LIGHT, base=ray.origin)
        return tint(LIGHT, gain=0.5) * rng.uniform(high=2)
    """,
    "math": """
        d = ray.direction
        a = math.sin(d.x) + math.acos(d.y) + math.atan2(d.x, d.z) + sqrt(2) * pi + math.tau
        b = math.floor(10 * d.x) % 2 + math.exp(d.x) + math.log(2 + d.y) + math.pow(2, d.x)
        c = math.copysign(1, d.x) + math.hypot(d.x, d.y, d.z) + math.radians(30) + math.fabs(d.x)
        c += math.isclose(d.x, 0, abs_tol=0.1) + math.fmod(d.x, 0.1) + math.isinf(math.inf)
        return Vec3(a, b, c + math.cbrt(d.x) + math.log(8, 2))
    """,
    "scalar numpy": """
        d = ray.direction
        a = np.sqrt(2) + np.cos(d.x) * np.pi + np.clip(d.x, 0, 1) + np.maximum(d.y, 0)
        b = np.abs(d.x) + np.arccos(d.y) + np.sign(d.x) + np.floor(d.z) + np.isnan(d.x)
        c = np.dot(d, LIGHT) + np.linalg.norm(d + d) + np.asarray(d)[1] + np.power(2.0, d.x)
        return np.sin(d.x) * Vec3(a, b, c) + Vec3(*np.cross(d, LIGHT)) + min(np.inf, 1)
    """,
    "builtins": """
        d = ray.direction
        a = max(0, d.x) + min(d.x, d.y, 1) + abs(d.y) + round(5 * d.x) + int(3 * d.y) + float(2)
        b = max(d) + min(d) + sum(d) + d[0] + d[-1] + len(d) + pow(d.x, 2) + 2**depth
        t = float("inf") if hit is None else hit.t
        return Vec3(a, b, min(t, 9)) + Vec3(*d) + Vec3(*[2 * c for c in d])
    """,
    "methods": """
        d = ray.direction
        return (d + LIGHT).normalize() * d.dot(LIGHT) + d.cross(LIGHT) * ray.at(2).length()
    """,
    "materials": """
        if hit is None:
            return scene.camera.position
        kind = hit.sphere.material
        if kind is Material.MIRROR and kind == 1 and kind in (Material.MIRROR, Material.GLASS):
            return Vec3(1, 0, 0)
        match kind:
            case Material.DIFFUSE:
                return Vec3(0, hit.sphere == scene.spheres[0], hit.sphere.emission != Vec3(0, 0, 0))
        return Vec3(0, 0, 1)
    """,
    "walking the spheres": """
        best, nearest = None, math.inf
        for i, sphere in enumerate(scene.spheres):
            t = hit_sphere(ray, sphere.center, sphere.radius)
            if 0 < t < nearest:
                best, nearest = sphere, t
        for i in range(len(scene.spheres)):
            nearest = min(nearest, 9 + scene.spheres[i].radius + scene.spheres[-1].ior)
        if best is None or scene.lights:
            return Vec3(0, 0, 0)
        return best.color * nearest
    """,
    "recursion that starts from a number": """
        if depth > 3:
            return 0
        if hit is None:
            return scene.sky
        bounce = Ray(hit.position + 1e-3 * hit.normal, random_hemisphere(hit.normal, rng))
        return hit.sphere.color * tracer(scene, bounce, rng, depth=depth + 1)
    """,
    "mutual recursion": """
        def shade(scene, ray, hit, rng, depth):
            bounce = Ray(hit.position + 1e-3 * hit.normal, reflect(ray.direction, hit.normal))
            return 0.5 * tracer(scene, bounce, rng, depth + 1)
        ---
        if hit is not None and depth < 3:
            return shade(scene, ray, hit, rng, depth)
        return ray.direction
    """,
    "recursion on whole numbers": """
        def count(n):
            return 0 if n == 0 else 1 + count(n - 1)
        def halve(n):
            return 1 if n == 0 else halve(n - 1) / 2
        ---
        return Vec3(count(5), halve(3), 0)
    """,
    "rejection sampling": """
        def in_ball(rng):
            while True:
                p = Vec3(rng.uniform(-1, 1), rng.uniform(-1, 1), rng.uniform(-1, 1))
                if dot(p, p) < 1:
                    return p
        def in_disc(rng):
            x, y = rng.random(), rng.random()
            return (x, y) if x * x + y * y < 1 else in_disc(rng)
        ---
        return in_ball(rng) + Vec3(rng.normal(), rng.normal(1, 2), in_disc(rng)[0])
    """,
    "a loop in place of recursion": """
        weight = Vec3(1, 1, 1)
        while (hit := scene.intersect(ray)) is not None:
            depth += 1
            if depth > 3:
                break
            ray = Ray(hit.position + 1e-3 * hit.normal, reflect(ray.direction, hit.normal))
            weight = weight * hit.sphere.color
        else:
            return weight * scene.sky
        return Vec3(0, 0, 0)
    """,
    "a vector or None": """
        if hit is None:
            return scene.sky
        bent = refract(ray.direction, hit.normal, 1.5)
        if not bent:
            return Vec3(0, 0, 0)
        return -bent * dot(bent, hit.normal) + Ray(hit.position, bent).at(1)
    """,
    "inner functions, lambdas and functions as arguments": """
        def twice(f, x):
            return f(f(x))
        square = lambda x: x * x
        def scaled(gain):
            return lambda v: gain * v
        triple = scaled(3)
        shallow = functools.partial(tracers.mirror, limit=0)
        ---
        def lift(v):
            return v + ray.direction
        return lift(twice(triple, LIGHT)) * square(2) + shallow(scene, ray, rng)
    """,
    "names through modules": """
        return rtedu.Vec3(1, 2, 3) * rtedu.dot(rtedu.LIGHT, ray.direction) + tracers.flat(
            scene, ray, rng
        )
    """,
    "a list of vectors": """
        samples = [random_hemisphere(LIGHT, rng) for _ in range(3)]
        samples.append(LIGHT)
        return sum(samples) / len(samples) + sum(samples, Vec3(0, 0, 0))
    """,
    "prints, asserts and annotations": '''
        """A docstring."""
        color: Vec3 = ray.direction
        assert length(color) > 0.5, "too short"
        print(f"{color.x:.2f}", hit, "yes" if hit else "no", sep=",")
        if depth < 0:
            raise ValueError("negative depth")
        return color
    ''',
    "a variable set in every branch that is taken": """
        if hit is not None:
            color = hit.normal
        if hit is None:
            color = scene.sky
        return color
    """,
    "generator expressions": """
        small = scene.spheres[1:]
        seen = any(hit_sphere(ray, s.center, s.radius) < 9 for s in small if s.radius < 5)
        even = all(s.radius == t.radius for s in scene.spheres[-2:] for t in small[:9])
        return Vec3(*(max(0, c) for c in LIGHT)) + Vec3(seen, even, max(s.radius for s in small))
    """,
    "a sum of random samples": """
        return sum(random_hemisphere(LIGHT, rng) for _ in range(4)) / 4
    """,
    "and and or as values": """
        def blocked(hit):
            return hit and hit.t < 5
        def distance(hit):
            return hit.t - hit.t if hit else None
        ---
        bent = refract(ray.direction, Vec3(0, 0, 1), 3.5) or -ray.direction
        if blocked(hit) and not distance(hit):
            return bent * int(hit.sphere.material)
        return bent
    """,
    "knobs": """
        count, gain, tint = Knob(3), Knob(0.5), Knob(Vec3(1, 2, 3))
        ---
        color = tint.value
        for _ in range(count.value):
            color *= gain.value
        return color
    """,
}


def define(idiom):
    earlier, _, body = textwrap.dedent(idiom).rpartition("---")
    body = textwrap.indent(f"hit = scene.intersect(ray){body}", "    ")
    names = {"__name__": "__main__"}
    exec(f"{PRELUDE}{earlier}\ndef tracer(scene, ray, rng, depth=0):\n{body}", names)
    return names["tracer"]


@pytest.mark.parametrize("name", IDIOMS)
def test_idiom_compiles_and_agrees_with_python(name):
    scene, tracer, notices = load_scene("three_spheres"), define(IDIOMS[name]), []
    compiled = Film(scene, tracer, 12, 9, notify=notices.append)
    interpreted = Film(scene, tracer, 12, 9, interpret=True)
    compiled.add(2)
    interpreted.add(2)
    assert compiled.compiled, notices
    assert np.isfinite(interpreted.total).all()
    np.testing.assert_allclose(compiled.total, interpreted.total, rtol=1e-7, atol=1e-7)
