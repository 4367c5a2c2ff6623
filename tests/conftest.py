"""Fixtures for every test. The sample clips are the project's own; real captures are optional."""

import sys
from pathlib import Path
from types import ModuleType

import pytest
from hypothesis import settings

from tools.environment import ROOT
from tools.packaging import ADDON, CORE, build_zip
from tools.sample_clip import as_captured, performance

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# The add-on's bpy-free modules are imported here without its __init__, which needs Blender. As in Blender, their
# `.core` is a copy apart from `surefoot.core`, so take its exceptions from `blender_addon.core.errors`.
sys.modules["blender_addon"] = ModuleType("blender_addon")
sys.modules["blender_addon"].__path__ = [str(ADDON), str(CORE.parent)]


@pytest.fixture(scope="session")
def shared() -> Path:
    """Real capture files, which may not be distributed with the project."""
    folder = ROOT.parent / "shared"
    if not (folder / "files").is_dir():
        pytest.skip("needs the real captures in ../shared")
    return folder


@pytest.fixture(scope="session")
def addon_zip(tmp_path_factory) -> Path:
    return build_zip(tmp_path_factory.mktemp("zip"))


@pytest.fixture(scope="session")
def performed():
    """Five seconds of sound motion: a walk, then a jump that is in the air in frames 101 to 113."""
    return performance(5)


@pytest.fixture(scope="session")
def captured(performed):
    return as_captured(performed, seed=0)
