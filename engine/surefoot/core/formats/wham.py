"""WHAM's wham_output.pkl: for each person an SMPL track in a world of its own, and the same as the camera saw it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.footage import Footage
from ..motion.limits import check_frames_in_all, check_people
from ..motion.motion import Motion
from ..motion.rotations import rotate, rotvec_to_matrix
from ..motion.skeleton import JOINT
from . import cameras
from .body_model import SMPL, BodyModel
from .captures import Ambiguity, RawCapture
from .containers.fields import read_vectors
from .containers.pickle_files import read_pickle
from .gaps import count_filled_frames
from .smpl import SmplBody

MAIN, TRACKING = "wham_output.pkl", "tracking_results.pth"
_HIPS = [JOINT["left_hip"], JOINT["right_hip"]]
# Joints that lie where COCO's keypoints do.
_KEYPOINTS = {"left_elbow": 7, "right_elbow": 8, "left_wrist": 9, "right_wrist": 10}
_KEYPOINTS |= {"left_knee": 13, "right_knee": 14, "left_ankle": 15, "right_ankle": 16}


def recognises(content: dict[Any, Any]) -> bool:
    return any(isinstance(person, dict) and "pose_world" in person for person in content.values())


def read(content: dict[Any, Any], path: Path, model: BodyModel | None) -> list[RawCapture]:
    check_people(len(content))
    check_frames_in_all(count_filled_frames(fields, "pose_world", "frame_ids") for fields in content.values())
    tracking: Any = {}
    notes: list[str] = []
    if (path.parent / TRACKING).is_file():
        with cameras.read_optional(f"keypoints, {TRACKING}", notes):
            tracking = read_pickle(path.parent / TRACKING)
    seen = tracking if isinstance(tracking, dict) else {}
    tracks = [_person(fields, seen.get(number), model).with_notes(*notes) for number, fields in content.items()]
    tracks[1:] = [_beside(track, tracks[0]) for track in tracks[1:]]
    return [_without_a_blind_camera(track) for track in tracks]


def _person(fields: dict[str, Any], tracking: Any, model: BodyModel | None) -> RawCapture:
    poses, performer = read_vectors(fields, "pose_world", (24,)), SmplBody.from_fields(fields, SMPL, model)
    frames, joints = len(poses), performer.skeleton.joints
    # Its path is that of the middle of the hips.
    pelvis = read_vectors(fields, "trans_world", (1,), frames)[:, 0]
    pelvis += rotate(rotvec_to_matrix(poses[:, 0]), joints[0] - joints[_HIPS].mean(0))
    track = performer.track(poses, pelvis - performer.rest_pelvis, None, "Y", Ambiguity.USUAL | Ambiguity.FLOOR)

    motion, notes = track.motion, list[str]()
    with cameras.read_optional("camera", notes):
        turn, shift = (
            read_vectors(fields, "pose", (24,), frames)[:, 0],
            read_vectors(fields, "trans", (1,), frames)[:, 0],
        )
        seen = rotvec_to_matrix(turn), shift + performer.rest_pelvis
        footage = Footage(np.eye(3), cameras.solve_camera_path((motion.rotations[:, 0], motion.root), seen))
        if isinstance(tracking, dict):
            with cameras.read_optional("keypoints", notes):
                footage = _focused(footage, motion, cameras.read_keypoints(tracking, "keypoints", frames))
        motion = replace(motion, footage=footage)
    return replace(track, motion=motion).with_notes(*notes).with_gaps_filled(fields, "frame_ids")


def _focused(footage: Footage, motion: Motion, keypoints: np.ndarray) -> Footage:
    """WHAM stores no picture size, so the lens is the one that puts the joints on their keypoints."""
    joints = footage.in_camera(motion.in_world()[0][:, [JOINT[name] for name in _KEYPOINTS]]).reshape(-1, 3)
    seen = keypoints[:, list(_KEYPOINTS.values())].reshape(-1, 3)
    rays, weights = joints[:, :2] / np.maximum(joints[:, 2:], 0.1), seen[:, 2:] ** 2
    rows = np.concatenate([rays[..., None], np.broadcast_to(np.eye(2), (len(rays), 2, 2))], axis=2)
    lens, _, rank, _ = np.linalg.lstsq(
        (rows * weights[..., None]).reshape(-1, 3), (seen[:, :2] * weights).ravel(), None
    )
    if rank < 3 or lens.min() <= 0:
        raise SurefootError("They do not fit the motion.")
    return replace(footage, intrinsics=cameras.make_intrinsics(*lens), keypoints=keypoints)


def _beside(track: RawCapture, first: RawCapture) -> RawCapture:
    """In the first person's world, on its floor: where the camera saw both, or as near that time as there is."""
    theirs, ours = first.motion.footage, track.motion.footage
    if not (theirs and ours):
        return track
    frame = int(np.clip(first.first_frame - track.first_frame, 0, len(track.motion) - 1))
    their_frame = int(np.clip(track.first_frame + frame - first.first_frame, 0, len(first.motion) - 1))
    move = np.linalg.inv(theirs.world_to_camera[their_frame]) @ ours.world_to_camera[frame]
    heading = np.arctan2(move[0, 2] - move[2, 0], move[0, 0] + move[2, 2])
    turned = track.motion.turned(rotvec_to_matrix(np.array([0, heading, 0])))
    place = move[:3, :3] @ track.motion.root[frame] + move[:3, 3]
    return replace(track, motion=turned.shifted(place - turned.root[frame]))


def _without_a_blind_camera(track: RawCapture) -> RawCapture:
    """Without keypoints its lens is unknown."""
    footage = track.motion.footage
    return (
        replace(track, motion=replace(track.motion, footage=None)) if footage and footage.keypoints is None else track
    )
