"""Train the get-up model to stay near the references while it rests on the floor, balances and does not slide."""

from itertools import cycle
from typing import Any

import numpy as np
import torch

from ...core.drop.planning.get_up_model import (
    INPUTS,
    KNEEL,
    WAYS,
    GetUpWay,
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
from .dataset import align_frames, build_recorded, build_written, extract_rise, normalise_joints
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
    styles, initial, lessons = np.linspace(-1, 1, config.styles), dict[str, Any](), []
    for way in WAYS:
        built = build_recorded(recordings, styles, config.splay_share) if way is KNEEL else build_written(way, styles)
        references, contacts, basis = map(to_tensor, (*built[:2], make_spline_basis(way, way.times)))
        initial |= _init_weights(way, references, basis, config)
        lessons.append((way, references, contacts, basis, built.heights))
    extremities = [name.endswith(("wrist", "foot")) for name in JOINT_NAMES]
    joint_weights = to_tensor(np.where(extremities, config.extremity_weight, 1))
    weights, turns = make_trainable(initial), cycle(lessons)

    def compute_loss() -> Any:
        way, references, contacts, basis, heights = next(turns)
        skeleton, index = draw_skeleton(motions, random), random.integers(len(styles))
        quaternions = predict_quaternions(weights, way, to_tensor(make_inputs(skeleton, styles[index])), basis)
        change = quaternions - references[index]
        physics = GetUpLosses(quaternions / quaternions.norm(dim=-1, keepdim=True), Body(skeleton), contacts, config)
        return (
            ((change**2).sum(-1) @ joint_weights).mean()
            + config.velocity_weight * (change.diff(dim=0) ** 2).sum((1, 2)).mean()
            + config.acceleration_weight * (quaternions.diff(2, dim=0) ** 2).sum((1, 2)).mean()
            + config.hovering_weight * physics.measure_hovering()
            + (0 if heights is None else config.straying_weight * physics.measure_straying(to_tensor(heights)))
            + config.sliding_weight * physics.measure_sliding()
            + config.scuffing_weight * physics.measure_scuffing()
            + config.balance_weight * physics.measure_imbalance()
            + config.jerk_weight * physics.measure_jerk()
            + config.self_collision_weight * physics.measure_self_collision()
        )

    print(_evaluate(train(weights, compute_loss, config, out), clips))


def _init_weights(way: GetUpWay, references: Any, basis: Any, config: GetUpModelConfig) -> Weights:
    """A network that starts at the mean reference, whatever its inputs."""
    weights = init_mlp(way.name, (INPUTS, config.width, way.knots * JOINT_COUNT * 4))
    weights[f"{way.name}0.matrix"] *= 0.1
    weights[f"{way.name}0.bias"] += 0.2
    weights[f"{way.name}1.matrix"] *= 0.01
    weights[f"{way.name}1.bias"] = (torch.linalg.pinv(basis) @ references.mean(0).flatten(1)).flatten()
    return weights


def _evaluate(weights: Weights, clips: list[CorpusClip]) -> str:
    """Each way's mean metrics on held-out skeletons, then the model's distance from each recorded get-up."""
    skeletons, lines = {clip.performer: clip.motion.skeleton for clip in clips if clip.held_out}.values(), []
    for way in WAYS:
        motions = [generate_poses(weights, way, each, style, way.times) for each in skeletons for style in (-1, 0, 1)]
        rows = [vars(measure(motion)) for motion in motions]
        means = ", ".join(f"{key} {np.mean([row[key] for row in rows]):.2f}" for key in rows[0])
        lines.append(f"{way.name} on held-out bodies: {means}")
    for clip in clips:
        if clip.name in RECORDINGS + HELD_OUT_RECORDINGS:
            planned = generate_poses(
                weights, KNEEL, clip.motion.skeleton, 0, KNEEL.times[KNEEL.times > KNEEL.rolled - 0.3]
            )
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
