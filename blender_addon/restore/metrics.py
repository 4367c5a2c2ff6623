"""The Measure operator, which needs no engine, and how the panels draw metrics."""

import json
from dataclasses import asdict
from typing import ClassVar

import bpy
import numpy as np
from bpy.props import StringProperty
from bpy.types import Context, Object, Operator, UILayout, WindowManager

from ..bake.clip import ArmatureClip
from ..core.motion.metrics import Metrics, average_parts, measure_in_parts
from ..steps import Steps, StepStatus, scale_progress
from ..ui.selection import get_active_armature, require_armature
from ..ui.sidebar import draw_job_progress
from ..ui.stepped_operator import SteppedOperator

_FRAMES_AT_ONCE = 60


class SUREFOOT_OT_measure(SteppedOperator, Operator):
    """Show how plausible the character's motion is, as it plays now on the floor. Changes nothing"""

    bl_idname = "surefoot.measure"
    bl_label = "Measure"
    bl_options: ClassVar = set()

    def steps(self, context: Context) -> Steps[Metrics]:
        return _measure(ArmatureClip(require_armature(context), context.scene), context.scene.surefoot.floor_height)

    def report_result(self, result: Metrics) -> None:
        self.report({"INFO"}, ", ".join(f"{label} {value}" for label, value in result.in_words().items()))


class SUREFOOT_OT_hide_figures(Operator):
    """Hide the figures"""

    bl_idname = "surefoot.hide_figures"
    bl_label = "Hide"
    bl_options: ClassVar = {"INTERNAL"}

    def execute(self, context: Context) -> set[str]:
        context.window_manager.surefoot_measured = ""
        return {"FINISHED"}


def _measure(clip: ArmatureClip, floor_height: float) -> Steps[Metrics]:
    subject = _identify_clip(clip.armature)
    reading = yield from scale_progress(clip.read(), 0, 0.5)
    parts: list[list[np.ndarray]] = []
    for part in measure_in_parts(reading.motion, floor_height * reading.metres_per_unit, _FRAMES_AT_ONCE):
        yield StepStatus("Measuring", 0.5 + 0.5 * len(parts) * _FRAMES_AT_ONCE / len(reading.motion))
        parts.append(part)
    figures = average_parts(parts)
    bpy.context.window_manager.surefoot_measured = json.dumps({"of": subject, "figures": asdict(figures)})
    return figures


def _identify_clip(armature: Object) -> list[str]:
    action = armature.animation_data and armature.animation_data.action
    return [armature.name, action.name if action else ""]


def draw_measured(layout: UILayout, context: Context) -> None:
    """Draws the last measurement, as long as its character and action are still the active ones."""
    saved, armature = context.window_manager.surefoot_measured, get_active_armature(context)
    if draw_job_progress(layout, SUREFOOT_OT_measure.bl_idname) or not (saved and armature):
        return
    measured = json.loads(saved)
    if measured["of"] == _identify_clip(armature):
        box = layout.box()
        title = box.row()
        title.label(text="As last measured")
        title.operator(SUREFOOT_OT_hide_figures.bl_idname, text="", icon="X", emboss=False)
        draw_metrics(box, Metrics(**measured["figures"]))


def draw_metrics(layout: UILayout, *stages: Metrics) -> None:
    """Draws each metric on two lines, because the sidebar opens too narrow for a table."""
    worded = [figures.in_words() for figures in stages]
    for label in worded[0]:
        figure = layout.column(align=True)
        figure.scale_y = 0.8
        name = figure.row()
        name.active = False
        name.label(text=label)
        values = dict.fromkeys(words[label] for words in worded)  # one that did not change is shown once
        figure.label(text=" \N{RIGHTWARDS ARROW} ".join(values), translate=False)


def attach() -> None:
    WindowManager.surefoot_measured = StringProperty(description="The last figures that were measured, as JSON")


def detach() -> None:
    del WindowManager.surefoot_measured


CLASSES = (SUREFOOT_OT_measure, SUREFOOT_OT_hide_figures)
