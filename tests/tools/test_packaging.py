import io
import json
import runpy
import subprocess
import sys
import sysconfig
import venv
import zipfile
from functools import partial
from pathlib import Path

import pytest
import tomllib

from surefoot.core.formats import save
from tools.blender_setup import ensure_blender
from tools.environment import ROOT, pip, python_in
from tools.packaging import ADDON
from tools.sample_clip import add_capture_faults, make_sample_clip


def test_the_zip_is_one_package_with_core_and_no_litter(addon_zip):
    names = zipfile.ZipFile(addon_zip).namelist()
    assert len(set(names)) == len(names)
    assert {"surefoot/__init__.py", "surefoot/LICENSE", "surefoot/core/formats/gvhmr.py"} <= set(names)
    assert [name for name in names if not name.startswith("surefoot/") or "__pycache__" in name] == []


def test_the_zip_carries_the_engine_with_its_models(addon_zip):
    addon = zipfile.ZipFile(addon_zip)
    (wheel,) = (name for name in addon.namelist() if name.endswith(".whl"))
    names = set(zipfile.ZipFile(io.BytesIO(addon.read(wheel))).namelist())
    assert {
        "surefoot/restore/pipeline.py",
        *(f"surefoot/models/{path.name}" for path in (ROOT / "models").iterdir()),
    } <= names


def test_the_add_on_finds_its_own_models_without_the_engine(addon_zip, tmp_path):
    zipfile.ZipFile(addon_zip).extractall(tmp_path)
    load_weights = runpy.run_path(str(tmp_path / "surefoot" / "core" / "nn.py"))["load_weights"]
    assert all(load_weights(name) for name in ("prior", "range_of_motion", "get_up", "gait"))
    assert not (tmp_path / "surefoot" / "models" / "contacts.npz").exists()


def test_the_wheel_restores_a_file_away_from_the_checkout(addon_zip, tmp_path):
    """Only the libraries are borrowed from this environment."""
    addon = zipfile.ZipFile(addon_zip)
    (wheel,) = (name for name in addon.namelist() if name.endswith(".whl"))
    venv.create(tmp_path / "environment", symlinks=sys.platform != "win32")
    python = python_in(tmp_path / "environment")
    install = ["install", "--no-deps", "--no-index", "--no-compile", addon.extract(wheel, tmp_path)]
    pip(Path(sys.executable), "--python", python, *install)
    (package,) = (tmp_path / "environment").glob("[Ll]ib/**/site-packages/surefoot")
    package.with_name("libraries.pth").write_text(sysconfig.get_path("purelib"))  # whose own .pth files are not read

    save(add_capture_faults(make_sample_clip(2))[30:46], tmp_path / "walk.npz")
    restore = ["restore", "walk.npz", "-o", "restored.npz", "--report", "report.json"]
    subprocess.run([python.with_name("surefoot"), *restore], cwd=tmp_path, check=True)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["simulated_share"] > 0 and report["after"]["skate_mm"] < report["before"]["skate_mm"]


def test_blender_accepts_the_zip_as_an_extension(addon_zip):
    blender = ensure_blender()
    run = partial(subprocess.run, capture_output=True, text=True, env=blender.environment())
    if not blender.has_interface or "--command" not in run([blender.program, "--help"]).stdout:
        pytest.skip("needs the program of Blender 4.2 or newer")
    result = run([blender.program, "--factory-startup", "--command", "extension", "validate", addon_zip])
    assert result.returncode == 0 and "Success" in result.stdout, result.stdout


def test_the_manifest_keeps_to_blenders_limits():
    """What the validator refuses first, for the versions of Blender that have none."""
    manifest = tomllib.loads((ADDON / "blender_manifest.toml").read_text())
    for text in (manifest["tagline"], *manifest["permissions"].values()):
        assert len(text) <= 64 and text[-1].isalnum()
