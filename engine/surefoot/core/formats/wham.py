"""WHAM's wham_output.pkl: for each person, SMPL parameters in camera space and in a world of that person's own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..files import is_file
from ..motion.footage import Footage
from ..motion.limits import check_frames_in_all, check_people
from ..motion.motion import Motion
from ..motion.rotations import rotate, rotvec_to_matrix
from ..motion.skeleton import JOINT
from ..motion.transforms import transform_points
from .body_model import SMPL, BodyModel
from .cameras import make_intrinsics, read_keypoints, read_optional, solve_camera_path
from .captures import Ambiguity, RawCapture
from .containers.archive import refuse_damage
from .containers.fields import read_vector, read_vectors
from .containers.pickle_files import read_pickle
from .file_format import CaptureFile, Format
from .gaps import count_filled_frames
from .smpl import SmplBody

_TRACKING_FILE = "tracking_results.pth"
_HIPS = [JOINT["left_hip"], JOINT["right_hip"]]
_COCO_INDEX = {
    **{"left_elbow": 7, "right_elbow": 8, "left_wrist": 9, "right_wrist": 10},
    **{"left_knee": 13, "right_knee": 14, "left_ankle": 15, "right_ankle": 16},
}
"""The joints that coincide with one of COCO's keypoints."""


def recognises(file: CaptureFile) -> bool:
    return any(isinstance(person, dict) and "pose_world" in person for person in file.pickled.values())


@refuse_damage()
def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    content, notes = file.pickled, list[str]()
    check_people(len(content))
    check_frames_in_all(count_filled_frames(fields, "pose_world", "frame_ids") for fields in content.values())
    tracking = _read_tracking(file.path, notes)
    first, *others = (
        _read_person(fields, tracking.get(track_id), model).with_notes(*notes) for track_id, fields in content.items()
    )
    people = [first, *(_move_into_world_of(first, raw) for raw in others)]
    return [_drop_uncalibrated_camera(raw) for raw in people]


def list_sidecars(path: Path) -> list[Path]:
    return [path.parent / _TRACKING_FILE]


def _read_tracking(path: Path, notes: list[str]) -> dict[Any, Any]:
    """Return the 2D detections by track id. Without a readable tracking file there are none."""
    (tracking_file,) = list_sidecars(path)
    if is_file(tracking_file):
        with read_optional(f"keypoints, {_TRACKING_FILE}", notes):
            if isinstance(tracking := read_pickle(tracking_file), dict):
                return tracking
    return {}


def _read_person(fields: dict[str, Any], detections: Any, model: BodyModel | None) -> RawCapture:
    poses, body = read_vectors(fields, "pose_world", (24,), gaps=True), SmplBody.from_fields(fields, SMPL, model)
    frames, joints = len(poses), body.skeleton.joints
    # `trans_world` is the midpoint of the hips, unlike SMPL's usual translation.
    pelvis = read_vector(fields, "trans_world", frames, gaps=True)
    pelvis += rotate(rotvec_to_matrix(poses[:, 0]), joints[0] - joints[_HIPS].mean(0))
    raw = body.animate(poses, pelvis - body.rest_pelvis, None, "Y", Ambiguity.FROM_VIDEO | Ambiguity.FLOOR)
    motion, notes = raw.motion, list[str]()
    with read_optional("camera", notes):
        orientation = read_vectors(fields, "pose", (24,), frames)[:, 0]
        in_camera = rotvec_to_matrix(orientation), read_vector(fields, "trans", frames) + body.rest_pelvis
        footage = Footage(np.eye(3), solve_camera_path((motion.rotations[:, 0], motion.root), in_camera))
        if isinstance(detections, dict):
            with read_optional("keypoints", notes):
                footage = _calibrate(footage, motion, read_keypoints(detections, "keypoints", frames))
        motion = replace(motion, footage=footage)
    return replace(raw, motion=motion).with_notes(*notes).with_gaps_filled(fields)


def _calibrate(footage: Footage, motion: Motion, keypoints: np.ndarray) -> Footage:
    """Fit the intrinsics, which WHAM does not store, so that the joints project onto their keypoints.

    A pixel is `focal_length * ray + centre`, which is linear in the three unknowns.
    """
    joints = footage.in_camera(motion.in_world()[0][:, [JOINT[name] for name in _COCO_INDEX]]).reshape(-1, 3)
    detected = keypoints[:, list(_COCO_INDEX.values())].reshape(-1, 3)
    rays, weights = joints[:, :2] / np.maximum(joints[:, 2:], 0.1), detected[:, 2:] ** 2
    rows = np.concatenate([rays[..., None], np.broadcast_to(np.eye(2), (len(rays), 2, 2))], axis=2)
    solution, _, rank, _ = np.linalg.lstsq(
        (rows * weights[..., None]).reshape(-1, 3), (detected[:, :2] * weights).ravel(), None
    )
    if rank < 3 or solution.min() <= 0:
        raise SurefootError("They do not fit the motion.")
    return replace(footage, intrinsics=make_intrinsics(*solution), keypoints=keypoints)


def _move_into_world_of(first: RawCapture, raw: RawCapture) -> RawCapture:
    """Align two people's worlds through the camera, at their first shared frame or else at their nearest frames.

    Only the heading and the position are applied, so that gravity stays as WHAM estimated it.
    """
    first_footage, footage = first.motion.footage, raw.motion.footage
    if not (first_footage and footage):
        return raw
    frame = int(np.clip(first.first_frame - raw.first_frame, 0, len(raw.motion) - 1))
    frame_of_first = int(np.clip(raw.first_frame + frame - first.first_frame, 0, len(first.motion) - 1))
    to_first = np.linalg.inv(first_footage.world_to_camera[frame_of_first]) @ footage.world_to_camera[frame]
    heading = np.arctan2(to_first[0, 2] - to_first[2, 0], to_first[0, 0] + to_first[2, 2])
    rotated = raw.motion.turned(rotvec_to_matrix(np.array([0, heading, 0])))
    position = transform_points(to_first, raw.motion.root[frame])
    return replace(raw, motion=rotated.shifted(position - rotated.root[frame]))


def _drop_uncalibrated_camera(raw: RawCapture) -> RawCapture:
    """Without keypoints the intrinsics are unknown, so the camera path served only to align the people."""
    footage = raw.motion.footage
    return replace(raw, motion=replace(raw.motion, footage=None)) if footage and footage.keypoints is None else raw


FORMAT = Format("WHAM", ".pkl", recognises, read, list_sidecars=list_sidecars, main_file="wham_output.pkl")
