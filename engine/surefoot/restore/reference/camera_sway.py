"""Takes a hand-held camera's sway out of a clip that was left in the camera's space.

When the camera turns by a small angle a(t), the body tilts by a(t), and also moves up by a(t) times its distance from
the camera. A height that follows the tilt so closely, over so long a lever, is the camera's doing and not the body's.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.motion.rotations import rotate
from ..contacts.supports.stances import ANKLES, PartPaths
from .floor_slope import slope_to_rotation


@dataclass(frozen=True)
class SwaySettings:
    smoothing: float = 0.25  # s; a camera sways more slowly than a body steps
    least_height: float = 0.12  # m, the standard deviation of the height that the sway must explain
    least_share: float = 0.7  # of the height's variance, by the body's lean and by its soles, each alone
    distances: tuple[float, float] = (1.5, 20.0)  # m from the camera
    steepest: float = 0.7  # the body's lean, as a slope, in a clip that stays on its feet


SWAY_SETTINGS = SwaySettings()


def remove_camera_sway(motion: Motion, settings: SwaySettings = SWAY_SETTINGS) -> tuple[Motion, np.ndarray]:
    """The steady motion, and the slope (T, 2) of the floor that was removed. That is zero for most clips."""
    paths, none = PartPaths(motion), np.zeros((len(motion), 2))

    def smooth(values: np.ndarray) -> np.ndarray:
        values = gaussian_filter1d(values, settings.smoothing * motion.fps, axis=0, mode="nearest")
        return values - values.mean(0)

    height = smooth(paths.heights.min(1))
    feet = paths.points[:, paths.body.foot_points].mean((1, 2))
    ups = paths.centre - feet, paths.rotations[:, ANKLES][..., 1].mean(1)
    sways = height.std() > settings.least_height and np.count_nonzero(np.diff(height > 0)) > 1  # a ledge is one step
    if not sways or (np.hypot(*ups[0].T[:2]) > settings.steepest * ups[0][:, 2]).any():
        return motion, none
    slopes = [smooth(-up[:, :2] / np.linalg.norm(up, axis=1, keepdims=True)) for up in ups]
    if any(
        np.var(height - slope @ _fit_lever(slope, height)) > (1 - settings.least_share) * height.var()
        for slope in slopes
    ):
        return motion, none
    slope = np.mean(slopes, axis=0)
    # The height is far more exact than the tilt, so regress the tilt on it.
    gain = height @ slope / (height @ height)
    if not settings.distances[0] < 1 / np.linalg.norm(gain) < settings.distances[1]:
        return motion, none

    turns, camera = slope_to_rotation(slope), motion.root.mean(0) - np.append(gain / (gain @ gain), 0)
    rotations = motion.rotations.copy()
    rotations[:, 0] = turns @ rotations[:, 0]
    root = camera + rotate(slope_to_rotation(np.outer(height, gain)), motion.root - camera)
    return replace(motion, rotations=rotations, root=root), slope


def _fit_lever(slope: np.ndarray, height: np.ndarray) -> np.ndarray:
    """(2,) from the camera to the body, by least squares on height = slope @ lever."""
    return np.linalg.lstsq(slope, height)[0]
