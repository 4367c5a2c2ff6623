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
from ..keying.baking import proven_results
from ..repair.spans import list_flaws, listed_flaws
from ..selection import require_armatures
from ..steps import Status, Steps, scaled
from ..takes.records import RESTORED
from .company import read_company
from .memory import going_on, remember, signature
from .subject import Subject

_READ_SHARE, _BAKE_SHARE = 0.05, 0.05
"""Of the progress bar."""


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
        asked = signature(people)
        packed = yield from self._ask(
            Order(going_on(people, [each.clip.armature for each in self.subjects], asked)), notes
        )
        restorations = unpack_restorations(packed)
        performances = [
            subject.performance(reading, restoration.motion, self._tolerance)
            for subject, reading, restoration in zip(self.subjects, readings, restorations, strict=True)
        ]
        proving = proven_results(performances, RESTORED, self._check_contacts_unchanged)
        results = yield from scaled(proving, 1 - _BAKE_SHARE, 1)
        reports = []
        for index, (subject, restoration) in enumerate(zip(self.subjects, restorations, strict=True)):
            reports.append(replace(restoration.report, notes=[*dict.fromkeys(notes[index] + restoration.report.notes)]))
            subject.keep(results[index], readings[index], replace(restoration, report=reports[-1]))
            remember(results[index], restoration, asked)
        return reports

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


def restore_steps(context: Context) -> Steps[list[Report]]:
    return Restoring(context, require_armatures(context)).restore()
