"""One restore of the selected characters. Only its last step changes the scene, so all get a result or none does."""

from collections.abc import Sequence
from dataclasses import replace

from bpy.types import Context, Object

from .. import compat
from ..blame import blaming
from ..connection.client import EngineJob
from ..connection.session import chosen_engine
from ..core.drop.scene import MOST_CHARACTERS
from ..core.errors import SurefootError
from ..core.flaws import Flaw
from ..core.options import Options
from ..core.progress import Enough, never_enough
from ..core.protocol import Order, unpack_findings, unpack_restorations
from ..core.report import Report
from ..keying.baking import bake
from ..repair.spans import list_flaws, listed_flaws
from ..rig.reading import Reading
from ..selection import require_armatures
from ..steps import Status, Steps, scaled
from ..takes.records import RESTORED
from ..takes.take import Take
from .company import read_company
from .memory import going_on, signature
from .subject import Subject

_READ_SHARE, _BAKE_SHARE = 0.05, 0.05
"""Of the progress bar."""
_PACKING = Status("Packing the motion", _READ_SHARE, long=True)


class Restoring:
    """Refuses at once what it can, and leaves `context` alone after that: it is valid only during this call."""

    def __init__(
        self, context: Context, armatures: Sequence[Object], enough: Enough = never_enough, **overrides: bool
    ) -> None:
        """`overrides` are `repair` and `physics`, in place of the scene's."""
        if len(armatures) > MOST_CHARACTERS:
            raise SurefootError(f"{len(armatures)} characters are selected. Select at most {MOST_CHARACTERS}.")
        chosen = context.scene.surefoot
        shared = Options(**chosen.choices() | overrides, download=compat.may_go_online())
        self.subjects: list[Subject] = []
        for armature in armatures:
            with blaming(armature.name, bool(armatures[1:])):
                self.subjects.append(Subject(armature, context.scene, shared, chosen.wanted_frames()))
        self._shared, self._engine, self._enough = shared, chosen_engine(context), enough
        self._tolerance = chosen.tolerance_mm / 1000 if chosen.sparse_keys else None

    def restore(self) -> Steps[list[Report]]:
        readings, people, notes = yield from scaled(read_company(self.subjects), 0, _READ_SHARE)
        yield _PACKING
        asked = signature(people)
        yield _PACKING
        order = Order(going_on(people, [each.clip.armature for each in self.subjects], asked))
        packed = yield from self._ask(order, notes)
        return (yield from scaled(self._bake(readings, packed, notes, asked), 1 - _BAKE_SHARE, 1))

    def _bake(self, readings: list[Reading], packed: bytes, notes: list[list[str]], asked: str) -> Steps[list[Report]]:
        """`asked` is the order's signature."""
        yield Status("Reading the result", 0.0, long=True)
        performances, reports, records = [], [], []
        for subject, reading, told, restoration in zip(
            self.subjects, readings, notes, unpack_restorations(packed), strict=True
        ):
            report = replace(restoration.report, notes=[*dict.fromkeys(told + restoration.report.notes)])
            performances.append(subject.performance(reading, restoration.motion, self._tolerance))
            reports.append(report)
            records.append((yield from scaled(subject.records(reading, replace(restoration, report=report)), 0, 0)))

        def keep(takes: list[Take]) -> list[Report]:
            for subject, take, report, record in zip(self.subjects, takes, reports, records, strict=True):
                subject.keep(take, report, record | {"signature": asked})
            return reports

        return (yield from bake(performances, RESTORED, keep, self._check_contacts_unchanged))

    def find(self) -> Steps[tuple[list[Flaw], list[str]]]:
        """The first character's flaws, and notes. Spans that the animator marked stay in the list."""
        subject = self.subjects[0]
        subject.options = replace(subject.options, flaws=None, frames=None)
        _, people, notes = yield from scaled(read_company(self.subjects), 0, _READ_SHARE)
        found, remarks = unpack_findings((yield from self._ask(Order(people, "find"), notes)))
        armature, told = subject.clip.armature, notes[0] + remarks
        marked = [flaw for flaw in listed_flaws(armature, subject.frames) if not flaw.kind]
        list_flaws(armature, subject.frames, marked + found, keep=bool(marked))
        armature.surefoot_repair.notes = "\n".join(told + ([] if found else ["No flaws found."]))
        return found, told

    def _ask(self, order: Order, notes: list[list[str]]) -> Steps[bytes]:
        """Adds to each person's `notes`."""
        job = EngineJob(self._engine, order)
        stoppable = self._shared.physics and self._shared.quality == "best"
        try:
            while True:
                done = _READ_SHARE + job.done * (1 - _READ_SHARE - _BAKE_SHARE)
                yield Status(job.stage, done, waiting=True, stoppable=stoppable)
                job.has_enough = self._enough()
                if packed := job.poll():
                    break
        except GeneratorExit:
            job.cancel()
            raise
        for own, more in zip(notes, job.notes, strict=True):
            own += more
        return packed

    def _check_contacts_unchanged(self) -> None:
        for subject in self.subjects:
            subject.check_contacts_unchanged()


def restore_steps(context: Context, enough: Enough = never_enough) -> Steps[list[Report]]:
    return Restoring(context, require_armatures(context), enough).restore()
