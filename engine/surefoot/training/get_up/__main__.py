"""The recipe for models/get_up.npz: `python -m surefoot.training.get_up CORPUS OUT.npz`.

The model is held near the rough examples while it learns, for bodies of many proportions, to rest on the floor, keep
its balance and not slide.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer

from ...core.drop.planning.get_up import plan_get_up
from ...core.drop.planning.get_up_model import (
    INPUTS,
    KNOTS,
    generate_poses,
    make_inputs,
    make_spline_basis,
    predict_quaternions,
)
from ...core.motion.metrics import measure
from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.skeleton import JOINT_COUNT, JOINT_NAMES
from ...core.scene.body import Body
from ..data.corpus import CorpusClip, read_corpus
from ..loop import fit, init_layers, save_weights
from ..range_of_motion.dataset import draw_skeleton
from .dataset import TIMES, GetUpExamples, align_frames, extract_rise, normalise_joints, schedule_contacts
from .losses import GetUpLosses, tensor

RECORDINGS = ("cmu_139_16", "cmu_139_17")
HELD_OUT_RECORDINGS = ("cmu_140_01", "cmu_140_02")
STYLES = np.linspace(-1, 1, 21)
FACTORS = 16
"""Ways in which the spline can depend on the skeleton and the style."""
LEARNING_RATE = 1.5e-3
# The corpus's wrists are often rigid and its toes are made up, so the model may change them freely.
_FAITHFULNESS = np.array([0.15 if name.endswith(("wrist", "foot")) else 1.0 for name in JOINT_NAMES])


def train(clips: list[CorpusClip], out: Path, steps: int, seed: int) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    examples = GetUpExamples(*(clip.motion for clip in clips if clip.name in RECORDINGS))
    targets = tensor(np.array([examples.quaternions(style) for style in STYLES]))
    basis, resting, faithfulness = tensor(make_spline_basis(TIMES)), tensor(schedule_contacts()), tensor(_FAITHFULNESS)

    weights = init_layers("knots", (INPUTS, FACTORS, KNOTS * JOINT_COUNT * 4))
    weights["knots0.matrix"] *= 0.1
    weights["knots0.bias"] += 0.2
    weights["knots1.matrix"] *= 0.01
    weights["knots1.bias"] = (torch.linalg.pinv(basis) @ targets.mean(0).flatten(1)).flatten()

    def loss() -> Any:
        skeleton, style = draw_skeleton(clips, random), random.integers(len(STYLES))
        quaternions = predict_quaternions(weights, tensor(make_inputs(skeleton, STYLES[style])), basis)
        change = quaternions - targets[style]
        attempt = GetUpLosses(quaternions / quaternions.norm(dim=-1, keepdim=True), Body(skeleton))
        return (
            ((change**2).sum(-1) @ faithfulness).mean()
            + 15 * (change.diff(dim=0) ** 2).sum((1, 2)).mean()
            + 150 * (quaternions.diff(2, dim=0) ** 2).sum((1, 2)).mean()
            + 30 * attempt.hovering(resting)
            + 20 * attempt.sliding()
            + 4 * attempt.scuffing(resting)
            + 8 * attempt.toppling()
            + 1500 * attempt.jerking()
            + 6 * attempt.overlapping()
        )

    fit(weights, loss, steps, LEARNING_RATE)
    return save_weights(weights, out)


def _distance_mm(first: Motion, second: Motion) -> float:
    """Between the joints of two rises, matched in time, and in side by mirroring."""
    shapes, distances = normalise_joints(extract_rise(first)), []
    for other in (normalise_joints(extract_rise(second)), normalise_joints(extract_rise(mirror_motion(second)))):
        rows, columns = align_frames(shapes, other).T
        distances.append(np.linalg.norm(shapes[rows] - other[columns], axis=-1).mean())
    return 1000 * float(min(distances))


def report(weights: dict[str, np.ndarray], clips: list[CorpusClip]) -> None:
    skeletons = {clip.name[:7]: clip.motion.skeleton for clip in clips if clip.held_out}.values()
    figures = [
        vars(measure(generate_poses(weights, bones, style, TIMES))) for bones in skeletons for style in (-1, 0, 1)
    ]
    print(
        "on held-out bodies:", {name: round(float(np.mean([row[name] for row in figures])), 2) for name in figures[0]}
    )
    for clip in clips:
        if clip.name in RECORDINGS + HELD_OUT_RECORDINGS:
            own = plan_get_up(clip.motion[:1].in_world()[0][0], clip.motion.skeleton, weights=weights)
            print(
                f"{clip.name}: {_distance_mm(own, clip.motion):.0f} mm from the model's;",
                measure(extract_rise(clip.motion)),
            )


def main(corpus: Path, out: Path, steps: int = 5000, seed: int = 0) -> None:
    """Train the get-up model on a folder of studio clips."""
    clips = read_corpus(corpus)
    report(train([clip for clip in clips if not clip.held_out], out, steps, seed), clips)


if __name__ == "__main__":
    typer.run(main)
