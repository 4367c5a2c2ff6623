"""Train the get-up model to stay near the references while it rests on the floor, balances and does not slide."""

from typing import Any

import numpy as np
import torch

from ...core.drop.planning.get_up import list_get_ups
from ...core.drop.planning.get_up_model import (
    INPUTS,
    KNOTS,
    generate_poses,
    make_inputs,
    make_spline_basis,
    predict_quaternions,
)
from ...core.errors import SurefootError
from ...core.motion.metrics import measure
from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...core.motion.skeleton import JOINT_COUNT, JOINT_NAMES
from ...core.nn import Weights
from ...core.scene.body import Body
from ..augmentation.variants import draw_skeleton
from ..command import CorpusPath, OutPath
from ..data.corpus import CorpusClip, read_corpus, split_corpus
from ..loop import seed_generators, train
from ..networks import init_mlp, make_trainable, to_tensor
from .config import GetUpModelConfig
from .dataset import (
    TIMES,
    align_frames,
    align_rises,
    build_reference,
    extract_rise,
    normalise_joints,
    schedule_contacts,
)
from .losses import GetUpLosses

RECORDINGS = ("cmu_139_16", "cmu_139_17")
HELD_OUT_RECORDINGS = ("cmu_140_01", "cmu_140_02")


def run(corpus: CorpusPath, out: OutPath, config: GetUpModelConfig) -> None:
    """Train the get-up model on a folder of studio clips, writing OUT at every checkpoint."""
    random, clips = seed_generators(config.seed), read_corpus(corpus)
    motions, _ = split_corpus(clips)
    recordings = [clip.motion for clip in clips if clip.name in RECORDINGS]
    if len(recordings) != len(RECORDINGS):
        raise SurefootError(f"The get-up is learned from {' and '.join(RECORDINGS)}. Give a corpus that lists both.")
    rises, styles = align_rises(*recordings), np.linspace(-1, 1, config.styles)
    references = to_tensor(np.array([build_reference(rises, style, config.splay_share) for style in styles]))
    basis, contacts = to_tensor(make_spline_basis(TIMES)), to_tensor(schedule_contacts())
    extremities = [name.endswith(("wrist", "foot")) for name in JOINT_NAMES]
    joint_weights = to_tensor(np.where(extremities, config.extremity_weight, 1))
    weights = make_trainable(_init_weights(references, basis, config))

    def compute_loss() -> Any:
        skeleton, index = draw_skeleton(motions, random), random.integers(len(styles))
        quaternions = predict_quaternions(weights, to_tensor(make_inputs(skeleton, styles[index])), basis)
        change = quaternions - references[index]
        physics = GetUpLosses(quaternions / quaternions.norm(dim=-1, keepdim=True), Body(skeleton), contacts, config)
        return (
            ((change**2).sum(-1) @ joint_weights).mean()
            + config.velocity_weight * (change.diff(dim=0) ** 2).sum((1, 2)).mean()
            + config.acceleration_weight * (quaternions.diff(2, dim=0) ** 2).sum((1, 2)).mean()
            + config.hovering_weight * physics.measure_hovering()
            + config.sliding_weight * physics.measure_sliding()
            + config.scuffing_weight * physics.measure_scuffing()
            + config.balance_weight * physics.measure_imbalance()
            + config.jerk_weight * physics.measure_jerk()
            + config.self_collision_weight * physics.measure_self_collision()
        )

    print(_evaluate(train(weights, compute_loss, config, out), clips))


def _init_weights(references: Any, basis: Any, config: GetUpModelConfig) -> Weights:
    """A network that starts at the mean reference, whatever its inputs."""
    weights = init_mlp("knots", (INPUTS, config.width, KNOTS * JOINT_COUNT * 4))
    weights["knots0.matrix"] *= 0.1
    weights["knots0.bias"] += 0.2
    weights["knots1.matrix"] *= 0.01
    weights["knots1.bias"] = (torch.linalg.pinv(basis) @ references.mean(0).flatten(1)).flatten()
    return weights


def _evaluate(weights: Weights, clips: list[CorpusClip]) -> str:
    """The mean metrics on held-out skeletons, then the model's distance from each recorded get-up."""
    skeletons = {clip.performer: clip.motion.skeleton for clip in clips if clip.held_out}.values()
    rows = [vars(measure(generate_poses(weights, each, style, TIMES))) for each in skeletons for style in (-1, 0, 1)]
    lines = ["on held-out bodies: " + ", ".join(f"{key} {np.mean([row[key] for row in rows]):.2f}" for key in rows[0])]
    for clip in clips:
        if clip.name in RECORDINGS + HELD_OUT_RECORDINGS:
            _, planned = list_get_ups(clip.motion[:1].in_world()[0][0], clip.motion.skeleton, weights=weights)[0]
            distance = _measure_distance(planned, clip.motion)
            lines.append(
                f"{clip.name}: {1000 * distance:.0f} mm from the model's; {measure(extract_rise(clip.motion))}"
            )
    return "\n".join(lines)


def _measure_distance(first: Motion, second: Motion) -> float:
    """The mean metres between the joints of two rises, aligned in time, and mirrored if that is nearer."""
    joints, distances = normalise_joints(extract_rise(first)), []
    for candidate in (second, mirror_motion(second)):
        other = normalise_joints(extract_rise(candidate))
        rows, columns = align_frames(joints, other).T
        distances.append(np.linalg.norm(joints[rows] - other[columns], axis=-1).mean())
    return float(min(distances))
