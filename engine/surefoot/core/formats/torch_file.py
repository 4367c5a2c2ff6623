"""Reads torch's tensors, from `torch.save`'s zip or inside a plain pickle, without torch."""

import io
import pickle
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np

from .archive import MOST_UNPACKED_BYTES, Archive, open_file, parsing, read_npy_header, too_large
from .pickles import SafeUnpickler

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
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


def is_torch_file(archive: Archive) -> bool:
    return any(member.endswith(_PICKLE) for member in archive.members)


def read_torch_file(archive: Archive) -> object:
    """The saved containers, with a read-only array in place of each tensor."""
    member = next((member for member in archive.members if member.endswith(_PICKLE)), "")
    storages: dict[str, bytes] = {}

    def storage(saved_id: Any) -> np.ndarray:
        _, kind, key, *_ = saved_id
        if key not in storages:
            storages[key] = archive.read(f"{member.removesuffix(_PICKLE)}/data/{key}")
        return _storage(storages[key], kind)

    with parsing():
        return _load(io.BytesIO(archive.read(member)), storage)


def read_pickle(path: Path) -> object:
    """From `pickle.dump`, `joblib.dump` with or without compression, or `numpy.save` of a dictionary."""
    with open_file(path) as file, parsing():
        start = file.read(8)
        file.seek(0)
        if start.startswith(COMPRESSED_STARTS):
            content = zlib.decompressobj(_ZLIB_OR_GZIP).decompress(file.read(), MOST_UNPACKED_BYTES + 1)
            if len(content) > MOST_UNPACKED_BYTES:
                raise too_large()
            return _load(io.BytesIO(content))
        if start.startswith(b"\x93NUMPY") and not read_npy_header(file)[2].hasobject:
            return None
        return _load(file)


def _load(file: IO[bytes], storage: Callable[[Any], Any] | None = None) -> Any:
    stand_ins = {"torch._utils._rebuild_tensor_v2": _tensor, "torch.storage._load_from_bytes": _embedded_storage}
    unpickler = SafeUnpickler(file, stand_ins | _STORAGE_TYPES)
    if storage:
        unpickler.persistent_load = storage  # type: ignore[method-assign, assignment]
    return unpickler.load()


def _storage(content: bytes, kind: str) -> np.ndarray:
    if kind not in _STORAGE_TYPES.values():
        raise pickle.UnpicklingError("unknown storage type")
    return np.frombuffer(content, kind)


def _embedded_storage(content: bytes) -> np.ndarray:
    """Five pickles, of which the fourth names the type, then a count and the values."""
    file = io.BytesIO(content)
    pickles = [_load(file, lambda saved_id: saved_id[1]) for _ in range(5)]
    return _storage(file.read()[8:], pickles[3])


def _tensor(storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any) -> np.ndarray:
    last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    if min(offset, *shape, *strides, 0) < 0 or (all(shape) and last >= storage.size):
        raise pickle.UnpicklingError("a tensor reaches outside its storage")
    step = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * step, [stride * step for stride in strides])
