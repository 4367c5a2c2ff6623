"""The QP's terms for points near the ground.

Planted points stay still, swing feet move to where they will catch the body, and points in contact may push.
"""

from typing import Any

import numpy as np

from ...compiling import compiled, cross, read_vector
from .layout import ACTION_FEET, POINTS, QPOS, RAYS, ROOT_ROWS, STEPS_PER_FRAME

_VELOCITY_DELAY = 0.75
"""Steps. MuJoCo's velocity of a point combines this step's pose with the last step's joint velocities."""


@compiled
def _compute_point_motion(work: Any, tree: Any, state: Any, dynamics: Any, dof: int, arm: Any) -> Any:
    """Returns a point's velocity and its bias acceleration, which it would have if no joint accelerated.

    `arm` leads from the centre of mass to the point. The point's Jacobian is left in the next free contact's slot.
    """
    sums, cdof = work.scratch, dynamics.cdof  # the bone's spatial velocity, then its spatial bias acceleration
    for k in range(12):
        sums[k] = 0.0
    for level in range(tree.depth[dof] + 1):
        i = tree.chain[dof, level]
        swept = cross((cdof[i, 0], cdof[i, 1], cdof[i, 2]), arm)
        for k in range(3):
            work.jacobians[work.contact_count, k, level] = cdof[i, 3 + k] + swept[k]
        for k in range(6):
            sums[k] += cdof[i, k] * state.qvel[i]
            sums[6 + k] += dynamics.cdof_dot[i, k] * state.qvel[i]
    spin, swept = read_vector(sums, 0), cross(read_vector(sums, 0), arm)
    velocity = (sums[3] + swept[0], sums[4] + swept[1], sums[5] + swept[2])
    swept, curved = cross(read_vector(sums, 6), arm), cross(spin, velocity)
    return velocity, (sums[9] + swept[0] + curved[0], sums[10] + swept[1] + curved[1], sums[11] + swept[2] + curved[2])


@compiled
def _add_acceleration_cost(work: Any, tree: Any, dof: int, axis: int, acceleration: float, weight: float) -> None:
    """Add weight (J qacc - acceleration)^2 / 2 to the cost, for the point whose Jacobian was computed last."""
    jacobian = work.jacobians[work.contact_count, axis]
    for level in range(tree.depth[dof] + 1):
        acceleration -= jacobian[level] * work.desired_qacc[tree.chain[dof, level]]
    for level in range(tree.depth[dof] + 1):
        i, scale = tree.chain[dof, level], weight * jacobian[level]
        work.linear[i] += scale * acceleration
        for above in range(level + 1):
            work.hessian[i, above] += scale * jacobian[above]


@compiled
def _add_contact(
    work: Any, tree: Any, gains: Any, dynamics: Any, dof: int, arm: Any, radius: float, compliance: float
) -> None:
    """Let the ground push on the skin under the point whose Jacobian was computed last."""
    contact = work.contact_count
    for level in range(tree.depth[dof] + 1):
        work.jacobians[contact, 0, level] -= radius * dynamics.cdof[tree.chain[dof, level], 1]
        work.jacobians[contact, 1, level] += radius * dynamics.cdof[tree.chain[dof, level], 0]
    for edge in range(RAYS):
        ray, force = RAYS * contact + edge, (gains.friction_rays[edge, 0], gains.friction_rays[edge, 1], 1.0)
        torque = cross((arm[0], arm[1], arm[2] - radius), force)
        work.compliance[ray] = compliance
        for k in range(3):
            work.rays[ray, ROOT_ROWS + k], work.rays[ray, ROOT_ROWS + 3 + k] = force[k], torque[k]
    work.contact_dof[contact] = dof
    work.contact_count += 1


@compiled
def _fade(value: float, scale: float) -> float:
    """1 at 0, a half at `scale`, and toward 0 beyond."""
    return 1 / (1 + (value / scale) ** 2)


