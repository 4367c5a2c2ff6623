"""The clip format: an AMASS-style npz that also carries its skeleton, as `rest_joints`."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.motion import Motion
from ..motion.rotations import matrix_to_rotvec
from ..motion.skeleton import CAPSULE_COUNT, JOINT_COUNT, Skeleton
from .body_model import GENDERS, SMPL, SMPLX, BodyModel, ShapedSkeleton
from .cameras import footage_to_arrays, read_footage, read_optional
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.archive import Archive, arrays_to_npz
from .containers.fields import LARGEST_VALUE, read_array, read_text, read_vectors
from .smpl import SmplBody, read_betas, read_gender

_MOST_JOINTS = 256
_SMPLX_EXTRAS, _SMPLH_EXTRAS, _SMPL_EXTRAS = 33, 30, 2
_SEAL, _SMPL_HANDS, _MODEL = "surefoot_checksum", "smpl_hand_poses", "body_model"


def is_saved_by_surefoot(archive: Archive) -> bool:
    return _SEAL in archive


def recognises(archive: Archive) -> bool:
    return "poses" in archive and "rest_joints" in archive


def read(archive: Archive, model: BodyModel | None = None) -> RawCapture:
    """The file's own skeleton holds over any `model`. Nothing is doubted in a file that is still as it was saved."""
    skeleton, notes = _skeleton(archive), list[str]()
    poses = read_vectors(archive, "poses", range(JOINT_COUNT, _MOST_JOINTS + 1))
    translation = read_vectors(archive, "trans", (1,), len(poses))[:, 0]
    if not poses[:, JOINT_COUNT:].any():
        hands = [read_vectors(archive, _SMPL_HANDS, (_SMPL_EXTRAS,), len(poses))] if _SMPL_HANDS in archive else []
        poses = np.concatenate([poses[:, :JOINT_COUNT], *hands], axis=1)
    ambiguities = (
        Ambiguity.NONE if _SEAL in archive and read_text(archive, _SEAL) == _checksum(archive) else Ambiguity.HANDMADE
    )
    track = SmplBody(skeleton, skeleton.joints[0]).track(poses, translation, read_frame_rate(archive), "Z", ambiguities)
    motion = replace(track.motion, footage=read_footage(archive, len(poses), notes))
    if "missing" in archive:
        with read_optional("list of missing frames", notes):
            motion = replace(motion, missing=_missing(archive, len(motion)))
    return replace(track, motion=motion).with_notes(*notes).with_gaps_filled(archive)


def from_arrays(archive: Archive) -> Motion:
    """The motion exactly as stored."""
    return read(archive).motion


def to_arrays(motion: Motion) -> dict[str, np.ndarray]:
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
    arrays |= {
        key: array for key, array in (("missing", motion.missing), ("flesh", skeleton.capsules)) if array is not None
    }
    if isinstance(skeleton, ShapedSkeleton):
        arrays |= {"betas": skeleton.betas, "gender": np.array(skeleton.gender), _MODEL: np.array(skeleton.family)}
    return arrays


def to_bytes(motion: Motion) -> bytes:
    """With all that the SMPL-X add-on asks of a file: every joint, a gender and a shape."""
    extras, arrays = motion.extra_poses, {"betas": np.zeros(10), "gender": np.array(GENDERS[0])}
    if extras is None or extras.shape[1] == _SMPL_EXTRAS:
        arrays |= {} if extras is None else {_SMPL_HANDS: extras}  # SMPL-X would take them for the jaw and an eye
        motion = replace(motion, extra_poses=np.zeros((len(motion), _SMPLX_EXTRAS, 3)))
    elif extras.shape[1] == _SMPLH_EXTRAS:  # SMPL-X has the jaw and the eyes before the fingers
        motion = replace(motion, extra_poses=np.pad(extras, ((0, 0), (_SMPLX_EXTRAS - _SMPLH_EXTRAS, 0), (0, 0))))
    arrays |= to_arrays(motion)
    return arrays_to_npz(arrays | {_SEAL: np.array(_checksum(arrays))})


def _checksum(fields: Mapping[str, Any]) -> str:
    arrays = (fields[key] for key in ("poses", "trans", "mocap_framerate", "rest_joints") if key in fields)
    return " ".join(f"{zlib.crc32(array.tobytes()):08x}" for array in arrays)


def _skeleton(archive: Archive) -> Skeleton:
    rest_joints = read_array(archive, "rest_joints")
    if rest_joints.shape[1:] != (3,) or len(rest_joints) < JOINT_COUNT:
        raise SurefootError(
            f"Its 'rest_joints' has shape {rest_joints.shape}, not ({JOINT_COUNT} or more, 3). Export it again."
        )
    joints = rest_joints[:JOINT_COUNT].astype(float)
    capsules = read_array(archive, "flesh") if "flesh" in archive else None
    if capsules is not None and capsules.shape == (CAPSULE_COUNT, 7):  # any other is refused, and may be huge
        capsules = capsules.astype(float)
    if not all((abs(array) < LARGEST_VALUE).all() for array in (joints, capsules) if array is not None):
        raise SurefootError("Its skeleton holds NaN, infinite or huge values. Export it again.")
    if (family := read_text(archive, _MODEL)) in (SMPL, SMPLX):
        gender = read_gender(archive) or GENDERS[0]
        return ShapedSkeleton(joints, capsules, betas=read_betas(archive), gender=gender, family=family)
    return Skeleton(joints, capsules)


def _missing(archive: Archive, frames: int) -> np.ndarray:
    missing = archive["missing"]
    if missing.shape != (frames,) or missing.dtype != bool:
        raise SurefootError(f"Its 'missing' is not {frames} booleans.")
    return missing
