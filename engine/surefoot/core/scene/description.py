"""The description of a scene: who is in it, and what happens to them.

Frames count from 0 on one clock that all clips share. The world is Z up, in metres; forces are newtons in its axes.
Vectors are kept as tuples, so that `==` tells whether a push, a projectile or a character has changed. Motions and
colliders are compared by identity.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import checks
from ..checks import store_fields
from ..errors import SurefootError
from ..motion.limits import MOST_FRAMES, check_limits
from ..motion.motion import Motion
from ..motion.skeleton import JOINT
from ..option_checks import check_pins
from .anatomy import ADULT_MASS
from .colliders import Collider
from .keys import Keys, require_keys
from .limits import (
    FARTHEST,
    MOST_CHARACTERS,
    MOST_COLLIDERS,
    MOST_PROJECTILES,
    MOST_PUSHES,
    check_triangle_count,
)
from .pins import Pin

ACTING = 0.5
GROGGINESS = 0.25
RECOVERY_SECONDS = 1.5
RECOVERY_RANGE = (0.1, 30.0)
"""Seconds."""
BODY_MASS_RANGE = (0.1, 20_000.0)
"""kg."""
GREATEST_FORCE = 20_000.0
"""Newtons."""
PUSH_SECONDS = 0.2
PUSH_SECONDS_RANGE = (0.001, 60.0)
LONGEST_DELAY = 60.0
"""Seconds, until a collapse and of staying down."""
PROJECTILE_MASS_RANGE = (0.001, 1000.0)
"""kg."""
PROJECTILE_RADIUS_RANGE = (0.005, 2.0)
"""Metres."""
GREATEST_SPEED = 100.0
"""m/s."""
GREATEST_SEED = 2**32 - 1


@dataclass(frozen=True)
class Character:
    """A clip, and how its performer responds to a touch.

    strength: 1 is sturdy, and 0 is a rag doll.
    recovery_seconds: about how long it takes to return to the clip.
    free: after a touch it carries on as the prior leads it, and does not return to the clip.
    gets_up: whether it gets up after a fall.
    joint_stiffness: by SMPL name, from -1 (limp) through 0 to 1 (stiff).
    target: the x and y to steer toward.
    grogginess: how it gets up, from quickly at 0 to slowly and with pauses at 1.
    acting: from stoic to theatrical at 1. At 0 there are no gestures, and only physics is left.
    keys: for "strength", or for a joint's stiffness by its name, pairs of a frame and a value. They replace the
        constant, and act whether or not anything touches the character.
    pins: places that its hands and feet keep.
    steer_from: the frame at which it sets out for `target`.
    clip_waits: whether its clip pauses while it responds, so that none of the performance is lost.
    """

    motion: Motion
    mass: float = ADULT_MASS
    strength: float = 1.0
    recovery_seconds: float = RECOVERY_SECONDS
    free: bool = False
    gets_up: bool = True
    joint_stiffness: Mapping[str, float] = field(default_factory=dict)
    target: Sequence[float] | None = None
    name: str = ""
    grogginess: float = GROGGINESS
    acting: float = ACTING
    keys: Mapping[str, Keys] = field(default_factory=dict)
    pins: Sequence[Pin] = ()
    steer_from: int = 0
    clip_waits: bool = False

    def __post_init__(self) -> None:
        check_limits(self.motion)
        check_pins(self.pins, len(self.motion))
        if not isinstance(self.joint_stiffness, Mapping):
            raise SurefootError(
                f"joint_stiffness is {checks.abbreviate(self.joint_stiffness)}. Give joints' names, each with a number."
            )
        stiffness = {
            checks.require_joint("joint_stiffness", joint): checks.require_number(
                f"joint_stiffness.{joint}", amount, -1, 1
            )
            for joint, amount in self.joint_stiffness.items()
        }
        store_fields(
            self,
            mass=checks.require_number("mass", self.mass, *BODY_MASS_RANGE, "kg"),
            strength=checks.require_number("strength", self.strength, 0, 1),
            recovery_seconds=checks.require_number("recovery_seconds", self.recovery_seconds, *RECOVERY_RANGE),
            free=checks.require_bool("free", self.free),
            gets_up=checks.require_bool("gets_up", self.gets_up),
            grogginess=checks.require_number("grogginess", self.grogginess, 0, 1),
            joint_stiffness={joint: amount for joint, amount in stiffness.items() if amount},
            target=None if self.target is None else checks.require_vector("target", self.target, 2, FARTHEST, "metres"),
            name=checks.require_text("name", self.name),
            acting=checks.require_number("acting", self.acting, 0, 1),
            keys=require_keys(self.keys),
            pins=tuple(pin if pin.place is None else replace(pin, place=_freeze(pin.place)) for pin in self.pins),
            steer_from=checks.require_whole_number("steer_from", self.steer_from, 0, len(self.motion) - 1),
            clip_waits=checks.require_bool("clip_waits", self.clip_waits),
        )


def _freeze(place: Sequence[Any]) -> Any:
    return tuple(_freeze(part) if np.ndim(part) else float(part) for part in place)


@dataclass(frozen=True)
class Push:
    """A steady force on the joint with this SMPL name. It starts at `frame`, so the next frame is the first to move.

    mark: the x and y at which the pelvis ends. The clip goes on from there.
    down_seconds: for which it lies, if it falls.
    collapse_seconds: after which it goes limp and falls, however weak the push is.
    trips: whether its feet are caught, so that it falls and breaks the fall with its hands.
    back_by: the frame by which it is on its clip again.
    """

    frame: int
    joint: str
    force: Sequence[float]
    seconds: float = PUSH_SECONDS
    character: int = 0
    mark: Sequence[float] | None = None
    down_seconds: float = 0.0
    collapse_seconds: float | None = None
    back_by: int | None = None
    trips: bool = False

    def __post_init__(self) -> None:
        store_fields(
            self,
            frame=checks.require_whole_number("frame", self.frame, 0, MOST_FRAMES),
            joint=checks.require_joint("joint", self.joint),
            force=checks.require_vector("force", self.force, 3, GREATEST_FORCE, "newtons"),
            seconds=checks.require_number("seconds", self.seconds, *PUSH_SECONDS_RANGE),
            character=checks.require_whole_number("character", self.character, 0, MOST_CHARACTERS - 1),
            down_seconds=checks.require_number("down_seconds", self.down_seconds, 0, LONGEST_DELAY),
            trips=checks.require_bool("trips", self.trips),
        )
        if self.mark is not None:
            store_fields(self, mark=checks.require_vector("mark", self.mark, 2, FARTHEST, "metres"))
        if self.collapse_seconds is not None:
            seconds = checks.require_number("collapse_seconds", self.collapse_seconds, 0, LONGEST_DELAY)
            store_fields(self, collapse_seconds=seconds)
        if self.back_by is not None:
            store_fields(
                self, back_by=checks.require_whole_number("back_by", self.back_by, self.frame + 1, MOST_FRAMES)
            )

    @property
    def joint_index(self) -> int:
        return JOINT[self.joint]


@dataclass(frozen=True)
class Projectile:
    """A ball that waits at `position` until `frame`. `bounce` is the share of its speed that it keeps in a rebound."""

    frame: int
    position: Sequence[float]
    velocity: Sequence[float]
    mass: float = 2.0
    radius: float = 0.11
    bounce: float = 0.5

    def __post_init__(self) -> None:
        store_fields(
            self,
            frame=checks.require_whole_number("frame", self.frame, 0, MOST_FRAMES),
            position=checks.require_vector("position", self.position, 3, FARTHEST, "metres"),
            velocity=checks.require_vector("velocity", self.velocity, 3, GREATEST_SPEED, "m/s"),
            mass=checks.require_number("mass", self.mass, *PROJECTILE_MASS_RANGE, "kg"),
            radius=checks.require_number("radius", self.radius, *PROJECTILE_RADIUS_RANGE, "metres"),
            bounce=checks.require_number("bounce", self.bounce, 0, 1),
        )


@dataclass(frozen=True)
class Scene:
    """Pushes of zero force are dropped from `pushes`."""

    characters: Sequence[Character]
    pushes: Sequence[Push] = ()
    projectiles: Sequence[Projectile] = ()
    colliders: Sequence[Collider] = ()
    floor_height: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        self._check_counts()
        self._check_clock()
        store_fields(
            self,
            characters=tuple(self.characters),
            pushes=tuple(push for push in self.pushes if any(push.force)),
            projectiles=tuple(self.projectiles),
            colliders=tuple(self.colliders),
            floor_height=checks.require_number("floor_height", self.floor_height, -FARTHEST, FARTHEST, "metres"),
            seed=checks.require_whole_number("seed", self.seed, 0, GREATEST_SEED),
        )

    @property
    def fps(self) -> float:
        return self.characters[0].motion.fps

    @property
    def frame_count(self) -> int:
        """The length of the longest clip."""
        return max(len(character.motion) for character in self.characters)

    def _check_counts(self) -> None:
        if not self.characters:
            raise SurefootError("The scene has no character. Add one.")
        for kind, count, most in (
            ("characters", len(self.characters), MOST_CHARACTERS),
            ("pushes", len(self.pushes), MOST_PUSHES),
            ("projectiles", len(self.projectiles), MOST_PROJECTILES),
            ("colliders", len(self.colliders), MOST_COLLIDERS),
        ):
            if count > most:
                raise SurefootError(f"The scene has {count} {kind}. Use at most {most}.")
        check_triangle_count(sum(len(collider.triangles) for collider in self.colliders), "colliders")
        for index, push in enumerate(self.pushes):
            if push.character >= len(self.characters):
                raise SurefootError(
                    f"pushes[{index}].character is {push.character}, but characters count from 0 and the last is "
                    f"{len(self.characters) - 1}."
                )

    def _check_clock(self) -> None:
        for index, character in enumerate(self.characters):
            if not np.isclose(character.motion.fps, self.fps, rtol=1e-4):
                raise SurefootError(
                    f"characters[{index}] plays at {character.motion.fps:g} fps and the first at {self.fps:g}. "
                    "Give all clips one rate."
                )
        for kind, events in (("pushes", self.pushes), ("projectiles", self.projectiles)):
            for index, frame in enumerate(event.frame for event in events):
                if frame >= self.frame_count:
                    raise SurefootError(
                        f"{kind}[{index}].frame is {frame}, which is outside the clip. "
                        f"Give a frame from 0 to {self.frame_count - 1}."
                    )
