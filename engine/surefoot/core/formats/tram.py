"""TRAM's results: an hps/hps_track_K.npy for each person, in camera space, and the camera's path in camera.npy."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..files import is_file
from ..motion.footage import Footage
from ..motion.limits import check_frames_in_all, check_people
from ..motion.rotations import rotate, transpose
from . import cameras
from .body_model import SMPL, BodyModel
from .captures import Ambiguity, RawCapture
from .containers.archive import ByteBudget
from .containers.fields import read_array, read_matrices_as_rotvecs, read_scalar, read_vectors
from .containers.pickle_files import read_pickle
from .gaps import count_filled_frames, read_frame_numbers
from .smpl import SmplBody

CAMERA, _TRACKS = "camera.npy", "hps/hps_track_*.npy"


def recognises(content: dict[Any, Any]) -> bool:
    return "pred_rotmat" in content or "world_cam_R" in content


def read(content: dict[Any, Any], path: Path, model: BodyModel | None) -> list[RawCapture]:
    """A track is one person, and the camera stands for all of them."""
    if "pred_rotmat" in content:
        near = cameras_near(path)
        return [_person(content, _checked_camera(_fields(near[0])) if near else None, model)]
    paths = tracks_beside(path)
    if not paths:
        raise SurefootError(f"It is TRAM's camera, with no {_TRACKS} beside it. Copy the whole folder.")
    check_people(len(paths))
    camera, allowance = _checked_camera(content), ByteBudget()
    people = [_fields(track, allowance) for track in paths]
    check_frames_in_all(count_filled_frames(fields, "pred_rotmat", "frame") for fields in people)
    return [_person(fields, camera, model) for fields in people]


def _checked_camera(camera: dict[str, Any]) -> dict[str, Any]:
    places = read_vectors(camera, "world_cam_T", (1,))[:, 0]
    read_matrices_as_rotvecs(camera, "world_cam_R", 1, len(places))
    return camera | {"world_cam_T": places}


def cameras_near(track: Path) -> list[Path]:
    return [folder / CAMERA for folder in track.absolute().parents[:2] if is_file(folder / CAMERA)]


def tracks_beside(camera: Path) -> list[Path]:
    return sorted(camera.parent.glob(_TRACKS), key=lambda track: (len(track.name), track.name))


def _fields(path: Path, allowance: ByteBudget | None = None) -> dict[str, Any]:
    try:
        if isinstance(content := read_pickle(path, allowance), dict):
            return content
        raise SurefootError("It is not one of TRAM's results.")
    except SurefootError as error:
        raise SurefootError(f"{path.name}: {error}") from error


def _person(fields: dict[str, Any], camera: dict[str, Any] | None, model: BodyModel | None) -> RawCapture:
    poses = read_matrices_as_rotvecs(fields, "pred_rotmat", 24)
    translation = read_vectors(fields, "pred_trans", (1,), len(poses))[:, 0]
    performer = SmplBody.from_fields(fields, SMPL, model, "pred_shape")
    track = performer.track(poses, translation, None, "-Y", Ambiguity.USUAL | Ambiguity.FLOOR | Ambiguity.TILT)
    if camera is None:
        track = track.with_notes(f"No {CAMERA} was found, so the camera is taken to stand still.")
    else:
        track = _in_world(track, camera, read_frame_numbers(fields, "frame", len(poses)))
    return track.with_gaps_filled(fields, "frame")


def _in_world(track: RawCapture, camera: dict[str, Any], frames: np.ndarray) -> RawCapture:
    places = camera["world_cam_T"]
    if frames[-1] >= len(places):
        raise SurefootError(f"It reaches frame {frames[-1]}, but {CAMERA} has {len(places)}. Use the two of one run.")
    turns, places = read_array(camera, "world_cam_R")[frames].reshape(-1, 3, 3).astype(float), places[frames]
    rotations = track.motion.rotations.copy()
    rotations[:, 0] = turns @ rotations[:, 0]
    motion, notes = (
        replace(track.motion, rotations=rotations, root=rotate(turns, track.motion.root) + places),
        list[str](),
    )
    with cameras.read_optional("camera", notes):
        centre = read_array(camera, "img_center")
        if centre.shape != (2,):
            raise SurefootError(f"Its 'img_center' has shape {centre.shape}, not (2,).")
        lens = cameras.read_intrinsics(
            {"lens": cameras.make_intrinsics(read_scalar(camera, "img_focal"), *centre)}, "lens"
        )
        path = cameras.rigid_matrices(transpose(turns), -rotate(transpose(turns), places))
        motion = replace(motion, footage=Footage(lens, path))
    return replace(track, motion=motion, up="Y", ambiguities=Ambiguity.USUAL | Ambiguity.FLOOR).with_notes(*notes)
