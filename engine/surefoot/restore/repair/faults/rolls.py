"""Find and remove a roll of a limb's bone about its own length.

Rotations that were fitted to joint positions can have any roll, since it moves no joint. It shows in the anatomy: the
joint above is twisted one way, the joint below the other way, and a knee or an elbow bends sideways or backwards.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_closing, median_filter

from ....core.flaws import Flaw
from ....core.motion.motion import Motion
from ....core.motion.resampling import NATIVE_FPS
from ....core.motion.rotations import compute_twist, rotate, rotvec_to_matrix, transpose
from ....core.motion.skeleton import JOINT, PARENTS
from ....core.motion.transforms import normalise
from ....core.runs import find_runs
from ..settings import BoneRoll, RollSettings
from .viterbi import run_viterbi


class _Bone(NamedTuple):
    """From the joint `top` to `end`. `bend` is the Z toward which the next bone bends, or 0 if `end` is no hinge."""

    name: str
    top: int
    end: int
    bend: int


_BONES = {
    f"rolled {side} {name.replace('_', ' ')}": _Bone(name, JOINT[f"{side}_{top}"], JOINT[f"{side}_{end}"], bend)
    for name, top, end, bend in (
        ("thigh", "hip", "knee", -1),
        ("upper_arm", "shoulder", "elbow", 1),
        ("shin", "knee", "ankle", 0),
        ("forearm", "elbow", "wrist", 0),
    )
    for side in ("left", "right")
}
"""By the kind of flaw. Upper bones come first, because their roll also twists the joint of the lower ones."""
ROLL_KINDS = frozenset(_BONES)


def find_rolls(motion: Motion, settings: RollSettings) -> list[Flaw]:
    """The search is repeated, since a bone is the likelier to be rolled in frames where other limbs are."""
    flaws: list[Flaw] = []
    for _ in range(3):
        if not (flaws := _search_bones(motion, flaws, settings)):
            break
    return flaws


def _search_bones(motion: Motion, earlier: list[Flaw], settings: RollSettings) -> list[Flaw]:
    flaws: list[Flaw] = []
    for kind, bone in _BONES.items():
        company = np.zeros(len(motion), int)
        for flaw in earlier:
            company[flaw.first : flaw.last + 1] += bool(bone.bend and _BONES[flaw.kind].bend and flaw.kind != kind)
        found = [Flaw(start, stop - 1, kind) for start, stop in _find_rolled_runs(motion, bone, company, settings)]
        motion, flaws = remove_rolls(motion, found, settings), flaws + found
    return flaws


def remove_rolls(motion: Motion, flaws: Iterable[Flaw], settings: RollSettings) -> Motion:
    """Turn back the bones that `flaws` name. Every joint stays where it is."""
    flaws = [flaw for flaw in flaws if flaw.kind in _BONES]
    for kind, bone in _BONES.items():
        if not (spans := [slice(flaw.first, flaw.last + 1) for flaw in flaws if flaw.kind == kind]):
            continue
        angles, rotations = _measure_roll(motion, bone, settings)[0], motion.rotations.copy()
        axis, jumps = normalise(motion.skeleton.offsets[bone.end]), _measure_jumps(motion, bone, angles)
        for span in spans:
            back = rotvec_to_matrix(np.outer(-_estimate_error(angles, jumps, span, motion.fps, settings), axis))
            rotations[span, bone.top] = motion.rotations[span, bone.top] @ back
            carried = motion.rotations[span, bone.end]
            # No joint lies beyond a hand, so it may have rolled with the forearm. The straighter wrist is the true one.
            choices = [transpose(back) @ carried, *([] if bone.end in PARENTS else [carried])]
            rotations[span, bone.end] = min(choices, key=lambda wrist: np.abs(compute_twist(wrist, axis)).mean())
        motion = replace(motion, rotations=rotations)
    return motion


def _wrap(angles: np.ndarray) -> np.ndarray:
    return (angles + np.pi) % (2 * np.pi) - np.pi


def _measure_roll(motion: Motion, bone: _Bone, settings: RollSettings) -> tuple[np.ndarray, np.ndarray]:
    """(T,) radians from the most natural roll, and (T,) how much of that the joints at both ends of the bone confirm.

    The roll is the circular mean of its signs, each weighted by its precision. One twisted joint confirms nothing: an
    arm that circles twists its shoulder by any angle. A hinge that bends backwards needs no confirming.
    """
    spread: BoneRoll = getattr(settings, bone.name)
    offsets, rotations = motion.skeleton.offsets, motion.rotations
    axis = normalise(offsets[bone.end])

    def weigh_twist(joint: int, along: np.ndarray, degrees: float) -> np.ndarray:
        """(T,) complex. A twist loses its meaning as the joint folds back on itself."""
        unfolded = (1 + rotate(rotations[:, joint], along) @ along) / 2
        return np.exp(1j * compute_twist(rotations[:, joint], along)) * unfolded / degrees**2

    above = weigh_twist(bone.top, axis, spread.top_degrees)
    is_backwards = np.zeros(len(motion), bool)
    if bone.bend:
        tip = PARENTS.index(bone.end)
        lower = normalise(offsets[tip])
        below = weigh_twist(bone.end, lower, spread.end_degrees).conj()
        if tip in PARENTS:  # a shin may be rolled as well, and the foot tells by how much
            below *= np.exp(-1j * compute_twist(rotations[:, tip], lower))
        forward = normalise(bone.bend * (np.array([0, 0, 1.0]) - axis * axis[2]))
        direction = rotate(rotations[:, bone.end], lower)
        bend = direction @ forward - 1j * (direction @ np.cross(axis, forward))
        is_backwards = bend.real < -np.sin(np.radians(settings.backwards_degrees))
        clear = np.maximum(np.abs(bend) - np.sin(np.radians(settings.straight_degrees)), 0)
        below += np.exp(1j * np.angle(bend)) * (clear / spread.hinge_degrees) ** 2
    else:
        below = weigh_twist(bone.end, axis, spread.end_degrees).conj()
    if bone.end not in PARENTS:  # a hand may have rolled with its forearm, so the elbow tells, and the wrist only adds
        angles, is_telling = np.angle(above), np.abs(above) * spread.top_degrees**2 > settings.least_unfolded
        return angles, (np.abs(angles) + np.clip(np.angle(below) * np.sign(angles), 0, np.abs(angles))) * is_telling
    angles, top = np.angle(above + below), np.angle(above)
    telling = np.minimum(np.abs(above) * spread.top_degrees**2, np.abs(below) * spread.end_degrees**2)
    confirmed = np.minimum(np.abs(angles), np.abs(np.angle(below))) * (telling > settings.least_unfolded)
    confirmed *= np.abs(_wrap(top - angles)) < np.abs(top) + np.radians(spread.top_degrees) / 2
    return angles, np.where(is_backwards, np.abs(angles), confirmed)


def _measure_jumps(motion: Motion, bone: _Bone, angles: np.ndarray) -> np.ndarray:
    """(T - 1,) radians by which the roll jumps from each frame to the next, or 0 if the bone's direction jumps too."""
    axis = normalise(motion.skeleton.offsets[bone.end])
    rotations = motion.rotations[:, bone.top]
    twists = compute_twist(transpose(rotations[:-1]) @ rotations[1:], axis)
    steps = np.column_stack([twists, _wrap(np.diff(angles)), np.diff(rotate(rotations, axis), axis=0)])
    steps -= median_filter(steps, 5, axes=0, mode="mirror")
    stays = 3 * np.linalg.norm(steps[:, 2:], axis=1) < np.abs(steps[:, 0])
    return steps[:, 0] * (stays & (2 * np.abs(steps[:, 1]) > np.abs(steps[:, 0])))


