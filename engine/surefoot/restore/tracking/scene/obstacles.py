"""What the simulated body can collide with, where the target meets it, and its solids for MuJoCo."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ....core.scene.body import Body
from ....core.scene.colliders import SphereContacts
from ....core.scene.mesh import extrude_triangles
from ....core.scene.mjcf import Solid
from ...props import Prop
from .settings import SceneSettings

SPHERES = 4
"""Along each capsule, from its first point to its second."""
_CELL = 0.02
"""Metres. Spheres in one such cell are near the same triangles."""
_THINNEST = 2e-4
"""Metres across a triangle. MuJoCo cannot find the hull of a thinner sliver, and no limb falls through its gap."""


def place_spheres(body: Body, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres (T, 21 `SPHERES`, 3) and radii of spheres that fill the capsules."""
    centres = np.linspace(points[:, ::2], points[:, 1::2], SPHERES, axis=2)
    return centres.reshape(len(points), -1, 3), body.point_radii[::2].repeat(SPHERES)


@dataclass(frozen=True)
class Obstacle:
    """A prop that collides with the marked `capsules` (21,). `near` are its contacts with the target's spheres."""

    prop: Prop
    capsules: np.ndarray
    near: SphereContacts

    @classmethod
    def meet(
        cls, prop: Prop, capsules: np.ndarray, centres: np.ndarray, radii: np.ndarray, settings: SceneSettings
    ) -> "Obstacle":
        return cls(prop, capsules, prop.find_contacts(centres, radii, settings.reach))._keep(capsules)

    @cached_property
    def rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each of `near`: its frame, its capsule, and which of that capsule's spheres it is."""
        frames, spheres = np.divmod(self.near.spheres, SPHERES * len(self.capsules))
        return frames, *np.divmod(spheres, SPHERES)

    def excuse(self, touch: np.ndarray, settings: SceneSettings) -> "Obstacle":
        """Let the capsules through that the target has deep inside, unless they also `touch` (T, 42) its top."""
        frames, capsules, _ = self.rows
        is_deep = self.near.gaps < -settings.excused_depth
        bears = (touch[:, ::2] | touch[:, 1::2])[frames, capsules] & (np.abs(self.near.gaps) < settings.touching)
        excused = np.setdiff1d(capsules[is_deep], capsules[bears & (self.near.normals[:, 2] > 0)])
        return self._keep(self.capsules & ~np.isin(np.arange(len(self.capsules)), excused))

    def keep_bearing(self, touch: np.ndarray, settings: SceneSettings) -> "Obstacle":
        """Let all capsules through but those that `touch` (T, 42) it. An inferred support has no known sides."""
        frames, capsules, _ = self.rows
        is_on = (self.near.gaps < settings.solid_reach) & (self.near.normals[:, 2] > 0)
        bears = (touch[:, ::2] | touch[:, 1::2])[frames, capsules] & is_on
        return self._keep(np.isin(np.arange(len(self.capsules)), capsules[bears]))

    def build_solids(self, centres: np.ndarray, radii: np.ndarray, settings: SceneSettings) -> list[Solid]:
        """In the prop's own space. MuJoCo collides convex shapes, so a mesh becomes prisms behind its triangles."""
        (mesh,), close = self.prop.shape.meshes, self.near.gaps < settings.solid_reach
        matter = (
            max(mesh.friction, settings.least_friction),
            None if self.capsules.all() else np.flatnonzero(self.capsules).tolist(),
        )
        if mesh.box or not close.any():
            return [Solid(mesh.box, *matter)] if mesh.box else []
        frames, spheres = np.divmod(self.near.spheres[close], len(radii))
        queries = self.prop.to_own(centres[frames, spheres], frames)
        kept = np.unique((queries / _CELL).round(), axis=0, return_index=True)[1]
        queries, reaches = queries[kept], radii[spheres[kept]] + settings.solid_reach
        most = settings.most_prisms[0] + settings.most_prisms[1] * len(centres)
        corners, normals, thickness = mesh.shape.gather_triangles(queries, reaches, most)
        narrowest = settings.narrowest_prism[len(corners) == most]
        if not mesh.is_solid:  # a sheet gets its thickness on the side that the body is not on
            nearest = KDTree(queries).query(corners.mean(1))[1]
            normals = normals * np.where(((queries[nearest] - corners[:, 0]) * normals).sum(1) < 0, -1, 1)[:, None]
        prisms = extrude_triangles(
            corners, normals, (thickness * mesh.is_solid).clip(*settings.prism_depths), narrowest
        )
        edges = prisms[:, :3] - np.roll(prisms[:, :3], 1, axis=1)
        widths = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) / np.linalg.norm(edges, axis=2).max(1)
        return [Solid(prism, *matter) for prism in prisms[widths > _THINNEST]]

    def _keep(self, capsules: np.ndarray) -> "Obstacle":
        return replace(self, capsules=capsules, near=self.near.select(capsules[self.rows[1]]))
