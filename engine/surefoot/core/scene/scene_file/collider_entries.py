"""A scene file's colliders: their shapes and their keyed motion."""

from pathlib import Path
from typing import Any

import numpy as np

from ... import checks
from ...errors import SurefootError
from ...formats.containers.text_files import read_limited
from ...motion.limits import MOST_FRAMES
from ...motion.resampling import sample_linearly
from ...motion.rotations import Y_UP_TO_Z_UP, rotate, rotvec_to_matrix
from ..colliders import Collider, make_box_mesh
from ..description import Scene
from ..limits import FARTHEST, check_triangle_count
from .entries import FEWER_FACES, MOST_BYTES, JsonObject

MOST_KEYS = 10_000
MOST_DEGREES = 1e6
SECONDS_PAST_CLIP = 60
"""A collider follows its keys for this long after the clips end, which is longer than any response."""
_SHAPE_FIELDS = {"box": ("box",), "vertices": ("vertices", "faces"), "mesh": ("mesh", "up")}


def read_collider(entry: JsonObject, cast: Scene) -> Collider:
    shape = entry.require_one_of(*_SHAPE_FIELDS)
    entry.allow(*_SHAPE_FIELDS[shape], "position", "rotation_degrees", "keys", "ease", "friction", "name")
    if shape == "box":
        size = checks.require_vector("box", entry.get("box"), 3, FARTHEST, "metres")
        if min(size) <= 0:
            raise SurefootError(f"box is {checks.abbreviate(entry.get('box'))}. Give three sizes above zero.")
        vertices, triangles = make_box_mesh(size)
    elif shape == "vertices":
        entry.require("faces")
        vertices, triangles = _triangulate(entry.get("vertices"), entry.get("faces"))
    else:
        up = entry.get("up", "y")
        if up not in ("y", "z"):
            raise SurefootError(f'up is {checks.abbreviate(up)}. Give "y" or "z".')
        vertices, triangles = entry.read_file("mesh", lambda path: _read_obj(path, entry.files))
        vertices = rotate(Y_UP_TO_Z_UP, vertices) if up == "y" else vertices
    transforms = _read_transforms(entry, cast.frame_count + round(SECONDS_PAST_CLIP * cast.fps))
    return Collider(vertices, triangles, transforms, **entry.get_given("friction", "name"))


def _triangulate(vertices: Any, faces: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each face becomes a fan of triangles."""
    for name, rows in (("vertices", vertices), ("faces", faces)):
        if not isinstance(rows, list) or not rows:
            raise SurefootError(f"{name} is {checks.abbreviate(rows)}. Give a list of them.")
    check_triangle_count(sum(len(face) - 2 for face in faces if isinstance(face, list)), "faces")
    triangles = []
    for index, face in enumerate(faces):
        if not isinstance(face, list) or len(face) < 3:
            raise SurefootError(f"faces[{index}] is {checks.abbreviate(face)}. Give three or more vertex numbers.")
        corners = [
            checks.require_whole_number(f"faces[{index}]'s vertex", corner, 0, len(vertices) - 1) for corner in face
        ]
        triangles += [(corners[0], *corners[second : second + 2]) for second in range(1, len(corners) - 1)]
    used, renumbered = np.unique(triangles, return_inverse=True)
    points = [checks.require_vector(f"vertices[{index}]", vertices[index], 3, FARTHEST, "metres") for index in used]
    return np.array(points), renumbered.reshape(-1, 3)


def _read_obj(path: Path, files: list[Path]) -> tuple[np.ndarray, np.ndarray]:
    if path.suffix.lower() != ".obj":
        raise SurefootError(f"{path.name} is no .obj file. Export the mesh as Wavefront OBJ.")
    if sum(file.stat().st_size for file in files if file.suffix.lower() == ".obj" and file.is_file()) > MOST_BYTES:
        raise SurefootError(f"With {path.name}, the meshes are over {MOST_BYTES >> 20} MB. {FEWER_FACES}")
    content = read_limited(path, MOST_BYTES, FEWER_FACES)
    check_triangle_count(content.count(b"\nf "), path.name)
    vertices: list[list[float]] = []
    faces = []
    for number, line in enumerate(content.decode("utf-8-sig", "replace").splitlines(), start=1):
        kind, *values = line.partition("#")[0].split() or [""]
        try:
            if kind == "v":
                vertices.append([float(value) for value in values[:3]])
            elif kind == "f":  # counted from 1, or back from the latest vertex
                corners = [int(value.partition("/")[0]) for value in values]
                faces.append([corner + len(vertices) if corner < 0 else corner - 1 for corner in corners])
        except ValueError as error:
            raise SurefootError(
                f"line {number} of {path.name} is {checks.abbreviate(line)}. Export it again."
            ) from error
    if not faces:
        raise SurefootError(f"{path.name} has no faces. Export a mesh that has some.")
    return _triangulate(vertices, faces)


def _read_transforms(entry: JsonObject, most_frames: int) -> np.ndarray:
    """(T, 4, 4). A key that leaves out the position or the rotation keeps the one before."""
    frames: list[int] = []
    poses = [_read_pose(entry, np.zeros(6))]

    def add_key(key: JsonObject) -> None:
        key.allow("frame", "position", "rotation_degrees")
        key.require("frame")
        frames.append(
            checks.require_whole_number("frame", key.get("frame"), frames[-1] + 1 if frames else 0, MOST_FRAMES)
        )
        poses.append(_read_pose(key, poses[-1]))

    entry.read_each("keys", MOST_KEYS, add_key)
    keys = np.array(poses[1:] or poses)
    place = np.interp(np.arange(min(max(frames, default=0) + 1, most_frames)), frames or [0], np.arange(len(keys)))
    if checks.require_bool("ease", entry.get("ease", False)):
        share = place % 1
        place += share**2 * (3 - 2 * share) - share
    sampled = sample_linearly(keys, place)
    about_x, about_y, about_z = rotvec_to_matrix(np.radians(sampled[:, 3:]).T[..., None] * np.eye(3)[:, None])
    transforms = np.tile(np.eye(4), (len(sampled), 1, 1))
    transforms[:, :3, :3], transforms[:, :3, 3] = about_z @ about_y @ about_x, sampled[:, :3]
    return transforms


def _read_pose(entry: JsonObject, before: np.ndarray) -> np.ndarray:
    """(6,) a position, then Euler angles in degrees."""
    position = checks.require_vector("position", entry.get("position", before[:3]), 3, FARTHEST, "metres")
    angles = checks.require_vector(
        "rotation_degrees", entry.get("rotation_degrees", before[3:]), 3, MOST_DEGREES, "degrees"
    )
    return np.array(position + angles)
