from pathlib import Path

import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.files import write_atomically


def test_makes_missing_folders(tmp_path):
    write_atomically(tmp_path / "a" / "b" / "clip.npz", b"new")
    assert [path.read_bytes() for path in (tmp_path / "a" / "b").iterdir()] == [b"new"]


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    path = tmp_path / "clip.npz"
    path.write_bytes(b"old")

    def fill_the_disk(self, content):
        self.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(SurefootError, match="No space left"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
