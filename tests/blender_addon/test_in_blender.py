"""Runs each *_cases.py in a Blender of its own, with the zip installed and the real engine.

The folders mirror the add-on's. `inside/` has the harness and the helpers that the cases import by their bare names.
"""

import sys
import tomllib
from pathlib import Path

import pytest

from surefoot.core.version import VERSION
from tools.blender import run_in_blender
from tools.packaging import ADDON

HERE = Path(__file__).parent


def test_the_addon_declares_the_engines_version():
    assert tomllib.loads((ADDON / "blender_manifest.toml").read_text())["version"] == VERSION
    assert f'"version": ({VERSION.replace(".", ", ")}),' in (ADDON / "__init__.py").read_text()


@pytest.mark.parametrize("cases", sorted(HERE.rglob("*_cases.py")), ids=lambda path: path.relative_to(HERE).as_posix())
def test_cases_pass_in_blender(cases, addon_zip, clip, tmp_path):
    site_packages = Path(pytest.__file__).parents[1]
    output = run_in_blender(
        HERE / "inside" / "run.py", [addon_zip, sys.executable, site_packages, clip, cases], tmp_path
    )
    assert " passed" in output
