"""A character's body as it is directed at one step. So a behaviour reads keyed values as if they were constant."""

import math
from copy import copy
from typing import Any

import numpy as np

from ...scene.description import RECOVERY_RANGE
from ...scene.keys import STRENGTH, evaluate_keys
from ..character.particle_body import ParticleBody
from ..state import Direction
from ..stepped_motion import SteppedClip

_LEVELS = 20
"""A keyed value is rounded to one of these in each unit, since a new stiffness needs new matrices."""
_MOST_KEPT = 256


class BodyVariants:
    def __init__(self, body: ParticleBody) -> None:
        self.body = body
        self._bodies: dict[tuple[Any, ...], ParticleBody] = {}
        self._clips = {Direction().shift: body.clip}

    def select(self, direction: Direction, step: int) -> ParticleBody:
        body, changes = self.body, self._list_changes(direction, step)
        if changes:
            if changes not in self._bodies:
                if len(self._bodies) > _MOST_KEPT:
                    self._bodies.clear()
                self._bodies[changes] = self._vary(dict(changes))
            body = self._bodies[changes]
        if direction.has_moved_clip:
            if direction.shift not in self._clips:
                moved = body.character.motion.shifted(np.array([*direction.shift, 0]))
                self._clips[direction.shift] = SteppedClip(
                    moved, body.capsule_body, body.frames_per_step, body.floor_height
                )
            body = body.copy()
            body.clip = self._clips[direction.shift].delay(direction.delay)
        return body

    def _list_changes(self, direction: Direction, step: int) -> tuple[tuple[str, Any], ...]:
        body, character = self.body, self.body.character
        frame = step * body.frames_per_step
        changes: dict[str, Any] = {
            name: round(_LEVELS * evaluate_keys(keys, frame)) / _LEVELS for name, keys in character.keys.items()
        }
        if step >= direction.collapse_step:
            changes[STRENGTH] = 0.0
        if character.target is not None and frame < character.steer_from:
            changes["target"] = None
        if step < direction.deadline < math.inf:
            share = body.settings.direction.recovering_share
            recovery = min(character.recovery_seconds, max(share * direction.allowed_seconds, RECOVERY_RANGE[0]))
            changes |= {"recovery_seconds": recovery, "grogginess": 0.0}
        return tuple(changes.items())

    def _vary(self, changes: dict[str, Any]) -> ParticleBody:
        character = copy(self.body.character)  # without its checks, which read the whole clip
        joints = {name: changes.pop(name) for name in character.keys if name != STRENGTH}
        stiffness = {name: amount for name, amount in {**character.joint_stiffness, **joints}.items() if amount}
        vars(character).update(changes, joint_stiffness=stiffness)
        return self.body.copy(character)
