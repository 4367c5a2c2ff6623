"""The clips that the policy learns on: windows of a folder's motion, made physical as Restore makes them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ...core.errors import SurefootError
from ...core.formats import SUFFIXES, load
from ...core.motion.metrics import measure
from ...core.motion.motion import Motion
from ...core.progress import no_progress
from ...core.runs import find_runs
from ...core.scene.body import GRAVITY, Body
from ...restore.canonical import CanonicalClip
from ...restore.trajectory import plan_trajectory
from ..augmentation.acrobatics import add_flip, add_roll
from ..augmentation.capture_errors import add_capture_errors
from ..data.contact_labels import label_flight
from ..data.corpus import CorpusClip, read_corpus

WINDOW_FRAMES, FEWEST_FRAMES = 90, 30
DEGRADED_SHARE = 0.65
"""Of the windows are given capture's errors first, since that is what the policy will be asked to track."""
TUMBLE_SHARE = 0.2
"""Of the windows with a jump have it turned into a flip or a roll."""
MOST_UNEXPLAINED = 0.06
"""Body weights. A window that is still worse once optimised is dropped."""


def read_clips(folder: Path) -> list[CorpusClip]:
    """Those that the folder's INDEX.tsv lists, or else every capture file in it, of which none is held out."""
    if (folder / "INDEX.tsv").is_file():
        return read_corpus(folder)
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    if not files:
        raise SurefootError(f"{folder} holds no clips. Give a folder of {', '.join(SUFFIXES)} files.")
    return [CorpusClip(path.as_posix(), load(path)) for path in files]


def draw_windows(motions: list[Motion], count: int, random: np.random.Generator) -> Iterator[Motion]:
    """Vigorous windows come up more often, each time with other errors."""
    windows = [
        motion[start : start + WINDOW_FRAMES]
        for motion in map(_standard, motions)
        for start in range(0, len(motion) - FEWEST_FRAMES + 1, WINDOW_FRAMES // 2)
    ]
    if not windows:
        raise SurefootError(f"No clip has {FEWEST_FRAMES} frames at 30 fps. Give clips of a second or more.")
    weights = np.array([_vigour(window) for window in windows])
    for index in random.choice(len(windows), count, p=weights / weights.sum()):
        window = windows[index]
        jumps = [
            (start, stop) for start, stop in find_runs(label_flight(window)) if 5 < start < stop - 7 < len(window) - 17
        ]
        if jumps and random.random() < TUMBLE_SHARE:
            tumble: Callable[..., Motion] = add_flip if random.random() < 0.6 else add_roll
            window = tumble(window, jumps[0][0] - 1, jumps[0][1], random)
        yield add_capture_errors(window, label_flight(window), random) if random.random() < DEGRADED_SHARE else window


def clean_window(window: Motion) -> Motion | None:
    target = plan_trajectory(window, no_progress).target
    return target if measure(target).unexplained_bw < MOST_UNEXPLAINED else None


def _standard(motion: Motion) -> Motion:
    """At an adult's size and rate, with the floor where it was."""
    return CanonicalClip.of(motion).motion.shifted(np.array([0, 0, motion.root[0, 2] / motion.skeleton.size]))


def _vigour(window: Motion) -> float:
    """More for hard pushes on the floor and for a trunk that is far from upright."""
    body = Body(window.skeleton)
    centre = body.centre_of_mass(body.points(window))[::2]
    pushes = np.linalg.norm(np.diff(centre, 2, axis=0), axis=1) * (window.fps / 2) ** 2 / GRAVITY
    leaning = np.minimum(1 - window.rotations[:, 0, 2, 1], 1)
    return float(0.04 + np.minimum(pushes, 1).mean() + 2 * (leaning**2).mean())
