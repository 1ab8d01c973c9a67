"""Lesson 20: write the desk as a GLB file, with a camera and a lamp."""

from pathlib import Path
from typing import Any

import trimesh

from rtedu import Mesh, Part
from rtedu.engine.writing import write_whole
from rtedu.figures.desk_lamp import desk
from rtedu.transform import placement

LIGHTS, STRENGTH = "KHR_lights_punctual", "KHR_materials_emissive_strength"
CAMERA = {"type": "perspective", "perspective": {"yfov": 0.42, "znear": 0.1}}
CEILING_LIGHT = {"type": "point", "color": [0.85, 0.9, 1], "intensity": 40_000}  # in candelas


def save_desk(path: Path) -> None:
    scene, meshes = trimesh.Scene(base_frame="scene"), list[Mesh]()

    def add(part: Part, parent: str) -> None:
        keys = {}
        if part.shape is not None:
            if part.shape not in meshes:
                scene.geometry[str(len(meshes))] = _geometry(part.shape)
                meshes.append(part.shape)
            keys["geometry"] = str(meshes.index(part.shape))
        scene.graph.update(part.name, parent, matrix=part.matrix, **keys)
        for child in part.children:
            add(child, part.name)

    def finish(tree: dict[str, Any]) -> None:
        tree["materials"] = [_material(mesh) for mesh in meshes]
        for mesh in tree["meshes"]:
            mesh["primitives"][0]["material"] = int(mesh["name"])
        nodes = {node["name"]: node for node in tree["nodes"]}
        nodes["camera"]["camera"] = 0
        nodes["ceiling light"]["extensions"] = {LIGHTS: {"light": 0}}
        tree["cameras"], tree["extensionsUsed"] = [CAMERA], [LIGHTS, STRENGTH]
        tree["extensions"] = {LIGHTS: {"lights": [CEILING_LIGHT]}}

    add(desk(), "scene")
    add(Part("camera", matrix=placement(1, (-14, 0, 0), (0.1, 2.1, 5.6))), "scene")
    add(Part("ceiling light", matrix=placement(1, (0, 0, 0), (-2, 4, 4))), "scene")
    write_whole(path, trimesh.exchange.gltf.export_glb(scene, tree_postprocessor=finish))


def _geometry(mesh: Mesh) -> trimesh.Trimesh:
    """A glTF mesh is smooth if it has normals at its vertices, and flat if it has none."""
    flat = trimesh.Trimesh(mesh.triangles.vertices, mesh.triangles.faces)
    if not mesh.smooth:
        return flat
    return trimesh.Trimesh(flat.vertices, flat.faces, vertex_normals=flat.vertex_normals)


def _material(mesh: Mesh) -> dict[str, Any]:
    surface = {
        "baseColorFactor": [*mesh.color, 1],
        "metallicFactor": getattr(mesh.material, "metallic", 0),
        "roughnessFactor": getattr(mesh.material, "roughness", 1),
    }
    material: dict[str, Any] = {"pbrMetallicRoughness": surface}
    if strength := max(mesh.emission):
        material["emissiveFactor"] = list(mesh.emission / strength)
        material["extensions"] = {STRENGTH: {"emissiveStrength": strength}}
    return material
