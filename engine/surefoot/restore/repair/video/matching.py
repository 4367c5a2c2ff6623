"""Align a video with a motion: which frame shows each pose, and how its pixels map to the camera's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from ....core.errors import SurefootError
from ....core.motion.motion import Motion
from .reading import VideoFile

_SPARE_FRAMES = 2
"""The lengths may differ by this much, since decoders and resamplers disagree about a video's last frames."""
_OFF_CENTRE = 0.1
"""How far a calibrated camera's axis may be from the middle of the picture, as a share of half its size."""
_ROUNDING = 0.005
"""How far the aspect ratio may be off only because a scaled picture was rounded to whole pixels."""


@dataclass(frozen=True, eq=False)
class VideoAlignment:
    """How a video lies over a motion.

    numbers: (T,) the video's frame for each of the motion's.
    turns: quarter turns anticlockwise that make the stored picture the camera's.
    scale: the video's pixels per camera pixel.
    """

    video: VideoFile
    numbers: np.ndarray
    turns: int
    scale: float

    @property
    def size(self) -> np.ndarray:
        """The picture's width and height in the camera's pixels."""
        return np.roll(self.video.size, self.turns) / self.scale

    def read_pictures(self, frames: np.ndarray, heartbeat: Callable[[], None]) -> Iterator[np.ndarray]:
        """(H, W, 3) RGB for the motion's `frames`, which must not descend."""
        return (np.rot90(picture, self.turns) for picture in self.video.read_pictures(self.numbers[frames], heartbeat))


def align_video(motion: Motion, heartbeat: Callable[[], None] = lambda: None) -> VideoAlignment:
    """Raises `SurefootError` unless the footage's video can be read, and has the motion's length and camera's shape."""
    assert motion.footage and motion.footage.video
    video = VideoFile.scan(motion.footage.video, heartbeat)
    return VideoAlignment(
        video, _match_frames(video, motion), *_match_framing(video, 2 * motion.footage.intrinsics[:2, 2])
    )


def with_video(motion: Motion, video: str | PathLike[str], heartbeat: Callable[[], None] = lambda: None) -> Motion:
    """`motion` with the video that it was captured from. Raises `SurefootError` if that cannot be the one."""
    if motion.footage is None:
        raise SurefootError("The motion has no camera, so a video cannot be laid over it. Leave the video out.")
    motion = replace(motion, footage=replace(motion.footage, video=Path(video)))
    align_video(motion, heartbeat)
    return motion


def _match_frames(video: VideoFile, motion: Motion) -> np.ndarray:
    """By number if the counts agree, as they do for most capture tools whatever rate they state, or else by time."""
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


def _match_framing(video: VideoFile, expected: np.ndarray) -> tuple[int, float]:
    """The quarter turns and the scale. `expected` is the size of a picture centred on the camera's principal point."""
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
