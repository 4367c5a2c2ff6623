"""The path of the centre of mass through a jump: a parabola, and a push-off and a landing that meet it at its speed."""

import numpy as np

from ...core.motion.resampling import sample_spline
from ...core.scene.body import GRAVITY
from .retiming import KeyedJump
from .settings import KeyedSettings


def shape_jump(
    centres: np.ndarray, jump: KeyedJump, top: float | None, fps: float, size: float, settings: KeyedSettings
) -> KeyedJump:
    """Changes `centres` (T, 3) in place. Returns the jump, whose take-off is a frame sooner if its pose has lifted.

    A flight lasts whole frames, so to reach the height `top` exactly, its ends move by a part of one frame's rise.
    """
    gravity, count = GRAVITY / fps**2, jump.landing - jump.takeoff
    start, end = centres[jump.takeoff].copy(), centres[jump.landing].copy()
    if top is not None:
        excess = measure_top(start[2], end[2], count, gravity) - top
        if excess > 0:
            start[2], end[2] = np.array([start[2], end[2]]) - min(excess, settings.deepest_lowering * size)
        elif (rise := count - np.sqrt(2 * (top - end[2]) / gravity)) > 0:
            start[2] += np.clip(top - gravity / 2 * rise**2 - start[2], 0, gravity * rise)
    lifts = start[2] - centres[jump.takeoff, 2] > settings.lifted * size and jump.takeoff - jump.crouch > 2
    times = np.arange(-int(lifts), count + 1)[:, None]
    arc = start + (end - start) * times / count + gravity / 2 * times * (count - times) * [0, 0, 1]
    speeds = (end - start) / count + gravity * (count / 2 - times[[0, -1]]) * [0, 0, 1]
    jump = jump._replace(takeoff=jump.takeoff - int(lifts))
    centres[jump.flight] = arc
    shortest = settings.push_seconds[0] * fps * size**0.5
    _shape_push(centres[jump.crouch : jump.takeoff + 1], speeds[0], shortest)
    _shape_push(centres[jump.landing : jump.recovery + 1][::-1], -speeds[1], shortest)
    return jump


def measure_top(start: float, end: float, duration: float, gravity: float) -> float:
    """The greatest height of a free flight between two heights."""
    speed = np.clip((end - start) / duration + gravity * duration / 2, 0, None)
    return float(start + speed**2 / (2 * gravity)) if speed < gravity * duration else end


def _shape_push(path: np.ndarray, speed: np.ndarray, shortest: float) -> None:
    """Makes `path` (N, 3) a cubic with the same ends, which arrives at `speed` (3,) a frame."""
    count = len(path) - 1
    if count < 2:
        return
    # A slow rise cannot end so fast. The body waits in its crouch, or the cubic would dip far below it.
    rising = np.clip(3 * (path[-1, 2] - path[0, 2]) / max(speed[2], 1e-9), min(shortest, count), count)
    for axis, length in enumerate((count, count, rising)):
        slopes = np.array([(path[1, axis] - path[0, axis]) * (axis < 2), speed[axis]]) * length
        shares = np.maximum(1 - (count - np.arange(count + 1)) / length, 0)
        path[:, axis] = sample_spline(path[[0, -1], axis], shares, slopes)
