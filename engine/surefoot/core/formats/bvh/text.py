"""The text of a BVH file, as joints and numbers."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from ...errors import SurefootError
from ...motion.limits import MOST_FRAMES
from ..archive import MOST_UNPACKED_BYTES, parsing, too_large
from ..fields import LARGEST_VALUE

_MOST_JOINTS = 1000
_POSE_BYTES = 128
_MOTION = re.compile(r"\bMOTION\s+Frames\s*:?\s*(\d{1,9})\s+Frame\s*Time\s*:?\s*(\S+)", re.IGNORECASE)
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_USUAL_RATES = (30, 60, 120, 25, 24, 50, 100, 240, 30 / 1.001, 60 / 1.001, 24 / 1.001)


@dataclass
class Joint:
    """`channels` are in lower case and in the file's order, each with its column."""

    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Bvh:
    """`values` is (T, columns)."""

    joints: list[Joint]
    values: np.ndarray
    fps: float
    stated_frames: int


def decoded(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), "replace")


def parse(content: bytes) -> Bvh:
    text = decoded(content)
    if not (header := _MOTION.search(text)):
        raise SurefootError("It has no MOTION section with 'Frames:' and 'Frame Time:'. Export it with its animation.")
    with parsing("a BVH file"):
        joints, columns = _hierarchy(iter(re.findall(r"[{}]|[^\s{}]+", text[: header.start()])))
        fps = _rate(Decimal(header[2].replace(",", ".")))
    first_line = len(text[: header.end()].splitlines())
    values = np.fromiter(_values(text[header.end() :], first_line), float)
    frames, left_over = divmod(len(values), max(columns, 1))
    if left_over or not columns:
        raise SurefootError(f"It is cut short, or its frames do not each hold {columns} numbers. Export it again.")
    if not 0 < frames <= MOST_FRAMES:
        raise SurefootError(f"It has {frames} frames. Use a clip with 1 to {MOST_FRAMES}.")
    if frames * len(joints) * _POSE_BYTES > MOST_UNPACKED_BYTES:
        raise too_large()
    return Bvh(joints, values.reshape(frames, columns), fps, int(header[1]))


def _hierarchy(words: Iterator[str]) -> tuple[list[Joint], int]:
    joints: list[Joint] = []
    inside: list[int | None] = []  # None for an End Site
    columns = 0
    for word in map(str.upper, words):
        current = inside[-1] if inside else None
        if word in ("ROOT", "JOINT", "END", "ENDSITE"):
            name = " ".join(iter(words.__next__, "{"))
            inside.append(None if word.startswith("END") else len(joints))
            joints += [] if word.startswith("END") else [Joint(name, current)]
        elif word == "}":
            inside.pop()
        elif word == "OFFSET" and current is not None:
            joints[current].offset = [_number(next(words)) for _ in range(3)]
        elif word == "CHANNELS" and current is not None:
            for _ in range(int(next(words))):
                if not _CHANNEL.fullmatch(channel := next(words).lower()) or channel in joints[current].channels:
                    raise SurefootError(f"Its joint {joints[current].name} has a channel {channel!r}. Export it again.")
                joints[current].channels[channel], columns = columns, columns + 1
        if len(joints) > _MOST_JOINTS:
            raise SurefootError(f"It has over {_MOST_JOINTS} joints. Export only the body's.")
    if inside:
        raise SurefootError("A brace in its HIERARCHY is never closed. Export it again.")
    return joints, columns


def _number(word: str) -> float:
    """Some exporters write the decimal comma of their system's language."""
    if not abs(value := float(word.replace(",", "."))) < LARGEST_VALUE:
        raise ValueError(word)
    return value


def _values(text: str, first_line: int) -> Iterator[float]:
    for number, line in enumerate(text.splitlines(), start=first_line):
        for word in line.split():
            try:
                yield _number(word)
            except ValueError as error:
                raise SurefootError(f"Line {number} holds {word[:20]!r}, not a finite number. Mend it.") from error


def _rate(frame_time: Decimal) -> float:
    """The usual rate that the time was rounded or cut from, if there is one: 0.033 is 30 fps."""
    seconds, last_digit = float(frame_time), 10.0 ** int(frame_time.as_tuple().exponent)
    if not seconds > 0:
        raise SurefootError(f"Its 'Frame Time' is {seconds:g}. Give it the seconds that one frame lasts.")
    near = (rate for rate in _USUAL_RATES if abs(rate * seconds - 1) < 0.041)
    return float(next((rate for rate in near if -last_digit < seconds - 1 / rate <= last_digit / 2), 1 / seconds))
