"""The clip format: an AMASS-style npz that also carries its skeleton, as `rest_joints`."""

from dataclasses import replace

import numpy as np

from ..errors import SurefootError
from ..motion.motion import Motion
from ..motion.rotations import matrix_to_rotvec
from ..motion.skeleton import JOINT_COUNT, Skeleton
from .archive import Archive
from .capture import Capture, smpl_motion, stored_rate, with_every_frame
from .evidence import footage_arrays, optional, read_footage
from .fields import numbers, vectors

_MOST_JOINTS = 256


def recognises(archive: Archive) -> bool:
    return "poses" in archive and "rest_joints" in archive


def read(archive: Archive) -> Capture:
    """The format fixes Z as up, so nothing is guessed: a guess would turn some clips that lie on the floor."""
    motion, notes = _bare_motion(archive), list[str]()
    motion = replace(motion, footage=read_footage(archive, len(motion), notes))
    if "missing" in archive:
        with optional("list of missing frames", notes):
            motion = replace(motion, missing=_missing(archive, len(motion)))
    return with_every_frame(Capture(motion, rate_assumed=stored_rate(archive) is None, remarks=tuple(notes)), archive)


def from_arrays(archive: Archive) -> Motion:
    return read(archive).motion


def _missing(archive: Archive, frames: int) -> np.ndarray:
    missing = archive["missing"]
    if missing.shape != (frames,) or missing.dtype != bool:
        raise SurefootError(f"Its 'missing' is not {frames} booleans.")
    return missing


def _bare_motion(archive: Archive) -> Motion:
    rest_joints = numbers(archive, "rest_joints")
    if rest_joints.shape[1:] != (3,) or len(rest_joints) < JOINT_COUNT:
        raise SurefootError(
            f"Its 'rest_joints' has shape {rest_joints.shape}, not ({JOINT_COUNT} or more, 3). Export it again."
        )
    skeleton = Skeleton(rest_joints[:JOINT_COUNT].astype(float))
    poses = vectors(archive, "poses", range(JOINT_COUNT, _MOST_JOINTS + 1))
    pelvis = vectors(archive, "trans", (1,), len(poses))[:, 0] + skeleton.joints[0]
    return smpl_motion(poses, pelvis, stored_rate(archive), skeleton)


def to_arrays(motion: Motion) -> dict[str, np.ndarray]:
    poses = matrix_to_rotvec(motion.rotations)
    if motion.extra_poses is not None:
        poses = np.concatenate([poses, motion.extra_poses], axis=1)
    return {
        "poses": poses.reshape(len(motion), -1),
        "trans": motion.root - motion.skeleton.joints[0],
        "mocap_framerate": np.array(motion.fps, float),
        "rest_joints": motion.skeleton.joints,
        **footage_arrays(motion.footage),
        **({} if motion.missing is None else {"missing": motion.missing}),
    }
