"""Limits on files that are parsed whole. The parsed objects take many times the memory of their text."""

import json
from pathlib import Path

from ...errors import SurefootError
from .archive import make_file_size_error

MOST_TEXT_BYTES = 2**29
_MOST_JSON_VALUES = 5_000_000
_CHUNK_BYTES = 2**20


def read_limited(path: Path, most_bytes: int, advice: str) -> bytes:
    """Read a file of at most `most_bytes`. It is read in chunks, because a pipe has no size until its end."""
    content = bytearray()
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > most_bytes
            while not too_large and (chunk := file.read(_CHUNK_BYTES)):
                content += chunk
                too_large = len(content) > most_bytes
    except OSError as error:
        raise SurefootError(f"Cannot read {path.name} ({error.strerror}). Check its path.") from error
    if too_large:
        raise make_file_size_error(most_bytes, advice)
    return bytes(content)


def decode(content: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    return content.decode(json.detect_encoding(content), "replace")


def check_json_size(content: bytes, advice: str) -> bytes:
    """Return `content`, unless its commas and brackets show that it holds too many values to parse."""
    if sum(map(content.count, (b",", b"[", b"{"))) > _MOST_JSON_VALUES:
        raise SurefootError(f"It holds over {_MOST_JSON_VALUES} values. {advice}")
    return content
