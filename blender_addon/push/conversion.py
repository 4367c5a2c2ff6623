"""Converts the settings in the .blend to DROP's values. An error names the object or the hit that it is about."""

from collections.abc import Sequence

from bpy.types import Object, PropertyGroup, Scene

from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT_NAMES
from ..core.scene.description import Character, Projectile, Push
from ..error_prefix import prefix_errors
from ..rig.sampling import sample_world_matrices
from ..rig.shared_world import SharedWorld
from .hits import PUSH, is_in_scene


def check_frame(name: str, frame: int, frames: range) -> None:
    if frame not in frames:
        raise SurefootError(
            f"{name} is at frame {frame}, outside the clip. Choose a frame from {frames[0]} to {frames[-1]}."
        )


def check_not_orphaned(hit: PropertyGroup, scene: Scene) -> None:
    if hit.kind == PUSH and not is_in_scene(scene, hit.character):
        raise SurefootError(f"The character of {hit.name} was deleted. Choose another, or delete the push.")


def make_character(armature: Object, motion: Motion, target: Sequence[float] | None) -> Character:
    settings = armature.surefoot
    with prefix_errors(armature.name):
        return Character(
            motion,
            mass=settings.mass,
            strength=settings.strength,
            recovery_seconds=settings.recovery_seconds,
            free=settings.afterwards == "FREE",
            gets_up=settings.gets_up,
            grogginess=settings.grogginess,
            joint_stiffness={joint: getattr(settings.stiffness, joint) for joint in JOINT_NAMES[1:]},
            target=target,
        )


def make_push(hit: PropertyGroup, character: int, world: SharedWorld) -> Push:
    check_frame(hit.name, hit.frame, world.frames)
    with prefix_errors(hit.name):
        return Push(world.frame_to_row(hit.frame), hit.joint, world.mirror_force(hit.force), hit.seconds, character)


def make_projectile(hit: PropertyGroup, world: SharedWorld) -> Projectile:
    check_frame(hit.name, hit.frame, world.frames)
    position, velocity = (world.from_blender(vector).tolist() for vector in (hit.position, hit.velocity))
    with prefix_errors(hit.name):
        radius = hit.radius * world.metres_per_unit
        return Projectile(world.frame_to_row(hit.frame), position, velocity, hit.mass, radius, hit.bounce)


def read_target(obj: Object, scene: Scene, world: SharedWorld) -> tuple[float, ...]:
    """The x and y of a steering target on the clips' last frame, in metres."""
    return tuple(world.from_blender(sample_world_matrices(obj, scene, world.frames[-1:])[0, :3, 3])[:2].tolist())
