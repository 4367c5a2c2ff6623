"""The QP's terms for points near a surface.

Planted points stay still on it, swinging feet and hands move to where they will catch the body, and points in contact
may push. Each point is treated in the axes of its own surface. On a level floor those are the world's.
"""

from typing import Any

import numpy as np

from ....core.scene.friction import GRIP_RAYS
from ...compiling import compiled, cross, read_vector
from .layout import (
    ACTION_BEARING,
    ACTION_FEET,
    ACTION_POINTS,
    BODY_WEIGHT,
    DOFS,
    HOLDS,
    POINTS,
    QPOS,
    RAYS,
    ROOT_ROWS,
    STEPS_PER_FRAME,
)

_VELOCITY_DELAY = 0.75
"""Steps. MuJoCo's velocity of a point combines this step's pose with the last step's joint velocities."""


@compiled
def _set_axes(axes: Any, normal: Any) -> None:
    """The tangents are those of `core.scene.friction.build_tangents`."""
    x, y, z = np.float64(normal[0]), np.float64(normal[1]), np.float64(normal[2])
    sign = 1.0 if z >= 0 else -1.0
    scale = -1 / (sign + z)
    axes[0, 0], axes[0, 1], axes[0, 2] = 1 + sign * scale * x * x, sign * scale * x * y, -sign * x
    axes[1, 0], axes[1, 1], axes[1, 2] = scale * x * y, sign + scale * y * y, -y
    axes[2, 0], axes[2, 1], axes[2, 2] = x, y, z


@compiled
def _to_axes(axes: Any, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        axes[0, 0] * x + axes[0, 1] * y + axes[0, 2] * z,
        axes[1, 0] * x + axes[1, 1] * y + axes[1, 2] * z,
        axes[2, 0] * x + axes[2, 1] * y + axes[2, 2] * z,
    )


@compiled
def _compute_point_motion(work: Any, tree: Any, state: Any, dynamics: Any, dof: int, arm: Any) -> Any:
    """Returns a point's velocity and its bias acceleration, which it would have if no joint accelerated.

    `arm` leads from the centre of mass to the point. The point's Jacobian is left in the next free contact's slot.
    All three are along `work.axes`.
    """
    sums, cdof = work.scratch, dynamics.cdof  # the bone's spatial velocity, then its spatial bias acceleration
    for k in range(12):
        sums[k] = 0.0
    for level in range(tree.depth[dof] + 1):
        i = tree.chain[dof, level]
        swept = cross((cdof[i, 0], cdof[i, 1], cdof[i, 2]), arm)
        moved = _to_axes(work.axes, cdof[i, 3] + swept[0], cdof[i, 4] + swept[1], cdof[i, 5] + swept[2])
        for k in range(3):
            work.jacobians[work.contact_count, k, level] = moved[k]
        for k in range(6):
            sums[k] += cdof[i, k] * state.qvel[i]
            sums[6 + k] += dynamics.cdof_dot[i, k] * state.qvel[i]
    spin, swept = read_vector(sums, 0), cross(read_vector(sums, 0), arm)
    velocity = (sums[3] + swept[0], sums[4] + swept[1], sums[5] + swept[2])
    swept, curved = cross(read_vector(sums, 6), arm), cross(spin, velocity)
    x, y, z = sums[9] + swept[0] + curved[0], sums[10] + swept[1] + curved[1], sums[11] + swept[2] + curved[2]
    return _to_axes(work.axes, velocity[0], velocity[1], velocity[2]), _to_axes(work.axes, x, y, z)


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
    work: Any, tree: Any, gains: Any, scene: Any, dynamics: Any, point: int, arm: Any, radius: float, compliance: float
) -> None:
    """Let the surface push on the skin under the point whose Jacobian was computed last.

    Sliding friction has one direction, so the faster the point slides, the more its pyramid closes about that edge.
    """
    contact, dof, axes, drag = work.contact_count, tree.point_dof[point], work.axes, scene.drag[point]
    for level in range(tree.depth[dof] + 1):
        i = tree.chain[dof, level]
        spin = _to_axes(axes, dynamics.cdof[i, 0], dynamics.cdof[i, 1], dynamics.cdof[i, 2])
        work.jacobians[contact, 0, level] -= radius * spin[1]
        work.jacobians[contact, 1, level] += radius * spin[0]
    skin = (arm[0] - radius * axes[2, 0], arm[1] - radius * axes[2, 1], arm[2] - radius * axes[2, 2])
    opening = max(1 - np.sqrt(drag[0] ** 2 + drag[1] ** 2), 0.0)
    for edge in range(RAYS):
        ray = RAYS * contact + edge
        direction = work.ray_directions[ray]
        for k in range(3):
            if scene.grips[point]:
                direction[k] = GRIP_RAYS[edge, k]
            else:
                direction[k] = (
                    scene.friction[point] * (opening * gains.friction_rays[edge, k] + drag[k]) if k < 2 else 1
                )
        for k in range(3):
            work.rays[ray, ROOT_ROWS + k] = (
                direction[0] * axes[0, k] + direction[1] * axes[1, k] + direction[2] * axes[2, k]
            )
        torque = cross(skin, read_vector(work.rays[ray], ROOT_ROWS))
        work.compliance[ray] = compliance
        for k in range(3):
            work.rays[ray, ROOT_ROWS + 3 + k] = torque[k]
    work.contact_dof[contact] = dof
    work.contact_count += 1


