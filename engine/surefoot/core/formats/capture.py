"""What every reader returns, and SMPL's conventions, which they all follow."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import rotvec_to_matrix
from ..motion.skeleton import JOINT_COUNT, Skeleton
from .fields import scalar
from .gaps import fill_gaps, frame_numbers

ASSUMED_FPS = 30.0
RATE_KEYS = ("mocap_framerate", "mocap_frame_rate", "fps", "frameRate")

# Metres. A body model's pelvis is at the file's translation plus this, which the root's rotation does not turn.
SMPL_PELVIS = np.array([0.0, -0.24, 0.03])
SMPLX_PELVIS = Skeleton.mean().joints[0]


@dataclass(frozen=True)
class Capture:
    """One person's motion, and what had to be assumed to read it.

    found_up: the axis that pointed up, where that was not the one its format prescribes.
    remarks: what else was left out or mended, a line each.
    first_frame: where the motion starts in its video or scene, counting from 0.
    """

    motion: Motion
    rate_assumed: bool = False
    found_up: str | None = None
    remarks: tuple[str, ...] = ()
    first_frame: int = 0

    @property
    def notes(self) -> list[str]:
        """What the user should be told, a line each."""
        notes = []
        if self.rate_assumed:
            notes.append(f"No frame rate is stored, so {self.motion.fps:g} fps is assumed. Set it if that is wrong.")
        if self.found_up:
            notes.append(f"The motion had {self.found_up} up instead of Z, and was stood upright.")
        if self.motion.missing is not None and self.motion.missing.any():
            notes.append(f"The track lacks {self.motion.missing.sum()} of its frames. A restore regenerates them.")
        return [*notes, *self.remarks]


def stored_rate(fields: Mapping[str, Any]) -> float | None:
    return next((scalar(fields, key) for key in RATE_KEYS if key in fields), None)


def with_every_frame(capture: Capture, fields: Mapping[str, Any], key: str = "frame_ids") -> Capture:
    """With the gaps filled, if `fields` numbers the frames."""
    if key not in fields:
        return capture
    frames = frame_numbers(fields, key, len(capture.motion))
    return replace(capture, motion=fill_gaps(capture.motion, frames), first_frame=int(frames[0]))


def smpl_motion(poses: np.ndarray, pelvis: np.ndarray, fps: float | None, skeleton: Skeleton | None = None) -> Motion:
    """From rotation vectors (T, 22 or more, 3) and the pelvis's position (T, 3), still in the file's axes."""
    return Motion(
        rotations=rotvec_to_matrix(poses[:, :JOINT_COUNT]),
        root=pelvis,
        fps=ASSUMED_FPS if fps is None else fps,
        skeleton=skeleton or Skeleton.mean(),
        extra_poses=poses[:, JOINT_COUNT:] if poses.shape[1] > JOINT_COUNT else None,
    )
