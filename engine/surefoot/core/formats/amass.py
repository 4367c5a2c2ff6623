"""The AMASS-style npz: `poses` and `trans` for any model of the SMPL family, Z up by convention only."""

from .archive import Archive
from .body_model import SMPL, SMPLX, BodyModel
from .fields import vectors
from .smpl import Performer
from .track import Doubt, Track, stored_rate

# The number of joints tells the model: SMPL-X's body alone, SMPL, SMPL-H, SMPL-X.
_FAMILIES = {22: SMPLX, 24: SMPL, 52: SMPL, 55: SMPLX}


def recognises(archive: Archive) -> bool:
    return "poses" in archive


def read(archive: Archive, model: BodyModel | None) -> Track:
    poses = vectors(archive, "poses", tuple(_FAMILIES))
    translation = vectors(archive, "trans", (1,), len(poses))[:, 0]
    performer = Performer.of(archive, _FAMILIES[poses.shape[1]], model)
    return performer.track(poses, translation, stored_rate(archive), "Z", Doubt.HANDMADE).with_every_frame(archive)
