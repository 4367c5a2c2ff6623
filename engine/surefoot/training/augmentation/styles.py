"""Variants of the corpus that are unusual but correct, so that the detector and the polisher learn to leave them be."""

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import slerp
from ...core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from ...core.motion.skeleton import JOINT_COUNT
from ..data.windows import WindowSampler, weigh_windows
from .acrobatics import add_flip
from .capture_errors import draw_smooth_noise, measure_window_activity
from .variants import vary_pace

WINDOW_FRAMES = 80
VARIANTS_PER_CLIP = 3
FLIP_SHARE = 0.15
"""The share of variants that get a flip."""
KEYFRAMED_SHARE = 0.3
"""The share of variants that are partly keyframed, at full strength."""


def build_styled_sampler(motions: list[Motion], strength: float, random: np.random.Generator) -> WindowSampler:
    """Windows of variants of `motions`. `strength`, from 0 to 1, is how far they depart in pace and style."""
    variants = [vary_pace(motion, random, 0.12 + 0.15 * strength) for motion in motions * VARIANTS_PER_CLIP]
    variants = [add_random_flip(each, random) if random.random() < FLIP_SHARE else each for each in variants]
    weights = [weigh_windows(each, WINDOW_FRAMES) for each in variants]
    variants = [restyle_motion(each, strength, random) for each in variants]
    keyframed_share = KEYFRAMED_SHARE * strength
    variants = [_keyframe_spans(each, random) if random.random() < keyframed_share else each for each in variants]
    return WindowSampler.from_motions(variants, weights, WINDOW_FRAMES)


def add_random_flip(motion: Motion, random: np.random.Generator) -> Motion:
    take_off = int(random.integers(max(len(motion) - 12, 1)))
    return add_flip(motion, take_off, min(take_off + 10, len(motion) - 1), random)


def restyle_motion(motion: Motion, strength: float, random: np.random.Generator) -> Motion:
    """Imitate another tool, which divides a pose among the joints differently, and moves joints that are rigid here."""
    angles = matrix_to_rotvec(motion.rotations[:, 1:]).reshape(len(motion), -1)
    channels = angles.shape[1]
    coupling = random.normal(0, 0.008 + 0.05 * strength, (channels, channels)) * random.lognormal(-0.2, 0.5, channels)
    turns = (angles - angles.mean(0)) @ coupling + np.radians(random.normal(0, 3, channels))
    noise_degrees = 0.5 + 2 * strength * (0.5 + measure_window_activity(motion.rotations[None])[0, :, 0])
    turns += np.radians(noise_degrees * draw_smooth_noise(turns.shape, random.uniform(1.5, 6), random))
    turns = np.pad(random.random() * turns, [(0, 0), (3, 0)]).reshape(len(motion), JOINT_COUNT, 3)
    return Motion(motion.rotations @ rotvec_to_matrix(turns), motion.root, motion.fps, motion.skeleton)


def _keyframe_spans(motion: Motion, random: np.random.Generator) -> Motion:
    """Imitate an animator's edits: replace random spans with an interpolation between two key poses."""
    rotations, start = motion.rotations.copy(), int(random.integers(60))
    while (stop := start + int(random.integers(5, 40))) < len(motion):
        key = rotations[stop] if random.random() < 0.5 else motion.rotations[random.integers(len(motion))].copy()
        key[0] = rotations[stop, 0]
        linear = np.linspace(0, 1, stop + 1 - start)[:, None, None]
        eased = linear**2 * (3 - 2 * linear)
        rotations[start : stop + 1] = slerp(rotations[start], key, [linear, eased][random.integers(2)])
        # Hold the second key half the time, then blend back into the clip.
        hold, fade = int(random.integers(2) * random.integers(30)), int(random.integers(6, 30))
        after = slice(stop + 1, stop + 1 + hold + fade)
        share = ((np.arange(1, hold + fade + 1) - hold) / fade).clip(0)[: len(rotations[after]), None, None]
        rotations[after] = slerp(key, rotations[after], share)
        start = stop + int(random.integers(2) * random.integers(100))
    return Motion(rotations, motion.root, motion.fps, motion.skeleton)
