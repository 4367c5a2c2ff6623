"""Train the tracking policy by PPO: collect rollouts on every core, update the networks once, and repeat."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from ...core.errors import SurefootError
from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...restore.repair.device import choose_device
from ...restore.tracking.controller.layout import ACTIONS
from ...restore.tracking.policy.episodes import EpisodeRunner, Experience, PPOSettings
from ...restore.tracking.policy.network import Policy, load_policy
from ...restore.tracking.policy.observations import Observer
from ...restore.tracking.policy.ppo import PPOLearner
from ...restore.tracking.simulation.targets import TargetTable, TrackingTask
from ..command import CorpusPath, OutPath
from ..data.corpus import read_whole_corpus
from ..loop import load_checkpoint, locate_checkpoint, save_checkpoint, save_weights
from ..networks import init_mlp
from .config import PolicyConfig
from .curriculum import Curriculum
from .dataset import build_targets
from .discriminator import StyleDiscriminator
from .evaluation import evaluate
from .learning_curve import LearningCurve

WIDTH = 128
"""Of the hidden layers. `load_policy` accepts only the shipped policy's shapes."""


def run(folder: CorpusPath, out: OutPath, config: PolicyConfig) -> None:
    """Train the tracking policy. A checkpoint and a learning curve are written beside OUT. Run it again to resume."""
    if out.suffix != ".npz" or (out.exists() and not locate_checkpoint(out).exists()):
        raise SurefootError(f"Cannot train into {out}. Give a new name that ends in .npz, or that of a run to resume.")
    clips = [clip for clip in read_whole_corpus(folder) if not clip.props]
    motions = build_targets([clip.motion for clip in clips if not clip.held_out], config.windows, config)
    with threadpool_limits(1, "blas"):
        curve = _train_policy(motions, out, config)
    curve.plot(out.with_suffix(".png"))
    if held_out := [clip.motion for clip in clips if clip.held_out]:
        print(f"Held out:\n{evaluate(load_policy(out), held_out, config)}")


def _train_policy(motions: list[Motion], out: Path, config: PolicyConfig) -> LearningCurve:
    """Resumes from the checkpoint beside `out`, if there is one. Its frames count toward `config.million_frames`."""
    torch.manual_seed(config.seed)
    torch.set_num_threads(config.workers)
    targets, device = (
        TargetTable([TrackingTask(each) for each in (*motions, *map(mirror_motion, motions))]),
        choose_device(),
    )
    observe, curriculum = Observer(targets), Curriculum(targets, config)
    discriminator = StyleDiscriminator(targets, config, device)
    observation_size = observe(targets.make_states(targets.starts[:1]), targets.starts[:1], np.zeros(1)).shape[1]
    policy = _init_policy(observation_size, config) if config.fresh else load_policy()
    learner = PPOLearner(policy, PPOSettings(config.learning_rate, config.clip_ratio, config.epochs), device)
    curve = _resume(out, [learner, discriminator], curriculum)
    if not curve.rows:
        curriculum.survey(policy, observe)

    seed, total_frames = config.seed + len(curve.rows) * config.workers, config.million_frames * 1e6
    runners = [
        EpisodeRunner(targets, observe, curriculum, config.groups, False, seed + worker)
        for worker in range(config.workers)
    ]
    random, started = np.random.default_rng(seed), time.monotonic() - 60 * curve.minutes
    with ThreadPoolExecutor(config.workers) as pool:
        while curve.frames < total_frames:
            rate = np.interp(curve.frames, [0, total_frames], [config.learning_rate, config.final_learning_rate])
            learner.optimiser.param_groups[0]["lr"] = float(rate)
            experience = _collect_experience(pool, runners, learner.policy, config.decisions)
            style_rewards = np.zeros_like(experience.rewards)
            if config.amp and curve.frames >= config.style_start * total_frames:
                style_rewards = discriminator.score_and_update(experience)
            learner.learn(experience._replace(rewards=experience.rewards + style_rewards), random)
            curve.add((time.monotonic() - started) / 60, experience, style_rewards, curriculum.difficulties.mean())
            if len(curve.rows) % config.checkpoint_updates == 0 or curve.frames >= total_frames:
                save_weights(learner.policy, out)
                save_checkpoint(_gather_state([learner, discriminator], curriculum, curve), out)
                print(curve.summarise(config.checkpoint_updates), flush=True)
    return curve


def _init_policy(observation_size: int, config: PolicyConfig) -> Policy:
    """A policy whose mean action is zero, so that training starts from the model-based controller."""
    widths = [observation_size, WIDTH, WIDTH]
    weights = init_mlp("actor", [*widths, ACTIONS]) | init_mlp("critic", [*widths, 1])
    weights["actor2.matrix"] *= 0
    weights["critic2.matrix"] *= 0.1
    weights["log_spread"] = torch.full([ACTIONS], np.log(config.initial_spread))
    return {name: tensor.numpy() for name, tensor in weights.items()}


def _collect_experience(
    pool: ThreadPoolExecutor, runners: list[EpisodeRunner], policy: Policy, decisions: int
) -> Experience:
    experiences = pool.map(lambda runner: runner.run(policy, decisions, lambda: None), runners)
    return Experience(*(np.concatenate(parts, axis=1) for parts in zip(*experiences, strict=True)))


def _gather_state(
    networks: list[PPOLearner | StyleDiscriminator], curriculum: Curriculum, curve: LearningCurve
) -> dict[str, Any]:
    return {
        "networks": [(network.weights, network.optimiser.state_dict()) for network in networks],
        "difficulties": curriculum.difficulties.tolist(),
        "log": curve.rows,
    }


def _resume(out: Path, networks: list[PPOLearner | StyleDiscriminator], curriculum: Curriculum) -> LearningCurve:
    """Load the checkpoint, if there is one, into `networks` and `curriculum`. Returns the curve so far."""
    checkpoint = load_checkpoint(out, {"networks", "difficulties", "log"})
    if checkpoint is None:
        return LearningCurve()
    for network, (weights, optimiser) in zip(networks, checkpoint["networks"], strict=True):
        for name, tensor in network.weights.items():
            tensor.data.copy_(weights[name])
        network.optimiser.load_state_dict(optimiser)
    if len(checkpoint["difficulties"]) == len(curriculum.firsts):  # otherwise the clips have changed
        curriculum.difficulties[:] = checkpoint["difficulties"]
    return LearningCurve(checkpoint["log"])
