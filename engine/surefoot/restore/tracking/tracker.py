"""Track a whole clip with the smallest residual limit that works. Where none works, fall back to the target itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import NATIVE_FPS
from ...core.motion.skeleton import JOINT, JOINT_COUNT, Skeleton
from ...core.scene.mjcf import MJCF_SETTINGS, MjcfSettings
from .controller.gains import GAINS, ControllerGains
from .controller.layout import ACTIONS
from .policy.network import DECISION_FRAMES, Policy, decisions_to_actions, run_actor
from .policy.observations import Observer
from .policy.rewards import REWARD_SETTINGS, RewardSettings, has_lost_target
from .simulation.batched_sim import BatchedSim
from .simulation.rollout import FIRM_RESIDUAL, GENTLE_RESIDUAL, Rollout
from .simulation.targets import TargetTable, TrackingTask

_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]
_PLANTED_SPEED = 0.2
"""m/s. An ankle that is slower in the target is planted."""


@dataclass(frozen=True)
class TrackerSettings:
    """Errors are the joints' mean distance from the target, in metres."""

    gains: ControllerGains = GAINS
    model: MjcfSettings = MJCF_SETTINGS
    rewards: RewardSettings = REWARD_SETTINGS
    max_gentle_error: float = 0.1
    """Tracking fails beyond this, while the residual limit is the gentle one or 0."""
    max_firm_error: float = 0.13
    """The same with the firm limit."""
    max_final_error: float = 0.08
    """The same in the clip's last frame."""
    max_slip_among_props: float = 0.1
    """The same for one planted ankle among props, where a foot that is out of place has missed its step."""
    retry_frames: int = 24
    """The firm limit applies to so many frames before and after a failure."""
    fallback_error: float = 0.025
    """After a failure with the firm limit, the target is used from the last frame whose error was below this."""
    blend_frames: int = 6
    """The simulated motion fades into the target, and out of it, over so many frames."""


TRACKER_SETTINGS = TrackerSettings()

DecisionOffset = Callable[[Rollout, int], np.ndarray]
"""Given the rollout up to a frame, returns what to add to the policy's decision in that frame."""
Rescue = Callable[[Rollout, slice], bool]
"""Given frames in which tracking failed, changes the offsets there. Returns whether they are worth running again."""


