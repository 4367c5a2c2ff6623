"""The list of formats, and everything that is derived from it."""

from pathlib import Path

from ..errors import SurefootError
from ..files import is_file
from . import amass, bvh, clip, flat, four_d_humans, gvhmr, mcs, meshcapade, tram, wham
from .body_model import BodyModel
from .captures import RawCapture
from .containers.archive import make_damage_error
from .file_format import CaptureFile, open_capture_file

FORMATS = (
    gvhmr.FORMAT,
    clip.FORMAT,
    meshcapade.FORMAT,
    amass.FORMAT,
    flat.FORMAT,
    mcs.FORMAT,
    wham.FORMAT,
    tram.FORMAT,
    four_d_humans.FORMAT,
    bvh.FORMAT,
)
"""The first format that recognises a file reads it, so a special case (clip) precedes the general one (AMASS)."""

SUFFIXES = tuple(dict.fromkeys(file_format.suffix for file_format in FORMATS))
"""For file browsers and folder searches. Reading goes by a file's content, and ignores its suffix."""
WRITERS = {file_format.suffix: file_format.write for file_format in FORMATS if file_format.write}
_WORK_FILES = {file_format.main_file: file_format.work_files for file_format in FORMATS if file_format.main_file}


def read_raw_captures(path: Path, model: BodyModel | None) -> list[RawCapture]:
    """Read every person in a file, or in a tracker's result folder, as stored."""
    with open_capture_file(find_main_file(path) or path) as file:
        for file_format in FORMATS:
            if file_format.recognises(file):
                return file_format.read(file, model)
        raise _make_unknown_format_error(file)


def find_main_file(folder: Path) -> Path | None:
    """Return the file to read if `folder` is a tracker's result folder."""
    return next((folder / name for name in _WORK_FILES if is_file(folder / name)), None)


def list_work_files(main_file: Path) -> tuple[str, ...]:
    """Return the names beside a tracker's `main_file` that a search for captures must skip."""
    return _WORK_FILES[main_file.name]


def list_input_files(path: Path) -> list[Path]:
    """Return `path` and every existing file that reading it may open. This goes by the suffix, and opens nothing."""
    candidates = [file_format for file_format in FORMATS if file_format.suffix == path.suffix.lower()] or FORMATS
    sidecars = (sidecar for each in candidates if each.list_sidecars for sidecar in each.list_sidecars(path))
    return [path, *(sidecar for sidecar in sidecars if is_file(sidecar) and sidecar != path.absolute())]


def _make_unknown_format_error(file: CaptureFile) -> SurefootError:
    if file.container == "zip":
        return SurefootError(
            "It holds no poses that Surefoot knows. Use a GVHMR result, a .smpl file, or an npz with "
            "'poses' and 'trans' or with 'global_orient', 'body_pose' and 'transl'."
        )
    if file.container == "pickle":
        return SurefootError(
            "It holds no poses that Surefoot knows. Choose WHAM's wham_output.pkl, TRAM's camera.npy or "
            "hps_track_K.npy, or 4D-Humans' demo_NAME.pkl."
        )
    return make_damage_error()
