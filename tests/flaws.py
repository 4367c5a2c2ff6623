"""Flaws and footage whose truth is known."""

from dataclasses import replace

import numpy as np

from surefoot.core.motion.footage import Footage
from surefoot.core.motion.mirror import mirror_rotations
from surefoot.core.motion.rotations import (
    Y_UP_TO_Z_UP,
    matrix_to_rotvec,
    rotate,
    rotvec_to_matrix,
    transpose,
    yaw_matrix,
)
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.motion.transforms import make_transforms, normalise
from surefoot.core.scene.body import Body
from surefoot.restore.repair.keypoints import KEYPOINT_JOINTS
from surefoot.restore.repair.parts import LEGS, PART_OF_JOINT

PICTURE = 128


def changed(motion, span, change):
    rotations = motion.rotations.copy()
    rotations[span] = change(rotations[span].copy())
    return replace(motion, rotations=rotations)


def swapped(motion, span, parts=LEGS):
    chosen = np.isin(PART_OF_JOINT, parts)[:, None, None]
    return changed(motion, span, lambda poses: np.where(chosen, mirror_rotations(poses), poses))


def turned_round(motion, span):
    return changed(motion, span, lambda poses: np.concatenate([yaw_matrix(np.pi) @ poses[:, :1], poses[:, 1:]], 1))


def lost(motion, span, seed=0):
    """Every joint slides some way off and comes back."""
    off = np.random.default_rng(seed).normal(0, 0.35, (22, 3))
    return changed(motion, span, lambda poses: poses @ rotvec_to_matrix(_bump(len(poses)) * off))


def gesture(motion, span, joint, turn):
    """One joint turns and comes back as smoothly as a real one."""
    off = np.outer(np.arange(22) == joint, turn)
    return changed(motion, span, lambda poses: poses @ rotvec_to_matrix(_bump(len(poses)) ** 2 * off))


def blank(motion, span):
    """Zeros, as a tool writes them where it detects nobody."""
    root = motion.root.copy()
    root[span] = motion.skeleton.joints[0]
    return changed(replace(motion, root=root), span, lambda poses: np.eye(3))


def frozen(motion, span):
    """The frame before `span` is repeated through it."""
    frames = np.arange(len(motion))
    frames[span] = span.start - 1
    return replace(motion, rotations=motion.rotations[frames], root=motion.root[frames])


def spliced(motion, span, other, offset, yaw=0.0):
    """The first frames of `other` fill `span`. They start `offset` (x, y) from the body that they replace."""
    piece = other[: len(motion.root[span])].turned(yaw_matrix(yaw))
    root = motion.root.copy()
    root[span] = piece.root + np.append(root[span][0, :2] - piece.root[0, :2] + offset, 0)
    return changed(replace(motion, root=root), span, lambda poses: piece.rotations)


def restarted(motion, frame, yaw=0.0):
    """From `frame` on, the path starts again where the clip did."""
    return spliced(motion, slice(frame, None), motion[frame:], motion.root[0, :2] - motion.root[frame, :2], yaw)


def rolled(motion, span, top, end, degrees):
    """The bone between those joints turns about its own length by one angle or one a frame, and no joint moves."""
    top, end, rotations = JOINT[top], JOINT[end], motion.rotations.copy()
    roll = rotvec_to_matrix(np.multiply.outer(np.radians(degrees), normalise(motion.skeleton.offsets[end])))
    rotations[span, top], rotations[span, end] = rotations[span, top] @ roll, transpose(roll) @ rotations[span, end]
    return replace(motion, rotations=rotations)


def seated(motion, span, hip_degrees=80, knee_degrees=85, easing=4):
    """The legs ease into a seated pair over `easing` frames, under a trunk that goes on as it did."""
    frames = np.arange(len(motion))
    inside = frames[span]
    before = np.inf if inside[0] == 0 else inside - inside[0] + 1
    after = np.inf if inside[-1] == frames[-1] else inside[-1] - inside + 1
    share = np.minimum(np.minimum(before, after) / easing, 1)[:, None, None]
    legs, turns = np.isin(PART_OF_JOINT, LEGS), np.zeros((22, 3))
    for side in ("left", "right"):
        turns[[JOINT[f"{side}_hip"], JOINT[f"{side}_knee"]], 0] = np.radians([-hip_degrees, knee_degrees])
    toward = matrix_to_rotvec(transpose(motion.rotations[span]) @ rotvec_to_matrix(turns)) * legs[:, None]
    return changed(motion, span, lambda poses: poses @ rotvec_to_matrix(share * toward))


def _bump(frames):
    return np.sin(np.linspace(0, np.pi, frames + 2)[1:-1, None, None])


def seen(motion, truth, keypoints=True, masks=True):
    """`motion` with a camera that follows it, and evidence of `truth`'s poses."""
    axes = np.tile(Y_UP_TO_Z_UP @ yaw_matrix(1.0), (len(motion), 1, 1))
    lens = np.array([[1.5, 0, 0.5], [0, 1.5, 0.5], [0, 0, 1 / PICTURE]]) * PICTURE
    camera = Footage(lens, make_transforms(axes, [0, 0, 4.0] - rotate(axes, motion.root)))
    truth = replace(truth, root=motion.root)
    points = np.zeros((len(motion), 17, 3))
    points[:, 5:, :2], points[:, 5:, 2] = camera.project(truth.in_world()[0][:, KEYPOINT_JOINTS]), 0.9
    footage = replace(camera, keypoints=points if keypoints else None, masks=_masks(truth, camera) if masks else None)
    return replace(motion, footage=footage)


def _masks(motion, camera):
    body, along = Body(motion.skeleton), np.linspace(0, 1, 7)[:, None]
    ends = camera.project(body.points(motion)).astype(np.float32)
    ticks = np.arange(PICTURE, dtype=np.float32) + 0.5
    masks = np.zeros((len(motion), PICTURE, PICTURE), bool)
    for capsule, radius in enumerate(body.point_radii[::2]):
        for x, y in (ends[:, 2 * capsule, None] * (1 - along) + ends[:, 2 * capsule + 1, None] * along).transpose(
            1, 2, 0
        ):
            room = ((radius + 0.015) * camera.intrinsics[0, 0] / 4) ** 2 - (ticks - y[:, None]) ** 2
            masks |= ((ticks - x[:, None]) ** 2)[:, None] < room[:, :, None]
    return masks
