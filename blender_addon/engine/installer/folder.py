"""The installed extras on disk.

The folder has two slots, and a record that names the finished one. A new install is made in the other slot, so after
any interruption the record still names one that works.
"""

import json
import os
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
    """Files are left, but none that can be used."""
    OUTDATED = auto()
    READY = auto()


@dataclass(frozen=True)
class InstallOrigin:
    """`python` is a version and a platform, which wheels must match. `digest` stands for the locked versions."""

    python: str
    digest: str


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

    @property
    def scratch(self) -> Path:
        return self.path / "tmp"

    @property
    def compiled(self) -> Path:
        """numba's cache."""
        return self.path / "compiled"

    def read_record(self) -> InstallRecord | None:
        try:
            saved = json.loads(self.record_path.read_bytes())
            return InstallRecord(saved["slot"], InstallOrigin(**saved["origin"])) if saved["slot"] in SLOTS else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write_record(self, record: InstallRecord) -> None:
        partial = self.scratch / self.record_path.name
        partial.write_text(json.dumps(asdict(record), indent=2))
        partial.replace(self.record_path)

    def list_leftovers(self) -> list[Path]:
        record = self.read_record()
        unused = [self.path / slot for slot in SLOTS if not record or slot != record.slot]
        return [path for path in (*unused, self.downloads, self.scratch) if _exists(path)]

    def find_state(self, wanted: InstallOrigin) -> InstallState:
        record = self.read_record()
        if record is None or not _exists(self.path / record.slot):
            return InstallState.UNFINISHED if self.list_leftovers() else InstallState.MISSING
        return InstallState.READY if record.origin == wanted else InstallState.OUTDATED
