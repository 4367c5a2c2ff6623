"""A restore's simulation as plain data, which MuJoCo can play again without Surefoot."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False, repr=False)
class Replay:
    """T frames of simulation, each of S MuJoCo steps. docs/tracking.md has an example.

    The body is adult-sized, on a floor at z = 0, and its motion is that before settling. Units are SI.

    model_xml: the model, for `mujoco.MjModel.from_xml_string`.
    qpos, qvel: (T, 91) and (T, 69) the recorded state in each frame. Row 0 is the start state. Each moving
        collider adds 6 columns to both.
    ctrl: (T - 1, S, 63) `data.ctrl` for each step from a frame to the next. After the body's motors come
        6 columns for each moving collider, and 6 for each point that grips or meets another person.
    residual_wrench: (T - 1, S, 6) `data.qfrc_applied[:6]` for the same steps: the non-physical force on the pelvis in
        the world's axes, then the torque in the pelvis's own.
    simulated: (T,) False where the optimised motion was used instead. No controls lead to such a frame, and the
        simulation restarts from its recorded state.
    result_frames: (T,) the fractional frame of the restored motion at each frame here. Those of the margin around a
        range or a loop lie outside it.
    """

    model_xml: str
    qpos: np.ndarray
    qvel: np.ndarray
    ctrl: np.ndarray
    residual_wrench: np.ndarray
    simulated: np.ndarray
    result_frames: np.ndarray
