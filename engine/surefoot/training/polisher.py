"""The recipe for the pose denoiser: `python -m surefoot.training.polisher CORPUS models/polish.npz`."""

from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np
import torch

from ..core.motion.kinematics import compute_joint_positions, local_to_world
from ..core.motion.motion import Motion
from ..core.motion.rotations import rotvec_to_matrix, transpose
from ..core.motion.skeleton import ANCESTRY
from ..core.nn import Weights
from ..restore.repair.denoiser import FRAME_STEP, OUTPUT_WIDTH, correct_pose, estimate_errors, read_outputs, thin_motion
from ..restore.repair.device import choose_device
from ..restore.repair.features import DenoiserInputs, compute_denoiser_inputs
from ..restore.repair.tcn import run_tcn
from .augmentation.capture_errors import add_slow_errors, add_window_errors, draw_per_window
from .augmentation.styles import FLIP_SHARE, add_random_flip, restyle_motion
from .augmentation.variants import vary_pace
from .command import CorpusPath, OutPath, Steps, run_command
from .data.corpus import read_whole_corpus, split_by_quality
from .data.windows import WindowSampler, build_plain_sampler, weigh_windows
from .loop import MuonLoopConfig, seed_generators, train
from .networks import init_tcn, make_trainable, smooth_norm, to_tensor

WINDOW_FRAMES = (24, 48)
"""Of the denoiser's frames. Batches take each in turn, since most clips of fast moves are too short for the second."""
HELD_OUT_FRAMES = 120


@dataclass(frozen=True)
class PolisherConfig(MuonLoopConfig):
    """The defaults trained models/polish.npz. Loss weights are relative to the joints' position error in metres."""

    steps: Steps = 1600
    learning_rate: float = 3e-3
    checkpoint_steps: int = 200
    batch_frames: int = 2304
    width: int = 192
    variants_per_clip: int = 4
    """Of each studio clip. A rough clip has one."""
    rough_weight: float = 0.5
    restyled_share: float = 0.4
    style_strength: float = 0.1
    """From 0 to 1: how far those variants are restyled."""
    sound_share: float = 0.08
    """The share of windows with no pose errors."""
    tilt_degrees: float = 3.0
    """The standard deviation of the floor's tilt. A tenth of the windows have four times that."""
    rotation_weight: float = 0.15
    tilt_weight: float = 0.08
    held_out_windows: int = 100


def run(corpus: CorpusPath, out: OutPath, config: PolisherConfig) -> None:
    """Train the polisher on a folder of studio clips, writing OUT at every checkpoint."""
    random = seed_generators(config.seed)
    studio, rough, held_out = split_by_quality(read_whole_corpus(corpus))
    samplers, windows = cycle(_build_samplers(studio, rough, config, random)), degrade_windows(held_out, config)
    feature_count = _draw_batch(next(samplers), config, random)[0].features.shape[-1]
    weights = make_trainable(init_tcn(feature_count, config.width, OUTPUT_WIDTH), choose_device())

    def compute_loss() -> Any:
        inputs, errors, tilt = _draw_batch(next(samplers), config, random)
        with torch.autocast(errors.device.type, torch.bfloat16):
            outputs = run_tcn(weights, inputs.features)
        estimate = read_outputs(outputs.float(), inputs)
        remaining = errors - estimate.errors
        tilt_errors = smooth_norm(estimate.tilt - tilt).mean() + smooth_norm(estimate.tilts - tilt).mean() / 2
        return (
            smooth_norm(_displace_joints(remaining, inputs)).mean()
            + config.rotation_weight * smooth_norm(remaining).mean()
            + config.tilt_weight * tilt_errors
        )

    train(weights, compute_loss, config, out, lambda now: evaluate(now, windows))


def _build_samplers(
    studio: list[Motion], rough: list[Motion], config: PolisherConfig, random: np.random.Generator
) -> list[WindowSampler]:
    """One for each of `WINDOW_FRAMES`, over the same variants at the denoiser's rate."""
    sources = [(each, 1.0) for each in studio] * config.variants_per_clip + [(m, config.rough_weight) for m in rough]
    variants, weights = [], []
    for source, share in sources:
        if len(source) < FRAME_STEP * min(WINDOW_FRAMES):
            continue
        motion = vary_pace(source, random)
        motion = add_random_flip(motion, random) if random.random() < FLIP_SHARE else motion
        weights.append([share * weigh_windows(motion, FRAME_STEP * each)[::FRAME_STEP] for each in WINDOW_FRAMES])
        motion = thin_motion(motion)
        restyled = random.random() < config.restyled_share
        variants.append(restyle_motion(motion, config.style_strength, random) if restyled else motion)
    short, long = zip(*weights, strict=True)
    sampler = WindowSampler.from_motions(variants, list(long), WINDOW_FRAMES[1])
    return [
        replace(sampler, cumulative_weights=np.concatenate(short).cumsum(), window_frames=WINDOW_FRAMES[0]),
        sampler,
    ]


