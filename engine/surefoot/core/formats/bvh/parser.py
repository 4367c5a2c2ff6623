"""The text of a BVH file, as joints and numbers."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from ...errors import SurefootError
from ...motion.limits import MOST_FRAMES, check_frame_count
from ..containers.archive import refuse_damage
from ..containers.fields import LARGEST_VALUE

_MOST_JOINTS, _LONGEST_NAME = 1000, 256
MOST_JOINT_FRAMES = 8_000_000
_MOST_HIERARCHY_LETTERS, _CHUNK_LETTERS = 2**22, 2**18
_SPACE = re.compile(r"\s")
_MOTION = re.compile(r"\bMOTION\s+Frames[\s:]*(\d{1,9})\s+Frame\s*Time[\s:]*(\S{1,99})", re.IGNORECASE)
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_USUAL_RATES = (30, 60, 120, 25, 24, 50, 100, 240, 30 / 1.001, 60 / 1.001, 24 / 1.001)


@dataclass
class BvhJoint:
    """`channels` are in lower case and in the file's order, each with its column."""

    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class BvhFile:
    """`values` is (T, columns)."""

    joints: list[BvhJoint]
    values: np.ndarray
    fps: float
    stated_frames: int


def decode(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), "replace")


def parse(content: bytes) -> BvhFile:
    text = decode(content)
    if not (header := _MOTION.search(text, 0, _MOST_HIERARCHY_LETTERS)):
        raise SurefootError("It has no MOTION section with 'Frames:' and 'Frame Time:'. Export it with its animation.")
    with refuse_damage("a BVH file"):
        joints, columns = _hierarchy(iter(re.findall(r"[{}]|[^\s{}]+", text[: header.start()])))
        fps = _rate(Decimal(header[2].replace(",", ".")))
    cut_short = SurefootError(f"It is cut short, or its frames do not each hold {columns} numbers. Export it again.")
    if not columns:
        raise cut_short
    most = min(MOST_FRAMES, MOST_JOINT_FRAMES // len(joints))
    too_long = SurefootError(f"It has over {most} frames of {len(joints)} joints. Cut the clip into parts.")
    if min(int(header[1]), text.count("\n", header.end())) > most:
        raise too_long
    chunks, count = [np.empty(0)], 0
    for chunk in _values(text, header.end()):
        chunks.append(chunk)
        if (count := count + len(chunk)) > most * columns:
            raise too_long
    frames, left_over = divmod(count, columns)
    first_row = text[header.end() : header.end() + _CHUNK_LETTERS].lstrip().splitlines()[:1]
    if left_over or (frames != int(header[1]) and any(len(row.split()) != columns for row in first_row)):
        raise cut_short
    check_frame_count(frames)
    return BvhFile(joints, np.concatenate(chunks).reshape(frames, columns), fps, int(header[1]))


def _hierarchy(words: Iterator[str]) -> tuple[list[BvhJoint], int]:
    joints: list[BvhJoint] = []
    inside: list[int | None] = []  # None for an End Site
    columns = 0
    for word in map(str.upper, words):
        current = inside[-1] if inside else None
        if word in ("ROOT", "JOINT", "END", "ENDSITE"):
            name = " ".join(iter(words.__next__, "{"))[:_LONGEST_NAME]
            inside.append(None if word.startswith("END") else len(joints))
            joints += [] if word.startswith("END") else [BvhJoint(name, current)]
        elif word == "}":
            inside.pop()
        elif word == "OFFSET" and current is not None:
            joints[current].offset = [_number(next(words)) for _ in range(3)]
        elif word == "CHANNELS" and current is not None:
            for _ in range(int(next(words))):
                if not _CHANNEL.fullmatch(channel := next(words).lower()) or channel in joints[current].channels:
                    raise SurefootError(
                        f"Its joint {joints[current].name} has a channel {channel[:20]!r}. Export it again."
                    )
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


def _values(text: str, start: int) -> Iterator[np.ndarray]:
    while start < len(text):
        space = _SPACE.search(text, start + _CHUNK_LETTERS)
        chunk = text[start : space.start() if space else None]
        try:
            values = np.array(chunk.replace(",", ".").split(), float)
        except ValueError:
            values = np.array([np.nan])
        if not (abs(values) < LARGEST_VALUE).all():
            _name_the_bad_number(chunk, first_line=1 + max(text.count(end, 0, start) for end in "\r\n"))
        yield values
        start += len(chunk)


def _name_the_bad_number(text: str, first_line: int) -> None:
    for number, line in enumerate(text.splitlines(), start=first_line):
        for word in line.split():
            try:
                _number(word)
            except ValueError as error:
                raise SurefootError(f"Line {number} holds {word[:20]!r}, not a finite number. Mend it.") from error


def _rate(frame_time: Decimal) -> float:
    """The usual rate that the time was rounded or cut from, if there is one: 0.033 is 30 fps."""
    seconds, last_digit = float(frame_time), 10.0 ** int(frame_time.as_tuple().exponent)
    if not seconds > 0:
        raise SurefootError(f"Its 'Frame Time' is {seconds:g}. Give it the seconds that one frame lasts.")
    near = (rate for rate in _USUAL_RATES if abs(rate * seconds - 1) < 0.041)
    return float(next((rate for rate in near if -last_digit < seconds - 1 / rate <= last_digit / 2), 1 / seconds))
