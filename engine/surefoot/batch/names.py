"""Gives each input's result a file name that is unique on any file system."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

_MOST_NAME_BYTES = 200
"""File systems allow 255, which leaves room for a number and the suffixes."""


class NameAllocator:
    """Allocates names for inputs with these `bases` (see `CaptureSource`), avoiding the names that are `taken`."""

    def __init__(self, bases: Iterable[Path], taken: Iterable[str]) -> None:
        self._inputs_by_name = Counter(_fold_name(_sanitise(base.name)) for base in bases)
        self._taken = set(map(_fold_name, taken))
        self._counters: dict[str, Iterator[int]] = {}

    def allocate(self, base: Path) -> str:
        """The input's own name if no other has it. Otherwise its folder's name is added, and then a number."""
        plain, long = _sanitise(base.name), _sanitise(f"{base.parent.name}_{base.name}")
        numbered = (f"{long}_{number}" for number in self._counters.setdefault(_fold_name(long), itertools.count(2)))
        is_unique = self._inputs_by_name[_fold_name(plain)] == 1
        candidates = itertools.chain([plain] if is_unique else [], [long], numbered)
        name = next(candidate for candidate in candidates if _fold_name(candidate) not in self._taken)
        self._taken.add(_fold_name(name))
        return name


def _fold_name(name: str) -> str:
    """A key for comparing names. Windows and macOS ignore letter case, and macOS also how an accent is encoded."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())


def _sanitise(name: str) -> str:
    """A name that is not hidden or too long, and cannot be mistaken for another input's `NAME.person2`."""
    name = name.lstrip(".") or "clip"
    while len(name.encode(errors="replace")) > _MOST_NAME_BYTES:
        name = name[:-1]
    return re.sub(r"\.(?=person\d+$)", "_", name, flags=re.IGNORECASE)