def _draw_batch(
    sampler: WindowSampler, config: PolisherConfig, random: np.random.Generator
) -> tuple[DenoiserInputs, Any, Any]:
    """Tensors: the inputs (T, B, ...), the errors (T, B, 22, 3) that were added, and the floors' tilts (B, 2)."""
    count = max(config.batch_frames // sampler.window_frames, 1)
    rotations, root, offsets = sampler.gather(sampler.draw_rows(count, random))
    spread = np.radians(config.tilt_degrees) * random.choice([1, 4], (count, 1), p=[0.9, 0.1])
    tilt = (random.normal(0, spread, (count, 3)) * [1, 1, 0]).astype(np.float32)
    turn = rotvec_to_matrix(tilt)
    rotations[:, :, 0] = turn[:, None] @ rotations[:, :, 0]
    level = draw_per_window(0.5, 1.5, count, random) * (draw_per_window(0, 1, count, random) > config.sound_share)
    noisy, root, errors = add_slow_errors(rotations, root @ transpose(turn), level, FRAME_STEP, random)
    *inputs, errors = (
        to_tensor(each.swapaxes(0, 1), choose_device())
        for each in (*compute_denoiser_inputs(noisy, root, offsets), errors)
    )
    return DenoiserInputs(*inputs), errors, to_tensor(tilt[:, :2], choose_device())


def _displace_joints(turns: Any, inputs: DenoiserInputs) -> Any:
    """(T, B, 22, 3) how far small local rotation vectors `turns` move the joints, to first order.

    A turn w about a joint at q moves a joint at p by w x (p - q). That is summed over each joint's ancestors.
    """
    ancestry, joints = turns.new_tensor(ANCESTRY.T), inputs.joints.transpose(2, 3)
    turns = (inputs.rotations * turns[..., None, :]).sum(-1).transpose(2, 3)
    moved = torch.linalg.cross(turns @ ancestry, joints, dim=2) - torch.linalg.cross(turns, joints, dim=2) @ ancestry
    return moved.transpose(2, 3)


def degrade_windows(motions: list[Motion], config: PolisherConfig) -> list[tuple[Motion, Motion, np.ndarray]]:
    """Windows at the full rate, tilted: each as performed, with a capture's errors, and its tilt (2,)."""
    random, sampler = (
        np.random.default_rng(0),
        build_plain_sampler(motions, min(HELD_OUT_FRAMES, max(map(len, motions)))),
    )
    windows: list[tuple[Motion, Motion, np.ndarray]] = []
    while len(windows) < config.held_out_windows:
        tilt = random.normal(0, np.radians(config.tilt_degrees), 3) * [1, 1, 0]
        true = sampler.cut_motion(sampler.draw_rows(1, random)[0]).turned(rotvec_to_matrix(tilt))
        rotations, root, errors = add_window_errors(true.rotations[None], true.root[None], random)
        if errors.std() > np.radians(1):  # a steadier capture is not denoised
            windows.append((true, replace(true, rotations=rotations[0], root=root[0]), tilt[:2]))
    return windows


def evaluate(weights: Weights, windows: list[tuple[Motion, Motion, np.ndarray]]) -> str:
    rows = []
    for true, noisy, tilt in windows:
        estimate = estimate_errors(weights, noisy)
        results = noisy, correct_pose(noisy, estimate.errors), correct_pose(true, estimate_errors(weights, true).errors)
        poses = [compute_joint_positions(local_to_world(m.rotations), m.skeleton.offsets) for m in (true, *results)]
        distances = [1000 * np.linalg.norm(pose - poses[0], axis=-1).mean() for pose in poses[1:]]
        rows.append([*distances, *np.degrees(np.linalg.norm([tilt, estimate.tilt - tilt], axis=1))])
    return "{:.1f} to {:.1f} mm, sound windows moved {:.1f} mm, tilt {:.2f} to {:.2f} degrees".format(*np.mean(rows, 0))


if __name__ == "__main__":
    run_command(run)
