"""The recipe for the flaw detector: `python -m surefoot.training.detector CORPUS models/flaws.npz`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from ..core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ..core.motion.rotations import transpose
from ..core.nn import Weights
from ..restore.repair.device import choose_device
from ..restore.repair.features import compute_change_features
from ..restore.repair.parts import PART_OF_JOINT, PATH
from ..restore.repair.tcn import run_tcn
from .augmentation.capture_errors import add_window_errors
from .augmentation.flaws import add_flaw
from .augmentation.styles import build_styled_sampler
from .command import CorpusPath, OutPath, Steps, run_command
from .data.corpus import read_corpus, split_corpus
from .data.windows import WindowSampler
from .loop import MuonLoopConfig, seed_generators, train
from .networks import init_tcn, make_trainable, to_tensor

CLEAR_FLAW = 0.05
"""Metres. The evaluation counts a frame as flawed when a flaw has moved its joints so far, on average."""


@dataclass(frozen=True)
class DetectorConfig(MuonLoopConfig):
    """The defaults trained models/flaws.npz."""

    steps: Steps = 2000
    learning_rate: float = 4e-3
    checkpoint_steps: int = 200
    batch_size: int = 32
    width: int = 64
    style_strength: float = 1.0
    """From 0 to 1. It is high so that motion is not flagged only for being fast, or unlike the corpus."""
    flaw_degrees: float = 9.0
    """A part is labelled flawed when its joints are turned so far, on average."""
    held_out_windows: int = 400
    held_out_style_strength: float = 0.5


class DetectorBatch(NamedTuple):
    features: np.ndarray  # (T, B, F)
    flawed: np.ndarray  # (T, B, parts) the labels
    displacement: np.ndarray  # (T, B) metres by which the flaws moved the joints, on average


def run(corpus: CorpusPath, out: OutPath, config: DetectorConfig) -> None:
    """Train the flaw detector on a folder of studio clips, writing OUT at every checkpoint."""
    random, device = seed_generators(config.seed), choose_device()
    motions, held_out_motions = split_corpus(read_corpus(corpus, props=True))
    sampler = build_styled_sampler(motions, config.style_strength, random)
    held_out_sampler = build_styled_sampler(held_out_motions, config.held_out_style_strength, random)
    held_out = _draw_batch(held_out_sampler, config.held_out_windows, config, random)
    weights = make_trainable(init_tcn(held_out.features.shape[-1], config.width, PATH), device)

    def compute_loss() -> Any:
        batch = _draw_batch(sampler, config.batch_size, config, random)
        with torch.autocast(device.type, torch.bfloat16):
            logits = run_tcn(weights, to_tensor(batch.features, device))
        return torch.nn.functional.binary_cross_entropy_with_logits(logits.float(), to_tensor(batch.flawed, device))

    train(weights, compute_loss, config, out, lambda saved: _evaluate(saved, held_out))


def _draw_batch(
    sampler: WindowSampler, count: int, config: DetectorConfig, random: np.random.Generator
) -> DetectorBatch:
    """Windows with ordinary capture errors, and on average one flaw each."""
    rotations, root, offsets = sampler.gather(sampler.draw_rows(count, random))
    sound, root, _ = add_window_errors(rotations, root, random)
    broken = sound.copy()
    for window in random.integers(count, size=count):
        broken[window] = add_flaw(broken[window], rotations[random.integers(count), 0], random)
    angles = np.linalg.norm(broken - sound, axis=(-2, -1)) / 2**0.5  # about radians, for small turns
    part_angles = np.stack([angles[..., part == PART_OF_JOINT].mean(-1) for part in range(PATH)], axis=-1)
    flawed = part_angles > np.radians(config.flaw_degrees)
    before, after = (
        compute_joint_positions(local_to_pelvis_frame(each), offsets[:, None]) @ transpose(each[:, :, 0])
        for each in (sound, broken)
    )
    displacement = np.linalg.norm(after - before, axis=-1).mean(-1)
    features = compute_change_features(broken, root, offsets)
    return DetectorBatch(*(values.swapaxes(0, 1) for values in (features, flawed, displacement)))


def _evaluate(weights: Weights, batch: DetectorBatch) -> str:
    flagged = (run_tcn(weights, batch.features) > 0).any(-1)
    found, false_alarms = flagged[batch.displacement > CLEAR_FLAW].mean(), flagged[batch.displacement == 0].mean()
    return f"found {found:.3f}, false alarms {false_alarms:.4f}"


if __name__ == "__main__":
    run_command(run)
