"""The physical faults of a get-up, as differentiable losses. Lengths are in metres and time is in frames."""

from typing import Any

import torch

from ...core.drop.planning.get_up_model import infer_root_travel
from ...core.motion.kinematics import compute_joint_positions, local_to_world
from ...core.motion.resampling import NATIVE_FPS
from ...core.scene.body import GRAVITY, Body
from ...core.scene.friction import build_friction_rays
from ...core.scene.overlap import SOFT_TISSUE_DEPTH, find_overlaps
from ...restore.contacts.parts import list_part_points
from ..networks import smooth_norm, to_tensor
from .config import GetUpModelConfig

_DIRECTIONS = to_tensor(build_friction_rays(1.0, 8)[:, :2].T)
"""(2, 8) horizontal unit vectors, evenly spaced."""


class GetUpLosses:
    """The losses of unit quaternions (T, 22, 4) on `body`, which is placed as `place_on_floor` would place it.

    `contacts` (T, parts) is 1 where a part should rest on the floor.
    """

    def __init__(self, quaternions: Any, body: Body, contacts: Any, config: GetUpModelConfig) -> None:
        self._body, self._contacts, self._config = body, contacts, config
        rotations = local_to_world(_quaternion_to_matrix(quaternions))
        joints = compute_joint_positions(rotations, to_tensor(body.skeleton.offsets))
        carriers, radii = rotations[:, body.point_joints], to_tensor(body.point_radii)
        points = joints[:, body.point_joints] + (carriers * to_tensor(body.point_offsets)[:, None]).sum(-1)
        lowest = (points[..., 2] - radii).amin(1, keepdim=True)
        self._heights = points[..., 2] - radii - lowest
        steps, slips = infer_root_travel(points, carriers, radii, self._heights.detach())
        self._slips = smooth_norm(slips, 3e-4)
        path = torch.cat([torch.zeros(1, 2), steps.cumsum(0)])
        self._points = points + torch.cat([path, -lowest], 1)[:, None]

    def measure_hovering(self) -> Any:
        """The height of the parts that should rest on the floor."""
        return (self._heights[:, list_part_points(self._body)].amin(2) * self._contacts).sum(1).mean()

    def measure_straying(self, heights: Any) -> Any:
        """The points' squared distance from these `heights` (T, 42)."""
        return ((self._heights - heights) ** 2).sum(1).mean()

    def measure_sliding(self) -> Any:
        """The slip of points near the floor. Its gradient slows them, and does not lift them."""
        heights = (self._heights[1:] + self._heights[:-1]) / 2
        return (self._slips * (1 - heights / self._config.contact_height).relu().detach()).sum(1).mean()

    def measure_scuffing(self) -> Any:
        """The slip of points near the floor that should not rest on it. Its gradient lifts them."""
        members = torch.from_numpy(list_part_points(self._body))
        by_point = self._contacts.repeat_interleave(members.shape[1], 1)
        free = torch.zeros_like(self._heights).index_add_(1, members.ravel(), by_point) == 0
        nearness = (1 - self._heights / self._config.contact_height).relu()
        return (self._slips.detach() * (nearness * free)[1:]).sum(1).mean()

    def measure_imbalance(self) -> Any:
        """How far the centre of pressure is outside the support polygon, in the worst of `_DIRECTIONS`."""
        centre = to_tensor(self._body.point_shares) @ self._points
        acceleration = (centre[6:] - 2 * centre[3:-3] + centre[:-6]) * (NATIVE_FPS / 3) ** 2
        pressure = centre[3:-3, :2] - acceleration[:, :2] * centre[3:-3, 2:] / GRAVITY
        lifted = self._heights[3:-3, :, None] > self._config.contact_height
        support = (self._points[3:-3, :, :2] @ _DIRECTIONS).masked_fill(lifted, -1e3).amax(1)
        return (pressure @ _DIRECTIONS - support - self._config.support_margin).relu().amax(1).mean()

    def measure_jerk(self) -> Any:
        """The points' squared third difference. The last frame is repeated, so that the get-up ends at rest."""
        held = torch.cat([self._points, self._points[-1:], self._points[-1:]])
        return (torch.diff(held, 3, dim=0) ** 2).sum(-1).mean()

    def measure_self_collision(self) -> Any:
        """The depth by which the body's capsules overlap, beyond what flesh allows."""
        overlaps = find_overlaps(self._body, self._points.detach().numpy(), margin=-SOFT_TISSUE_DEPTH)
        ends = self._points.unflatten(1, (-1, 2))[overlaps.frames[:, None], overlaps.capsules]
        starts, axes = ends[:, :, 0], ends[:, :, 1] - ends[:, :, 0]
        along = (((to_tensor(overlaps.nearest) - starts) * axes).sum(-1) / (axes**2).sum(-1)).detach()
        nearest = starts + along[..., None] * axes
        thickness = to_tensor(self._body.point_radii[2 * overlaps.capsules].sum(1) - SOFT_TISSUE_DEPTH)
        return (thickness - smooth_norm(nearest[:, 0] - nearest[:, 1])).sum() / len(self._points)


def _quaternion_to_matrix(quaternions: Any) -> Any:
    """For tensors of unit quaternions, so that gradients pass through."""
    w, x, y, z = (quaternions * 2**0.5).unbind(-1)
    entries = [
        *(1 - y * y - z * z, x * y - w * z, x * z + w * y),
        *(x * y + w * z, 1 - x * x - z * z, y * z - w * x),
        *(x * z - w * y, y * z + w * x, 1 - x * x - y * y),
    ]
    return torch.stack(entries, -1).unflatten(-1, (3, 3))
