"""What keeps a small pickle from costing much: a pickle can repeat, nest and reuse whatever it has built."""

import pickle
from collections.abc import Callable, Iterable
from typing import IO, Any

from ...errors import SurefootError
from .archive import ByteBudget

MOST_STEPS = 2**26
FREE_STEPS, STEPS_PER_BYTE = 2**19, 4
"""Per byte of the file as it is stored. A tracker's numbers hardly compress, and take far fewer."""
_MOST_ARGUMENTS = 32
_LARGEST_NUMBER = 2**61 - 1
"""From here on, whole numbers share their hashes with smaller ones, and a dictionary of them is slow."""
_CHUNK_BYTES = 2**20


class PickleBudget:
    """For one file, with the pickles that are nested in it."""

    def __init__(self, stored_bytes: int, allowance: ByteBudget | None = None) -> None:
        self.spend = (allowance or ByteBudget()).spend
        self.steps_left = min(MOST_STEPS, FREE_STEPS + STEPS_PER_BYTE * stored_bytes)


class CountedInstructions(dict[int, Callable[[Any], None]]):
    """An unpickler's table of instructions."""

    budget: PickleBudget

    def __getitem__(self, code: int) -> Callable[[Any], None]:
        self.budget.steps_left -= 1
        if self.budget.steps_left < 0:
            raise SurefootError("It holds more objects than a capture of its size can. Export it again, or in parts.")
        return dict.__getitem__(self, code)


class CountedFile:
    def __init__(self, file: IO[bytes], budget: PickleBudget) -> None:
        self._file, self._budget = file, budget

    def read(self, size: int) -> bytes:
        self._budget.spend(size)
        return self._file.read(size)

    def readline(self) -> bytes:
        chunks = [b""]
        while not chunks[-1].endswith(b"\n") and (chunk := self._file.readline(_CHUNK_BYTES)):
            self._budget.spend(len(chunk))
            chunks.append(chunk)
        return b"".join(chunks)

    def skip(self, size: int) -> None:
        if self._file.seekable():
            self._file.seek(size, 1)
            return
        while size and (chunk := self._file.read(min(size, _CHUNK_BYTES))):
            size -= len(chunk)


def check_keys(keys: Iterable[Any]) -> None:
    """Hashing nested tuples can take years, or overflow the stack."""
    for key in keys:
        for part in check_short_tuple(key) if isinstance(key, tuple) else (key,):
            if isinstance(part, tuple) or (isinstance(part, int) and abs(part) >= _LARGEST_NUMBER):
                raise pickle.UnpicklingError("a key that no capture has")


def check_short_tuple(values: Any) -> tuple[Any, ...]:
    if not isinstance(values, tuple) or len(values) > _MOST_ARGUMENTS:
        raise pickle.UnpicklingError("not a short tuple")
    return values


def check_sizes(values: Any) -> tuple[int, ...]:
    """A shape, strides or an offset."""
    if not all(isinstance(value, int) and 0 <= value < _LARGEST_NUMBER for value in check_short_tuple(values)):
        raise pickle.UnpicklingError("not counts")
    return values
