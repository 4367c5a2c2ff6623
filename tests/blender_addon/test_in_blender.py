"""Runs each *_cases.py in a Blender of its own, with the zip installed and the real engine.

The folders mirror the add-on's. `inside/` has the harness and the helpers that the cases import by their bare names.
The scripts that click and drag run in the real interface.
"""

import sys
import tomllib
from pathlib import Path

import pytest

from surefoot.core.formats import save
from surefoot.core.version import VERSION
from tests.blocked import block_jump
from tests.clips import gliding_away
from tools.blender import can_show_interface, run_in_blender
from tools.packaging import ADDON
from tools.sample_clip import add_capture_faults, make_sample_clip

HERE = Path(__file__).parent


def test_the_addon_declares_the_engines_version():
    assert tomllib.loads((ADDON / "blender_manifest.toml").read_text())["version"] == VERSION
    assert f'"version": ({VERSION.replace(".", ", ")}),' in (ADDON / "__init__.py").read_text()


@pytest.fixture
def clip(tmp_path):
    save(add_capture_faults(make_sample_clip(2))[30:46], tmp_path / "walk.npz")
    save(make_sample_clip(5)[:75], tmp_path / "stroll.npz")
    save(gliding_away(), tmp_path / "glide.npz")
    save(block_jump(), tmp_path / "jump.npz")
    return tmp_path / "walk.npz"


@pytest.mark.parametrize("cases", sorted(HERE.rglob("*_cases.py")), ids=lambda path: path.relative_to(HERE).as_posix())
def test_cases_pass_in_blender(cases, addon_zip, clip, tmp_path):
    site_packages = Path(pytest.__file__).parents[1]
    output = run_in_blender(
        HERE / "inside" / "run.py", [addon_zip, sys.executable, site_packages, clip, cases], tmp_path
    )
    assert " passed" in output


def work_the_interface(script, arguments, folder):
    if sys.platform == "win32" or not can_show_interface():
        pytest.skip("needs the Blender program, a screen or xvfb, and POSIX signals")
    output = run_in_blender(HERE / script, [*arguments, folder], folder, gui=True, timeout=400)
    assert "Every step passed" in output and "Traceback" not in output, output


def test_an_animator_can_work_the_real_interface(addon_zip, clip, tmp_path):
    work_the_interface("restore/click_restore.py", [addon_zip, sys.executable, clip], tmp_path)


def test_an_animator_can_mark_flaws_and_stop_the_best_quality(addon_zip, clip, tmp_path):
    work_the_interface("restore/click_flaws.py", [addon_zip, sys.executable, clip.with_name("stroll.npz")], tmp_path)


def test_an_animator_can_restore_two_characters_and_move_a_contact(addon_zip, clip, tmp_path):
    work_the_interface("restore/click_controls.py", [addon_zip, sys.executable, clip.with_name("stroll.npz")], tmp_path)


def test_an_animator_can_drag_pushes_and_bake_them(addon_zip, clip, tmp_path):
    work_the_interface("push/drag_hits.py", [addon_zip, clip.with_name("stroll.npz")], tmp_path)
