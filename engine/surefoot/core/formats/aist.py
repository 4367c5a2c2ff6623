"""AIST++'s pickle: SMPL poses at 60 fps in a Y-up world, with a translation in the unit of its cameras."""

from ..errors import SurefootError
from .body_model import SMPL, BodyModel
from .captures import Ambiguity, RawCapture
from .containers.fields import read_scalar, read_vector, read_vectors
from .file_format import CaptureFile, Format
from .smpl import SmplBody

_FPS = 60.0


def recognises(file: CaptureFile) -> bool:
    return "smpl_poses" in file.pickled


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    """Scripts that drop the scaling may have changed the axes, unit and rate too, so those are then inferred."""
    fields = file.pickled
    poses = read_vectors(fields, "smpl_poses", (24,), gaps=True)
    translation = read_vector(fields, "smpl_trans", len(poses), gaps=True)
    body = SmplBody.from_fields(fields, SMPL, model)
    if "smpl_scaling" not in fields:
        return [body.animate(poses, translation, None, "Y", Ambiguity.FROM_SCRIPT | Ambiguity.FLOOR)]
    if not 1e-3 < (scaling := read_scalar(fields, "smpl_scaling")) < 1e6:
        raise SurefootError(f"Its 'smpl_scaling' is {scaling:g}, which is no body's. Export it again.")
    return [body.animate(poses, translation / scaling, _FPS, "Y", Ambiguity.FLOOR)]


FORMAT = Format("AIST++", ".pkl", recognises, read)
