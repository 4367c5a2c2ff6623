"""Surefoot's clip format: an AMASS-style npz that also holds its skeleton, as `rest_joints`."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.motion import Motion
from ..motion.rotations import matrix_to_rotvec
from ..motion.skeleton import CAPSULE_COUNT, JOINT_COUNT, Skeleton
from ..scene.limits import FARTHEST
from .body_model import GENDERS, SMPL, SMPLX, BodyModel, ShapedSkeleton
from .cameras import footage_to_arrays, read_footage, read_optional
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.archive import Archive, arrays_to_npz
from .containers.fields import is_bounded, read_array, read_text, read_vector, read_vectors
from .file_format import CaptureFile, Format
from .smpl import SMPL_HAND_JOINTS, SMPLH_EXTRA_JOINTS, SMPLX_EXTRA_JOINTS, SmplBody, read_betas, read_gender

_MOST_JOINTS = 256
_MOST_SUPPORTS = 10_000
_CHECKSUM_KEY = "surefoot_checksum"
_SMPL_HANDS_KEY = "smpl_hand_poses"
_FAMILY_KEY = "body_model"
_CAPSULES_KEY = "flesh"


def recognises(file: CaptureFile) -> bool:
    return "poses" in file.archive and "rest_joints" in file.archive


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    """The file holds its own skeleton, so `model` is not used."""
    return [_read_person(file.archive)]


def from_arrays(archive: Archive) -> Motion:
    """Return the motion exactly as stored, with nothing inferred."""
    return _read_person(archive).motion


def is_saved_by_surefoot(archive: Archive) -> bool:
    return _CHECKSUM_KEY in archive


def to_arrays(motion: Motion) -> dict[str, np.ndarray]:
    """Return the arrays that `from_arrays` needs, and no others."""
    poses, skeleton = matrix_to_rotvec(motion.rotations), motion.skeleton
    if motion.extra_poses is not None:
        poses = np.concatenate([poses, motion.extra_poses], axis=1)
    arrays = {
        "poses": poses.reshape(len(motion), -1),
        "trans": motion.root - skeleton.joints[0],
        "mocap_framerate": np.array(motion.fps, float),
        "rest_joints": skeleton.joints,
        **footage_to_arrays(motion.footage),
    }
    if motion.missing is not None:
        arrays["missing"] = motion.missing
    if motion.supports is not None:
        arrays["supports"] = motion.supports
    if skeleton.capsules is not None:
        arrays[_CAPSULES_KEY] = skeleton.capsules
    if isinstance(skeleton, ShapedSkeleton):
        arrays |= {"betas": skeleton.betas, "gender": np.array(skeleton.gender), _FAMILY_KEY: np.array(skeleton.family)}
    return arrays


def to_bytes(motion: Motion) -> bytes:
    """Write a file that Blender's SMPL-X add-on can load too: it needs all 55 joints, a gender and betas."""
    extras, arrays = motion.extra_poses, {"betas": np.zeros(10), "gender": np.array(GENDERS[0])}
    if extras is None or extras.shape[1] == SMPL_HAND_JOINTS:
        if extras is not None:  # in `poses`, SMPL-X would take the two hands for the jaw and an eye
            arrays[_SMPL_HANDS_KEY] = extras
        motion = replace(motion, extra_poses=np.zeros((len(motion), SMPLX_EXTRA_JOINTS, 3)))
    elif extras.shape[1] == SMPLH_EXTRA_JOINTS:  # SMPL-X has the jaw and the eyes before the fingers
        face_joints = SMPLX_EXTRA_JOINTS - SMPLH_EXTRA_JOINTS
        motion = replace(motion, extra_poses=np.pad(extras, ((0, 0), (face_joints, 0), (0, 0))))
    arrays |= to_arrays(motion)
    return arrays_to_npz(arrays | {_CHECKSUM_KEY: np.array(_compute_checksum(arrays))})


