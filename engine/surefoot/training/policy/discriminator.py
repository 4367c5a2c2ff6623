"""The style reward of adversarial motion priors (AMP).

A least-squares discriminator learns to score the corpus's motion 1 and simulated motion -1. The policy is rewarded for
motion that scores near 1.
"""

from typing import Any

import numpy as np
import torch

from ...core.motion.skeleton import JOINT_NAMES
from ...core.nn import run_mlp
from ...restore.tracking.policy.episodes import Experience
from ...restore.tracking.policy.target_observations import world_to_heading
from ...restore.tracking.simulation.targets import TargetTable
from ..networks import init_mlp, make_trainable
from .config import PolicyConfig

_HIDDEN_WIDTHS = (96, 64)
_JOINTS = [
    index for index, name in enumerate(JOINT_NAMES) if name.endswith(("pelvis", "head", "wrist", "ankle", "foot"))
]
_FEATURE_SCALES = np.array([0.3, 0.02, 0.003], np.float32)[:, None, None]
"""Metres: the typical size of a joint's position, and of its first and second differences between frames."""


class StyleDiscriminator:
    def __init__(self, targets: TargetTable, config: PolicyConfig, device: Any) -> None:
        self._targets, self._config, self._device = targets, config, device
        self.weights = make_trainable(init_mlp("style", [9 * len(_JOINTS), *_HIDDEN_WIDTHS, 1]), device)
        self.optimiser = torch.optim.Adam(self.weights.values(), config.discriminator_learning_rate)

    def score_and_update(self, experience: Experience) -> np.ndarray:
        """Return each decision's style reward, which is at most 0, and then train on the same `experience`.

        Real and simulated samples come from the same frames of the target, so only their style tells them apart.
        """
        config = self._config
        frames, errors = experience.frames.ravel(), experience.errors.reshape(-1, *experience.errors.shape[2:])
        real, simulated = self._compute_features(frames, 0 * errors), self._compute_features(frames, errors)
        with torch.no_grad():
            penalties = ((self._score(simulated) - 1) ** 2 / 4).clamp(max=1)
        shape = config.discriminator_steps, config.discriminator_batch_size
        for batch in torch.randint(len(real), shape, device=self._device):
            samples = real[batch].requires_grad_()
            scores = self._score(samples)
            (gradients,) = torch.autograd.grad(scores.sum(), samples, create_graph=True)
            loss = (scores - 1) ** 2 + (self._score(simulated[batch]) + 1) ** 2
            self.optimiser.zero_grad()
            (loss + config.gradient_penalty * (gradients**2).sum(1)).mean().backward()
            self.optimiser.step()
        return -config.style_weight * penalties.cpu().numpy().reshape(experience.rewards.shape)

    def _score(self, features: Any) -> Any:
        return run_mlp(self.weights, "style", features)[:, 0]

    def _compute_features(self, frames: np.ndarray, errors: np.ndarray) -> Any:
        """The joints' positions and two differences in the heading's frame: the target's at `frames`, plus `errors`."""
        now, last, before = (self._targets.frames["joints"][frames - back][:, _JOINTS] for back in range(3))
        motion = np.stack([now, now - last, now - 2 * last + before], axis=1) + errors[:, :, _JOINTS]
        motion[:, 0] -= motion[:, 0, :1] * np.array([1, 1, 0], np.float32)
        scaled = (motion / _FEATURE_SCALES).reshape(len(frames), -1, 3)
        features = world_to_heading(scaled, self._targets.frames["heading"][frames])
        return torch.tensor(np.arcsinh(features), device=self._device)
