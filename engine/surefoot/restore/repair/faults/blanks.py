"""Find frames that hold no capture. A tool that detects nobody writes zeros, or repeats its last pose.

On a rig, zeros arrive as that rig's rest pose, which can be any pose. So a blank is known by its edges.
"""

import numpy as np

from ....core.motion.motion import Motion
from ....core.runs import find_runs
from ..settings import BlankSettings

_SAME = 1e-5
"""Radians or metres within which two frames are copies. No captured body holds this still."""


def find_frozen_steps(motion: Motion) -> np.ndarray:
    """(T - 1,) bool, where the next frame is a copy of this one."""
    turns, moves = np.abs(np.diff(motion.rotations, axis=0)), np.abs(np.diff(motion.root, axis=0))
    return (turns.max((1, 2, 3)) < _SAME) & (moves.max(1) < _SAME)


def find_blanks(motion: Motion, missing: np.ndarray, settings: BlankSettings) -> np.ndarray:
    """(T,) bool, among the frames that are not already `missing` (T,)."""
    blank, known = np.zeros(len(motion), bool), np.flatnonzero(~missing)
    if len(known) < 3:
        return blank
    motion = Motion(motion.rotations[known], motion.root[known], motion.fps, motion.skeleton)
    frozen, unturned = find_frozen_steps(motion), np.abs(motion.rotations - np.eye(3)).max((2, 3)) < _SAME
    runs = find_runs(unturned[:, 1:].all(1))
    runs += [(start, stop + 1) for start, stop in find_runs(frozen) if not unturned[start, 1:].all()]
    if not runs:
        return blank
    steps = np.linalg.norm(np.diff(motion.in_world()[0], axis=0), axis=-1).mean(1) / motion.skeleton.size
    reach = max(round(settings.context_seconds * motion.fps), 3)
    for start, stop in runs:
        # On each side that the clip has: the step across the run's edge, and then the steps beyond it.
        sides = [slice(max(start - reach, 0), start), slice(stop - 1, stop - 1 + reach)]
        entering, leaving = steps[sides[0]][::-1], steps[sides[1]]
        edges = [side for side in (entering, leaving) if len(side)]
        if not unturned[start].all() and any(3 * frozen[side].sum() >= max(len(frozen[side]), 3) for side in sides):
            continue  # one of a series of holds, as in stepped keys
        widths = [_measure_jump(side, settings.least_jump, motion.fps, settings) for side in (entering, leaving)]
        if edges and np.count_nonzero(widths) == len(edges):
            early, late = (max(width - 1, 0) for width in widths)
            blank[known[start - early : stop + late]] = True
        elif _stops_dead(entering) and (
            width := _measure_jump(leaving, settings.least_frozen_jump, motion.fps, settings)
        ):
            blank[known[start + 1 : stop + width - 1]] = True
    return blank


def find_blank_path(motion: Motion, missing: np.ndarray, settings: BlankSettings) -> np.ndarray:
    """(T,) bool, where the pose goes on but the pelvis has jumped to one fixed point, such as the origin."""
    steps = np.linalg.norm(np.diff(motion.root, axis=0), axis=1) / motion.skeleton.size
    fixed, blank = (steps < _SAME) & ~find_frozen_steps(motion) & ~missing[1:], np.zeros(len(motion), bool)
    for start, stop in find_runs(fixed):
        edges = [side for side in (steps[:start][::-1], steps[stop:]) if len(side) > 1]
        blank[start : stop + 1] = bool(edges) and all(
            side[1] > _SAME and _measure_jump(side, settings.least_path_jump, motion.fps, settings) for side in edges
        )
    return blank & ~missing


def _measure_jump(steps: np.ndarray, least: float, fps: float, settings: BlankSettings) -> int:
    """How many of these `steps` away from a run's edge are a jump: none, one, or more in a clip that was resampled."""
    for width in range(1, min(len(steps), max(round(settings.jump_seconds * fps), 1)) + 1):
        usual = steps[width] if width < len(steps) else 0
        if steps[:width].min() > settings.jump_ratio * usual + least / width:
            return width
    return 0


def _stops_dead(steps: np.ndarray) -> bool:
    """Whether the body ran into a hold at its full speed. An animator eases into one."""
    return len(steps) > 1 and steps[0] > np.median(steps) / 2
