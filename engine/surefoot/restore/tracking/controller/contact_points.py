"""Points near the floor: planted ones stay, swinging feet go to catch the body, and those down may push."""

from typing import Any

import numpy as np

from ....core.scene.friction import build_friction_rays
from . import gains
from .layout import POINTS, QPOS, RAYS, ROOT_ROWS, STEPS, STEPS_PER_FRAME
from .linalg import compiled, cross, three

FRICTION_RAYS = build_friction_rays(gains.PUSH_FRICTION, RAYS)
_STAGGER = 0.75
"""Steps. A point's velocity as MuJoCo has it mixes this step's pose with the last step's speeds."""


@compiled
def _moving(work: Any, tree: Any, state: Any, body: Any, dof: int, arm: Any) -> Any:
    """A point's velocity, and its acceleration if no joint accelerated. Its Jacobian fills the next contact's slot."""
    sums = work.step
    for k in range(12):
        sums[k] = 0.0
    for level in range(tree.depth[dof] + 1):
        i = tree.chain[dof, level]
        swept = cross((body.cdof[i, 0], body.cdof[i, 1], body.cdof[i, 2]), arm)
        for k in range(3):
            work.jacobians[work.contacts, k, level] = body.cdof[i, 3 + k] + swept[k]
        for k in range(6):
            sums[k] += body.cdof[i, k] * state.qvel[i]
            sums[6 + k] += body.cdof_dot[i, k] * state.qvel[i]
    spin, swept = three(sums, 0), cross(three(sums, 0), arm)
    velocity = (sums[3] + swept[0], sums[4] + swept[1], sums[5] + swept[2])
    swept, bent = cross(three(sums, 6), arm), cross(spin, velocity)
    return velocity, (sums[9] + swept[0] + bent[0], sums[10] + swept[1] + bent[1], sums[11] + swept[2] + bent[2])


@compiled
def _ask(work: Any, tree: Any, dof: int, axis: int, acceleration: float, weight: float) -> None:
    """Add the cost of missing `acceleration` with the point whose Jacobian was found last."""
    jacobian = work.jacobians[work.contacts, axis]
    for level in range(tree.depth[dof] + 1):
        acceleration -= jacobian[level] * work.wanted[tree.chain[dof, level]]
    for level in range(tree.depth[dof] + 1):
        i, scale = tree.chain[dof, level], weight * jacobian[level]
        work.pull[i] += scale * acceleration
        for above in range(level + 1):
            work.metric[i, above] += scale * jacobian[above]


@compiled
def _let_push(work: Any, tree: Any, body: Any, dof: int, arm: Any, radius: float, ease: float) -> None:
    """Make that point a contact, at the skin under it."""
    contact = work.contacts
    for level in range(tree.depth[dof] + 1):
        work.jacobians[contact, 0, level] -= radius * body.cdof[tree.chain[dof, level], 1]
        work.jacobians[contact, 1, level] += radius * body.cdof[tree.chain[dof, level], 0]
    for edge in range(RAYS):
        ray, force = RAYS * contact + edge, (FRICTION_RAYS[edge, 0], FRICTION_RAYS[edge, 1], 1.0)
        torque = cross((arm[0], arm[1], arm[2] - radius), force)
        work.ease[ray] = ease
        for k in range(3):
            work.rays[ray, ROOT_ROWS + k], work.rays[ray, ROOT_ROWS + 3 + k] = force[k], torque[k]
    work.contact_dof[contact] = dof
    work.contacts += 1


@compiled
def _fading(value: float, scale: float) -> float:
    return 1 / (1 + (value / scale) ** 2)


@compiled
def want_points(work: Any, tree: Any, state: Any, now: Any, action: np.ndarray, body: Any) -> None:
    target, seconds = work.target, 1 / (now.fps * STEPS_PER_FRAME)
    behind_x = behind_y = planted = 0.0
    work.contacts = state.touches[0] = state.touches[1] = state.touches[2] = 0
    for point in range(POINTS):
        at, dof, foot, radius = QPOS + 3 * point, tree.point_dof[point], tree.point_foot[point], now.radii[point]
        place = body.sites[tree.point_site[point]]
        goal_height, height = max(target[0, at + 2] - now.resting[point], 0.0), place[2] - now.resting[point]
        if foot < 0 and min(goal_height, 2 * height) > gains.NEAR_HEIGHT:
            continue
        arm = (place[0] - body.centre[0], place[1] - body.centre[1], place[2] - body.centre[2])
        velocity, coasting = _moving(work, tree, state, body, dof, arm)
        down, low = _fading(goal_height, gains.PLANTED_HEIGHT) ** 2, _fading(goal_height, gains.NEAR_HEIGHT)
        touching = height + min(velocity[2], 0.0) * gains.TOUCH_SECONDS < gains.TOUCH_HEIGHT
        touching = touching and goal_height < 4 * gains.BEARING_HEIGHT
        for axis in range(3):
            lag = target[1, at + axis] - velocity[axis] + _STAGGER * seconds * coasting[axis]
            error = action[STEPS + 3 * foot + axis] if foot >= 0 else 0.0
            stays = touching
            if axis == 2:
                error = error * (1 - down) + goal_height - height - gains.PRESS_DEPTH * down
                weight = gains.SWING_WEIGHTS[1] * low + gains.PLANTED_WEIGHT * down * _fading(max(height, 0.0), 0.02)
            else:
                catching = gains.CATCH_STEP[0] * state.errors[axis] + gains.CATCH_STEP[1] * state.lags[axis]
                stays = touching or (foot >= 0 and goal_height < gains.RESTING_HEIGHT)
                error += target[0, at + axis] - state.drift[axis] - place[axis]
                if foot >= 0:
                    error = 0.0 if stays else error - catching + gains.HOMING * state.drift[axis]
                weight = gains.SWING_WEIGHTS[0] * low + gains.STAYING_WEIGHT * down * touching
            wish = gains.POINT_GAINS[0] * error + (gains.STAYING_DAMPER if stays else gains.POINT_GAINS[1]) * lag
            wish += target[2, at + axis] - coasting[axis]
            _ask(work, tree, dof, axis, wish, weight if foot >= 0 else weight * gains.OTHER_PARTS_SHARE)
        if not touching:
            continue
        ease = gains.PUSH_EASE * _fading(goal_height, gains.BEARING_HEIGHT) ** 2
        if foot >= 0:  # a dragged hand or knee would take the target with it
            ease *= _fading(np.sqrt(target[1, at] ** 2 + target[1, at + 1] ** 2), gains.PIVOT_SPEED)
            behind_x += down * (target[0, at] - place[0] - state.drift[0])
            behind_y += down * (target[0, at + 1] - place[1] - state.drift[1])
            planted += down
        state.touches[foot] += 1
        _let_push(work, tree, body, dof, arm, radius, ease)
    for axis, behind in enumerate((behind_x, behind_y)):
        if not now.may_drift:
            break
        if planted > 0.3:
            state.drift[axis] += gains.DRIFT_RATE * seconds * behind / planted
        elif not work.contacts:
            state.drift[axis] += gains.FLIGHT_DRIFT_RATE * seconds * state.errors[axis]
