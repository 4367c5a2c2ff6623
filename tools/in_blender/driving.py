"""Drives Blender's real interface with simulated events.

Each action is a generator: Blender handles events and draws between its yields.
"""

import time
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Area, Panel, Region, Window
from bpy_extras.view3d_utils import location_3d_to_region_2d

from blender_addon.main_panel import SUREFOOT_PT_restore
from tools.in_blender.install import script_arguments

Place = tuple[int, int]
"""In the window's pixels."""


def window() -> Window:
    return bpy.context.window_manager.windows[0]


def view() -> Area:
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def main_region(area: Area) -> Region:
    return next(region for region in area.regions if region.type == "WINDOW")


def sidebar() -> Region:
    return next(region for region in view().regions if region.type == "UI")


def in_view() -> Any:
    return bpy.context.temp_override(window=window(), area=view(), region=main_region(view()))


def pixel_of(point: Iterable[float]) -> np.ndarray:
    region = main_region(view())
    return np.add(location_3d_to_region_2d(region, view().spaces.active.region_3d, tuple(point)), (region.x, region.y))


def settle() -> Iterator[None]:
    for _ in range(2):
        yield


def until(condition: Callable[[], object], seconds: float = 120) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        yield
    yield from settle()


def press(key: str, place: Place | None = None, **modifiers: bool) -> Iterator[None]:
    x, y = place or (view().x + 200, view().y + 100)
    window().event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=x, y=y, **modifiers)
    yield from settle()


def mouse(kind: str, value: str, place: np.ndarray, **modifiers: bool) -> Iterator[None]:
    window().event_simulate(kind, value, x=int(place[0]), y=int(place[1]), **modifiers)
    yield from settle()


def take_and_move(start: np.ndarray, by: np.ndarray, **modifiers: bool) -> Generator[None, None, np.ndarray]:
    """Presses the left button at `start`, and moves the pointer without releasing it. Returns the new position."""
    yield from mouse("MOUSEMOVE", "NOTHING", start)
    yield from mouse("LEFTMOUSE", "PRESS", start)
    for share in (0.5, 1):
        yield from mouse("MOUSEMOVE", "NOTHING", start + share * np.array(by), **modifiers)
    return start + by


def click_until(condition: Callable[[], object], from_right: int, depths: range) -> Generator[None, None, Place]:
    """Blender does not tell where it draws a button, so click along the sidebar until one answers."""
    for depth in depths:
        place = sidebar().x + sidebar().width - from_right, sidebar().y + sidebar().height - depth
        yield from press("LEFTMOUSE", place)
        if condition():
            return place
    raise AssertionError("No click had the effect.")


def depth_of(place: Place) -> int:
    return sidebar().y + sidebar().height - place[1]


def unfold(panel: Panel, depths: range) -> Generator[None, None, Place]:
    draws: list[Panel] = []
    panel.append(lambda panel, context: draws.append(panel))
    return (yield from click_until(lambda: draws, 130, depths))


def fold_restore_settings() -> Iterator[None]:
    """Brings the Push panel up to a place that no new setting shifts. For a lone character with no result."""
    yield from press("LEFTMOUSE", (sidebar().x + sidebar().width - 130, sidebar().y + sidebar().height - 169))


def screenshot(name: str) -> Iterator[None]:
    """Saves `name`.png in the folder that is the script's last argument."""
    yield from settle()
    with bpy.context.temp_override(window=window()):
        bpy.ops.screen.screenshot(filepath=str(Path(script_arguments()[-1], f"{name}.png")))


def open_panel(clip: str) -> Iterator[None]:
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
    draws: list[Panel] = []
    SUREFOOT_PT_restore.append(lambda panel, context: draws.append(panel))
    yield from click_until(lambda: draws, 10, range(200, 400, 30))


def _advance(steps: Iterator[None]) -> float | None:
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


def run(steps: Iterator[None]) -> None:
    bpy.app.timers.register(partial(_advance, steps), first_interval=0.5, persistent=True)
