"""Plans the blend that takes a body, once it is near its clip's pose, onto the clip and its path.

The error in pose decays. The error in place is made up in footsteps, so that nothing slides, and the centre of mass is
carried over those footsteps as an inverted pendulum.
"""

import math
from dataclasses import replace

import numpy as np

from ...motion.leg_ik import measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ...motion.motion import Motion
from ...motion.resampling import NATIVE_FPS
from ...motion.rotations import matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from ...scene.description import RECOVERY_SECONDS
from ..character.particle_body import ParticleBody
from ..character.particles import (
    ANKLES,
    BALLS,
    HORIZONTAL,
    MASS_SHARES,
    UP,
    heading_to_axes,
    is_planted,
    measure_sole_heights,
)
from ..state import CharacterState
from ..stepped_motion import SteppedMotion
from .footsteps import FootstepPlan, estimate_return_steps, plan_footsteps
from .goals import measure_yaw_from_clip


def plan_return(body: ParticleBody, state: CharacterState, step: int) -> SteppedMotion:
    """From the body as it is at `step`, to where it is on the clip again or the clip ends."""
    block, yaw = body.clip.get_block(step), measure_yaw_from_clip(body, state, step)
    distance = float(np.linalg.norm(MASS_SHARES @ (state.positions - block.positions[step - block.first])))
    recovery = state.touch_step + body.character.recovery_seconds / body.step_seconds - step
    waits = max(int(recovery), 0), max(int(recovery + body.count_steps(body.settings.returning.standing_wait)), 0)
    steps = waits[1] + estimate_return_steps(body, distance, yaw)
    deadline = state.direction.deadline if step < state.direction.deadline else math.inf
    if state.direction.mark is not None and not body.clip.ends_at_rest:  # the plan ends with such a clip
        deadline = min(deadline, body.clip.last_step) if step + steps > body.clip.last_step else deadline
    if is_hurried := deadline < math.inf:
        # A deadline that cannot be kept is missed by as little as can be.
        least = body.count_steps(0.9 + distance / body.size / body.settings.direction.hurried_speed + abs(yaw) / 2)
        waits, steps = (0, 0), int(min(max(deadline - step - 1, least), steps))
    # The clip starts a step early, so that it has a velocity now. Its frames 1 to `count` are the plan's.
    clip = body.clip.sample(step - 1, step + steps + 1)
    footsteps = plan_footsteps(body, state, clip, yaw, waits, is_hurried)

    motion = _blend_pose(body, state, clip, footsteps)
    balls, feet = _blend_feet(body, state, clip, footsteps)
    ankles = balls - rotate(feet, body.skeleton.offsets[BALLS])
    motion, centres = _carry_centre_of_mass(body, state, clip, footsteps, motion)
    positions, world = solve_leg_ik(motion, ankles, feet).in_world()
    motion = motion.shifted(1.15 * (centres - MASS_SHARES @ positions) * HORIZONTAL)  # over 1, as the feet stay behind
    positions[:, ANKLES], positions[:, BALLS] = ankles, balls
    ankles = ankles + _measure_sinking(body, clip, positions, world)[..., None] * UP
    motion = _join_ends(body, state, clip, motion, ankles, feet)

    if not body.clip.ends_at_rest:
        motion = motion[: max(body.clip.last_step - step + 2, 2)]
    return SteppedMotion.from_motion(motion, step, body.capsule_body, body.floor_height)


def _blend_pose(body: ParticleBody, state: CharacterState, clip: SteppedMotion, footsteps: FootstepPlan) -> Motion:
    """The clip, turned as the footsteps say, with the body's present error in pose decaying."""
    count = len(footsteps.yaws)
    rotations = clip.motion.rotations[: count + 1].copy()
    rotations[:, 0] = heading_to_axes(np.append(footsteps.yaws[0], footsteps.yaws)) @ rotations[:, 0]
    before, now = matrix_to_rotvec(transpose(rotations[:2]) @ np.array([state.previous_local, state.local]))
    rate = body.settings.returning.pose_rate * np.clip(RECOVERY_SECONDS / body.character.recovery_seconds, 0.5, 2)
    errors = _decay(body, now, now - np.clip(now - before, -0.15, 0.15), rate, count)
    return replace(
        clip.motion, rotations=rotations[1:] @ rotvec_to_matrix(errors), root=clip.positions[1 : count + 1, 0]
    )


