"""Reads pickles of arrays, as numpy and joblib write them, without running anything that the file names.

Every name is answered by a stand-in from this module, never by the real thing: even numpy's own constructors can be
made to read and write memory at will.
"""

import math
import pickle
import re
from collections.abc import Callable, Mapping
from typing import IO, Any

import numpy as np

from ...errors import SurefootError
from .pickle_limits import CountedFile, CountedInstructions, PickleBudget, check_keys, check_short_tuple, check_sizes

_UNWANTED = "verts"
"""Meshes are nearly all of a long WHAM result, so they are passed over."""


class PickledObject:
    """Stands for an instance of any class, and only holds its `state`."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments


class _PickledDtype(PickledObject):
    def resolved(self) -> np.dtype:
        code, order = self.arguments[0], self.state[1]
        if not (isinstance(code, str) and isinstance(order, str)):
            raise pickle.UnpicklingError("not a type")
        if code in ("O", "O4", "O8"):
            return np.dtype(object)
        if not re.fullmatch(r"[<>|=][biufSU]\d{1,4}", order + code):
            raise pickle.UnpicklingError("not a plain type")
        return np.dtype(order + code)


class _PickledArray(PickledObject):
    value: Any = None


class _JoblibArray(_PickledArray):
    """joblib writes an array's bytes into the stream, straight after this."""


class _Memo(dict):
    """A pickle remembers an array before it fills it."""

    def __getitem__(self, key: int) -> Any:
        entry = super().__getitem__(key)
        return entry.value if isinstance(entry, _PickledArray) else entry


def _array(content: Any, kind: _PickledDtype, shape: tuple[int, ...], order: str) -> Any:
    """An array of objects comes as a list, or as its one object."""
    if kind.resolved().hasobject:
        return content if check_sizes(shape) else content[0]
    content = content.encode("latin1") if isinstance(content, str) else content  # from Python 2
    if not isinstance(content, bytes):
        raise pickle.UnpicklingError("an array without its bytes")
    return np.frombuffer(content, kind.resolved()).reshape(check_sizes(shape), order="F" if order == "F" else "C")


_STAND_INS: dict[str, Any] = {
    **dict.fromkeys(("builtins.dict", "collections.defaultdict", "collections.OrderedDict"), lambda *_: {}),
    **dict.fromkeys(("builtins.list", "numpy.ndarray"), None),  # named as arguments, and never called
    "builtins.bytes": lambda: b"",
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "numpy.dtype": _PickledDtype,
    "numpy.core.multiarray._reconstruct": _PickledArray,
    "numpy.core.multiarray.scalar": lambda kind, content: _array(content, kind, (), "C").item(),
    "numpy.core.numeric._frombuffer": _array,
    "joblib.numpy_pickle.NumpyArrayWrapper": _JoblibArray,
}


class SafeUnpickler(pickle._Unpickler):
    """The standard library's Python unpickler, because joblib's arrays and the limits need a hand on its stack."""

    stack: list[Any]
    readline: Callable[[], bytes]

    def __init__(self, file: IO[bytes], more_stand_ins: Mapping[str, Any], budget: PickleBudget) -> None:
        self._stream, self._file = file, CountedFile(file, budget)
        super().__init__(self._file, encoding="latin1")
        self.memo, self._more_stand_ins, self._budget = _Memo(), more_stand_ins, budget
        self.dispatch = steps = CountedInstructions(_INSTRUCTIONS)  # type: ignore[misc]
        steps.budget = budget

    def find_class(self, module: str, name: str) -> Any:
        called = f"{module[:80]}.{name[:80]}".replace("numpy._core.", "numpy.core.").replace(
            "__builtin__.", "builtins."
        )
        for stand_ins in (_STAND_INS, self._more_stand_ins):
            if called in stand_ins:
                return stand_ins[called]
        raise SurefootError(f"It asks to run {called[:80]!r}, which was refused. Use a file that holds only arrays.")

    def _build(self) -> None:
        state, target = self.stack.pop(), self.stack[-1]
        if isinstance(target, _JoblibArray):
            self.stack[-1] = target.value = self._spliced_array(state)
        elif isinstance(target, _PickledArray):
            _, shape, kind, by_column, content = check_short_tuple(state)
            self._spend_on(content)
            self.stack[-1] = target.value = _array(content, kind, shape, "F" if by_column else "C")
        elif isinstance(target, PickledObject):
            target.state = state
        elif not isinstance(target, dict):
            raise pickle.UnpicklingError("state for something that takes none")

    def _spliced_array(self, state: dict[str, Any]) -> Any:
        kind = state["dtype"].resolved()
        if kind.hasobject:
            return SafeUnpickler(self._stream, self._more_stand_ins, self._budget).load()
        if state.get("numpy_array_alignment_bytes"):
            self._file.read(self._file.read(1)[0])
        size = math.prod(check_sizes(state["shape"])) * kind.itemsize
        if any(isinstance(key, str) and key == _UNWANTED for key in self.stack[-2:-1]):
            self._file.skip(size)
            return None
        return _array(self._file.read(size), state["dtype"], state["shape"], state["order"])

    def _spend_on(self, *values: Any) -> None:
        """Text is copied to become bytes, and one text can be used any number of times."""
        self._budget.spend(sum(len(value) for value in values if isinstance(value, str)))

    def _put(self) -> None:
        check_keys([number := int(self.readline())])
        self.memo[number] = self.stack[-1]


def _checked(code: bytes, check: Callable[[SafeUnpickler], None]) -> dict[int, Callable[[Any], None]]:
    def instruction(unpickler: SafeUnpickler) -> None:
        check(unpickler)
        usual(unpickler)

    usual = _USUAL[code[0]]
    return {code[0]: instruction}


_USUAL: dict[int, Callable[[Any], None]] = pickle._Unpickler.dispatch
_UNUSED = b"".join((pickle.INST, pickle.OBJ, pickle.NEWOBJ_EX, pickle.EXT1, pickle.EXT2, pickle.EXT4, pickle.FROZENSET))
_INSTRUCTIONS: dict[int, Callable[[Any], None]] = {
    **{code: instruction for code, instruction in _USUAL.items() if code not in _UNUSED},
    **_checked(pickle.REDUCE, lambda unpickler: unpickler._spend_on(*check_short_tuple(unpickler.stack[-1]))),
    **_checked(pickle.NEWOBJ, lambda unpickler: unpickler._spend_on(*check_short_tuple(unpickler.stack[-1]))),
    **_checked(pickle.SETITEM, lambda unpickler: check_keys(unpickler.stack[-2:-1])),
    **_checked(pickle.SETITEMS, lambda unpickler: check_keys(unpickler.stack[::2])),
    **_checked(pickle.DICT, lambda unpickler: check_keys(unpickler.stack[::2])),
    **_checked(pickle.ADDITEMS, lambda unpickler: check_keys(unpickler.stack)),
    pickle.BUILD[0]: SafeUnpickler._build,
    pickle.PUT[0]: SafeUnpickler._put,
    # The library's own would first fill as much memory as the file claims to hold.
    pickle.BYTEARRAY8[0]: _USUAL[pickle.BINBYTES8[0]],
}
