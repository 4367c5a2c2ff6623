"""Read the files that hold a pickle: plain pickles, joblib dumps, npy files of objects, and `torch.save`'s zips.

Tensors come back as read-only numpy arrays, so torch is not needed.
"""

import io
import pickle
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from .archive import Archive, ByteBudget, open_file, read_npy_header, refuse_damage
from .pickle_limits import PickleBudget, check_short_tuple, check_sizes
from .unpickler import SafeUnpickler

NPY_START = b"\x93NUMPY"
_COMPRESSED_STARTS = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda", b"\x1f\x8b")
"""zlib at each level, and gzip."""
PICKLE_STARTS = (pickle.PROTO, NPY_START, *_COMPRESSED_STARTS)
"""The first bytes of the files that `read_pickle` reads."""
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS
_CHUNK_BYTES = 2**16
_TORCH_PICKLE = "/data.pkl"
_STORAGE_DTYPES = {
    "torch.DoubleStorage": "<f8",
    "torch.FloatStorage": "<f4",
    "torch.HalfStorage": "<f2",
    "torch.LongStorage": "<i8",
    "torch.IntStorage": "<i4",
    "torch.ByteStorage": "u1",
    "torch.BoolStorage": "?",
}


def is_other_gzip(head: bytes) -> bool:
    """Whether a file that starts with `head` is gzip's, of something other than a pickle."""
    try:
        start = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(head, 1)
    except zlib.error:
        return False
    return start not in (b"", pickle.PROTO)


def read_pickle(path: Path, byte_budget: ByteBudget | None = None) -> object:
    """Read what `pickle.dump`, `joblib.dump` or `numpy.save` wrote. For an npy of plain numbers, return None."""
    with open_file(path) as file, refuse_damage():
        head, budget = file.read(len(NPY_START)), PickleBudget(path.stat().st_size, byte_budget)
        file.seek(0)
        if head.startswith(_COMPRESSED_STARTS):
            return _unpickle(io.BufferedReader(_Decompressor(file), _CHUNK_BYTES), budget)
        if head == NPY_START and not read_npy_header(file)[2].hasobject:
            return None
        return _unpickle(file, budget)


def is_torch_file(archive: Archive) -> bool:
    return any(member.endswith(_TORCH_PICKLE) for member in archive.members)


def read_torch_file(archive: Archive) -> object:
    """Read the object that `torch.save` wrote. STEM/data.pkl refers to the tensors' storages in STEM/data/."""
    member = next((member for member in archive.members if member.endswith(_TORCH_PICKLE)), "")
    storages: dict[str, bytes] = {}

    def load_storage(persistent_id: Any) -> np.ndarray:
        _, dtype, key, *_ = check_short_tuple(persistent_id)
        if not isinstance(key, str):
            raise pickle.UnpicklingError("not a storage's name")
        if key not in storages:
            storages[key] = archive.read(f"{member.removesuffix(_TORCH_PICKLE)}/data/{key}")
        return _build_storage(storages[key], dtype)

    with refuse_damage():
        return _unpickle(io.BytesIO(archive.read(member)), PickleBudget(archive.stored_size(member)), load_storage)


def _unpickle(file: IO[bytes], budget: PickleBudget, persistent_load: Callable[[Any], Any] | None = None) -> Any:
    substitutes = {
        "torch._utils._rebuild_tensor_v2": _build_tensor,
        "torch.storage._load_from_bytes": partial(_read_embedded_storage, budget),
    }
    unpickler = SafeUnpickler(file, substitutes | _STORAGE_DTYPES, budget)
    if persistent_load:
        unpickler.persistent_load = persistent_load  # type: ignore[method-assign, assignment]
    return unpickler.load()


def _build_storage(content: bytes, dtype: str) -> np.ndarray:
    if not isinstance(dtype, str) or dtype not in _STORAGE_DTYPES.values():
        raise pickle.UnpicklingError("unknown storage type")
    return np.frombuffer(content, dtype)


def _read_embedded_storage(budget: PickleBudget, content: bytes) -> np.ndarray:
    """A tensor inside a plain pickle uses torch's legacy layout.

    That is five pickles, of which the fourth names the type, then an 8-byte count, and then the values.
    """
    budget.spend(len(content))
    file = io.BytesIO(content)
    pickles = [_unpickle(file, budget, lambda persistent_id: persistent_id[1]) for _ in range(5)]
    return _build_storage(file.read()[8:], pickles[3])


def _build_tensor(
    storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any
) -> np.ndarray:
    """Return a view of `storage`. The offset and the strides count elements, not bytes."""
    spans = ((size - 1) * stride for size, stride in zip(check_sizes(shape), check_sizes(strides), strict=True))
    last_element = sum(spans, *check_sizes((offset,)))
    if not storage.flags.c_contiguous or (all(shape) and last_element >= storage.size):
        raise pickle.UnpicklingError("a tensor reaches outside its storage")
    step = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * step, [stride * step for stride in strides])


class _Decompressor(io.RawIOBase):
    """A zlib or gzip stream, unpacked only as far as it is read. The standard library has no file class for zlib."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._zlib = file, zlib.decompressobj(_ZLIB_OR_GZIP)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._zlib.eof:
            packed = self._zlib.unconsumed_tail or self._file.read(_CHUNK_BYTES)
            content = self._zlib.decompress(packed, len(buffer))
            if content or not packed:
                buffer[: len(content)] = content
                return len(content)
        return 0
