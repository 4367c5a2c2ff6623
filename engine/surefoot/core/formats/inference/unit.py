"""A file's unit, told from the size of its skeleton or from the legs that walk its path: poses have none."""

from dataclasses import replace

import numpy as np

from ...motion.motion import Motion
from ...motion.skeleton import JOINT
from ..captures import Ambiguity, RawCapture
from .smoothing import smooth_gaussian
from .up_axis import TO_Z_UP

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
"""Metres."""
_FASTEST = 14.0
"""m/s that the pelvis keeps up for a tenth of a clip. Nobody runs so fast."""
_OUTRUNNING = 12.0
"""How many times faster than the feet swing. A skater is slower than `_FASTEST`, and a sprinter swings."""
_FARTHEST_UP = 20.0
"""Metres that the pelvis may be above the origin."""
_LIKELY_MILLIMETRES, _SURELY_MILLIMETRES = 250, 500
"""The same ratio as `_OUTRUNNING`. In metres it is about 0.8."""
_STANDING_CM = (60, 130)
_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]


def convert_to_metres(track: RawCapture, unit: str | None) -> RawCapture:
    """`unit` is the user's. A skeleton that is in another shows that everything is; otherwise only the path can be."""
    if track.metres:
        if unit is None:
            note = f"No unit is stored. The body's size shows that it is {track.metres * 100:.3g} cm."
            return track if track.metres == 1 else track.with_notes(note)
        return replace(track, motion=_scaled(track.motion, UNITS[unit] / track.metres))
    motion, skeletons_unit = track.motion, _size_unit(track.motion)
    if unit is None and track.can_infer(Ambiguity.UNIT):
        unit = infer_path_unit(motion, TO_Z_UP[track.up][2]) if skeletons_unit == "m" else skeletons_unit
        track = track if unit == "m" else track.with_notes(f"No unit is stored. The motion shows that it is {unit}.")
    if unit is None or unit == "m":
        return track
    if skeletons_unit != "m":
        return replace(track, motion=_scaled(motion, UNITS[unit]))
    path = (motion.root - track.rest_pelvis) * UNITS[unit] + track.rest_pelvis
    return replace(track, motion=replace(motion, root=path))


def _scaled(motion: Motion, scale: float) -> Motion:
    footage = motion.footage
    if footage:
        cameras = footage.world_to_camera.copy()
        cameras[:, :3, 3] *= scale
        footage = replace(footage, world_to_camera=cameras)
    return replace(motion, root=motion.root * scale, skeleton=motion.skeleton.scaled(scale), footage=footage)


def _size_unit(motion: Motion) -> str:
    """The unit in which the skeleton is a person's, if it is far too large in metres."""
    return next((name for name in ("cm", "mm") if 0.4 < motion.skeleton.size * UNITS[name] < 1.5), "m")


def infer_path_unit(motion: Motion, up: np.ndarray) -> str:
    """Metres, unless no person could follow the path in metres. `up` (3,) is the likeliest direction."""
    feet = motion.in_world()[0][:, _ANKLES] - motion.root[:, None]
    travel, swing = (
        np.quantile(np.linalg.norm(np.diff(smooth_gaussian(places, motion.fps / 10), axis=0), axis=-1), 0.9)
        * motion.fps
        for places in (motion.root, feet)
    )
    height = abs(np.median(motion.root @ up))
    if travel < _OUTRUNNING * swing or (travel < _FASTEST and height < _FARTHEST_UP):
        return "m"
    if _STANDING_CM[0] < height < _STANDING_CM[1] and travel < _SURELY_MILLIMETRES * swing + _FASTEST:
        return "cm"
    return "mm" if height > 2 * _STANDING_CM[1] or travel > _LIKELY_MILLIMETRES * swing else "cm"
