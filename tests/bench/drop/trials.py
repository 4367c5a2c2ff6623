"""One push on one clip."""

from typing import NamedTuple

import numpy as np

from surefoot.core.drop.simulation import Simulation
from surefoot.core.scene.description import Character, Push, Scene

from .clips import Source, restored

PUSH_SECONDS = 0.2


class Trial(NamedTuple):
    source: Source
    newtons: float
    degrees: float  # of the force, to the left of straight ahead
    frame: int
    seed: int = 0

    def __str__(self):
        return (
            f"{self.source.gait} {self.source.name}, {self.newtons:.0f} N toward {self.degrees:.0f} degrees "
            f"in frame {self.frame}, seed {self.seed}"
        )

    @property
    def clip(self):
        return restored(self.source)

    @property
    def direction(self):
        left_x, left_y, _ = self.clip.rotations[self.frame, 0, :, 0]
        angle = np.arctan2(-left_x, left_y) + np.radians(self.degrees)
        return np.array([np.cos(angle), np.sin(angle), 0])

    def frame_after(self, seconds):
        """Counted from the start of the push."""
        return self.frame + round(seconds * self.clip.fps)

    def scene(self, **settings):
        push = Push(self.frame, "spine3", self.newtons * self.direction, PUSH_SECONDS)
        return Scene([Character(self.clip, **settings)], [push], seed=self.seed)

    def response(self, seconds, **settings):
        simulation = Simulation(self.scene(**settings))
        simulation.advance(self.frame_after(seconds))
        return simulation.build_motion(0, 0, self.frame_after(seconds) + 1)


def around(sources, newtons, directions):
    """Each direction meets another moment of the stride."""
    return [
        Trial(source, newtons, 360 * turn / directions, 30 + (7 * turn + 11 * index) % 30, seed=turn)
        for index, source in enumerate(sources)
        for turn in range(directions)
    ]
