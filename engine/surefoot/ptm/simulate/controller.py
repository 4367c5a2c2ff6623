"""The model-based controller: inverse dynamics, balance through the contacts, stiff joints, and a bounded helper."""

import mujoco
import numpy as np
from scipy.optimize import nnls

from ...core.motion.anatomy import ADULT_MASS
from ...core.motion.body import GRAVITY, Body
from ...core.motion.rotations import cross_matrix
from ...core.motion.support import friction_rays, ray_wrenches
from .targets import Targets

BODY_WEIGHT = ADULT_MASS * GRAVITY
ROOT_CATCH_UP, JOINT_CATCH_UP = (140.0, 140.0, 200.0, 340.0, 340.0, 340.0), 200.0
"""1/s^2: the acceleration asked for each metre or radian that the body is off."""
CATCH_UP_DAMPING = 70.0
"""1/s. It is the same for root and joints, so that it acts on the whole body's momentum and not on a flutter."""
SPREAD = 0.02
"""The price of each push on the floor against that of the helper. It shares the weight out over the support."""
TORQUE_WEIGHT = 1.4
"""Of a missing torque over 1 m against a missing force."""
HELP_TORQUE_PRIORITY = 3.5
"""A helper at its bound turns the body before it shifts it: a wrong lean grows, and a wrong place does not."""
TOUCHING_HEIGHT = 0.005
"""Metres."""
DRIFT_RATE = 15.0
"""1/s at which the target follows the feet to where they really are."""
PUSH_FRICTION = 0.7


class Controller:
    """`drift` (2,) is how far the target is ahead of the simulated body's feet. It is tracked from there."""

    def __init__(self, body: Body, model: mujoco.MjModel, data: mujoco.MjData, stiffness: np.ndarray) -> None:
        self.model, self.data = model, data
        self.drift = np.zeros(2)
        self._stiffness, self._damping = stiffness, -model.actuator_biasprm[:, 2]
        self._catch_up = np.concatenate([ROOT_CATCH_UP, np.full(model.nu, JOINT_CATCH_UP)])
        self._error, self._forces = np.zeros(model.nv), np.zeros(model.nv)
        self._to_skin = np.outer(body.point_radii, [0, 0, -1])
        self._sites = np.array([model.site(f"point{point}").id for point in range(model.nsite)])
        self._moves_point = _moves_body(model)[model.site_bodyid[self._sites]]
        self._on_foot = np.isin(np.arange(model.nsite), body.foot_points)
        self._weights = np.repeat([1, TORQUE_WEIGHT], 3)
        # A ray's wrench is linear in its arm, so all of them are one product.
        rays = friction_rays(PUSH_FRICTION)
        self._ray_forces = ray_wrenches(np.zeros((1, 3)), rays).ravel()
        self._ray_torques = ray_wrenches(np.eye(3), rays).reshape(3, -1) - self._ray_forces
        self._prices = SPREAD * np.eye(len(rays) * model.nsite)
        self._crossed = cross_matrix(np.eye(3)).reshape(3, 9)

    def act(self, targets: Targets, step: int, most_help: float) -> float:
        """Set the motors and the helper for one step, after `mj_step1`. Returns the help given, in body weights."""
        model, data, error, forces = self.model, self.data, self._error, self._forces
        mujoco.mj_differentiatePos(model, error, 1.0, data.qpos, targets.qpos[step])
        error[:2] -= self.drift
        data.qacc = targets.qacc[step] + self._catch_up * error + CATCH_UP_DAMPING * (targets.qvel[step] - data.qvel)
        mujoco.mj_rne(model, data, 1, forces)
        forces += model.dof_armature * data.qacc

        facing, centre = data.xmat[1].reshape(3, 3), data.subtree_com[1]
        lever = ((data.qpos[:3] - centre) @ self._crossed).reshape(3, 3)
        needed = np.concatenate([forces[:3], facing @ forces[3:6] + lever @ forces[:3]]) / BODY_WEIGHT
        helper = needed - self._push_on_floor(targets, step, needed)
        helper[3:] -= lever @ helper[:3]
        size = (helper @ helper) ** 0.5
        if size > most_help:
            helper[3:] *= HELP_TORQUE_PRIORITY
            helper *= most_help / (helper @ helper) ** 0.5
        data.qfrc_applied[:3] = BODY_WEIGHT * helper[:3]
        data.qfrc_applied[3:6] = BODY_WEIGHT * helper[3:] @ facing
        data.ctrl = forces[6:] + self._stiffness * error[6:] + self._damping * targets.qvel[step + 1, 6:]
        return float(min(size, most_help))

    def distance(self, targets: Targets, step: int) -> float:
        """Metres between the body's points and the target's, on average, as the step began."""
        errors = targets.points[step] - self.data.site_xpos[self._sites] - [*self.drift, 0]
        return float(np.linalg.norm(errors, axis=1).mean())

    def _push_on_floor(self, targets: Targets, step: int, needed: np.ndarray) -> np.ndarray:
        """Add the joint torques that get most of `needed` from the floor, and return the wrench (6,) that they get."""
        data = self.data
        places = data.site_xpos[self._sites] + self._to_skin
        points = (targets.bearing[step] & (places[:, 2] < TOUCHING_HEIGHT)).nonzero()[0]
        if not len(points):
            return np.zeros(6)
        places = places[points]
        behind = (targets.points[step, points] - places).sum(0)[:2] / len(points)
        if self._on_foot[points].all():  # a dragged hand or knee would take the target with it
            self.drift += DRIFT_RATE * self.model.opt.timestep * (behind - self.drift)

        wrenches = ((places - data.subtree_com[1]) @ self._ray_torques + self._ray_forces).reshape(-1, 6)
        count = len(wrenches)
        system = np.concatenate([(wrenches * self._weights).T, self._prices[:count, :count]])
        pushes, _ = nnls(system, np.concatenate([needed * self._weights, np.zeros(count)]), maxiter=20 * count)
        by_point = (pushes[:, None] * wrenches).reshape(len(points), -1, 6).sum(1)
        # `cdof` is each degree of freedom's motion about the centre of mass, rotation first.
        self._forces -= BODY_WEIGHT * (by_point[:, [3, 4, 5, 0, 1, 2]] @ data.cdof.T * self._moves_point[points]).sum(0)
        return by_point.sum(0)


def _moves_body(model: mujoco.MjModel) -> np.ndarray:
    """(bodies, degrees of freedom) 1 where one moves the other."""
    moves = (model.dof_bodyid == np.arange(model.nbody)[:, None]).astype(float)
    for body in range(1, model.nbody):
        moves[body] += moves[model.body_parentid[body]]
    return moves
