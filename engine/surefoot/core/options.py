"""What a restore can be asked for."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from .flaws import Flaw

if TYPE_CHECKING:  # they import numpy, which `surefoot --help` does not wait for
    from .report import Restoration
    from .scene.colliders import Collider
    from .scene.contacts import Contact


@dataclass(frozen=True)
class Options:
    """
    floor_height: metres.
    repair, physics: the two halves of a restore. Either can be left out.
    flaws: the spans to regenerate. None finds them.
    quality: "best" also adapts the controller to the clip, for at most `budget_seconds`.
    policy: one that the user trained, in place of the shipped one.
    download: whether the models that read a video may be fetched from the hub.
    sam_checkpoint: SAM's weights, in place of the hub's.
    colliders: what the body may rest on and must keep out of, besides the floor.
    infer_supports: without colliders, whether steps and seats are told from the motion.
    contacts: every span in which a part bears weight. None finds them.
    earlier: a restore of the same motion. Only the frames around the `contacts` that differ from its own are redone.
    frames: the first and last frame to restore, counted from 0. The others are left exactly as they are.
    slide: feet keep to the floor but are not held in place, as in skating.
    in_place: take the travel out. A cycle that has none stays in place anyway.
    loop: the last frame repeats the first, and the motion runs smoothly from one to the other.
    locked: SMPL joints that keep their own rotation.
    closeness: 1 keeps the pose as closely as physics allows, and 0 lets it give way.
    start: among several people, the frame of their shared clock at which this clip begins.
    """

    floor_height: float = 0.0
    repair: bool = True
    physics: bool = True
    flaws: tuple[Flaw, ...] | None = None
    quality: Literal["fast", "best"] = "fast"
    budget_seconds: float | None = None
    policy: Path | None = None
    download: bool = True
    sam_checkpoint: Path | None = None
    colliders: "tuple[Collider, ...]" = ()
    infer_supports: bool = True
    contacts: "tuple[Contact, ...] | None" = None
    earlier: "Restoration | None" = None
    frames: tuple[int, int] | None = None
    slide: bool = False
    in_place: bool = False
    loop: bool = False
    locked: tuple[str, ...] = ()
    closeness: float = 0.5
    start: int = 0
