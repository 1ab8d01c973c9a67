"""An rtedu scene as Mitsuba 3 sees it, for the tests and the benchmarks.

Mitsuba lacks glTF's material. Its `principled` one stands in, so a model looks a little different.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import mitsuba
import numpy as np

from rtedu import (
    Material,
    Mesh,
    MetallicRoughness,
    Model,
    PointLight,
    Quad,
    Sphere,
    Transmissive,
    cross,
    length,
    normalize,
)

mitsuba.set_variant("scalar_rgb")


def _rgb(color):
    return {"type": "rgb", "value": list(color)}


def _mapped(shape, key, factor):
    """`factor`, a number or a colour, times the shape's picture for `key` if it has one."""
    picture = getattr(shape._maps, key) if shape._maps else key == "color" and shape.texture
    if not picture:
        return _rgb(factor) if np.ndim(factor) else factor
    tiling = np.array(shape._maps.tiling if shape._maps else (1, 1))
    if hasattr(picture, "pixels"):
        pixels = picture.pixels
    else:
        pixels, tiling = picture.image.levels[..., picture.channels], tiling * picture.tiling
        pixels = pixels if picture.values is None else picture.values[pixels]
    pixels = (pixels if np.ndim(factor) else pixels[..., :1]) * np.array(factor, np.float32)
    # Mitsuba's v runs down the picture, and only its OBJ reader makes up for that.
    pixels = np.ascontiguousarray(pixels[::-1] if isinstance(shape, Quad) else pixels)
    to_uv = mitsuba.ScalarTransform3f().scale(tiling.tolist())
    return {"type": "bitmap", "bitmap": mitsuba.Bitmap(pixels), "raw": True, "to_uv": to_uv}


def _color(shape):
    return _mapped(shape, "color", shape.color)


def _principled(shape):
    material, maps = shape.material, shape._maps
    bsdf = {"type": "principled", "base_color": _color(shape)}
    bsdf |= {key: _mapped(shape, key, getattr(material, key)) for key in ("metallic", "roughness")}
    if isinstance(material, Transmissive):
        bsdf |= {"eta": material.ior, "spec_trans": material.transmission}
    else:
        bsdf["specular"] = material.specular * ((material.ior - 1) / (material.ior + 1)) ** 2 / 0.08
    if maps.normal:
        bsdf = {"type": "normalmap", "normalmap": _mapped(shape, "normal", (1, 1, 1)), "bsdf": bsdf}
    if not isinstance(material, Transmissive):
        bsdf = {"type": "twosided", "bsdf": bsdf}
    if shape._has_holes:
        return {"type": "mask", "opacity": _mapped(shape, "alpha", maps.opacity), "bsdf": bsdf}
    return bsdf


def _bsdf(shape):
    if isinstance(shape.material, MetallicRoughness | Transmissive):
        return _principled(shape)
    if shape.material == Material.GLASS:
        rough = {"type": "roughdielectric", "distribution": "ggx", "alpha": shape.roughness}
        return {
            **(rough if shape.roughness else {"type": "dielectric"}),
            "int_ior": shape.ior,
            "ext_ior": 1.0,
            "specular_reflectance": _rgb(shape.color),
            "specular_transmittance": _rgb(shape.color * shape.transparency),
        }
    bsdf = {"type": "diffuse", "reflectance": _color(shape)}
    if shape.material == Material.MIRROR:
        bsdf = {"type": "conductor", "material": "none", "specular_reflectance": _color(shape)}
        if shape.roughness:
            bsdf |= {"type": "roughconductor", "distribution": "ggx", "alpha": shape.roughness}
    return bsdf if isinstance(shape, Sphere) else {"type": "twosided", "bsdf": bsdf}


def _geometry(shape, scratch, above):
    if isinstance(shape, Sphere):
        return {"type": "sphere", "center": list(shape.center), "radius": shape.radius}
    if isinstance(shape, Quad):
        columns = shape.u / 2, shape.v / 2, normalize(cross(shape.u, shape.v)), shape.center
        matrix = np.vstack([np.transpose(columns), [0, 0, 0, 1]])
        return {"type": "rectangle", "to_world": mitsuba.ScalarTransform4f(matrix.tolist())}
    assert isinstance(shape, Mesh)
    path = shape.triangles.path
    if path is None or path.suffix != ".obj":
        shape.triangles.save(path := scratch)
    place = mitsuba.ScalarTransform4f((above @ shape.transform.array()).tolist())
    flat = not shape.smooth
    return {"type": "obj", "filename": str(path), "face_normals": flat, "to_world": place}


def _placed(shapes):
    """Each shape, and each mesh of a model, with the matrix that moves it further."""
    for shape in shapes:
        if isinstance(shape, Model):
            for each in shape.file.instances:
                yield each.shape, shape.transform.array() @ each.transform.array()
        else:
            yield shape, np.eye(4)


def _shape(shape, scratch, above):
    if type(shape) is PointLight:
        return {"type": "point", "position": [*shape.position], "intensity": _rgb(shape.intensity)}
    made = _geometry(shape, scratch, above)
    if shape.material == Material.FOG:
        fog = {"type": "homogeneous", "sigma_t": shape.density, "albedo": _rgb(shape.color)}
        return made | {"bsdf": {"type": "null"}, "interior": fog}
    if max(shape.emission) > 0:
        made["emitter"] = {"type": "area", "radiance": _mapped(shape, "emission", shape.emission)}
    return made | {"bsdf": _bsdf(shape)}


def _environment(environment):
    """Mitsuba's first and last rows lie on the poles, so it gets a row at every half texel."""
    pixels = environment.image.pixels
    doubled = np.pad(pixels.repeat(2, axis=0), ((1, 1), (0, 0), (0, 0)), mode="edge")
    return {
        "type": "envmap",
        "bitmap": mitsuba.Bitmap((doubled[1:] + doubled[:-1]) / 2),
        "scale": environment.strength,
        "to_world": mitsuba.ScalarTransform4f().rotate([0, 1, 0], 180 + environment.rotate),
    }


def load(scene, width, height, sampler="independent"):
    camera = scene.camera
    sensor = {
        "type": "perspective",
        "fov": camera.fov,
        "fov_axis": "y",
        "sampler": {"type": sampler},
        "to_world": mitsuba.ScalarTransform4f().look_at(
            list(camera.position), list(camera.look_at), list(camera.up)
        ),
        "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
    }
    if camera.aperture:
        focus = camera.focus or length(camera.look_at - camera.position)
        sensor |= {"type": "thinlens", "aperture_radius": camera.aperture, "focus_distance": focus}
    integrator = {"type": "path" if scene.fog is None else "volpath", "max_depth": 101}
    description = {"type": "scene", "integrator": integrator, "sensor": sensor}
    if scene.environment is not None:
        description["sky"] = _environment(scene.environment)
    elif max(scene.sky) > 0:
        description["sky"] = {"type": "constant", "radiance": _rgb(scene.sky)}
    with TemporaryDirectory() as folder:
        for index, (shape, above) in enumerate(_placed(scene.shapes)):
            description[f"shape{index}"] = _shape(shape, Path(folder, f"{index}.obj"), above)
        return mitsuba.load_dict(description)


def render(loaded, samples, seed=0):
    return np.array(mitsuba.render(loaded, spp=samples, seed=seed), dtype=float)
