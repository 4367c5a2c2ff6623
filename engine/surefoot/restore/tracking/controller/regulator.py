"""The balance feedback: a time-varying linear quadratic regulator (LQR), solved backwards through the target.

Fixed gains fight every error at once, and where the contacts cannot they ask for a residual wrench. The regulator knows
the contacts to come. It gets the spin right before a take-off, and leaves to the next footstep what that step can mend.

The state x holds errors, each the target's value minus the body's. The control u is the wrench minus the target's.

    x[0:6]    centre of mass and orientation      changes by x[6:12]
    x[6:12]   linear and angular momentum         changes by -g u
    x[12:20]  where each foot and hand stands     is free while it swings, and fixed once it is down

A support that is out of place turns the body by D x, the sum of (centre's error - support's error) x force. The rest of
u must come from changing the contact forces, or from the residual. With S the sum of their compliances, a frame costs

    x' Q x  +  u' R u  +  (u - D x)' S^-1 (u - D x).

Riccati's recursion gives the cost x' P x of all later frames. The QP knows the present contacts better than S does, so
it is given only the u that is best without the last term, and the weight on missing that u.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from ....core.motion.rotations import cross_matrix, transpose
from ....core.scene.body import GRAVITY, Body
from .gains import ControllerGains
from .layout import BALANCE_ERRORS, LIMBS, POINTS, QPOS

_PLACES = slice(12, BALANCE_ERRORS)
_LEAST_INERTIA = 0.01
"""m^2 for each kg: about what the capsules' own thickness adds to their points'."""


class _Contacts(NamedTuple):
    """arms: (T, 42, 3) from the centre of mass. shares: (T, 42) of the ground's force (T, 3), in body weights."""

    arms: np.ndarray
    shares: np.ndarray
    force: np.ndarray


def assign_limbs(body: Body) -> np.ndarray:
    """(42,) the limb of each point: the left and right foot, the left and right hand, or -1."""
    limbs = np.full(POINTS, -1)
    for limb, points in enumerate([*body.foot_points, body.points_of("left_hand"), body.points_of("right_hand")]):
        limbs[points] = limb
    return limbs


def fill_regulator(frames: np.ndarray, body: Body, down: np.ndarray, gains: ControllerGains) -> None:
    """Set the regulator's fields of the `TARGET_FRAME` records `frames`. `down` (T, 42) are the points in contact."""
    seconds, members = 1 / frames["fps"][0], assign_limbs(body)[:, None] == np.arange(LIMBS)
    arms = frames["curves"][:, 0, QPOS:].reshape(-1, POINTS, 3) - frames["centre"][:, None]
    force = (frames["rate_before"] + frames["rate_after"])[:, :3] / (2 * GRAVITY) + [0, 0, 1]
    contacts = _Contacts(arms, down / np.maximum(down.sum(1, keepdims=True), 1), force)
    stands, mobility = down @ members, np.linalg.inv(_compute_inertia(arms, body.point_shares))
    frames["stands"] = stands
    frames["approach"] = approach = _weigh_approach(stands, gains.approach_seconds / seconds)

    effort = np.zeros((len(frames), 6, 6))  # the QP's own cost, the mean square acceleration, of a wrench
    effort[:, :3, :3], effort[:, 3:, 3:] = GRAVITY**2 * np.eye(3), GRAVITY**2 * mobility
    weights = np.diag(gains.wrench_weights.for_wrench())
    costs = _weigh_contact_changes(contacts, members, gains)
    costs[:, BALANCE_ERRORS:, BALANCE_ERRORS:] += effort + weights
    costs[:, :BALANCE_ERRORS, :BALANCE_ERRORS] += _weigh_errors(mobility, stands + approach, frames["may_drift"], gains)

    dynamics = _build_dynamics(seconds)
    later = _solve_riccati(costs, dynamics, stands)
    pulls = dynamics[:, BALANCE_ERRORS:].T @ later @ dynamics
    weights = weights + pulls[..., BALANCE_ERRORS:]
    goals = _place_limbs(later, stands)
    frames["wrench_gains"] = -np.linalg.solve(effort + weights, pulls[..., :BALANCE_ERRORS]) @ goals
    frames["wrench_slack"], frames["place_gains"] = np.linalg.inv(weights), goals[:, _PLACES]


def _compute_inertia(arms: np.ndarray, masses: np.ndarray) -> np.ndarray:
    spread = transpose(arms * masses[:, None]) @ arms
    return (np.einsum("tii->t", spread)[:, None, None] + _LEAST_INERTIA) * np.eye(3) - spread


def _weigh_approach(stands: np.ndarray, lead_frames: float) -> np.ndarray:
    """(T, 4) 0 for a limb that stands. For one that swings it rises to 1 as the limb comes down."""
    now = np.arange(len(stands))[:, None]
    landings = np.minimum.accumulate(np.where(stands, now, np.inf)[::-1])[::-1]
    return np.maximum(1 - (landings - now - 1) / lead_frames, 0) * ~stands


