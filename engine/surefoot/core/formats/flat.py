"""The flat npz: the arguments of an SMPL or SMPL-X model under their own names, in a Y-up world."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .body_model import SMPL, SMPLX, BodyModel
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.fields import read_parts, read_vector, read_vectors
from .file_format import CaptureFile, Format
from .smpl import SmplBody

_FAMILY_BY_JOINT_COUNT = {21: SMPLX, 23: SMPL}
"""By the joints in `body_pose`, which leaves out the root."""
_EXTRA_PARTS = {"jaw_pose": 1, "leye_pose": 1, "reye_pose": 1, "left_hand_pose": 15, "right_hand_pose": 15}
"""The keys and counts of SMPL-X's joints after the body's, in the model's order."""


def recognises(file: CaptureFile) -> bool:
    return "body_pose" in file.archive


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    return [read_person(file.archive, model)]


def read_person(fields: Mapping[str, Any], model: BodyModel | None) -> RawCapture:
    body_pose = read_vectors(fields, "body_pose", tuple(_FAMILY_BY_JOINT_COUNT), gaps=True)
    frames, family = len(body_pose), _FAMILY_BY_JOINT_COUNT[body_pose.shape[1]]
    parts = [read_vectors(fields, "global_orient", (1,), frames, gaps=True), body_pose]
    # Hands may be stored as principal components instead, which cannot be decoded without the model.
    usable = {
        key: fields[key]
        for key, count in _EXTRA_PARTS.items()
        if key in fields and np.size(fields[key]) == frames * count * 3
    }
    parts += read_parts(usable, _EXTRA_PARTS, frames) if family == SMPLX else []
    poses, translation = np.concatenate(parts, axis=1), read_vector(fields, "transl", frames, gaps=True)
    body = SmplBody.from_fields(fields, family, model)
    return body.animate(poses, translation, read_frame_rate(fields), "Y", Ambiguity.FROM_SCRIPT).with_gaps_filled(
        fields
    )


FORMAT = Format("Flat SMPL parameters", ".npz", recognises, read)
