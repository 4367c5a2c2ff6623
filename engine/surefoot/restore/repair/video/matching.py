"""Which of a video's frames and pixels belong to a motion's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from ....core.errors import SurefootError
from ....core.motion.motion import Motion
from .reading import VideoFile

_SPARE_FRAMES = 2
"""Decoders disagree about a video's last frames, and resamplers about its length."""
_OFF_CENTRE = 0.1
"""How far a calibrated camera's axis may be from the middle of the picture, as a share of half its size."""
_ROUNDING = 0.005
"""The same for a picture that was scaled to whole pixels."""


@dataclass(frozen=True, eq=False)
class VideoAlignment:
    """
    numbers: (T,) the video's frame for each of the motion's.
    turns: quarter turns anticlockwise that make the stored picture the camera's.
    scale: the video's pixels in one of the camera's.
    """

    video: VideoFile
    numbers: np.ndarray
    turns: int
    scale: float

    @property
    def size(self) -> np.ndarray:
        """The picture's width and height in the camera's pixels."""
        return np.roll(self.video.size, self.turns) / self.scale

    def pictures(self, frames: np.ndarray, working: Callable[[], None]) -> Iterator[np.ndarray]:
        """(H, W, 3) RGB for the motion's `frames`, which must not descend."""
        return (np.rot90(picture, self.turns) for picture in self.video.pictures(self.numbers[frames], working))


def align_video(motion: Motion, working: Callable[[], None] = lambda: None) -> VideoAlignment:
    """Raises `SurefootError` unless the footage's video can be read, and has the motion's length and camera's shape."""
    assert motion.footage and motion.footage.video
    video = VideoFile.of(motion.footage.video, working)
    return VideoAlignment(video, _frame_numbers(video, motion), *_framing(video, 2 * motion.footage.intrinsics[:2, 2]))


def with_video(motion: Motion, video: str | PathLike[str], working: Callable[[], None] = lambda: None) -> Motion:
    """`motion` with the video that it was captured from. Raises `SurefootError` if that cannot be the one."""
    if motion.footage is None:
        raise SurefootError("The motion has no camera, so a video cannot be laid over it. Leave the video out.")
    motion = replace(motion, footage=replace(motion.footage, video=Path(video)))
    align_video(motion, working)
    return motion


def _frame_numbers(video: VideoFile, motion: Motion) -> np.ndarray:
    """Most tools give one pose for each frame, whatever rate they then claim. The others resample."""
    frames, spare = np.arange(len(motion)), abs(len(video) - len(motion))
    longest_frame = max(1 / motion.fps, video.seconds / len(video))
    if spare <= _SPARE_FRAMES:
        return np.minimum(frames, len(video) - 1)
    if abs(video.seconds - motion.seconds) <= _SPARE_FRAMES * longest_frame:
        return np.searchsorted((video.times[1:] + video.times[:-1]) / 2, frames / motion.fps)
    raise SurefootError(
        f"The video has {len(video)} frames ({video.seconds:.1f} s) and the motion {len(motion)} "
        f"({motion.seconds:.1f} s). Choose the video that it was captured from, uncut."
    )


def _framing(video: VideoFile, expected: np.ndarray) -> tuple[int, float]:
    """`expected` is the size of a picture with the camera's axis in its middle."""
    for turns in (video.turns, 0):  # some capture tools ignore a phone's rotation tag
        across, down = np.roll(video.size, turns) / np.maximum(expected, 1)
        if abs(across / down - 1) > _ROUNDING and max(abs(across - 1), abs(down - 1)) < _OFF_CENTRE:
            return turns, 1.0
        if abs(across / down - 1) < _OFF_CENTRE:
            return turns, float(across + down) / 2
    width, height = np.roll(video.size, video.turns)
    raise SurefootError(
        f"The video is {width} by {height} pixels, and the capture's was {expected[0]:.0f} by {expected[1]:.0f}. "
        "Choose the video that it was captured from, uncropped."
    )
