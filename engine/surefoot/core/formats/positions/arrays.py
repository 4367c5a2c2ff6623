"""Joint positions in an npy: MDM's results, HumanML3D's positions or features, and VideoPose3D's.

An array names nothing, so its shape says which layouts it may have, and the fit says which of those it has.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import SurefootError
from ...motion.limits import check_frame_count, check_frames_in_all, check_people
from ...motion.rotations import rotate, rotvec_to_matrix
from ...motion.skeleton import JOINT_COUNT
from ..body_model import BodyModel
from ..captures import Ambiguity, RawCapture
from ..containers.archive import parse_npy, refuse_damage
from ..containers.fields import is_bounded, read_array
from ..file_format import CaptureFile, Format
from ..gaps import fill_vectors
from .fitting import LayoutError
from .landmarks import SMPL_JOINTS, Landmark, find_landmarks
from .reading import read_positions

_HUMANML_FPS, _HUMANML_FEATURES = 20.0, 263
_SMPL_JOINT_COUNTS = (22, 24, 52, 55)
_HUMAN36M = (
    "Hip RHip RKnee RAnkle LHip LKnee LAnkle Spine Neck Nose Head LShoulder LElbow LWrist RShoulder RElbow RWrist"
)
_COCO = "Nose LEye REye LEar REar LShoulder RShoulder LElbow RElbow LWrist RWrist LHip RHip LKnee RKnee LAnkle RAnkle"
_SAMPLE_GAP = 2.0
"""Metres between the paths of samples that are laid side by side."""
_MOST_PROMPT_CHARACTERS = 120
_FROM_SCRIPT = Ambiguity.UP | Ambiguity.TRAVEL


def recognises(file: CaptureFile) -> bool:
    return file.container == "array" or ("motion" in file.pickled and "lengths" in file.pickled)


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    """The positions give a skeleton, so `model` is not used."""
    if file.container != "array":
        return _read_mdm(file.pickled)
    array = read_array({"array": parse_npy(file.read_bytes(), "array")}, "array")
    is_features = array.shape[-1:] == (_HUMANML_FEATURES,)
    is_joints = array.shape[-2:] in [(count, 3) for count in (17, *_SMPL_JOINT_COUNTS)]
    if not (is_features and array.ndim in (2, 3)) and not (is_joints and array.ndim in (3, 4)):
        raise SurefootError(
            f"It is an array of shape {array.shape}, a layout that Surefoot does not know. It reads joint positions "
            f"of shape (frames, 22, 3) or (frames, 17, 3), and HumanML3D's features of shape (frames, 263)."
        )
    samples = array if array.ndim == (3 if is_features else 4) else array[None]
    check_people(len(samples))
    check_frame_count(samples.shape[1])
    check_frames_in_all(map(len, samples))
    return _lay_side_by_side([_read_features(each) if is_features else _read_joints(each) for each in samples])


@refuse_damage()
def _read_mdm(fields: dict[str, Any]) -> list[RawCapture]:
    motions, lengths = read_array(fields, "motion"), read_array(fields, "lengths")
    if motions.ndim != 4 or motions.shape[1:3] != (JOINT_COUNT, 3) or lengths.shape != motions.shape[:1]:
        raise SurefootError(
            f"Its 'motion' has shape {motions.shape}, not (samples, 22, 3, frames) with a length for each sample. "
            "Use a model that was trained on HumanML3D."
        )
    check_people(len(motions))
    check_frames_in_all([motions.shape[3]] * len(motions))
    prompts, samples = fields.get("text"), []
    for index, (motion, length) in enumerate(zip(motions, lengths, strict=True)):
        positions = np.moveaxis(motion, -1, 0)[: max(int(length), 0)]
        raw = read_positions(positions, SMPL_JOINTS, _HUMANML_FPS, "Y", Ambiguity.NONE, metres=1)
        if isinstance(prompts, list) and index < len(prompts) and isinstance(prompts[index], str):
            raw = raw.with_notes(f"Its prompt was {prompts[index][:_MOST_PROMPT_CHARACTERS]!r}.")
        samples.append(raw)
    return _lay_side_by_side(samples)


def _read_joints(positions: np.ndarray) -> RawCapture:
    ambiguities = _FROM_SCRIPT | Ambiguity.UNIT | Ambiguity.RATE
    layouts: list[tuple[Landmark | None, ...]]
    if positions.shape[1] in _SMPL_JOINT_COUNTS:
        layouts, orders = [SMPL_JOINTS], "SMPL's order"
        fps, up = (_HUMANML_FPS if positions.shape[1] == JOINT_COUNT else None), "Y"
    else:
        layouts, orders = (
            [tuple(find_landmarks(names.split())) for names in (_HUMAN36M, _COCO)],
            "Human3.6M's or COCO's order",
        )
        fps, up = None, "Z"
    for landmarks in layouts:
        try:
            return replace(read_positions(positions, landmarks, fps, up, ambiguities), has_stored_rate=False)
        except LayoutError:
            continue
    raise SurefootError(f"Its {positions.shape[1]} points a frame are not a body's joints in {orders}. Reorder them.")


def _read_features(features: np.ndarray) -> RawCapture:
    """A frame has half the turn to the next, the step to it and the height, and then the joints about the root."""
    is_known = is_bounded(features[:, : 3 * JOINT_COUNT + 1]).all(1, keepdims=True)
    features = np.where(is_known, features[:, : 3 * JOINT_COUNT + 1], np.nan).astype(float)
    changes = np.pad(fill_vectors(features[:, :3])[:-1], ((1, 0), (0, 0)))
    headings = rotvec_to_matrix(np.outer(-2 * np.cumsum(changes[:, 0]), [0, 1, 0]))
    path = np.cumsum(rotate(headings, changes[:, [1, 0, 2]] * [1, 0, 1]), axis=0)
    joints = np.concatenate([np.outer(features[:, 3], [0, 1, 0]), features[:, 4:]], axis=1).reshape(-1, JOINT_COUNT, 3)
    try:
        positions = rotate(headings[:, None], joints) + path[:, None]
        return read_positions(positions, SMPL_JOINTS, _HUMANML_FPS, "Y", Ambiguity.NONE, metres=1)
    except LayoutError as error:
        raise SurefootError(
            "Its 263 features do not describe a body. If they are normalised, multiply by Std.npy and add Mean.npy."
        ) from error


def _lay_side_by_side(samples: list[RawCapture]) -> list[RawCapture]:
    """A generator's samples all start at the origin, where a restore would push them out of each other."""
    placed = samples[:1]
    for raw in samples[1:]:
        offset = placed[-1].motion.root[:, 0].max() + _SAMPLE_GAP - raw.motion.root[:, 0].min()
        note = f"It is one of {len(samples)} samples, and was moved {offset:.1f} m along X, clear of the others."
        placed.append(replace(raw, motion=raw.motion.shifted(np.array([offset, 0, 0]))).with_notes(note))
    return placed


FORMAT = Format("Joint positions", ".npy", recognises, read)