def _find_rolled_runs(
    motion: Motion, bone: _Bone, company: np.ndarray, settings: RollSettings
) -> list[tuple[int, int]]:
    """A bone is rolled where its roll is unnatural for long, or somewhat so between two jumps.

    `company` (T,) counts the other limbs that are rolled. Two of them confirm this bone's roll.
    """
    angles, confirmed = _measure_roll(motion, bone, settings)
    strain = np.where(company > 1, np.abs(angles), confirmed) / np.radians(getattr(settings, bone.name).most_degrees)
    strain[company > 0] *= settings.company_factor
    steps, least = _measure_jumps(motion, bone, angles), np.radians(settings.jump_degrees)
    jumps = np.abs(steps) > least
    for entry, exit_ in pairwise(np.flatnonzero(jumps)):
        inside = slice(entry + 1, exit_ + 1)
        is_undone = abs(_wrap(steps[entry] + steps[exit_])) < least / 2
        if is_undone and np.abs(_wrap(angles[inside] - steps[entry])).mean() < np.abs(angles[inside]).mean():
            strain[inside] = settings.greatest_strain
    if strain.max() < 1 and not jumps.any():
        return []
    sound = np.minimum(strain, settings.greatest_strain) ** 2
    costs = np.column_stack([sound, np.ones(len(motion))]) * settings.cost_per_second / motion.fps
    transitions = np.tile(1 - np.eye(2), (len(motion) - 1, 1, 1))
    transitions[jumps] = settings.jump_cost * np.diag([1, 0.5])
    rolled = run_viterbi(transitions, costs, np.array([0, settings.open_end_cost])) > 0
    for start, stop in find_runs(rolled):
        if (
            stop - start < settings.shortest_seconds * motion.fps
            or np.median(strain[start:stop]) < settings.edge_strain
        ):
            rolled[start:stop] = False
    # A roll that sets in gradually reaches out to where it is natural again, or to a jump.
    for start, stop in find_runs(rolled):
        while start > 0 and strain[start - 1] > settings.edge_strain and not jumps[start - 1]:
            start -= 1
        while stop < len(motion) and strain[stop] > settings.edge_strain and not jumps[stop - 1]:
            stop += 1
        rolled[start:stop] = True
    # A few frames between two rolled spans would pass their roll on to both, as if it were the natural one.
    return find_runs(rolled | binary_closing(rolled, np.ones(max(round(settings.shortest_seconds * motion.fps), 1))))


