"""The clips that Surefoot can measure and restore."""

import math
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from ..errors import SurefootError
from .motion import Motion

SHORTEST_SECONDS = 1 / 3
FEWEST_FRAMES = 8
MOST_FRAMES = 216_000
MOST_PEOPLE, MOST_FRAMES_IN_ALL = 500, 500_000
"""In one file, or one scene."""
LONGEST_SECONDS = 3600
FPS_RANGE = (10, 480)
SIZE_RANGE = (0.2, 5.0)
"""Stature as a multiple of an average adult's."""
FASTEST_TRAVEL = 30.0
"""m/s that the pelvis may keep up for most of a clip; more means that the path is not in metres."""


def fewest_frames(fps: float) -> int:
    return max(FEWEST_FRAMES, math.ceil(SHORTEST_SECONDS * fps))


def check_frame_count(count: int) -> None:
    if not 0 < count <= MOST_FRAMES:
        raise SurefootError(f"It has {count} frames. Use a clip with 1 to {MOST_FRAMES}.")


def check_people(count: int) -> None:
    if not 0 < count <= MOST_PEOPLE:
        raise SurefootError(f"It holds {count} people. Use a capture with 1 to {MOST_PEOPLE}.")


def check_frames_in_all(counts: Iterable[int]) -> None:
    """`counts` has each person's, and is taken no further than the limit."""
    if any(total > MOST_FRAMES_IN_ALL for total in accumulate(counts)):
        raise SurefootError(f"Its people have over {MOST_FRAMES_IN_ALL} frames in all. Cut it into parts.")


def check_limits(motion: Motion) -> None:
    """Raise a `SurefootError` that says what to change, unless the clip is within every limit."""
    if not FPS_RANGE[0] <= motion.fps <= FPS_RANGE[1]:
        raise SurefootError(
            f"The frame rate is {motion.fps:g}. Set the capture's true rate, from {FPS_RANGE[0]} to {FPS_RANGE[1]}."
        )
    fewest = fewest_frames(motion.fps)
    if len(motion) < fewest:
        raise SurefootError(f"The clip has {len(motion)} frames. Use one with at least {fewest}.")
    most = min(MOST_FRAMES, int(LONGEST_SECONDS * motion.fps))
    if len(motion) > most:
        raise SurefootError(f"The clip has {len(motion)} frames. Cut it into parts of at most {most}.")
    size = motion.skeleton.size
    if not SIZE_RANGE[0] <= size <= SIZE_RANGE[1]:
        raise SurefootError(f"The skeleton is {size:.3g} times an adult's size. Scale it to metres.")
    speed = float(np.median(np.linalg.norm(np.diff(motion.root, axis=0), axis=1))) * motion.fps
    if speed > FASTEST_TRAVEL:
        raise SurefootError(f"The body travels at {speed:.0f} m/s. Scale its path to metres, or set its frame rate.")
