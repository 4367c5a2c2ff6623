"""The wheels that the zip carries: whether they suit this Blender, and where they are unpacked."""

import hashlib
import json
import shutil
import sys
import sysconfig
import tempfile
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..core.errors import SurefootError
from ..core.system import name_platform
from ..core.version import VERSION

_PLATFORM_NAMES = {
    "windows-x64": "Windows",
    "macos-arm64": "Macs with Apple silicon",
    "linux-x64": "Linux on x64",
    "linux-arm64": "Linux on ARM",
}


@dataclass(frozen=True)
class Bundle:
    """`wheels` are paths from `root`, the add-on's folder, with the engine's last. `extras` are pip's requirements."""

    root: Path
    platform: str
    python: str
    wheels: list[str]
    extras: list[str]

    @classmethod
    def read(cls, root: Path) -> "Bundle | None":
        path = root / "engine" / "bundle.json"
        return cls(root, **json.loads(path.read_bytes())) if path.is_file() else None

    @property
    def constraints(self) -> Path:
        return self.root / "engine" / "constraints.txt"

    @cached_property
    def extras_digest(self) -> str:
        return hashlib.sha256(self.constraints.read_bytes() + repr(self.extras).encode()).hexdigest()[:16]

    def find_mismatch(self) -> str:
        """Why this Blender cannot run these wheels, or "" if it can."""
        platform, python = name_platform(), sysconfig.get_python_version()
        if (platform, python) == (self.platform, self.python):
            return ""
        if platform not in _PLATFORM_NAMES:
            return f"MuJoCo has no build for this computer ({platform}), so Surefoot's engine cannot run on it."
        return (
            f"This zip of Surefoot is for {_PLATFORM_NAMES[self.platform]} and Python {self.python}. "
            f"This Blender needs surefoot-{VERSION}-{platform}-py{python}.zip. Install that."
        )

    def find_installed(self) -> Path | None:
        """The folder where Blender has installed exactly these wheels.

        None before 4.2, and where another extension has brought another version of one, since they share a folder.
        """
        return next((folder for folder in map(Path, sys.path) if self._is_in(folder)), None)

    def ensure_unpacked(self, parent: Path) -> Path:
        """The wheels in a folder of `parent`. It appears whole or not at all, and then older ones are deleted."""
        folder = parent / hashlib.sha256(repr(self.wheels).encode() + self._engine_record).hexdigest()[:8]
        if self._is_in(folder):
            return folder
        try:
            parent.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as scratch:
                for name in self.wheels:
                    with zipfile.ZipFile(self.root / name) as wheel:
                        wheel.extractall(Path(scratch, "all"))
                Path(scratch, "all").rename(folder)
        except (OSError, zipfile.BadZipFile) as error:
            if not self._is_in(folder):  # or else another Blender was quicker
                cause = getattr(error, "strerror", None) or error
                raise SurefootError(
                    f"Cannot unpack the engine into {parent} ({cause}). Make room, or install the zip again."
                ) from error
        for older in set(parent.iterdir()) - {folder}:
            shutil.rmtree(older, ignore_errors=True)
        return folder

    def locate_engine_record(self, folder: Path) -> Path:
        return folder / _name_record(self.wheels[-1])

    @cached_property
    def _engine_record(self) -> bytes:
        """The hashes of the engine's files, which tell two builds of one version apart."""
        try:
            with zipfile.ZipFile(self.root / self.wheels[-1]) as wheel:
                return wheel.read(_name_record(self.wheels[-1]))
        except (OSError, zipfile.BadZipFile) as error:
            raise SurefootError("Some of Surefoot's files are gone. Install its zip again.") from error

    def _is_in(self, folder: Path) -> bool:
        try:
            # A wheel's file name and its own folder can differ in their capitals.
            present = {path.name.lower() for path in folder.iterdir()}
            is_whole = all(_name_record(wheel).partition("/")[0].lower() in present for wheel in self.wheels)
            return is_whole and self.locate_engine_record(folder).read_bytes() == self._engine_record
        except OSError:
            return False


def _name_record(wheel: str) -> str:
    name, version, *_ = Path(wheel).name.split("-")
    return f"{name}-{version}.dist-info/RECORD"
