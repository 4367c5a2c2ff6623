"""Opens files, and the zips that most formats are, without trusting them."""

import io
import math
import stat
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...errors import SurefootError

ZIP_START = b"PK"
MOST_UNPACKED_BYTES = 2**30
"""Counted over the members that are read; an hour of SMPL-X at 60 fps is a quarter of this."""
MOST_FILE_BYTES = 2**33
"""WHAM's meshes, which are passed over, take this for 55 minutes."""
CUT_THE_CLIP = "Cut the clip into parts."
_MOST_DIRECTORY_BYTES = 2**21
"""A zip's list of members: about 30,000 of them."""
_MOST_HEADER_BYTES = 10_000


@contextmanager
def refuse_damage(what: str = "a capture that Surefoot reads") -> Iterator[None]:
    """On damaged bytes, zipfile, pickle, the decompressors and numpy raise a dozen unrelated types."""
    try:
        yield
    except SurefootError:
        raise
    except Exception as error:
        raise SurefootError(f"It is cut short or damaged, or is not {what}. Copy or export it again.") from error


def make_unpacked_size_error() -> SurefootError:
    return SurefootError(f"It unpacks to over {MOST_UNPACKED_BYTES >> 20} MB. {CUT_THE_CLIP}")


def make_file_size_error(most_bytes: int, advice: str = CUT_THE_CLIP) -> SurefootError:
    return SurefootError(f"It is over {most_bytes >> 20} MB. {advice}")


class ByteBudget:
    """The bytes that one file, with all that is nested in it, may still unpack to."""

    def __init__(self) -> None:
        self._left = MOST_UNPACKED_BYTES

    def spend(self, size: int) -> None:
        self._left -= max(size, 0)
        if self._left < 0:
            raise make_unpacked_size_error()


class Archive(Mapping[str, np.ndarray]):
    """As a mapping it holds the npz arrays, each read on demand, so that masks and meshes cost nothing."""

    def __init__(self, file: IO[bytes], path: Path | None = None, allowance: ByteBudget | None = None) -> None:
        self.path, self._allowance, self._counted = path, allowance or ByteBudget(), set[str]()
        with refuse_damage():
            self._zip = _open_zip(file)
        self.members = dict.fromkeys(self._zip.namelist()).keys()

    def size(self, member: str) -> int:
        """Unpacked, in bytes. No more than this is ever read."""
        return self._zip.getinfo(member).file_size

    def stored_size(self, member: str) -> int:
        """As the zip declares it, but no more than the whole file."""
        return min(self._zip.getinfo(member).compress_size, self._zip.start_dir)

    def read(self, member: str) -> bytes:
        with refuse_damage():
            size = self._zip.getinfo(member).file_size
            self._allowance.spend(0 if member in self._counted else size)
            self._counted.add(member)
            with self._zip.open(member) as stream:
                return stream.read(size)

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in self:
            raise KeyError(key)
        content = self.read(f"{key}.npy")
        with refuse_damage():
            stream = io.BytesIO(content)
            shape, _, dtype = read_npy_header(stream)
            if dtype.hasobject:
                raise SurefootError(f"Its '{key}' is a pickle, which could run code. Save it as an array of numbers.")
            if math.prod(shape) * max(dtype.itemsize, 1) > len(content):
                raise EOFError
            stream.seek(0)
            return np.lib.format.read_array(stream, allow_pickle=False)

    def shape(self, key: str) -> tuple[int, ...]:
        with refuse_damage(), self._zip.open(f"{key}.npy") as stream:
            return read_npy_header(stream)[0]

    def rows(self, key: str) -> Iterator[np.ndarray]:
        """An array's rows, of which only one is in memory at a time, however many there are."""
        with refuse_damage(), self._zip.open(f"{key}.npy") as stream:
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


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """zipfile would build any list of members, and unpacks bzip2 and LZMA with no regard to the stated size."""
    if zipfile._EndRecData(file)[zipfile._ECD_SIZE] > _MOST_DIRECTORY_BYTES:  # type: ignore[attr-defined]
        raise SurefootError("It holds tens of thousands of files. Give one capture, not an archive of them.")
    opened = zipfile.ZipFile(file)
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in opened.infolist()):
        raise SurefootError("It is compressed in a way that numpy and torch never use. Save it with one of them.")
    return opened


def open_file(path: Path) -> IO[bytes]:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise OSError(0, "Not a file")
        if status.st_size > MOST_FILE_BYTES:
            raise make_file_size_error(MOST_FILE_BYTES)
        return path.open("rb")
    except OSError as error:
        raise SurefootError(f"Cannot open it ({error.strerror}). Give the path of a file.") from error


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with open_file(path) as file:
        yield Archive(file, path)


def read_npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, whether columns are stored whole, and the type."""
    is_first_version = np.lib.format.read_magic(stream) == (1, 0)
    stated = stream.read(2 if is_first_version else 4)
    header = io.BytesIO(stated + stream.read(min(int.from_bytes(stated, "little"), _MOST_HEADER_BYTES)))
    return (np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0)(header)


def arrays_to_npz(arrays: Mapping[str, Any]) -> bytes:
    """Compressed only with masks, which shrink a hundredfold; poses hardly do."""
    buffer = io.BytesIO()
    (np.savez_compressed if "masks" in arrays else np.savez)(buffer, **arrays)
    return buffer.getvalue()
