"""Kimodo's npz: world positions and rotations of NVIDIA's SOMA skeleton, or SMPL-X's. `amass` reads its export."""

import numpy as np

from ...errors import SurefootError
from ...motion.kinematics import world_to_local
from ...motion.limits import check_frame_count
from ...motion.rotations import matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from ...motion.skeleton import ANCESTRY, JOINT_COUNT, PARENTS, Skeleton
from ..body_model import BodyModel
from ..captures import Ambiguity, RawCapture, read_frame_rate
from ..containers.fields import read_matrices_as_rotvecs, read_shape, read_vectors
from ..file_format import CaptureFile, Format
from ..gaps import check_lost_frames
from ..smpl import SmplBody
from .landmarks import SMPL_JOINTS
from .marked_body import STRAIGHT_OFFSETS
from .reading import read_positions

_FPS = 30.0
_BODY_JOINTS = {
    22: range(JOINT_COUNT),
    30: (0, 22, 26, 1, 23, 27, 2, 24, 28, 3, 25, 29, 4, 10, 16, 6, 11, 17, 12, 18, 13, 19),
    77: (0, 67, 72, 1, 68, 73, 2, 69, 74, 3, 70, 75, 4, 11, 39, 6, 12, 40, 13, 41, 14, 42),
}
"""For each skeleton's joint count, its joints in SMPL's order."""
_MOST_STRETCH, _MOST_MISSHAPE = 0.02, 0.22
"""Metres that a bone may vary in its parent's frame, and be from the average adult's, for the rotations to be used."""


def recognises(file: CaptureFile) -> bool:
    return "posed_joints" in file.archive


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    """The stored rotations hold the true twist. Without them, or with another rest pose, positions are fitted."""
    fields = file.archive
    shape = read_shape(fields, "posed_joints")
    if len(shape) != 3 or shape[1] not in _BODY_JOINTS:
        raise SurefootError(
            f"It is Kimodo's, with joints of shape {shape}. Surefoot reads one sample on the SOMA or SMPL-X skeleton "
            "(30, 77 or 22 joints), and not the G1 robot's 34."
        )
    check_frame_count(shape[0])
    joints, fps = list(_BODY_JOINTS[shape[1]]), read_frame_rate(fields) or _FPS
    positions = read_vectors(fields, "posed_joints", shape[1:2], gaps=True)[:, joints]
    if "global_rot_mats" in fields:
        rotvecs = read_matrices_as_rotvecs(fields, "global_rot_mats", shape[1], shape[0], gaps=True)[:, joints]
        if raw := _read_rotations(positions, rotvec_to_matrix(rotvecs), fps):
            return [raw]
    return [read_positions(positions, SMPL_JOINTS, fps, "Y", Ambiguity.NONE, metres=1)]


def _read_rotations(positions: np.ndarray, world: np.ndarray, fps: float) -> RawCapture | None:
    parents = [0, *PARENTS[1:]]
    bones = rotate(transpose(world[:, parents]), positions - positions[:, parents])
    lost = np.isnan(bones).any((1, 2))
    check_lost_frames(lost)
    offsets = np.median(bones[~lost], axis=0)
    stretch, misshape = abs(bones[~lost] - offsets).mean(0).max(), abs(offsets - STRAIGHT_OFFSETS).max()
    if stretch > _MOST_STRETCH or misshape > _MOST_MISSHAPE:
        return None
    body = SmplBody(Skeleton(ANCESTRY @ offsets + Skeleton.mean().joints[0]), np.zeros(3))
    return body.animate(matrix_to_rotvec(world_to_local(world)), positions[:, 0], fps, "Y", Ambiguity.NONE)


FORMAT = Format("Kimodo", ".npz", recognises, read)
