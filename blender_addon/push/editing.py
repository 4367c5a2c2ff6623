"""Adds, duplicates and deletes hits. Everything is checked before the file changes."""

import uuid
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from bpy.types import Object, PropertyGroup, Scene
from mathutils import Vector

from ..bake.clip import ArmatureClip
from ..bake.records import PUSHED
from ..core import checks
from ..core.motion.skeleton import JOINT
from ..core.scene.anatomy import ADULT_MASS
from ..core.scene.body import GRAVITY
from ..core.scene.description import GREATEST_FORCE, GREATEST_SPEED, PUSH_SECONDS, Projectile, Push
from ..core.scene.presets import PRESETS, PushPreset, compute_way
from ..rig.checks import check_keyable
from ..rig.rig import Rig
from ..rig.shared_world import SharedWorld
from .conversion import check_frame, prefix_errors
from .hits import PROJECTILE, PUSH
from .simulation import SceneSimulation

CHEST = "spine3"
DEFAULT_NEWTONS = 300.0
DEFAULT_SPEED = 8.0
"""m/s."""
_PLAIN_PUSH = PushPreset("", CHEST, DEFAULT_NEWTONS, PUSH_SECONDS, (0, 1, 0))
_THROWN_FROM = 3.0
"""A new projectile starts this many metres to the character's right."""
_NOT_COPIED = {"rna_type", "name", "id", "ball", "newtons", "speed"}


def add_push(
    scene: Scene,
    armature: Object,
    frame: int,
    joint: str | None = None,
    force: Sequence[float] | None = None,
    newtons: float | None = None,
    seconds: float | None = None,
    preset: str | None = None,
) -> PropertyGroup:
    """Adds a push. What is not given comes from the `preset`, or else it is a shove from the character's right."""
    clip = _open_clip(armature, scene, frame, "The push")
    world, joints, pelvis = _read_pose(clip, frame)
    chosen = PRESETS[preset.lower()] if preset else _PLAIN_PUSH
    with prefix_errors("The push"):
        if force is None:
            if newtons is not None:
                chosen = chosen._replace(newtons=checks.require_number("newtons", newtons, 0, GREATEST_FORCE))
            mass = armature.surefoot.mass if preset and newtons is None else ADULT_MASS
            force = world.mirror_force(chosen.compute_force(pelvis, mass))
        push = Push(
            0, chosen.joint if joint is None else joint, tuple(force), chosen.seconds if seconds is None else seconds
        )
    armature.surefoot.reacts = True
    values = chosen.settings | {"character": armature, "joint": push.joint, "force": force, "seconds": push.seconds}
    values |= {"collapses": chosen.collapse_seconds is not None, "collapse_seconds": chosen.collapse_seconds or 0}
    anchor, unit = world.to_blender(joints[push.joint_index]), world.metres_per_unit
    return _add(scene, preset or PUSH, kind=PUSH, frame=frame, metres_per_unit=unit, anchor=anchor, **values)


def add_projectile(
    scene: Scene,
    armature: Object,
    frame: int,
    joint: str = CHEST,
    position: Sequence[float] | None = None,
    velocity: Sequence[float] | None = None,
    speed: float = DEFAULT_SPEED,
    radius: float | None = None,
    mass: float = Projectile.mass,
    bounce: float = Projectile.bounce,
) -> PropertyGroup:
    """Adds a projectile; lengths are in Blender's units. Without a `velocity`, it is aimed at the moving `joint`."""
    clip = _open_clip(armature, scene, frame, "The projectile")
    world, joints, pelvis = _read_pose(clip, frame)
    left = compute_way(pelvis, _PLAIN_PUSH.way)
    with prefix_errors("The projectile"):
        aim = JOINT[checks.require_joint("joint", joint)]
        start = joints[aim] - _THROWN_FROM * left if position is None else world.from_blender(position)
        metres = Projectile.radius if radius is None else radius * world.metres_per_unit
        Projectile(0, start.tolist(), (0, 0, 0), mass, metres, bounce)
        if velocity is None:
            thrown = _aim_projectile(
                clip, frame, start, aim, checks.require_number("speed", speed, 0.1, GREATEST_SPEED, "m/s")
            )
        else:
            thrown = world.from_blender(velocity)
        Projectile(0, start.tolist(), thrown.tolist())
    armature.surefoot.reacts = True
    values = {"position": world.to_blender(start), "velocity": world.to_blender(thrown), "mass": mass, "bounce": bounce}
    unit = world.metres_per_unit
    return _add(scene, PROJECTILE, kind=PROJECTILE, frame=frame, metres_per_unit=unit, radius=metres / unit, **values)


