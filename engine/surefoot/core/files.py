"""Checks on the user's paths, and atomic writes."""

import os
import secrets
from pathlib import Path

from .errors import SurefootError

PARTIAL_FILES = ".surefoot-*.part"
"""What a kill may leave beside a file that was being written."""

# Unlike `Path`'s methods, these never raise for a forbidden folder or an overlong name. Opening it gives the cause.
is_file, is_dir = os.path.isfile, os.path.isdir


def write_atomically(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Make `path` hold `content`, with any missing folders, or leave it as it was."""
    partial = path.parent / PARTIAL_FILES.replace("*", secrets.token_hex(8))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.touch(mode)
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise SurefootError(f"Cannot write {path} ({error.strerror}). Choose another place.") from error
