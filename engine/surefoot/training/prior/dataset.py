"""What the motion prior learns from: everyday clips in many variants, and stumbles from each."""

from typing import NamedTuple

import numpy as np

from ...core.drop.character.particles import FEET, MASS_SHARES, measure_standing_heights, norm
from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...restore.canonical import resize_motion
from .stumbles import label_foot_contacts, simulate_stumbles
from .variants import hold_stance, vary_locomotion

FRAMES_PER_STUMBLE = 45
"""Of a clip: longer clips are pushed more often."""
ASTRAY = 0.15
"""Metres that a foot is from its place under the pelvis."""
STILL_SPEED = 0.004
"""Metres a frame."""


class PriorDataset(NamedTuple):
    """Frames of clips and of stumbles, end to end."""

    positions: np.ndarray  # (T, 22, 3)
    down: np.ndarray  # (T, 4)
    standing_heights: np.ndarray  # (T, 4)
    goal: np.ndarray  # (T,) the frame of the clip that is due now
    last: np.ndarray  # (T,) that clip's last frame
    usable: np.ndarray  # (T,) whether the step to the next frame can be learned from
    stumbling: np.ndarray  # (T,)

    def lesson_frames(self) -> np.ndarray:
        """The usable frames. Those far from their clip decide whether a body falls, so they are listed thrice."""
        feet = self.positions[:, FEET] - self.positions[:, :1]
        astray = norm(feet - feet[self.goal]).max((1, 2)) > ASTRAY
        return np.repeat(np.arange(len(astray)), self.usable * (1 + 2 * astray))


def draw_variants(
    clips: list[Motion], gestures: list[Motion], rounds: int, random: np.random.Generator
) -> list[Motion]:
    """`rounds` of each clip, and a third as many again that stand."""
    adults = [resize_motion(clip, 1 / clip.skeleton.size) for clip in clips if len(clip) > 30]
    adults = [Motion(clip.rotations, clip.root, NATIVE_FPS, clip.skeleton) for clip in adults]
    stills = [(clip, frames) for clip in adults if len(frames := find_still_frames(clip))]
    chosen = adults * rounds
    for index in random.choice(len(stills), len(chosen) // 3 if stills else 0):
        chosen.append(hold_stance(stills[index][0], random.choice(stills[index][1]), random))
    chosen = [vary_locomotion(clip, gestures[random.integers(len(gestures))], random) for clip in chosen]
    return [mirror_motion(clip) if random.random() < 0.5 else clip for clip in chosen]


def build_dataset(clips: list[Motion], random: np.random.Generator) -> PriorDataset:
    counts = np.array([len(clip) for clip in clips])
    firsts = np.cumsum(counts) - counts

    def rows(motion: Motion, clip: int, start: int, disturbed: np.ndarray, stumbling: bool) -> PriorDataset:
        frames = np.arange(len(motion))
        return PriorDataset(
            motion.in_world()[0].astype(np.float32),
            label_foot_contacts(motion),
            np.tile(measure_standing_heights(motion.skeleton).astype(np.float32), (len(motion), 1)),
            firsts[clip] + start + frames,
            np.full(len(motion), firsts[clip] + counts[clip] - 1),
            (frames > 0) & (frames < len(motion) - 1) & ~np.roll(disturbed, -1) & (start + frames < counts[clip] - 6),
            np.full(len(motion), stumbling),
        )

    parts = [rows(clip, index, 0, np.zeros(len(clip), bool), False) for index, clip in enumerate(clips)]
    each = [2 + min(len(clip), 150) // FRAMES_PER_STUMBLE for clip in clips]
    parts += [rows(e.motion, e.clip, e.start, e.disturbed, True) for e in simulate_stumbles(clips, each, random)]
    return PriorDataset(*map(np.concatenate, zip(*parts, strict=True)))


def find_still_frames(clip: Motion) -> np.ndarray:
    positions = clip.in_world()[0]
    speeds = norm(np.gradient(positions, axis=0))[..., 0]
    still = (
        label_foot_contacts(clip).all(1) & (speeds @ MASS_SHARES < STILL_SPEED) & (speeds[:, FEET].max(1) < STILL_SPEED)
    )
    return np.flatnonzero(still & (positions[:, 0, 2] > 0.8))
