"""The engine's token, in a file that only its owner can read."""

import re
from pathlib import Path

from .errors import SurefootError
from .files import write_whole


def read_token(path: Path) -> str:
    """Empty if there is none."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SurefootError(f"Cannot read the token in {path} ({error.strerror}). Delete that file.") from error


def write_token(path: Path, token: str) -> None:
    write_whole(path, f"{token}\n".encode(), mode=0o600)


def is_token(text: str) -> bool:
    """Whether it can stand in an HTTP header."""
    return bool(re.fullmatch(r"[!-~]{1,512}", text))
