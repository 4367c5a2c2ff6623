"""Runs pytest inside Blender. Arguments: ZIP ENGINE_PYTHON SITE_PACKAGES CLIP CASES [PYTEST_ARGUMENT...]."""

import os
import sys
from pathlib import Path

sys.path += [str(Path(__file__).parent), str(Path(__file__).parents[3])]

from tools.in_blender.install import install_addon, script_arguments

zip_path, engine_python, site_packages, clip, *arguments = script_arguments()
install_addon(zip_path, engine_python)
os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", SUREFOOT_TEST_CLIP=clip)
sys.path.append(site_packages)  # last, so that numpy stays Blender's own

import pytest  # noqa: E402

options = ["-q", "--tb=short", "--noconftest", "-p", "blender_fixtures", "-p", "no:cacheprovider"]
options += ["-o", "addopts=--import-mode=importlib"]  # without the outer run's workers
if pytest.main([*options, *arguments]):
    raise RuntimeError("Cases failed in Blender.")
