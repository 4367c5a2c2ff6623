"""Meshcapade's .smpl: an npz of one person's SMPL, SMPL-H or SMPL-X parameters, in a Y-up world."""

import numpy as np

from ..errors import SurefootError
from ..motion.motion import Motion
from ..motion.rotations import Y_UP_TO_Z_UP, matrix_to_rotvec
from ..motion.skeleton import JOINT_COUNT
from .body_model import GENDERS, SMPL, SMPLX, BodyModel, ShapedSkeleton
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.archive import Archive, arrays_to_npz
from .containers.fields import read_parts, read_scalar, read_vector, read_vectors
from .file_format import CaptureFile, Format
from .smpl import REST_PELVIS, SMPL_HAND_JOINTS, SMPLH_EXTRA_JOINTS, SMPLX_EXTRA_JOINTS, SmplBody

_HANDS = {"leftHandPose": 15, "rightHandPose": 15}
_VERSION_SMPL, _VERSION_SMPLH, _VERSION_SMPLX = range(3)
_MODELS: dict[float, tuple[str, dict[str, int]]] = {
    _VERSION_SMPL: (SMPL, {}),
    _VERSION_SMPLH: (SMPL, _HANDS),
    _VERSION_SMPLX: (SMPLX, {"headPose": 3, **_HANDS}),
}
"""For each `smplVersion`: its family, and the keys and counts of the joints after the body's, in the model's order."""


def recognises(file: CaptureFile) -> bool:
    return "smplVersion" in file.archive


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    return [read_person(file.archive, model)]


def read_person(archive: Archive, model: BodyModel | None) -> RawCapture:
    version = read_scalar(archive, "smplVersion")
    if version not in _MODELS:
        raise SurefootError(f"Its smplVersion is {version:g}. Export it as SMPL, SMPL-H or SMPL-X.")
    family, parts = _MODELS[version]
    poses = read_vectors(archive, "bodyPose", (JOINT_COUNT, JOINT_COUNT + SMPL_HAND_JOINTS), gaps=True)
    frames = len(poses)
    if extras := read_parts(archive, parts, frames):
        poses = np.concatenate([poses[:, :JOINT_COUNT], *extras], axis=1)
    translation, ambiguities = np.zeros((frames, 3)), Ambiguity.FROM_VIDEO | Ambiguity.FLOOR
    if "bodyTranslation" in archive:
        translation, ambiguities = read_vector(archive, "bodyTranslation", frames, gaps=True), Ambiguity.FROM_VIDEO
    body = SmplBody.from_fields(archive, family, model, "shapeParameters")
    return body.animate(poses, translation, read_frame_rate(archive), "Y", ambiguities)


def to_bytes(motion: Motion) -> bytes:
    """The format stores betas, and no skeleton.

    So a motion whose skeleton is not a body model's is written for the average SMPL-X body, with its path scaled to
    that body's size to keep the feet planted.
    """
    motion, skeleton = motion.turned(Y_UP_TO_Z_UP.T), motion.skeleton
    extras = np.zeros((len(motion), 0, 3)) if motion.extra_poses is None else motion.extra_poses
    poses, extra_count, version = matrix_to_rotvec(motion.rotations), extras.shape[1], _VERSION_SMPLX
    if isinstance(skeleton, ShapedSkeleton):
        betas, gender, translation = skeleton.betas, skeleton.gender, motion.root - skeleton.joints[0]
        if skeleton.family == SMPL:
            version = _VERSION_SMPLH if extra_count >= SMPLH_EXTRA_JOINTS else _VERSION_SMPL
    else:
        betas, gender, translation = np.zeros(10), GENDERS[0], motion.root / skeleton.size - REST_PELVIS[SMPLX]
    if version == _VERSION_SMPL:
        hands = extras if extra_count == SMPL_HAND_JOINTS else np.zeros((len(motion), SMPL_HAND_JOINTS, 3))
        poses = np.concatenate([poses, hands], axis=1)
    floats = {"shapeParameters": betas, "frameRate": motion.fps, "bodyTranslation": translation, "bodyPose": poses}
    if extra_count in (SMPLH_EXTRA_JOINTS, SMPLX_EXTRA_JOINTS):
        floats |= {"leftHandPose": extras[:, -30:-15], "rightHandPose": extras[:, -15:]}
    if extra_count == SMPLX_EXTRA_JOINTS and version == _VERSION_SMPLX:
        floats["headPose"] = extras[:, :3]
    integers = {"codecVersion": 2, "smplVersion": version, "gender": GENDERS.index(gender), "frameCount": len(motion)}
    arrays = {key: np.asarray(value, np.float32) for key, value in floats.items()}
    return arrays_to_npz(arrays | {key: np.array(value, np.int32) for key, value in integers.items()})


FORMAT = Format("Meshcapade", ".smpl", recognises, read, write=to_bytes, write_help="On an SMPL body")
