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
from ...core.motion.skeleton import JOINT
from ...core.options import Options
from ...core.progress import no_progress
from ...core.runs import find_runs
from ...core.scene.anatomy import measure_joint_excess
from ...core.scene.body import GRAVITY, Body
from ...restore.canonical import canonicalise
from ...restore.pipeline import plan_trajectory
from ...restore.reference.trust import measure_trust
from ...restore.repair.stage import repair_motion
from ...restore.trajectory import Trajectory
from ..augmentation.acrobatics import add_flip_or_roll
from ..augmentation.capture_errors import add_capture_errors
from ..data.contact_labels import label_flight
from ..data.windows import GLITCH_DISTANCE, measure_kinks
from .config import PolicyConfig

WINDOW_FRAMES, MIN_FRAMES = 90, 30
_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]
_KICK_HEIGHT = 0.8
_BROKEN_JOINT_DEG = 45
"""Only a faulty recording is so far past a joint's range."""


def start_workers(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), threadpool_limits, (1,))


def build_targets(motions: list[Motion], count: int, config: PolicyConfig) -> list[Motion]:
    """Draw `count` windows of `motions` and optimise them in parallel. Those that stay unphysical are dropped."""
    windows = list(draw_windows(motions, count, config))
    with start_workers(config.workers) as pool:
        optimised = track(pool.map(_optimise_window, windows), "Cleaning", count)
        targets = [target for target, unexplained in optimised if unexplained < config.max_unexplained_bw]
    if not targets:
        raise SurefootError("No clip could be made physical. Give clips of a body on a flat floor.")
    return targets


def draw_windows(motions: list[Motion], count: int, config: PolicyConfig) -> Iterator[Motion]:
    """Hard windows are drawn far more often, and get new errors each time."""
    windows, weights, random = [], [], np.random.default_rng(config.seed)
    for motion in (canonicalise(each).motion for each in motions if len(each) >= MIN_FRAMES):
        starts = range(0, len(motion) - MIN_FRAMES + 1, WINDOW_FRAMES // 2)
        spans = [slice(start, start + WINDOW_FRAMES) for start in starts]
        hardness = _measure_hardness(motion, spans) ** config.hardness_power
        windows += [motion[span] for span in spans]
        weights += list(hardness / np.sqrt(max(hardness.sum(), 1)))  # so that no long clip dominates
    if not sum(weights):
        raise SurefootError(
            f"No clip has {MIN_FRAMES} frames at 30 fps without a glitch. Give clips of a second or more."
        )
    for index in random.choice(len(windows), count, p=np.divide(weights, sum(weights))):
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


def plan_window(window: Motion, repairs: bool = True, denoises: bool = True) -> Trajectory:
    """What Restore would track for `window`."""
    trust = measure_trust(window)
    if repairs:
        window, _ = repair_motion(window, Options(), no_progress, denoising=denoises * (1 - trust.soundness))
    return plan_trajectory(window, trust=trust)


def _optimise_window(window: Motion) -> tuple[Motion, float]:
    """The target, and its unexplained force in body weights."""
    target = plan_window(window).target
    return target, measure(target).unexplained_bw


def _measure_hardness(motion: Motion, spans: list[slice]) -> np.ndarray:
    """Up to 1.5 for each span, or 0 if it has a glitch. Hard accelerations count, and more so in a flip or a kick."""
    body, (joints, rotations) = Body(motion.skeleton), motion.in_world()
    centre = body.centre_of_mass(body.carry(joints, rotations))
    is_broken = (measure_kinks(joints) > 2 * GLITCH_DISTANCE) | (
        measure_joint_excess(motion.rotations) > _BROKEN_JOINT_DEG
    )
    accelerations = np.linalg.norm(centre[4:] - 2 * centre[2:-2] + centre[:-4], axis=1) * (motion.fps / 2) ** 2
    efforts, leans = np.pad(np.minimum(accelerations / GRAVITY, 1), 2), np.minimum(1 - rotations[:, 0, 2, 1], 1) ** 2
    measures = np.column_stack([efforts, leans, joints[:, _ANKLES, 2].max(1) > _KICK_HEIGHT])
    effort, lean, kick = np.reshape([measures[span].mean(0) for span in spans], (-1, 3)).T
    hardness = (
        1.3 * effort + np.minimum(lean, 0.5) * (0.6 + 3 * effort) + np.minimum(kick, 0.3) * np.minimum(12 * effort, 3)
    )
    return np.clip(hardness, 0.01, 1.5) * [not is_broken[span].any() for span in spans]
