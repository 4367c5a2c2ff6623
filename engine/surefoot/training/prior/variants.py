"""Variants of the corpus's standing, walking and running: other builds, speeds, stances and gestures."""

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


def prepare_clips(clips: list[Motion]) -> list[Motion]:
    """Those that last over a second, on adult-sized bodies."""
    adults = [scale_to_adult(clip) for clip in clips if len(clip) > 30]
    return [Motion(clip.rotations, clip.root, NATIVE_FPS, clip.skeleton) for clip in adults]


def draw_variants(
    clips: list[Motion], gestures: list[Motion], bone_spread: float, random: np.random.Generator
) -> list[Motion]:
    """A variant of each prepared clip, and half as many again that stand. Half are mirrored."""
    sources = clips + draw_stances(clips, len(clips) // 2, random)
    variants = [_vary_clip(clip, gestures[random.integers(len(gestures))], bone_spread, random) for clip in sources]
    return [mirror_motion(clip) if random.random() < 0.5 else clip for clip in variants]


def draw_stances(clips: list[Motion], count: int, random: np.random.Generator) -> list[Motion]:
    """`count` clips that stand. Each plays a still span of one of the prepared `clips` slowly forward and back."""
    stills = [(clip, frames) for clip in dict.fromkeys(clips) if len(frames := find_still_frames(clip))]
    stances = []
    for index in random.choice(len(stills), count if stills else 0):
        clip, frames = stills[index]
        spans = np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)
        span = spans[random.choice(len(spans), p=[len(each) / len(frames) for each in spans])]
        phase = random.uniform(0, np.pi) + np.arange(STANDING_FRAMES) * random.uniform(0, 1.2) / max(len(span), 20)
        stances.append(sample_motion(clip, span[0] + (len(span) - 1) * np.sin(phase) ** 2, clip.fps))
    return stances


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
    rise = new_leg - old_leg - random.exponential(0.008) - random.uniform(0, 0.1) * (random.random() < 0.15)
    rebuilt = Motion(rotations @ rotvec_to_matrix(posture), motion.root + rise * UP, motion.fps, skeleton)
    shift = MASS_SHARES @ (positions - rebuilt.in_world()[0]) * [1, 1, 0]  # keeps the centre of mass's path
    return plant_feet(rebuilt.shifted(shift), *_vary_stance(positions, world, random))[0]


def _vary_stance(
    positions: np.ndarray, world: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The ankles' positions and rotations, with the feet further apart, one ahead, and turned."""
    headings = np.unwrap(compute_heading(positions))
    travel = norm(positions[-1, 0] - positions[0, 0])[0] * NATIVE_FPS / len(positions)
    if np.ptp(headings) > 0.7 or travel > 1.6 or random.random() < (0.65 if travel > 0.2 else 0.2):
        return positions[:, ANKLES], world[:, ANKLES]
    lead = random.normal(0, 0.1 if random.random() < 0.3 else 0.03)
    apart = heading_to_axes(headings.mean()) @ [lead, random.uniform(-0.02, 0.09), 0]
    return positions[:, ANKLES] + [apart, -apart], heading_to_axes(random.normal(0, 0.14, 2)) @ world[:, ANKLES]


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
