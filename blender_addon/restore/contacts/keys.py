"""Contacts as keys in a restored action: one stepped curve for each part of the body."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
from bpy.types import Action, FCurve, Object

from ... import compat
from ...core.physics_report import CONTACT_PARTS
from ...core.scene.contacts import Contact
from ...rig.animation.curves import CONTACT_GROUP, CONTACTS, CurveChannel, write_keys
from ...rig.animation.keyframes import CONSTANT, make_keyframes
from ...rig.animation.playback import enclose_spans

FREE, PLANTED, SLIDING = 0, 1, 2
KEY_TYPES = {FREE: "KEYFRAME", PLANTED: "JITTER", SLIDING: "BREAKDOWN"}
"""The dope sheet draws them white, green and blue."""


def contacts_to_states(contacts: Iterable[Contact], frame_count: int) -> np.ndarray:
    """FREE, PLANTED or SLIDING for each part and frame: (parts, T)."""
    states = np.full((len(CONTACT_PARTS), frame_count), FREE)
    for contact in contacts:
        part = CONTACT_PARTS.index(contact.part)
        states[part, contact.first : contact.last + 1] = SLIDING if contact.sliding else PLANTED
    return states


def states_to_contacts(states: np.ndarray) -> tuple[Contact, ...]:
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
    """Keys `states` (parts, T) on the scene's `frames`."""
    keys = {}
    for part, row in zip(CONTACT_PARTS, states, strict=True):
        changes = np.flatnonzero(np.diff(row, prepend=-1))
        keys[CurveChannel(f"{CONTACTS}.{part}", 0)] = make_keyframes(frames.start + changes, row[changes], CONSTANT)
    write_keys(result, result.surefoot.slot, frames, keys)
    for curve in get_contact_curves(result).values():
        curve.update_autoflags(armature)  # so that keys which the animator adds are steps too
        for key in curve.keyframe_points:
            key.type = KEY_TYPES[round(key.co.y)]
            key.select_control_point = key.select_left_handle = key.select_right_handle = False  # or all are yellow
        curve.group.show_expanded = True
    getattr(armature, CONTACTS).name = CONTACT_GROUP  # the dope sheet shows it after each part, and can search for it
    result.surefoot.contact_anchor.record_at(_get_body_frames(result), frames)


def read_states(result: Action) -> np.ndarray | None:
    """The states (parts, T) on `get_contact_frames`, or None without contact keys. A part with no keys is free."""
    if not (curves := get_contact_curves(result)):
        return None
    frames = get_contact_frames(result)
    states = np.full((len(CONTACT_PARTS), len(frames)), FREE)
    for part, curve in curves.items():
        if len(curve.keyframe_points):
            points = np.empty((len(curve.keyframe_points), 2), np.float32)
            curve.keyframe_points.foreach_get("co", points.ravel())
            times, values = points[np.argsort(points[:, 0], kind="stable")].T
            held = np.maximum(np.searchsorted(times, np.arange(frames.start, frames.stop), "right") - 1, 0)
            states[CONTACT_PARTS.index(part)] = np.clip(np.nan_to_num(values).round(), FREE, SLIDING)[held]
    return states


def get_contact_frames(result: Action) -> range:
    """The clip's frames, wherever the result's keys have been slid to."""
    return result.surefoot.contact_anchor.locate_at(_get_body_frames(result))


def get_contact_curves(result: Action) -> dict[str, FCurve]:
    paths = {f"{CONTACTS}.{part}": part for part in CONTACT_PARTS}
    curves = compat.get_curves(result, result.surefoot.slot)
    return {paths[curve.data_path]: curve for curve in curves if curve.data_path in paths}


def _get_body_frames(result: Action) -> range:
    curves = compat.get_curves(result, result.surefoot.slot)
    return enclose_spans([tuple(curve.range()) for curve in curves if curve.data_path.startswith("pose.bones")])