def add_push_in_preview(scene: Scene, scene_sim: SceneSimulation, armature: Object, joint: str) -> PropertyGroup:
    """Adds a push of no force on the current frame. It reads no clip, so that playback does not stutter."""
    world, frame = scene_sim.world, scene.frame_current
    check_frame("The push", frame, world.frames)
    row = min(world.frame_to_row(frame), scene_sim.simulation.frames_done - 1)
    values = {
        "character": armature,
        "joint": joint,
        "anchor": scene_sim.get_joints(scene_sim.find_index(armature), row)[JOINT[joint]],
    }
    return _add(scene, PUSH, kind=PUSH, frame=frame, metres_per_unit=world.metres_per_unit, **values)


def copy_values(hit: PropertyGroup) -> dict[str, Any]:
    """A copy of the hit's settings. A reference to the hit itself goes stale when the collection changes."""
    values = {name: getattr(hit, name) for name in set(hit.bl_rna.properties.keys()) - _NOT_COPIED}
    return {name: value.copy() if isinstance(value, Vector) else value for name, value in values.items()}


def set_values(hit: PropertyGroup, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(hit, name, value)


def duplicate(scene: Scene, hit: PropertyGroup) -> PropertyGroup:
    return _add(scene, hit.kind, **copy_values(hit))


def delete(scene: Scene, index: int) -> None:
    """Deletes the hit. Its baked ball stays, as all baked animation does."""
    settings = scene.surefoot
    settings.hits.remove(index)
    settings.active_hit = max(min(settings.active_hit, len(settings.hits) - 1), 0)


def _add(scene: Scene, stem: str, /, **values: Any) -> PropertyGroup:
    hits = scene.surefoot.hits
    name = next(name for number in count(1) if (name := f"{stem.title()} {number}") not in hits)
    hit = hits.add()
    set_values(hit, {"name": name, "id": uuid.uuid4().hex, **values})
    scene.surefoot.active_hit = len(hits) - 1
    return hit


def _open_clip(armature: Object, scene: Scene, frame: int, what: str) -> ArmatureClip:
    check_keyable(armature, Rig.from_armature(armature))
    clip = ArmatureClip(armature, scene, source_for=PUSHED)
    check_frame(what, frame, clip.setup.frames)
    return clip


def _read_pose(clip: ArmatureClip, frame: int) -> tuple[SharedWorld, np.ndarray, np.ndarray]:
    """The world, the joints (22, 3) in metres, and the pelvis's rotation (3, 3)."""
    reading = clip.read_frame(frame)
    joints = reading.motion.in_world()[0][0]
    return SharedWorld.from_reading(reading, clip.setup.frames), joints, reading.motion.rotations[0, 0]


def _aim_projectile(clip: ArmatureClip, frame: int, start: np.ndarray, joint: int, speed: float) -> np.ndarray:
    """The launch velocity that hits a moving joint.

    The time of flight and the joint's position are found by iteration.
    """
    seconds = 0.0
    for _ in range(3):
        arrival = min(frame + round(seconds * clip.setup.fps), clip.setup.frames[-1])
        way = _read_pose(clip, arrival)[1][joint] - start
        seconds = max(float(np.linalg.norm(way)) / speed, 1e-3)
    return way / seconds + [0, 0, GRAVITY * seconds / 2]
