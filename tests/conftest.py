"""Fixtures for every test. The sample clips are the project's own; real captures are optional."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tools.addon_modules import expose_addon_modules
from tools.blender_setup import ensure_blender
from tools.environment import ROOT
from tools.packaging import build_zip, find_target
from tools.sample_clip import add_capture_faults, make_sample_clip

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

expose_addon_modules()
os.environ.setdefault("OMP_NUM_THREADS", "1")  # pytest's workers inherit it, and have a core each
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared() -> Path:
    """Real capture files, which may not be distributed with the project."""
    folder = ROOT.parent / "shared"
    if not (folder / "files").is_dir():
        pytest.skip("needs the real captures in ../shared")
    return folder


@pytest.fixture(scope="session")
def addon_zip(tmp_path_factory) -> Path:
    """It carries no engine, so it installs at once. Name this Python as the Engine Python."""
    return build_zip(tmp_path_factory.mktemp("zip"))


@pytest.fixture(scope="session")
def whole_zip(tmp_path_factory) -> Path:
    """As users get it, for the Blender that the tests run."""
    return build_zip(tmp_path_factory.mktemp("whole zip"), find_target(ensure_blender().python_version))


@pytest.fixture(scope="session")
def performed():
    """Five seconds of sound motion: a walk, then a jump that is in the air in frames 101 to 113."""
    return make_sample_clip(5)


@pytest.fixture(scope="session")
def captured(performed):
    return add_capture_faults(performed, seed=0)


@pytest.fixture
def run(tmp_path):
    """Runs the `surefoot` command in `tmp_path`. Keywords are environment variables."""

    def run(*arguments, **environment):
        command = [sys.executable, "-m", "surefoot", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, encoding="utf-8"
        )

    return run
