"""The options of a restore, each declared once.

The range checks, the protocol's JSON, the server's schema and the simple command-line flags are all built from
`OPTION_SPECS`. This module imports no numpy, so that `surefoot --help` is quick.
"""

# ruff: noqa: RUF009, since `_option` returns a `dataclasses.field`

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from .flaws import Flaw
from .review import Override
from .scene.pins import Pin

if TYPE_CHECKING:  # they import numpy
    from .report import Restoration
    from .scene.colliders import Collider
    from .scene.contacts import Contact


@dataclass(frozen=True)
class OptionSpec:
    """All that is declared about one option.

    name, type, default: those of its field in `Options`. A type that needs numpy is a string.
    help: one sentence, for `--help` and tooltips.
    per_person: whether each person in a restore has their own value. Otherwise all share one.
    limits, unit: a number's least and greatest value, inclusive, and what it is measured in.
    refuse_zero: the command line and the server refuse 0, which a user could mean as "no limit".
    flag: the flag that `surefoot restore` gets for it, as Typer spells it. None if there is none, or if
        cli/arguments.py defines one that needs a parser.
    has_arrays: the protocol sends it as an npz of its own, and not as JSON.
    """

    name: str
    type: Any
    default: Any
    help: str
    per_person: bool = False
    limits: tuple[float, float] | None = None
    unit: str = ""
    refuse_zero: bool = False
    flag: str | None = None
    has_arrays: bool = False

    @property
    def choices(self) -> tuple[str, ...]:
        """The values that a `Literal`, or one in a union, allows. Empty for other types."""
        literals = (kind for kind in (self.type, *get_args(self.type)) if get_origin(kind) is Literal)
        return tuple(choice for kind in literals for choice in get_args(kind))

    @property
    def is_json(self) -> bool:
        """Whether the protocol sends it as JSON. A path is never sent, so a client cannot name the engine's files."""
        return not (self.has_arrays or self.holds(Path))

    def holds(self, kind: Any) -> bool:
        """Whether its type is `kind`, or `kind | None`."""
        return self.type in (kind, kind | None)


def _option(default: Any, help: str, **spec: Any) -> Any:
    """A field of `Options`. The keywords are those of `OptionSpec`."""
    return field(default=default, metadata={"help": help, **spec})


