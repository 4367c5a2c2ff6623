"""Drives the preview by hand, since timers do not fire while a script runs."""

import bpy
from observing import at_frames

from blender_addon.push.preview import live


def previewed():
    """The scene's preview, with nothing left to do."""
    bpy.context.view_layer.update()
    preview = live.start(bpy.context.scene)
    while not preview.is_idle:
        preview.run_time_slice()
    return preview


def previewed_poses(armature, frames):
    """(T, bones, 4, 4) in the world."""

    def look():
        previewed()
        return [armature.matrix_world @ bone.matrix for bone in armature.pose.bones]

    return at_frames(frames, look)


def add_box(location, size, name="Box"):
    """A collider. The selection stays as it was."""
    active = bpy.context.view_layer.objects.active
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    box = bpy.context.view_layer.objects.active
    box.name, box.scale, box.surefoot.collides = name, size, True
    bpy.context.view_layer.objects.active = active
    return box
