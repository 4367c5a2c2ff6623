"""The recipe for models/gait.npz: `python -m surefoot.training.gait CORPUS CACHE OUT.npz`."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from ..core.drop.character.particles import compute_heading, heading_to_axes, is_planted, wrap_angle
from ..core.drop.planning.gait import PHASES, SPEEDS, UPRIGHT
from ..core.motion.mirror import mirror_motion
from ..core.motion.motion import Motion
from ..core.motion.resampling import NATIVE_FPS, sample_linearly, sample_motion
from ..core.motion.rotations import matrix_to_rotvec
from ..restore.canonical import resize_motion
from .data.locomotion import load_locomotion
from .prior.dataset import find_still_frames
from .prior.stumbles import label_foot_contacts

STRAIGHT_WITHIN = 0.25
"""Radians that a stride may turn, or head away from where the body faces."""
SPEED_WINDOW = 0.3
"""Of the speed's logarithm: how alike the strides are that a row of the table is fitted to."""
RUNS_FROM = 2.0
"""m/s."""


class Stride(NamedTuple):
    """From one landing of the left foot to the next, heading along +X."""

    speed: float
    turns: np.ndarray  # (PHASES, 22, 3)
    sway: np.ndarray  # (PHASES, 3) of the pelvis, about its mean
    planted: np.ndarray  # (PHASES, 2)
    seconds: np.ndarray  # ()


def _turns(motion: Motion, angle: float) -> np.ndarray:
    rotations = motion.rotations.copy()
    rotations[:, 0] = UPRIGHT.T @ heading_to_axes(-angle) @ rotations[:, 0]
    return matrix_to_rotvec(rotations)


def _strides(clip: Motion) -> Iterator[Stride]:
    planted, headings = is_planted(label_foot_contacts(clip)), compute_heading(clip.in_world()[0])
    left, right = (np.flatnonzero(planted[1:, side] & ~planted[:-1, side]) + 1 for side in range(2))
    for start, stop in pairwise(left):
        travel, frames = clip.root[stop] - clip.root[start], np.linspace(start, stop, PHASES, endpoint=False)
        angle, seconds = np.arctan2(travel[1], travel[0]), (stop - start) / NATIVE_FPS
        astray = abs(
            wrap_angle(np.array([headings[stop] - headings[start], headings[start:stop].mean() - angle]))
        ).max()
        between = right[(right > start) & (right < stop)]
        even = len(between) == 1 and abs((between[0] - start) / (stop - start) - 0.5) < 0.08
        if even and astray < STRAIGHT_WITHIN and 0.5 < seconds < 1.8:
            cycle = sample_motion(clip, frames, clip.fps)
            sway = (cycle.root - np.outer(np.arange(PHASES) / PHASES, travel)) @ heading_to_axes(angle)
            feet, speed = sample_linearly(planted * 1.0, frames), np.linalg.norm(travel[:2]) / seconds
            yield Stride(float(speed), _turns(cycle, angle), sway - sway.mean(0), feet, np.array(seconds))


def _fitted(strides: list[Stride], speed: float) -> list[np.ndarray]:
    """Each field but the speed, by a straight line through the strides of about that speed."""
    speeds, *fields = map(np.array, zip(*strides, strict=True))
    alike = np.exp(-((np.log(speeds / speed) / SPEED_WINDOW) ** 2) / 2) * ((speeds > RUNS_FROM) == (speed > RUNS_FROM))
    weights = np.linalg.pinv(alike[:, None] * np.stack([np.ones_like(speeds), speeds - speed], axis=1))[0] * alike
    return [np.tensordot(weights, field, 1) for field in fields]


def main(corpus: Path, cache: Path, out: Path) -> None:
    """Fit the usual stride at each speed, and the usual stance. Restored clips are kept in the folder CACHE."""
    clips = [(c.held_out, resize_motion(c.motion, 1 / c.motion.skeleton.size)) for c in load_locomotion(corpus, cache)]
    learned = [each for held_out, clip in clips if not held_out for each in (clip, mirror_motion(clip))]
    strides = [stride for clip in learned for stride in _strides(clip)]
    rows = zip(*(_fitted(strides, speed) for speed in SPEEDS), strict=True)
    table = dict(zip(Stride._fields[1:], map(np.array, rows), strict=True))
    stills = [clip[frames[0] : frames[0] + 1] for clip in learned if len(frames := find_still_frames(clip))]
    table["stance"] = np.mean(
        [_turns(pose, float(compute_heading(pose.in_world()[0][0])))[0] for pose in stills], axis=0
    )
    np.savez_compressed(out, allow_pickle=False, **{name: values.astype(np.float16) for name, values in table.items()})

    checks = [stride for held_out, clip in clips if held_out for stride in _strides(clip)]
    misses = [np.linalg.norm(check.turns - _fitted(strides, check.speed)[0], axis=-1).mean() for check in checks]
    print(f"{len(strides)} strides; the mean joint is {np.degrees(np.mean(misses)):.1f} degrees from", end=" ")
    print(f"each of {len(checks)} held-out ones")


if __name__ == "__main__":
    typer.run(main)
