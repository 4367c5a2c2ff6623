"""The flat npz: SMPL-X's parameters by their own names, in a Y-up world."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .body_model import SMPL, SMPLX, BodyModel
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.archive import Archive
from .containers.fields import read_vectors
from .smpl import SmplBody

_FAMILIES = {21: SMPLX, 23: SMPL}
# SMPL-X's joints after the body's, in its order.
_PARTS = {"jaw_pose": 1, "leye_pose": 1, "reye_pose": 1, "left_hand_pose": 15, "right_hand_pose": 15}


def recognises(archive: Archive) -> bool:
    return "body_pose" in archive


def read(fields: Mapping[str, Any], model: BodyModel | None) -> RawCapture:
    body = read_vectors(fields, "body_pose", tuple(_FAMILIES))
    frames, family = len(body), _FAMILIES[body.shape[1]]
    parts = [read_vectors(fields, "global_orient", (1,), frames), body]
    # Hands may be given as a few principal components instead, which mean nothing here.
    whole = {key for key, count in _PARTS.items() if key in fields and np.size(fields[key]) == frames * count * 3}
    if whole and family == SMPLX:
        for key, count in _PARTS.items():
            parts.append(read_vectors(fields, key, (count,), frames) if key in whole else np.zeros((frames, count, 3)))
    poses, translation = np.concatenate(parts, axis=1), read_vectors(fields, "transl", (1,), frames)[:, 0]
    track = SmplBody.from_fields(fields, family, model).track(
        poses, translation, read_frame_rate(fields), "Y", Ambiguity.HANDMADE
    )
    return track.with_gaps_filled(fields)
