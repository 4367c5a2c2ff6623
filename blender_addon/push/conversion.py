"""Converts the settings in the .blend to DROP's values. An error names the object or the hit that it is about."""

from collections.abc import Sequence
from dataclasses import replace

from bpy.types import Object, PropertyGroup, Scene

from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..core.motion.skeleton import JOINT_NAMES
from ..core.scene.description import Character, Projectile, Push
from ..core.scene.keys import STRENGTH
from ..core.scene.pins import Pin
from ..error_prefix import prefix_errors
from ..restore.keyed.pins import read_pins
from ..rig.sampling import sample_world_matrices
from ..rig.shared_world import SharedWorld
from ..steps import run_to_end
from .hits import PUSH, is_in_scene
from .keyed_settings import read_setting_keys
from .source_clip import SourceClip


def check_frame(name: str, frame: int, frames: range) -> None:
    if frame not in frames:
        raise SurefootError(
            f"{name} is at frame {frame}, outside the clip. Choose a frame from {frames[0]} to {frames[-1]}."
        )


def check_not_orphaned(hit: PropertyGroup, scene: Scene) -> None:
    if hit.kind == PUSH and not is_in_scene(scene, hit.character):
        raise SurefootError(f"The character of {hit.name} was deleted. Choose another, or delete the push.")


def make_character(
    armature: Object, motion: Motion, world: SharedWorld, target: Sequence[float] | None, pins: Sequence[Pin]
) -> Character:
    settings, keys = armature.surefoot, read_setting_keys(armature, world.frames)
    # A keyed property holds the current frame's value, which must not count as an edit.
    stiffness = {joint: getattr(settings.stiffness, joint) for joint in JOINT_NAMES[1:] if joint not in keys}
    with prefix_errors(armature.name):
        return Character(
            motion,
            mass=settings.mass,
            strength=Character.strength if STRENGTH in keys else settings.strength,
            recovery_seconds=settings.recovery_seconds,
            free=settings.afterwards == "FREE",
            gets_up=settings.gets_up,
            grogginess=settings.grogginess,
            joint_stiffness=stiffness,
            target=target,
            acting=settings.acting,
            keys=keys,
            pins=pins,
            steer_from=min(max(world.frame_to_row(settings.steer_from), 0), len(motion) - 1)
            if settings.steer_from
            else 0,
            clip_waits=settings.clip_waits,
        )


def make_push(hit: PropertyGroup, character: int, world: SharedWorld, mark: Sequence[float] | None) -> Push:
    check_frame(hit.name, hit.frame, world.frames)
    if hit.has_deadline and hit.back_by <= hit.frame:
        raise SurefootError(f"{hit.name} is at frame {hit.frame}, but Back By is {hit.back_by}. Make that later.")
    with prefix_errors(hit.name):
        return Push(
            world.frame_to_row(hit.frame),
            hit.joint,
            world.mirror_force(hit.force),
            hit.seconds,
            character,
            mark=mark,
            down_seconds=hit.down_seconds,
            collapse_seconds=hit.collapse_seconds if hit.collapses else None,
            back_by=world.frame_to_row(hit.back_by) if hit.has_deadline else None,
            trips=hit.trips,
        )


def read_source_pins(source: SourceClip) -> tuple[Pin, ...]:
    """The pins that Restore also keeps, counted from the first of the source's frames."""
    lead = source.clip.setup.frames.start - source.frames.start
    with prefix_errors(source.clip.name):
        pins = run_to_end(read_pins(source.clip, replace(source.reading, motion=source.reading.motion[lead:])))
    return tuple(replace(pin, first=pin.first + lead, last=pin.last + lead) for pin in pins)


def make_projectile(hit: PropertyGroup, world: SharedWorld) -> Projectile:
    check_frame(hit.name, hit.frame, world.frames)
    position, velocity = (world.from_blender(vector).tolist() for vector in (hit.position, hit.velocity))
    with prefix_errors(hit.name):
        radius = hit.radius * world.metres_per_unit
        return Projectile(world.frame_to_row(hit.frame), position, velocity, hit.mass, radius, hit.bounce)


def read_target(obj: Object, scene: Scene, world: SharedWorld) -> tuple[float, ...]:
    """The x and y of a steering target or a mark on the clips' last frame, in metres."""
    return tuple(world.from_blender(sample_world_matrices(obj, scene, world.frames[-1:])[0, :3, 3])[:2].tolist())
