"""What the rigid body can touch, as geoms of MuJoCo's world that are moved into place in each step.

MuJoCo collides convex shapes. A box is one. Any other collider is met as thin prisms under those of its triangles that
are near the body. Other characters are their capsules.
"""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from ...motion.rotations import matrix_to_quaternion, matrix_to_rotvec
from ...motion.skeleton import CAPSULE_COUNT
from ...scene.colliders import PlacedMesh
from ...scene.mesh import extrude_triangles
from ...scene.mjcf import add_element
from ...scene.terrain import FLOOR_FRICTION, Terrain
from ..character.particles import norm, normalise
from ..settings import RigidSettings

_PRISM = [[x, y, z] for z in (0, -1) for x, y in ((0, 0), (1, 0), (0, 1))]
_TO_HALVES = np.kron(np.eye(CAPSULE_COUNT), [-0.5, 0.5])
_TO_SWING = np.array([[0, 0, 1, 0], [0, -1, 0, 0], [1, 0, 0, 0], [1.0, 0, 0, 0]])
"""From a vector and its length to a quaternion, not of unit length, that turns the z axis onto it."""


class Obstacles:
    """Geoms are in this order: the floor, the boxes, the prisms, and other characters' capsules."""

    def __init__(self, terrain: Terrain, size: float, neighbours: int, tuning: RigidSettings) -> None:
        self._floor_height, self._size, self._tuning = terrain.floor_height, size, tuning
        self._boxes = [(mesh, mesh.box) for mesh in terrain.meshes if mesh.box]
        self._meshes = [mesh for mesh in terrain.meshes if not mesh.box]
        first = 1 + len(self._boxes)
        self._prisms = slice(first, first + tuning.most_prisms * bool(self._meshes))
        self.count = self._prisms.stop + CAPSULE_COUNT * min(neighbours, tuning.most_neighbours)
        self.first_capsule = self._prisms.stop
        self.friction = np.zeros(self.count)
        self.friction[:first] = [FLOOR_FRICTION, *(mesh.friction for mesh, _ in self._boxes)]
        self._moving_boxes = [
            (mesh, slice(geom, geom + 1), box.centre[None], box.axes)
            for geom, (mesh, box) in enumerate(self._boxes, 1)
            if not mesh.is_still
        ]
        self._moving = self._moving_boxes

    @property
    def is_moving(self) -> bool:
        return bool(self._moving)

    def write_geoms(self, world: Element, assets: Element) -> None:
        solid = {"priority": 1, "condim": 3}
        add_element(world, "geom", type="plane", size=[0, 0, 1], pos=[0, 0, self._floor_height], **solid)
        for mesh, box in self._boxes:
            centre, axes, halves = box.moved(*mesh.interpolate_pose(0))
            add_element(world, "geom", type="box", pos=centre, quat=matrix_to_quaternion(axes), size=halves, **solid)
        for geom in range(self._prisms.start, self._prisms.stop):
            add_element(assets, "mesh", name=geom, vertex=_PRISM)
            add_element(world, "geom", type="mesh", mesh=geom, **solid)
        for _ in range(self.first_capsule, self.count):
            add_element(world, "geom", type="capsule", size=[1, 1], condim=1)

    def prepare(self, model: Any) -> None:
        model.geom_sameframe[: self.count] = 0
        model.flg_surfacevel = any(not mesh.is_still for mesh in [*self._meshes, *(mesh for mesh, _ in self._boxes)])

    def place_prisms(self, model: Any, points: np.ndarray, reaches: np.ndarray, frame: float) -> None:
        """Under the triangles within `reaches` (N,) of `points` (N, 3)."""
        self._moving = list(self._moving_boxes)
        if not self._meshes:
            return
        low, high, first = points.min(0) - reaches.max(), points.max(0) + reaches.max(), self._prisms.start
        near = [mesh for mesh in self._meshes if (mesh.low <= high).all() and (mesh.high >= low).all()]
        for left, mesh in zip(range(len(near), 0, -1), near, strict=True):
            room = -((first - self._prisms.stop) // left)
            triangles = mesh.shape.gather_triangles(mesh.world_to_local(points, frame), reaches, room)
            geoms, centres, vertices = slice(first, first + len(triangles[0])), *self._build_prisms(mesh, *triangles)
            start = len(_PRISM) * (first - self._prisms.start)
            model.mesh_vert[start : start + len(_PRISM) * len(centres)] = vertices.reshape(-1, 3)
            model.geom_rbound[geoms], self.friction[geoms] = norm(vertices).max((1, 2)), mesh.friction
            model.geom_aabb[geoms, :3], model.geom_aabb[geoms, 3:] = 0, abs(vertices).max(1)
            model.geom_surfacevel[geoms] = 0
            _place(model, mesh, geoms, centres, np.eye(3), frame)
            if not mesh.is_still:
                self._moving.append((mesh, geoms, centres, np.eye(3)))
            first = geoms.stop
        model.geom_conaffinity[self._prisms] = np.arange(self._prisms.start, self._prisms.stop) < first

    def place_neighbours(self, model: Any, neighbours: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        """Each neighbour is its points (42, 3) and their radii."""
        if self.count == self.first_capsule:
            return
        model.geom_conaffinity[self.first_capsule : self.count] = 0
        for first, (points, radii) in zip(
            range(self.first_capsule, self.count, CAPSULE_COUNT), neighbours, strict=False
        ):
            geoms, halves = slice(first, first + CAPSULE_COUNT), _TO_HALVES.dot(points)
            lengths = norm(halves)
            model.geom_pos[geoms] = points[::2] + halves
            upward = np.concatenate([halves * np.copysign(1.0, halves[:, 2:]), lengths], axis=1)
            model.geom_quat[geoms] = normalise(upward.dot(_TO_SWING))
            model.geom_size[geoms, 0], model.geom_size[geoms, 1:2] = radii[::2], lengths
            model.geom_rbound[geoms], model.geom_conaffinity[geoms] = radii[::2] + lengths[:, 0], 1

    def move(self, model: Any, frame: float, fps: float) -> None:
        """Takes the moving colliders to `frame`. Their surfaces' velocity lets friction carry the body."""
        for mesh, geoms, centres, axes in self._moving:
            rotation, position = _place(model, mesh, geoms, centres, axes, frame)
            earlier, origin = mesh.interpolate_pose(frame - 1)
            travel = centres @ (rotation - earlier).T + position - origin
            model.geom_surfacevel[geoms, :3] = fps * travel @ rotation @ axes
            model.geom_surfacevel[geoms, 3:] = fps * matrix_to_rotvec(earlier.T @ rotation) @ axes

    def _build_prisms(
        self, mesh: PlacedMesh, corners: np.ndarray, normals: np.ndarray, thickness: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Their centres (K, 3), and their vertices (K, 6, 3) about those."""
        depths = (thickness * mesh.is_solid).clip(*np.multiply(self._tuning.prism_depths, self._size))
        vertices = extrude_triangles(corners, normals, depths, self._tuning.narrowest_prism * self._size)
        centres = vertices.mean(1)
        return centres if mesh.is_solid else corners.mean(1), vertices - centres[:, None]


def _place(
    model: Any, mesh: PlacedMesh, geoms: slice, centres: np.ndarray, axes: np.ndarray, frame: float
) -> tuple[np.ndarray, np.ndarray]:
    """Places geoms whose `centres` (K, 3) and `axes` (3, 3) are in the mesh's space, and returns the mesh's pose."""
    rotation, position = mesh.interpolate_pose(frame)
    turn = np.empty(4)
    mujoco.mju_mat2Quat(turn, (rotation @ axes).ravel())
    model.geom_pos[geoms], model.geom_quat[geoms] = centres @ rotation.T + position, turn
    return rotation, position
