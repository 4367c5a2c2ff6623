"""Reads an armature's pins, with the places of the objects that they follow."""

from dataclasses import replace

import numpy as np
from bpy.types import Object, PropertyGroup

from ...addresses import Finder, make_finder
from ...bake.clip import ArmatureClip
from ...core.errors import SurefootError
from ...core.motion.transforms import transform_points
from ...core.scene.pin_points import locate_parts
from ...core.scene.pins import PIN_PARTS, Pin, name_pin
from ...rig.reading import READING, RigReading
from ...rig.sampling import sample_world_matrices
from ...steps import Steps, map_chunks
from ..clip_spans import get_chosen_span, list_playing_spans, move_rows

_STILL = 1e-5
"""Metres."""


def list_pins(armature: Object) -> list[PropertyGroup]:
    """Those of the clip that the armature plays."""
    return list_playing_spans(armature.surefoot_pins)


def get_active_pin(armature: Object) -> PropertyGroup | None:
    return get_chosen_span(armature.surefoot_pins)


def read_pins(clip: ArmatureClip, reading: RigReading) -> Steps[tuple[Pin, ...]]:
    listed = []  # first, because an undo between two steps would make the stored pins stale
    for index, stored in enumerate(list_pins(clip.armature)):
        first, last = move_rows(clip.armature, stored.anchor, stored.first_row, stored.last_row, clip.setup.frames)
        name = name_pin(pin := Pin(stored.part.lower(), first, last), index)
        if first > last:
            raise SurefootError(f"{name} is no longer in the clip. Change its frames, or remove it.")
        if stored.target:
            _check_target(name, stored.target, clip)
        listed.append((pin, stored.target and make_finder(stored.target), stored.keep_offset))
    pins = []
    for pin, target, keep_offset in listed:
        place = (yield from _follow_target(pin, target, keep_offset, clip, reading)) if target else None
        pins.append(replace(pin, place=place))
    return tuple(pins)


def _check_target(name: str, target: Object, clip: ArmatureClip) -> None:
    if not target.users_scene:
        raise SurefootError(f"{name} follows {target.name}, which was deleted. Choose another object.")
    if target == clip.armature or target in clip.armature.children_recursive:
        raise SurefootError(
            f"{name} follows {target.name}, which moves with the character. Clear that object's parent."
        )


def _follow_target(
    pin: Pin, target: Finder, keep_offset: bool, clip: ArmatureClip, reading: RigReading
) -> Steps[tuple]:
    """One point in the motion's world, or one for each frame."""
    frames = clip.setup.frames[pin.first : pin.last + 1]
    parts = yield from map_chunks(
        READING, len(frames), lambda rows: sample_world_matrices(target(), clip.scene, frames[rows])
    )
    matrices, held = reading.space @ np.concatenate(parts), np.zeros(3)
    if keep_offset:
        start = locate_parts(reading.motion[pin.first : pin.first + 1])[0, PIN_PARTS.index(pin.part)]
        held = np.linalg.pinv(matrices[0, :3, :3]) @ (start - matrices[0, :3, 3])
    places = transform_points(matrices, held)
    return tuple(places[0].tolist()) if np.ptp(places, axis=0).max() < _STILL else tuple(map(tuple, places.tolist()))
