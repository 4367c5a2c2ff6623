"""The last of the return: once the body is near its clip's pose, a planned blend takes it onto the clip and its path.

The difference in pose dies away. The difference in place is made up in footsteps, so that nothing slides, with the
centre of mass carried over them as an inverted pendulum.
"""

from dataclasses import replace

import numpy as np

from ...motion.rotations import matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from ..character.leg_ik import measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ..character.particle_body import ParticleBody
from ..character.particles import (
    ANKLES,
    BALLS,
    HORIZONTAL,
    MASS_SHARES,
    STEP_RATE,
    UP,
    compute_heading,
    heading_to_axes,
    is_planted,
    measure_sole_heights,
    wrap_angle,
)
from ..scene import RECOVERY_SECONDS
from ..state import CharacterState
from ..stepped_motion import SteppedMotion
from .foot_placement import SWING_CLEARANCE
from .footsteps import estimate_return_steps, plan_footsteps

POSE_RATE, FOOT_RATE, BALANCE_RATE = 6.0, 14.0, 4.5
"""1/s at which an adult's differences die away."""
PENDULUM_RATE = 3.1
"""1/s."""
STANDS_FOR_SECONDS = 1.2
"""After the recovery time, before a character whose clip stands sets out for its mark."""


def _decay(now: np.ndarray, before: np.ndarray, rate: float, count: int) -> np.ndarray:
    """(count, ...) critically damped from `now`, with the velocity that `before` implies; `rate` is per step."""
    steps = np.arange(count).reshape(-1, *[1] * now.ndim)
    return np.asarray((now + (now - before * np.exp(-rate)) * steps) * np.exp(-rate * steps))


def _complex_to_points(places: np.ndarray) -> np.ndarray:
    return np.stack([places.real, places.imag, np.zeros(places.shape)], axis=-1)


def plan_return(figure: ParticleBody, state: CharacterState, step: int) -> SteppedMotion:
    """From the body as it is at `step`, to where it is the clip again or the clip ends."""
    character, clip, per_step = figure.character, figure.clip, figure.tempo / STEP_RATE
    around = clip.around(step)
    distance = np.linalg.norm(MASS_SHARES @ (state.positions - around.positions[step - around.first]))
    yaw = float(wrap_angle(compute_heading(state.positions) - around.headings[step - around.first]))
    recovered = state.touched + character.recovery_seconds / figure.step_seconds - step
    waits = max(int(recovered), 0), max(int(recovered + figure.steps(STANDS_FOR_SECONDS)), 0)
    last = step + waits[1] + estimate_return_steps(figure, float(distance), yaw)
    usual = clip.between(step - 1, last + 1)
    prints = plan_footsteps(figure, state, usual, yaw, waits)
    count = len(prints.yaws)
    rotations, positions, world = (each[: count + 1] for each in (usual.motion.rotations, *usual[2:4]))

    # The pose.
    rotations = rotations.copy()
    rotations[:, 0] = heading_to_axes(np.append(prints.yaws[0], prints.yaws)) @ rotations[:, 0]
    before, now = matrix_to_rotvec(transpose(rotations[:2]) @ np.array([state.earlier, state.local]))
    rate = POSE_RATE * per_step * np.clip(RECOVERY_SECONDS / character.recovery_seconds, 0.5, 2)
    rotations = rotations[1:] @ rotvec_to_matrix(_decay(now, now - np.clip(now - before, -0.15, 0.15), rate, count))
    motion = replace(usual.motion, rotations=rotations, root=positions[1:, 0])

    # The feet.
    feet = heading_to_axes(prints.foot_yaws) @ world[1:, ANKLES]
    tilt = matrix_to_rotvec(state.world[ANKLES] @ transpose(feet[0]))
    feet = rotvec_to_matrix(_decay(tilt, tilt, FOOT_RATE * per_step, count)) @ feet
    balls = positions[1:, BALLS] + _complex_to_points(prints.offsets) + prints.lifts[..., None] * UP
    gap = (state.root + figure.bones.shape(state.world))[BALLS] - balls[0]
    drift = (state.velocities[BALLS] - balls[1] + balls[0]) * ~is_planted(state.down)[:, None]
    balls += _decay(gap, gap - drift * np.where(usual.planted[1, :, None], HORIZONTAL, 1), FOOT_RATE * per_step, count)
    ankles = balls - rotate(feet, figure.body.skeleton.offsets[BALLS])

    # The centre of mass, or for its height the pelvis.
    reach = int(5 / (PENDULUM_RATE * per_step))
    kernel = np.exp(-PENDULUM_RATE * per_step * abs(np.arange(-reach, reach + 1)))
    sway = _complex_to_points(
        np.convolve(np.pad(prints.pressure, reach, mode="edge"), kernel / kernel.sum(), mode="valid")
    )
    centres = MASS_SHARES @ positions[1:] + sway
    gap, drift = MASS_SHARES @ state.positions - centres[0], MASS_SHARES @ state.velocities - centres[1] + centres[0]
    gap[2], drift[2] = state.root[2] - positions[1, 0, 2], state.velocities[0, 2] - np.diff(positions[:2, 0, 2])[0]
    apart = _decay(gap, gap - drift, BALANCE_RATE * per_step, count)
    motion, centres = motion.shifted(sway + apart), centres + apart
    posed_at, posed = solve_leg_ik(motion, ankles, feet).in_world()
    motion = motion.shifted(1.15 * (centres - MASS_SHARES @ posed_at) * HORIZONTAL)
    posed_at[:, ANKLES], posed_at[:, BALLS] = ankles, balls
    soles, usual_soles = (
        measure_sole_heights(figure.body, figure.body.carry(*joints)).reshape(-1, 2, 2).min(1)
        for joints in ((posed_at, posed), (positions[1:], world[1:]))
    )
    least = np.minimum(usual_soles, usual.levels[1 : count + 1, None] + SWING_CLEARANCE * figure.size)
    ankles += np.maximum(least - soles, 0)[..., None] * UP

    # What the plan misses of the body now dies away too, and what is left of it all at the end fades.
    root = motion.root - smooth_peaks(measure_pelvis_drop(motion, ankles), 3)[:, None] * UP
    root += _decay(state.root - root[0], state.root - root[0], FOOT_RATE * per_step / 2, count)
    motion = solve_leg_ik(replace(motion, root=root), ankles, feet)
    missed = matrix_to_rotvec(transpose(motion.rotations[0]) @ state.local)
    rotations = motion.rotations @ rotvec_to_matrix(_decay(missed, missed, 2 * FOOT_RATE * per_step, count))
    left = np.clip((count - 1 - np.arange(count)) / figure.steps(0.5), 0, 1)[:, None]
    own = usual.motion[1 : count + 1]
    turns = matrix_to_rotvec(transpose(own.rotations) @ rotations) * left[..., None]
    motion = replace(own, rotations=own.rotations @ rotvec_to_matrix(turns), root=own.root + left * (root - own.root))
    if not clip.ends_at_rest:
        motion = motion[: max(clip.last_step - step + 2, 2)]
    return SteppedMotion.of(motion, step, figure.body, figure.floor_height)
