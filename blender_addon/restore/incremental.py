"""Redoes only the frames around edited contacts. For that, a result stores the engine's own motion."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import replace

from bpy.types import Object

from ..bake.records import RESTORED
from ..bake.results import get_current_result
from ..bake.takes import load_report
from ..core.motion.motion import Motion
from ..core.protocol import Order, Person, pack_motion, unpack_motion
from ..core.report import Restoration


def hash_request(people: Sequence[Person]) -> str:
    """A hash of all that decides the result, except the contacts and overrides. `download` has no effect on it."""
    plain = [
        replace(each, options=replace(each.options, contacts=None, overrides=(), download=False)) for each in people
    ]
    order, videos = Order(plain), [each.motion.footage and each.motion.footage.video for each in people]
    return hashlib.sha256(repr((order.query(), videos)).encode() + order.body()).hexdigest()


def encode_motion(motion: Motion) -> str:
    """The text for a result's `motion` property."""
    camera = motion.footage and replace(motion.footage, keypoints=None, masks=None)
    return base64.b64encode(pack_motion(replace(motion, footage=camera))).decode()


def attach_earlier_results(people: list[Person], armatures: Sequence[Object], request_hash: str) -> list[Person]:
    """If any contacts were edited, gives each person the last result, provided that its hash is `request_hash`."""
    if all(person.options.contacts is None for person in people):
        return people
    return [
        _attach_earlier_result(person, armature, request_hash)
        for person, armature in zip(people, armatures, strict=True)
    ]


def _attach_earlier_result(person: Person, armature: Object, request_hash: str) -> Person:
    result = get_current_result(armature, RESTORED)
    if not (result and result.surefoot.signature == request_hash):
        return person
    earlier = Restoration(unpack_motion(base64.b64decode(result.surefoot.motion)), load_report(result))
    contacts = tuple(earlier.report.contact_spans) if person.options.contacts is None else person.options.contacts
    return replace(person, options=replace(person.options, earlier=earlier, contacts=contacts))
