"""Works the real interface with simulated events.

Each step is a generator: Blender handles events and draws between its yields.
"""

import time
import traceback
from functools import partial
from pathlib import Path

import bpy

from blender_addon.ui.restore.panels import SUREFOOT_PT_restore
from tools.in_blender.install import script_arguments


def window():
    return bpy.context.window_manager.windows[0]


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def sidebar():
    return next(region for region in view().regions if region.type == "UI")


def in_view():
    region = next(region for region in view().regions if region.type == "WINDOW")
    return bpy.context.temp_override(window=window(), area=view(), region=region)


def settle():
    for _ in range(2):
        yield


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        yield
    yield from settle()


def press(key, place=None, **modifiers):
    x, y = place or (view().x + 200, view().y + 100)
    window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=x, y=y, **modifiers)
    yield from settle()


def click_until(condition, from_right, depths):
    """Blender does not tell where it draws a button, so click along the sidebar until one answers."""
    for depth in depths:
        place = sidebar().x + sidebar().width - from_right, sidebar().y + sidebar().height - depth
        yield from press("LEFTMOUSE", place)
        if condition():
            return place
    raise AssertionError("No click had the effect.")


def depth_of(place):
    return sidebar().y + sidebar().height - place[1]


def unfold(panel, depths):
    draws = []
    panel.append(lambda panel, context: draws.append(panel))
    return (yield from click_until(lambda: draws, 130, depths))


def screenshot(name):
    """Into the folder that is the script's last argument."""
    yield from settle()
    with bpy.context.temp_override(window=window()):
        bpy.ops.screen.screenshot(filepath=str(Path(script_arguments()[-1], f"{name}.png")))


def open_panel(clip):
    # Without a GPU each redraw of the grid and the anti-aliasing takes most of a second.
    bpy.context.preferences.system.viewport_aa = "OFF"
    view().spaces.active.overlay.show_overlays = False
    yield from press("ESC")  # the splash screen
    with in_view():
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.surefoot.import_motion("EXEC_DEFAULT", True, filepath=clip)
        view().spaces.active.region_3d.view_distance = 4.5
        view().spaces.active.region_3d.view_location = bpy.context.object.pose.bones["pelvis"].head
    yield from press("N")
    yield from until(lambda: sidebar().width > 200)
    draws = []
    SUREFOOT_PT_restore.append(lambda panel, context: draws.append(panel))
    yield from click_until(lambda: draws, 10, range(200, 400, 30))


def _advance(steps):
    try:
        next(steps)
    except Exception as end:
        if isinstance(end, StopIteration):
            print("Every step passed", flush=True)
        else:
            traceback.print_exc()
        bpy.ops.wm.quit_blender()
        return None
    return 0.05


def run(steps):
    bpy.app.timers.register(partial(_advance, steps), first_interval=0.5, persistent=True)