class Tracker:
    """A task, with the tables and the MuJoCo model that are built from it once. Runs do not affect each other."""

    def __init__(self, task: TrackingTask, settings: TrackerSettings = TRACKER_SETTINGS) -> None:
        self.task, self.settings, self.target = task, settings, task.target
        self.skipped = np.broadcast_to(task.skipped, len(self.target))
        self.table = TargetTable([task], settings.gains, settings.model)
        self._sim = BatchedSim(self.table, 1, has_sensors=True)

    @cached_property
    def observe(self) -> Observer:
        return Observer(self.table)

    def run(
        self,
        policy: Policy | None,
        report: Callable[[float], None],
        residual_limits: np.ndarray | float = GENTLE_RESIDUAL,
        offset: DecisionOffset | None = None,
        rescue: Rescue | None = None,
    ) -> Rollout:
        """Simulate the clip. With no `policy` the controller acts alone. `report` is given the share that is done.

        Where tracking fails, the frames around are run again with the firm limit, unless their limit was 0, and then
        for as long as `rescue` finds something. If it still fails, those frames take the target's states, and the
        simulation restarts after them.
        """
        count, retry = len(self.target), self.settings.retry_frames
        rollout = Rollout.blank(np.broadcast_to(residual_limits, count), self._sim.control_count)
        rollout.states[:1] = self.table.make_states(np.array([0]))
        frame = last_restart = furthest = 0
        while frame < count - 1:
            furthest = max(furthest, frame)
            report(furthest / count)
            if not self.skipped[frame + 1] and self._advance(rollout, frame, policy, offset):
                frame += 1
                continue
            limit, again = rollout.residual_limits[frame], slice(max(frame - retry, last_restart), frame + retry)
            may_retry = limit > 0 and not self.skipped[frame + 1]
            if may_retry:
                rollout.residual_limits[again] = max(limit, FIRM_RESIDUAL)
            if may_retry and (limit < FIRM_RESIDUAL or (rescue and rescue(rollout, again))):
                frame = again.start
            else:
                self._fall_back_to_target(rollout, last_restart, frame + 1)
                frame = last_restart = frame + 1
        return rollout

    def decide(self, policy: Policy | None, states: np.ndarray, frames: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """(N, 18) the policy's decisions, or zeros if there is no policy."""
        return run_actor(policy, self.observe(states, frames, limits)) if policy else np.zeros((len(states), ACTIONS))

    def has_failed(
        self, states: np.ndarray, outcomes: np.ndarray, frames: np.ndarray, limits: np.ndarray
    ) -> np.ndarray:
        """(N,) whether each body, on reaching `frames` under those residual `limits`, is too far from the target."""
        settings = self.settings
        max_errors = np.where(limits < FIRM_RESIDUAL, settings.max_gentle_error, settings.max_firm_error)
        max_errors[frames == len(self.target) - 1] = settings.max_final_error
        is_lost = has_lost_target(outcomes, settings.rewards, relative=True) | (outcomes["hold_strain"] > 1)
        is_lost |= outcomes["position_error"] > max_errors
        return is_lost if self.task.scene.is_open else is_lost | self._has_slipped(states, frames)

    def _advance(self, rollout: Rollout, frame: int, policy: Policy | None, offset: DecisionOffset | None) -> bool:
        """Simulate one frame into `rollout`. Returns whether the body is still tracking."""
        now, frames = slice(frame, frame + 1), np.array([frame])
        limits = rollout.residual_limits[now]
        if frame % DECISION_FRAMES == 0:
            decisions = self.decide(policy, rollout.states[now], frames, limits)
            actions = decisions_to_actions(decisions + offset(rollout, frame) if offset else decisions)
            rollout.actions[frame : frame + DECISION_FRAMES] = actions
        step = self._sim.advance(rollout.states[now], frames, rollout.actions[now], limits)
        rollout.states[frame + 1], rollout.outcomes[frame + 1] = step.states[0], step.outcomes[0]
        rollout.controls[now], rollout.readings[now] = step.controls, step.readings
        return not self.has_failed(step.states, step.outcomes, frames + 1, limits)[0]

    def _has_slipped(self, states: np.ndarray, frames: np.ndarray) -> np.ndarray:
        before, now = (self.table.frames["joints"][each][:, _ANKLES] for each in (frames - 1, frames))
        planted = np.linalg.norm(now - before, axis=-1) * self.target.fps < _PLANTED_SPEED
        errors = np.linalg.norm(states["joint_errors"][:, _ANKLES], axis=-1)
        return np.asarray((planted & (errors > self.settings.max_slip_among_props)).any(1))

    def _fall_back_to_target(self, rollout: Rollout, last_restart: int, failed: int) -> None:
        errors = rollout.outcomes["position_error"][last_restart:failed]
        last_close = last_restart + int(np.flatnonzero(errors < self.settings.fallback_error)[-1])
        drift, replaced = rollout.states["drift"][last_close], np.arange(last_close + 1, failed + 1)
        rollout.states[replaced] = self.table.make_states(replaced, drift)
        rollout.states["joint_errors"][replaced, :, :2] = -drift
        # A run that ends before it has been blended in would not be seen, so it does not count as simulated.
        first = last_close + 1 if last_close - last_restart > self.settings.blend_frames else last_restart
        rollout.simulated[first : failed + 1], rollout.outcomes[first : failed + 1] = False, 0
        rollout.actions[failed : failed + DECISION_FRAMES] = 0


@cache
def compile_controller() -> None:
    """Run the controller once. numba takes several seconds to compile it after an install, and then caches it."""
    rotations, root = np.tile(np.eye(3), (3, JOINT_COUNT, 1, 1)), np.tile([0.0, 0.0, 2.0], (3, 1))
    Tracker(TrackingTask(Motion(rotations, root, NATIVE_FPS, Skeleton.mean()))).run(None, lambda done: None)
