"""The recipe for models/flaws.npz: `python -m surefoot.training.detector CORPUS OUT.npz`."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer

from ..core.motion.kinematics import compute_joint_positions, local_to_pelvis_frame
from ..core.motion.rotations import transpose
from ..restore.repair.device import choose_device
from ..restore.repair.features import compute_change_features
from ..restore.repair.parts import PART_OF_JOINT, PATH
from ..restore.repair.tcn import run_tcn
from .augmentation.flaws import add_flaw
from .augmentation.styles import add_window_errors, build_styled_sampler, init_motion_network
from .data.corpus import CorpusClip, read_corpus
from .data.windows import WindowSampler
from .module_fitting import fit_module

WIDTH, BATCH, LEARNING_RATE = 64, 32, 4e-3
FREEDOM = 1.0
"""So that nothing is taken for a flaw only because it is fast, or unlike the corpus."""
WRONG_TURN = np.radians(9)
"""The mean over a part's joints, from which it counts as flawed."""
PLAIN_FLAW = 0.05
"""Metres by which the joints are off, on average, in the frames that the card's figure counts."""


def _examples(
    pool: WindowSampler, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features (T, B, F), which parts are flawed (T, B, parts), and how far the flaws moved the joints (T, B)."""
    rotations, root, offsets = pool.at(pool.draw(count, random))
    sound, root, _ = add_window_errors(rotations, root, random)
    broken = sound.copy()
    for window in random.integers(count, size=count):
        broken[window] = add_flaw(broken[window], rotations[random.integers(count), 0], random)
    turns = np.linalg.norm(broken - sound, axis=(-2, -1)) / 2**0.5
    flawed = np.stack([turns[..., part == PART_OF_JOINT].mean(-1) for part in range(PATH)], axis=-1) > WRONG_TURN
    before, after = (
        compute_joint_positions(local_to_pelvis_frame(r), offsets[:, None]) @ transpose(r[:, :, 0])
        for r in (sound, broken)
    )
    moved = np.linalg.norm(after - before, axis=-1).mean(-1)
    return compute_change_features(broken, root, offsets).swapaxes(0, 1), flawed.swapaxes(0, 1), moved.T


def train(clips: list[CorpusClip], out: Path, steps: int, seed: int) -> None:
    torch.manual_seed(seed)
    random, device = np.random.default_rng(seed), choose_device()
    pool = build_styled_sampler([clip.motion for clip in clips if not clip.held_out], FREEDOM, random)
    features, _, moved = _examples(
        build_styled_sampler([clip.motion for clip in clips if clip.held_out], 0.5, random), 400, random
    )
    network = init_motion_network(features.shape[-1], WIDTH, PATH).to(device)

    def loss() -> Any:
        inputs, flawed = (torch.from_numpy(values).to(device) for values in _examples(pool, BATCH, random)[:2])
        with torch.autocast(device.type, torch.bfloat16):
            logits = run_tcn(dict(network.named_parameters()), inputs.contiguous())
        return torch.nn.functional.binary_cross_entropy_with_logits(logits.float(), flawed.float())

    def figures() -> str:
        flagged = (
            (run_tcn(dict(network.named_parameters()), torch.from_numpy(features).to(device)) > 0).any(-1).cpu().numpy()
        )
        return f"found {flagged[moved > PLAIN_FLAW].mean():.3f}, false alarms {flagged[moved == 0].mean():.4f}"

    fit_module(network, loss, figures, steps, LEARNING_RATE, out)


def main(corpus: Path, out: Path, steps: int = 2000, seed: int = 0) -> None:
    """Train the flaw detector on a folder of studio clips, writing OUT at every checkpoint."""
    train(read_corpus(corpus, props=True), out, steps, seed)


if __name__ == "__main__":
    typer.run(main)
