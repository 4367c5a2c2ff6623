"""Standing, walking and running by performers whom no model has seen, looped to length and then restored."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import surefoot
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose
from surefoot.training.data.corpus import CorpusClip
from tools.environment import ROOT

CORPUS = ROOT.parent / "shared" / "mocap"
CACHE = ROOT / "out" / "bench"
SECONDS = 21
STRIDE_SECONDS = (0.55, 1.5)


class Source(NamedTuple):
    gait: str
    name: str
    frames: tuple[int, int] | None = None


SOURCES = (
    Source("standing", "cmu_13_11", (0, 24)),
    Source("walking", "cmu_35_01"),
    Source("running", "cmu_35_18"),
    Source("standing", "cmu_02_06", (532, 558)),
    Source("walking", "cmu_02_01"),
    Source("running", "cmu_02_03"),
    Source("standing", "cmu_49_09", (1, 41)),
    Source("walking", "cmu_06_01"),
)


@cache
def restored(source):
    """Restoring takes longer than a quick benchmark, so the result is kept in `CACHE`."""
    name = Path(source.name).name
    path = CACHE / f"{source.gait}_{name}.npz"
    if not path.exists():
        recording = surefoot.load(CORPUS / f"{source.name}.npz")
        assert CorpusClip(name, recording).held_out
        long = _swayed(recording[slice(*source.frames)]) if source.frames else looped(recording, SECONDS)
        surefoot.save(surefoot.restore(long), path)
    return surefoot.load(path)


def _swayed(motion):
    """Played slowly forward and back."""
    phase = np.arange(round(SECONDS * motion.fps)) / len(motion)
    return sample_motion(motion, (len(motion) - 1) * np.sin(phase) ** 2, motion.fps)


def looped(motion, seconds):
    """The stride whose ends are most alike, with their difference spread over it, over and over."""
    joints = motion.in_world()[0]
    states = np.concatenate([joints - joints[:, :1], 3 * np.gradient(joints, axis=0)], axis=1)
    shortest, longest = (round(limit * motion.fps) for limit in STRIDE_SECONDS)
    strides = [(a, b) for a in range(2, len(motion)) for b in range(a + shortest, min(a + longest, len(motion) - 2))]
    start, end = min(strides, key=lambda ends: np.linalg.norm(states[ends[0]] - states[ends[1]]))
    rounds, steps = np.divmod(np.arange(round(seconds * motion.fps)), end - start)
    shares = steps / (end - start)
    mismatch = matrix_to_rotvec(transpose(motion.rotations[end]) @ motion.rotations[start])
    travel = motion.root[end] - motion.root[start]
    return replace(
        motion,
        rotations=motion.rotations[start + steps] @ rotvec_to_matrix(shares[:, None, None] * mismatch),
        root=motion.root[start + steps] + np.stack([rounds, rounds, -shares], axis=1) * travel,
        extra_poses=None,
    )
