"""Limits on the time and memory of unpickling. A tiny pickle can repeat and nest its objects into a huge one."""

import pickle
from collections.abc import Callable, Iterable
from typing import IO, Any

from ...errors import SurefootError
from .archive import ByteBudget

_MOST_INSTRUCTIONS = 2**26
_FREE_INSTRUCTIONS, _INSTRUCTIONS_PER_BYTE = 2**19, 4
"""Any file may run the free ones, and more for each stored byte. Real captures hardly compress, and need far fewer."""
_MOST_TUPLE_LENGTH = 32
_HASH_MODULUS = 2**61 - 1
"""Integers from here on share their hashes with smaller ones, which would let a file make a dictionary slow."""
_CHUNK_BYTES = 2**20


class PickleBudget:
    """The instructions and bytes that one file, with the pickles nested in it, may still use."""

    def __init__(self, stored_bytes: int, byte_budget: ByteBudget | None = None) -> None:
        self.spend = (byte_budget or ByteBudget()).spend
        self.instructions_left = min(_MOST_INSTRUCTIONS, _FREE_INSTRUCTIONS + _INSTRUCTIONS_PER_BYTE * stored_bytes)


class CountedInstructions(dict[int, Callable[[Any], None]]):
    """An unpickler's dispatch table, which charges each look-up to the budget."""

    def __init__(self, instructions: dict[int, Callable[[Any], None]], budget: PickleBudget) -> None:
        super().__init__(instructions)
        self._budget = budget

    def __getitem__(self, opcode: int) -> Callable[[Any], None]:
        self._budget.instructions_left -= 1
        if self._budget.instructions_left < 0:
            raise SurefootError("It holds more objects than a capture of its size can. Export it again, or in parts.")
        return dict.__getitem__(self, opcode)


class CountedFile:
    """A file that charges what is read to the budget. What is skipped is free."""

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
    """Refuse keys that are costly to hash: huge integers, and nested tuples, which can take years or crash Python."""
    for key in keys:
        for part in check_short_tuple(key) if isinstance(key, tuple) else (key,):
            if isinstance(part, tuple) or (isinstance(part, int) and abs(part) >= _HASH_MODULUS):
                raise pickle.UnpicklingError("a key that no capture has")


def check_short_tuple(values: Any) -> tuple[Any, ...]:
    if not isinstance(values, tuple) or len(values) > _MOST_TUPLE_LENGTH:
        raise pickle.UnpicklingError("not a short tuple")
    return values


def check_sizes(values: Any) -> tuple[int, ...]:
    """Return a shape, strides or offsets, if they are a short tuple of non-negative integers."""
    if not all(isinstance(value, int) and 0 <= value < _HASH_MODULUS for value in check_short_tuple(values)):
        raise pickle.UnpicklingError("not sizes")
    return values
