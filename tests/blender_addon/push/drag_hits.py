"""Pushes a character with simulated drags. Arguments: ZIP CLIP SCREENSHOT_DIR."""

import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Vector

sys.path += [str(Path(__file__).parents[1] / "inside"), str(Path(__file__).parents[3])]

from tools.in_blender.install import install_addon, script_arguments

zip_path, clip, screenshots = script_arguments()
install_addon(zip_path, engine_python="never started")

from observing import curves, heads, inventory, keys  # noqa: E402
from previewing import add_box  # noqa: E402

from blender_addon.colliders import SUREFOOT_PT_colliders  # noqa: E402
from blender_addon.push import panels  # noqa: E402
from blender_addon.push.preview import live  # noqa: E402
from blender_addon.push.viewport import (  # noqa: E402
    arrows,
    bars,
)
from tools.in_blender.driving import (  # noqa: E402
    click_button,
    in_view,
    main_region,
    mouse,
    open_panel,
    pixel_of,
    press,
    run,
    screenshot,
    shown_on_top,
    take_and_move,
    until,
    view,
    window,
)


def scene():
    return bpy.context.scene


def hits():
    return scene().surefoot.hits


def walker():
    return bpy.data.objects["stroll"]


def preview():
    return live.get_preview(scene())


def drag(start, by, **modifiers):
    end = yield from take_and_move(start, by, **modifiers)
    yield from mouse("LEFTMOUSE", "RELEASE", end)


def rest_at(frame):
    preview().end_playback()
    scene().frame_set(frame)
    yield from until(lambda: preview().is_idle)


def chest_offset(clip_heads):
    """Of the chest from its clip, in the current frame."""
    return walker().pose.bones["spine3"].head - Vector(clip_heads[min(scene().frame_current, 75) - 1, 9])


def the_button_adds_a_push():
    """The view looks along +Y, so that +X is to the right."""
    view().spaces.active.region_3d.view_rotation = Euler((1.4, 0, 0)).to_quaternion()
    view().spaces.active.region_3d.view_distance = 6
    scene().frame_set(20)
    with shown_on_top(panels.SUREFOOT_PT_push):
        yield from click_button("surefoot.add_push(", from_right=200)
    assert (hits()[0].kind, hits()[0].frame, round(hits()[0].newtons)) == ("PUSH", 20, 300)
    yield from rest_at(20)
    yield from screenshot("1_added")


def the_response_plays_while_the_arrow_is_held(clip_heads):
    tip = pixel_of(arrows.get_arrow_ends(hits()[0])[1])
    goal = pixel_of(np.add(hits()[0].anchor, (-0.675, 0, 0)))
    end = yield from take_and_move(tip, goal - tip)
    np.testing.assert_allclose(hits()[0].force, (-450, 0, 0), atol=60)
    yield from until(lambda: 35 < scene().frame_current < 70 and chest_offset(clip_heads).x < -0.1)
    yield from screenshot("2_held")
    yield from mouse("LEFTMOUSE", "RELEASE", end)
    yield from until(lambda: not preview().playback)
    assert scene().frame_current == 20
    yield from press("Z", ctrl=True)
    assert round(hits()[0].newtons) == 300
    yield from press("Z", ctrl=True, shift=True)
    yield from rest_at(40)
    assert chest_offset(clip_heads).x < -0.1
    yield from screenshot("3_ghost")


def esc_takes_a_drag_back_and_ctrl_keeps_it_level():
    force = hits()[0].force.copy()
    end = yield from take_and_move(pixel_of(arrows.get_arrow_ends(hits()[0])[1]), (20, 80))
    assert hits()[0].force.z > 100
    yield from mouse("MOUSEMOVE", "NOTHING", end + 1, ctrl=True)
    assert hits()[0].force.z == 0
    yield from press("ESC", tuple(map(int, end)))
    yield from mouse("LEFTMOUSE", "RELEASE", end)
    assert hits()[0].force == force and scene().frame_current == 40


def the_tail_moves_to_another_joint(clip_heads):
    tail = pixel_of(hits()[0].anchor)
    yield from drag(tail, pixel_of(clip_heads[19, 15]) - tail)
    yield from rest_at(20)
    assert hits()[0].joint == "head"
    np.testing.assert_allclose(hits()[0].anchor, clip_heads[19, 15], atol=1e-3)


def the_timeline_sets_frame_and_duration():
    area = next(area for area in window().screen.areas if area.type == "DOPESHEET_EDITOR")
    region = main_region(area)
    frame_width = (region.view2d.view_to_region(100, 0, clip=False)[0] - region.view2d.view_to_region(0, 0)[0]) / 100
    for end, frames in (("left", -5), ("right", 6)):
        with bpy.context.temp_override(window=window(), area=area, region=region):
            (bar,) = bars.lay_out_bars(bpy.context)
        x = bar.left + 4 if end == "left" else bar.right - 2
        yield from drag(np.array([region.x + x, region.y + bar.top - 4]), (frames * frame_width, 0))
    assert hits()[0].frame == 15 and round(hits()[0].seconds, 3) == 0.4
    hits()[0].seconds = 0.2


