"""Balancing: the motion prior drives the body, and takes the recovery steps.

The prior draws a batch of next frames. The one nearest to where momentum would take the body becomes the target.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...motion.resampling import NATIVE_FPS
from ..character.joint_stiffness import apply_joint_stiffness, hide_limp_parts, set_splint_lengths
from ..character.particle_body import ParticleBody
from ..character.particles import (
    ABOVE_FEET,
    ANKLES,
    FEET,
    HORIZONTAL,
    MASS_SHARES,
    UP,
    clamp_norm,
    compute_heading,
    heading_to_axes,
    is_planted,
    norm,
)
from ..planning.foot_placement import lift_caught_feet, place_feet
from ..planning.goals import Intent, compute_goal, measure_clip_velocity
from ..prior import PriorInput, sample_mirrored
from ..settings import BalanceSettings
from ..state import CharacterState, Drive, SimulatedBehaviour, StepInputs


@dataclass(frozen=True)
class Balancing(SimulatedBehaviour):
    intent: Intent

    is_on_feet = True

    def drive(self, inputs: StepInputs) -> Drive:
        body, state, step, surroundings, push, noise, is_left_footed = inputs
        settings, tuning, size, tempo = body.settings, body.settings.balance, body.size, body.tempo
        goal, guide = compute_goal(body, self.intent, step)
        clearances = surroundings.measure_clearances(body, state.positions) + surroundings.velocities[:, 2]
        positions = (state.positions - state.ground_height * UP) / size
        velocities = (state.velocities - state.ground_velocity) / (size * tempo)
        observed = PriorInput(positions, velocities, clearances / size, goal)
        codes = np.zeros_like(noise[:1]) if settings.prior_mean else tuning.temperature * noise
        draw = partial(sample_mirrored, settings.prior) if is_left_footed else settings.prior.sample
        accelerations, contacts = draw(hide_limp_parts(body, observed), codes)
        nearest = (np.einsum("nja,nja->nj", accelerations, accelerations) @ MASS_SHARES).argmin()
        acceleration = clamp_norm(accelerations[nearest], tuning.hardest_acceleration) * (size * tempo**2)
        # The sample takes the push too. Otherwise the pull toward it would cancel the push.
        sample = state.positions + state.velocities + tuning.push_share * push + acceleration
        # The solve averages the targets with free fall, so the targets overshoot by that share.
        targets = sample + (acceleration + body.gravity * UP) / tuning.prior_pull
        if step >= state.touch_step:
            targets = targets + _compute_braking(observed, tuning) * (state.strength * body.gravity * ABOVE_FEET)
        targets = apply_joint_stiffness(body, state, targets)

        down, floors = contacts[nearest] > 0.5, None
        if self.intent.gait and not self.intent.gait.speed and _is_stance_good(observed, state, tuning):
            down = np.ones_like(down)
        if settings.contact_and_range:
            targets = body.range_of_motion.project(targets, MASS_SHARES)
            targets, down = lift_caught_feet(body, surroundings, targets, down, step)
            targets, down, floors = place_feet(body, state, surroundings, targets, down)
        system = set_splint_lengths(body, state, body.factorise(tuning.prior_pull, impaired=True))
        return Drive(system, targets, guide, push, down, floors, sample)

    def measure_belt(self, body: ParticleBody, step: int) -> np.ndarray:
        clip = body.clip.get_block(step)
        belt = clip.belt[step - clip.first]
        return np.zeros(3) if self.intent.gait or not belt.any() else heading_to_axes(self.intent.yaw) @ belt

    def turn_aside(self, body: ParticleBody, state: CharacterState, step: int, blocking: np.ndarray) -> "Balancing":
        """A walker turns to get past what blocks it. `blocking` (3,) is that force, as a share of the whole contact."""
        yaw, gait = self.intent
        ahead, left, _ = blocking @ heading_to_axes(compute_heading(state.positions))
        is_walking = (
            gait.speed if gait else norm(measure_clip_velocity(body, step))[0] > body.settings.goal.moving_speed
        )
        if not is_walking or ahead >= 0:
            return self
        turn = body.settings.balance.sidestep_turn * body.tempo * min(-ahead, 1) * (1 if left > 0 else -1)
        return replace(self, intent=Intent(yaw + turn, gait and gait._replace(heading=gait.heading + turn)))

    def has_lost_balance(self, body: ParticleBody, state: CharacterState, step: int) -> bool:
        """Whether the body is too low, too far from its feet, or has just been thrown too fast for a step to catch."""
        tuning, size, (yaw, gait) = body.settings.transitions, body.size, self.intent
        clip, centre = body.clip.get_block(step), MASS_SHARES @ state.positions
        clip_height = MASS_SHARES @ clip.positions[step - clip.first, :, 2] - clip.ground_heights[step - clip.first]
        proper_height = min(np.inf if gait else clip_height, tuning.standing_height * size)
        if centre[2] - state.ground_height < tuning.lowest_share * proper_height:
            return True
        sinking = MASS_SHARES @ (np.diff(clip.positions[step - clip.first - 1 :][:2], axis=0)[0] - state.velocities)
        if (sinking + state.ground_velocity)[2] * body.count_steps(1) > tuning.fastest_drop * size and self._is_astray(
            body, state, step
        ):
            return True
        from_feet = norm((state.positions[FEET] - centre) * HORIZONTAL).min()
        if from_feet > tuning.farthest_from_feet * size:
            return True
        if step > state.touch_step:
            return False
        if gait:
            wanted = gait.speed * heading_to_axes(gait.heading)[:, 0]
        else:
            belt = clip.belt[step - clip.first] * NATIVE_FPS / (size * body.tempo)
            wanted = heading_to_axes(yaw) @ (measure_clip_velocity(body, step) - belt)
        travel = (MASS_SHARES @ state.velocities - state.ground_velocity) * HORIZONTAL
        velocity = travel * NATIVE_FPS / (size * body.tempo)
        return bool(norm(velocity - wanted)[0] > tuning.fastest_caught * (0.25 + 0.75 * state.strength))

    def _is_astray(self, body: ParticleBody, state: CharacterState, step: int) -> bool:
        """Whether a sinking body has stepped off something, or leans too far, and is not just landing from a stride."""
        tuning, centre = body.settings.transitions, MASS_SHARES @ state.positions
        ground = body.terrain.find_height_below(centre, step * body.frames_per_step)
        reach = norm((state.positions[FEET] - centre) * HORIZONTAL).min()
        return bool(
            max(state.ground_height, state.positions[FEET, 2].min()) - ground > tuning.deepest_step * body.size
            or reach > 0.8 * tuning.farthest_from_feet * body.size
        )

    def can_return(self, body: ParticleBody, state: CharacterState, step: int) -> bool:
        """Whether the body is near enough to the clip, in pose and velocity, to blend back onto it."""
        tuning, size, clip = body.settings.transitions, body.size, body.clip.get_block(step)
        now, turn = step - clip.first, heading_to_axes(self.intent.yaw).T
        elapsed = (step - state.touch_step) * body.step_seconds / body.character.recovery_seconds
        # A body on the floor may return to a clip that floats, but a body on top of an obstacle may not return.
        is_raised = state.ground_height > body.floor_height + 0.01 * size
        is_on_obstacle = is_raised and abs(state.ground_height - clip.ground_heights[now]) > 0.09 * size
        if state.direction.is_impaired and step < body.clip.last_step:
            return False
        if self.intent.gait or elapsed < 0.4 or state.was_carried or state.is_on_slope or is_on_obstacle:
            return False
        offsets = state.positions - clip.positions[now] @ turn
        drifts = state.velocities - (clip.positions[now] - clip.positions[now - 1]) @ turn
        pose_error = MASS_SHARES @ norm(offsets - MASS_SHARES @ offsets)[:, 0] / size
        velocity_error = norm(MASS_SHARES @ drifts * HORIZONTAL)[0] / (size * body.tempo)
        is_in_step, slack = (is_planted(state.down) == clip.planted[now]).all(), 0.5 + elapsed**3
        is_near = pose_error < tuning.near_pose * slack and velocity_error < tuning.near_velocity * slack
        return bool(is_near and (is_in_step or elapsed > 2))

    def can_rest(self, body: ParticleBody, state: CharacterState, step: int) -> bool:
        """Whether the clip is over, and the body stands still with nowhere to go."""
        if state.acted and state.acted.is_busy:
            return False
        gait = self.intent.gait
        has_no_goal = not gait.speed if gait else state.was_carried or state.is_on_slope
        idle = (
            step
            - max(body.clip.last_step, state.touch_step)
            - body.count_steps(body.settings.transitions.longest_fidget)
        )
        is_slow = norm(MASS_SHARES @ state.velocities)[0] < body.settings.transitions.quiet_speed * body.size
        is_still = state.quiet_steps > body.count_steps(0.3) or (idle > 0 and is_slow)
        is_still = is_still and is_planted(state.down).all()  # its toes may be over an edge
        return bool(step > body.clip.last_step and has_no_goal and is_still and not state.ground_velocity.any())


def _is_stance_good(observed: PriorInput, state: CharacterState, tuning: BalanceSettings) -> bool:
    """Whether both feet can stay planted. The prior would shuffle for ever in a stance that is slightly off."""
    capture_point = MASS_SHARES @ (observed.positions + tuning.capture_steps * observed.velocities)
    ankles, (left, right) = observed.positions[ANKLES], observed.positions[FEET].reshape(2, 2, 3).mean(0)
    is_supported = norm((capture_point - np.linspace(left, right, 5)) * HORIZONTAL).min() < tuning.easy_balance
    spread = math.dist(*ankles) - math.dist(*observed.goal.positions[ANKLES])
    return bool(is_supported and is_planted(state.down).all() and spread < tuning.easy_spread)


def _compute_braking(observed: PriorInput, tuning: BalanceSettings) -> np.ndarray:
    """(3,) body weights against a fast stagger, which would otherwise run on for metres. Soft correction limits it."""
    excess = MASS_SHARES @ (observed.velocities - observed.goal.velocities) * HORIZONTAL
    speed = norm(excess)[0]
    felt = speed + tuning.braking_lead * math.hypot(*MASS_SHARES.dot(observed.goal.velocities)[:2])
    share = min(max((felt - tuning.braking_from) / (tuning.braking_full - tuning.braking_from), 0), 1)
    return np.asarray(-share * tuning.braking_force * excess / speed)
