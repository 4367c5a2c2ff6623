"""Left taken for right, and front for back. Such frames hold the true pose, so they need only be put right."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...core.flaws import Flaw
from ...core.motion.footage import Footage
from ...core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ...core.motion.mirror import mirror_rotations
from ...core.motion.motion import Motion
from ...core.motion.skeleton import JOINT
from ...core.runs import find_runs
from .flaw_kinds import SWAPPED_ARMS, SWAPPED_LEGS, TURNED_ROUND
from .keypoints import KEYPOINT_JOINTS, compute_keypoint_residuals, compute_oks_terms, read_confidence
from .parts import ARMS, LEGS, PART_OF_JOINT

JITTER = 0.015
"""Metres of a jump between frames that tell nothing."""
# Prices, in the log of how much smoother a change of state must make the motion.
EDGE_PRICE = 0.6
PRICE_A_SECOND = 0.6
OPEN_END_PRICE = 0.8
"""For a swap that reaches the clip's first or last frame, and so shows only one edge."""
KEYPOINT_PRICE_A_SECOND = 12.0
"""For a part that misses its keypoints altogether."""

Undo = Callable[[np.ndarray], np.ndarray]


def _exchanged(parts: list[int], rotations: np.ndarray) -> np.ndarray:
    return np.where(np.isin(PART_OF_JOINT, parts)[:, None, None], mirror_rotations(rotations), rotations)


def _half_turned(signs: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    turned = rotations.copy()
    turned[:, 0] *= signs
    return turned


def _both(*names: str) -> list[int]:
    return [JOINT[f"{side}_{name}"] for name in names for side in ("left", "right")]


_ABOUT_VERTICAL, _ABOUT_SPINE = np.array([[-1], [-1], [1]]), np.array([-1, 1, -1])
_KINDS: dict[str, tuple[list[int], list[Undo]]] = {
    # For each, the joints that show it and the ways to undo it. The facing goes first, as keypoints judge limbs by it.
    TURNED_ROUND: (_both("hip", "shoulder"), [partial(_half_turned, way) for way in (_ABOUT_VERTICAL, _ABOUT_SPINE)]),
    SWAPPED_LEGS: (_both("knee", "ankle", "foot"), [partial(_exchanged, LEGS)]),
    SWAPPED_ARMS: (_both("elbow", "wrist"), [partial(_exchanged, ARMS)]),
}


@dataclass(frozen=True)
class Swap:
    flaw: Flaw
    undo: Undo


def find_swaps(motion: Motion, footage: Footage | None) -> list[Swap]:
    """The spans whose undoing takes a jump out of the motion at each end."""
    swaps: list[Swap] = []
    for kind, (joints, undos) in _KINDS.items():
        states = [motion, *(replace(motion, rotations=undo(motion.rotations)) for undo in undos)]
        places = np.stack([_telltales(state, kind, joints) for state in states], axis=1)
        prices = PRICE_A_SECOND * (np.arange(len(states)) > 0) + np.zeros((len(motion), 1))
        if footage and footage.keypoints is not None:
            prices += KEYPOINT_PRICE_A_SECOND * np.stack(
                [_mismatch(state, footage, joints) for state in states], axis=1
            )
        path = _cheapest_path(_changing_prices(places), prices / motion.fps)
        found = [
            Swap(Flaw(start, stop - 1, kind), undo)
            for state, undo in enumerate(undos, start=1)
            for start, stop in find_runs(path == state)
        ]
        motion, swaps = undo_swaps(motion, found), swaps + found
    return swaps


def undo_swaps(motion: Motion, swaps: Iterable[Swap]) -> Motion:
    rotations = motion.rotations.copy()
    for swap in swaps:
        span = slice(swap.flaw.first, swap.flaw.last + 1)
        rotations[span] = swap.undo(rotations[span])
    return replace(motion, rotations=rotations)


def _telltales(motion: Motion, kind: str, joints: list[int]) -> np.ndarray:
    """(T, N, 3) points on an adult that only this kind of flaw moves."""
    if kind == TURNED_ROUND:
        return 0.3 * motion.rotations[:, 0].swapaxes(1, 2)
    offsets = motion.skeleton.offsets / motion.skeleton.size
    return compute_joint_positions(local_to_pelvis_frame(motion.rotations)[None], offsets[None])[0][:, joints]


def _mismatch(motion: Motion, footage: Footage, joints: list[int]) -> np.ndarray:
    weights = read_confidence(footage) * np.isin(KEYPOINT_JOINTS, joints)
    wrong = 1 - compute_oks_terms(compute_keypoint_residuals(footage, motion.in_world()[0]), motion.skeleton.size)
    return (weights * wrong).sum(1) / np.isin(KEYPOINT_JOINTS, joints).sum()


def _changing_prices(places: np.ndarray) -> np.ndarray:
    """(T - 1, from, to) for `places` (T, states, N, 3)."""
    steps = np.pad(np.diff(places, axis=0), [(1, 1), *[(0, 0)] * 3])
    before, after = steps[:-2, :, None], steps[2:, None]
    jumps = places[1:, None] - places[:-1, :, None] - (before + after) / 2
    roughness = np.log(JITTER + (np.linalg.norm(jumps, axis=-1) + np.linalg.norm(after - before, axis=-1) / 4).mean(-1))
    staying = np.einsum("tss->ts", roughness)
    return roughness - (staying[:, :, None] + staying[:, None]) / 2 + EDGE_PRICE * (1 - np.eye(places.shape[1]))


def _cheapest_path(changing: np.ndarray, staying: np.ndarray) -> np.ndarray:
    """Each frame's state (T,), by Viterbi's method. State 0 is the capture as it is."""
    at_ends = OPEN_END_PRICE * (np.arange(staying.shape[1]) > 0)
    total, came_from = staying[0] + at_ends, []
    for step in changing + staying[1:, None]:
        options = total[:, None] + step
        total = options.min(0)
        came_from.append(options.argmin(0))
    path = [int((total + at_ends).argmin())]
    for choice in reversed(came_from):
        path.append(choice[path[-1]])
    return np.array(path[::-1])
