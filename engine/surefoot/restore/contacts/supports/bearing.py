"""Where the world can put force on the body, and how much of a motion those forces leave unexplained."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ....core.motion.transforms import normalise
from ....core.nnls import solve_nnls
from ....core.scene.body import Body
from ....core.scene.friction import compute_ray_wrenches, compute_required_wrench
from ....core.scene.terrain import evaluate_planes
from ..parts import WHOLE_PARTS, list_part_points
from ..plan import ContactPlan

_FRAMES_AT_ONCE = 500


class Bearings(NamedTuple):
    """The points that `touch` (T, 42), the `places` (T, 42, 3) where force reaches each, and the `normals` there."""

    touch: np.ndarray
    places: np.ndarray
    normals: np.ndarray


def mark_points(body: Body, parts: np.ndarray) -> np.ndarray:
    """(T, 42) the points of the marked `parts` (T, parts)."""
    marked, members = np.zeros((len(parts), len(body.point_radii)), bool), list_part_points(body)
    for part in WHOLE_PARTS:
        marked[:, members[part]] |= parts[:, part, None]
    return marked


def locate_bearings(body: Body, points: np.ndarray, plan: ContactPlan) -> Bearings:
    """A braced point bears on its brace, and any other on the ground under it."""
    touch, planes = mark_points(body, plan.down), plan.planes(body)
    planes = np.zeros_like(points) if planes is None else planes
    normals = normalise(np.dstack([-planes[..., :2], np.ones(touch.shape)]))
    gaps = (points[..., 2] - evaluate_planes(planes, points)) * normals[..., 2]
    if plan.braced_on is not None and plan.brace_normals is not None:
        braced = plan.braced_on > 0
        touch, gaps = touch | braced, np.where(braced, body.point_radii, gaps)
        normals[braced] = plan.brace_normals[braced]
    return Bearings(touch, points - gaps[..., None] * normals, normals)


def measure_needed_wrench(body: Body, points: np.ndarray, fps: float, seconds: float) -> np.ndarray:
    """(T, 6) as `compute_required_wrench` gives it, smoothed over about `seconds`."""
    accelerations = np.pad(np.diff(points, 2, axis=0), ((1, 1), (0, 0), (0, 0)), mode="edge") * fps**2
    return gaussian_filter1d(compute_required_wrench(body, points, accelerations), seconds * fps, axis=0)


def measure_unexplained(needed: np.ndarray, arms: np.ndarray, rays: np.ndarray, touch: np.ndarray) -> np.ndarray:
    """(N,) body weights of `needed` (N, 6) that the points which `touch` (N, 42) cannot give.

    They push along their `rays` (N, 42, K, 3), at `arms` (N, 42, 3) from the centre of mass.
    """
    left = needed.copy()
    for first in range(0, len(needed), _FRAMES_AT_ONCE):
        batch = slice(first, first + _FRAMES_AT_ONCE)
        if (used := touch[batch].any(0)).any():
            wrenches = compute_ray_wrenches(arms[batch, used], (rays[batch] * touch[batch, :, None, None])[:, used])
            left[batch] -= np.einsum("tk,tkd->td", solve_nnls(wrenches, left[batch]), wrenches)
    return np.linalg.norm(left, axis=1)
