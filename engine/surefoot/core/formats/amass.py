"""The AMASS-style npz: `poses` and `trans` for any model of the SMPL family, Z up by convention only."""

from .body_model import SMPL, SMPLX, BodyModel
from .captures import Ambiguity, RawCapture, read_frame_rate
from .containers.archive import Archive
from .containers.fields import read_vectors
from .smpl import SmplBody

# The number of joints tells the model: SMPL-X's body alone, SMPL, SMPL-H, SMPL-X.
_FAMILIES = {22: SMPLX, 24: SMPL, 52: SMPL, 55: SMPLX}


def recognises(archive: Archive) -> bool:
    return "poses" in archive


def read(archive: Archive, model: BodyModel | None) -> RawCapture:
    poses = read_vectors(archive, "poses", tuple(_FAMILIES))
    translation = read_vectors(archive, "trans", (1,), len(poses))[:, 0]
    performer = SmplBody.from_fields(archive, _FAMILIES[poses.shape[1]], model)
    return performer.track(poses, translation, read_frame_rate(archive), "Z", Ambiguity.HANDMADE).with_gaps_filled(
        archive
    )
