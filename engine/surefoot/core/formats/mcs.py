"""Meshcapade's .mcs: a glTF scene whose buffers hold a .smpl for each person."""

import base64
import io
import json
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.footage import Footage
from ..motion.limits import check_frame_count, check_frames_in_all, check_people
from ..motion.rotations import quaternion_to_matrix, rotate, transpose
from . import meshcapade
from .body_model import BodyModel
from .cameras import make_intrinsics, read_intrinsics, read_optional, rigid_matrices
from .captures import RawCapture
from .containers.archive import Archive, ByteBudget, refuse_damage
from .containers.fields import LARGEST_VALUE, read_shape
from .containers.text_files import check_json_size
from .gaps import read_frame_numbers

_PICTURE_HEIGHT = 1080
"""Pixels. glTF gives a lens its angle and shape, but no resolution."""
_FLOAT = 5126
_MOST_CAMERAS = 16


def read(content: bytes, model: BodyModel | None) -> list[RawCapture]:
    with refuse_damage():
        scene = _Gltf(json.loads(check_json_size(content, "Export only its people and camera.")))
        description = scene.data["scenes"][0].get("extensions", {}).get("MC_scene_description")
        if not description:
            raise SurefootError("It is a glTF scene with no SMPL bodies. Import it with Blender's glTF importer.")
        bodies, allowance = description["smpl_bodies"], ByteBudget()
        check_people(len(bodies))
        archives = [Archive(io.BytesIO(scene.view(body["bufferView"], allowance)), None, allowance) for body in bodies]
        check_frames_in_all(read_shape(archive, "bodyPose")[0] for archive in archives)
        camera, notes = None, list[str]()
        with read_optional("camera", notes), refuse_damage():
            camera = _camera(scene, allowance)
        return [_person(*each, camera, model).with_notes(*notes) for each in zip(archives, bodies, strict=True)]


def _person(archive: Archive, body: dict[str, Any], camera: Footage | None, model: BodyModel | None) -> RawCapture:
    """Only the start of its presence is used: files disagree on whether the end is included."""
    track = meshcapade.read(archive, model)
    start = {"frame_presence": body.get("frame_presence", [0])[:1]}
    first = int(read_frame_numbers(start, "frame_presence", 1)[0])
    footage = camera and camera[np.minimum(first + np.arange(len(track.motion)), len(camera.world_to_camera) - 1)]
    return replace(track, motion=replace(track.motion, footage=footage), first_frame=first)


def _camera(scene: "_Gltf", allowance: ByteBudget) -> Footage | None:
    """None for the stand-in that exporters leave at the origin. A camera's keys are one to a frame."""
    cameras = ((index, node) for index, node in enumerate(scene.data.get("nodes", [])) if "camera" in node)
    for index, node in islice(cameras, _MOST_CAMERAS):
        places = scene.keys(index, "translation", node.get("translation", [0, 0, 0]), allowance)
        turns = scene.keys(index, "rotation", node.get("rotation", [0, 0, 0, 1]), allowance)
        if not places.any() and not turns[:, :3].any():
            continue
        frames = np.arange(max(len(places), len(turns)))
        places, turns = (keys[np.minimum(frames, len(keys) - 1)] for keys in (places, turns))
        if not ((abs(places) < LARGEST_VALUE).all() and np.allclose(np.linalg.norm(turns, axis=1), 1, atol=0.01)):
            raise SurefootError("The camera's keys are not places and rotations.")
        # glTF's camera looks along -z with y up.
        rotations = transpose(quaternion_to_matrix(np.roll(turns, 1, axis=1)) * [1, -1, -1])
        lens, half = scene.data["cameras"][node["camera"]]["perspective"], _PICTURE_HEIGHT / 2
        matrix = make_intrinsics(half / np.tan(lens["yfov"] / 2), half * lens.get("aspectRatio", 16 / 9), half)
        return Footage(
            read_intrinsics({"camera": matrix}, "camera"), rigid_matrices(rotations, -rotate(rotations, places))
        )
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

    def view(self, index: int, allowance: ByteBudget) -> bytes:
        view = self.data["bufferViews"][index]
        start = view.get("byteOffset", 0)
        allowance.spend(view["byteLength"])
        return self._buffer(view["buffer"])[start : start + view["byteLength"]]

    def keys(self, node: int, channel: str, still: list[float], allowance: ByteBudget) -> np.ndarray:
        """(keys, len(still)) of a node's animated channel, or `still` alone."""
        for animation in self.data.get("animations", []):
            for entry in animation["channels"]:
                if (entry["target"].get("node"), entry["target"]["path"]) == (node, channel):
                    accessor = self.data["accessors"][animation["samplers"][entry["sampler"]]["output"]]
                    if accessor["componentType"] != _FLOAT:
                        raise SurefootError("The camera's keys are compressed.")
                    content, offset = self.view(accessor["bufferView"], allowance), accessor.get("byteOffset", 0)
                    check_frame_count(accessor["count"])
                    values = np.frombuffer(content, "<f4", accessor["count"] * len(still), offset)
                    return values.reshape(-1, len(still)).astype(float)
        return np.array([still], float)
