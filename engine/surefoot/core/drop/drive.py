"""What a simulated character is trying to do in one step."""

from typing import NamedTuple

import numpy as np

from .solver.projective_dynamics import FactoredSystem

NONE_DOWN = np.zeros(4, bool)


class Drive(NamedTuple):
    factored: FactoredSystem
    targets: np.ndarray  # (22, 3) the projection that the particles are pulled toward
    guide: np.ndarray  # (22, 3, 3) local rotations, for what particles do not show
    down: np.ndarray = NONE_DOWN  # (4,) the heels and balls that it stands on
    upright: bool = False  # whether the prior balances it on its feet
    loose: FactoredSystem | None = None  # with softer bones, for a first solve: stiff ones are slow to turn
    floors: np.ndarray | None = None  # (4,) heights that the feet of an upright body stay above
    sample: np.ndarray | None = None  # (22, 3) the prior's own, before range of motion and footing