def _read_person(archive: Archive) -> RawCapture:
    skeleton, notes = _read_skeleton(archive), list[str]()
    poses = read_vectors(archive, "poses", range(JOINT_COUNT, _MOST_JOINTS + 1), gaps=True)
    frames = len(poses)
    translation = read_vector(archive, "trans", frames, gaps=True)
    if not np.nan_to_num(poses[:, JOINT_COUNT:]).any():  # padding from `to_bytes`
        poses = poses[:, :JOINT_COUNT]
        if _SMPL_HANDS_KEY in archive:
            poses = np.concatenate([poses, read_vectors(archive, _SMPL_HANDS_KEY, (SMPL_HAND_JOINTS,), frames)], axis=1)
    # A file that is still as Surefoot saved it follows the conventions, so nothing about it is inferred.
    is_unedited = is_saved_by_surefoot(archive) and read_text(archive, _CHECKSUM_KEY) == _compute_checksum(archive)
    ambiguities = Ambiguity.NONE if is_unedited else Ambiguity.FROM_SCRIPT
    raw = SmplBody(skeleton, skeleton.joints[0]).animate(poses, translation, read_frame_rate(archive), "Z", ambiguities)
    motion = replace(raw.motion, footage=read_footage(archive, frames, notes))
    if "missing" in archive:
        with read_optional("list of missing frames", notes):
            listed = _read_missing(archive, frames)
            motion = replace(motion, missing=listed if motion.missing is None else listed | motion.missing)
    if "supports" in archive and is_unedited:  # an edited clip may no longer stand on them
        with read_optional("supports", notes):
            motion = replace(motion, supports=_read_supports(archive))
    return replace(raw, motion=motion).with_notes(*notes).with_gaps_filled(archive)


def _compute_checksum(fields: Mapping[str, Any]) -> str:
    arrays = (fields[key] for key in ("poses", "trans", "mocap_framerate", "rest_joints") if key in fields)
    return " ".join(f"{zlib.crc32(array.tobytes()):08x}" for array in arrays)


def _read_skeleton(archive: Archive) -> Skeleton:
    rest_joints = read_array(archive, "rest_joints")
    if rest_joints.shape[1:] != (3,) or len(rest_joints) < JOINT_COUNT:
        raise SurefootError(
            f"Its 'rest_joints' has shape {rest_joints.shape}, not ({JOINT_COUNT} or more, 3). Export it again."
        )
    joints = rest_joints[:JOINT_COUNT].astype(float)
    capsules = read_array(archive, _CAPSULES_KEY) if _CAPSULES_KEY in archive else None
    if capsules is not None and capsules.shape == (CAPSULE_COUNT, 7):  # `Skeleton` refuses others, which may be huge
        capsules = capsules.astype(float)
    if not all(is_bounded(array).all() for array in (joints, capsules) if array is not None):
        raise SurefootError("Its skeleton holds NaN, infinite or huge values. Export it again.")
    if (family := read_text(archive, _FAMILY_KEY)) in (SMPL, SMPLX):
        gender = read_gender(archive) or GENDERS[0]
        return ShapedSkeleton(joints, capsules, betas=read_betas(archive), gender=gender, family=family)
    return Skeleton(joints, capsules)


def _read_missing(archive: Archive, frames: int) -> np.ndarray:
    missing = archive["missing"]
    if missing.shape != (frames,) or missing.dtype != bool:
        raise SurefootError(f"Its 'missing' is not {frames} booleans.")
    return missing


def _read_supports(archive: Archive) -> np.ndarray:
    rows = read_array(archive, "supports")
    is_table = rows.shape[1:] == (7,) and len(rows) <= _MOST_SUPPORTS
    if not (is_table and (abs(rows) < FARTHEST / 4).all() and (rows[:, 3:6] > 0).all()):
        raise SurefootError(f"Its 'supports' is not at most {_MOST_SUPPORTS} boxes, each a centre, a size and a yaw.")
    return rows.astype(float)


FORMAT = Format(
    "AMASS", ".npz", recognises, read, write=to_bytes, write_help="With its skeleton. The SMPL-X add-on loads it too"
)
