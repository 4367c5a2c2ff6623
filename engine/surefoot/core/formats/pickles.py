"""Reads pickles of arrays, as numpy and joblib write them, without running anything that the file names.

Every name is answered by a stand-in from this module, never by the real thing: even numpy's own constructors can be
made to read and write memory at will.
"""

import io
import math
import pickle
import re
from collections.abc import Mapping
from typing import IO, Any, ClassVar

import numpy as np

from ..errors import SurefootError
from .archive import MOST_UNPACKED_BYTES, too_large

_UNWANTED = "verts"
"""Meshes are nearly all of a long WHAM result, so they are passed over."""


class Record:
    """Stands for an instance of any class, and only holds its `state`."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments


class _Type(Record):
    def resolved(self) -> np.dtype:
        code, order = self.arguments[0], self.state[1]
        if code in ("O", "O4", "O8"):
            return np.dtype(object)
        if not re.fullmatch(r"[<>|=][biufSU]\d{1,4}", order + code):
            raise pickle.UnpicklingError("not a plain type")
        return np.dtype(order + code)


class _Array(Record):
    value: Any = None


class _SplicedArray(_Array):
    """joblib writes an array's bytes into the stream, straight after this."""


class _Memo(dict):
    """A pickle remembers an array before it fills it."""

    def __getitem__(self, key: int) -> Any:
        entry = super().__getitem__(key)
        return entry.value if isinstance(entry, _Array) else entry


def _array(content: Any, kind: _Type, shape: tuple[int, ...], order: str) -> Any:
    """An array of objects comes as a list, or as its one object."""
    if kind.resolved().hasobject:
        return content if shape else content[0]
    content = content.encode("latin1") if isinstance(content, str) else content  # from Python 2
    return np.frombuffer(bytes(memoryview(content)), kind.resolved()).reshape(shape, order="F" if order == "F" else "C")


_STAND_INS: dict[str, Any] = {
    **dict.fromkeys(("builtins.dict", "collections.defaultdict", "collections.OrderedDict"), lambda *_: {}),
    **dict.fromkeys(("builtins.list", "numpy.ndarray"), None),  # named as arguments, and never called
    "builtins.bytes": lambda: b"",
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "numpy.dtype": _Type,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": lambda kind, content: _array(content, kind, (), "C").item(),
    "numpy.core.numeric._frombuffer": _array,
    "joblib.numpy_pickle.NumpyArrayWrapper": _SplicedArray,
}


class SafeUnpickler(pickle._Unpickler):
    """The standard library's Python unpickler, because joblib's arrays need a hand on its stack."""

    dispatch: ClassVar = dict(pickle._Unpickler.dispatch)
    stack: list[Any]

    def __init__(self, file: IO[bytes], more_stand_ins: Mapping[str, Any]) -> None:
        super().__init__(file, encoding="latin1")
        self.memo = _Memo()
        self._file, self._more_stand_ins, self._spliced = file, more_stand_ins, 0

    def find_class(self, module: str, name: str) -> Any:
        called = f"{module}.{name}".replace("numpy._core.", "numpy.core.").replace("__builtin__.", "builtins.")
        for stand_ins in (_STAND_INS, self._more_stand_ins):
            if called in stand_ins:
                return stand_ins[called]
        raise SurefootError(f"It asks to run {called[:80]!r}, which was refused. Use a file that holds only arrays.")

    def _build(self) -> None:
        state, target = self.stack.pop(), self.stack[-1]
        if isinstance(target, _SplicedArray):
            self.stack[-1] = target.value = self._spliced_array(state)
        elif isinstance(target, _Array):
            _, shape, kind, by_column, content = state
            self.stack[-1] = target.value = _array(content, kind, shape, "F" if by_column else "C")
        elif isinstance(target, Record):
            target.state = state
        elif not isinstance(target, dict):
            raise pickle.UnpicklingError("state for something that takes none")

    def _spliced_array(self, state: dict[str, Any]) -> Any:
        kind = state["dtype"].resolved()
        if kind.hasobject:
            return SafeUnpickler(self._file, self._more_stand_ins).load()
        if state.get("numpy_array_alignment_bytes"):
            self._file.read(self._file.read(1)[0])
        size = math.prod(map(abs, state["shape"])) * kind.itemsize
        if any(isinstance(key, str) and key == _UNWANTED for key in self.stack[-2:-1]):
            self._file.seek(size, io.SEEK_CUR)
            return None
        self._spliced += size
        if self._spliced > MOST_UNPACKED_BYTES:
            raise too_large()
        return _array(self._file.read(size), state["dtype"], state["shape"], state["order"])

    dispatch[pickle.BUILD[0]] = _build  # type: ignore[assignment]
    # The library's own would first fill as much memory as the file claims to hold.
    dispatch[pickle.BYTEARRAY8[0]] = dispatch[pickle.BINBYTES8[0]]
