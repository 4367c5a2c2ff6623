"""The recipe for models/polish.npz: `python -m surefoot.training.polisher CORPUS OUT.npz`."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import typer

from ..core.motion.kinematics import compute_bone_vectors, local_to_pelvis_frame
from ..core.motion.rotations import rotvec_to_matrix, transpose
from ..core.motion.skeleton import ANCESTRY, JOINT_COUNT, PARENTS
from ..restore.repair.denoiser import ERROR_SCALE
from ..restore.repair.device import choose_device
from ..restore.repair.features import compute_pose_features
from ..restore.repair.tcn import run_tcn
from .augmentation.styles import add_window_errors, build_styled_sampler, init_motion_network
from .data.corpus import CorpusClip, read_corpus
from .data.windows import WindowSampler
from .module_fitting import fit_module

WIDTH, BATCH, LEARNING_RATE = 160, 32, 4e-3
FREEDOM = 0.1
TILT = np.radians(2.5)
"""Of the floor. It is no error of the pose, and is left for the physics to level."""
TURN_WEIGHT, SPEED_WEIGHT = 0.3, 1.0
"""Against the joints' distance in metres."""


class PolisherBatch(NamedTuple):
    """Tensors, time first. `errors` are local rotation vectors; `chained` and `bones` are in the pelvis's axes."""

    features: Any
    errors: Any
    chained: Any
    bones: Any


def _examples(pool: WindowSampler, count: int, random: np.random.Generator) -> PolisherBatch:
    rotations, root, offsets = pool.at(pool.draw(count, random))
    tilt = rotvec_to_matrix(random.normal(0, TILT, (count, 3))).astype(np.float32)
    rotations[:, :, 0] = tilt[:, None] @ rotations[:, :, 0]
    noisy, root, errors = add_window_errors(rotations, root @ transpose(tilt), random)
    chained = local_to_pelvis_frame(noisy)
    arrays = (
        compute_pose_features(noisy, root, offsets),
        errors,
        chained,
        compute_bone_vectors(chained, offsets[:, None]),
    )
    return PolisherBatch(
        *(torch.from_numpy(array.swapaxes(0, 1).astype(np.float32)).to(choose_device()) for array in arrays)
    )


def _misplacement(turns: Any, examples: PolisherBatch) -> Any:
    """(T, B, 22, 3) how far small local `turns` move the joints about the pelvis."""
    ancestry = torch.as_tensor(ANCESTRY, dtype=turns.dtype, device=turns.device)
    of_bones = (examples.chained * turns[..., None, :]).sum(-1).transpose(2, 3) @ ancestry[[0, *PARENTS[1:]]].T
    return (torch.linalg.cross(of_bones, examples.bones.transpose(2, 3), dim=2) @ ancestry.T).transpose(2, 3)


def _mean_length(vectors: Any) -> Any:
    return ((vectors**2).sum(-1) + 1e-6).sqrt().mean()


def train(clips: list[CorpusClip], out: Path, steps: int, seed: int) -> None:
    torch.manual_seed(seed)
    random, device = np.random.default_rng(seed), choose_device()
    pool = build_styled_sampler([clip.motion for clip in clips if not clip.held_out], FREEDOM, random)
    held_out = _examples(build_styled_sampler([clip.motion for clip in clips if clip.held_out], 0, random), 300, random)
    network = init_motion_network(held_out.features.shape[-1], WIDTH, 3 * JOINT_COUNT).to(device)

    def left_over(examples: PolisherBatch) -> Any:
        with torch.autocast(device.type, torch.bfloat16):
            found = run_tcn(dict(network.named_parameters()), examples.features.contiguous())
        return examples.errors - ERROR_SCALE * found.float().unflatten(-1, (JOINT_COUNT, 3))

    def loss() -> Any:
        examples = _examples(pool, BATCH, random)
        turns = left_over(examples)
        moves = _misplacement(turns, examples)
        return _mean_length(moves) + SPEED_WEIGHT * _mean_length(moves.diff(dim=0)) + TURN_WEIGHT * _mean_length(turns)

    @torch.no_grad()
    def figures() -> str:
        before, after = (
            _misplacement(turns, held_out).norm(dim=-1) for turns in (held_out.errors, left_over(held_out))
        )
        noisy = before.mean((0, 2)) > 0
        return (
            f"noisy windows {1000 * before[:, noisy].mean():.1f} to {1000 * after[:, noisy].mean():.1f} mm, "
            f"sound ones moved {1000 * after[:, ~noisy].mean():.1f} mm"
        )

    fit_module(network, loss, figures, steps, LEARNING_RATE, out)


def main(corpus: Path, out: Path, steps: int = 1500, seed: int = 0) -> None:
    """Train the polisher on a folder of studio clips, writing OUT at every checkpoint."""
    train(read_corpus(corpus, props=True), out, steps, seed)


if __name__ == "__main__":
    typer.run(main)
