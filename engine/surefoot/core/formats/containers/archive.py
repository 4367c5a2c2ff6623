"""Open files, and read the zips that npz and torch files are, within limits on their size."""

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
"""Summed over the members that are read. An hour of SMPL-X at 60 fps is a quarter of this."""
CUT_THE_CLIP = "Cut the clip into parts."
_MOST_FILE_BYTES = 2**33
"""The size of 55 minutes of WHAM's meshes, which are skipped."""
_MOST_DIRECTORY_BYTES = 2**21
"""For a zip's central directory: about 30,000 members."""
_MOST_NPY_HEADER_BYTES = 10_000
_A_CAPTURE = "a capture that Surefoot reads"


def make_damage_error(what: str = _A_CAPTURE) -> SurefootError:
    return SurefootError(f"It is cut short or damaged, or is not {what}. Copy or export it again.")


def make_file_size_error(most_bytes: int, advice: str = CUT_THE_CLIP) -> SurefootError:
    return SurefootError(f"It is over {most_bytes >> 20} MB. {advice}")


@contextmanager
def refuse_damage(what: str = _A_CAPTURE) -> Iterator[None]:
    """Report any exception in the block, or the decorated function, as a damaged file.

    On bad bytes, zipfile, pickle, zlib and numpy raise a dozen unrelated types.
    """
    try:
        yield
    except SurefootError:
        raise
    except Exception as error:
        raise make_damage_error(what) from error


class ByteBudget:
    """The bytes that one file, with everything nested in it, may still unpack to."""

    def __init__(self) -> None:
        self._left = MOST_UNPACKED_BYTES

    def spend(self, size: int) -> None:
        self._left -= max(size, 0)
        if self._left < 0:
            raise SurefootError(f"It unpacks to over {MOST_UNPACKED_BYTES >> 20} MB. {CUT_THE_CLIP}")


class Archive(Mapping[str, np.ndarray]):
    """A zip. As a mapping it holds an npz's arrays, which are read on demand, so unused ones cost nothing."""

    def __init__(self, file: IO[bytes], budget: ByteBudget | None = None) -> None:
        self._budget, self._charged = budget or ByteBudget(), set[str]()
        with refuse_damage():
            self._zip = _open_zip(file)
        self.members = dict.fromkeys(self._zip.namelist()).keys()

    def size(self, member: str) -> int:
        """The unpacked bytes that the zip declares. No more than this is ever read."""
        return self._zip.getinfo(member).file_size

    def stored_size(self, member: str) -> int:
        """The compressed bytes that the zip declares, capped at the size of all its members."""
        return min(self._zip.getinfo(member).compress_size, self._zip.start_dir)

    def read(self, member: str) -> bytes:
        """Unpack a member. It is charged to the budget once, however often it is read."""
        with refuse_damage():
            size = self.size(member)
            self._budget.spend(0 if member in self._charged else size)
            self._charged.add(member)
            with self._zip.open(member) as stream:
                return stream.read(size)

    def read_shape(self, key: str) -> tuple[int, ...]:
        """Read an array's shape from its header, without unpacking it."""
        with refuse_damage(), self._zip.open(f"{key}.npy") as stream:
            return read_npy_header(stream)[0]

    def read_rows(self, key: str) -> Iterator[np.ndarray]:
        """Stream an array's rows outside the budget, with one in memory at a time. Fortran order is read whole."""
        with refuse_damage(), self._zip.open(f"{key}.npy") as stream:
            shape, fortran_order, dtype = read_npy_header(stream)
            row_bytes = math.prod(shape[1:]) * dtype.itemsize
            if dtype.kind not in "bfiu":
                raise SurefootError(f"Its '{key}' does not hold numbers.")
            if fortran_order or row_bytes > MOST_UNPACKED_BYTES:
                yield from self[key]
                return
            for _ in range(shape[0]):
                yield np.frombuffer(stream.read(row_bytes), dtype).reshape(shape[1:])

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in self:
            raise KeyError(key)
        return parse_npy(self.read(f"{key}.npy"), key)

    def __contains__(self, key: object) -> bool:
        return f"{key}.npy" in self.members

    def __iter__(self) -> Iterator[str]:
        return (member.removesuffix(".npy") for member in self.members if member.endswith(".npy"))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """Add two limits that zipfile lacks: it loads a directory of any length, and unpacks bzip2 and LZMA to any size."""
    if zipfile._EndRecData(file)[zipfile._ECD_SIZE] > _MOST_DIRECTORY_BYTES:  # type: ignore[attr-defined]
        raise SurefootError("It holds tens of thousands of files. Give one capture, not an archive of them.")
    opened = zipfile.ZipFile(file)
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in opened.infolist()):
        raise SurefootError("It is compressed in a way that numpy and torch never use. Save it with one of them.")
    return opened


def open_file(path: Path) -> IO[bytes]:
    """Open a regular file within the size limit, or raise a `SurefootError`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe could block for ever
            raise OSError(0, "Not a file")
        if status.st_size > _MOST_FILE_BYTES:
            raise make_file_size_error(_MOST_FILE_BYTES)
        return path.open("rb")
    except OSError as error:
        raise SurefootError(f"Cannot open it ({error.strerror}). Give the path of a file.") from error


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with open_file(path) as file:
        yield Archive(file)


@refuse_damage()
def parse_npy(content: bytes, name: str) -> np.ndarray:
    stream = io.BytesIO(content)
    shape, _, dtype = read_npy_header(stream)
    if dtype.hasobject:
        raise SurefootError(f"Its '{name}' is a pickle, which could run code. Save it as an array of numbers.")
    if math.prod(shape) * max(dtype.itemsize, 1) > len(content):  # numpy would allocate the declared size
        raise EOFError
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def read_npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """Return the shape, whether the array is in Fortran order, and the dtype."""
    is_version_1 = np.lib.format.read_magic(stream) == (1, 0)
    length = stream.read(2 if is_version_1 else 4)
    header = io.BytesIO(length + stream.read(min(int.from_bytes(length, "little"), _MOST_NPY_HEADER_BYTES)))
    return (np.lib.format.read_array_header_1_0 if is_version_1 else np.lib.format.read_array_header_2_0)(header)


def arrays_to_npz(arrays: Mapping[str, Any]) -> bytes:
    """Compress only if there are masks, which shrink a hundredfold. Poses hardly shrink."""
    buffer = io.BytesIO()
    (np.savez_compressed if "masks" in arrays else np.savez)(buffer, **arrays)
    return buffer.getvalue()
