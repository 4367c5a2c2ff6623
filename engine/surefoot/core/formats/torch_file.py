"""Reads what `torch.save` wrote, without torch and without running anything that the file names."""

import io
import pickle
from collections import OrderedDict
from typing import Any

import numpy as np

from ..errors import SurefootError
from .archive import Archive

_PICKLE = "/data.pkl"
_STORAGE_TYPES = {
    "DoubleStorage": "<f8",
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "LongStorage": "<i8",
    "IntStorage": "<i4",
    "ByteStorage": "u1",
    "BoolStorage": "?",
}


def is_torch_file(archive: Archive) -> bool:
    return any(member.endswith(_PICKLE) for member in archive.members)


def read_torch_file(archive: Archive) -> object:
    """The saved containers, with a read-only array in place of each tensor."""
    try:
        return _TensorUnpickler(archive).load()
    except SurefootError:
        raise
    except Exception as error:  # pickle documents no bounds on what a malformed stream raises
        raise SurefootError("Its tensors are damaged. Copy or export it again.") from error


class _TensorUnpickler(pickle.Unpickler):
    def __init__(self, archive: Archive) -> None:
        member = next(member for member in archive.members if member.endswith(_PICKLE))
        super().__init__(io.BytesIO(archive.read(member)))
        self._archive, self._folder = archive, member.removesuffix(_PICKLE)
        self._storages: dict[str, bytes] = {}

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return self._tensor
        if module == "torch" and name in _STORAGE_TYPES:
            return _STORAGE_TYPES[name]
        called = f"{module}.{name}"[:80]
        raise SurefootError(f"It asks to run {called!r}, which was refused. Use a file that holds only tensors.")

    def persistent_load(self, saved_id: Any) -> np.ndarray:
        _, dtype, key, _, _ = saved_id
        if dtype not in _STORAGE_TYPES.values():
            raise pickle.UnpicklingError("unknown storage type")
        if key not in self._storages:
            self._storages[key] = self._archive.read(f"{self._folder}/data/{key}")
        return np.frombuffer(self._storages[key], dtype)

    def _tensor(
        self, storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
    ) -> np.ndarray:
        last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
        if min(offset, *shape, *strides, 0) < 0 or (all(shape) and last >= storage.size):
            raise pickle.UnpicklingError("a tensor reaches outside its storage")
        step = storage.itemsize
        return np.ndarray(shape, storage.dtype, storage, offset * step, [stride * step for stride in strides])
