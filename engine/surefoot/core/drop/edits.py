"""How much of a simulation an edit to its scene leaves as it was."""

import math
from collections import Counter
from itertools import zip_longest

from .scene import Scene


def same_stage(old: Scene, new: Scene) -> bool:
    """Whether the two are alike in all that acts from the first frame."""
    casts = [[(character.motion, character.target) for character in scene.characters] for scene in (old, new)]
    return casts[0] == casts[1] and (old.colliders, old.floor_height) == (new.colliders, new.floor_height)


def same_responses(old: Scene, new: Scene) -> bool:
    """Whether a character that is touched answers alike in both."""
    return (old.characters, old.seed) == (new.characters, new.seed)


def first_changed_event(old: Scene, new: Scene) -> float:
    """The frame of the earliest push or projectile that differs; infinity for none."""
    before, after = Counter(old.pushes), Counter(new.pushes)
    frames = [push.frame for push in (before - after) + (after - before)]
    for pair in zip_longest(old.projectiles, new.projectiles):
        frames += [projectile.frame for projectile in pair if projectile and pair[0] != pair[1]]
    return min(frames, default=math.inf)
