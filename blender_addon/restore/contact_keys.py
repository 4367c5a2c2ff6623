"""A restored action keys what bears weight when: a stepped curve for each part of the body."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
from bpy.types import Action, FCurve, Object

from .. import compat
from ..core.contacts import Contact
from ..core.physics_report import CONTACT_PARTS
from ..takes.curves import CONTACT_GROUP, CONTACTS, Channel, write_keys
from ..takes.keyframes import CONSTANT, keyframes
from ..takes.playback import span_of

FREE, PLANTED, SLIDING = 0, 1, 2
KEY_TYPES = {FREE: "KEYFRAME", PLANTED: "JITTER", SLIDING: "BREAKDOWN"}
"""The dope sheet draws them white, green and blue."""


def states_of(contacts: Iterable[Contact], frame_count: int) -> np.ndarray:
    """(parts, T)"""
    states = np.full((len(CONTACT_PARTS), frame_count), FREE)
    for contact in contacts:
        part = CONTACT_PARTS.index(contact.part)
        states[part, contact.first : contact.last + 1] = SLIDING if contact.sliding else PLANTED
    return states


def contacts_of(states: np.ndarray) -> tuple[Contact, ...]:
    contacts = []
    for part, row in zip(CONTACT_PARTS, states.tolist(), strict=True):
        first = 0
        for state, run in groupby(row):
            last = first + len(list(run)) - 1
            if state != FREE:
                contacts.append(Contact(part, first, last, state == SLIDING))
            first = last + 1
    return tuple(contacts)


def write_states(armature: Object, result: Action, frames: range, states: np.ndarray) -> None:
    """`states` (parts, T) are for `frames`."""
    keys = {}
    for part, row in zip(CONTACT_PARTS, states, strict=True):
        changes = np.flatnonzero(np.diff(row, prepend=-1))
        keys[Channel(f"{CONTACTS}.{part}", 0)] = keyframes(frames.start + changes, row[changes], CONSTANT)
    write_keys(result, result.surefoot.slot, frames, keys)
    for curve in contact_curves(result).values():
        curve.update_autoflags(armature)  # so that keys which the animator adds are steps too
        for key in curve.keyframe_points:
            key.type = KEY_TYPES[round(key.co.y)]
            key.select_control_point = key.select_left_handle = key.select_right_handle = False  # or all are yellow
        curve.group.show_expanded = True
    getattr(armature, CONTACTS).name = CONTACT_GROUP  # the dope sheet shows it after each part, and can search for it
    result.surefoot.contact_anchor.drop_at(_body_frames(result), frames)


def read_states(result: Action) -> np.ndarray | None:
    """(parts, T) over `contact_frames`, or None if it has no contact keys. A part whose keys are gone is free."""
    if not (curves := contact_curves(result)):
        return None
    frames = contact_frames(result)
    states = np.full((len(CONTACT_PARTS), len(frames)), FREE)
    for part, curve in curves.items():
        if len(curve.keyframe_points):
            points = np.empty((len(curve.keyframe_points), 2), np.float32)
            curve.keyframe_points.foreach_get("co", points.ravel())
            times, values = points[np.argsort(points[:, 0], kind="stable")].T
            held = np.maximum(np.searchsorted(times, np.arange(frames.start, frames.stop), "right") - 1, 0)
            states[CONTACT_PARTS.index(part)] = np.clip(np.nan_to_num(values).round(), FREE, SLIDING)[held]
    return states


def contact_frames(result: Action) -> range:
    """The clip's frames, wherever the result's keys have been slid to."""
    return result.surefoot.contact_anchor.frames_at(_body_frames(result))


def contact_curves(result: Action) -> dict[str, FCurve]:
    paths = {f"{CONTACTS}.{part}": part for part in CONTACT_PARTS}
    curves = compat.curves_of(result, result.surefoot.slot)
    return {paths[curve.data_path]: curve for curve in curves if curve.data_path in paths}


def _body_frames(result: Action) -> range:
    curves = compat.curves_of(result, result.surefoot.slot)
    return span_of([tuple(curve.range()) for curve in curves if curve.data_path.startswith("pose.bones")])
