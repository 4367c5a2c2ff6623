"""Find spans where a capture confused left with right, or front with back. Those can be undone exactly.

Each frame has a hidden state: as captured (0), or undone in one of a few ways. The Viterbi algorithm finds the
sequence of states that makes the motion smoothest, at a cost for each switch and for each second undone.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ....core.flaws import Flaw
from ....core.motion.footage import Footage
from ....core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ....core.motion.mirror import mirror_rotations
from ....core.motion.motion import Motion
from ....core.motion.skeleton import JOINT
from ....core.runs import find_runs
from ..flaw_kinds import SWAPPED_ARMS, SWAPPED_LEGS, TURNED_ROUND
from ..keypoints import KEYPOINT_JOINTS, compute_keypoint_residuals, compute_oks_terms, read_confidence
from ..parts import ARMS, LEGS, PART_OF_JOINT
from ..settings import SwapSettings
from .viterbi import run_viterbi

Undo = Callable[[np.ndarray], np.ndarray]
"""From swapped rotations (T, 22, 3, 3) to the true ones."""


@dataclass(frozen=True)
class Swap:
    flaw: Flaw
    undo: Undo


def _exchange_sides(parts: list[int], rotations: np.ndarray) -> np.ndarray:
    return np.where(np.isin(PART_OF_JOINT, parts)[:, None, None], mirror_rotations(rotations), rotations)


def _turn_pelvis(signs: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """A half turn negates two rows of the matrix if it is about a world axis, or two columns if about a local one."""
    turned = rotations.copy()
    turned[:, 0] *= signs
    return turned


def _list_both_sides(*names: str) -> list[int]:
    return [JOINT[f"{side}_{name}"] for name in names for side in ("left", "right")]


_HALF_TURNS = np.array([[-1], [-1], [1]]), np.array([-1, 1, -1])
"""About the vertical, and about the spine."""
_KINDS: dict[str, tuple[list[int], list[Undo]]] = {
    TURNED_ROUND: (_list_both_sides("hip", "shoulder"), [partial(_turn_pelvis, signs) for signs in _HALF_TURNS]),
    SWAPPED_LEGS: (_list_both_sides("knee", "ankle", "foot"), [partial(_exchange_sides, LEGS)]),
    SWAPPED_ARMS: (_list_both_sides("elbow", "wrist"), [partial(_exchange_sides, ARMS)]),
}
"""The joints that each kind moves, and the ways to undo it. The facing is first, since it moves the limbs' joints."""


def find_swaps(motion: Motion, footage: Footage | None, settings: SwapSettings) -> list[Swap]:
    """The spans whose undoing removes a jump at each end, or fits the keypoints better."""
    swaps: list[Swap] = []
    for kind, (joints, undos) in _KINDS.items():
        states = [motion, *(replace(motion, rotations=undo(motion.rotations)) for undo in undos)]
        points = np.stack([_locate_probes(state, kind, joints, settings) for state in states], axis=1)
        is_undone = np.arange(len(states)) > 0
        costs = np.tile(settings.cost_per_second * is_undone, (len(motion), 1))
        if footage and footage.keypoints is not None:
            mismatch = np.stack([_measure_mismatch(state, footage, joints) for state in states], axis=1)
            costs += settings.keypoint_cost_per_second * mismatch
        transitions = _compute_transition_costs(points, settings)
        path = run_viterbi(transitions, costs / motion.fps, settings.open_end_cost * is_undone)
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


def _locate_probes(motion: Motion, kind: str, joints: list[int], settings: SwapSettings) -> np.ndarray:
    """(T, N, 3) points on an adult that this kind of swap moves and the other kinds do not."""
    if kind == TURNED_ROUND:
        return settings.facing_lever * motion.rotations[:, 0].swapaxes(1, 2)
    offsets = motion.skeleton.offsets / motion.skeleton.size
    return compute_joint_positions(local_to_pelvis_frame(motion.rotations), offsets)[:, joints]


def _measure_mismatch(motion: Motion, footage: Footage, joints: list[int]) -> np.ndarray:
    """(T,) from 0, where `joints` fit their keypoints or are unseen, to 1 where they miss them altogether."""
    counted = np.isin(KEYPOINT_JOINTS, joints)
    terms = compute_oks_terms(compute_keypoint_residuals(footage, motion.in_world()[0]), motion.skeleton.size)
    return (read_confidence(footage) * counted * (1 - terms)).sum(1) / counted.sum()


def _compute_transition_costs(points: np.ndarray, settings: SwapSettings) -> np.ndarray:
    """(T - 1, from, to) for `points` (T, states, N, 3): the log of how much rougher switching is than staying."""
    steps = np.pad(np.diff(points, axis=0), [(1, 1), *[(0, 0)] * 3])
    before, after = steps[:-2, :, None], steps[2:, None]
    # A jump is the part of a step that the velocities on either side do not explain.
    jumps = np.linalg.norm(points[1:, None] - points[:-1, :, None] - (before + after) / 2, axis=-1)
    roughness = np.log(settings.noise_floor + (jumps + np.linalg.norm(after - before, axis=-1) / 4).mean(-1))
    staying = np.einsum("tss->ts", roughness)
    switching = settings.switch_cost * (1 - np.eye(points.shape[1]))
    return roughness - (staying[:, :, None] + staying[:, None]) / 2 + switching
