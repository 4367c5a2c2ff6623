"""Trackers write a folder for each video: one file to read, and others that belong to it."""

from pathlib import Path

from ..files import is_file
from . import gvhmr, tram, wham

# For each tool's main file, the folders and files beside it that could be mistaken for captures.
_WORKINGS = {
    gvhmr.MAIN: ("preprocess",),
    wham.MAIN: (),
    tram.CAMERA: ("hps", "images", "boxes.npy", "masks.npy", "tracks.npy"),
}


def main_file(folder: Path) -> Path | None:
    """The file to read, if a tracker wrote this folder."""
    return next((folder / name for name in _WORKINGS if is_file(folder / name)), None)


def workings(main: Path) -> tuple[str, ...]:
    return _WORKINGS[main.name]


def files_of(path: Path) -> list[Path]:
    """`path`, and every other file that reading it may open."""
    if path.suffix.lower() in (".npz", ".smpl", ".mcs", ".bvh"):
        return [path]
    beside = [path.parent / name for name in (gvhmr.KEYPOINTS, gvhmr.VIDEO, wham.TRACKING)]
    if path.suffix.lower() == ".npy":
        beside = [*tram.cameras_near(path), *tram.tracks_beside(path)]
    return [path, *(other for other in beside if is_file(other) and other != path.absolute())]
