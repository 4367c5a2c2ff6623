"""Contacts are found anew by each restore until the animator edits a key. From then on the keys decide."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Action, Object

from ...bake.records import RESTORED
from ...bake.results import get_current_result
from ...bake.takes import cache_by_take, load_report
from ...core.errors import SurefootError
from ...core.report import Report
from ...core.scene.contacts import Contact
from ...rig.animation.curves import is_contact, remove_curves
from .keys import FREE, contacts_to_states, get_contact_frames, read_states, states_to_contacts, write_states


@dataclass(frozen=True)
class ContactEdits:
    """`contacts` count from the first of the scene's `frames`, and say nothing outside the `covered` rows of those."""

    contacts: tuple[Contact, ...]
    frames: range
    covered: range

    def move_to_clip(self, frames: range) -> "ContactEdits":
        """A clip of the same length has been slid to the scene's `frames`. Any other has been cut or lengthened."""
        shift = 0 if len(frames) == len(self.frames) else self.frames.start - frames.start
        covered = range(max(self.covered.start + shift, 0), min(self.covered.stop + shift, len(frames)))
        return ContactEdits(_crop_contacts(self.contacts, covered, shift), frames, covered)

    def crop(self, rows: range) -> tuple[Contact, ...]:
        if rows[0] not in self.covered or rows[-1] not in self.covered:
            first, last = (self.frames.start + row for row in (self.covered.start, self.covered.stop - 1))
            raise SurefootError(
                f"The edited contacts cover only frames {first} to {last}. "
                "Restore those, or click Automatic in the Contacts panel."
            )
        return _crop_contacts(self.contacts, rows)


def _crop_contacts(contacts: tuple[Contact, ...], rows: range, shift: int = 0) -> tuple[Contact, ...]:
    cut = (
        replace(each, first=max(each.first + shift, rows.start), last=min(each.last + shift, rows.stop - 1))
        for each in contacts
    )
    return tuple(each for each in cut if each.first <= each.last)


def read_contact_edits(armature: Object) -> ContactEdits | None:
    """None while its contacts are automatic."""
    result = get_current_result(armature, RESTORED)
    if not result or (states := read_states(result)) is None:
        return None
    if not result.surefoot.own_contacts and (states == _get_baked_states(result)).all():
        return None
    return ContactEdits(states_to_contacts(states), get_contact_frames(result), range(*result.surefoot.contact_rows))


def key_contacts(
    armature: Object, result: Action, frames: range, rows: range, report: Report, edits: ContactEdits | None
) -> None:
    """With a new result, of which `rows` were restored. It hands on the edits that it did not perform."""
    if not (report.physics or edits):
        return
    states = contacts_to_states(edits.contacts if edits else (), len(frames))
    if report.physics:
        states[:, rows] = contacts_to_states(report.contact_spans, len(frames))[:, rows]
    write_states(armature, result, frames, states)
    covered = edits.covered if edits else rows
    result.surefoot.own_contacts, result.surefoot.contact_rows = edits is not None, (covered.start, covered.stop)


def make_automatic(armature: Object, result: Action) -> None:
    """The keys go back to what `result` performs, and the next restore finds its own."""
    if result.surefoot.own_contacts:
        result.surefoot.own_contacts, result.surefoot.signature = False, ""  # its motion is no longer one to go on from
    if ((baked := _get_baked_states(result)) != FREE).any():
        write_states(armature, result, get_contact_frames(result), baked)
    else:
        remove_curves(result, result.surefoot.slot, is_contact)


@cache_by_take
def _get_baked_states(result: Action) -> np.ndarray:
    return contacts_to_states(load_report(result).contact_spans, result.surefoot.contact_anchor.count)
