"""A name for each input's result that no other has, on any disk."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

_LONGEST_BYTES = 200
"""Disks allow 255, and a number and suffixes follow."""


def fold_name(name: str) -> str:
    """Windows and macOS ignore letter case, and macOS also how an accent is encoded."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())


class NameAllocator:
    """Gives out names for `homes`, besides those that are `taken`."""

    def __init__(self, homes: Iterable[Path], taken: Iterable[str]) -> None:
        self._namesakes = Counter(fold_name(_usable(home.name)) for home in homes)
        self._taken = set(map(fold_name, taken))
        self._numbers: dict[str, Iterator[int]] = {}

    def new(self, home: Path) -> str:
        """Its own, unless another wants that too: then with its folder's, and then with a number."""
        plain, long = _usable(home.name), _usable(f"{home.parent.name}_{home.name}")
        numbered = (f"{long}_{number}" for number in self._numbers.setdefault(fold_name(long), itertools.count(2)))
        choices = itertools.chain([plain] * (self._namesakes[fold_name(plain)] == 1), [long], numbered)
        name = next(choice for choice in choices if fold_name(choice) not in self._taken)
        self._taken.add(fold_name(name))
        return name


def _usable(name: str) -> str:
    """Neither hidden nor too long, and never what another input's second person is called."""
    name = name.lstrip(".") or "clip"
    while len(name.encode(errors="replace")) > _LONGEST_BYTES:
        name = name[:-1]
    return re.sub(r"\.(?=person\d+$)", "_", name, flags=re.IGNORECASE)
