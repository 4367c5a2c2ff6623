"""Reads the characters that are restored together, and the colliders around them, into one world on one clock."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..addresses import finder
from ..blame import blaming
from ..clip import Clip
from ..core.drop.scene import Collider
from ..core.protocol import Person
from ..drop.cast import colliders_of
from ..drop.props import READING_COLLIDERS, read_collider
from ..drop.world import World, shared_world
from ..rig.reading import READ, Reading
from ..steps import Steps, scaled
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
            yield READ._replace(done=(index + 1) / count, long=True)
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
    for collider in list(map(finder, colliders_of(clip.scene))):
        yield READING_COLLIDERS
        colliders.append((yield from read_collider(collider(), clip.scene, world)))
    return tuple(colliders)
