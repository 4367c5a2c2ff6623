"""Turns sampled bones into a `Motion`. Axes and units are converted here, once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from bpy.types import Scene

from ..core.motion.leg_ik import ANKLES, KNEES
from ..core.motion.motion import Motion
from ..core.motion.rotations import rotate
from ..core.motion.skeleton import JOINT, JOINT_COUNT
from ..core.rigs.binding import Binding, pick_sample_frames
from ..core.rigs.incremental import Incremental
from ..core.rigs.mesh_fit.capsules import find_body_vertices, fit_capsules_incrementally
from ..core.rigs.mesh_fit.skin import Skin
from ..core.rigs.mesh_fit.surface import Surface, pick_outermost
from ..core.rigs.stretch import find_steady_scales, remove_stretch
from ..core.rigs.units import infer_rig_unit
from ..steps import Steps, StepStatus, map_chunks, work_to_steps
from .rig import Rig
from .sampling import PoseSamples
from .skin import FITTING

READING = StepStatus("Reading the animation", 1.0)


@dataclass(frozen=True, eq=False)
class RigReading:
    """An armature's motion, with all that is needed to key another motion on that armature.

    space: (4, 4) from Blender's world to the motion's, which is in metres and may be mirrored.
    scales: (B,) if the animation squashes and stretches the body's bones, the scale that each has in a result.
    surface: of its mesh, if the body was fitted to one.
    """

    motion: Motion
    rig: Rig
    samples: PoseSamples
    space: np.ndarray
    binding: Binding
    scales: np.ndarray | None = None
    surface: Surface | None = None

    @property
    def metres_per_unit(self) -> float:
        return float(self.space[2, 2])

    @cached_property
    def to_world(self) -> np.ndarray:
        """(T, 4, 4) from armature space to the motion's world."""
        return self.space @ self.samples.world

    @property
    def to_binding(self) -> np.ndarray:
        """(T, 4, 4) from armature space to the binding's world, which is the motion's world in Blender's units."""
        return np.sign(self.space) @ self.samples.world


def get_frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def get_scene_unit(scene: Scene) -> float:
    """Metres in one Blender unit."""
    return 1.0 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length


def get_body_poses(rig: Rig, samples: PoseSamples, scales: np.ndarray | None) -> np.ndarray:
    """Poses (T, B, 4, 4) of the bones of `rig.tree`.

    Stretch is removed, as neither physics nor a control rig's FK can play it.
    """
    poses = samples.poses[:, rig.body_bones]
    return remove_stretch(rig.tree, rig.joints, poses, scales) if rig.controls or scales is not None else poses


def read_motion(
    rig: Rig, samples: PoseSamples, fps: float, unit: float, skin: Skin | None = None, may_fall: bool = False
) -> Steps[RigReading]:
    """With a `skin`, whose vertices are in armature space, the body's capsules are fitted to it.

    may_fall: the motion is for pushes, where any part of the body may meet the floor.
    """
    # Physics is the same in a mirror, so a mirrored object is solved there.
    mirror = np.diag([np.sign(np.linalg.det(samples.world[0])), 1, 1, 1])

    scaling = find_steady_scales(rig.tree, (samples.poses[:, bone] for bone in rig.body_bones))
    scales = None if rig.controls else (yield from work_to_steps(READING, scaling))

    def get_poses(rows: slice) -> np.ndarray:
        return (mirror @ samples.world[rows])[:, None] @ get_body_poses(rig, samples[rows], scales)

    spread = get_poses(pick_sample_frames(len(samples)))
    binding = Binding.from_poses(
        rig.tree, rig.joints, spread, skinned=skin is not None, smpl=rig.rest_origin is not None
    )
    scale = float(np.linalg.norm(spread[0, binding.carriers[0], :3, 0]))
    if rig.rest_origin:
        origin = rotate(binding.to_t_pose[0], np.array(rig.rest_origin)) * scale
        binding = replace(binding, rest_joints=binding.rest_joints - origin)

    metres = infer_rig_unit(binding.rest_joints, unit)
    motion = concatenate_motions(
        (yield from map_chunks(READING, len(samples), lambda rows: binding.read_motion(get_poses(rows), fps, metres)))
    )
    reading = RigReading(motion, rig, samples, np.diag([metres] * 3 + [1]) @ mirror, binding, scales)
    return reading if skin is None else (yield from work_to_steps(FITTING, _fit_body(reading, skin, scale, may_fall)))


def _fit_body(reading: RigReading, skin: Skin, scale: float, may_fall: bool) -> Incremental[RigReading]:
    """`scale` is the rig's in the world."""
    rig, binding, motion, metres = reading.rig, reading.binding, reading.motion, reading.metres_per_unit
    yield
    at_rest = skin._replace(vertices=binding.points_to_t_pose(skin.vertices, skin.joints, scale) * metres)
    for knee, ankle in zip(KNEES, ANKLES, strict=True):  # a sole stays level when its leg is brought into the T-pose
        heel = at_rest.find_heels(motion.skeleton.joints) & (skin.joints == knee)
        at_rest.vertices[heel] = binding.points_to_t_pose(skin.vertices[heel], np.array([ankle]), scale) * metres
    for end in rig.missing_ends:
        at_rest = at_rest.split_limb(motion.skeleton.joints, JOINT[end])
    rows = np.flatnonzero((yield from find_body_vertices(motion.skeleton, at_rest)))
    if not len(rows):
        return reading
    toes_bend = tuple(rig.joint_names[JOINT[toe]] is not None for toe in ("left_foot", "right_foot"))
    body = at_rest.take(rows)
    rows = rows[(yield from pick_outermost(body))]
    weights = np.eye(JOINT_COUNT)[skin.joints[rows]] if skin.weights is None else skin.weights[rows].astype(float)
    weights /= weights.sum(1, keepdims=True)
    weighted = np.dstack([binding.weigh_points(skin.vertices[rows], weights, scale) * metres, weights])
    surface = Surface(weighted, at_rest.take(rows))
    skeleton = yield from fit_capsules_incrementally(motion, body, surface, toes_bend, may_fall)
    return replace(reading, motion=replace(motion, skeleton=skeleton), surface=surface)


def concatenate_motions(pieces: Sequence[Motion]) -> Motion:
    """Joins the rotations and root positions of `pieces`. They must carry no other per-frame data."""
    rotations, root = (np.concatenate([getattr(piece, name) for piece in pieces]) for name in ("rotations", "root"))
    return replace(pieces[0], rotations=rotations, root=root)
