"""More standing, walking and running than the corpus has: other builds, speeds, stances and gestures."""

from dataclasses import replace

import numpy as np

from ...core.drop.character.leg_ik import measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ...core.drop.character.particles import (
    ANKLES,
    BALLS,
    HIPS,
    IS_ANCESTOR,
    KNEES,
    MASS_SHARES,
    UP,
    compute_heading,
    heading_to_axes,
    norm,
)
from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_motion
from ...core.motion.rotations import rotvec_to_matrix
from ...core.motion.skeleton import JOINT, JOINT_COUNT, Skeleton

STANDING_FRAMES = 110
BONE_SPREAD = 0.06
"""Standard deviation of a bone's length, as a share of it."""
_ARMS_AND_HEAD = np.flatnonzero(IS_ANCESTOR[JOINT["spine3"]])


def vary_locomotion(motion: Motion, gesture: Motion, random: np.random.Generator) -> Motion:
    """`motion` at another pace on another body, which sometimes takes its arms and head from `gesture`."""
    pace = random.uniform(0.88, 1.12)
    motion = sample_motion(motion, np.arange(0, len(motion) - 1, pace), motion.fps)
    positions, world = motion.in_world()
    rotations = motion.rotations.copy()
    if random.random() < 0.25:
        swept = random.uniform(0, len(gesture)) + np.arange(len(motion)) * random.choice([0, 0.5, 0.8])
        frames = (len(gesture) - 1) * (1 - np.cos(np.pi * swept / len(gesture) * 0.64)) / 2
        rotations[:, _ARMS_AND_HEAD] = sample_motion(gesture, frames, motion.fps).rotations[:, _ARMS_AND_HEAD]
    posture = random.normal(0, 0.05, (JOINT_COUNT, 3)) * IS_ANCESTOR[JOINT["spine1"], :, None]
    skeleton = _other_build(motion.skeleton, random)
    legs = [norm(each.joints[ANKLES] - each.joints[0]).mean() for each in (skeleton, motion.skeleton)]
    rise = legs[0] - legs[1] - random.exponential(0.008)
    rebuilt = Motion(rotations @ rotvec_to_matrix(posture), motion.root + rise * UP, motion.fps, skeleton)
    shift = MASS_SHARES @ (positions - rebuilt.in_world()[0]) * [1, 1, 0]
    return _standing_on(rebuilt.shifted(shift), positions[:, ANKLES], world[:, ANKLES])


def hold_stance(motion: Motion, frame: int, random: np.random.Generator) -> Motion:
    """The pose at `frame`, in which both feet are flat, held in another stance."""
    held = np.full(STANDING_FRAMES, frame)
    motion = replace(motion, rotations=motion.rotations[held], root=motion.root[held], extra_poses=None)
    positions, world = motion.in_world()
    apart = [random.normal(0, 0.04), random.uniform(-0.02, 0.08), 0] @ heading_to_axes(compute_heading(positions[0])).T
    splay = heading_to_axes(random.normal(0, 0.12, 2))
    return _standing_on(motion, positions[:, ANKLES] + [apart, -apart], splay @ world[:, ANKLES])


def _standing_on(motion: Motion, ankles: np.ndarray, feet: np.ndarray) -> Motion:
    drop = smooth_peaks(measure_pelvis_drop(motion, ankles), 3)
    return solve_leg_ik(motion.shifted(drop[:, None] * [0, 0, -1]), ankles, feet)


def _other_build(skeleton: Skeleton, random: np.random.Generator) -> Skeleton:
    """Its feet are kept, so that the soles stay on the floor."""
    mean = random.choice([0, random.random(), 1])
    offsets = skeleton.offsets * (1 - mean) + Skeleton.mean().offsets * mean
    scales = {name.split("_")[-1]: random.normal(1, BONE_SPREAD) for name in JOINT}
    offsets *= np.array([scales[name.split("_")[-1]] for name in JOINT])[:, None]
    offsets[HIPS, 0] *= random.uniform(0.9, 1.3)
    offsets[BALLS] = skeleton.offsets[BALLS]
    uneven = (offsets[HIPS] + offsets[KNEES] + offsets[ANKLES] + offsets[BALLS])[:, 1]
    offsets[ANKLES, 1] -= uneven - uneven.mean()
    return Skeleton(skeleton.joints[0] + IS_ANCESTOR.T @ offsets)
