"""Checks for the values in a scene. Each message starts with the field's name, so that a caller can say whose it is."""

import difflib
import numbers
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from .errors import SurefootError
from .motion.skeleton import JOINT_NAMES

_LONGEST_SHOWN = 200


def abbreviate(value: Any) -> str:
    """A user's value, short and on one line."""
    words = reprlib.repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
    return words if len(words) <= _LONGEST_SHOWN else f"{words[:_LONGEST_SHOWN]}..."


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def require_number(field: str, value: Any, least: float, most: float, unit: str = "") -> float:
    if not (_is_number(value) and least <= value <= most):
        raise SurefootError(
            f"{field} is {abbreviate(value)}. Give a number from {least:g} to {most:g} {unit}".strip() + "."
        )
    return float(value)


def require_whole_number(field: str, value: Any, least: int, most: int) -> int:
    if not (_is_number(value) and least <= value <= most and value == int(value)):
        raise SurefootError(f"{field} is {abbreviate(value)}. Give a whole number from {least} to {most}.")
    return int(value)


def require_vector(field: str, value: Any, length: int, longest: float, unit: str) -> tuple[float, ...]:
    parts = list(value) if isinstance(value, Iterable) else []
    if len(parts) != length or not all(map(_is_number, parts)):
        raise SurefootError(f"{field} is {abbreviate(value)}. Give {length} numbers, in {unit}.")
    if not (all(abs(part) <= longest for part in parts) and np.linalg.norm(np.array(parts, float)) <= longest * 1.001):
        raise SurefootError(f"{field} is {abbreviate(value)}. Give finite numbers, at most {longest:g} {unit} in all.")
    return tuple(map(float, parts))


def require_bool(field: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise SurefootError(f"{field} is {abbreviate(value)}. Give true or false.")
    return bool(value)


def require_text(field: str, value: Any) -> str:
    if not isinstance(value, str):
        raise SurefootError(f"{field} is {abbreviate(value)}. Give text in quotes.")
    return value


def suggest_name(wrong: Any, names: Iterable[str]) -> str:
    """The sentence that follows an unknown name."""
    names = list(names)
    close = difflib.get_close_matches(str(wrong)[:100].lower(), names, n=1, cutoff=0.75)
    return f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(names)}."


def require_joint(field: str, value: Any) -> str:
    if not isinstance(value, str) or value not in JOINT_NAMES:
        raise SurefootError(
            f"{field} names {abbreviate(value)}, which is no SMPL joint. {suggest_name(value, JOINT_NAMES)}"
        )
    return value


def store_fields(value: Any, **fields: Any) -> None:
    """Store the checked fields of a frozen value."""
    for name, checked in fields.items():
        object.__setattr__(value, name, checked)
