"""BVH as most programs expect it: Y up, in centimetres, with Z, X, Y rotations."""

import io

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import Y_UP_TO_Z_UP
from ...motion.skeleton import JOINT_NAMES, PARENTS, Skeleton

TIPS = {
    "head": (0, 0.15, 0),
    "left_wrist": (0.1, 0, 0),
    "right_wrist": (-0.1, 0, 0),
    "left_foot": (0, 0, 0.06),
    "right_foot": (0, 0, 0.06),
}
"""Where the bones that carry no other end, in rest space and metres."""
_CENTIMETRES = 100
_ROTATIONS = "Zrotation Xrotation Yrotation"


def to_bytes(motion: Motion) -> bytes:
    motion, order = motion.turned(Y_UP_TO_Z_UP.T), list[int]()
    lines = ["HIERARCHY", *_joint_lines(motion.skeleton, 0, order), "MOTION", f"Frames: {len(motion)}"]
    angles = np.degrees(_continuous_eulers(motion.rotations[:, order])).reshape(len(motion), -1)
    buffer, header = io.BytesIO(), "\n".join([*lines, f"Frame Time: {1 / motion.fps:.10f}"])
    np.savetxt(buffer, np.hstack([motion.root * _CENTIMETRES, angles]), "%.5f", header=header, comments="")
    return buffer.getvalue()


def _joint_lines(skeleton: Skeleton, joint: int, order: list[int]) -> list[str]:
    """The joint and all that it carries, which are added to `order`."""
    order.append(joint)
    channels = f"3 {_ROTATIONS}" if joint else f"6 Xposition Yposition Zposition {_ROTATIONS}"
    body = [_offset(skeleton.offsets[joint]), f"CHANNELS {channels}"]
    for child in (child for child, parent in enumerate(PARENTS) if parent == joint):
        body += _joint_lines(skeleton, child, order)
    if tip := TIPS.get(JOINT_NAMES[joint]):
        body += _block("End Site", [_offset(np.multiply(tip, skeleton.size))])
    return _block(f"{'JOINT' if joint else 'ROOT'} {JOINT_NAMES[joint]}", body)


def _block(title: str, body: list[str]) -> list[str]:
    return [title, "{", *(f"\t{line}" for line in body), "}"]


def _offset(metres: np.ndarray) -> str:
    return "OFFSET " + " ".join(f"{value:.5f}" for value in metres * _CENTIMETRES)


def _continuous_eulers(matrices: np.ndarray) -> np.ndarray:
    """(T, ..., 3) Z, X and Y angles that change least from frame to frame, so that nothing spins between two."""
    z = np.arctan2(-matrices[..., 0, 1], matrices[..., 1, 1])
    # What is left once Z is undone, which keeps the three exact together where X is a right angle.
    across = np.cos(z)[..., None] * matrices[..., 0, :] + np.sin(z)[..., None] * matrices[..., 1, :]
    x = np.arctan2(matrices[..., 2, 1], np.hypot(matrices[..., 0, 1], matrices[..., 1, 1]))
    angles = np.stack([z, x, np.arctan2(across[..., 2], across[..., 0])], axis=-1)
    others = angles * [1, -1, 1] + np.pi
    swaps = np.cos(angles[1:] - others[:-1]).sum(-1) > np.cos(angles[1:] - angles[:-1]).sum(-1)
    swapped = np.cumsum(np.concatenate([np.zeros((1, *swaps.shape[1:]), int), swaps]), axis=0) % 2
    return np.unwrap(np.where(swapped[..., None], others, angles), axis=0)
