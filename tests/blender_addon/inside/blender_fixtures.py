"""Fixtures of the cases that run inside Blender."""

import os
from pathlib import Path

import bpy
import pytest

from blender_addon.core.formats import read_capture
from tools.in_blender.install import empty_scene


@pytest.fixture(autouse=True)
def scene():
    empty_scene()
    bpy.context.scene.render.fps = 30
    return bpy.context.scene


@pytest.fixture(scope="session")
def clip_path():
    return os.environ["SUREFOOT_TEST_CLIP"]


@pytest.fixture(scope="session")
def walk(clip_path):
    """Half a second of a flawed walk."""
    return read_capture(clip_path).motion


@pytest.fixture
def character(clip_path):
    bpy.ops.surefoot.import_motion(filepath=clip_path)
    return bpy.context.view_layer.objects.active


@pytest.fixture(scope="session")
def stroll_path(clip_path):
    """Two and a half seconds of a sound walk."""
    return str(Path(clip_path).with_name("stroll.npz"))


@pytest.fixture
def walker(stroll_path):
    bpy.ops.surefoot.import_motion(filepath=stroll_path)
    return bpy.context.view_layer.objects.active


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[4] / "shared"
    if not (folder / "files").is_dir():
        pytest.skip("needs the real captures in ../shared")
    return folder
