"""Track a whole clip with as little help as will do. Where no bounded help will, the target stands in."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.skeleton import JOINT_COUNT, Skeleton
from .controller.layout import ACTIONS
from .policy.network import DECISION_FRAMES, Policy, decisions_to_actions, run_actor
from .policy.observations import Observer
from .policy.rewards import has_lost_target
from .simulation.batched_sim import BatchedSim
from .simulation.rollout import FIRM_RESIDUAL, GENTLE_RESIDUAL, Rollout
from .simulation.targets import TargetTable, TrackingTask

CLOSE_DISTANCE = 0.025
"""Metres. The stand-in takes over from the last frame that was this close."""
GENTLE_DISTANCE, FIRM_DISTANCE, LAST_DISTANCE = 0.1, 0.13, 0.08
"""Metres that the joints may stray, on average: with a gentle helper or none, a firm one, and at the clip's end."""
RETRY_FRAMES = 24
"""How far before and after a failure the firm helper is allowed."""
BLEND_FRAMES = 6

Coach = Callable[[Rollout, int], np.ndarray]
"""Given the take up to a frame, what to add to the policy's decision there."""


class Tracker:
    def __init__(self, setting: TrackingTask) -> None:
        self.setting, self.target, self.course = setting, setting.target, TargetTable([setting])
        self.skipped = np.broadcast_to(setting.skipped, len(self.target))
        self.observe, self._crowd = Observer(self.course), BatchedSim(self.course, 1)

    def decide(self, policy: Policy | None, states: np.ndarray, frames: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """With no policy the controller is on its own."""
        return run_actor(policy, self.observe(states, frames, bounds)) if policy else np.zeros((len(states), ACTIONS))

    def strayed(self, outcomes: np.ndarray, frames: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        furthest = np.where(bounds < FIRM_RESIDUAL, GENTLE_DISTANCE, FIRM_DISTANCE)
        furthest[frames == len(self.target) - 1] = LAST_DISTANCE
        return has_lost_target(outcomes, relative=True) | (outcomes["distance"] > furthest)

    def run(
        self, policy: Policy | None, report: Callable[[float], None], bounds: np.ndarray | float = GENTLE_RESIDUAL,
        coach: Coach | None = None,
    ) -> Rollout:  # fmt: skip
        """Where a gentle helper loses the target, those frames are run again with a firm one."""
        count = len(self.target)
        take = Rollout.blank(np.broadcast_to(bounds, count))
        take.states[:1] = self.course.start(np.array([0]))
        frame = run_start = furthest = 0
        while frame < count - 1:
            furthest = max(furthest, frame)
            report(furthest / count)
            if not self.skipped[frame + 1] and self._advance(take, frame, policy, coach):
                frame += 1
            elif 0 < take.bounds[frame] < FIRM_RESIDUAL and not self.skipped[frame + 1]:
                back = max(frame - RETRY_FRAMES, run_start)
                take.bounds[back : frame + RETRY_FRAMES], frame = FIRM_RESIDUAL, back
            else:
                self._stand_in(take, run_start, frame + 1)
                frame = run_start = frame + 1
        return take

    def _advance(self, take: Rollout, frame: int, policy: Policy | None, coach: Coach | None) -> bool:
        """Returns whether the body is still with the target."""
        now, frames = slice(frame, frame + 1), np.array([frame])
        if frame % DECISION_FRAMES == 0:
            decisions = self.decide(policy, take.states[now], frames, take.bounds[now])
            take.actions[frame : frame + DECISION_FRAMES] = decisions_to_actions(
                decisions + (coach(take, frame) if coach else 0)
            )
        states, outcomes, controls = self._crowd.advance(take.states[now], frames, take.actions[now], take.bounds[now])
        take.states[frame + 1], take.outcomes[frame + 1], take.controls[frame] = states[0], outcomes[0], controls[0]
        return not self.strayed(outcomes, frames + 1, take.bounds[now])[0]

    def _stand_in(self, take: Rollout, run_start: int, failed: int) -> None:
        close = run_start + int(np.flatnonzero(take.outcomes["distance"][run_start:failed] < CLOSE_DISTANCE)[-1])
        take.states[close + 1 : failed + 1] = self.course.start(
            np.arange(close + 1, failed + 1), take.states["drift"][close]
        )
        take.states["offsets"][close + 1 : failed + 1, :, :2] = -take.states["drift"][close]
        # A run that is over before it is blended in adds nothing.
        frames = slice(close + 1 if close - run_start > BLEND_FRAMES else run_start, failed + 1)
        take.simulated[frames], take.outcomes[frames], take.actions[failed : failed + DECISION_FRAMES] = False, 0, 0


@cache
def compile_controller() -> None:
    """numba takes several seconds over this after an install, and from then on reads it from its cache."""
    rest = Motion(np.tile(np.eye(3), (3, JOINT_COUNT, 1, 1)), np.tile([0.0, 0.0, 2.0], (3, 1)), 30.0, Skeleton.mean())
    Tracker(TrackingTask(rest)).run(None, lambda done: None)
