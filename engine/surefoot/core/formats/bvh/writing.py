"""Write BVH as most programs expect it: Y up, in centimetres, with Z, X, Y rotations."""

import io

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import Y_UP_TO_Z_UP
from ...motion.skeleton import JOINT_NAMES, PARENTS, Skeleton

_END_SITES = {
    "head": (0, 0.15, 0),
    "left_wrist": (0.1, 0, 0),
    "right_wrist": (-0.1, 0, 0),
    "left_foot": (0, 0, 0.06),
    "right_foot": (0, 0, 0.06),
}
"""The offset from each leaf joint to the tip of its bone: metres on an average adult, in rest space."""
_CENTIMETRES_PER_METRE = 100
_ROTATION_CHANNELS = "Zrotation Xrotation Yrotation"


def to_bytes(motion: Motion) -> bytes:
    motion = motion.turned(Y_UP_TO_Z_UP.T)
    lines = ["HIERARCHY", *_format_joint(motion.skeleton, 0), "MOTION", f"Frames: {len(motion)}"]
    angles = np.degrees(_matrices_to_eulers(motion.rotations[:, _list_depth_first(0)])).reshape(len(motion), -1)
    buffer, header = io.BytesIO(), "\n".join([*lines, f"Frame Time: {1 / motion.fps:.10f}"])
    np.savetxt(buffer, np.hstack([motion.root * _CENTIMETRES_PER_METRE, angles]), "%.5f", header=header, comments="")
    return buffer.getvalue()


def _list_children(joint: int) -> list[int]:
    return [child for child, parent in enumerate(PARENTS) if parent == joint]


def _list_depth_first(joint: int) -> list[int]:
    """Return `joint` and its descendants in the order of the hierarchy's text, which the columns follow."""
    return [joint, *(descendant for child in _list_children(joint) for descendant in _list_depth_first(child))]


def _format_joint(skeleton: Skeleton, joint: int) -> list[str]:
    """Return the lines of `joint` and its descendants."""
    channels = f"3 {_ROTATION_CHANNELS}" if joint else f"6 Xposition Yposition Zposition {_ROTATION_CHANNELS}"
    lines = [_format_offset(skeleton.offsets[joint]), f"CHANNELS {channels}"]
    for child in _list_children(joint):
        lines += _format_joint(skeleton, child)
    if tip := _END_SITES.get(JOINT_NAMES[joint]):
        lines += _format_block("End Site", [_format_offset(np.multiply(tip, skeleton.size))])
    return _format_block(f"{'JOINT' if joint else 'ROOT'} {JOINT_NAMES[joint]}", lines)


def _format_block(title: str, lines: list[str]) -> list[str]:
    return [title, "{", *(f"\t{line}" for line in lines), "}"]


def _format_offset(metres: np.ndarray) -> str:
    return "OFFSET " + " ".join(f"{value:.5f}" for value in metres * _CENTIMETRES_PER_METRE)


def _matrices_to_eulers(matrices: np.ndarray) -> np.ndarray:
    """(T, ..., 3) Z, X and Y angles that are continuous in time, so that interpolating them never spins a joint."""
    z = np.arctan2(-matrices[..., 0, 1], matrices[..., 1, 1])
    # Y comes from the first row with Z undone. That keeps the product exact in gimbal lock, where Z is arbitrary.
    first_row = np.cos(z)[..., None] * matrices[..., 0, :] + np.sin(z)[..., None] * matrices[..., 1, :]
    x = np.arctan2(matrices[..., 2, 1], np.hypot(matrices[..., 0, 1], matrices[..., 1, 1]))
    angles = np.stack([z, x, np.arctan2(first_row[..., 2], first_row[..., 0])], axis=-1)
    # Every rotation has a second set of angles. Switch to the other set whenever it is nearer to the last frame.
    alternatives = angles * [1, -1, 1] + np.pi
    switches = np.cos(angles[1:] - alternatives[:-1]).sum(-1) > np.cos(angles[1:] - angles[:-1]).sum(-1)
    is_switched = np.cumsum(np.concatenate([np.zeros((1, *switches.shape[1:]), int), switches]), axis=0) % 2
    return np.unwrap(np.where(is_switched[..., None], alternatives, angles), axis=0)
