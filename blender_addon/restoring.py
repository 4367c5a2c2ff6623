"""Restore Physics and its parts, from the click to the keys."""

from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Context

from . import compat
from .baking import bake_restoration
from .clip import Clip, require_armature
from .core.errors import SurefootError
from .core.flaws import Flaw
from .core.motion.limits import check_limits
from .core.options import Options
from .core.progress import Enough, never_enough
from .core.protocol import Order, Task, unpack_findings, unpack_restoration
from .core.report import Report
from .engine_client import EngineJob, open_video
from .engine_session import running_engine
from .footage import NO_LONGER_MATCHES, with_footage
from .repair.spans import kept_flaws, list_flaws, listed_flaws
from .rig.checks import check_keyable
from .rig.reading import Reading
from .rig.rig import Rig
from .steps import Status, Steps, scaled
from .takes.physics import keep_physics
from .takes.records import RESTORED

_READ_SHARE, _BAKE_SHARE = 0.05, 0.05
"""Of the progress bar."""
_NO_CAMERA = "A video needs the capture's camera, and this character has none. Clear Video."


class Restoring:
    """Refuses at once what it can, and leaves `context` alone after that: it is valid only during this call."""

    def __init__(
        self, context: Context, physics: bool = True, enough: Enough = never_enough, repair: bool = False
    ) -> None:
        """`repair` overrides the scene's switch."""
        armature, chosen = require_armature(context), context.scene.surefoot
        check_keyable(armature, Rig.of(armature))
        self.clip = Clip(armature, context.scene, source_for=RESTORED)
        self.frames = self.clip.setup.frames
        self.options = Options(
            floor_height=chosen.floor_height,
            repair=chosen.repair or repair or not physics,
            physics=physics,
            flaws=kept_flaws(armature, self.frames),
            quality="best" if chosen.quality == "BEST" else "fast",
            budget_seconds=chosen.budget_seconds or None,
            download=compat.may_go_online(),
        )
        settings = armature.surefoot_repair
        self._uses_footage = self.options.repair and settings.use_footage
        self._needs_video = self._uses_footage and bool(settings.video)
        if self._needs_video:
            if not settings.contents:
                raise SurefootError(_NO_CAMERA)
            open_video(Path(bpy.path.abspath(settings.video, library=armature.library))).close()
        self._engine, self._enough = running_engine(context), enough
        self._listed = listed_flaws(armature, self.frames)

    def restore(self) -> Steps[Report]:
        reading, packed, notes = yield from self._ask("restore")
        restoration = unpack_restoration(packed)
        report = replace(restoration.report, notes=notes + restoration.report.notes)
        baking = bake_restoration(self.clip, reading, replace(restoration, report=report))
        yield from scaled(baking, 1 - _BAKE_SHARE, 1)
        floor_height = self.options.floor_height * reading.metres_per_unit
        keep_physics(self.clip.armature, self.frames, restoration.motion, reading.to_world, floor_height)
        if self.options.repair:
            kept = self.options.flaws
            self._list(report.flaws if kept is None else list(kept), keep=kept is not None)
        return report

    def find(self) -> Steps[tuple[list[Flaw], list[str]]]:
        """The flaws that were found, and notes. Spans that the animator marked stay in the list."""
        self.options = replace(self.options, flaws=None)
        _, packed, notes = yield from self._ask("find")
        found, remarks = unpack_findings(packed)
        marked = [flaw for flaw in listed_flaws(self.clip.armature, self.frames) if not flaw.kind]
        list_flaws(self.clip.armature, self.frames, marked + found, keep=bool(marked))
        self.clip.armature.surefoot_repair.notes = "\n".join(notes + remarks + ([] if found else ["No flaws found."]))
        return found, notes + remarks

    def _list(self, flaws: list[Flaw], keep: bool) -> None:
        """Unless the animator has edited the list meanwhile."""
        if listed_flaws(self.clip.armature, self.frames) == self._listed:
            list_flaws(self.clip.armature, self.frames, flaws, keep)

    def _ask(self, task: Task) -> Steps[tuple[Reading, bytes, list[str]]]:
        reading = yield from scaled(self.clip.read(), 0, _READ_SHARE)
        check_limits(reading.motion)
        motion, notes = with_footage(self.clip.armature, reading)
        if not self._uses_footage:  # the bare camera is no evidence, and must follow the body
            camera = motion.footage and replace(motion.footage, keypoints=None, masks=None, video=None)
            motion, notes = replace(motion, footage=camera), []
        if self._needs_video and not motion.footage:
            raise SurefootError(f"{NO_LONGER_MATCHES} Clear Video, or import the capture again.")
        options = replace(self.options, floor_height=self.options.floor_height * reading.metres_per_unit)
        job = EngineJob(self._engine, Order(motion, options, task, self._needs_video))
        packed = yield from scaled(self._wait_for(job), _READ_SHARE, 1 - _BAKE_SHARE)
        return reading, packed, notes + job.notes

    def _wait_for(self, job: EngineJob) -> Steps[bytes]:
        stoppable = self.options.physics and self.options.quality == "best"
        try:
            while True:
                yield Status(job.stage, job.done, waiting=True, stoppable=stoppable)
                job.has_enough = self._enough()
                if packed := job.poll():
                    return packed
        except GeneratorExit:
            job.cancel()
            raise


def restore_steps(context: Context) -> Steps[Report]:
    return Restoring(context).restore()
