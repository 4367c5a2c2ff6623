"""Reads the characters that are restored together, and the colliders around them, into one world on one clock."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..addresses import object_at
from ..blame import blaming
from ..clip import Clip
from ..core.drop.scene import Collider
from ..core.protocol import Person
from ..drop.cast import colliders_of
from ..drop.props import read_collider
from ..drop.world import World, shared_world
from ..rig.reading import Reading
from ..steps import Status, Steps, scaled
from .subject import Subject


class Company(NamedTuple):
    """An entry for each subject."""

    readings: list[Reading]
    people: list[Person]
    notes: list[list[str]]


def read_company(subjects: Sequence[Subject]) -> Steps[Company]:
    readings, people, notes, count = [], [], [], len(subjects)
    for index, subject in enumerate(subjects):
        with blaming(subject.clip.name, count > 1):
            readings.append((yield from scaled(subject.clip.read(), index / count, (index + 1) / count)))
            person, told = subject.person(readings[-1])
        people.append(person)
        notes.append(told)
    frames = range(min(each.frames.start for each in subjects), max(each.frames.stop for each in subjects))
    world = shared_world([each.clip.name for each in subjects], readings, frames)
    colliders = (yield from _colliders(subjects[0].clip, world)) if subjects[0].options.physics else ()
    for index, (person, subject) in enumerate(zip(people, subjects, strict=True)):
        options = replace(person.options, colliders=colliders, start=world.row(subject.frames.start))
        people[index] = replace(person, options=options)
    return Company(readings, people, notes)


def _colliders(clip: Clip, world: World) -> Steps[tuple[Collider, ...]]:
    colliders = []
    for address, name in [(obj.as_pointer(), obj.name) for obj in colliders_of(clip.scene)]:
        yield Status("Reading colliders", 1.0)
        colliders.append(read_collider(object_at(address, name), clip.scene, world))
    return tuple(colliders)
