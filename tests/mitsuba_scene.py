"""An rtedu scene as Mitsuba 3 sees it, for the tests and the benchmarks."""

import mitsuba
import numpy as np

from rtedu import Material

mitsuba.set_variant("scalar_rgb")


def _rgb(color):
    return {"type": "rgb", "value": list(color)}


def _sphere(sphere):
    color = _rgb(sphere.color)
    bsdf = {
        Material.DIFFUSE: {"type": "diffuse", "reflectance": color},
        Material.MIRROR: {"type": "conductor", "material": "none", "specular_reflectance": color},
        Material.GLASS: {
            "type": "dielectric",
            "int_ior": sphere.ior,
            "ext_ior": 1.0,
            "specular_reflectance": color,
            "specular_transmittance": _rgb(sphere.color * sphere.transparency),
        },
    }[sphere.material]
    shape = {"type": "sphere", "center": list(sphere.center), "radius": sphere.radius, "bsdf": bsdf}
    if max(sphere.emission) > 0:
        shape["emitter"] = {"type": "area", "radiance": _rgb(sphere.emission)}
    return shape


def load(scene, width, height, sampler="independent"):
    camera = scene.camera
    description = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 101},
        "sensor": {
            "type": "perspective",
            "fov": camera.fov,
            "fov_axis": "y",
            "sampler": {"type": sampler},
            "to_world": mitsuba.ScalarTransform4f().look_at(
                list(camera.position), list(camera.look_at), list(camera.up)
            ),
            "film": {
                "type": "hdrfilm",
                "width": width,
                "height": height,
                "rfilter": {"type": "box"},
            },
        },
    }
    if max(scene.sky) > 0:
        description["sky"] = {"type": "constant", "radiance": _rgb(scene.sky)}
    description |= {f"sphere{i}": _sphere(sphere) for i, sphere in enumerate(scene.spheres)}
    return mitsuba.load_dict(description)


def render(loaded, samples, seed=0):
    return np.array(mitsuba.render(loaded, spp=samples, seed=seed), dtype=float)
