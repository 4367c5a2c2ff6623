"""The operators that find, mark and repair flawed spans."""

from dataclasses import replace
from typing import Any, ClassVar

from bpy.props import IntProperty
from bpy.types import Context, Operator

from ...bake.clip import ArmatureClip
from ...bake.records import RESTORED
from ...bake.results import get_current_result
from ...bake.takes import load_report
from ...core.errors import SurefootError
from ...core.flaws import Flaw
from ...core.report import Report
from ...core.review import format_span_count
from ...steps import Steps
from ...ui.activity import activity, refuse
from ...ui.selection import get_active_armature, require_armature, require_armatures
from ...ui.stepped_operator import SteppedOperator
from ..clip_spans import choose_rows
from ..operators import RestoreOperator
from ..run import RestoreRun
from .spans import get_active_flaw, has_flaw_list, read_flaws, write_flaws

_NEW_SPAN_SECONDS = 0.2


class SUREFOOT_OT_find_flaws(SteppedOperator, Operator):
    """List the frames where the capture broke, without changing the animation"""

    bl_idname = "surefoot.find_flaws"
    bl_label = "Find Flaws"

    def steps(self, context: Context) -> Steps[tuple[list[Flaw], list[str]]]:
        return RestoreRun(context, [require_armature(context)], repair=True, physics=False).find_flaws()

    def report_result(self, result: tuple[list[Flaw], list[str]]) -> None:
        flaws, notes = result
        found = f"{format_span_count(len(flaws), 'flawed span')} found."
        self.report({"WARNING" if notes else "INFO"}, " ".join([found, *notes]))


class SUREFOOT_OT_repair(RestoreOperator, Operator):
    """Regenerate the flawed spans and bake that to a new action, without the physics"""

    bl_idname = "surefoot.repair"
    bl_label = "Repair Only"

    def steps(self, context: Context) -> Steps[list[Report]]:
        return RestoreRun(context, require_armatures(context), repair=True, physics=False).restore()


class SUREFOOT_OT_repair_again(RestoreOperator, Operator):
    """Regenerate the selected span another way. The physics runs too, if it did for the last result"""

    bl_idname = "surefoot.repair_again"
    bl_label = "Another Take"

    def steps(self, context: Context) -> Steps[list[Report]]:
        armature = require_armature(context)
        last = get_current_result(armature, RESTORED)
        physics = bool(last and load_report(last).physics)
        run = RestoreRun(context, require_armatures(context), lambda: activity.has_enough, repair=True, physics=physics)
        target = run.targets[0]
        if not (chosen := get_active_flaw(armature, target.frames)):
            raise SurefootError("No flawed span is selected. Find the flaws, or add a span.")
        listed = read_flaws(armature, target.frames)
        flaws = tuple(replace(flaw, take=flaw.take + 1) if flaw == chosen else flaw for flaw in listed)
        target.options = replace(target.options, flaws=flaws)
        return run.restore()


class SUREFOOT_OT_add_flaw(Operator):
    """Mark frames for repair: the preview range if there is one, or else those from the current frame on"""

    bl_idname = "surefoot.add_flaw"
    bl_label = "Add Flawed Span"
    bl_options: ClassVar = {"UNDO"}

    first: IntProperty(name="First", options={"SKIP_SAVE"})
    last: IntProperty(name="Last", options={"SKIP_SAVE"})

    def execute(self, context: Context) -> set[str]:
        try:
            armature = require_armature(context)
            setup = ArmatureClip(armature, context.scene, source_for=RESTORED).setup
            frames, length = setup.frames, round(_NEW_SPAN_SECONDS * setup.fps)
            flaw = Flaw(*choose_rows(self, context.scene, frames, context.scene.frame_current, length))
        except SurefootError as error:
            return refuse(self, error)
        write_flaws(armature, frames, [*read_flaws(armature, frames), flaw], keep=True)
        armature.surefoot_repair.active_span = read_flaws(armature, frames).index(flaw)
        activity.show(activity.status)
        return {"FINISHED"}


class SUREFOOT_OT_remove_flaw(Operator):
    """Take the selected span off the list, so that it is not regenerated"""

    bl_idname = "surefoot.remove_flaw"
    bl_label = "Remove Flawed Span"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        armature = get_active_armature(context)
        return bool(armature and has_flaw_list(armature) and armature.surefoot_repair.spans)

    def execute(self, context: Context) -> set[str]:
        armature = require_armature(context)
        settings = armature.surefoot_repair
        index = min(settings.active_span, len(settings.spans) - 1)
        settings.spans.remove(index)
        settings.active_span, settings.keep_list = min(index, len(settings.spans) - 1), True
        return {"FINISHED"}


CLASSES = (
    SUREFOOT_OT_find_flaws,
    SUREFOOT_OT_repair,
    SUREFOOT_OT_repair_again,
    SUREFOOT_OT_add_flaw,
    SUREFOOT_OT_remove_flaw,
)
