"""Meshcapade's .mcs: a glTF scene whose buffers hold a .smpl file for each person."""

import base64
import codecs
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
from ..motion.transforms import make_transforms
from . import meshcapade
from .body_model import BodyModel
from .cameras import make_intrinsics, read_intrinsics, read_optional
from .captures import RawCapture
from .containers.archive import Archive, ByteBudget, refuse_damage
from .containers.fields import is_bounded, read_shape
from .containers.text_files import check_json_size
from .file_format import CaptureFile, Format
from .gaps import read_frame_numbers

_PICTURE_HEIGHT = 1080
"""Pixels, assumed. glTF stores a camera's field of view and aspect ratio, but no resolution."""
_GLTF_FLOAT = 5126
_MOST_CAMERAS = 16


class _Gltf:
    """A glTF document with embedded buffers. Everything that is read from them is charged to one `budget`."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data, self.budget = data, ByteBudget()
        self._get_buffer = cache(self._decode_buffer)

    def read_view(self, index: int) -> bytes:
        view = self.data["bufferViews"][index]
        start = view.get("byteOffset", 0)
        self.budget.spend(view["byteLength"])
        return self._get_buffer(view["buffer"])[start : start + view["byteLength"]]

    def read_keys(self, node: int, channel: str, default: list[float]) -> np.ndarray:
        """(keys, len(default)) the values of a node's animated channel, or `default` as the only key."""
        for animation in self.data.get("animations", []):
            for entry in animation["channels"]:
                if (entry["target"].get("node"), entry["target"]["path"]) == (node, channel):
                    accessor = self.data["accessors"][animation["samplers"][entry["sampler"]]["output"]]
                    if accessor["componentType"] != _GLTF_FLOAT:
                        raise SurefootError("The camera's keys are compressed.")
                    content, offset = self.read_view(accessor["bufferView"]), accessor.get("byteOffset", 0)
                    check_frame_count(accessor["count"])
                    values = np.frombuffer(content, "<f4", accessor["count"] * len(default), offset)
                    return values.reshape(-1, len(default)).astype(float)
        return np.array([default], float)

    def _decode_buffer(self, index: int) -> bytes:
        scheme, _, content = self.data["buffers"][index]["uri"].partition(",")
        if not scheme.startswith("data:"):
            raise SurefootError("It keeps its data in other files. Export it as one .mcs file.")
        return base64.b64decode(content)


def recognises(file: CaptureFile) -> bool:
    """Claim every JSON object: the keys that identify a scene may lie megabytes into the file."""
    return file.head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


@refuse_damage()
def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    scene = _Gltf(json.loads(check_json_size(file.read_bytes(), "Export only its people and camera.")))
    if "scenes" not in scene.data:
        raise SurefootError("It is JSON of a kind that Surefoot does not read. Export it as BVH or TRC.")
    description = scene.data["scenes"][0].get("extensions", {}).get("MC_scene_description")
    if not description:
        raise SurefootError("It is a glTF scene with no SMPL bodies. Import it with Blender's glTF importer.")
    bodies = description["smpl_bodies"]
    check_people(len(bodies))
    archives = [Archive(io.BytesIO(scene.read_view(body["bufferView"])), scene.budget) for body in bodies]
    check_frames_in_all(read_shape(archive, "bodyPose")[0] for archive in archives)
    camera, notes = None, list[str]()
    with read_optional("camera", notes), refuse_damage():
        camera = _read_camera(scene)
    return [
        _read_person(archive, body, camera, model).with_notes(*notes)
        for archive, body in zip(archives, bodies, strict=True)
    ]


def _read_person(archive: Archive, body: dict[str, Any], camera: Footage | None, model: BodyModel | None) -> RawCapture:
    """Only the start of `frame_presence` is used, because files disagree on whether its end is inclusive."""
    raw = meshcapade.read_person(archive, model)
    start = {"frame_presence": body.get("frame_presence", [0])[:1]}
    first = int(read_frame_numbers(start, "frame_presence", 1)[0])
    footage = camera and camera[np.minimum(first + np.arange(len(raw.motion)), len(camera.world_to_camera) - 1)]
    return replace(raw, motion=replace(raw.motion, footage=footage), first_frame=first)


def _read_camera(scene: _Gltf) -> Footage | None:
    """Read the first camera that is not the placeholder which exporters leave at the origin. It has a key a frame."""
    cameras = ((index, node) for index, node in enumerate(scene.data.get("nodes", [])) if "camera" in node)
    for index, node in islice(cameras, _MOST_CAMERAS):
        positions = scene.read_keys(index, "translation", node.get("translation", [0, 0, 0]))
        quaternions = scene.read_keys(index, "rotation", node.get("rotation", [0, 0, 0, 1]))
        if not positions.any() and not quaternions[:, :3].any():
            continue
        frames = np.arange(max(len(positions), len(quaternions)))
        positions, quaternions = (keys[np.minimum(frames, len(keys) - 1)] for keys in (positions, quaternions))
        if not (is_bounded(positions).all() and np.allclose(np.linalg.norm(quaternions, axis=1), 1, atol=0.01)):
            raise SurefootError("The camera's keys are not places and rotations.")
        # glTF stores quaternions as x, y, z, w, and its camera looks along -z with y up.
        rotations = transpose(quaternion_to_matrix(np.roll(quaternions, 1, axis=1)) * [1, -1, -1])
        lens, half = scene.data["cameras"][node["camera"]]["perspective"], _PICTURE_HEIGHT / 2
        matrix = make_intrinsics(half / np.tan(lens["yfov"] / 2), half * lens.get("aspectRatio", 16 / 9), half)
        world_to_camera = make_transforms(rotations, -rotate(rotations, positions))
        return Footage(read_intrinsics({"camera": matrix}, "camera"), world_to_camera)
    return None


FORMAT = Format("Meshcapade scene", ".mcs", recognises, read)
