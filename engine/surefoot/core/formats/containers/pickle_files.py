"""Reads torch's tensors, from `torch.save`'s zip or inside a plain pickle, without torch.

A zlib or gzip file, unpacked only as it is read.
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

PICKLE_STARTS = (b"\x80", b"\x93NUMPY")
COMPRESSED_STARTS = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda", b"\x1f\x8b")
_PICKLE = "/data.pkl"
_STORAGE_TYPES = {
    "torch.DoubleStorage": "<f8",
    "torch.FloatStorage": "<f4",
    "torch.HalfStorage": "<f2",
    "torch.LongStorage": "<i8",
    "torch.IntStorage": "<i4",
    "torch.ByteStorage": "u1",
    "torch.BoolStorage": "?",
}


def is_torch_file(archive: Archive) -> bool:
    return any(member.endswith(_PICKLE) for member in archive.members)


def read_torch_file(archive: Archive) -> object:
    """The saved containers, with a read-only array in place of each tensor."""
    member = next((member for member in archive.members if member.endswith(_PICKLE)), "")
    storages: dict[str, bytes] = {}

    def storage(saved_id: Any) -> np.ndarray:
        _, kind, key, *_ = check_short_tuple(saved_id)
        if not isinstance(key, str):
            raise pickle.UnpicklingError("not a storage's name")
        if key not in storages:
            storages[key] = archive.read(f"{member.removesuffix(_PICKLE)}/data/{key}")
        return _storage(storages[key], kind)

    with refuse_damage():
        return _load(io.BytesIO(archive.read(member)), PickleBudget(archive.stored_size(member)), storage)


def read_pickle(path: Path, allowance: ByteBudget | None = None) -> object:
    """From `pickle.dump`, `joblib.dump` with or without compression, or `numpy.save` of a dictionary."""
    with open_file(path) as file, refuse_damage():
        start, budget = file.read(8), PickleBudget(path.stat().st_size, allowance)
        file.seek(0)
        if start.startswith(COMPRESSED_STARTS):
            return _load(open_compressed(file), budget)
        if start.startswith(b"\x93NUMPY") and not read_npy_header(file)[2].hasobject:
            return None
        return _load(file, budget)


def _load(file: IO[bytes], budget: PickleBudget, storage: Callable[[Any], Any] | None = None) -> Any:
    embedded = partial(_embedded_storage, budget)
    stand_ins = {"torch._utils._rebuild_tensor_v2": _tensor, "torch.storage._load_from_bytes": embedded}
    unpickler = SafeUnpickler(file, stand_ins | _STORAGE_TYPES, budget)
    if storage:
        unpickler.persistent_load = storage  # type: ignore[method-assign, assignment]
    return unpickler.load()


def _storage(content: bytes, kind: str) -> np.ndarray:
    if not isinstance(kind, str) or kind not in _STORAGE_TYPES.values():
        raise pickle.UnpicklingError("unknown storage type")
    return np.frombuffer(content, kind)


def _embedded_storage(budget: PickleBudget, content: bytes) -> np.ndarray:
    """Five pickles, of which the fourth names the type, then a count and the values."""
    budget.spend(len(content))
    file = io.BytesIO(content)
    pickles = [_load(file, budget, lambda saved_id: saved_id[1]) for _ in range(5)]
    return _storage(file.read()[8:], pickles[3])


def _tensor(storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any) -> np.ndarray:
    steps = ((size - 1) * stride for size, stride in zip(check_sizes(shape), check_sizes(strides), strict=True))
    last = sum(steps, *check_sizes((offset,)))
    if not storage.flags.c_contiguous or (all(shape) and last >= storage.size):
        raise pickle.UnpicklingError("a tensor reaches outside its storage")
    step = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * step, [stride * step for stride in strides])


_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS
_CHUNK_BYTES = 2**16


def open_compressed(file: IO[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Decompressor(file), _CHUNK_BYTES)


class _Decompressor(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._inflater = file, zlib.decompressobj(_ZLIB_OR_GZIP)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._inflater.eof:
            packed = self._inflater.unconsumed_tail or self._file.read(_CHUNK_BYTES)
            content = self._inflater.decompress(packed, len(buffer))
            if content or not packed:
                buffer[: len(content)] = content
                return len(content)
        return 0
