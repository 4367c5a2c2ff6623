"""The AMASS-style npz: `poses` and `trans` for any model of the SMPL family. It should be Z up, and often is not."""

from .body_model import SMPL, SMPLX, BodyModel
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.fields import read_vector, read_vectors
from .file_format import CaptureFile, Format
from .smpl import SmplBody

_FAMILY_BY_JOINT_COUNT = {22: SMPLX, 24: SMPL, 52: SMPL, 55: SMPLX}
"""In order: SMPL-X without hands and face, SMPL, SMPL-H and SMPL-X."""


def recognises(file: CaptureFile) -> bool:
    return "poses" in file.archive


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    fields = file.archive
    poses = read_vectors(fields, "poses", tuple(_FAMILY_BY_JOINT_COUNT), gaps=True)
    translation = read_vector(fields, "trans", len(poses), gaps=True)
    body = SmplBody.from_fields(fields, _FAMILY_BY_JOINT_COUNT[poses.shape[1]], model)
    raw = body.animate(poses, translation, read_frame_rate(fields), "Z", Ambiguity.FROM_SCRIPT)
    return [raw.with_gaps_filled(fields)]


FORMAT = Format("AMASS without a skeleton", ".npz", recognises, read)
