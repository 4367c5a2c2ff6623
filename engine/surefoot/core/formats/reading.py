"""A file is recognised by what it holds, not by its name."""

import codecs
from pathlib import Path

from ..errors import SurefootError
from . import amass, bvh, clip, flat, four_d_humans, gvhmr, mcs, meshcapade, tram, wham
from .archive import CUT_THE_CLIP, ZIP_START, Archive, open_file, parsing
from .body_model import BodyModel
from .folders import main_file
from .text_files import MOST_TEXT_BYTES, read_limited
from .torch_file import COMPRESSED_STARTS, PICKLE_STARTS, read_pickle
from .track import Track

_TELLING_BYTES = 1024
_ZIPPED = (gvhmr, meshcapade, clip, amass, flat)


def read_tracks(path: Path, model: BodyModel | None) -> list[Track]:
    path = main_file(path) or path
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


def _from_archive(archive: Archive, model: BodyModel | None) -> Track:
    for file_format in _ZIPPED:
        if file_format.recognises(archive):
            return file_format.read(archive, model)
    raise SurefootError(
        "It holds no poses that Surefoot knows. Use a GVHMR result, a .smpl file, or an npz with "
        "'poses' and 'trans' or with 'global_orient', 'body_pose' and 'transl'."
    )


def _from_pickle(path: Path, model: BodyModel | None) -> list[Track]:
    content = read_pickle(path)
    if isinstance(content, dict):
        with parsing():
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
