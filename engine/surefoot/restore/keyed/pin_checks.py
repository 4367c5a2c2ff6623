"""Refuses pins that are out of reach."""

from collections.abc import Iterable

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.skeleton import JOINT
from ...core.scene.pin_points import locate_parts
from ...core.scene.pins import PIN_PARTS
from .pinning import PlacedPin
from .settings import KeyedSettings


def check_within_reach(motion: Motion, pins: Iterable[PlacedPin], size: float, settings: KeyedSettings) -> None:
    """Refuses a pin that no lean or crouch could reach, before the optimiser drags the body there."""
    joints, lengths = motion.in_world()[0], np.linalg.norm(motion.skeleton.offsets, axis=1)
    parts = locate_parts(motion)
    for pin in pins:
        side, limb = (
            PIN_PARTS[pin.part].split("_")[0],
            ("hip", "knee", "ankle") if pin.is_foot else ("shoulder", "elbow", "wrist"),
        )
        base, middle, end = (JOINT[f"{side}_{joint}"] for joint in limb)
        length = lengths[middle] + lengths[end] + np.linalg.norm(parts[0, pin.part] - joints[0, end])
        if (gap := np.linalg.norm(pin.places - joints[pin.frames, base], axis=1).max() - length) > settings.lean:
            raise pin.make_reach_error(size * gap, f"beyond the outstretched {'leg' if pin.is_foot else 'arm'}")
        if (depth := -pin.places[:, 2].min()) > settings.pin_snap:
            raise pin.make_reach_error(size * depth, "under the floor")


def check_reached(motion: Motion, pins: Iterable[PlacedPin], size: float, settings: KeyedSettings) -> None:
    parts = locate_parts(motion)
    for pin in pins:
        miss = np.linalg.norm(np.nan_to_num(parts[pin.frames, pin.part] - pin.places), axis=1).max()
        if miss > settings.pin_miss:
            raise pin.make_reach_error(size * miss, "from the nearest that the body gets with its other contacts")