@dataclass(frozen=True)
class Options:
    """What a restore is asked to do. Frames count from 0.

    Add new fields at the end. The add-on stores a hash of the protocol's JSON, whose keys are in this order, and
    which leaves out the newer fields while they have their defaults.
    """

    floor_height: float = _option(0.0, "The floor's height in metres.", limits=(-100_000, 100_000), unit="metres")
    repair: bool = _option(True, "Regenerate flawed frames, and take out noise.", flag="--repair/--no-repair")
    physics: bool = _option(True, "Re-perform the motion with a simulated body.", flag="--physics/--no-physics")
    flaws: tuple[Flaw, ...] | None = _option(None, "Repair these spans, and search for no others.", per_person=True)
    quality: Literal["fast", "best"] = _option(
        "fast", "Best also adapts the controller to each clip.", flag="--quality"
    )
    budget_seconds: float | None = _option(
        None,
        "The longest that best quality may adapt to each clip.",
        limits=(0, math.inf),
        unit="seconds",
        refuse_zero=True,
        flag="--budget",
    )
    policy: Path | None = _option(
        None, "A controller that you trained (.npz), in place of the shipped one.", flag="--policy"
    )
    download: bool = _option(
        True, "Download the models that read a video, on first use.", flag="--download/--no-download"
    )
    sam_checkpoint: Path | None = _option(
        None, "Segment Anything's weights, in place of those on the hub.", flag="--sam-checkpoint"
    )
    colliders: "tuple[Collider, ...]" = _option(
        (), "What the body may rest on and must keep out of, besides the floor.", has_arrays=True
    )
    infer_supports: bool = _option(
        True, "Without colliders, infer steps and seats from the motion.", flag="--supports/--no-supports"
    )
    contacts: "tuple[Contact, ...] | None" = _option(
        None, "Every span in which a part bears weight, in place of those that would be detected.", per_person=True
    )
    earlier: "Restoration | None" = _option(
        None,
        "A restore of the same motion, so that only the frames around edited contacts or overrides are redone.",
        per_person=True,
        has_arrays=True,
    )
    frames: tuple[int, int] | None = _option(
        None, "Restore from this first to this last frame, and leave the others as they are.", per_person=True
    )
    start: int = _option(
        0,
        "Among several people, the frame of their shared clock at which this clip begins.",
        per_person=True,
        limits=(-216_000, 216_000),
    )
    slide: bool = _option(
        False, "Keep feet on the floor but let them slide, as in a moonwalk.", per_person=True, flag="--slide"
    )
    in_place: bool = _option(False, "Take the travel out, as for a game's cycle.", per_person=True, flag="--in-place")
    loop: bool = _option(False, "End on the first pose, and run smoothly into it.", per_person=True, flag="--loop")
    locked: tuple[str, ...] = _option((), "SMPL joints that keep their own rotation.", per_person=True)
    closeness: float = _option(
        0.5,
        "At 1 the pose keeps as close to the performance as physics allows, and at 0 it gives way.",
        per_person=True,
        limits=(0, 1),
        flag="--closeness",
    )
    overrides: tuple[Override, ...] = _option(
        (), "Spans in which your own reading of the clip replaces Restore's.", per_person=True
    )
    key_frames: tuple[int, ...] = _option((), "The frames of a hand-keyed clip's key poses.", per_person=True)
    held_frames: tuple[int, ...] | None = _option(
        None, "The frames whose poses are held. By default, all the key frames.", per_person=True
    )
    jumps: Literal["height", "timing"] | None = _option(
        None,
        "What a hand-keyed jump keeps. With key frames the default is its height, and the flight is retimed.",
        per_person=True,
        flag="--jumps-keep",
    )
    pins: tuple[Pin, ...] = _option((), "Places that hands and feet must keep.", per_person=True)
    loose_arms: float = _option(
        0.0, "How far the arms lag and swing on.", per_person=True, limits=(0, 1), flag="--loose-arms"
    )
    loose_spine: float = _option(
        0.0, "How far the spine lags and swings on.", per_person=True, limits=(0, 1), flag="--loose-spine"
    )
    loose_head: float = _option(
        0.0, "How far the head lags and swings on.", per_person=True, limits=(0, 1), flag="--loose-head"
    )
    soundness: float | None = _option(
        None,
        "From 0 for a raw capture, which is mended freely, to 1 for finished work. By default it is measured.",
        per_person=True,
        limits=(0, 1),
    )

    @property
    def is_keyed(self) -> bool:
        """Whether the clip is taken as keyed by hand, and not as captured."""
        return bool(self.key_frames or self.jumps)

    @property
    def is_directed(self) -> bool:
        """Whether it is keyed by hand, or has held poses, pins or loose parts."""
        return any((self.is_keyed, self.held_frames, self.pins, self.loose_arms, self.loose_spine, self.loose_head))


OPTION_SPECS: Mapping[str, OptionSpec] = {
    each.name: OptionSpec(each.name, each.type, each.default, **each.metadata) for each in fields(Options)
}


def select_options(options: Options, *, per_person: bool, json_only: bool = False) -> dict[str, Any]:
    """The values of either the per-person or the shared options, by name."""
    specs = list_specs(per_person=per_person, json_only=json_only)
    return {spec.name: getattr(options, spec.name) for spec in specs}


def list_specs(*, per_person: bool, json_only: bool = False) -> list[OptionSpec]:
    specs = (spec for spec in OPTION_SPECS.values() if spec.per_person == per_person)
    return [spec for spec in specs if spec.is_json or not json_only]
