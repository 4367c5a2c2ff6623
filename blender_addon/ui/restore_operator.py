"""The Restore Physics button. A click runs it between the interface's events; a script waits for it."""

import time
from dataclasses import dataclass
from typing import ClassVar

import bpy
from bpy.types import Context, Event, Operator, Timer

from ..core.errors import SurefootError
from ..core.report import Report
from ..restoring import restore_steps
from ..steps import POLL_SECONDS, Status, Steps, finish
from .activity import activity, refuse

_TURN_SECONDS = 0.03
"""How long quick steps may follow each other before the interface gets a turn."""


@dataclass
class _Run:
    steps: Steps[Report]
    timer: Timer


_running: list[_Run] = []
"""At most one. It is kept here so that disabling the add-on can end it."""


def stop_running() -> None:
    while _running:
        run = _running.pop()
        bpy.context.window_manager.event_timer_remove(run.timer)
        run.steps.close()
    activity.show()


class Restore(Operator):
    """Make the selected character's motion physically possible, and bake it to a new action"""

    bl_idname = "surefoot.restore"
    bl_label = "Restore Physics"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("A restore is running. Wait for it, or press Esc")
        return not _running

    def execute(self, context: Context) -> set[str]:
        try:
            return self._succeed(finish(restore_steps(context)))
        except SurefootError as error:
            return refuse(self, error)

    def invoke(self, context: Context, event: Event) -> set[str]:
        try:
            steps = restore_steps(context)
        except SurefootError as error:
            return refuse(self, error)
        _running.append(_Run(steps, context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)))
        context.window_manager.modal_handler_add(self)
        activity.show(Status("Starting", 0.0))
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            stop_running()
            self.report({"INFO"}, "Cancelled. Nothing was changed.")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        try:
            activity.show(_take_turn(_running[0].steps))
        except StopIteration as end:
            stop_running()
            return self._succeed(end.value)
        except SurefootError as error:
            stop_running()
            return refuse(self, error)
        except BaseException:
            stop_running()  # Blender drops the operator, and the button must not stay locked
            raise
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        """Blender calls this when another file is loaded or the window closes."""
        stop_running()

    def _succeed(self, report: Report) -> set[str]:
        activity.show()
        helped = " Timeline markers show where it needed help." if report.helped_spans else ""
        self.report({"INFO"}, f"Physics restored.{helped}")
        return {"FINISHED"}


def _take_turn(steps: Steps[Report]) -> Status:
    deadline = time.perf_counter() + _TURN_SECONDS
    status = next(steps)
    while not status.waiting and time.perf_counter() < deadline:
        status = next(steps)
    return status


CLASSES = (Restore,)