@compiled
def _fade(value: float, scale: float) -> float:
    """1 at 0, a half at `scale`, and toward 0 beyond."""
    return 1 / (1 + (value / scale) ** 2)


@compiled
def _update_drift(work: Any, gains: Any, state: Any, seconds: float, foot_errors: Any, planted: float) -> None:
    """Shift the target toward the planted feet, or else toward the body, so that the feet need not slide after it."""
    for axis in range(2):
        if planted > gains.least_planted:
            state.drift[axis] += gains.drift_rate * seconds * foot_errors[axis] / planted
        else:
            rate = gains.rolling_drift_rate if work.contact_count else gains.flight_drift_rate
            state.drift[axis] += rate * seconds * state.balance_error[axis]


@compiled
def add_loads(work: Any, tree: Any, scene: Any, dynamics: Any) -> None:
    """Fill `bias` and `load_wrench`, so that the QP plans for what other people put on the body."""
    for i in range(DOFS):
        work.bias[i] = dynamics.bias[i]
    for k in range(6):
        work.load_wrench[k] = 0.0
    for hold in range(HOLDS):
        force, point, centre = read_vector(scene.loads[hold], 0), scene.hold_points[hold], dynamics.centre
        if force[0] == 0 and force[1] == 0 and force[2] == 0:
            continue
        place, dof = dynamics.sites[tree.point_site[point]], tree.point_dof[point]
        torque = cross((place[0] - centre[0], place[1] - centre[1], place[2] - centre[2]), force)
        for k in range(3):
            work.load_wrench[k] += force[k] / BODY_WEIGHT
            work.load_wrench[3 + k] += torque[k] / BODY_WEIGHT
            for level in range(tree.depth[dof] + 1):
                i = tree.chain[dof, level]
                work.bias[i] -= dynamics.cdof[i, k] * torque[k] + dynamics.cdof[i, 3 + k] * force[k]


