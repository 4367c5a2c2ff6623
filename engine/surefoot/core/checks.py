"""Checks for single values from a user, such as a scene's fields and a restore's options.

Each `require_` function returns the value as a plain Python type, or raises a `SurefootError`. The message starts with
the field's name, so that a caller can put the field's owner before it.
"""

import difflib
import numbers
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from .errors import SurefootError
from .motion.skeleton import JOINT_NAMES

_MOST_QUOTED_CHARACTERS = 200


def abbreviate(value: Any) -> str:
    """A user's value as a message quotes it: short, and on one line."""
    text = reprlib.repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
    return text if len(text) <= _MOST_QUOTED_CHARACTERS else f"{text[:_MOST_QUOTED_CHARACTERS]}..."


def suggest_name(wrong: Any, names: Iterable[str]) -> str:
    """A sentence that offers the closest of `names`, or lists them all."""
    names = list(names)
    close = difflib.get_close_matches(str(wrong)[:100].lower(), names, n=1, cutoff=0.75)
    return f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(names)}."


def require_number(field: str, value: Any, least: float, most: float, unit: str = "") -> float:
    if not (_is_number(value) and least <= value <= most):
        raise _make_error(field, value, f"a number from {least:g} to {most:g} {unit}".strip())
    return float(value)


def require_whole_number(field: str, value: Any, least: float, most: float) -> int:
    if not (_is_number(value) and least <= value <= most and value == int(value)):
        raise _make_error(field, value, f"a whole number from {least} to {most}")
    return int(value)


def require_vector(field: str, value: Any, length: int, longest: float, unit: str) -> tuple[float, ...]:
    """`length` is the number of components, and `longest` the greatest norm."""
    parts = list(value) if isinstance(value, Iterable) else []
    if len(parts) != length or not all(map(_is_number, parts)):
        raise _make_error(field, value, f"{length} numbers, in {unit}")
    if not (all(abs(part) <= longest for part in parts) and np.linalg.norm(np.array(parts, float)) <= longest * 1.001):
        raise _make_error(field, value, f"finite numbers, at most {longest:g} {unit} in all")
    return tuple(map(float, parts))


def require_bool(field: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise _make_error(field, value, "true or false")
    return bool(value)


def require_text(field: str, value: Any) -> str:
    if not isinstance(value, str):
        raise _make_error(field, value, "text in quotes")
    return value


def require_joint(field: str, value: Any) -> str:
    if not isinstance(value, str) or value not in JOINT_NAMES:
        advice = suggest_name(value, JOINT_NAMES)
        raise SurefootError(f"{field} names {abbreviate(value)}, which is no SMPL joint. {advice}")
    return value


def store_fields(value: Any, **fields: Any) -> None:
    """Set the checked fields of a frozen dataclass, from its `__post_init__`."""
    for name, checked in fields.items():
        object.__setattr__(value, name, checked)


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _make_error(field: str, value: Any, wanted: str) -> SurefootError:
    return SurefootError(f"{field} is {abbreviate(value)}. Give {wanted}.")
