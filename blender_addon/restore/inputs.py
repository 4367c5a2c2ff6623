"""Reads the characters that are restored together, and the colliders around them, into one shared world."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..addresses import make_finder
from ..bake.clip import ArmatureClip
from ..colliders import READING_COLLIDERS, list_colliders, read_collider
from ..core.protocol import Person
from ..core.scene.colliders import Collider
from ..error_prefix import prefix_errors
from ..rig.reading import READING, RigReading
from ..rig.shared_world import SharedWorld, make_shared_world
from ..steps import Steps, report_as, scale_progress
from .target import RestoreTarget


class RestoreInputs(NamedTuple):
    """Each list has an entry for each target."""

    readings: list[RigReading]
    people: list[Person]
    notes: list[list[str]]


def read_inputs(targets: Sequence[RestoreTarget]) -> Steps[RestoreInputs]:
    readings, people, notes, count = [], [], [], len(targets)
    for index, target in enumerate(targets):
        with prefix_errors(target.clip.name, count > 1):
            readings.append((yield from scale_progress(target.clip.read(), index / count, (index + 1) / count)))
            yield (status := READING._replace(done=(index + 1) / count, long=True))
            person, own_notes = yield from report_as(status, target.make_person(readings[-1]))
        people.append(person)
        notes.append(own_notes)
    frames = range(min(each.frames.start for each in targets), max(each.frames.stop for each in targets))
    world = make_shared_world([each.clip.name for each in targets], readings, frames)
    colliders = (yield from _read_colliders(targets[0].clip, world)) if targets[0].options.physics else ()
    for index, (person, target) in enumerate(zip(people, targets, strict=True)):
        options = replace(person.options, colliders=colliders, start=world.frame_to_row(target.frames.start))
        people[index] = replace(person, options=options)
    return RestoreInputs(readings, people, notes)


def _read_colliders(clip: ArmatureClip, world: SharedWorld) -> Steps[tuple[Collider, ...]]:
    colliders = []
    for collider in list(map(make_finder, list_colliders(clip.scene))):
        yield READING_COLLIDERS
        colliders.append((yield from read_collider(collider(), clip.scene, world)))
    return tuple(colliders)
