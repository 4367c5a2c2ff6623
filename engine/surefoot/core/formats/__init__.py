"""Capture files in, the clip format out. A file is recognised by what it holds, not by its name."""

import warnings
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..errors import SurefootError
from ..files import write_whole
from ..motion.motion import Motion
from ..report import Restoration
from . import amass, clip, flat, gvhmr, meshcapade
from .archive import Archive, npz_bytes, open_archive
from .capture import Capture

__all__ = ["SUFFIXES", "Capture", "checked_clip_path", "load", "read_capture", "save"]

SUFFIXES = (".pt", ".npz", ".smpl")
"""For file browsers."""
_FORMATS = (gvhmr, meshcapade, clip, amass, flat)


def read_capture(path: str | PathLike[str], fps: float | None = None) -> Capture:
    """A file's motion, with notes for the user on what had to be assumed. `fps` overrides the file's rate."""
    try:
        with open_archive(Path(path)) as archive:
            capture = _read(archive)
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error
    if fps is None:
        return capture
    return replace(capture, motion=replace(capture.motion, fps=float(fps)), rate_assumed=False)


def load(path: str | PathLike[str], fps: float | None = None) -> Motion:
    """`read_capture` for scripts: the notes become warnings."""
    capture = read_capture(path, fps)
    for note in capture.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return capture.motion


def save(motion: Motion | Restoration, path: str | PathLike[str]) -> None:
    """Write the clip format, with the motion's own skeleton."""
    if isinstance(motion, Restoration):
        motion = motion.motion
    write_whole(checked_clip_path(path), npz_bytes(clip.to_arrays(motion)))


def checked_clip_path(path: str | PathLike[str]) -> Path:
    if Path(path).suffix.lower() != ".npz":
        raise SurefootError(f"Cannot write {path}: Surefoot saves clips as .npz. Give a name that ends so.")
    return Path(path)


def _read(archive: Archive) -> Capture:
    for file_format in _FORMATS:
        if file_format.recognises(archive):
            return file_format.read(archive)
    raise SurefootError(
        "It holds no poses that Surefoot knows. Use a GVHMR result, a .smpl file, or an npz with "
        "'poses' and 'trans' or with 'global_orient', 'body_pose' and 'transl'."
    )
