"""Redoes only the frames around edited contacts and overrides. For that, a result stores the engine's own motion."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import replace

from bpy.types import Action, Object, Scene

from ..bake.records import RESTORED
from ..bake.results import get_current_result
from ..bake.takes import load_report
from ..core.motion.motion import Motion
from ..core.protocol import Order, Person, pack_motion, unpack_motion
from ..core.report import Report, Restoration
from ..core.review import resolve_overrides


def hash_request(people: Sequence[Person]) -> str:
    """A hash of all that decides the result, except the contacts and overrides. `download` has no effect on it.

    Nor has the order of several people, which changes with the active one.
    """
    people = sorted(people, key=lambda each: each.motion.root.tobytes())
    plain = [
        replace(each, options=replace(each.options, contacts=None, overrides=(), download=False)) for each in people
    ]
    order, videos = Order(plain), [each.motion.footage and each.motion.footage.video for each in people]
    return hashlib.sha256(repr((order.query(), videos)).encode() + order.body()).hexdigest()


def find_partners(armature: Object, scene: Scene) -> dict[Object, Action]:
    """The characters that were restored together with `armature` and still have that result, each with it."""
    own = get_current_result(armature, RESTORED)
    takes = set(own.surefoot.joint_takes.split()) - {own.surefoot.take} if own else set()
    partners = {}
    for other in (obj for obj in scene.objects if obj.type == "ARMATURE") if takes else ():
        if (result := get_current_result(other, RESTORED)) and result.surefoot.take in takes:
            partners[other] = result
            takes.remove(result.surefoot.take)  # a duplicate of the character has it too
    return partners


def encode_motion(motion: Motion) -> str:
    """The text for a result's `motion` property."""
    camera = motion.footage and replace(motion.footage, keypoints=None, masks=None)
    return base64.b64encode(pack_motion(replace(motion, footage=camera))).decode()


def attach_earlier_results(people: list[Person], armatures: Sequence[Object], request_hash: str) -> list[Person]:
    """If any contacts or overrides were edited, gives each person the last result, if its hash is `request_hash`."""
    results = [get_current_result(armature, RESTORED) for armature in armatures]
    results = [result if result and result.surefoot.signature == request_hash else None for result in results]
    if not any(result and _is_edited(person, result) for person, result in zip(people, results, strict=True)):
        return people
    return [
        _attach_earlier_result(person, result) if result else person
        for person, result in zip(people, results, strict=True)
    ]


def _is_edited(person: Person, result: Action) -> bool:
    return person.options.contacts is not None or _has_other_overrides(person, load_report(result))


def _has_other_overrides(person: Person, report: Report) -> bool:
    return resolve_overrides(person.options.overrides) != resolve_overrides(report.overrides)


def _attach_earlier_result(person: Person, result: Action) -> Person:
    earlier = Restoration(unpack_motion(base64.b64decode(result.surefoot.motion)), load_report(result))
    contacts = person.options.contacts if _is_edited(person, result) else tuple(earlier.report.contact_spans)
    return replace(person, options=replace(person.options, earlier=earlier, contacts=contacts))
