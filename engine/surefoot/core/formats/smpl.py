"""Turn SMPL parameters, which most formats store, into a motion."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import SurefootError
from ..motion.limits import MOST_FRAMES
from ..motion.motion import Motion
from ..motion.rotations import rotvec_to_matrix
from ..motion.skeleton import JOINT_COUNT, Skeleton
from .body_model import GENDERS, MOST_BETAS, SMPL, SMPLX, BodyModel
from .cameras import read_optional
from .captures import ASSUMED_FPS, Ambiguity, RawCapture
from .containers.fields import is_bounded, read_array, read_text
from .gaps import check_lost_frames, fill_rotvecs, fill_vectors, find_blank_frames

REST_PELVIS = {SMPL: np.array([0.0, -0.24, 0.03]), SMPLX: Skeleton.mean().joints[0]}
"""Metres. The pelvis is at the file's translation plus this offset, which the root's rotation does not turn."""
SMPL_HAND_JOINTS, SMPLH_EXTRA_JOINTS, SMPLX_EXTRA_JOINTS = 2, 30, 33
"""How many joints follow the body's 22: SMPL has two hands, SMPL-H 30 finger joints, and SMPL-X also a jaw and eyes."""


@dataclass(frozen=True)
class SmplBody:
    """The body that a file's poses apply to. `notes` say why the user's body model was not used."""

    skeleton: Skeleton
    rest_pelvis: np.ndarray
    notes: tuple[str, ...] = ()

    @classmethod
    def from_fields(
        cls, fields: Mapping[str, Any], family: str, model: BodyModel | None, betas_key: str = "betas"
    ) -> "SmplBody":
        """Shape `model` with the file's betas. Without a model of the right family and gender, use an average adult."""
        notes: list[str] = []
        if model:
            with read_optional("body model", notes):
                if model.family != family:
                    raise SurefootError(f"The capture is {family}, but the model is {model.family}.")
                if (gender := read_gender(fields)) and gender != model.gender:
                    raise SurefootError(f"The capture's body is {gender}, but the model is {model.gender}.")
                skeleton = model.compute_skeleton(read_betas(fields, betas_key))
                return cls(skeleton, skeleton.joints[0])
        return cls(Skeleton.mean(), REST_PELVIS[family], tuple(notes))

    def animate(
        self, poses: np.ndarray, translation: np.ndarray, fps: float | None, up: str, ambiguities: Ambiguity
    ) -> RawCapture:
        """Apply rotation vectors (T, 22 or more, 3) and SMPL's translation (T, 3). `fps` is None if none is stored.

        Frames that hold NaN, or a tracker's zeros for no detection, are filled in and marked as missing.
        """
        blank = find_blank_frames(poses[:, :JOINT_COUNT], translation) & (ambiguities != Ambiguity.NONE)
        lost = blank | np.isnan(poses[:, :JOINT_COUNT]).any((1, 2)) | np.isnan(translation).any(1)
        check_lost_frames(lost)
        if lost.any() or np.isnan(poses).any():
            poses = fill_rotvecs(np.where(blank[:, None, None], np.nan, poses))
            translation = fill_vectors(np.where(blank[:, None], np.nan, translation))
        motion = Motion(
            rotations=rotvec_to_matrix(poses[:, :JOINT_COUNT]),
            root=translation + self.rest_pelvis,
            missing=lost if lost.any() else None,
            fps=ASSUMED_FPS if fps is None else fps,
            skeleton=self.skeleton,
            extra_poses=poses[:, JOINT_COUNT:] if poses.shape[1] > JOINT_COUNT else None,
        )
        return RawCapture(motion, up, ambiguities, fps is not None, self.rest_pelvis, self.notes)


def read_betas(fields: Mapping[str, Any], key: str = "betas") -> np.ndarray:
    """(N,) the clip's shape parameters: their median, if a tracker stored them for each frame."""
    array = read_array(fields, key) if key in fields else np.zeros(1)
    if array.ndim and 0 < array.size <= MOST_BETAS * MOST_FRAMES:
        rows = array.reshape(-1, array.shape[-1])
        if len(rows := rows[is_bounded(rows).all(1)]):
            return np.asarray(np.median(rows[:, :MOST_BETAS], axis=0), float)
    raise SurefootError(f"Its '{key}' is not a list of finite numbers.")


def read_gender(fields: Mapping[str, Any]) -> str | None:
    """Files store the gender as a word, or as its index in `GENDERS`."""
    stated = read_text(fields, "gender").lower()
    return next((gender for index, gender in enumerate(GENDERS) if stated in (gender, str(index))), None)
