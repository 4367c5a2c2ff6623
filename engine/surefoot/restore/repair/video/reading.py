"""Read a video file's frames by number, without applying its rotation tag."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ....core.errors import SurefootError
from ...extras import require_extra

_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,gif"
"""FFmpeg's names. Playlists are left out, because they make it open other files and addresses."""
_INDEXED = ("mov", "matroska")
"""Containers whose time stamps can be trusted after a seek. The others are decoded from their start."""
_DAMAGED = "The video is cut short or damaged, or is no video. Copy or export it again, as .mp4 or .mov."


@contextmanager
def _open_container(path: Path) -> Iterator[Any]:
    require_extra("video", "Reading a video")
    try:
        import av
    except (ImportError, OSError) as error:
        raise SurefootError(f"The video decoder does not load ({error}). Install the video extra again.") from error
    try:
        file = path.open("rb")
    except OSError as error:
        raise SurefootError(f"Cannot open the video {path} ({error.strerror}). Choose it again.") from error
    try:
        with file, av.open(file, "r", options={"format_whitelist": _CONTAINERS}) as container:
            if not container.streams.video:
                raise SurefootError(_DAMAGED)
            yield container
    except (av.FFmpegError, OSError) as error:
        raise SurefootError(_DAMAGED) from error


@dataclass(frozen=True, eq=False)
class VideoFile:
    """The index of a video file.

    stamps: (N,) when each frame is shown, in ticks of `tick` seconds.
    keys: the keyframes, at which decoding can start.
    size: the width and height as stored.
    turns: the quarter turns anticlockwise that a player gives the picture.
    """

    path: Path
    stamps: np.ndarray
    tick: float
    keys: np.ndarray
    size: tuple[int, int]
    turns: int

    @classmethod
    def scan(cls, path: Path, heartbeat: Callable[[], None] = lambda: None) -> "VideoFile":
        """Reads the whole file, but decodes only its first frame. `heartbeat` is called often, and may raise."""
        with _open_container(path) as container:
            stream, first, packets = container.streams.video[0], None, []
            for packet in container.demux(stream):
                heartbeat()
                first = first or next(iter(packet.decode()), None)
                if packet.size and not packet.is_discard:  # a phone trims a video by hiding frames
                    packets.append((packet.dts or 0 if packet.pts is None else packet.pts, packet.is_keyframe))
            if first is None or len(packets) < 2:
                raise SurefootError(_DAMAGED)
            stamps, is_key = np.array(sorted(packets)).T
            keys = np.flatnonzero(is_key & container.format.name.startswith(_INDEXED))
            turns = round(first.rotation / 90) % 4
            return cls(path, stamps, float(stream.time_base), keys, (first.width, first.height), turns)

    def __len__(self) -> int:
        return len(self.stamps)

    @property
    def times(self) -> np.ndarray:
        """(N,) seconds from the first frame. A phone's frames are not evenly spaced."""
        return (self.stamps - self.stamps[0]) * self.tick

    @property
    def seconds(self) -> float:
        return float(self.times[-1]) * len(self) / (len(self) - 1)

    def read_pictures(self, numbers: np.ndarray, heartbeat: Callable[[], None]) -> Iterator[np.ndarray]:
        """(H, W, 3) RGB for each of the frames `numbers`, which must not descend. `heartbeat` is called often."""
        with _open_container(self.path) as container:
            stream = container.streams.video[0]
            decoded, at, frame = container.decode(stream), -1, None
            for number in numbers:
                key = self.keys[self.keys <= number].max(initial=0)
                if key > at + 1:
                    container.seek(int(self.stamps[key]), stream=stream)
                    decoded = container.decode(stream)
                while at < number:
                    heartbeat()
                    if (frame := next(decoded, None)) is None:
                        raise SurefootError(_DAMAGED)
                    at = int(np.searchsorted(self.stamps, frame.pts)) if len(self.keys) else at + 1
                assert frame is not None
                yield frame.to_ndarray(format="rgb24", width=self.size[0], height=self.size[1])
