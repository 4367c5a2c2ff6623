"""A character after one step. No array in it is ever changed, so any step can be returned to."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from .planning.gait import GaitState
from .stepped_motion import SteppedMotion


class Mode(Enum):
    PLAYING = auto()  # the clip, exactly
    BALANCING = auto()  # the prior drives it
    FALLING = auto()
    RISING = auto()
    RETURNING = auto()  # a planned blend into the clip and its path
    RESTING = auto()  # held still


SIMULATED = frozenset({Mode.BALANCING, Mode.FALLING, Mode.RISING})


class CharacterState(NamedTuple):
    mode: Mode
    positions: np.ndarray  # (22, 3)
    velocities: np.ndarray  # (22, 3) metres a step
    local: np.ndarray  # (22, 3, 3)
    world: np.ndarray  # (22, 3, 3)
    root: np.ndarray  # (3,)
    down: np.ndarray  # (4,) heels, then balls
    level: float  # the height of what it stands on
    earlier: np.ndarray  # (22, 3, 3) `local` a step ago
    held: np.ndarray  # (22, 3, 3) `local` when it was touched
    since: int = 0  # the step at which the mode began
    touched: int = 0  # the last step at which something hit it
    strength: float = 1.0
    yaw: float = 0.0  # radians by which the clip is turned, as a goal
    pace: GaitState | None = None  # while the clip is not its goal
    carried: np.ndarray = np.zeros(3)  # metres a step that its ground moves
    ridden: bool = False  # whether its ground has ever moved, which takes its marks away
    sloped: bool = False
    track: SteppedMotion | None = None  # what it follows while rising or returning
    astray: np.ndarray = np.zeros((22, 3))  # from that track when it began to rise
    aloft: np.ndarray = np.zeros(2, int)  # steps for which each foot has been off the ground
    quiet: int = 0  # steps for which it has hardly moved
    energy: float = np.nan  # the prior's


def read_state(mode: Mode, track: SteppedMotion, step: int) -> CharacterState:
    now, last = step - track.first, max(step - track.first - 1, 0)
    positions, rotations = track.positions, track.motion.rotations
    return CharacterState(
        mode, positions[now], positions[now] - positions[last], rotations[now], track.world[now], positions[now, 0],
        track.down[now], track.levels[now], rotations[last], rotations[now], track=track,
    )  # fmt: skip
