"""Pretraining: rollouts on every core, then one update of the networks, and again."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...core.motion.mirror import mirror_motion
from ...core.motion.motion import Motion
from ...restore.repair.device import choose_device
from ...restore.tracking.controller.layout import ACTIONS
from ...restore.tracking.policy.episodes import EpisodeRunner, Experience, PPOSettings
from ...restore.tracking.policy.network import DECISION_FRAMES, Policy
from ...restore.tracking.policy.observations import Observer
from ...restore.tracking.policy.ppo import PPOLearner
from ...restore.tracking.simulation.targets import TargetTable, TrackingTask
from ..loop import init_layers
from .curriculum import Curriculum
from .discriminator import StyleDiscriminator
from .learning_curve import LearningCurve, save_policy

WIDTH = 128
FIRST_SPREAD = 0.35
GROUPS, DECISIONS = 24, 20
"""For each worker in each update."""
PACE, LAST_LEARNING_RATE = PPOSettings(learning_rate=4e-4, clip=1.22, epochs=4), 2e-5
STYLE_FROM = 0.8
"""The share of the training after which the AMP reward joins. Staying with the target is learned first."""
CHECKPOINT_UPDATES = 10


def new_policy(observed: int) -> Policy:
    """One that does nothing, so that training starts from the model-based controller."""
    weights = init_layers("actor", [observed, WIDTH, WIDTH, ACTIONS]) | init_layers(
        "critic", [observed, WIDTH, WIDTH, 1]
    )
    weights["actor2.matrix"] *= 0
    weights["critic2.matrix"] *= 0.1
    weights["log_spread"] = torch.full([ACTIONS], np.log(FIRST_SPREAD))
    return {name: values.numpy() for name, values in weights.items()}


def train(
    targets: list[Motion], out: Path, frames: float, workers: int, amp: bool, start: Policy | None
) -> LearningCurve:
    """Train on so many simulated `frames` in all, counting those of the checkpoint beside `out`, which is resumed."""
    torch.manual_seed(0)
    torch.set_num_threads(workers)
    course, device = (
        TargetTable([TrackingTask(each) for each in (*targets, *map(mirror_motion, targets))]),
        choose_device(),
    )
    observe, curriculum, style = Observer(course), Curriculum(course), StyleDiscriminator(course, device)
    observed = observe(course.make_states(course.starts[:1]), course.starts[:1], np.zeros(1)).shape[1]
    learner, log = PPOLearner(start or new_policy(observed), PACE, device), LearningCurve()
    checkpoint = out.with_suffix(".checkpoint")
    if checkpoint.exists():
        _resume(torch.load(checkpoint, "cpu", weights_only=True), learner, style, curriculum, log)
    seed = len(log.rows) * workers
    runners = [EpisodeRunner(course, observe, curriculum, GROUPS, False, seed + worker) for worker in range(workers)]
    random, started = np.random.default_rng(seed), time.monotonic() - 60 * log.minutes
    with ThreadPoolExecutor(workers) as pool:
        while log.frames < frames:
            rate = np.interp(log.frames, [0, frames], [PACE.learning_rate, LAST_LEARNING_RATE])
            learner.optimiser.param_groups[0]["lr"] = float(rate)
            runs = pool.map(
                EpisodeRunner.run, runners, *([each] * workers for each in (learner.policy, DECISIONS, lambda: None))
            )
            experience = Experience(*(np.concatenate(parts, axis=1) for parts in zip(*runs, strict=True)))
            styling = amp and log.frames >= STYLE_FROM * frames
            styled = style.reward_and_learn(experience) if styling else np.zeros_like(experience.rewards)
            learner.learn(experience._replace(rewards=experience.rewards + styled), random)
            log.add(
                (time.monotonic() - started) / 60,
                experience.rewards.size * DECISION_FRAMES,
                experience,
                styled,
                curriculum,
            )
            if len(log.rows) % CHECKPOINT_UPDATES == 0 or log.frames >= frames:
                save_policy(out, learner.policy, _checkpoint(learner, style, curriculum, log))
                print(log.latest(CHECKPOINT_UPDATES), flush=True)
    return log


def _checkpoint(
    learner: PPOLearner, style: StyleDiscriminator, curriculum: Curriculum, log: LearningCurve
) -> dict[str, Any]:
    return {
        "networks": [(each.weights, each.optimiser.state_dict()) for each in (learner, style)],
        "curriculum": (curriculum.needs.tolist(), curriculum.tightness.tolist()),
        "log": log.rows,
    }


def _resume(
    saved: dict[str, Any], learner: PPOLearner, style: StyleDiscriminator, curriculum: Curriculum, log: LearningCurve
) -> None:
    networks: list[PPOLearner | StyleDiscriminator] = [learner, style]
    for network, (weights, optimiser) in zip(networks, saved["networks"], strict=True):
        for name, values in network.weights.items():
            values.data.copy_(weights[name])
        network.optimiser.load_state_dict(optimiser)
    if len(saved["curriculum"][0]) == len(curriculum.needs):  # else the clips have changed
        curriculum.needs[:], curriculum.tightness[:] = saved["curriculum"]
    log.rows = saved["log"]
