"""What is wrong with a get-up, as terms to lower. Lengths are metres and steps are frames."""

from typing import Any

import numpy as np
import torch

from ...core.drop.planning.get_up_model import infer_root_travel
from ...core.motion.resampling import NATIVE_FPS
from ...core.motion.skeleton import ANCESTRY, PARENTS
from ...core.scene.body import GRAVITY, Body
from ...core.scene.friction import build_friction_rays
from ...core.scene.overlap import SOFT_TISSUE_DEPTH, find_overlaps
from ...restore.contacts.parts import list_part_points

SCUFF_HEIGHT = 0.03
"""Lower than this, a point is kept from sliding."""
SUPPORT_MARGIN = 0.04
"""How far beyond the points that touch the floor a hand or foot can still bear weight."""


def tensor(values: np.ndarray) -> Any:
    return torch.from_numpy(values.astype(np.float32))


_COMPASS = tensor(build_friction_rays(1.0, 8)[:, :2].T)


def _length(vectors: Any, floor: float) -> Any:
    """Rounded off under `floor`, where it would have a kink."""
    return ((vectors**2).sum(-1) + floor**2) ** 0.5


def _matrices(quaternions: Any) -> Any:
    w, x, y, z = (quaternions * 2**0.5).unbind(-1)
    entries = [
        *(1 - y * y - z * z, x * y - w * z, x * z + w * y),
        *(x * y + w * z, 1 - x * x - z * z, y * z - w * x),
        *(x * z - w * y, y * z + w * x, 1 - x * x - y * y),
    ]
    return torch.stack(entries, -1).unflatten(-1, (3, 3))


class GetUpLosses:
    """Unit quaternions (T, 22, 4) performed by a body, set on the floor as `on_the_floor` does."""

    def __init__(self, quaternions: Any, body: Body) -> None:
        self._body = body
        turns = list(_matrices(quaternions).unbind(1))
        for joint, parent in enumerate(PARENTS[1:], start=1):
            turns[joint] = turns[parent] @ turns[joint]
        rotations = torch.stack(turns, 1)
        bones = (rotations[:, [0, *PARENTS[1:]]] * tensor(body.skeleton.offsets)[:, None]).sum(-1)
        joints = tensor(ANCESTRY) @ bones
        carriers, radii = rotations[:, body.point_joints], tensor(body.point_radii)
        points = joints[:, body.point_joints] + (carriers * tensor(body.point_offsets)[:, None]).sum(-1)
        lowest = (points[..., 2] - radii).amin(1, keepdim=True)
        self._heights = points[..., 2] - radii - lowest
        steps, slips = infer_root_travel(points, carriers, radii, self._heights.detach())
        self._slips = _length(slips, 3e-4)
        path = torch.cat([torch.zeros(1, 2), steps.cumsum(0)])
        self._points = points + torch.cat([path, -lowest], 1)[:, None]

    def hovering(self, resting: Any) -> Any:
        """Of the parts that `resting` (T, parts) puts on the floor."""
        return (self._heights[:, list_part_points(self._body)].amin(2) * resting).sum(1).mean()

    def sliding(self) -> Any:
        heights = (self._heights[1:] + self._heights[:-1]) / 2
        return (self._slips * (1 - heights / SCUFF_HEIGHT).relu().detach()).sum(1).mean()

    def scuffing(self, resting: Any) -> Any:
        """Lifts a point that moves along the floor, unless its part should rest there."""
        held = torch.zeros_like(self._heights).index_add_(
            1, torch.from_numpy(list_part_points(self._body).ravel()), resting.repeat_interleave(6, 1)
        )
        return (self._slips.detach() * ((1 - self._heights / SCUFF_HEIGHT).relu() * (held == 0))[1:]).sum(1).mean()

    def toppling(self) -> Any:
        """How far the centre of pressure is outside the points that touch the floor."""
        centre = tensor(self._body.point_shares) @ self._points
        acceleration = (centre[6:] - 2 * centre[3:-3] + centre[:-6]) * (NATIVE_FPS / 3) ** 2
        pressure = centre[3:-3, :2] - acceleration[:, :2] * centre[3:-3, 2:] / GRAVITY
        reach = (self._points[3:-3, :, :2] @ _COMPASS).masked_fill(self._heights[3:-3, :, None] > SCUFF_HEIGHT, -1e3)
        return (pressure @ _COMPASS - reach.amax(1) - SUPPORT_MARGIN).relu().amax(1).mean()

    def jerking(self) -> Any:
        """The body is at rest after the last frame."""
        held = torch.cat([self._points, self._points[-1:], self._points[-1:]])
        return (torch.diff(held, 3, dim=0) ** 2).sum(-1).mean()

    def overlapping(self) -> Any:
        overlaps = find_overlaps(self._body, self._points.detach().numpy(), margin=-SOFT_TISSUE_DEPTH)
        ends = self._points.unflatten(1, (-1, 2))[overlaps.frames[:, None], overlaps.capsules]
        starts, axes = ends[:, :, 0], ends[:, :, 1] - ends[:, :, 0]
        along = (((tensor(overlaps.nearest) - starts) * axes).sum(-1) / (axes**2).sum(-1)).detach()
        nearest = starts + along[..., None] * axes
        thickness = tensor(self._body.point_radii[2 * overlaps.capsules].sum(1) - SOFT_TISSUE_DEPTH)
        return (thickness - _length(nearest[:, 0] - nearest[:, 1], 1e-3)).sum() / len(self._points)
