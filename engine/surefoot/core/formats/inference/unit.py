"""Infer a file's unit of length from the size of its skeleton, or from the speed of its path.

Rotations have no unit, so the feet's speed relative to the pelvis is known in m/s, and gives the path a scale.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...motion.limits import FASTEST_TRAVEL
from ...motion.motion import Motion
from ...motion.skeleton import JOINT
from ..captures import Ambiguity, RawCapture
from .smoothing import smooth_gaussian
from .up_axis import TO_Z_UP

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
"""Metres in each."""
_ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]


@dataclass(frozen=True)
class UnitSettings:
    """A speed ratio is the path's speed over the feet's speed relative to the pelvis. In metres it is about 0.8."""

    min_size: float = 0.4
    max_size: float = 1.5
    """A person's stature, as a multiple of the average adult's."""
    smoothing_seconds: float = 0.1
    speed_quantile: float = 0.9
    """Speeds are taken at this quantile over the frames."""
    max_speed: float = 14.0
    """m/s. Nobody runs or skates faster."""
    max_height: float = 20.0
    """Metres between the pelvis and the origin, along the up axis."""
    max_riding_height: float = 3.0
    """Metres. A pelvis that stays this near to the ground may be on a vehicle, and go faster than `max_speed`."""
    max_metre_ratio: float = 12.0
    """A path with a lower speed ratio is in metres, however fast it is."""
    likely_millimetre_ratio: float = 250.0
    certain_millimetre_ratio: float = 500.0
    """Above this speed ratio the unit is millimetres, even if the pelvis's height suggests centimetres."""
    min_standing_cm: float = 60.0
    max_standing_cm: float = 130.0
    """The height of a standing person's pelvis."""


def convert_to_metres(raw: RawCapture, unit: str | None, settings: UnitSettings = UnitSettings()) -> RawCapture:
    """Convert from the user's `unit`, or else from the inferred one.

    If the skeleton is not in metres, every length is scaled. Otherwise only the path is.
    """
    if raw.metres_per_unit:
        if unit is None:
            note = f"No unit is stored. The body's size shows that it is {describe_unit(raw.metres_per_unit)}. "
            note += "If that is wrong, set Unit (--unit)."
            return raw if raw.metres_per_unit == 1 or Ambiguity.UNIT not in raw.ambiguities else raw.with_notes(note)
        return replace(raw, motion=_scale_motion(raw.motion, UNITS[unit] / raw.metres_per_unit))
    motion, skeleton_unit = raw.motion, _infer_skeleton_unit(raw.motion, settings)
    if unit is None and raw.can_infer(Ambiguity.UNIT):
        unit = infer_path_unit(motion, TO_Z_UP[raw.up][2], settings) if skeleton_unit == "m" else skeleton_unit
        note = f"No unit is stored. The motion shows that it is {unit}. If that is wrong, set Unit to m (--unit m)."
        raw = raw if unit == "m" else raw.with_notes(note)
    if unit is None or unit == "m":
        return raw
    if skeleton_unit != "m":
        return replace(raw, motion=_scale_motion(motion, UNITS[unit]))
    path = (motion.root - raw.rest_pelvis) * UNITS[unit] + raw.rest_pelvis
    return replace(raw, motion=replace(motion, root=path))


def describe_unit(metres: float) -> str:
    return (
        f"{metres * 1000:.3g} mm" if metres < 0.009 else f"{metres * 100:.3g} cm" if metres < 0.9 else f"{metres:.3g} m"
    )


def infer_path_unit(motion: Motion, up: np.ndarray, settings: UnitSettings = UnitSettings()) -> str:
    """Return "m", unless no person could follow the path in metres. `up` (3,) is the format's up direction."""
    feet = motion.in_world()[0][:, _ANKLES] - motion.root[:, None]
    path_speed, foot_speed = (_measure_speed(positions, motion.fps, settings) for positions in (motion.root, feet))
    height = abs(np.median(motion.root @ up))
    if path_speed < settings.max_metre_ratio * foot_speed:
        return "m"
    if path_speed < settings.max_speed and height < settings.max_height:
        return "m"
    heights = motion.root @ up
    if path_speed < FASTEST_TRAVEL and heights.min() > 0 and heights.max() < settings.max_riding_height:
        return "m"
    stands_in_cm = settings.min_standing_cm < height < settings.max_standing_cm
    if stands_in_cm and path_speed < settings.certain_millimetre_ratio * foot_speed + settings.max_speed:
        return "cm"
    too_high_for_cm = height > 2 * settings.max_standing_cm
    return "mm" if too_high_for_cm or path_speed > settings.likely_millimetre_ratio * foot_speed else "cm"


def _measure_speed(positions: np.ndarray, fps: float, settings: UnitSettings) -> float:
    steps = np.diff(smooth_gaussian(positions, settings.smoothing_seconds * fps), axis=0)
    return float(np.quantile(np.linalg.norm(steps, axis=-1), settings.speed_quantile)) * fps


def _infer_skeleton_unit(motion: Motion, settings: UnitSettings) -> str:
    size = motion.skeleton.size
    return next((unit for unit in ("cm", "mm") if settings.min_size < size * UNITS[unit] < settings.max_size), "m")


def _scale_motion(motion: Motion, scale: float) -> Motion:
    footage = motion.footage
    if footage:
        world_to_camera = footage.world_to_camera.copy()
        world_to_camera[:, :3, 3] *= scale
        footage = replace(footage, world_to_camera=world_to_camera)
    return replace(motion, root=motion.root * scale, skeleton=motion.skeleton.scaled(scale), footage=footage)
