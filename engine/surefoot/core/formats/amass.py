"""The AMASS-style npz: `poses` and `trans` for any model of the SMPL family. It should be Z up, and often is not.

AMASS's SMPL-X files also store the pose in parts, and Kimodo's export has only those.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .body_model import SMPL, SMPLX, BodyModel
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.fields import read_parts, read_vector, read_vectors
from .file_format import CaptureFile, Format
from .smpl import SmplBody

_FAMILY_BY_JOINT_COUNT = {22: SMPLX, 24: SMPL, 52: SMPL, 55: SMPLX}
"""In order: SMPL-X without hands and face, SMPL, SMPL-H and SMPL-X."""
_EXTRA_PARTS = {"pose_jaw": 1, "pose_eye": 2, "pose_hand": 30}


def recognises(file: CaptureFile) -> bool:
    return "poses" in file.archive or "pose_body" in file.archive


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    fields = file.archive
    poses = _read_poses(fields)
    translation = read_vector(fields, "trans", len(poses), gaps=True)
    body = SmplBody.from_fields(fields, _FAMILY_BY_JOINT_COUNT[poses.shape[1]], model)
    raw = body.animate(poses, translation, read_frame_rate(fields), "Z", Ambiguity.FROM_SCRIPT)
    return [raw.with_gaps_filled(fields)]


def _read_poses(fields: Mapping[str, Any]) -> np.ndarray:
    if "poses" in fields:
        return read_vectors(fields, "poses", tuple(_FAMILY_BY_JOINT_COUNT), gaps=True)
    body = read_vectors(fields, "pose_body", (21,), gaps=True)
    root = read_vectors(fields, "root_orient", (1,), len(body), gaps=True)
    return np.concatenate([root, body, *read_parts(fields, _EXTRA_PARTS, len(body))], axis=1)


FORMAT = Format("AMASS without a skeleton", ".npz", recognises, read)