def _estimate_error(
    angles: np.ndarray, jumps: np.ndarray, span: slice, fps: float, settings: RollSettings
) -> np.ndarray:
    """Radians for each frame of `span`, from the roll `angles` (T,) and their `jumps` (T - 1,)."""
    inside, edges = angles[span], [edge for edge in (span.start - 1, span.stop) if 0 <= edge < len(angles)]
    entering, leaving = jumps[max(span.start - 1, 0) : span.start], -jumps[span.stop - 1 : span.stop]
    steps, least = np.concatenate([entering, leaving]), np.radians(settings.jump_degrees)
    if len(steps) and np.abs(steps).min() > least and abs(_wrap(steps[0] - steps[-1])) < least:
        # The same jump in and out: the bone's own twisting is still there, under a constant error.
        error = steps[0] + np.linspace(0, 1, len(inside)) * _wrap(steps[-1] - steps[0])
        if np.abs(_wrap(inside - error - angles[edges].mean())).mean() < least:
            return error
    # Otherwise the roll becomes the natural one, and leads from and to that of the frames on either side.
    frames, decay = np.arange(span.start, span.stop), settings.decay_frames * fps / NATIVE_FPS
    weights = np.exp(-np.abs(frames[:, None] - np.array(edges)) / decay)
    return inside - weights @ angles[edges] / np.maximum(weights.sum(1), 1)
