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
from ..motion.transforms import make_transforms
from .body_model import SMPL, BodyModel
from .cameras import make_intrinsics, read_intrinsics, read_optional
from .captures import Ambiguity, RawCapture
from .containers.archive import ByteBudget, refuse_damage
from .containers.fields import read_array, read_matrices_as_rotvecs, read_scalar, read_vector
from .containers.pickle_files import read_pickle
from .file_format import CaptureFile, Format
from .gaps import count_filled_frames, read_frame_numbers
from .smpl import SmplBody

_CAMERA_FILE, _TRACK_FILES = "camera.npy", "hps/hps_track_*.npy"


def recognises(file: CaptureFile) -> bool:
    return "pred_rotmat" in file.pickled or "world_cam_R" in file.pickled


@refuse_damage()
def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    """A track file gives that one person. The camera file gives the people of all the track files beside it."""
    if "pred_rotmat" in file.pickled:
        camera_files = _find_camera_files(file.path)
        camera = _check_camera(_read_sidecar(camera_files[0])) if camera_files else None
        return [_read_person(file.pickled, camera, model)]
    track_files = _find_track_files(file.path)
    if not track_files:
        raise SurefootError(f"It is TRAM's camera, with no {_TRACK_FILES} beside it. Copy the whole folder.")
    check_people(len(track_files))
    camera, budget = _check_camera(file.pickled), ByteBudget()
    people = [_read_sidecar(path, budget) for path in track_files]
    check_frames_in_all(count_filled_frames(fields, "pred_rotmat", "frame") for fields in people)
    return [_read_person(fields, camera, model) for fields in people]


def list_sidecars(path: Path) -> list[Path]:
    return [*_find_camera_files(path), *_find_track_files(path)]


def _find_camera_files(track_file: Path) -> list[Path]:
    """Look beside the track file, then in the folder above."""
    return [folder / _CAMERA_FILE for folder in track_file.absolute().parents[:2] if is_file(folder / _CAMERA_FILE)]


def _find_track_files(camera_file: Path) -> list[Path]:
    """In the order of their numbers."""
    return sorted(camera_file.parent.glob(_TRACK_FILES), key=lambda path: (len(path.name), path.name))


def _read_sidecar(path: Path, budget: ByteBudget | None = None) -> dict[str, Any]:
    try:
        if isinstance(content := read_pickle(path, budget), dict):
            return content
        raise SurefootError("It is not one of TRAM's results.")
    except SurefootError as error:
        raise SurefootError(f"{path.name}: {error}") from error


def _check_camera(camera: dict[str, Any]) -> dict[str, Any]:
    """Check the camera's path once for all the people, and return it with its positions as (T, 3)."""
    positions = read_vector(camera, "world_cam_T")
    read_matrices_as_rotvecs(camera, "world_cam_R", 1, len(positions))
    return camera | {"world_cam_T": positions}


def _read_person(fields: dict[str, Any], camera: dict[str, Any] | None, model: BodyModel | None) -> RawCapture:
    poses = read_matrices_as_rotvecs(fields, "pred_rotmat", 24, gaps=True)
    translation = read_vector(fields, "pred_trans", len(poses), gaps=True)
    body = SmplBody.from_fields(fields, SMPL, model, "pred_shape")
    raw = body.animate(poses, translation, None, "-Y", Ambiguity.FROM_VIDEO | Ambiguity.FLOOR | Ambiguity.TILT)
    if camera is None:
        raw = raw.with_notes(f"No {_CAMERA_FILE} was found, so the camera is taken to stand still.")
    else:
        raw = _camera_to_world(raw, camera, read_frame_numbers(fields, "frame", len(poses)))
    return raw.with_gaps_filled(fields, "frame")


def _camera_to_world(raw: RawCapture, camera: dict[str, Any], frames: np.ndarray) -> RawCapture:
    """The camera has a row for every video frame. `frames` (T,) are the rows in which this person was seen."""
    if frames[-1] >= (count := len(camera["world_cam_T"])):
        raise SurefootError(f"It reaches frame {frames[-1]}, but {_CAMERA_FILE} has {count}. Use the two of one run.")
    to_world = read_array(camera, "world_cam_R")[frames].reshape(-1, 3, 3).astype(float)
    positions, rotations, notes = camera["world_cam_T"][frames], raw.motion.rotations.copy(), list[str]()
    rotations[:, 0] = to_world @ rotations[:, 0]
    motion = replace(raw.motion, rotations=rotations, root=rotate(to_world, raw.motion.root) + positions)
    with read_optional("camera", notes):
        centre = read_array(camera, "img_center")
        if centre.shape != (2,):
            raise SurefootError(f"Its 'img_center' has shape {centre.shape}, not (2,).")
        intrinsics = read_intrinsics({"lens": make_intrinsics(read_scalar(camera, "img_focal"), *centre)}, "lens")
        world_to_camera = make_transforms(transpose(to_world), -rotate(transpose(to_world), positions))
        motion = replace(motion, footage=Footage(intrinsics, world_to_camera))
    return replace(raw, motion=motion, up="Y", ambiguities=Ambiguity.FROM_VIDEO | Ambiguity.FLOOR).with_notes(*notes)


FORMAT = Format(
    "TRAM",
    ".npy",
    recognises,
    read,
    list_sidecars=list_sidecars,
    main_file=_CAMERA_FILE,
    work_files=("hps", "images", "boxes.npy", "masks.npy", "tracks.npy"),
)
