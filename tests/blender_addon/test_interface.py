"""Runs the scripts that click and drag in Blender's real interface."""

import sys
from pathlib import Path

import pytest

from tools.blender import can_show_interface, run_in_blender

HERE = Path(__file__).parent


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
