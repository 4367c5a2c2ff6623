"""What the overlay of forces is drawn from."""

import bpy
import numpy as np
from observing import curves, heads, reopened

from blender_addon.core.physics_report import CONTACT_PARTS
from blender_addon.restore.physics import get_shown_physics


def test_the_physics_stays_on_the_body_when_the_result_is_moved_and_reloaded(character, scene, tmp_path):
    character.location, character.rotation_euler.z, scene.surefoot.floor_height = (2, 1, 0.5), 1.0, 0.5
    bpy.ops.surefoot.restore()
    character.location, character.rotation_euler.z = (-3, 0, 2), -2.0
    for curve in curves(character):
        for key in curve.keyframe_points:
            key.co.x += 50
    character = reopened(tmp_path / "shot.blend")
    physics = get_shown_physics(character)
    assert physics.frames == range(51, 67)

    pelvis, *feet = heads(character, [59], ["pelvis", "left_foot", "right_foot"])[0]
    to_scene = physics.to_scene(character, 8)
    assert np.linalg.norm((to_scene @ [*physics.centres[8], 1])[:3] - pelvis) < 0.15
    assert physics.report.contacts[8]
    for part, x, y, z, *_ in physics.report.contacts[8]:
        foot = feet[("left_foot", "right_foot").index(CONTACT_PARTS[int(part)])]
        assert np.linalg.norm((to_scene @ [x, y, z, 1])[:3] - foot) < 0.25

    bpy.ops.surefoot.show(restored=False)
    assert get_shown_physics(character) is None
