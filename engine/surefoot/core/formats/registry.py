"""The list of formats, and everything that is derived from it."""

from itertools import islice
from pathlib import Path

from ..errors import SurefootError
from ..files import is_file
from . import aist, amass, bvh, clip, flat, four_d_humans, gvhmr, mcs, meshcapade, tram, wham
from .body_model import BodyModel
from .captures import RawCapture
from .containers.archive import make_damage_error
from .containers.other_kinds import describe_other_kind
from .file_format import CaptureFile, open_capture_file
from .positions import arrays, kimodo, trc

FORMATS = (
    gvhmr.FORMAT,
    clip.FORMAT,
    meshcapade.FORMAT,
    amass.FORMAT,
    flat.FORMAT,
    kimodo.FORMAT,
    mcs.FORMAT,
    wham.FORMAT,
    tram.FORMAT,
    four_d_humans.FORMAT,
    aist.FORMAT,
    arrays.FORMAT,
    bvh.FORMAT,
    trc.FORMAT,
)
"""The first format that recognises a file reads it, so a special case (clip) precedes the general one (AMASS)."""

SUFFIXES = tuple(dict.fromkeys(file_format.suffix for file_format in FORMATS))
"""For file browsers and folder searches. Reading goes by a file's content, and ignores its suffix."""
WRITERS = {file_format.suffix: file_format.write for file_format in FORMATS if file_format.write}
_MOST_KEYS_SHOWN = 5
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
    if file.container == "plain":
        description = describe_other_kind(file.head)
        return SurefootError(description) if description else make_damage_error()
    if file.container == "zip" and file.archive.members and not len(file.archive):
        return SurefootError("It is a zip archive with no arrays, which Surefoot does not read. Unpack it first.")
    keys = [key for key in islice(file.archive or file.pickled, _MOST_KEYS_SHOWN + 1) if isinstance(key, str)]
    listed = ", ".join(repr(key[:30]) for key in keys[:_MOST_KEYS_SHOWN]) + (
        " and more" if keys[_MOST_KEYS_SHOWN:] else ""
    )
    found = f"It holds {listed}, but" if keys else "It holds"
    if file.container == "zip":
        return SurefootError(
            f"{found} no poses that Surefoot knows. Use a result of GVHMR or Kimodo, a .smpl file, or an npz with "
            "'poses' and 'trans' or with 'global_orient', 'body_pose' and 'transl'. Save joint positions as an .npy."
        )
    return SurefootError(
        f"{found} no poses that Surefoot knows. Choose WHAM's wham_output.pkl, TRAM's camera.npy or "
        "hps_track_K.npy, 4D-Humans' demo_NAME.pkl, MDM's results.npy or a motion of AIST++."
    )
