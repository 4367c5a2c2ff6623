"""Carry a performance's contacts to another body, as far as its shape allows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...motion.motion import Motion
from ...physics_report import CONTACT_PARTS
from ...runs import find_runs
from ...scene.body import Body
from ...scene.contacts import PART_NAMES, Contact, list_part_points
from ..incremental import Incremental, join_frames
from .body import measure_leg
from .settings import TRANSFER_SETTINGS, TransferSettings


def transfer_contacts(
    contacts: Iterable[Contact], source: Motion, target: Motion, settings: TransferSettings = TRANSFER_SETTINGS
) -> Incremental[tuple[Contact, ...]]:
    """`target` is `source` on the new body. A part that does not get down there gives way to those that do.

    So a huge head bears the body in place of the back, and short arms need not reach the floor.
    """
    before = yield from _measure_part_heights(source)
    after = yield from _measure_part_heights(target)
    kept, (down, bearing) = [], np.zeros((2, *before.shape), bool)
    for contact in contacts:
        rows, part = slice(contact.first, contact.last + 1), PART_NAMES.index(contact.part)
        down[rows, part] = True
        is_raised = before[rows, part] > settings.raised_contact  # its support moves with it
        for start, stop in find_runs(is_raised | (after[rows, part] < before[rows, part] + settings.contact_gap)):
            if stop - start >= min(settings.shortest_contact_seconds * source.fps, rows.stop - rows.start):
                kept.append(replace(contact, first=rows.start + start, last=rows.start + stop - 1))
                bearing[kept[-1].first : kept[-1].last + 1, part] = True
    stand_ins = (down & ~bearing).any(1, keepdims=True) & ~down & (after < settings.stand_in_height)
    for name in CONTACT_PARTS:
        runs = find_runs(stand_ins[:, PART_NAMES.index(name)])
        least = settings.shortest_contact_seconds * source.fps
        kept += [Contact(name, start, stop - 1, sliding=True) for start, stop in runs if stop - start >= least]
    return tuple(kept)


def _measure_part_heights(motion: Motion) -> Incremental[np.ndarray]:
    """(T, parts) above the body's lowest point, as shares of the leg's length."""
    body = Body(motion.skeleton)
    skin = yield from join_frames(len(motion), lambda rows: body.heights(body.points(motion[rows])))
    heights = skin[:, list_part_points(body)].min(2)
    return np.asarray((heights - heights.min(1, keepdims=True)) / measure_leg(motion.skeleton))
