"""Meshcapade's .mcs: a glTF scene whose buffers hold a .smpl for each person."""

import base64
import io
import json
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.footage import Footage
from ..motion.rotations import quaternion_to_matrix, rotate, transposed
from . import meshcapade
from .archive import Archive, parsing
from .body_model import BodyModel
from .evidence import intrinsics, optional, pinhole, rigid_matrices
from .gaps import frame_numbers
from .track import Track, check_people

_PICTURE_HEIGHT = 1080
"""Pixels. glTF gives a lens its angle and shape, but no resolution."""
_FLOAT = 5126


def read(content: bytes, model: BodyModel | None) -> list[Track]:
    with parsing():
        scene = _Gltf(json.loads(content))
        description = scene.data["scenes"][0].get("extensions", {}).get("MC_scene_description")
        if not description:
            raise SurefootError("It is a glTF scene with no SMPL bodies. Import it with Blender's glTF importer.")
        check_people(len(description["smpl_bodies"]))
        return [_person(scene, body, model) for body in description["smpl_bodies"]]


def _person(scene: "_Gltf", body: dict[str, Any], model: BodyModel | None) -> Track:
    """Only the start of its presence is used: files disagree on whether the end is included."""
    track = meshcapade.read(Archive(io.BytesIO(scene.view(body["bufferView"]))), model)
    start = {"frame_presence": body.get("frame_presence", [0])[:1]}
    first, notes = int(frame_numbers(start, "frame_presence", 1)[0]), list[str]()
    with optional("camera", notes), parsing():
        footage = _camera(scene, first + np.arange(len(track.motion)))
        track = replace(track, motion=replace(track.motion, footage=footage))
    return replace(track, first_frame=first).noting(*notes)


def _camera(scene: "_Gltf", frames: np.ndarray) -> Footage | None:
    """None for the stand-in that exporters leave at the origin. A camera's keys are one to a frame."""
    for index, node in enumerate(scene.data.get("nodes", [])):
        if "camera" not in node:
            continue
        places = scene.keys(index, "translation", node.get("translation", [0, 0, 0]))
        turns = scene.keys(index, "rotation", node.get("rotation", [0, 0, 0, 1]))
        if not places.any() and not turns[:, :3].any():
            continue
        places, turns = (keys[np.minimum(frames, len(keys) - 1)] for keys in (places, turns))
        if not (np.isfinite(places).all() and np.allclose(np.linalg.norm(turns, axis=1), 1, atol=0.01)):
            raise SurefootError("The camera's keys are not places and rotations.")
        # glTF's camera looks along -z with y up.
        rotations = transposed(quaternion_to_matrix(np.roll(turns, 1, axis=1)) * [1, -1, -1])
        lens, half = scene.data["cameras"][node["camera"]]["perspective"], _PICTURE_HEIGHT / 2
        matrix = pinhole(half / np.tan(lens["yfov"] / 2), half * lens.get("aspectRatio", 16 / 9), half)
        return Footage(intrinsics({"camera": matrix}, "camera"), rigid_matrices(rotations, -rotate(rotations, places)))
    return None


class _Gltf:
    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self._buffer = cache(self._decoded)

    def _decoded(self, index: int) -> bytes:
        kind, _, content = self.data["buffers"][index]["uri"].partition(",")
        if not kind.startswith("data:"):
            raise SurefootError("It keeps its data in other files. Export it as one .mcs file.")
        return base64.b64decode(content)

    def view(self, index: int) -> bytes:
        view = self.data["bufferViews"][index]
        start = view.get("byteOffset", 0)
        return self._buffer(view["buffer"])[start : start + view["byteLength"]]

    def keys(self, node: int, channel: str, still: list[float]) -> np.ndarray:
        """(keys, len(still)) of a node's animated channel, or `still` alone."""
        for animation in self.data.get("animations", []):
            for entry in animation["channels"]:
                if (entry["target"].get("node"), entry["target"]["path"]) == (node, channel):
                    accessor = self.data["accessors"][animation["samplers"][entry["sampler"]]["output"]]
                    if accessor["componentType"] != _FLOAT:
                        raise SurefootError("The camera's keys are compressed.")
                    content, offset = self.view(accessor["bufferView"]), accessor.get("byteOffset", 0)
                    values = np.frombuffer(content, "<f4", accessor["count"] * len(still), offset)
                    return values.reshape(-1, len(still)).astype(float)
        return np.array([still], float)
