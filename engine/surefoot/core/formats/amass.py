"""The AMASS-style npz: `poses` and `trans` for any model of the SMPL family, Z up by convention only."""

from .archive import Archive
from .capture import SMPL_PELVIS, SMPLX_PELVIS, Capture, smpl_motion, stored_rate, with_every_frame
from .fields import vectors
from .up_axis import stand_upright

# The number of joints tells the model: SMPL-X's body alone, SMPL, SMPL-H, SMPL-X.
_REST_PELVIS = {22: SMPLX_PELVIS, 24: SMPL_PELVIS, 52: SMPL_PELVIS, 55: SMPLX_PELVIS}


def recognises(archive: Archive) -> bool:
    return "poses" in archive


def read(archive: Archive) -> Capture:
    poses = vectors(archive, "poses", tuple(_REST_PELVIS))
    pelvis = vectors(archive, "trans", (1,), len(poses))[:, 0] + _REST_PELVIS[poses.shape[1]]
    fps = stored_rate(archive)
    motion, found_up = stand_upright(smpl_motion(poses, pelvis, fps))
    return with_every_frame(Capture(motion, rate_assumed=fps is None, found_up=found_up), archive)
