"""A file is recognised by what it holds, not by its name.

Trackers write a folder for each video: one file to read, and others that belong to it.
"""

import codecs
from pathlib import Path

from ..errors import SurefootError
from ..files import is_file
from . import amass, bvh, clip, flat, four_d_humans, gvhmr, mcs, meshcapade, tram, wham
from .body_model import BodyModel
from .captures import RawCapture
from .containers.archive import CUT_THE_CLIP, ZIP_START, Archive, open_file, refuse_damage
from .containers.pickle_files import COMPRESSED_STARTS, PICKLE_STARTS, read_pickle
from .containers.text_files import MOST_TEXT_BYTES, read_limited

_TELLING_BYTES = 1024
_ZIPPED = (gvhmr, meshcapade, clip, amass, flat)


def read_raw_captures(path: Path, model: BodyModel | None) -> list[RawCapture]:
    path = find_main_file(path) or path
    with open_file(path) as file:
        start = file.read(_TELLING_BYTES)
        file.seek(0)
        if not start:
            raise SurefootError("It is empty. Copy or export it again.")
        if start.startswith(PICKLE_STARTS + COMPRESSED_STARTS):
            return _from_pickle(path, model)
        is_json = start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
        if start.startswith(ZIP_START) or not (is_json or bvh.recognises(start)):
            return [_from_archive(Archive(file, path), model)]
    content = read_limited(path, MOST_TEXT_BYTES, CUT_THE_CLIP)
    return mcs.read(content, model) if is_json else bvh.read(content)


def _from_archive(archive: Archive, model: BodyModel | None) -> RawCapture:
    for file_format in _ZIPPED:
        if file_format.recognises(archive):
            return file_format.read(archive, model)
    raise SurefootError(
        "It holds no poses that Surefoot knows. Use a GVHMR result, a .smpl file, or an npz with "
        "'poses' and 'trans' or with 'global_orient', 'body_pose' and 'transl'."
    )


def _from_pickle(path: Path, model: BodyModel | None) -> list[RawCapture]:
    content = read_pickle(path)
    if isinstance(content, dict):
        with refuse_damage():
            if wham.recognises(content):
                return wham.read(content, path, model)
            if tram.recognises(content):
                return tram.read(content, path, model)
            if four_d_humans.recognises(content):
                return four_d_humans.read(content, model)
    raise SurefootError(
        "It holds no poses that Surefoot knows. Choose WHAM's wham_output.pkl, TRAM's camera.npy or "
        "hps_track_K.npy, or 4D-Humans' demo_NAME.pkl."
    )


# For each tool's main file, the folders and files beside it that could be mistaken for captures.
_WORKINGS = {
    gvhmr.MAIN: ("preprocess",),
    wham.MAIN: (),
    tram.CAMERA: ("hps", "images", "boxes.npy", "masks.npy", "tracks.npy"),
}


def find_main_file(folder: Path) -> Path | None:
    """The file to read, if a tracker wrote this folder."""
    return next((folder / name for name in _WORKINGS if is_file(folder / name)), None)


def list_work_files(main: Path) -> tuple[str, ...]:
    return _WORKINGS[main.name]


def list_input_files(path: Path) -> list[Path]:
    """`path`, and every other file that reading it may open."""
    if path.suffix.lower() in (".npz", ".smpl", ".mcs", ".bvh"):
        return [path]
    beside = [path.parent / name for name in (gvhmr.KEYPOINTS, gvhmr.VIDEO, wham.TRACKING)]
    if path.suffix.lower() == ".npy":
        beside = [*tram.cameras_near(path), *tram.tracks_beside(path)]
    return [path, *(other for other in beside if is_file(other) and other != path.absolute())]
