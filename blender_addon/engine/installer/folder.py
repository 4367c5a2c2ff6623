"""The installed engine on disk.

The folder has two slots for a virtual environment, and a record that names the finished one. A new engine is built in
the other slot, so after any interruption the record still names one that works.
"""

import json
import os
import sys
from dataclasses import asdict, dataclass
from enum import Enum, auto
from pathlib import Path

SLOTS = ("a", "b")
"""The slots' folder names. They are short because Windows limits a path to 260 characters."""
# `Path.exists` raises for a folder that may not be read, and the panels must still draw.
_exists = os.path.exists


class InstallState(Enum):
    MISSING = auto()
    UNFINISHED = auto()
    DAMAGED = auto()
    OTHER_PYTHON = auto()
    OUTDATED = auto()
    """The wheel, Blender's path or the folder has changed. The installed libraries can be kept."""
    READY = auto()


@dataclass(frozen=True)
class InstallOrigin:
    """What an engine is installed from, and where. `python` is a version and a platform, which wheels must match."""

    python: str
    interpreter: str
    wheel_digest: str
    folder: str


@dataclass(frozen=True)
class InstallRecord:
    slot: str
    origin: InstallOrigin


@dataclass(frozen=True)
class EngineFolder:
    path: Path

    @property
    def record_path(self) -> Path:
        return self.path / "installed.json"

    @property
    def downloads(self) -> Path:
        return self.path / "downloads"

    def get_python(self, slot: str) -> Path:
        return self.path / slot / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    def count_packages(self, slot: str) -> int:
        libraries = "Lib" if sys.platform == "win32" else "lib/*"
        return len(list((self.path / slot).glob(f"{libraries}/site-packages/*.dist-info")))

    def read_record(self) -> InstallRecord | None:
        try:
            saved = json.loads(self.record_path.read_bytes())
            return InstallRecord(saved["slot"], InstallOrigin(**saved["origin"])) if saved["slot"] in SLOTS else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write_record(self, record: InstallRecord) -> None:
        partial = self.downloads / self.record_path.name
        partial.write_text(json.dumps(asdict(record), indent=2))
        partial.replace(self.record_path)

    def list_leftovers(self) -> list[Path]:
        record = self.read_record()
        unused = [self.path / slot for slot in SLOTS if not record or slot != record.slot]
        return [path for path in (*unused, self.downloads) if _exists(path)]

    def find_state(self, wanted: InstallOrigin) -> InstallState:
        record = self.read_record()
        if record is None:
            return InstallState.UNFINISHED if self.list_leftovers() else InstallState.MISSING
        if record.origin.python != wanted.python:
            return InstallState.OTHER_PYTHON
        if not _exists(self.path / record.slot / "pyvenv.cfg"):
            return InstallState.DAMAGED
        if record.origin != wanted:
            return InstallState.OUTDATED
        return InstallState.READY if _exists(self.get_python(record.slot)) else InstallState.DAMAGED
