"""The AMP reward: a discriminator learns to tell the corpus's motion from the simulator's, which is paid to fool it."""

from typing import Any

import numpy as np
import torch

from ...core.motion.skeleton import JOINT_NAMES
from ...core.nn import run_mlp
from ...restore.tracking.policy.episodes import Experience
from ...restore.tracking.policy.target_observations import world_to_heading
from ...restore.tracking.simulation.targets import TargetTable
from ..loop import init_layers

STYLE_WEIGHT = 0.15
GRADIENT_PRICE = 0.5
BATCH, STEPS = 512, 4
_ENDS = [joint for joint, name in enumerate(JOINT_NAMES) if name.endswith(("pelvis", "head", "wrist", "ankle", "foot"))]
_SIZES = np.array([0.3, 0.02, 0.003], np.float32)[:, None, None]
"""Metres of a joint's place, and of its first and second difference between frames."""


class StyleDiscriminator:
    def __init__(self, course: TargetTable, device: Any) -> None:
        self._course, self._device = course, device
        layers = init_layers("style", [9 * len(_ENDS), 96, 64, 1])
        self.weights = {name: values.to(device).requires_grad_() for name, values in layers.items()}
        self.optimiser = torch.optim.Adam(self.weights.values(), 1e-3)

    def reward_and_learn(self, experience: Experience) -> np.ndarray:
        """At most 0. Real and simulated samples are of the same frames, so only the manner tells them apart."""
        frames, errors = experience.frames.ravel(), experience.errors.reshape(-1, *experience.errors.shape[2:])
        real, simulated = self._features(frames, 0 * errors), self._features(frames, errors)
        with torch.no_grad():
            misses = ((self._score(simulated) - 1) ** 2 / 4).clamp(max=1)
        for batch in torch.randint(len(real), (STEPS, BATCH), device=self._device):
            samples = real[batch].requires_grad_()
            scores = self._score(samples)
            (slopes,) = torch.autograd.grad(scores.sum(), samples, create_graph=True)
            loss = (scores - 1) ** 2 + (self._score(simulated[batch]) + 1) ** 2 + GRADIENT_PRICE * (slopes**2).sum(1)
            self.optimiser.zero_grad()
            loss.mean().backward()
            self.optimiser.step()
        return -STYLE_WEIGHT * misses.cpu().numpy().reshape(experience.rewards.shape)

    def _score(self, features: Any) -> Any:
        return run_mlp(self.weights, "style", features)[:, 0]

    def _features(self, frames: np.ndarray, errors: np.ndarray) -> Any:
        now, last, before = (self._course.frames["joints"][frames - back][:, _ENDS] for back in range(3))
        motion = np.stack([now, now - last, now - 2 * last + before], axis=1) + errors[:, :, _ENDS]
        motion[:, 0] -= motion[:, 0, :1] * np.array([1, 1, 0], np.float32)
        features = world_to_heading(
            (motion / _SIZES).reshape(len(frames), -1, 3), self._course.frames["heading"][frames]
        )
        return torch.tensor(np.arcsinh(features), device=self._device)
