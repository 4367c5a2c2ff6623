"""Names what is wrong in each frame of the comparison. Both sides are measured alike."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import binary_erosion, uniform_filter1d

from surefoot.core.motion.motion import Motion
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.body import Body

_TITLES = "Captured", "After Restore Physics"
_SOUND = "planted"
_BALLS = [JOINT["left_foot"], JOINT["right_foot"]]
_STILL, _SLIDING = 0.001, 0.03
"""Metres a second."""
_OFF_THE_FLOOR = 0.01
"""Metres, up or down."""
_SMOOTHING_FRAMES = 11
"""The numbers are averaged over this many frames, so that they can be read before they change."""
_INK, _WRONG, _RIGHT = (25, 30, 38), (196, 36, 28), (18, 122, 62)


def find_footfalls(motion: Motion, performed: Motion) -> np.ndarray:
    """(T, 2, 2) the x and y of the ball of each foot that the performer had planted; NaN for the others."""
    return np.where(_find_planted(performed)[..., None], motion.in_world()[0][:, _BALLS, :2], np.nan)


def make_captions(motion: Motion, performed: Motion) -> list[list[str]]:
    """For each frame, its faults or "planted". There is no caption while the performer was in the air."""
    grounded = _measure_clearances(performed) < _OFF_THE_FLOOR / 2
    heights, speeds = (
        _smooth(_measure_clearances(motion), grounded),
        _smooth(_measure_ball_speeds(motion), _find_planted(performed)),
    )
    faults = [
        [f"{'floats' if height > 0 else 'sinks'} {100 * abs(height):.0f} cm"] * bool(abs(height) > _OFF_THE_FLOOR)
        + [f"slides {100 * speed:.0f} cm/s"] * bool(speed > _SLIDING)
        for height, speed in zip(heights, speeds, strict=True)
    ]
    return [(found or [_SOUND]) * bool(down) for found, down in zip(faults, grounded[:, 0], strict=True)]


def add_captions(folder: Path, motions: Sequence[Motion], performed: Motion) -> None:
    """Draws on the folder's PNGs, which are named by their frame from 1. `motions` stand from left to right."""
    sides = [make_captions(motion, performed) for motion in motions]
    title_font, font = ImageFont.load_default(26), ImageFont.load_default(21)
    for path in folder.glob("*.png"):
        picture = Image.open(path).convert("RGB")
        pen, (width, height) = ImageDraw.Draw(picture), picture.size
        pen.line([(width / 2, 0), (width / 2, height)], "white", 4)
        for side, title in enumerate(_TITLES):
            pen.text((side * width / 2 + 18, 14), title, _INK, title_font)
            for place, words in enumerate(sides[side][int(path.stem) - 1]):
                left = side * width / 2 + 18 + 152 * place
                box = left, height - 46, left + font.getlength(words) + 24, height - 12
                pen.rounded_rectangle(box, 8, _RIGHT if words == _SOUND else _WRONG)
                pen.text((left + 12, height - 29), words, "white", font, anchor="lm")
        picture.save(path)


def _find_planted(performed: Motion) -> np.ndarray:
    """Whether each foot is planted: (T, 2). The frame at either end of a stance is uncertain, and left out."""
    return binary_erosion(_measure_ball_speeds(performed) < _STILL, np.ones((3, 1)), border_value=1)


def _smooth(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """(T,) the mean around each frame of those `values` (T, n) that are `counted`."""
    total, count = (uniform_filter1d(each.sum(1, float), _SMOOTHING_FRAMES) for each in (values * counted, counted))
    return total / np.maximum(count, 1e-6)


def _measure_clearances(motion: Motion) -> np.ndarray:
    """(T, 1) metres from the floor up to the body's lowest point."""
    body = Body(motion.skeleton)
    return body.heights(body.points(motion)).min(1, keepdims=True)


def _measure_ball_speeds(motion: Motion) -> np.ndarray:
    """The horizontal speed (T, 2) of the ball of each foot, in m/s."""
    return np.linalg.norm(np.gradient(motion.in_world()[0][:, _BALLS, :2], axis=0), axis=-1) * motion.fps
