"""GVHMR's hmr4d_results.pt: a torch file that holds the flat npz's arrays, with keypoints and a video beside it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import SurefootError
from ..files import is_file
from ..motion.footage import Footage
from ..motion.rotations import rotvec_to_matrix
from . import flat
from .body_model import BodyModel
from .cameras import read_intrinsics, read_keypoints, read_optional, solve_camera_path
from .captures import Ambiguity, RawCapture
from .containers.archive import open_archive
from .containers.fields import read_vector
from .containers.pickle_files import is_torch_file, read_torch_file
from .file_format import CaptureFile, Format

_WORLD_PARAMETERS, _CAMERA_PARAMETERS = "smpl_params_global", "smpl_params_incam"
_KEYPOINTS_FILE, _VIDEO_FILE = "preprocess/vitpose.pt", "0_input_video.mp4"


def recognises(file: CaptureFile) -> bool:
    """Claim every torch file, so that `read` can point from GVHMR's other files to the right one."""
    return is_torch_file(file.archive)


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    content = read_torch_file(file.archive)
    if not isinstance(content, dict) or not isinstance(content.get(_WORLD_PARAMETERS), dict):
        raise SurefootError(f"It has no '{_WORLD_PARAMETERS}'. Choose the hmr4d_results.pt that GVHMR wrote.")
    raw = flat.read_person(content[_WORLD_PARAMETERS], model)
    footage, notes = None, list[str]()
    if isinstance(content.get(_CAMERA_PARAMETERS), dict):
        with read_optional("camera", notes):
            footage = _read_camera(content, raw)
    if footage:
        footage = _add_sidecars(footage, file.path, notes)
    motion = replace(raw.motion, footage=footage)
    return [replace(raw, motion=motion, ambiguities=Ambiguity.FROM_VIDEO).with_notes(*notes)]


def list_sidecars(path: Path) -> list[Path]:
    return [path.parent / _KEYPOINTS_FILE, path.parent / _VIDEO_FILE]


def _read_camera(content: dict[str, Any], raw: RawCapture) -> Footage:
    """GVHMR stores no camera path, but it stores the root both in the world and in camera space."""
    motion = raw.motion
    orientation, translation = (
        read_vector(content[_CAMERA_PARAMETERS], key, len(motion)) for key in ("global_orient", "transl")
    )
    in_camera = rotvec_to_matrix(orientation), translation + raw.rest_pelvis
    world_to_camera = solve_camera_path((motion.rotations[:, 0], motion.root), in_camera)
    return Footage(read_intrinsics(content, "K_fullimg"), world_to_camera)


def _add_sidecars(footage: Footage, path: Path, notes: list[str]) -> Footage:
    keypoints_file, video = list_sidecars(path)
    if is_file(keypoints_file):
        with read_optional(f"keypoints, {_KEYPOINTS_FILE}", notes), open_archive(keypoints_file) as archive:
            fields = {"keypoints": read_torch_file(archive)}
            footage = replace(footage, keypoints=read_keypoints(fields, "keypoints", len(footage.world_to_camera)))
    return replace(footage, video=video.absolute()) if is_file(video) else footage


FORMAT = Format(
    "GVHMR",
    ".pt",
    recognises,
    read,
    list_sidecars=list_sidecars,
    main_file="hmr4d_results.pt",
    work_files=("preprocess",),
)