@compiled
def add_point_terms(
    work: Any, tree: Any, gains: Any, state: Any, now: Any, scene: Any, phase: float, action: np.ndarray, dynamics: Any
) -> None:
    """Add a cost for each point on a foot or near a surface, and a contact for each that touches. Updates drift."""
    target, centre, seconds, axes = work.target, dynamics.centre, 1 / (now.fps * STEPS_PER_FRAME), work.axes
    bearing_height, firmness = gains.bearing_height * np.exp(action[ACTION_BEARING]), np.exp(action[ACTION_POINTS])
    foot_error_x = foot_error_y = planted_points = 0.0
    work.contact_count = state.contact_counts[0] = state.contact_counts[1] = state.contact_counts[2] = 0
    for point in range(POINTS):
        at, dof, foot = QPOS + 3 * point, tree.point_dof[point], tree.point_foot[point]
        position, normal, held = dynamics.sites[tree.point_site[point]], scene.normals[point], scene.held[point]
        target_height = height = np.float64(now.curves[0, at + 2]) - now.resting[point]
        for k in range(3):
            start = now.curves[0, at + k] + scene.velocities[point, k] * phase / now.fps
            target_height += normal[k] * (target[0, at + k] - start)
            height += normal[k] * (position[k] - start)
        target_height, height = (0.0, 0.0) if held else (max(target_height, 0.0), height + scene.hover[point])
        limb = tree.point_limb[point]
        approach = now.approach[limb] if limb >= 0 else 0.0
        if foot < 0 and not approach and min(target_height, 2 * height) > gains.near_height:
            continue
        _set_axes(axes, normal)
        arm = (position[0] - centre[0], position[1] - centre[1], position[2] - centre[2])
        velocity, bias = _compute_point_motion(work, tree, state, dynamics, dof, arm)
        carried = _to_axes(
            axes, 1.0 * scene.velocities[point, 0], 1.0 * scene.velocities[point, 1], 1.0 * scene.velocities[point, 2]
        )
        planted, near = _fade(target_height, gains.planted_height) ** 2, _fade(target_height, gains.near_height)
        touching = height + min(velocity[2] - carried[2], 0.0) * gains.touch_seconds < gains.touch_height
        touching = touching and target_height < 4 * bearing_height
        slides = scene.drag[point, 0] ** 2 + scene.drag[point, 1] ** 2 > 0.25

        x, y = target[0, at] - state.drift[0] - position[0], target[0, at + 1] - state.drift[1] - position[1]
        offsets = (0.0, 0.0, 0.0)
        if limb >= 0:
            x += gains.drift_recovery_share * state.drift[0] - work.desired_places[2 * limb]
            y += gains.drift_recovery_share * state.drift[1] - work.desired_places[2 * limb + 1]
        if foot >= 0:
            first = ACTION_FEET + 3 * foot
            offsets = _to_axes(axes, action[first], action[first + 1], action[first + 2])
        errors = _to_axes(axes, x, y, target[0, at + 2] - position[2])
        speeds = carried if held else _to_axes(axes, target[1, at], target[1, at + 1], target[1, at + 2])
        accelerations = _to_axes(axes, target[2, at], target[2, at + 1], target[2, at + 2])
        for axis in range(3):
            velocity_error = speeds[axis] - velocity[axis] + _VELOCITY_DELAY * seconds * bias[axis]
            in_stance = touching
            if axis == 2:
                error = offsets[2] * (1 - planted) + target_height - height - gains.press_depth * planted
                weight = gains.swing_vertical_weight * near
                weight += gains.stance_vertical_weight * planted * _fade(max(height, 0.0), gains.lifted_height)
            else:
                in_stance = (touching or (limb >= 0 and target_height < gains.resting_height)) and not slides
                error = 0.0 if limb >= 0 and in_stance else offsets[axis] + errors[axis]
                weight = gains.swing_horizontal_weight * near + gains.approach_weight * approach
                weight += gains.stance_horizontal_weight * planted * (touching and not slides)
            damping = gains.stance_damping if in_stance else gains.point_damping
            desired = damping * velocity_error - bias[axis]
            if held:  # no feedback moves it, and it accelerates only with its anchor
                desired += accelerations[axis] * (carried[axis] != 0)
                weight = gains.stance_vertical_weight
            else:
                desired += gains.point_stiffness * error + accelerations[axis]
                weight *= firmness * (1.0 if foot >= 0 else gains.hand_share if limb >= 0 else gains.other_parts_share)
            _add_acceleration_cost(work, tree, dof, axis, desired, weight)
        if not touching or scene.overhangs[point]:
            continue
        compliance = gains.contact_compliance * scene.willingness[point] * _fade(target_height, bearing_height) ** 2
        if foot >= 0 and not slides:  # only feet move the target: a dragged hand or knee would take it along
            pivoting = np.sqrt((speeds[0] - carried[0]) ** 2 + (speeds[1] - carried[1]) ** 2)
            compliance *= _fade(pivoting, gains.pivot_speed)
            foot_error_x += planted * (target[0, at] - position[0] - state.drift[0])
            foot_error_y += planted * (target[0, at + 1] - position[1] - state.drift[1])
            planted_points += planted
        state.contact_counts[foot] += 1
        _add_contact(
            work, tree, gains, scene, dynamics, point, arm, 0.0 if held else 1.0 * now.radii[point], compliance
        )
    if now.may_drift:
        _update_drift(work, gains, state, seconds, (foot_error_x, foot_error_y), planted_points)
