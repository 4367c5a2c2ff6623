"""Each restore finds the contacts anew, until the user edits a contact key. From then on the keys decide them."""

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
    """Edited `contacts`, counted from the first of the scene's `frames`. They apply only to the `covered` rows."""

    contacts: tuple[Contact, ...]
    frames: range
    covered: range

    def move_to_clip(self, frames: range) -> "ContactEdits":
        """The edits for a clip that now lies on `frames`.

        One of the same length was slid; any other was cut or lengthened.
        """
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
    """The user's edits, or None while the contacts are automatic."""
    result = get_current_result(armature, RESTORED)
    if not result or (states := read_states(result)) is None:
        return None
    if not result.surefoot.own_contacts and (states == _get_baked_states(result)).all():
        return None
    return ContactEdits(states_to_contacts(states), get_contact_frames(result), range(*result.surefoot.contact_rows))


def key_contacts(
    armature: Object, result: Action, frames: range, rows: range, report: Report, edits: ContactEdits | None
) -> None:
    """Keys the contacts of a new result, of which `rows` were restored. Edits outside those rows are carried over."""
    if not (report.physics or edits):
        return
    states = contacts_to_states(edits.contacts if edits else (), len(frames))
    if report.physics:
        states[:, rows] = contacts_to_states(report.contact_spans, len(frames))[:, rows]
    write_states(armature, result, frames, states)
    covered = edits.covered if edits else rows
    result.surefoot.own_contacts, result.surefoot.contact_rows = edits is not None, (covered.start, covered.stop)


def make_automatic(armature: Object, result: Action) -> None:
    """Resets the keys to the contacts that `result` was baked with, so that the next restore finds its own."""
    if result.surefoot.own_contacts:
        result.surefoot.own_contacts, result.surefoot.signature = (
            False,
            "",
        )  # the next restore must not reuse its motion
    if ((baked := _get_baked_states(result)) != FREE).any():
        write_states(armature, result, get_contact_frames(result), baked)
    else:
        remove_curves(result, result.surefoot.slot, is_contact)


@cache_by_take
def _get_baked_states(result: Action) -> np.ndarray:
    return contacts_to_states(load_report(result).contact_spans, result.surefoot.contact_anchor.count)
