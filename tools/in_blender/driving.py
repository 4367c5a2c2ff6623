"""Drives Blender's real interface with simulated events.

Each action is a generator: Blender handles events and draws between its yields.
"""

import time
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.types import Area, Context, Panel, Region, Window
from bpy_extras.view3d_utils import location_3d_to_region_2d

from blender_addon.main_panel import SUREFOOT_PT_restore
from blender_addon.ui.sidebar import SidebarPanel
from tools.in_blender.install import script_arguments

Place = tuple[int, int]
"""In the window's pixels."""
_SEARCH_STEP = 14
"""In pixels. A button is 20 high."""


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


def _list_places(from_right: int, depths: range) -> list[Place]:
    return [(sidebar().x + sidebar().width - from_right, sidebar().y + sidebar().height - depth) for depth in depths]


def _read_button() -> str:
    """The Python command or the data path of the sidebar's button under the pointer, if there is one."""
    with bpy.context.temp_override(window=window(), area=view(), region=sidebar()):
        for copy in (bpy.ops.ui.copy_python_command_button, bpy.ops.ui.copy_data_path_button):
            if copy.poll():
                copy()
                return bpy.context.window_manager.clipboard
    return ""


def find_button(name: str, from_right: int = 150) -> Generator[None, None, Place]:
    """Of the first button with `name` in its command or data path.

    Blender does not tell where it draws a button, so move the pointer down the sidebar and ask what is under it.
    """
    seen = []
    for place in _list_places(from_right, range(_SEARCH_STEP, sidebar().height, _SEARCH_STEP)):
        yield from mouse("MOUSEMOVE", "NOTHING", np.array(place))
        seen.append(_read_button())
        if name in seen[-1]:
            return place
    raise AssertionError(f"No button is {name}, among {seen}.")


def click_button(name: str, from_right: int = 150) -> Generator[None, None, Place]:
    place = yield from find_button(name, from_right)
    yield from press("LEFTMOUSE", place)
    return place


def _would_show(panel: Panel, context: Context) -> bool:
    parent = getattr(panel, "bl_parent_id", "")
    if parent and not _would_show(getattr(bpy.types, parent), context):
        return False
    return not hasattr(panel, "poll") or panel.poll(context)


class _PanelCopy(SidebarPanel):
    bl_options: ClassVar = {"HIDE_HEADER"}
    original: Panel

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _would_show(cls.original, context)


@contextmanager
def shown_on_top(*panels: Panel) -> Iterator[None]:
    """No script can unfold or move a panel, so copies without headers stand in, which Blender draws open and first."""
    copies = []
    for panel in panels:
        assert panel.is_registered
        parts = {"bl_label": panel.bl_label, "draw": panel.draw, "original": panel}
        copies.append(type(panel.__name__.replace("SUREFOOT", "TEST"), (_PanelCopy, Panel), parts))
        bpy.utils.register_class(copies[-1])
    sidebar().tag_redraw()
    yield
    for copy in copies:
        bpy.utils.unregister_class(copy)
    sidebar().tag_redraw()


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
    system = bpy.context.preferences.system
    system.viewport_aa, system.use_overlay_smooth_wire, system.use_region_overlap = "OFF", False, False
    bpy.context.preferences.view.show_tooltips = False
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
    for tab in _list_places(10, range(200, 400, 30)):
        yield from press("LEFTMOUSE", tab)
        if draws:
            return
    raise AssertionError("The sidebar has no Surefoot tab.")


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
