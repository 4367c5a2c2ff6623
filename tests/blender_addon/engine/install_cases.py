"""A newcomer's Blender: what works with no engine, the wrong zip, and Install Engine from a script."""

import json
import os
from dataclasses import asdict
from pathlib import Path

import bpy
import pytest

import blender_addon
from blender_addon.core.formats import read_capture
from blender_addon.core.motion.metrics import measure
from blender_addon.core.system import name_platform
from blender_addon.engine.local import describe_engine, get_bundle, get_engine_folder
from blender_addon.preferences import get_preferences
from tests.stand_in_engine import write_bundle, write_wheel
from tools.pip_zip import pack_pip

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


@pytest.fixture
def root():
    yield Path(blender_addon.__file__).parent
    get_bundle.cache_clear()


@pytest.mark.parametrize(("platform", "python"), [("windows-x64", "3.9"), (name_platform(), "3.9")])
def test_a_zip_for_another_blender_names_the_right_one(platform, python, root, character):
    write_bundle(root, platform, python)
    get_bundle.cache_clear()
    with pytest.raises(RuntimeError, match=rf"Python 3.9. This Blender needs surefoot-.*-{name_platform()}-py3.1"):
        ops.restore()


def list_installed():
    return sorted(
        path.name for folder in describe_engine(bpy.context).paths[:-1] for path in Path(folder).glob("*-info")
    )


def test_the_extras_are_installed_updated_and_removed(root, monkeypatch, tmp_path):
    for name in ("PYTHONHOME", "PYTHONPATH", "PIP_TARGET"):
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    settings = {"USER": "1", "NO_INDEX": "1", "CONFIG_FILE": os.devnull, "FIND_LINKS": str(tmp_path / "index")}
    for name, value in settings.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    for version in ("1.0", "2.0"):
        write_wheel(tmp_path / "index", "library", version)
    pack_pip(root / "engine")
    write_bundle(root, name_platform())
    get_bundle.cache_clear()
    if bpy.app.version >= (4, 2):
        with pytest.raises(RuntimeError, match="Allow Online Access"):
            ops.install_engine()
    allow_online_access(True)
    assert ops.install_engine() == {"FINISHED"}
    assert list_installed() == ["library-1.0.dist-info", "surefoot-1.0.dist-info"]

    (root / "engine" / "constraints.txt").write_text("library==2.0")
    get_bundle.cache_clear()
    assert list_installed() == ["surefoot-1.0.dist-info"]
    assert ops.install_engine() == {"FINISHED"} and "library-2.0.dist-info" in list_installed()

    folder = get_engine_folder(bpy.context).path
    (folder / "the user's own.txt").touch()
    assert ops.remove_engine() == {"FINISHED"}
    assert {path.name for path in folder.iterdir()} == {"compiled", "lock", "the user's own.txt"}
    assert not (tmp_path / "elsewhere").exists()
