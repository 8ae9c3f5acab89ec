"""A tiny wardrobe whose names Godot rewrites, and whose clips can be read off a skeleton.

Each clip slides every bone along X at a metre a second, from the clip's own start in CLIPS. So a
bone's X tells which clip is playing, and where in it.
"""

import base64
import json
import struct
from pathlib import Path
from typing import Any

BONES = {"Hips": [1, 2], "Leg.L": [], "Spine.01": [3, 4], "Head": [], "rig:Hand.R": []}
CLIPS = {"Idle_Loop": 0, "Walk_Loop": 10, "Rig|Cut.A": 20, "Run-cycle": 30}
CLIP_SECONDS = 2
MESHES = {"Base.eyes": "fixed_eye", "Head": "skin.001", "Hair:Long": "Torso",
          "Ranger_body": "cloth", "Ranger_body_1": "cloth", "Feet": "cloth"}


class Gltf:
    def __init__(self) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}, "scene": 0}

    def add(self, kind: str, **fields: Any) -> int:
        self.json.setdefault(kind, []).append(fields)
        return len(self.json[kind]) - 1

    def numbers(self, shape: str, rows: list[list[float]], as_bytes: bool = False) -> int:
        flat = [number for row in rows for number in row]
        data = struct.pack(f"<{len(flat)}{'B' if as_bytes else 'f'}", *flat)
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        buffer = self.add("buffers", uri=uri, byteLength=len(data))
        view = self.add("bufferViews", buffer=buffer, byteLength=len(data))
        return self.add("accessors", bufferView=view, type=shape, count=len(rows),
                        componentType=5121 if as_bytes else 5126,
                        min=[*map(min, zip(*rows))], max=[*map(max, zip(*rows))])

    def triangle(self, material: str, skinned: bool) -> int:
        attributes = {"POSITION": self.numbers("VEC3", [[0, 0, 0], [1, 0, 0], [0, 1, 0]]),
                      "NORMAL": self.numbers("VEC3", [[0, 0, 1]] * 3)}
        if skinned:
            attributes["JOINTS_0"] = self.numbers("VEC4", [[0, 0, 0, 0]] * 3, as_bytes=True)
            attributes["WEIGHTS_0"] = self.numbers("VEC4", [[1, 0, 0, 0]] * 3)
        white = self.add("materials", name=material, pbrMetallicRoughness={})
        return self.add("meshes", primitives=[{"attributes": attributes, "material": white}])

    def write(self, path: Path, roots: list[int]) -> None:
        self.add("scenes", nodes=roots)
        path.write_text(json.dumps(self.json))


def write_body(path: Path) -> None:
    gltf = Gltf()
    bones = [gltf.add("nodes", name=name, **({"children": children} if children else {}))
             for name, children in BONES.items()]
    skin = gltf.add("skins", joints=bones)
    meshes = [gltf.add("nodes", name=name, skin=skin, mesh=gltf.triangle(material, True))
              for name, material in MESHES.items()]
    for name, start in CLIPS.items():
        sampler = {"input": gltf.numbers("SCALAR", [[0], [CLIP_SECONDS]]),
                   "output": gltf.numbers("VEC3", [[start, 0, 0], [start + CLIP_SECONDS, 0, 0]])}
        gltf.add("animations", name=name, samplers=[sampler], channels=[
            {"sampler": 0, "target": {"node": bone, "path": "translation"}} for bone in bones])
    quarter_turn_about_x = [0.5 ** 0.5, 0, 0, 0.5 ** 0.5]
    gltf.write(path, [gltf.add("nodes", name="Armature", children=[bones[0], *meshes],
                               rotation=quarter_turn_about_x)])


def write_pieces(path: Path) -> None:
    gltf = Gltf()
    blade = gltf.add("nodes", name="Blade", mesh=gltf.triangle("steel", False),
                     translation=[0, 1, 0])
    gltf.write(path, [gltf.add("nodes", name="Axe.Big", children=[blade], translation=[5, 0, 0])])


def write(folder: Path) -> None:
    folder.mkdir()
    write_body(folder / "body.gltf")
    write_pieces(folder / "pieces.gltf")
    body = {"models": [{"when": {"skin": "none"}, "file": "absent.glb"}, {"file": "body.gltf"}],
            "head": ["Spine.01", "Head"], "upper": "Spine.01", "stoop": "Spine.01",
            "postures": {"stooped": 25}, "tints": {"skin": {"tan": "#c08040"}}}
    (folder / "wardrobe.json").write_text(
        json.dumps({"bodies": {"doll": body}, "pieces": ["pieces.gltf"]}))
