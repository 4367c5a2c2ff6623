"""Meshcapade's .smpl: an npz in a Y-up world."""

import numpy as np

from ..errors import SurefootError
from ..motion.rotations import Y_UP_TO_Z_UP
from ..motion.skeleton import JOINT_COUNT
from .archive import Archive
from .capture import SMPL_PELVIS, SMPLX_PELVIS, Capture, smpl_motion, stored_rate
from .fields import scalar, vectors

_HANDS = {"leftHandPose": 15, "rightHandPose": 15}
# For each smplVersion: the rest pelvis, and the joints after the body's, in the model's order.
_SMPL, _SMPLH, _SMPLX = range(3)
_MODELS: dict[float, tuple[np.ndarray, dict[str, int]]] = {
    _SMPL: (SMPL_PELVIS, {}),
    _SMPLH: (SMPL_PELVIS, _HANDS),
    _SMPLX: (SMPLX_PELVIS, {"headPose": 3, **_HANDS}),
}


def recognises(archive: Archive) -> bool:
    return "smplVersion" in archive


def read(archive: Archive) -> Capture:
    version = scalar(archive, "smplVersion")
    if version not in _MODELS:
        raise SurefootError(f"Its smplVersion is {version:g}. Export it as SMPL, SMPL-H or SMPL-X.")
    rest_pelvis, parts = _MODELS[version]
    poses = vectors(archive, "bodyPose", (JOINT_COUNT, 24))
    frames = len(poses)
    if any(key in archive for key in parts):
        extras = [
            vectors(archive, key, (count,), frames) if key in archive else np.zeros((frames, count, 3))
            for key, count in parts.items()
        ]
        poses = np.concatenate([poses[:, :JOINT_COUNT], *extras], axis=1)
    fps = stored_rate(archive)
    motion = smpl_motion(poses, vectors(archive, "bodyTranslation", (1,), frames)[:, 0] + rest_pelvis, fps)
    return Capture(motion.turned(Y_UP_TO_Z_UP), rate_assumed=fps is None)
