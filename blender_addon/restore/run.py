"""One restore of the selected characters. Only its last step changes the scene, so all get a result or none does."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from bpy.types import Context, Object

from .. import compat
from ..bake.baking import bake
from ..bake.records import RESTORED
from ..bake.takes import BakedTake
from ..core.errors import SurefootError
from ..core.flaws import Flaw
from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.progress import Enough, never_enough
from ..core.protocol import Order, unpack_findings, unpack_interpretation, unpack_previews, unpack_restorations
from ..core.report import Report
from ..core.rigs.transfer.interpretation import Interpretation
from ..core.scene.limits import MOST_CHARACTERS
from ..engine.client import EngineJob
from ..engine.session import get_engine
from ..error_prefix import prefix_errors
from ..rig.checks import check_keyable
from ..rig.reading import RigReading
from ..steps import Steps, StepStatus, scale_progress
from ..ui.activity import activity
from ..ui.selection import require_armatures
from .flaws.spans import read_flaws, write_flaws
from .incremental import attach_earlier_results, hash_request
from .inputs import read_inputs
from .preview import RestorePreview
from .target import RestoreTarget

_READ_SHARE, _BAKE_SHARE = 0.05, 0.05
"""Shares of the progress bar."""
_PACKING = StepStatus("Packing the motion", _READ_SHARE, long=True)


class RestoreRun:
    """Reads the settings, and raises at once for what it can refuse.

    It does not keep `context`, which soon goes stale.
    """

    def __init__(
        self, context: Context, armatures: Sequence[Object], enough: Enough = never_enough, **overrides: bool
    ) -> None:
        """`overrides` may set `repair` and `physics`, in place of the scene's settings."""
        if len(armatures) > MOST_CHARACTERS:
            raise SurefootError(f"{len(armatures)} characters are selected. Select at most {MOST_CHARACTERS}.")
        settings = context.scene.surefoot
        shared = Options(**settings.read_options() | overrides, download=compat.may_go_online())
        self.targets: list[RestoreTarget] = []
        for armature in armatures:
            with prefix_errors(armature.name, bool(armatures[1:])):
                self.targets.append(RestoreTarget(armature, context.scene, shared, settings.get_frame_range()))
        self._shared, self._engine, self._enough = shared, get_engine(context), enough

    def restore(self) -> Steps[list[Report]]:
        """Reads the characters, has the engine restore them, and bakes the results."""
        for each in self.targets:
            with prefix_errors(each.clip.name, len(self.targets) > 1):
                check_keyable(each.clip.armature, each.clip.setup.rig)
        readings, people, notes = yield from scale_progress(read_inputs(self.targets), 0, _READ_SHARE)
        yield _PACKING
        request_hash = hash_request(people)
        yield _PACKING
        order = Order(attach_earlier_results(people, [each.clip.armature for each in self.targets], request_hash))
        with closing(RestorePreview([each.clip for each in self.targets], readings)) as preview:
            packed = yield from self._ask(order, notes, preview if activity.status else None)  # a script sees none
            if not all(each.clip.is_only_keyed for each in self.targets):
                preview.close()  # the bake plays the rigs again, and a constraint may lead back to a posed one
            baking = scale_progress(self._bake(readings, packed, notes, request_hash), 1 - _BAKE_SHARE, 1)
            return (yield from preview.keep_showing(baking))

    def _bake(
        self, readings: list[RigReading], packed: bytes, notes: list[list[str]], request_hash: str
    ) -> Steps[list[Report]]:
        yield StepStatus("Reading the result", 0.0, long=True)
        requests, reports, records = [], [], []
        for target, reading, own_notes, restoration in zip(
            self.targets, readings, notes, unpack_restorations(packed), strict=True
        ):
            report = target.complete_report(restoration.report, own_notes)
            motion = yield from scale_progress(target.plant_mesh(reading, restoration), 0, 0)
            requests.append(target.make_bake_request(reading, replace(restoration, motion=motion)))
            reports.append(report)
            records.append(
                (yield from scale_progress(target.encode_records(reading, replace(restoration, report=report)), 0, 0))
            )

        def keep(takes: list[BakedTake]) -> list[Report]:
            joint_takes = " ".join(take.result.surefoot.take for take in takes)
            for target, take, report, record in zip(self.targets, takes, reports, records, strict=True):
                target.keep(take, report, record | {"signature": request_hash, "joint_takes": joint_takes})
            return reports

        return (yield from bake(requests, RESTORED, keep, self._check_contacts_unchanged))

    def find_flaws(self) -> Steps[tuple[list[Flaw], list[str]]]:
        """Lists the first character's flaws, and returns them with notes.

        Spans that the user marked stay in the list.
        """
        target = self.targets[0]
        target.options = replace(target.options, flaws=None, frames=None)
        _, people, notes = yield from scale_progress(read_inputs(self.targets), 0, _READ_SHARE)
        found, remarks = unpack_findings((yield from self._ask(Order(people, "find"), notes)))
        armature, own_notes = target.clip.armature, notes[0] + remarks
        marked = [flaw for flaw in read_flaws(armature, target.frames) if not flaw.kind]
        write_flaws(armature, target.frames, marked + found, keep=bool(marked))
        armature.surefoot_repair.notes = "\n".join(own_notes + ([] if found else ["No flaws found."]))
        return found, own_notes

    def interpret(self) -> Steps[tuple[RigReading, Motion, Interpretation]]:
        """Has the engine repair and ground the first character's whole clip. Nothing is baked."""
        readings, people, notes = yield from scale_progress(read_inputs(self.targets), 0, _READ_SHARE)
        motion, found = unpack_interpretation((yield from self._ask(Order(people, "interpret"), notes)))
        return readings[0], motion, replace(found, notes=(*notes[0], *found.notes))

    def _ask(self, order: Order, notes: list[list[str]], preview: RestorePreview | None = None) -> Steps[bytes]:
        """Runs `order` on the engine, and returns its packed answer. It appends to each person's `notes`."""
        job = EngineJob(self._engine, order, wants_preview=bool(preview))
        stoppable = self._shared.physics and self._shared.quality == "best"
        try:
            yield StepStatus(job.stage, _READ_SHARE, long=True)
            while not (packed := job.poll()):
                done = _READ_SHARE + job.done * (1 - _READ_SHARE - _BAKE_SHARE)
                yield StepStatus(job.stage, done, waiting=True, stoppable=stoppable)
                job.has_enough = self._enough()
                if preview:
                    if job.preview:
                        preview.start(unpack_previews(job.preview))
                        job.preview = None
                    preview.update()
        finally:
            job.cancel()
        for own, more in zip(notes, job.notes, strict=True):
            own += more
        return packed

    def _check_contacts_unchanged(self) -> None:
        for target in self.targets:
            target.check_contacts_unchanged()


def restore_selected(context: Context, enough: Enough = never_enough) -> Steps[list[Report]]:
    return RestoreRun(context, require_armatures(context), enough).restore()
