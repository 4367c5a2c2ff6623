"""Friction cones, and the wrench that a motion requires. Forces are in body weights, and torques over 1 m."""

import numpy as np

from .body import GRAVITY, Body


def compute_required_wrench(body: Body, points: np.ndarray, accelerations: np.ndarray) -> np.ndarray:
    """(T, 6) force, then torque about the centre of mass, that gives points (T, 42, 3) their accelerations."""
    forces = accelerations / GRAVITY
    forces[..., 2] += 1
    forces *= np.repeat(body.point_shares, 3).reshape(-1, 3)  # whole rows multiply faster than broadcast ones
    arms = points - body.centre_of_mass(points)[:, None]
    moments = arms.swapaxes(1, 2) @ forces  # its skew part is the sum of the cross products
    torques = (moments - moments.swapaxes(1, 2))[:, [1, 2, 0], [2, 0, 1]]
    return np.concatenate([np.ones(len(body.point_shares)) @ forces, torques], axis=1)


def build_friction_rays(friction: float, count: int = 4) -> np.ndarray:
    """(count, 3) edges of a pyramid inside the floor's friction cone, each pushing up by 1."""
    angles = 2 * np.pi * np.arange(count) / count
    return np.stack([friction * np.cos(angles), friction * np.sin(angles), np.ones(count)], axis=1)


def compute_ray_wrenches(arms: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """(..., points x rays, 6) wrench of each ray at each contact; `arms` (..., points, 3) start at the pivot."""
    torques = np.cross(arms[..., None, :], rays)
    wrenches = np.concatenate([np.broadcast_to(rays, torques.shape), torques], axis=-1)
    return wrenches.reshape(*arms.shape[:-2], arms.shape[-2] * len(rays), 6)
