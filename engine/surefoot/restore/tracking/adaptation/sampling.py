"""Sampled rollouts: on the way through the clip, try many nudges to the policy's next decisions, and keep the best."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..controller.layout import ACTIONS
from ..policy.network import DECISION_FRAMES, Policy, decisions_to_actions
from ..policy.rewards import FALL_PENALTY, compute_reward
from ..simulation.batched_sim import BatchedSim
from ..simulation.rollout import Rollout
from ..tracker import Tracker
from .ranking import falls_short
from .time_budget import TimeBudget

SAMPLES, ELITE = 16, 4
HORIZON, STRIDE = 8, 2
"""Decisions that are looked ahead, and that are carried out before looking again."""
SPREADS = (0.15, 0.7)
"""The range of a sample's size, in the policy's units."""
LAST_WEIGHT = 4.0
"""The horizon's last frame counts as so many more, for what would follow from it."""


class ActionSampler:
    """A coach for `Tracker.run`. `nudges` (decisions, actions) is improved in place, `rounds` times at each look."""

    def __init__(
        self,
        tracker: Tracker,
        policy: Policy,
        nudges: np.ndarray,
        rounds: int,
        clock: TimeBudget,
        random: np.random.Generator,
    ) -> None:
        self._tracker, self._policy, self._nudges, self._rounds = tracker, policy, nudges, rounds
        self._crowd, self._clock, self._random = BatchedSim(tracker.course, SAMPLES), clock, random

    def __call__(self, take: Rollout, frame: int) -> np.ndarray:
        decision = frame // DECISION_FRAMES
        if decision % STRIDE == 0 and self._clock.running():
            self._improve(take, frame, self._nudges[decision : decision + HORIZON])
        return self._nudges[decision]

    def _improve(self, take: Rollout, frame: int, nudges: np.ndarray) -> None:
        (best,), needy = self._worth(take, frame, nudges[None])
        lead = np.zeros_like(nudges)
        for _ in range(self._rounds):
            if not (needy and self._clock.running()):
                break
            noise = self._random.normal(size=(SAMPLES // 2, len(nudges), ACTIONS))
            noise = gaussian_filter1d(noise, 0.8, axis=1) * self._random.uniform(*SPREADS, (len(noise), 1, 1))
            changes = lead + np.concatenate([noise, -noise])
            changes[0] = lead
            worths, _ = self._worth(take, frame, nudges + changes)
            order = np.argsort(-worths)
            lead = changes[order[:ELITE]].mean(0)
            if worths[order[0]] > best:
                best, lead = worths[order[0]], lead - changes[order[0]]
                nudges += changes[order[0]]

    def _worth(self, take: Rollout, first: int, nudges: np.ndarray) -> tuple[np.ndarray, bool]:
        """The rewards (N,) of `nudges` (N, decisions, actions), and whether any run fell short."""
        tracker, count = self._tracker, len(nudges)
        last = min(first + nudges.shape[1] * DECISION_FRAMES, len(take.states) - 1)
        states, worths, going, needy = take.states[[first] * count], np.zeros(count), np.ones(count, bool), False
        rewards = np.zeros(count)
        for frame in range(first, last):
            if tracker.skipped[frame + 1] or not going.any():
                break
            frames, bounds = np.full(count, frame), np.full(count, take.bounds[frame])
            decision, since = divmod(frame - first, DECISION_FRAMES)
            if not since:
                self._clock.tick()
                actions = decisions_to_actions(
                    tracker.decide(self._policy, states, frames, bounds) + nudges[:, decision]
                )
            states, outcomes, _ = self._crowd.advance(states, frames, actions, bounds)
            rewards = compute_reward(states, outcomes, relative=False) * going
            fell = going & tracker.strayed(outcomes, frames + 1, bounds)
            worths += rewards - fell * (FALL_PENALTY + last - frame) * DECISION_FRAMES
            going &= ~fell
            needy = needy or bool(falls_short(outcomes).any())
        return worths + LAST_WEIGHT * rewards, needy
