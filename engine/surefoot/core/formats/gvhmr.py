"""GVHMR's hmr4d_results.pt: the flat npz's arrays, inside a torch file, with its keypoints and video beside it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import SurefootError
from ..files import is_file
from ..motion.footage import Footage
from ..motion.rotations import rotvec_to_matrix
from . import cameras, flat
from .body_model import BodyModel
from .captures import Ambiguity, RawCapture
from .containers.archive import Archive, open_archive
from .containers.fields import read_vectors
from .containers.pickle_files import is_torch_file, read_torch_file

_WORLD_PARAMETERS, _CAMERA_PARAMETERS = "smpl_params_global", "smpl_params_incam"
MAIN, KEYPOINTS, VIDEO = "hmr4d_results.pt", "preprocess/vitpose.pt", "0_input_video.mp4"


def recognises(archive: Archive) -> bool:
    return is_torch_file(archive)


def read(archive: Archive, model: BodyModel | None) -> RawCapture:
    content = read_torch_file(archive)
    if not isinstance(content, dict) or not isinstance(content.get(_WORLD_PARAMETERS), dict):
        raise SurefootError(f"It has no '{_WORLD_PARAMETERS}'. Choose the hmr4d_results.pt that GVHMR wrote.")
    track = flat.read(content[_WORLD_PARAMETERS], model)
    footage, notes = None, list[str]()
    if isinstance(content.get(_CAMERA_PARAMETERS), dict):
        with cameras.read_optional("camera", notes):
            footage = _camera(content, track)
    if footage and archive.path:
        footage = _with_files_beside(footage, archive.path.parent, notes)
    return replace(track, motion=replace(track.motion, footage=footage), ambiguities=Ambiguity.USUAL).with_notes(*notes)


def _camera(content: dict[str, Any], track: RawCapture) -> Footage:
    motion = track.motion
    turn, shift = (
        read_vectors(content[_CAMERA_PARAMETERS], key, (1,), len(motion))[:, 0] for key in ("global_orient", "transl")
    )
    seen = rotvec_to_matrix(turn), shift + track.rest_pelvis
    path = cameras.solve_camera_path((motion.rotations[:, 0], motion.root), seen)
    return Footage(cameras.read_intrinsics(content, "K_fullimg"), path)


def _with_files_beside(footage: Footage, folder: Path, notes: list[str]) -> Footage:
    if is_file(folder / KEYPOINTS):
        with cameras.read_optional(f"keypoints, {KEYPOINTS}", notes), open_archive(folder / KEYPOINTS) as archive:
            fields = {"keypoints": read_torch_file(archive)}
            footage = replace(
                footage, keypoints=cameras.read_keypoints(fields, "keypoints", len(footage.world_to_camera))
            )
    return replace(footage, video=(folder / VIDEO).absolute()) if is_file(folder / VIDEO) else footage
