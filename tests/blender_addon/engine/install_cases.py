"""A newcomer's Blender: what works with no engine, and Install Engine from a script."""

import json
import subprocess
from dataclasses import asdict
from pathlib import Path

import bpy
import pytest

import blender_addon
from blender_addon.core.formats import read_capture
from blender_addon.core.motion.metrics import measure
from blender_addon.core.version import VERSION
from blender_addon.engine.installer.local_engine import find_engine_python, find_obstacle, get_engine_folder
from blender_addon.preferences import get_preferences
from tests.stand_in_engine import write_wheel

ops = bpy.ops.surefoot


@pytest.fixture(autouse=True)
def no_engine(tmp_path):
    get_preferences(bpy.context).engine_python = ""
    get_preferences(bpy.context).engine_folder = str(tmp_path / "Zoë's 動き tools")


def test_the_figures_need_no_engine(walker, stroll_path, scene):
    scene.surefoot.floor_height = 0.03
    assert ops.measure() == {"FINISHED"}
    figures = json.loads(bpy.context.window_manager.surefoot_measured)["figures"]
    expected = asdict(measure(read_capture(stroll_path).motion, 0.03))
    assert figures["penetration_mm"] > 10 and figures == pytest.approx(expected, rel=0.02, abs=0.05)


def allow_online_access(allowed):
    if bpy.app.version >= (4, 2):
        bpy.context.preferences.system.use_online_access = allowed


def installed_mark():
    code = "from surefoot.warm_up import MARK; print(MARK)"
    return subprocess.check_output([find_engine_python(bpy.context), "-I", "-c", code], text=True).strip()


@pytest.mark.skipif(bool(find_obstacle()), reason="needs a Blender with Python 3.11")
def test_the_engine_is_installed_updated_and_removed(character, monkeypatch, tmp_path):
    carried = Path(blender_addon.__file__).with_name("engine")
    for name in ("PYTHONHOME", "PYTHONPATH", "PIP_TARGET"):
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    monkeypatch.setenv("PIP_USER", "1")
    write_wheel(carried, VERSION, "MARK = 'first'")
    with pytest.raises(RuntimeError, match="Click Install Engine"):
        ops.restore()
    if bpy.app.version >= (4, 2):
        with pytest.raises(RuntimeError, match="Allow Online Access"):
            ops.install_engine()

    allow_online_access(True)
    assert ops.install_engine() == {"FINISHED"} and installed_mark() == "first"

    write_wheel(carried, VERSION, "raise ImportError('a broken library')")
    with pytest.raises(RuntimeError, match="a broken library"):
        ops.repair_engine()
    with pytest.raises(RuntimeError, match="Click Update Engine"):
        ops.restore()

    allow_online_access(False)
    write_wheel(carried, VERSION, "MARK = 'second'")
    assert ops.install_engine() == {"FINISHED"} and installed_mark() == "second"

    folder = get_engine_folder(bpy.context).path
    (folder / "the user's own.txt").touch()
    assert ops.remove_engine() == {"FINISHED"}
    assert {path.name for path in folder.iterdir()} == {"lock", "the user's own.txt"}
    assert not (tmp_path / "elsewhere").exists()
