"""Evaluates an armature frame by frame, without touching it or its scene."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object, Scene

from .animation.curves import CurveChannel, read_channel
from .rig import Rig

SLICE_SECONDS = 0.04
"""How long to sample before the interface handles its events."""
_LEAD_IN_FRAMES = 12
"""Played first on a rig that lags."""


@dataclass(frozen=True, eq=False)
class PoseSamples:
    """An armature as Blender evaluates it on T frames.

    world: (T, 4, 4) the object's world matrix.
    poses: (T, B, 4, 4) the `Rig.bones`, in armature space.
    channels: (T, C) the values of any other channels that were asked for.
    """

    world: np.ndarray
    poses: np.ndarray
    channels: np.ndarray

    def __len__(self) -> int:
        return len(self.world)

    def __getitem__(self, rows: slice | np.ndarray) -> "PoseSamples":
        return PoseSamples(self.world[rows], self.poses[rows], self.channels[rows])

    def is_close_to(self, other: "PoseSamples") -> bool:
        """Whether the two differ by no more than single precision allows, for a rig of this size and position."""
        pairs = (self.world, other.world), (self.poses, other.poses)
        return all(np.allclose(ours, theirs, atol=1e-5 * max(np.abs(ours).max(), 1)) for ours, theirs in pairs)

    @classmethod
    def concatenate(cls, parts: Sequence["PoseSamples"]) -> "PoseSamples":
        fields = zip(*((part.world, part.poses, part.channels) for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))


@contextmanager
def copy_temporarily(armature: Object) -> Iterator[Object]:
    """A temporary copy of the object, which can play another action while the user's own stays as it is."""
    copy = armature.copy()
    copy.hide_viewport = False
    try:
        yield copy
    finally:
        bpy.data.objects.remove(copy)


@contextmanager
def isolate_in_scene(obj: Object, scene: Scene) -> Iterator[Scene]:
    """A temporary scene that holds only `obj`.

    Blender then evaluates just what `obj` depends on, and skins no mesh.
    """
    stage = bpy.data.scenes.new("Surefoot")
    try:
        stage.render.fps, stage.render.fps_base = scene.render.fps, scene.render.fps_base
        stage.collection.objects.link(obj)
        yield stage
    finally:
        bpy.data.scenes.remove(stage)


def sample_poses(
    copy: Object,
    scene: Scene,
    rig: Rig,
    frames: Sequence[int],
    channels: Sequence[CurveChannel] = (),
    sliced: bool = False,
) -> PoseSamples:
    """Plays all of `frames` or, if `sliced`, as many of the first as fit in one time slice."""
    wanted = [copy.pose.bones.find(bone.name) for bone in rig.bones]
    every_pose = np.empty((len(copy.pose.bones), 4, 4), np.float32)
    world, poses, values = [], [], []
    # Blender would copy every action that the copy refers to, whether it plays or not.
    copy.surefoot_results.clear()
    copy.surefoot_repair.action = None
    with isolate_in_scene(copy, scene) as stage:
        started = time.perf_counter()
        stage.frame_set(frames[0])
        evaluated = copy.evaluated_get(stage.view_layers[0].depsgraph)
        for frame in range(frames[0] - _LEAD_IN_FRAMES * rig.lags, frames[0]):
            stage.frame_set(frame)
        # The first evaluation copies the whole action. Slices grow with that cost, or long clips would be quadratic.
        ready = time.perf_counter()
        deadline = ready + max(SLICE_SECONDS, 2 * (ready - started))
        for frame in frames:
            stage.frame_set(frame)
            evaluated.pose.bones.foreach_get("matrix", every_pose.ravel())
            poses.append(every_pose[wanted])
            world.append(np.array(evaluated.matrix_world))
            values.append([read_channel(evaluated, channel) for channel in channels])
            if sliced and time.perf_counter() > deadline:
                break
    return PoseSamples(np.array(world), np.array(poses, float).swapaxes(-1, -2), np.array(values))


def sample_world_matrices(obj: Object, scene: Scene, frames: Sequence[int]) -> np.ndarray:
    """World matrices (T, 4, 4) of `obj`. They are read from an empty that follows it, so its mesh is not evaluated."""
    follower = bpy.data.objects.new("Surefoot", None)
    try:
        follower.constraints.new("COPY_TRANSFORMS").target = obj
        matrices = []
        with isolate_in_scene(follower, scene) as stage:
            for frame in frames:
                stage.frame_set(frame)
                matrices.append(np.array(follower.evaluated_get(stage.view_layers[0].depsgraph).matrix_world))
        return np.array(matrices, float)
    finally:
        bpy.data.objects.remove(follower)
