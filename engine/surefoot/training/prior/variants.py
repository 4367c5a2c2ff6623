"""Variants of the corpus's standing, walking and running: other builds, speeds, stances and gestures."""

from dataclasses import replace

import numpy as np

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
from ...core.motion.leg_ik import measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS, sample_motion
from ...core.motion.rotations import rotvec_to_matrix
from ...core.motion.skeleton import JOINT, JOINT_COUNT, Skeleton
from ..data.contact_labels import find_still_frames
from ..data.corpus import scale_to_adult

STANDING_FRAMES = 110
_ARMS_AND_HEAD = np.flatnonzero(IS_ANCESTOR[JOINT["spine3"]])


def draw_variants(
    clips: list[Motion], gestures: list[Motion], rounds: int, bone_spread: float, random: np.random.Generator
) -> list[Motion]:
    """`rounds` variants of each clip, and a third as many again that stand still. Half are mirrored."""
    adults = [scale_to_adult(clip) for clip in clips if len(clip) > 30]
    adults = [Motion(clip.rotations, clip.root, NATIVE_FPS, clip.skeleton) for clip in adults]
    stills = [(clip, frames) for clip in adults if len(frames := find_still_frames(clip))]
    sources = adults * rounds
    for index in random.choice(len(stills), len(sources) // 3 if stills else 0):
        clip, frames = stills[index]
        sources.append(_hold_stance(clip, random.choice(frames), random))
    variants = [_vary_clip(clip, gestures[random.integers(len(gestures))], bone_spread, random) for clip in sources]
    return [mirror_motion(clip) if random.random() < 0.5 else clip for clip in variants]


def plant_feet(motion: Motion, ankles: np.ndarray, feet: np.ndarray) -> tuple[Motion, np.ndarray]:
    """`motion` with its `ankles` (T, 2, 3) and `feet` (T, 2, 3, 3) there, and the metres (T,) that the pelvis sank."""
    drop = smooth_peaks(measure_pelvis_drop(motion, ankles), 3)
    return solve_leg_ik(motion.shifted(-drop[:, None] * UP), ankles, feet), drop


def _vary_clip(motion: Motion, gesture: Motion, bone_spread: float, random: np.random.Generator) -> Motion:
    """`motion` at another pace and on another body, which sometimes takes its arms and head from `gesture`."""
    pace = random.uniform(0.88, 1.12)
    motion = sample_motion(motion, np.arange(0, len(motion) - 1, pace), motion.fps)
    positions, world = motion.in_world()
    rotations = motion.rotations.copy()
    if random.random() < 0.25:  # the gesture is frozen, or played back and forth
        clock = random.uniform(0, len(gesture)) + np.arange(len(motion)) * random.choice([0, 0.5, 0.8])
        frames = (len(gesture) - 1) * (1 - np.cos(np.pi * clock / len(gesture) * 0.64)) / 2
        rotations[:, _ARMS_AND_HEAD] = sample_motion(gesture, frames, motion.fps).rotations[:, _ARMS_AND_HEAD]
    posture = random.normal(0, 0.05, (JOINT_COUNT, 3)) * IS_ANCESTOR[JOINT["spine1"], :, None]
    skeleton = _vary_build(motion.skeleton, bone_spread, random)
    new_leg, old_leg = (norm(each.joints[ANKLES] - each.joints[0]).mean() for each in (skeleton, motion.skeleton))
    rise = new_leg - old_leg - random.exponential(0.008)
    rebuilt = Motion(rotations @ rotvec_to_matrix(posture), motion.root + rise * UP, motion.fps, skeleton)
    shift = MASS_SHARES @ (positions - rebuilt.in_world()[0]) * [1, 1, 0]  # keeps the centre of mass's path
    return plant_feet(rebuilt.shifted(shift), positions[:, ANKLES], world[:, ANKLES])[0]


def _hold_stance(motion: Motion, frame: int, random: np.random.Generator) -> Motion:
    """Hold the pose at `frame`, in which both feet are flat, with the feet moved and turned a little."""
    held = np.full(STANDING_FRAMES, frame)
    motion = replace(motion, rotations=motion.rotations[held], root=motion.root[held], extra_poses=None)
    positions, world = motion.in_world()
    apart = [random.normal(0, 0.04), random.uniform(-0.02, 0.08), 0] @ heading_to_axes(compute_heading(positions[0])).T
    splay = heading_to_axes(random.normal(0, 0.12, 2))
    return plant_feet(motion, positions[:, ANKLES] + [apart, -apart], splay @ world[:, ANKLES])[0]


def _vary_build(skeleton: Skeleton, bone_spread: float, random: np.random.Generator) -> Skeleton:
    """Other bone lengths. The feet are kept and the legs stay equally long, so that both soles stay on the floor."""
    mean_share = random.choice([0, random.random(), 1])
    offsets = skeleton.offsets * (1 - mean_share) + Skeleton.mean().offsets * mean_share
    scales = {name.split("_")[-1]: random.normal(1, bone_spread) for name in JOINT}
    offsets *= np.array([scales[name.split("_")[-1]] for name in JOINT])[:, None]
    offsets[HIPS, 0] *= random.uniform(0.9, 1.3)
    offsets[BALLS] = skeleton.offsets[BALLS]
    leg_heights = (offsets[HIPS] + offsets[KNEES] + offsets[ANKLES] + offsets[BALLS])[:, 1]
    offsets[ANKLES, 1] -= leg_heights - leg_heights.mean()
    return Skeleton(skeleton.joints[0] + IS_ANCESTOR.T @ offsets)
