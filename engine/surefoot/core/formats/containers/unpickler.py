"""Unpickle arrays, as numpy and joblib write them, without importing or calling anything that the file names.

Each allowed global resolves to a substitute from this module, never to the real object: even numpy's own constructors
can be made to read and write arbitrary memory. That is also why joblib need not be installed.
"""

import math
import pickle
import re
from collections.abc import Callable, Mapping
from typing import IO, Any

import numpy as np

from ...errors import SurefootError
from .pickle_limits import CountedFile, CountedInstructions, PickleBudget, check_keys, check_short_tuple, check_sizes

_SKIPPED_KEY = "verts"
"""A joblib array under this key is read as None. These meshes are nearly all of a long WHAM result, and are unused."""


class PickledObject:
    """A substitute for an instance of any class. It only keeps the constructor's `arguments` and the `state`."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments


class _PickledDtype(PickledObject):
    def to_dtype(self) -> np.dtype:
        code, byte_order = self.arguments[0], self.state[1]
        if not (isinstance(code, str) and isinstance(byte_order, str)):
            raise pickle.UnpicklingError("not a type")
        if code in ("O", "O4", "O8"):
            return np.dtype(object)
        if not re.fullmatch(r"[<>|=][biufSU]\d{1,4}", byte_order + code):
            raise pickle.UnpicklingError("not a plain type")
        return np.dtype(byte_order + code)


class _PickledArray(PickledObject):
    """A placeholder until the BUILD instruction supplies the data, and `value` is set."""

    value: Any = None


class _JoblibArray(_PickledArray):
    """joblib writes the array's raw bytes into the stream, straight after this object's BUILD."""


class _Memo(dict):
    """A pickle memoises an array before its BUILD, so a later reference must get the array and not the placeholder."""

    def __getitem__(self, key: int) -> Any:
        entry = super().__getitem__(key)
        return entry.value if isinstance(entry, _PickledArray) else entry


def _build_array(content: Any, dtype: _PickledDtype, shape: tuple[int, ...], order: str) -> Any:
    """An object array stays a list. One with no axes, as `numpy.save` makes of a dictionary, becomes its element."""
    if dtype.to_dtype().hasobject:
        return content if check_sizes(shape) else content[0]
    content = content.encode("latin1") if isinstance(content, str) else content  # from Python 2
    if not isinstance(content, bytes):
        raise pickle.UnpicklingError("an array without its bytes")
    return np.frombuffer(content, dtype.to_dtype()).reshape(check_sizes(shape), order="F" if order == "F" else "C")


_SUBSTITUTES: dict[str, Any] = {
    **dict.fromkeys(("builtins.dict", "collections.defaultdict", "collections.OrderedDict"), lambda *_: {}),
    **dict.fromkeys(("builtins.list", "numpy.ndarray"), None),  # passed as arguments, and never called
    "builtins.bytes": lambda: b"",
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "numpy.dtype": _PickledDtype,
    "numpy.core.multiarray._reconstruct": _PickledArray,
    "numpy.core.multiarray.scalar": lambda dtype, content: _build_array(content, dtype, (), "C").item(),
    "numpy.core.numeric._frombuffer": _build_array,
    "joblib.numpy_pickle.NumpyArrayWrapper": _JoblibArray,
}


class SafeUnpickler(pickle._Unpickler):
    """Based on the pure-Python unpickler, because joblib's arrays and the limits need access to its stack.

    `more_substitutes` allows further globals, by their dotted names.
    """

    stack: list[Any]
    readline: Callable[[], bytes]

    def __init__(self, file: IO[bytes], more_substitutes: Mapping[str, Any], budget: PickleBudget) -> None:
        self._stream, self._file = file, CountedFile(file, budget)
        super().__init__(self._file, encoding="latin1")
        self.memo, self._more_substitutes, self._budget = _Memo(), more_substitutes, budget
        self.dispatch = CountedInstructions(_INSTRUCTIONS, budget)  # type: ignore[misc]

    def find_class(self, module: str, name: str) -> Any:
        dotted = f"{module[:80]}.{name[:80]}"
        dotted = dotted.replace("numpy._core.", "numpy.core.").replace("__builtin__.", "builtins.")
        for substitutes in (_SUBSTITUTES, self._more_substitutes):
            if dotted in substitutes:
                return substitutes[dotted]
        raise SurefootError(f"It asks to run {dotted[:80]!r}, which was refused. Use a file that holds only arrays.")

    def _load_build(self) -> None:
        """Replaces BUILD, which would call `__setstate__` or set any attribute."""
        state, target = self.stack.pop(), self.stack[-1]
        if isinstance(target, _JoblibArray):
            self.stack[-1] = target.value = self._read_joblib_array(state)
        elif isinstance(target, _PickledArray):
            _, shape, dtype, fortran_order, content = check_short_tuple(state)
            self._charge_strings(content)
            self.stack[-1] = target.value = _build_array(content, dtype, shape, "F" if fortran_order else "C")
        elif isinstance(target, PickledObject):
            target.state = state
        elif not isinstance(target, dict):
            raise pickle.UnpicklingError("state for something that takes none")

    def _load_put(self) -> None:
        """Replaces PUT, whose memo key can be an integer of any size."""
        check_keys([key := int(self.readline())])
        self.memo[key] = self.stack[-1]

    def _read_joblib_array(self, state: dict[str, Any]) -> Any:
        dtype = state["dtype"].to_dtype()
        if dtype.hasobject:  # joblib writes it as a nested pickle
            return SafeUnpickler(self._stream, self._more_substitutes, self._budget).load()
        if state.get("numpy_array_alignment_bytes"):  # one byte gives the length of the padding
            self._file.read(self._file.read(1)[0])
        size = math.prod(check_sizes(state["shape"])) * dtype.itemsize
        if any(isinstance(key, str) and key == _SKIPPED_KEY for key in self.stack[-2:-1]):
            self._file.skip(size)
            return None
        return _build_array(self._file.read(size), state["dtype"], state["shape"], state["order"])

    def _charge_strings(self, *values: Any) -> None:
        """Encoding a string copies it, and a pickle can have one string encoded any number of times."""
        self._budget.spend(sum(len(value) for value in values if isinstance(value, str)))


def _guard_instruction(opcode: bytes, check: Callable[[SafeUnpickler], None]) -> dict[int, Callable[[Any], None]]:
    """Return a dispatch entry that runs `check` before the standard instruction."""
    standard = _STANDARD_INSTRUCTIONS[opcode[0]]

    def instruction(unpickler: SafeUnpickler) -> None:
        check(unpickler)
        standard(unpickler)

    return {opcode[0]: instruction}


_STANDARD_INSTRUCTIONS: dict[int, Callable[[Any], None]] = pickle._Unpickler.dispatch
_REFUSED_OPCODES = b"".join(
    (pickle.INST, pickle.OBJ, pickle.NEWOBJ_EX, pickle.EXT1, pickle.EXT2, pickle.EXT4, pickle.FROZENSET)
)
_INSTRUCTIONS: dict[int, Callable[[Any], None]] = {
    **{opcode: instruction for opcode, instruction in _STANDARD_INSTRUCTIONS.items() if opcode not in _REFUSED_OPCODES},
    **_guard_instruction(pickle.REDUCE, lambda loader: loader._charge_strings(*check_short_tuple(loader.stack[-1]))),
    **_guard_instruction(pickle.NEWOBJ, lambda loader: loader._charge_strings(*check_short_tuple(loader.stack[-1]))),
    **_guard_instruction(pickle.SETITEM, lambda loader: check_keys(loader.stack[-2:-1])),
    **_guard_instruction(pickle.SETITEMS, lambda loader: check_keys(loader.stack[::2])),
    **_guard_instruction(pickle.DICT, lambda loader: check_keys(loader.stack[::2])),
    **_guard_instruction(pickle.ADDITEMS, lambda loader: check_keys(loader.stack)),
    pickle.BUILD[0]: SafeUnpickler._load_build,
    pickle.PUT[0]: SafeUnpickler._load_put,
    # The standard BYTEARRAY8 allocates the declared size before it reads anything.
    pickle.BYTEARRAY8[0]: _STANDARD_INSTRUCTIONS[pickle.BINBYTES8[0]],
}
