"""The motions that the policy learns to track: windows of the corpus, made physical by Restore's optimiser."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from rich.progress import track
from threadpoolctl import threadpool_limits

from ...core.errors import SurefootError
from ...core.motion.metrics import measure
from ...core.motion.motion import Motion
from ...core.progress import no_progress
from ...core.runs import find_runs
from ...core.scene.body import GRAVITY, Body
from ...restore.canonical import canonicalise
from ...restore.pipeline import plan_trajectory
from ..augmentation.acrobatics import add_flip_or_roll
from ..augmentation.capture_errors import add_capture_errors
from ..data.contact_labels import label_flight
from .config import PolicyConfig

WINDOW_FRAMES, MIN_FRAMES = 90, 30


def build_targets(motions: list[Motion], count: int, config: PolicyConfig) -> list[Motion]:
    """Draw `count` windows of `motions` and optimise them in parallel. Those that stay unphysical are dropped."""
    windows = list(_draw_windows(motions, count, config, np.random.default_rng(config.seed)))
    with ProcessPoolExecutor(config.workers, multiprocessing.get_context("spawn"), threadpool_limits, (1,)) as pool:
        optimised = track(pool.map(_optimise_window, windows), "Cleaning", count)
        targets = [target for target, unexplained in optimised if unexplained < config.max_unexplained_bw]
    if not targets:
        raise SurefootError("No clip could be made physical. Give clips of a body on a flat floor.")
    return targets


def _draw_windows(
    motions: list[Motion], count: int, config: PolicyConfig, random: np.random.Generator
) -> Iterator[Motion]:
    """Vigorous windows are drawn more often, and get new errors each time."""
    windows = [
        motion[start : start + WINDOW_FRAMES]
        for motion in map(_canonicalise, motions)
        for start in range(0, len(motion) - MIN_FRAMES + 1, WINDOW_FRAMES // 2)
    ]
    if not windows:
        raise SurefootError(f"No clip has {MIN_FRAMES} frames at 30 fps. Give clips of a second or more.")
    weights = np.array([_measure_vigour(window) for window in windows])
    for index in random.choice(len(windows), count, p=weights / weights.sum()):
        window = windows[index]
        jumps = [
            (start - 1, stop)
            for start, stop in find_runs(label_flight(window))
            if start > 5 and stop - start > 7 and stop < len(window) - 10
        ]
        if jumps and random.random() < config.acrobatics_share:
            window = add_flip_or_roll(window, *jumps[0], random)
        if random.random() < config.noisy_share:
            window = add_capture_errors(window, label_flight(window), random)
        yield window


def _optimise_window(window: Motion) -> tuple[Motion, float]:
    """The motion that Restore would track for `window`, and its unexplained force in body weights."""
    target = plan_trajectory(window, no_progress).target
    return target, measure(target).unexplained_bw


def _canonicalise(motion: Motion) -> Motion:
    """`motion` at an adult's size and the native rate, with the floor left at height 0."""
    return canonicalise(motion).motion


def _measure_vigour(window: Motion) -> float:
    """Larger where the centre of mass accelerates hard, and where the trunk is far from upright."""
    body = Body(window.skeleton)
    centre = body.centre_of_mass(body.points(window))[::2]
    accelerations = np.linalg.norm(np.diff(centre, 2, axis=0), axis=1) * (window.fps / 2) ** 2 / GRAVITY
    leaning = np.minimum(1 - window.rotations[:, 0, 2, 1], 1)
    return float(0.04 + np.minimum(accelerations, 1).mean() + 2 * (leaning**2).mean())
