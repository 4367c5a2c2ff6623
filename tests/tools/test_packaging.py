import io
import runpy
import zipfile

from tools.environment import ROOT


def test_the_zip_is_one_package_with_core_and_no_litter(addon_zip):
    names = zipfile.ZipFile(addon_zip).namelist()
    assert len(set(names)) == len(names)
    assert {"surefoot/__init__.py", "surefoot/LICENSE", "surefoot/core/formats/gvhmr.py"} <= set(names)
    assert [name for name in names if not name.startswith("surefoot/") or "__pycache__" in name] == []


def test_the_zip_carries_the_engine_with_its_models(addon_zip):
    addon = zipfile.ZipFile(addon_zip)
    (wheel,) = (name for name in addon.namelist() if name.endswith(".whl"))
    names = set(zipfile.ZipFile(io.BytesIO(addon.read(wheel))).namelist())
    assert {"surefoot/pipeline.py", *(f"surefoot/models/{path.name}" for path in (ROOT / "models").iterdir())} <= names


def test_the_add_on_finds_its_own_models_without_the_engine(addon_zip, tmp_path):
    zipfile.ZipFile(addon_zip).extractall(tmp_path)
    load_weights = runpy.run_path(str(tmp_path / "surefoot" / "core" / "weights.py"))["load_weights"]
    assert all(load_weights(name) for name in ("prior", "range_of_motion", "get_up"))
    assert not (tmp_path / "surefoot" / "models" / "contacts.npz").exists()
