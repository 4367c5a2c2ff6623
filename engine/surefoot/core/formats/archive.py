"""Opens files, and the zips that most formats are, without trusting them."""

import io
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..errors import SurefootError

ZIP_START = b"PK"
MOST_UNPACKED_BYTES = 2**30
"""Counted over the members that are read; an hour of SMPL-X at 60 fps is a quarter of this."""


@contextmanager
def parsing(what: str = "a capture that Surefoot reads") -> Iterator[None]:
    """On damaged bytes, zipfile, pickle, the decompressors and numpy raise a dozen unrelated types."""
    try:
        yield
    except SurefootError:
        raise
    except Exception as error:
        raise SurefootError(f"It is cut short or damaged, or is not {what}. Copy or export it again.") from error


def too_large() -> SurefootError:
    return SurefootError(f"It unpacks to over {MOST_UNPACKED_BYTES >> 20} MB. Cut the clip into parts.")


class Archive(Mapping[str, np.ndarray]):
    """As a mapping it holds the npz arrays, each read on demand, so that masks and meshes cost nothing."""

    def __init__(self, file: IO[bytes], path: Path | None = None) -> None:
        self.path = path
        with parsing():
            self._zip = zipfile.ZipFile(file)
        self.members = self._zip.namelist()
        self._unpacked, self._counted = 0, set[str]()

    def read(self, member: str) -> bytes:
        with parsing():
            size = self._zip.getinfo(member).file_size
            self._unpacked += 0 if member in self._counted else size
            self._counted.add(member)
            if self._unpacked > MOST_UNPACKED_BYTES:
                raise too_large()
            with self._zip.open(member) as stream:
                return stream.read(size)

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in self:
            raise KeyError(key)
        content = self.read(f"{key}.npy")
        if b"'|O'" in content.partition(b"\n")[0]:
            raise SurefootError(f"Its '{key}' is a pickle, which could run code. Save it as an array of numbers.")
        with parsing():
            return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)

    def shape(self, key: str) -> tuple[int, ...]:
        with parsing(), self._zip.open(f"{key}.npy") as stream:
            return read_npy_header(stream)[0]

    def rows(self, key: str) -> Iterator[np.ndarray]:
        """An array's rows, of which only one is in memory at a time, however many there are."""
        with parsing(), self._zip.open(f"{key}.npy") as stream:
            shape, by_column, dtype = read_npy_header(stream)
            size = math.prod(shape[1:]) * dtype.itemsize
            if dtype.kind not in "bfiu":
                raise SurefootError(f"Its '{key}' does not hold numbers.")
            if by_column or size > MOST_UNPACKED_BYTES:
                yield from self[key]
                return
            for _ in range(shape[0]):
                yield np.frombuffer(stream.read(size), dtype).reshape(shape[1:])

    def __contains__(self, key: object) -> bool:
        return f"{key}.npy" in self.members

    def __iter__(self) -> Iterator[str]:
        return (member.removesuffix(".npy") for member in self.members if member.endswith(".npy"))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def open_file(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise SurefootError(f"Cannot open it ({error.strerror}). Give the path of a file.") from error


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with open_file(path) as file:
        yield Archive(file, path)


def read_npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, whether columns are stored whole, and the type."""
    if np.lib.format.read_magic(stream) == (1, 0):
        return np.lib.format.read_array_header_1_0(stream)
    return np.lib.format.read_array_header_2_0(stream)


def npz_bytes(arrays: Mapping[str, Any]) -> bytes:
    """Compressed only with masks, which shrink a hundredfold; poses hardly do."""
    buffer = io.BytesIO()
    (np.savez_compressed if "masks" in arrays else np.savez)(buffer, **arrays)
    return buffer.getvalue()
