"""Parse the text of a BVH file into joints and channel values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from ...errors import SurefootError
from ...motion.limits import MOST_FRAMES, check_frame_count
from ..containers.archive import refuse_damage
from ..containers.fields import is_bounded
from ..containers.text_files import decode

_MOST_JOINTS, _MOST_NAME_CHARACTERS = 1000, 256
_MOST_JOINT_FRAMES = 8_000_000
"""Joints times frames."""
_MOST_HIERARCHY_CHARACTERS, _CHUNK_CHARACTERS = 2**22, 2**18
_SPACE = re.compile(r"\s")
_MOTION_HEADER = re.compile(r"\bMOTION\s+Frames[\s:]*(\d{1,9})\s+Frame\s*Time[\s:]*(\S{1,99})", re.IGNORECASE)
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_STANDARD_RATES = (30, 60, 120, 25, 24, 50, 100, 240, 30 / 1.001, 60 / 1.001, 24 / 1.001)
"""The commonest first, because a short frame time can fit several."""
_RATE_TOLERANCE = 0.041
"""The largest relative error of a frame time that is put down to rounding, as in 0.008 for 120 fps."""


@dataclass
class BvhJoint:
    """`channels` maps each channel's name, in lower case and in the file's order, to its column."""

    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: dict[str, int] = field(default_factory=dict)
    end_site: list[float] = field(default_factory=lambda: [0.0] * 3)


@dataclass(frozen=True)
class BvhFile:
    """`values` is (T, columns). `stated_frames` is the header's count, which may differ from T."""

    joints: list[BvhJoint]
    values: np.ndarray
    fps: float
    stated_frames: int


def parse(content: bytes) -> BvhFile:
    text = decode(content)
    if not (header := _MOTION_HEADER.search(text, 0, _MOST_HIERARCHY_CHARACTERS)):
        raise SurefootError("It has no MOTION section with 'Frames:' and 'Frame Time:'. Export it with its animation.")
    with refuse_damage("a BVH file"):
        joints, columns = _parse_hierarchy(iter(re.findall(r"[{}]|[^\s{}]+", text[: header.start()])))
        fps = _frame_time_to_fps(Decimal(header[2].replace(",", ".")))
    cut_short = SurefootError(f"It is cut short, or its frames do not each hold {columns} numbers. Export it again.")
    if not columns:
        raise cut_short
    stated_frames, max_frames = int(header[1]), min(MOST_FRAMES, _MOST_JOINT_FRAMES // len(joints))
    too_long = SurefootError(f"It has over {max_frames} frames of {len(joints)} joints. Cut the clip into parts.")
    if min(stated_frames, text.count("\n", header.end())) > max_frames:
        raise too_long
    chunks, count = [np.empty(0)], 0
    for chunk in _parse_values(text, header.end()):
        chunks.append(chunk)
        if (count := count + len(chunk)) > max_frames * columns:
            raise too_long
    frames, left_over = divmod(count, columns)
    # A wrong frame count is harmless, unless the first row shows that the channels were miscounted.
    first_row = text[header.end() : header.end() + _CHUNK_CHARACTERS].lstrip().splitlines()[:1]
    if left_over or (frames != stated_frames and any(len(row.split()) != columns for row in first_row)):
        raise cut_short
    if not frames:
        raise SurefootError("It holds a skeleton, but 0 frames of motion. Export it again with its animation.")
    check_frame_count(frames)
    return BvhFile(joints, np.concatenate(chunks).reshape(frames, columns), fps, stated_frames)


def _parse_hierarchy(words: Iterator[str]) -> tuple[list[BvhJoint], int]:
    """Return the joints, parents first, and the number of channels in all."""
    joints: list[BvhJoint] = []
    open_blocks: list[int | None] = []  # a joint's index, or None for an End Site
    columns = 0
    for word in map(str.upper, words):
        current = open_blocks[-1] if open_blocks else None
        if word in ("ROOT", "JOINT", "END", "ENDSITE"):
            name = " ".join(iter(words.__next__, "{"))[:_MOST_NAME_CHARACTERS]
            if word.startswith("END"):
                open_blocks.append(None)
            else:
                open_blocks.append(len(joints))
                joints.append(BvhJoint(name, current))
        elif word == "}":
            open_blocks.pop()
        elif word == "OFFSET" and current is not None:
            joints[current].offset = [_parse_number(next(words)) for _ in range(3)]
        elif word == "OFFSET" and len(open_blocks) > 1 and (owner := open_blocks[-2]) is not None:
            joints[owner].end_site = [_parse_number(next(words)) for _ in range(3)]
        elif word == "CHANNELS" and current is not None:
            for _ in range(int(next(words))):
                if not _CHANNEL.fullmatch(channel := next(words).lower()) or channel in joints[current].channels:
                    raise SurefootError(
                        f"Its joint {joints[current].name} has a channel {channel[:20]!r}. Export it again."
                    )
                joints[current].channels[channel], columns = columns, columns + 1
        if len(joints) > _MOST_JOINTS:
            raise SurefootError(f"It has over {_MOST_JOINTS} joints. Export only the body's.")
    if open_blocks:
        raise SurefootError("A brace in its HIERARCHY is never closed. Export it again.")
    return joints, columns


def _parse_number(word: str) -> float:
    """Accept a decimal comma, which some exporters take from the system's language."""
    if not is_bounded(value := float(word.replace(",", "."))):
        raise ValueError(word)
    return value


def _parse_values(text: str, start: int) -> Iterator[np.ndarray]:
    """Yield the numbers from `start` on, in chunks: splitting all the text at once would take gigabytes."""
    while start < len(text):
        space = _SPACE.search(text, start + _CHUNK_CHARACTERS)
        chunk = text[start : space.start() if space else None]
        try:
            values = np.array(chunk.replace(",", ".").split(), float)
        except ValueError:
            values = np.array([np.nan])
        if not is_bounded(values).all():
            _raise_on_bad_number(chunk, first_line=1 + max(text.count(end, 0, start) for end in "\r\n"))
        yield values
        start += len(chunk)


def _raise_on_bad_number(text: str, first_line: int) -> None:
    for number, line in enumerate(text.splitlines(), start=first_line):
        for word in line.split():
            try:
                _parse_number(word)
            except ValueError as error:
                raise SurefootError(f"Line {number} holds {word[:20]!r}, not a finite number. Mend it.") from error


def _frame_time_to_fps(frame_time: Decimal) -> float:
    """Return the standard rate that the time was rounded or truncated from, if there is one: 0.033 is 30 fps."""
    seconds, last_digit = float(frame_time), 10.0 ** int(frame_time.as_tuple().exponent)
    if not seconds > 0:
        raise SurefootError(f"Its 'Frame Time' is {seconds:g}. Give it the seconds that one frame lasts.")
    near = (rate for rate in _STANDARD_RATES if abs(rate * seconds - 1) < _RATE_TOLERANCE)
    return float(next((rate for rate in near if -last_digit < seconds - 1 / rate <= last_digit / 2), 1 / seconds))