def _weigh_contact_changes(contacts: _Contacts, members: np.ndarray, gains: ControllerGains) -> np.ndarray:
    """(T, 26, 26) the cost (u - D x)' S^-1 (u - D x), as a matrix on x and then u."""
    arms, shares, force = contacts
    count, flying = len(arms), ~shares.any(1)
    # A contact can change its force by a share of its load.
    freedom = shares * np.maximum(force[:, 2:], 0.1) ** gains.force_freedom_power
    axes = np.array([gains.tangent_freedom, gains.tangent_freedom, gains.normal_freedom])
    levers = np.concatenate([np.broadcast_to(np.eye(3), (*arms.shape, 3)), cross_matrix(arms)], axis=2)
    levers = (levers * np.sqrt(freedom[..., None, None] * axes)).swapaxes(1, 2).reshape(count, 6, -1)
    residual = gains.planned_residual_share * np.where(flying, gains.flight_residual_share, 1)[:, None, None]
    compliance = levers @ transpose(levers) + residual * np.diag(gains.residual_compliance.for_wrench())

    turns, loads = cross_matrix(force), shares @ members
    change = np.zeros((count, 6, BALANCE_ERRORS + 6))
    change[..., BALANCE_ERRORS:], change[:, 3:, :3] = np.eye(6), loads.sum(1)[:, None, None] * turns
    change[:, 3:, _PLACES] = -(turns[:, :, None, :2] * loads[:, None, :, None]).reshape(count, 3, -1)
    return transpose(change) @ np.linalg.inv(compliance) @ change


def _weigh_errors(mobility: np.ndarray, near: np.ndarray, may_drift: np.ndarray, gains: ControllerGains) -> np.ndarray:
    """(T, 20, 20) Q. `near` (T, 4) is 1 for a limb that stands, and less for one that is coming down."""
    costs = np.zeros((len(near), BALANCE_ERRORS, BALANCE_ERRORS))
    for start, each in ((0, gains.balance_costs), (6, gains.momentum_costs)):
        scales = np.sqrt(each.for_wrench())
        costs[:, start : start + 3, start : start + 3] = np.diag(scales[:3] ** 2)
        costs[:, start + 3 : start + 6, start + 3 : start + 6] = scales[3:, None] * mobility * scales[3:]
    # Each limb's place counts relative to the centre of mass. Among props it also counts by itself.
    reaches = np.zeros((2 * LIMBS, BALANCE_ERRORS))
    reaches[:, :2], reaches[:, _PLACES] = -np.tile(np.eye(2), (LIMBS, 1)), np.eye(2 * LIMBS)
    near = near.repeat(2, axis=1)
    costs += (reaches.T * (gains.reach_cost * near + 1)[:, None]) @ reaches
    np.einsum("tii->ti", costs)[:, _PLACES] += gains.misplacement_cost * near * ~may_drift[:, None]
    return costs


def _build_dynamics(seconds: float) -> np.ndarray:
    """(20, 26) the next frame's x, from x and then u."""
    dynamics, identity = np.eye(BALANCE_ERRORS, BALANCE_ERRORS + 6), np.eye(6)
    dynamics[:6, 6:12] = seconds * identity
    dynamics[:12, BALANCE_ERRORS:] = -GRAVITY * np.concatenate([seconds**2 / 2 * identity, seconds * identity])
    return dynamics


def _solve_riccati(costs: np.ndarray, dynamics: np.ndarray, stands: np.ndarray) -> np.ndarray:
    """(T, 20, 20) the P of the frame after each. A limb's next place counts as chosen from when it lifts."""
    errors, controls = slice(0, BALANCE_ERRORS), slice(BALANCE_ERRORS, None)
    later, lifts = np.empty_like(costs[:, errors, errors]), np.pad(stands[:-1] & ~stands[1:], ((0, 1), (0, 0)))
    value, lifting = costs[-1, errors, errors], set(np.flatnonzero(lifts.any(1)).tolist())
    for frame in reversed(range(len(costs))):
        if frame in lifting:
            free = _PLACES.start + np.flatnonzero(lifts[frame].repeat(2))
            value = value - value[:, free] @ np.linalg.solve(value[np.ix_(free, free)], value[free])
        later[frame] = value
        whole = costs[frame] + dynamics.T.dot(value + value.T).dot(dynamics) / 2
        pull = whole[controls, errors]
        value = whole[errors, errors] - pull.T.dot(dposv(whole[controls, controls], pull)[1])
    return later


def _place_limbs(later: np.ndarray, stands: np.ndarray) -> np.ndarray:
    """(T, 20, 20) from the measured x to the x in which each swinging limb's place is the best one."""
    swings = ~stands.repeat(2, axis=1)
    known = np.pad(~swings, ((0, 0), (_PLACES.start, 0)), constant_values=True)
    rows = later[:, _PLACES] * swings[..., None]
    goals = np.eye(BALANCE_ERRORS) * known[:, None]
    among = rows[..., _PLACES] * swings[:, None] + np.eye(2 * LIMBS) * ~swings[:, None]
    goals[:, _PLACES] -= np.linalg.solve(among, rows * known[:, None])
    return goals
