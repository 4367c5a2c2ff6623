"""Proximal policy optimisation (PPO), for pretraining and for fine-tuning on one clip."""

from typing import Any

import numpy as np
import torch

from .episodes import GROUP_SIZE, Experience, PPOSettings
from .network import VALUE_SCALE, Policy, run_actor, run_critic


class PPOLearner:
    """A trainable copy of `policy`, with its optimiser."""

    def __init__(self, policy: Policy, settings: PPOSettings, device: Any = "cpu") -> None:
        self.weights = {name: torch.tensor(each, device=device, requires_grad=True) for name, each in policy.items()}
        self.optimiser = torch.optim.Adam(self.weights.values(), settings.learning_rate)
        self._settings, self._device = settings, device

    @property
    def policy(self) -> Policy:
        """A numpy copy of the present weights."""
        return {name: values.detach().cpu().numpy().copy() for name, values in self.weights.items()}

    def learn(self, experience: Experience, random: np.random.Generator) -> None:
        """One update of the actor and the critic, on experience that the present policy collected."""
        settings = self._settings
        columns = experience.observations, experience.decisions, *estimate_advantages(self.policy, experience, settings)
        observations, decisions, advantages, returns = (
            torch.tensor(column, dtype=torch.float32, device=self._device).flatten(0, 1) for column in columns
        )
        with torch.no_grad():
            before = self._log_probability(run_actor(self.weights, observations), decisions)
        for _ in range(settings.epochs):
            order = torch.as_tensor(random.permutation(len(before)), device=self._device)
            for batch in order.chunk(settings.minibatches):
                means, advantage = run_actor(self.weights, observations[batch]), advantages[batch]
                ratio = (self._log_probability(means, decisions[batch]) - before[batch]).clamp(max=3).exp()
                clipped = ratio.clamp(1 / settings.clip, settings.clip)
                loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
                loss += settings.action_penalty * means.square().sum(1).mean()
                values = run_critic(self.weights, observations[batch])
                loss += torch.nn.functional.huber_loss(values, returns[batch] / VALUE_SCALE)
                self.optimiser.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self.weights.values(), settings.max_gradient_norm)
                self.optimiser.step()

    def _log_probability(self, means: Any, decisions: Any) -> Any:
        """Of a diagonal Gaussian, up to a constant."""
        log_spread = self.weights["log_spread"]
        return (-0.5 * ((decisions - means) / log_spread.exp()).square() - log_spread).sum(1)


def estimate_advantages(policy: Policy, experience: Experience, settings: PPOSettings) -> tuple[np.ndarray, np.ndarray]:
    """Generalised advantage estimates (GAE), normalised, and the returns that the critic should learn.

    Most of a raw advantage is how hard the clip is at that frame, which the critic cannot know. A group's bodies share
    that difficulty, so the group's mean is subtracted.
    """
    values = VALUE_SCALE * run_critic(policy, experience.observations)
    next_values = VALUE_SCALE * run_critic(policy, experience.next_observations)
    advantages = experience.rewards + settings.discount * next_values * ~experience.fell - values
    continues = ~(experience.fell | experience.ended)
    for step in reversed(range(len(values) - 1)):
        advantages[step] += settings.discount * settings.gae_lambda * continues[step] * advantages[step + 1]
    grouped = advantages.reshape(len(values), -1, GROUP_SIZE)
    centred = grouped - grouped.mean(2, keepdims=True)
    # Divide by the geometric mean of the group's spread and the mean spread, so that no hard group dominates.
    spreads = centred.std(2, keepdims=True)
    centred /= np.sqrt((spreads + 1e-6) * spreads.mean() + 1e-12)
    return centred.clip(-settings.max_advantage, settings.max_advantage).reshape(values.shape), advantages + values
