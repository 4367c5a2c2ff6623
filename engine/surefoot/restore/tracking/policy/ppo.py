"""Proximal policy optimisation, for pretraining and for adapting to one clip."""

from typing import Any

import numpy as np
import torch

from ....core.nn import run_mlp
from .episodes import GROUP_SIZE, Experience, PPOSettings
from .network import Policy, run_actor

DISCOUNT, TRACE = 0.9, 0.8
"""For each decision."""
BATCHES = 4
VALUE_UNIT = 3.0
"""Of reward, in the critic's output."""
LARGEST_ADVANTAGE = 4.0
ACTION_PRICE = 2e-3
"""It draws actions that make no difference back to the controller's own."""


class PPOLearner:
    def __init__(self, policy: Policy, pace: PPOSettings, device: Any = "cpu") -> None:
        self.weights = {name: torch.tensor(each, device=device, requires_grad=True) for name, each in policy.items()}
        self.optimiser = torch.optim.Adam(self.weights.values(), pace.learning_rate)
        self._pace, self._device = pace, device

    @property
    def policy(self) -> Policy:
        return {name: values.detach().cpu().numpy().copy() for name, values in self.weights.items()}

    def learn(self, experience: Experience, random: np.random.Generator) -> None:
        advantages, returns = _judged(self.policy, experience)
        columns = experience.observations, experience.decisions, advantages, returns
        observations, decisions, advantages, returns = (
            torch.tensor(column, dtype=torch.float32, device=self._device).flatten(0, 1) for column in columns
        )
        with torch.no_grad():
            before = self._log_chance(run_actor(self.weights, observations), decisions)
        for _ in range(self._pace.epochs):
            for batch in torch.as_tensor(random.permutation(len(before)), device=self._device).chunk(BATCHES):
                means, gain = run_actor(self.weights, observations[batch]), advantages[batch]
                ratio = (self._log_chance(means, decisions[batch]) - before[batch]).clamp(max=3).exp()
                loss = -torch.minimum(ratio * gain, ratio.clamp(1 / self._pace.clip, self._pace.clip) * gain).mean()
                loss += ACTION_PRICE * means.square().sum(1).mean()
                values = run_mlp(self.weights, "critic", observations[batch])[:, 0]
                loss += torch.nn.functional.huber_loss(values, returns[batch] / VALUE_UNIT)
                self.optimiser.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self.weights.values(), 2.0)
                self.optimiser.step()

    def _log_chance(self, means: Any, decisions: Any) -> Any:
        spread = self.weights["log_spread"]
        return (-0.5 * ((decisions - means) / spread.exp()).square() - spread).sum(1)


def run_critic(policy: Policy, observations: np.ndarray) -> np.ndarray:
    return VALUE_UNIT * run_mlp(policy, "critic", observations)[..., 0]


def _judged(policy: Policy, experience: Experience) -> tuple[np.ndarray, np.ndarray]:
    """Generalised advantages, and the critic's targets.

    Most of an advantage is how hard the clip is just there, which the critic cannot know and a group's mean does.
    """
    values, later = run_critic(policy, experience.observations), run_critic(policy, experience.next_observations)
    advantages = experience.rewards + DISCOUNT * later * ~experience.fell - values
    going = ~(experience.fell | experience.ended)
    for step in reversed(range(len(values) - 1)):
        advantages[step] += DISCOUNT * TRACE * going[step] * advantages[step + 1]
    grouped = advantages.reshape(len(values), -1, GROUP_SIZE)
    own = grouped - grouped.mean(2, keepdims=True)
    spreads = own.std(2, keepdims=True)
    own /= np.sqrt((spreads + 1e-6) * spreads.mean() + 1e-12)  # half way to giving every group the same say
    return own.clip(-LARGEST_ADVANTAGE, LARGEST_ADVANTAGE).reshape(values.shape), advantages + values
