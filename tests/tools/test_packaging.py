import io
import json
import runpy
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

from surefoot.core.formats import save
from surefoot.core.system import name_platform
from tools.blender_setup import ensure_blender
from tools.environment import ROOT, pip, python_in
from tools.packaging import ADDON, build_wheel
from tools.sample_clip import add_capture_faults, make_sample_clip
from tools.wheels import TARGETS, read_pins


def test_the_zip_is_one_package_with_core_and_no_litter(addon_zip):
    names = zipfile.ZipFile(addon_zip).namelist()
    assert len(set(names)) == len(names)
    assert {"surefoot/__init__.py", "surefoot/LICENSE", "surefoot/core/formats/gvhmr.py"} <= set(names)
    assert [name for name in names if not name.startswith("surefoot/") or "__pycache__" in name] == []


def test_the_zip_carries_the_engine_with_its_models_and_lists_every_wheel(whole_zip):
    addon = zipfile.ZipFile(whole_zip)
    manifest = tomllib.loads(addon.read("surefoot/blender_manifest.toml").decode())
    wheels = [f"surefoot/{name.removeprefix('./')}" for name in manifest["wheels"]]
    assert sorted(wheels) == sorted(name for name in addon.namelist() if name.endswith(".whl"))
    assert manifest["platforms"] == [name_platform()] and whole_zip.stat().st_size < 200e6
    names = set(zipfile.ZipFile(io.BytesIO(addon.read(wheels[-1]))).namelist())
    assert {f"surefoot/models/{path.name}" for path in (ROOT / "models").iterdir()} <= names


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)
def test_the_lock_meets_the_projects_requirements(target):
    """If not, run `python -m tools.wheels`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    libraries, extras = (dict(pin.split("==") for pin in pins) for pins in read_pins(target))
    assert not {"numpy", "torch"} & libraries.keys()
    optional = project["optional-dependencies"]["ppo"] + project["optional-dependencies"]["video"]
    for lines, locked in (
        (project["dependencies"], libraries | {"numpy": extras["numpy"]}),
        (optional, libraries | extras),
    ):
        for requirement in map(Requirement, lines):
            assert requirement.name == "surefoot" or locked[requirement.name] in requirement.specifier


def test_the_add_on_finds_its_own_models_without_the_engine(addon_zip, tmp_path):
    zipfile.ZipFile(addon_zip).extractall(tmp_path)
    load_weights = runpy.run_path(str(tmp_path / "surefoot" / "core" / "nn.py"))["load_weights"]
    assert all(load_weights(name) for name in ("prior", "range_of_motion", "get_up", "gait"))
    assert not (tmp_path / "surefoot" / "models" / "contacts.npz").exists()


def test_the_wheel_repairs_a_file_away_from_the_checkout(tmp_path):
    """Only the libraries are borrowed from this environment. The whole zip's test runs the same wheel's physics."""
    venv.create(tmp_path / "environment", symlinks=sys.platform != "win32")
    python = python_in(tmp_path / "environment")
    install = ["install", "--no-deps", "--no-index", "--no-compile", build_wheel(tmp_path)]
    pip(Path(sys.executable), "--python", python, *install)
    (package,) = (tmp_path / "environment").glob("[Ll]ib/**/site-packages/surefoot")
    package.with_name("libraries.pth").write_text(sysconfig.get_path("purelib"))  # whose own .pth files are not read

    save(replace(add_capture_faults(make_sample_clip(2)), missing=np.arange(60) // 6 == 5), tmp_path / "walk.npz")
    restore = ["restore", "walk.npz", "-o", "restored.npz", "--report", "report.json", "--no-physics"]
    subprocess.run([python.with_name("surefoot"), *restore], cwd=tmp_path, check=True)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["flaws"] and (tmp_path / "restored.npz").exists()


def test_blender_accepts_the_zip_as_an_extension(whole_zip):
    blender = ensure_blender()
    run = partial(subprocess.run, capture_output=True, text=True, env=blender.environment())
    if not blender.has_interface or "--command" not in run([blender.program, "--help"]).stdout:
        pytest.skip("needs the program of Blender 4.2 or newer")
    result = run([blender.program, "--factory-startup", "--command", "extension", "validate", whole_zip])
    assert result.returncode == 0 and "Success" in result.stdout, result.stdout


def test_the_manifest_keeps_to_blenders_limits():
    """What the validator refuses first, for the versions of Blender that have none."""
    manifest = tomllib.loads((ADDON / "blender_manifest.toml").read_text())
    for text in (manifest["tagline"], *manifest["permissions"].values()):
        assert len(text) <= 64 and text[-1].isalnum()
