"""Installs the engine's extras in the real interface, and then restores. Arguments: ZIP CLIP FOLDER.

Leaves figures.json and a screenshot of each state in FOLDER.
"""

import json
import sys
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[3]))

from tools.in_blender.install import install_addon, script_arguments

zip_path, clip, folder = script_arguments()
install_addon(zip_path)

from blender_addon import compat  # noqa: E402
from blender_addon.engine.installer import running  # noqa: E402
from blender_addon.engine.installer.folder import InstallState  # noqa: E402
from blender_addon.engine.local import get_engine_folder, get_install_state  # noqa: E402
from blender_addon.preferences import get_preferences  # noqa: E402
from tools.in_blender.driving import in_view, open_panel, run, screenshot, until, view, window  # noqa: E402

for alias in [name for name in sys.modules if name.startswith("blender_addon")]:
    del sys.modules[alias]  # the preferences would fill with a warning about each

progress, figures, turns = running.progress, {}, []
LONGEST_SECONDS = 3000


def timed(function):
    def timing():
        start = time.thread_time()
        try:
            return function()
        finally:
            turns.append(time.thread_time() - start)

    return timing


def invoke(operator):
    with in_view():
        timed(lambda: operator("INVOKE_DEFAULT"))()


def show_preferences_beside_the_view():
    area = view()
    with in_view():
        bpy.ops.screen.area_split(direction="VERTICAL", factor=0.49)  # the larger part keeps the open tab
    yield from until(lambda: area.width < window().width * 0.6)
    left = min((area for area in window().screen.areas if area.type == "VIEW_3D"), key=lambda area: area.x)
    left.type = "PREFERENCES"
    bpy.context.preferences.active_section = "ADDONS"
    bpy.context.window_manager.addon_search = "Surefoot"
    with bpy.context.temp_override(window=window(), area=left):
        bpy.ops.preferences.addon_expand(module=compat.__package__)


def shown(name):
    for area in window().screen.areas:
        area.tag_redraw()
    yield from screenshot(name)


def worked():
    yield from until(lambda: not progress.worker, LONGEST_SECONDS)
    assert not progress.failure, f"{progress.failure}\n{running.get_log_path().read_text()}"


def start_and_cancel():
    invoke(bpy.ops.surefoot.install_engine)
    yield from until(lambda: progress.status.stage.startswith("Getting") or not progress.worker, LONGEST_SECONDS)
    yield from shown("2_downloading")
    start = time.monotonic()
    invoke(bpy.ops.surefoot.cancel_install)
    yield from worked()
    figures["cancel_s"] = time.monotonic() - start
    assert get_install_state(bpy.context) is InstallState.MISSING


def install():
    start = time.monotonic()
    invoke(bpy.ops.surefoot.install_engine)
    yield from until(lambda: progress.status.done > 0.6 or not progress.worker, LONGEST_SECONDS)
    yield from shown("3_installing")
    yield from worked()
    figures["install_s"] = time.monotonic() - start
    files = [path for path in get_engine_folder(bpy.context).path.rglob("*") if path.is_file()]
    figures["gigabytes"] = sum(path.lstat().st_size for path in files) / 1e9
    figures["packages"] = sorted(path.parent.name for path in files if path.name == "METADATA")


def restore():
    with in_view():
        bpy.ops.surefoot.restore()
    figures["report"] = json.loads(bpy.context.object.animation_data.action.surefoot.report)
    yield from shown("4_installed")


def everything():
    running._poll_worker = timed(running._poll_worker)
    if sys.platform == "win32":  # where the usual place is outside the profile
        get_preferences(bpy.context).engine_folder = folder
    yield from open_panel(clip)
    yield from show_preferences_beside_the_view()
    yield from shown("1_missing")
    if not compat.may_go_online():
        bpy.context.preferences.system.use_online_access = True
    for step in (start_and_cancel, install, restore):
        yield from step()
    invoke(bpy.ops.surefoot.remove_engine)
    yield from worked()
    assert get_install_state(bpy.context) is InstallState.MISSING
    Path(folder, "figures.json").write_text(json.dumps(figures | {"longest_turn_ms": 1000 * max(turns)}))


run(everything())
