"""The last of the return: once the body is near its clip's pose, a planned blend takes it onto the clip and its path.

The difference in pose dies away. The difference in place is made up in footsteps, so that nothing slides, with the
centre of mass carried over them as an inverted pendulum.
"""

from dataclasses import replace

import numpy as np

from ..motion.rotations import matrix_to_rotvec, rotate, rotvec_to_matrix, transpose
from .figure import Figure
from .footing import SWING_CLEARANCE
from .footprints import plan_footprints, steps_home
from .legs import eased_peaks, needed_drop, with_feet
from .particles import ANKLES, BALLS, LEVEL, SHARES, STEP_RATE, UP, either_end, facing, heading, sole_heights, wrapped
from .scene import RECOVERY_SECONDS
from .state import State
from .track import Track

POSE_RATE, FOOT_RATE, BALANCE_RATE = 6.0, 14.0, 4.5
"""1/s at which an adult's differences die away."""
PENDULUM_RATE = 3.1
"""1/s."""
STANDS_FOR_SECONDS = 1.2
"""After the recovery time, before a character whose clip stands sets out for its mark."""


def _dying(now: np.ndarray, before: np.ndarray, rate: float, count: int) -> np.ndarray:
    """(count, ...) critically damped from `now`, with the velocity that `before` implies; `rate` is per step."""
    steps = np.arange(count).reshape(-1, *[1] * now.ndim)
    return np.asarray((now + (now - before * np.exp(-rate)) * steps) * np.exp(-rate * steps))


def _level(places: np.ndarray) -> np.ndarray:
    return np.stack([places.real, places.imag, np.zeros(places.shape)], axis=-1)


def plan_return(figure: Figure, state: State, step: int) -> Track:
    """From the body as it is at `step`, to where it is the clip again or the clip ends."""
    character, clip, per_step = figure.character, figure.clip, figure.tempo / STEP_RATE
    around = clip.around(step)
    distance = np.linalg.norm(SHARES @ (state.positions - around.positions[step - around.first]))
    yaw = float(wrapped(heading(state.positions) - around.headings[step - around.first]))
    recovered = state.touched + character.recovery_seconds / figure.step_seconds - step
    waits = max(int(recovered), 0), max(int(recovered + figure.steps(STANDS_FOR_SECONDS)), 0)
    last = step + waits[1] + steps_home(figure, float(distance), yaw)
    usual = clip.between(step - 1, last + 1)
    prints = plan_footprints(figure, state, usual, yaw, waits)
    count = len(prints.yaws)
    rotations, positions, world = (each[: count + 1] for each in (usual.motion.rotations, *usual[2:4]))

    # The pose.
    rotations = rotations.copy()
    rotations[:, 0] = facing(np.append(prints.yaws[0], prints.yaws)) @ rotations[:, 0]
    before, now = matrix_to_rotvec(transpose(rotations[:2]) @ np.array([state.earlier, state.local]))
    rate = POSE_RATE * per_step * np.clip(RECOVERY_SECONDS / character.recovery_seconds, 0.5, 2)
    rotations = rotations[1:] @ rotvec_to_matrix(_dying(now, now - np.clip(now - before, -0.15, 0.15), rate, count))
    motion = replace(usual.motion, rotations=rotations, root=positions[1:, 0])

    # The feet.
    feet = facing(prints.foot_yaws) @ world[1:, ANKLES]
    tilt = matrix_to_rotvec(state.world[ANKLES] @ transpose(feet[0]))
    feet = rotvec_to_matrix(_dying(tilt, tilt, FOOT_RATE * per_step, count)) @ feet
    balls = positions[1:, BALLS] + _level(prints.offsets) + prints.lifts[..., None] * UP
    gap = (state.root + figure.bones.shape(state.world))[BALLS] - balls[0]
    drift = (state.velocities[BALLS] - balls[1] + balls[0]) * ~either_end(state.down)[:, None]
    balls += _dying(gap, gap - drift * np.where(usual.planted[1, :, None], LEVEL, 1), FOOT_RATE * per_step, count)
    ankles = balls - rotate(feet, figure.body.skeleton.offsets[BALLS])

    # The centre of mass, or for its height the pelvis.
    reach = int(5 / (PENDULUM_RATE * per_step))
    kernel = np.exp(-PENDULUM_RATE * per_step * abs(np.arange(-reach, reach + 1)))
    sway = _level(np.convolve(np.pad(prints.pressure, reach, mode="edge"), kernel / kernel.sum(), mode="valid"))
    centres = SHARES @ positions[1:] + sway
    gap, drift = SHARES @ state.positions - centres[0], SHARES @ state.velocities - centres[1] + centres[0]
    gap[2], drift[2] = state.root[2] - positions[1, 0, 2], state.velocities[0, 2] - np.diff(positions[:2, 0, 2])[0]
    apart = _dying(gap, gap - drift, BALANCE_RATE * per_step, count)
    motion, centres = motion.shifted(sway + apart), centres + apart
    posed_at, posed = with_feet(motion, ankles, feet).in_world()
    motion = motion.shifted(1.15 * (centres - SHARES @ posed_at) * LEVEL)
    posed_at[:, ANKLES], posed_at[:, BALLS] = ankles, balls
    soles, usual_soles = (
        sole_heights(figure.body, figure.body.carry(*joints)).reshape(-1, 2, 2).min(1)
        for joints in ((posed_at, posed), (positions[1:], world[1:]))
    )
    least = np.minimum(usual_soles, usual.levels[1 : count + 1, None] + SWING_CLEARANCE * figure.size)
    ankles += np.maximum(least - soles, 0)[..., None] * UP

    # What the plan misses of the body now dies away too, and what is left of it all at the end fades.
    root = motion.root - eased_peaks(needed_drop(motion, ankles), 3)[:, None] * UP
    root += _dying(state.root - root[0], state.root - root[0], FOOT_RATE * per_step / 2, count)
    motion = with_feet(replace(motion, root=root), ankles, feet)
    missed = matrix_to_rotvec(transpose(motion.rotations[0]) @ state.local)
    rotations = motion.rotations @ rotvec_to_matrix(_dying(missed, missed, 2 * FOOT_RATE * per_step, count))
    left = np.clip((count - 1 - np.arange(count)) / figure.steps(0.5), 0, 1)[:, None]
    own = usual.motion[1 : count + 1]
    turns = matrix_to_rotvec(transpose(own.rotations) @ rotations) * left[..., None]
    motion = replace(own, rotations=own.rotations @ rotvec_to_matrix(turns), root=own.root + left * (root - own.root))
    if not clip.ends_at_rest:
        motion = motion[: max(clip.last_step - step + 2, 2)]
    return Track.of(motion, step, figure.body, figure.floor_height)
