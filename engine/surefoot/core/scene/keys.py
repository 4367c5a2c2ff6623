"""Keys that change a character's strength, or a joint's stiffness, over time."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from .. import checks
from ..errors import SurefootError
from ..motion.limits import MOST_FRAMES

STRENGTH = "strength"
Keys = Sequence[tuple[int, float]]
"""Frames in rising order, each with a value. It changes evenly between them, and is held beyond them."""


def require_keys(keyed: Any) -> dict[str, Keys]:
    if not isinstance(keyed, Mapping):
        raise SurefootError(f"keys is {checks.abbreviate(keyed)}. Give strength or joints' names, each with its keys.")
    checked: dict[str, Keys] = {}
    for name, keys in keyed.items():
        field, least = f"keys.{name if name == STRENGTH else checks.require_joint('keys', name)}", -(name != STRENGTH)
        if not (isinstance(keys, list | tuple) and keys and all(_is_pair(key) for key in keys)):
            raise SurefootError(f"{field} is {checks.abbreviate(keys)}. Give pairs of a frame and a value.")
        checked[name] = tuple(
            (
                checks.require_whole_number(f"{field}[{index}]'s frame", frame, 0, MOST_FRAMES),
                checks.require_number(f"{field}[{index}]'s value", value, least, 1),
            )
            for index, (frame, value) in enumerate(keys)
        )
        if any(earlier[0] >= later[0] for earlier, later in pairwise(checked[name])):
            raise SurefootError(f"{field} has frames that do not rise. Put its keys in order, one to a frame.")
    return checked


def evaluate_keys(keys: Keys, frame: float) -> float:
    after = bisect_right(keys, frame, key=lambda key: key[0])
    (start, first), (end, last) = keys[max(after - 1, 0)], keys[min(after, len(keys) - 1)]
    return first + (last - first) * (frame - start) / (end - start) if end > start else first


def _is_pair(key: Any) -> bool:
    return isinstance(key, list | tuple) and len(key) == 2
