"""Contacts are found anew by each restore until the animator edits a key. From then on the keys decide."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Action, Object

from ..core.contacts import Contact
from ..core.errors import SurefootError
from ..core.report import Report
from ..takes.curves import is_contact, remove_curves
from ..takes.records import RESTORED
from ..takes.results import current_result
from ..takes.take import per_take, report_of
from .contact_keys import FREE, contact_frames, contacts_of, read_states, states_of, write_states


@dataclass(frozen=True)
class Edits:
    """`contacts` count from the first of the scene's `frames`, and say nothing outside the `covered` rows of those."""

    contacts: tuple[Contact, ...]
    frames: range
    covered: range

    def on_clip(self, frames: range) -> "Edits":
        """A clip of the same length has been slid to the scene's `frames`. Any other has been cut or lengthened."""
        shift = 0 if len(frames) == len(self.frames) else self.frames.start - frames.start
        covered = range(max(self.covered.start + shift, 0), min(self.covered.stop + shift, len(frames)))
        return Edits(_cut(self.contacts, covered, shift), frames, covered)

    def within(self, rows: range) -> tuple[Contact, ...]:
        if rows[0] not in self.covered or rows[-1] not in self.covered:
            first, last = (self.frames.start + row for row in (self.covered.start, self.covered.stop - 1))
            raise SurefootError(
                f"The edited contacts cover only frames {first} to {last}. "
                "Restore those, or click Automatic in the Contacts panel."
            )
        return _cut(self.contacts, rows)


def _cut(contacts: tuple[Contact, ...], rows: range, shift: int = 0) -> tuple[Contact, ...]:
    cut = (
        replace(each, first=max(each.first + shift, rows.start), last=min(each.last + shift, rows.stop - 1))
        for each in contacts
    )
    return tuple(each for each in cut if each.first <= each.last)


def edits_of(armature: Object) -> Edits | None:
    """None while its contacts are automatic."""
    result = current_result(armature, RESTORED)
    if not result or (states := read_states(result)) is None:
        return None
    if not result.surefoot.own_contacts and (states == _as_baked(result)).all():
        return None
    return Edits(contacts_of(states), contact_frames(result), range(*result.surefoot.contact_rows))


def key_contacts(
    armature: Object, result: Action, frames: range, rows: range, report: Report, edits: Edits | None
) -> None:
    """With a new result, of which `rows` were restored. It hands on the edits that it did not perform."""
    if not (report.physics or edits):
        return
    states = states_of(edits.contacts if edits else (), len(frames))
    if report.physics:
        states[:, rows] = states_of(report.contact_spans, len(frames))[:, rows]
    write_states(armature, result, frames, states)
    covered = edits.covered if edits else rows
    result.surefoot.own_contacts, result.surefoot.contact_rows = edits is not None, (covered.start, covered.stop)


def make_automatic(armature: Object, result: Action) -> None:
    """The keys go back to what `result` performs, and the next restore finds its own."""
    if result.surefoot.own_contacts:
        result.surefoot.own_contacts, result.surefoot.signature = False, ""  # its motion is no longer one to go on from
    if ((baked := _as_baked(result)) != FREE).any():
        write_states(armature, result, contact_frames(result), baked)
    else:
        remove_curves(result, result.surefoot.slot, is_contact)


@per_take
def _as_baked(result: Action) -> np.ndarray:
    return states_of(report_of(result).contact_spans, result.surefoot.contact_anchor.count)
