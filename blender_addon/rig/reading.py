"""Turns sampled bones into a `Motion`. Axes and units are converted here, once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Scene

from ..core.errors import SurefootError
from ..core.motion.limits import SIZE_RANGE
from ..core.motion.motion import Motion
from ..core.motion.rotations import rotate, transposed
from ..core.motion.skeleton import JOINT_NAMES, PARENTS, Skeleton
from .matrices import rotation_of
from .rest_axes import rest_axes
from .rig import Rig
from .sampling import Samples

_PARENT_OR_SELF = [0, *PARENTS[1:]]


@dataclass(frozen=True, eq=False)
class Reading:
    """A motion, and what it takes to put another in its place.

    space: (4, 4) from Blender's world to the motion's, which is in metres and may be its mirror image.
    to_bone: (22, 3, 3) such that a bone's world rotation is its joint's, times this.
    """

    motion: Motion
    rig: Rig
    samples: Samples
    space: np.ndarray
    to_bone: np.ndarray

    @property
    def metres_per_unit(self) -> float:
        return float(self.space[2, 2])

    @cached_property
    def to_world(self) -> np.ndarray:
        """(T, 4, 4) from armature space to the motion's world."""
        return self.space @ self.samples.world


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def scene_unit(scene: Scene) -> float:
    """Metres in one Blender unit."""
    return 1.0 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length


def read_motion(rig: Rig, samples: Samples, fps: float, unit: float) -> Reading:
    rests = rig.joint_rests
    heads = rests[:, :3, 3]
    _check_lengths(rig, heads)
    axes = rest_axes(heads)
    to_bone = axes @ rotation_of(rests)

    # Physics is the same in a mirror, so a mirrored object is solved there.
    mirror = np.diag([np.sign(np.linalg.det(samples.world[0])), 1, 1, 1])
    world = mirror @ samples.world
    poses = samples.poses[:, rig.joints]
    positions, in_world = _joints(world, poses, to_bone)
    to_parent = transposed(in_world[:, _PARENT_OR_SELF])
    rotations = to_parent @ in_world
    rotations[:, 0] = in_world[:, 0]

    # Proportions come from the pose, since bones may be scaled or slid away from their rest.
    joints = np.median(rotate(to_parent, positions - positions[:, _PARENT_OR_SELF]), axis=0)
    joints[0] = axes @ (heads[0] - rig.rest_origin) * np.linalg.norm(world[0, :3, :3] @ poses[0, 0, :3, 0])
    for joint, parent in enumerate(PARENTS[1:], start=1):
        joints[joint] += joints[parent]

    metres = _believable_unit(joints, unit)
    motion = Motion(rotations, positions[:, 0] * metres, fps, Skeleton(joints * metres))
    return Reading(motion, rig, samples, np.diag([metres] * 3 + [1]) @ mirror, to_bone)


def played_joints(reading: Reading, samples: Samples, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `Motion.in_world` gives, for other `samples` of the clip's frames `rows`."""
    return _joints(reading.to_world[rows], samples.poses[:, reading.rig.joints], reading.to_bone)


def _joints(to_world: np.ndarray, poses: np.ndarray, to_bone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bones = to_world[:, None] @ poses
    return bones[..., :3, 3], rotation_of(bones) @ transposed(to_bone)


def _check_lengths(rig: Rig, heads: np.ndarray) -> None:
    """Ahead of the skeleton's own check, which needs metres and cannot give the rig's names."""
    lengths = np.linalg.norm(heads - heads[_PARENT_OR_SELF], axis=1)
    for joint in range(1, len(JOINT_NAMES)):
        if lengths[joint] <= 1e-3 * lengths.max():
            parent, child = (rig.bones[rig.joints[index]].name for index in (PARENTS[joint], joint))
            raise SurefootError(f"The bone from {parent} to {child} has zero length. Move their heads apart.")


def _believable_unit(joints: np.ndarray, unit: float) -> float:
    """The scene's unit, unless that makes no person of the rig: importers bring in centimetres as metres."""
    extent = np.ptp(joints, axis=0).max()
    size = Skeleton(joints / extent).size * extent * unit
    return unit if SIZE_RANGE[0] <= size <= SIZE_RANGE[1] else unit / 10.0 ** round(np.log10(size))