def _blend_feet(
    body: ParticleBody, state: CharacterState, clip: SteppedMotion, footsteps: FootstepPlan
) -> tuple[np.ndarray, np.ndarray]:
    """The positions (T, 2, 3) of the balls of the feet, and the feet's world rotations (T, 2, 3, 3)."""
    count, rate = len(footsteps.yaws), body.settings.returning.foot_rate
    feet = heading_to_axes(footsteps.foot_yaws) @ clip.world[1 : count + 1, ANKLES]
    tilt = matrix_to_rotvec(state.world[ANKLES] @ transpose(feet[0]))
    feet = rotvec_to_matrix(_decay(body, tilt, tilt, rate, count)) @ feet
    balls = clip.positions[1 : count + 1, BALLS] + _complex_to_points(footsteps.offsets)
    balls += footsteps.lifts[..., None] * UP
    error = (state.root + body.fitter.locate_joints(state.world))[BALLS] - balls[0]
    drift = (state.velocities[BALLS] - balls[1] + balls[0]) * ~is_planted(state.down)[:, None]
    drift *= np.where(clip.planted[1, :, None], HORIZONTAL, 1)
    return balls + _decay(body, error, error - drift, rate, count), feet


def _carry_centre_of_mass(
    body: ParticleBody, state: CharacterState, clip: SteppedMotion, footsteps: FootstepPlan, motion: Motion
) -> tuple[Motion, np.ndarray]:
    """`motion` moved over the footsteps, and the path (T, 3) that its centre of mass should have."""
    tuning, count = body.settings.returning, len(motion)
    # An inverted pendulum's bounded solution is its centre of pressure, smoothed by a two-sided exponential.
    rate = tuning.pendulum_rate * body.tempo / NATIVE_FPS
    reach = int(5 / rate)
    kernel = np.exp(-rate * abs(np.arange(-reach, reach + 1)))
    pressure = np.pad(footsteps.pressure, reach, mode="edge")
    sway = _complex_to_points(np.convolve(pressure, kernel / kernel.sum(), mode="valid"))
    centres = MASS_SHARES @ clip.positions[1 : count + 1] + sway
    error, drift = MASS_SHARES @ state.positions - centres[0], MASS_SHARES @ state.velocities - centres[1] + centres[0]
    before, now = clip.positions[:2, 0, 2]  # in height, the pelvis is matched
    error[2], drift[2] = state.root[2] - now, state.velocities[0, 2] - (now - before)
    errors = _decay(body, error, error - drift, tuning.balance_rate, count)
    return motion.shifted(sway + errors), centres + errors


def _measure_sinking(body: ParticleBody, clip: SteppedMotion, positions: np.ndarray, world: np.ndarray) -> np.ndarray:
    """(T, 2) how far each sole of these joints is below the clip's, or below a swinging foot's clearance if lower."""
    frames, capsules = slice(1, len(positions) + 1), body.capsule_body
    soles, clip_soles = (
        measure_sole_heights(capsules, capsules.carry(*joints)).reshape(-1, 2, 2).min(1)
        for joints in ((positions, world), (clip.positions[frames], clip.world[frames]))
    )
    clearance = clip.ground_heights[frames, None] + body.settings.feet.swing_clearance * body.size
    return np.asarray(np.maximum(np.minimum(clip_soles, clearance) - soles, 0))


def _join_ends(
    body: ParticleBody, state: CharacterState, clip: SteppedMotion, motion: Motion, ankles: np.ndarray, feet: np.ndarray
) -> Motion:
    """Bends the legs to the feet, and makes the plan start exactly at `state` and end exactly on the clip."""
    count, rate = len(motion), body.settings.returning.foot_rate
    root = motion.root - smooth_peaks(measure_pelvis_drop(motion, ankles), 3)[:, None] * UP
    root += _decay(body, state.root - root[0], state.root - root[0], rate / 2, count)
    rotations = solve_leg_ik(replace(motion, root=root), ankles, feet).rotations
    error = matrix_to_rotvec(transpose(rotations[0]) @ state.local)
    first = min(math.ceil(body.count_steps(1)), count)  # by then nothing is left of that error
    rotations[:first] = rotations[:first] @ rotvec_to_matrix(_decay(body, error, error, 2 * rate, first))
    fade = np.minimum((count - 1 - np.arange(count)) / body.count_steps(0.5), 1)[:, None]
    own, last = clip.motion[1 : count + 1], fade[:, 0] < 1
    turns = matrix_to_rotvec(transpose(own.rotations[last]) @ rotations[last]) * fade[last, None]
    rotations[last] = own.rotations[last] @ rotvec_to_matrix(turns)
    return replace(own, rotations=rotations, root=own.root + fade * (root - own.root))


def _decay(body: ParticleBody, now: np.ndarray, before: np.ndarray, rate: float, count: int) -> np.ndarray:
    """(count, ...) a critically damped decay from `now`, which was `before` a step ago. `rate` is an adult's 1/s."""
    rate, steps = rate * body.tempo / NATIVE_FPS, np.arange(count).reshape(-1, *[1] * now.ndim)
    return np.asarray((now + (now - before * np.exp(-rate)) * steps) * np.exp(-rate * steps))


def _complex_to_points(places: np.ndarray) -> np.ndarray:
    return np.stack([places.real, places.imag, np.zeros(places.shape)], axis=-1)