@compiled
def _update_drift(work: Any, gains: Any, state: Any, seconds: float, foot_errors: Any, planted: float) -> None:
    """Shift the target toward the planted feet, or toward a flying body, so that the feet need not slide after it."""
    for axis in range(2):
        if planted > gains.least_planted:
            state.drift[axis] += gains.drift_rate * seconds * foot_errors[axis] / planted
        elif not work.contact_count:
            state.drift[axis] += gains.flight_drift_rate * seconds * state.balance_error[axis]


@compiled
def add_point_terms(work: Any, tree: Any, gains: Any, state: Any, now: Any, action: np.ndarray, dynamics: Any) -> None:
    """Add a cost for each point on a foot or near the ground, and a contact for each that touches. Updates drift."""
    target, centre, seconds = work.target, dynamics.centre, 1 / (now.fps * STEPS_PER_FRAME)
    foot_error_x = foot_error_y = planted_points = 0.0
    work.contact_count = state.contact_counts[0] = state.contact_counts[1] = state.contact_counts[2] = 0
    for point in range(POINTS):
        at, dof, foot = QPOS + 3 * point, tree.point_dof[point], tree.point_foot[point]
        position = dynamics.sites[tree.point_site[point]]
        target_height, height = max(target[0, at + 2] - now.resting[point], 0.0), position[2] - now.resting[point]
        if foot < 0 and min(target_height, 2 * height) > gains.near_height:
            continue
        arm = (position[0] - centre[0], position[1] - centre[1], position[2] - centre[2])
        velocity, bias = _compute_point_motion(work, tree, state, dynamics, dof, arm)
        planted, near = _fade(target_height, gains.planted_height) ** 2, _fade(target_height, gains.near_height)
        touching = height + min(velocity[2], 0.0) * gains.touch_seconds < gains.touch_height
        touching = touching and target_height < 4 * gains.bearing_height
        for axis in range(3):
            velocity_error = target[1, at + axis] - velocity[axis] + _VELOCITY_DELAY * seconds * bias[axis]
            error = action[ACTION_FEET + 3 * foot + axis] if foot >= 0 else 0.0
            in_stance = touching
            if axis == 2:
                error = error * (1 - planted) + target_height - height - gains.press_depth * planted
                weight = gains.swing_vertical_weight * near
                weight += gains.stance_vertical_weight * planted * _fade(max(height, 0.0), gains.lifted_height)
            else:
                # Raibert's rule: step further in the direction in which the body is getting ahead of the target.
                behind = gains.step_position_gain * state.balance_error[axis]
                behind += gains.step_velocity_gain * state.momentum_error[axis]
                in_stance = touching or (foot >= 0 and target_height < gains.resting_height)
                error += target[0, at + axis] - state.drift[axis] - position[axis]
                if foot >= 0:
                    error = 0.0 if in_stance else error - behind + gains.drift_recovery_share * state.drift[axis]
                weight = gains.swing_horizontal_weight * near + gains.stance_horizontal_weight * planted * touching
            damping = gains.stance_damping if in_stance else gains.point_damping
            desired = gains.point_stiffness * error + damping * velocity_error
            desired += target[2, at + axis] - bias[axis]
            weight = weight if foot >= 0 else weight * gains.other_parts_share
            _add_acceleration_cost(work, tree, dof, axis, desired, weight)
        if not touching:
            continue
        compliance = gains.contact_compliance * _fade(target_height, gains.bearing_height) ** 2
        if foot >= 0:  # only feet move the target: a dragged hand or knee would take it along
            compliance *= _fade(np.sqrt(target[1, at] ** 2 + target[1, at + 1] ** 2), gains.pivot_speed)
            foot_error_x += planted * (target[0, at] - position[0] - state.drift[0])
            foot_error_y += planted * (target[0, at + 1] - position[1] - state.drift[1])
            planted_points += planted
        state.contact_counts[foot] += 1
        _add_contact(work, tree, gains, dynamics, dof, arm, now.radii[point], compliance)
    if now.may_drift:
        _update_drift(work, gains, state, seconds, (foot_error_x, foot_error_y), planted_points)
