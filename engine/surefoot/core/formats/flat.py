"""The flat npz: SMPL-X's parameters by their own names, in a Y-up world."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..motion.rotations import Y_UP_TO_Z_UP
from .archive import Archive
from .capture import SMPL_PELVIS, SMPLX_PELVIS, Capture, smpl_motion, stored_rate, with_every_frame
from .fields import vectors

_SMPLX_BODY_JOINTS, _SMPL_BODY_JOINTS = 21, 23


def recognises(archive: Archive) -> bool:
    return "body_pose" in archive


def read(fields: Mapping[str, Any]) -> Capture:
    body = vectors(fields, "body_pose", (_SMPLX_BODY_JOINTS, _SMPL_BODY_JOINTS))
    poses = np.concatenate([vectors(fields, "global_orient", (1,), len(body)), body], axis=1)
    rest_pelvis = SMPLX_PELVIS if body.shape[1] == _SMPLX_BODY_JOINTS else SMPL_PELVIS
    fps = stored_rate(fields)
    motion = smpl_motion(poses, vectors(fields, "transl", (1,), len(body))[:, 0] + rest_pelvis, fps)
    return with_every_frame(Capture(motion.turned(Y_UP_TO_Z_UP), rate_assumed=fps is None), fields)
