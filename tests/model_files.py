"""Small glTF files for the tests, written from the specification."""

import base64
import io
import json
import struct

import numpy as np
import PIL.Image

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], np.float32)  # it faces +z
UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32)  # glTF's v runs down
FACES = np.array([0, 1, 2, 0, 2, 3], np.uint16)
_TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125}


def png(pixels):
    file = io.BytesIO()
    PIL.Image.fromarray(np.array(pixels, np.uint8)).save(file, "png")
    return file.getvalue()


class Document:
    def __init__(self):
        self.contents, self.binary = {"asset": {"version": "2.0"}}, b""

    def add(self, kind, item):
        self.contents.setdefault(kind, []).append(item)
        return len(self.contents[kind]) - 1

    def view(self, data, **keys):
        place = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + b"\0" * (-len(data) % 4)
        return self.add("bufferViews", place | keys)

    def accessor(self, table, **keys):
        table = np.asarray(table, getattr(table, "dtype", np.float32))
        width = table.size // len(table)
        described = {
            "bufferView": self.view(table.tobytes()),
            "componentType": _TYPES.get(table.dtype.name, 5126),
            "count": len(table),
            "type": {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}"),
        }
        return self.add("accessors", described | keys)

    def texture(self, pixels, sampler=None, **keys):
        """A picture, or the URI of one."""
        is_uri = isinstance(pixels, str)
        image = {"uri": pixels} if is_uri else {"bufferView": self.view(png(pixels))}
        texture = {"source": self.add("images", image)}
        if sampler:
            texture["sampler"] = self.add("samplers", sampler)
        return {"index": self.add("textures", texture)} | keys

    def square(self, material=None, primitive=(), attributes=(), **node):
        """Adds a node with a mesh of its own, and gives the mesh's number."""
        tables = {"POSITION": self.accessor(SQUARE), "TEXCOORD_0": self.accessor(UVS)}
        made = {"attributes": tables | dict(attributes), "indices": self.accessor(FACES)}
        if material is not None:
            made["material"] = self.add("materials", material)
        mesh = self.add("meshes", {"primitives": [made | dict(primitive)]})
        self.add("nodes", {"mesh": mesh} | node)
        return mesh

    def glb(self):
        text = json.dumps(self.contents | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def gltf(self, uri=None):
        uri = (
            uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        )
        buffers = [{"byteLength": len(self.binary), "uri": uri}]
        return json.dumps(self.contents | {"buffers": buffers}).encode()

    def save(self, path):
        path.write_bytes(self.glb() if path.suffix == ".glb" else self.gltf())
        return path


def draco_square(document):
    import DracoPy

    data = DracoPy.encode(SQUARE, FACES.reshape(-1, 3), tex_coord=UVS.astype(float))
    ids = {each["attribute_type"]: each["unique_id"] for each in DracoPy.decode(data).attributes}
    attributes = {"POSITION": ids[0], "TEXCOORD_0": ids[3]}
    packed = {"bufferView": document.view(data), "attributes": attributes}
    document.square(primitive={"extensions": {"KHR_draco_mesh_compression": packed}})
    for accessor in document.contents["accessors"][-3:]:
        del accessor["bufferView"]


def rich():
    """A file with some of nearly everything that is read."""
    made = Document()
    moved = {"KHR_texture_transform": {"offset": [0.1, 0], "scale": [2, 2], "rotation": 0.3}}
    color = made.texture([[(255, 0, 0, 255), (0, 255, 0, 0)]], {"wrapS": 33648}, extensions=moved)
    data = made.texture([[(128, 128, 255)]])
    leaf = {
        "name": "leaf",
        "alphaMode": "MASK",
        "doubleSided": True,
        "emissiveFactor": [1, 1, 1],
        "emissiveTexture": color,
        "normalTexture": data,
        "pbrMetallicRoughness": {"baseColorTexture": color, "metallicRoughnessTexture": data},
    }
    tables = {
        "COLOR_0": [(1, 0.5, 1, 1)] * 4,
        "NORMAL": [(0, 0, 1)] * 4,
        "TANGENT": [(1, 0, 0, 1)] * 4,
    }
    attributes = {name: made.accessor(table) for name, table in tables.items()}
    made.square(leaf, attributes=attributes, name="leaf", children=[1], rotation=[0, 0, 0, 1])
    glass = {
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2},
        "KHR_materials_ior": {"ior": 1.3},
    }
    morph = {"targets": [{"POSITION": made.accessor(SQUARE)}]}
    made.square(
        {"extensions": glass, "pbrMetallicRoughness": {"metallicFactor": 0}},
        morph,
        translation=[2, 0, 0],
        weights=[0.5],
    )
    joints = {"JOINTS_0": np.zeros((4, 4), np.uint8), "WEIGHTS_0": [(1, 0, 0, 0)] * 4}
    skin = made.add("skins", {"joints": [3], "inverseBindMatrices": made.accessor([np.eye(4)])})
    made.square(attributes={name: made.accessor(each) for name, each in joints.items()}, skin=skin)
    lamp = {"KHR_lights_punctual": {"light": 0}}
    made.add("nodes", {"camera": 0, "translation": [0, 0, 5], "extensions": lamp})
    made.add("cameras", {"type": "perspective", "perspective": {"yfov": 0.5}})
    spot = {"type": "spot", "intensity": 683, "spot": {"outerConeAngle": 0.7}}
    made.contents["extensions"] = {"KHR_lights_punctual": {"lights": [spot]}}
    made.add("scenes", {"nodes": [0, 2, 3]})
    return made
