"""The recipe for the gait model: `python -m surefoot.training.gait CORPUS CACHE models/gait.npz`.

The model is a table of the typical stride at each of `SPEEDS`, fitted by local linear regression on speed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.drop.character.particles import compute_heading, heading_to_axes, is_planted, wrap_angle
from ..core.drop.planning.gait import PHASES, SPEEDS, UPRIGHT
from ..core.errors import SurefootError
from ..core.motion.mirror import mirror_motion
from ..core.motion.motion import Motion
from ..core.motion.resampling import NATIVE_FPS, sample_linearly, sample_motion
from ..core.motion.rotations import matrix_to_rotvec
from .command import CachePath, CorpusPath, OutPath, run_command
from .data.contact_labels import find_still_frames, label_foot_contacts
from .data.corpus import read_corpus, scale_to_adult, split_corpus
from .data.locomotion import load_locomotion
from .loop import save_weights


@dataclass(frozen=True)
class GaitFitConfig:
    """The defaults fitted models/gait.npz."""

    max_turn: float = 0.25
    """Radians that a stride may turn, or travel away from where the body faces."""
    max_asymmetry: float = 0.08
    """The share of a stride by which the right foot's landing may miss its middle."""
    min_seconds: float = 0.5
    max_seconds: float = 1.8
    """The shortest and the longest stride that is used."""
    bandwidth: float = 0.3
    """The width of the regression's Gaussian kernel, in the logarithm of speed."""
    run_speed: float = 2.0
    """m/s. Faster strides are runs and slower ones are walks, and the two are never fitted together."""


class Stride(NamedTuple):
    """From one landing of the left foot to the next, heading along +X. The fields after `speed` are the table's."""

    speed: float
    turns: np.ndarray  # (PHASES, 22, 3) rotation vectors
    sway: np.ndarray  # (PHASES, 3) the pelvis's offset from steady travel
    planted: np.ndarray  # (PHASES, 2)
    seconds: np.ndarray  # ()


def run(corpus: CorpusPath, cache: CachePath, out: OutPath, config: GaitFitConfig) -> None:
    """Fit the typical stride at each speed, and the typical standing pose."""
    motions, held_out = split_corpus(load_locomotion(read_corpus(corpus), cache))
    motions = [each for motion in map(scale_to_adult, motions) for each in (motion, mirror_motion(motion))]
    strides = [stride for motion in motions for stride in _find_strides(motion, config)]
    rows = [_fit_stride(strides, speed, config) for speed in SPEEDS]
    table = {name: np.array([getattr(row, name) for row in rows]) for name in Stride._fields[1:]}
    save_weights(table | {"stance": _fit_stance(motions)}, out)

    errors = [
        np.linalg.norm(stride.turns - _fit_stride(strides, stride.speed, config).turns, axis=-1).mean()
        for motion in held_out
        for stride in _find_strides(scale_to_adult(motion), config)
    ]
    degrees = np.degrees(np.mean(errors))
    print(f"{len(strides)} strides; the mean joint is {degrees:.1f} degrees from each of {len(errors)} held-out ones")


def _find_strides(motion: Motion, config: GaitFitConfig) -> Iterator[Stride]:
    """The strides of `motion` that are straight and symmetric."""
    planted, headings = is_planted(label_foot_contacts(motion)), compute_heading(motion.in_world()[0])
    left, right = (np.flatnonzero(planted[1:, side] & ~planted[:-1, side]) + 1 for side in range(2))
    for start, stop in pairwise(left):
        travel, seconds = motion.root[stop] - motion.root[start], (stop - start) / NATIVE_FPS
        direction = np.arctan2(travel[1], travel[0])
        turns = np.array([headings[stop] - headings[start], headings[start:stop].mean() - direction])
        straight = abs(wrap_angle(turns)).max() < config.max_turn
        between = right[(right > start) & (right < stop)]
        symmetric = len(between) == 1 and abs((between[0] - start) / (stop - start) - 0.5) < config.max_asymmetry
        if straight and symmetric and config.min_seconds < seconds < config.max_seconds:
            frames = np.linspace(start, stop, PHASES, endpoint=False)
            cycle = sample_motion(motion, frames, motion.fps)
            sway = (cycle.root - np.outer(np.arange(PHASES) / PHASES, travel)) @ heading_to_axes(direction)
            feet, speed = sample_linearly(planted * 1.0, frames), np.linalg.norm(travel[:2]) / seconds
            yield Stride(float(speed), _remove_heading(cycle, direction), sway - sway.mean(0), feet, np.array(seconds))


def _fit_stride(strides: list[Stride], speed: float, config: GaitFitConfig) -> Stride:
    """The typical stride at `speed`: a weighted straight-line fit of each field against the strides' speeds."""
    speeds, running = np.array([stride.speed for stride in strides]), speed > config.run_speed
    same_gait = (speeds > config.run_speed) == running
    if not same_gait.any():
        raise SurefootError(f"The corpus has no straight {'running' if running else 'walking'} strides. Add some.")
    kernel = np.exp(-((np.log(speeds / speed) / config.bandwidth) ** 2) / 2) * same_gait
    weights = np.linalg.pinv(kernel[:, None] * np.stack([np.ones_like(speeds), speeds - speed], axis=1))[0] * kernel
    _, *fields = zip(*strides, strict=True)
    return Stride(speed, *(np.tensordot(weights, np.array(field), 1) for field in fields))


def _fit_stance(motions: list[Motion]) -> np.ndarray:
    """(22, 3) the mean rotation vectors of each motion's first still frame."""
    poses = [motion[frames[0] : frames[0] + 1] for motion in motions if len(frames := find_still_frames(motion))]
    if not poses:
        raise SurefootError("Nobody in the corpus stands still. Add a clip of standing.")
    return np.mean([_remove_heading(pose, float(compute_heading(pose.in_world()[0][0])))[0] for pose in poses], axis=0)


def _remove_heading(motion: Motion, heading: float) -> np.ndarray:
    """(T, 22, 3) rotation vectors. The pelvis's is relative to standing upright and facing `heading`."""
    rotations = motion.rotations.copy()
    rotations[:, 0] = UPRIGHT.T @ heading_to_axes(-heading) @ rotations[:, 0]
    return matrix_to_rotvec(rotations)


if __name__ == "__main__":
    run_command(run)
