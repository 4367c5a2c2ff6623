"""Meshcapade's .smpl: an npz in a Y-up world."""

import numpy as np

from ..errors import SurefootError
from ..motion.motion import Motion
from ..motion.rotations import Y_UP_TO_Z_UP, matrix_to_rotvec
from ..motion.skeleton import JOINT_COUNT
from .body_model import GENDERS, SMPL, SMPLX, BodyModel, ShapedSkeleton
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.archive import Archive, arrays_to_npz
from .containers.fields import read_scalar, read_vectors
from .smpl import REST_PELVIS, SmplBody

_HANDS = {"leftHandPose": 15, "rightHandPose": 15}
# For each smplVersion: its family, and the joints after the body's, in the model's order.
_SMPL, _SMPLH, _SMPLX = range(3)
_MODELS: dict[float, tuple[str, dict[str, int]]] = {
    _SMPL: (SMPL, {}),
    _SMPLH: (SMPL, _HANDS),
    _SMPLX: (SMPLX, {"headPose": 3, **_HANDS}),
}


def recognises(archive: Archive) -> bool:
    return "smplVersion" in archive


def read(archive: Archive, model: BodyModel | None) -> RawCapture:
    version = read_scalar(archive, "smplVersion")
    if version not in _MODELS:
        raise SurefootError(f"Its smplVersion is {version:g}. Export it as SMPL, SMPL-H or SMPL-X.")
    family, parts = _MODELS[version]
    poses = read_vectors(archive, "bodyPose", (JOINT_COUNT, 24))
    frames = len(poses)
    if any(key in archive for key in parts):
        extras = [
            read_vectors(archive, key, (count,), frames) if key in archive else np.zeros((frames, count, 3))
            for key, count in parts.items()
        ]
        poses = np.concatenate([poses[:, :JOINT_COUNT], *extras], axis=1)
    translation = read_vectors(archive, "bodyTranslation", (1,), frames)[:, 0]
    performer = SmplBody.from_fields(archive, family, model, "shapeParameters")
    return performer.track(poses, translation, read_frame_rate(archive), "Y", Ambiguity.USUAL)


def to_bytes(motion: Motion) -> bytes:
    """The format holds no skeleton, so any but a body model's is played by the average SMPL-X body, scaled to walk."""
    motion, skeleton = motion.turned(Y_UP_TO_Z_UP.T), motion.skeleton
    extras = np.zeros((len(motion), 0, 3)) if motion.extra_poses is None else motion.extra_poses
    poses, version = matrix_to_rotvec(motion.rotations), _SMPLX
    if isinstance(skeleton, ShapedSkeleton):
        shape, gender, translation = skeleton.betas, skeleton.gender, motion.root - skeleton.joints[0]
        if skeleton.family == SMPL:
            version = _SMPLH if extras.shape[1] >= 30 else _SMPL
    else:
        shape, gender, translation = np.zeros(10), GENDERS[0], motion.root / skeleton.size - REST_PELVIS[SMPLX]
    if version == _SMPL:
        poses = np.concatenate([poses, extras if extras.shape[1] == 2 else np.zeros((len(motion), 2, 3))], axis=1)
    values = {"shapeParameters": shape, "frameRate": motion.fps, "bodyTranslation": translation, "bodyPose": poses}
    if extras.shape[1] in (30, 33):
        values |= {"leftHandPose": extras[:, -30:-15], "rightHandPose": extras[:, -15:]}
    if extras.shape[1] == 33 and version == _SMPLX:
        values["headPose"] = extras[:, :3]
    counts = {"codecVersion": 2, "smplVersion": version, "gender": GENDERS.index(gender), "frameCount": len(motion)}
    arrays = {key: np.asarray(value, np.float32) for key, value in values.items()}
    return arrays_to_npz(arrays | {key: np.array(count, np.int32) for key, count in counts.items()})
