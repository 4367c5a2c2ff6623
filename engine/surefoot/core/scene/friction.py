"""Friction cones, and the wrench that a motion requires. Forces are in body weights, and torques over 1 m."""

import numpy as np

from .body import GRAVITY, Body

GRIP_RAYS = np.array([[1.0, 0.0, 0.7], [-1.0, 0.0, 0.7], [0.0, 1.0, -0.7], [0.0, -1.0, -0.7]])
"""In place of a friction pyramid's edges: the corners of a tetrahedron, which add up to a force in any direction."""


def compute_required_wrench(body: Body, points: np.ndarray, accelerations: np.ndarray) -> np.ndarray:
    """(T, 6) force, then torque about the centre of mass, that gives points (T, 42, 3) their accelerations."""
    forces = accelerations / GRAVITY
    forces[..., 2] += 1
    forces *= np.repeat(body.point_shares, 3).reshape(-1, 3)  # whole rows multiply faster than broadcast ones
    return sum_wrench(points - body.centre_of_mass(points)[:, None], forces)


def sum_wrench(arms: np.ndarray, forces: np.ndarray) -> np.ndarray:
    """(T, 6) the total of `forces` (T, N, 3), then their torque about where the `arms` start."""
    moments = arms.swapaxes(1, 2) @ forces  # its skew part is the sum of the cross products
    torques = (moments - moments.swapaxes(1, 2))[:, [1, 2, 0], [2, 0, 1]]
    return np.concatenate([np.ones(forces.shape[1]) @ forces, torques], axis=1)


def build_friction_rays(friction: float, count: int = 4) -> np.ndarray:
    """(count, 3) edges of a pyramid inside the floor's friction cone, each pushing up by 1."""
    angles = 2 * np.pi * np.arange(count) / count
    return np.stack([friction * np.cos(angles), friction * np.sin(angles), np.ones(count)], axis=1)


def build_tangents(normals: np.ndarray) -> np.ndarray:
    """(..., 2, 3) unit vectors that make right-handed axes with `normals` (..., 3). For +Z they are X and Y."""
    x, y, z = np.moveaxis(normals, -1, 0)
    sign = np.where(z >= 0, 1.0, -1.0)
    scale = -1 / (sign + z)
    rows = [1 + sign * scale * x * x, sign * scale * x * y, -sign * x, scale * x * y, sign + scale * y * y, -y]
    return np.stack(rows, axis=-1).reshape(*x.shape, 2, 3)


def build_surface_rays(normals: np.ndarray, friction: np.ndarray | float, drag: np.ndarray | None = None) -> np.ndarray:
    """(..., 4, 3) edges of the friction pyramid about each of `normals` (..., 3). A zero normal stands for a grip.

    `drag` (..., 2), along the tangents, closes the pyramid toward the one force that sliding friction allows.
    """
    sideways = build_friction_rays(1.0)[:, :2]
    if drag is not None:
        sideways = sideways * (1 - np.linalg.norm(drag, axis=-1))[..., None, None] + drag[..., None, :]
    rays = normals[..., None, :] + np.asarray(friction)[..., None, None] * sideways @ build_tangents(normals)
    return np.where(np.asarray(normals.any(-1))[..., None, None], rays, GRIP_RAYS)


def compute_ray_wrenches(arms: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """(..., points x rays, 6) wrench of each ray at each contact; `arms` (..., points, 3) start at the pivot.

    `rays` are (rays, 3), or each contact's own (..., points, rays, 3).
    """
    torques = np.cross(arms[..., None, :], rays)
    wrenches = np.concatenate([np.broadcast_to(rays, torques.shape), torques], axis=-1)
    return wrenches.reshape(*arms.shape[:-2], arms.shape[-2] * rays.shape[-2], 6)
