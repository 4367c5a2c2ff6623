"""Finding and unpacking the zip's wheels."""

import zipfile

import pytest

from blender_addon.core.errors import SurefootError
from blender_addon.engine.bundle import Bundle
from tests.stand_in_engine import write_wheel


def make_bundle(root, **engine):
    wheels = write_wheel(root, "Library"), write_wheel(root, "surefoot", **engine)
    return Bundle(root, "linux-x64", "3.11", [wheel.name for wheel in wheels], [])


def test_the_wheels_are_unpacked_once_and_a_new_build_replaces_them(tmp_path):
    first = make_bundle(tmp_path).ensure_unpacked(tmp_path / "libraries")
    (first / "mark").touch()
    assert (make_bundle(tmp_path).ensure_unpacked(tmp_path / "libraries") / "mark").exists()
    second = make_bundle(tmp_path, added="").ensure_unpacked(tmp_path / "libraries")
    assert (second / "surefoot" / "added.py").exists() and not first.exists()


def test_blenders_own_install_serves_unless_another_extension_has_replaced_a_library(tmp_path, monkeypatch):
    bundle, shared = make_bundle(tmp_path), tmp_path / "site-packages"
    for wheel in bundle.wheels:
        zipfile.ZipFile(tmp_path / wheel).extractall(shared)
    monkeypatch.syspath_prepend(shared)
    assert bundle.find_installed() == shared
    (shared / "Library-1.0.dist-info").rename(shared / "Library-2.0.dist-info")
    assert bundle.find_installed() is None


def test_a_damaged_wheel_is_one_line_and_leaves_nothing(tmp_path):
    bundle = make_bundle(tmp_path)
    (tmp_path / bundle.wheels[0]).write_bytes(b"PK")
    with pytest.raises(SurefootError, match="Cannot unpack"):
        bundle.ensure_unpacked(tmp_path / "libraries")
    assert not list((tmp_path / "libraries").iterdir())