def duplicating_and_deleting_are_undone():
    with in_view():
        bpy.ops.surefoot.duplicate_hit("EXEC_DEFAULT", True)
        assert hits()[1].force == hits()[0].force and hits()[1].joint == "head"
        bpy.ops.surefoot.delete_hit("EXEC_DEFAULT", True)
    for names in (["Push 1", "Push 2"], ["Push 1"]):
        yield from press("Z", ctrl=True)
        assert hits().keys() == names


def a_drag_on_the_playing_body_pushes_it():
    hits()[0].enabled = False
    scene().frame_end = 12  # it stands, so it stays under the pointer
    yield from rest_at(1)
    knee = pixel_of(walker().pose.bones["left_knee"].head)
    yield from press("SPACE")
    yield from drag(knee + np.array([300, 0]), (20, 0))
    assert len(hits()) == 1, "A drag beside the body is Blender's own."
    yield from drag(knee, (100, 0))
    hits()[1].enabled = False
    with in_view():
        bpy.ops.wm.tool_set_by_id(name="builtin.select")  # which acts on the press itself
    yield from drag(knee, (-100, 0))
    assert window().screen.is_animation_playing
    yield from press("SPACE")
    assert len(hits()) == 3 and hits()[1].joint == "left_knee" and hits()[1].frame <= 12
    assert hits()[1].force.x > 0.9 * hits()[1].newtons > 100
    yield from press("Z", ctrl=True)
    if len(hits()) == 3 and bpy.app.version >= (5, 0):  # stopping playback was a step of its own
        yield from press("Z", ctrl=True)
    assert len(hits()) == 2
    yield from press("Z", ctrl=True)
    assert len(hits()) == 1
    scene().frame_end, hits()[0].enabled = 75, True


def a_projectile_is_aimed():
    with in_view():
        bpy.ops.surefoot.add_projectile("EXEC_DEFAULT", True, frame=30, position=(1.2, -0.5, 1), mass=5)
    yield from rest_at(30)
    position, velocity = hits()[1].position.copy(), hits()[1].velocity.copy()
    yield from drag(pixel_of(arrows.get_arrow_ends(hits()[1])[1]), (0, 15))
    yield from drag(pixel_of(position), (-20, 0))
    assert hits()[1].velocity.z > velocity.z + 0.3 and hits()[1].position.x < position.x - 0.05
    yield from rest_at(36)
    yield from screenshot("4_projectile")


def bake_keeps_what_was_seen_in_one_undo_step(clip_heads, clip_keys):
    yield from rest_at(45)
    seen, before = chest_offset(clip_heads), inventory()
    assert keys(curves(walker())) == clip_keys
    with in_view():
        bpy.ops.surefoot.bake("INVOKE_DEFAULT", True)
    yield from until(lambda: "stroll Pushed" in bpy.data.actions)
    assert not preview() and (chest_offset(clip_heads) - seen).length < 1e-4
    yield from screenshot("5_baked")
    yield from press("Z", ctrl=True)
    assert inventory()[:3] == before[:3] and chest_offset(clip_heads).length < 1e-4
    assert not [key for key in walker().keys() if "preview" in key]  # noqa: SIM118


def every_panel_draws():
    """A panel that cannot be drawn prints a traceback, which fails the test."""
    with in_view():
        add_box((1.5, -1, 0.15), (0.5, 0.5, 0.3))
    registered = [getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("SUREFOOT_PT_")]
    assert {panels.SUREFOOT_PT_stiffness, SUREFOOT_PT_colliders} < set(registered)
    with shown_on_top(*registered):
        yield from screenshot("6_settings")


def disabling_the_addon_ends_the_preview(clip_heads):
    with in_view():
        bpy.ops.surefoot.preview()
    yield from rest_at(45)
    assert chest_offset(clip_heads).length > 0.05
    with in_view():
        bpy.ops.preferences.addon_disable(module=sys.modules["blender_addon"].__name__)
    yield from press("RIGHT_ARROW")
    assert chest_offset(clip_heads).length < 1e-4


def session():
    yield from open_panel(clip)
    clip_heads, clip_keys = heads(walker(), range(1, 76)), keys(curves(walker()))
    yield from the_button_adds_a_push()
    yield from the_response_plays_while_the_arrow_is_held(clip_heads)
    yield from esc_takes_a_drag_back_and_ctrl_keeps_it_level()
    yield from the_tail_moves_to_another_joint(clip_heads)
    yield from the_timeline_sets_frame_and_duration()
    yield from duplicating_and_deleting_are_undone()
    yield from a_drag_on_the_playing_body_pushes_it()
    yield from a_projectile_is_aimed()
    yield from bake_keeps_what_was_seen_in_one_undo_step(clip_heads, clip_keys)
    yield from every_panel_draws()
    yield from disabling_the_addon_ends_the_preview(clip_heads)


run(session())
