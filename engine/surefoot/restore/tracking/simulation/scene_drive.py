"""The controls of a scene's own actuators: the servos of moving props, and the holds. `WorldModel` lists them."""

import numpy as np

from ....core.scene.mjcf import MjcfSettings
from ..controller.layout import BODY_WEIGHT, STEPS_PER_FRAME

GRIP_STRENGTH = 2.0
"""Body weights that one hand can hold on with, over a frame."""
MOST_CLINGING = 0.1
"""Body weights by which a part that only leans on somebody may leave its friction cone."""

_STEPS = np.arange(STEPS_PER_FRAME)[:, None, None]


class SceneDrive:
    """For N simulations that go through one frame of their `scenes`, whose steps are `seconds` (N,) long."""

    def __init__(self, scenes: np.ndarray, seconds: np.ndarray, holds: int, settings: MjcfSettings) -> None:
        self._scenes, self._seconds, self._holds, self._settings = scenes, seconds, slice(holds), settings
        self._points = np.arange(len(scenes))[:, None], scenes["hold_points"][:, :holds]
        self._is_held = scenes["held"][self._points] > 0

    def compute_prop_controls(self, dofs: int) -> np.ndarray:
        """(N, steps, dofs). A servo's damping would make it lag, so it is aimed that far ahead."""
        path, lag = self._scenes["props"][..., :dofs], self._settings.prop_damping / self._settings.prop_stiffness
        return path[:, 1:] + np.diff(path, axis=1) * lag / self._seconds[:, None, None]

    def compute_hold_controls(self, states: np.ndarray, places: np.ndarray) -> np.ndarray:
        """(N, steps, holds, 2, 3). A hold closes wherever its point is: at `places` (N, holds, 3). Updates `states`."""
        settings, holds, is_held = self._settings, self._holds, self._is_held
        anchors, offsets = self._scenes["anchors"][:, holds], states["hold_offsets"][:, holds]
        closing = is_held & (states["is_holding"][:, holds] == 0)
        offsets[closing], states["is_holding"][:, holds] = (places - anchors)[closing], is_held
        lead = (_STEPS + 1) * self._seconds[:, None, None, None] + settings.hold_damping / settings.hold_stiffness
        goals = (anchors + offsets)[:, None] + self._scenes["velocities"][self._points][:, None] * lead
        switches = np.broadcast_to(self._scenes["firmness"][:, None, holds, None], goals.shape)
        loads = self._scenes["loads"][:, None, holds] / settings.hold_stiffness
        return np.stack([goals * switches + loads, switches], axis=3)

    def measure_hold_forces(self, controls: np.ndarray, places: np.ndarray, speeds: np.ndarray) -> np.ndarray:
        """(N, steps, holds, 3) newtons, from the points' `places` around each step and their `speeds` after it.

        MuJoCo's implicit spring acts on the new joint velocities in the old pose, which is extrapolated from those.
        """
        settings, seconds = self._settings, self._seconds[:, None, None, None]
        speeds = 2 * np.diff(places, axis=1) / seconds - speeds
        springs = settings.hold_stiffness * (places[:, :-1] + seconds * speeds) + settings.hold_damping * speeds
        return settings.hold_stiffness * controls[..., 0, :] - controls[..., 1, :] * springs

    def measure_strain(self, forces: np.ndarray) -> np.ndarray:
        """(N,) the largest of the holds' `forces` over what that hold can bear."""
        mean = forces.mean(1) / BODY_WEIGHT
        size, pressure = np.linalg.norm(mean, axis=2), (mean * self._scenes["normals"][self._points]).sum(2)
        shear = np.sqrt(np.maximum(size**2 - pressure**2, 0))
        clinging = (shear - self._scenes["friction"][self._points] * pressure) / MOST_CLINGING
        strains = np.where(self._scenes["grips"][self._points], size / GRIP_STRENGTH, clinging)
        return (strains * self._is_held).max(1, initial=0)
