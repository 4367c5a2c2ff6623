"""Operators that take a while.

After a click their steps run between the interface's events; a script waits for them.
"""

import time
from dataclasses import dataclass, field
from typing import Any, ClassVar

import bpy
from bpy.types import Context, Event, Timer

from ..core.errors import SurefootError
from ..steps import POLL_SECONDS, Steps, StepStatus, run_time_slice, run_to_end
from .activity import activity, refuse
from .redrawing import redraw_editors

_PAUSE_SHARE, _LONGEST_PAUSE_SECONDS = 0.01, 0.02


@dataclass
class _RunningJob:
    steps: Steps[Any]
    timer: Timer
    started: float = field(default_factory=time.monotonic)
    due: float = 0.0

    def run_if_due(self) -> None:
        """The longer a job has taken, the less often it asks whether its wait is over: the engine needs the cores."""
        if (now := time.monotonic()) >= self.due:
            activity.show(status := run_time_slice(self.steps))
            self.due = now + status.waiting * min(_PAUSE_SHARE * (now - self.started), _LONGEST_PAUSE_SECONDS)


_running: list[_RunningJob] = []
"""At most one job. It is kept here so that disabling the add-on can end it."""


def stop_running() -> None:
    while _running:
        run = _running.pop()
        bpy.context.window_manager.event_timer_remove(run.timer)
        run.steps.close()
    activity.show()


class SteppedOperator:
    """A mix-in for an operator, which supplies `steps` and `report_result`."""

    bl_options: ClassVar = {"UNDO"}
    bl_idname: ClassVar[str]
    report: Any

    def steps(self, context: Context) -> Steps[Any]:
        raise NotImplementedError

    def report_result(self, result: Any) -> None:
        """Reports what the steps returned."""
        raise NotImplementedError

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Surefoot is working. Wait for it, or press Esc")
        return not _running

    def execute(self, context: Context) -> set[str]:
        try:
            return self._succeed(run_to_end(self.steps(context)))
        except SurefootError as error:
            return refuse(self, error)

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self._start(context)

    def _start(self, context: Context) -> set[str]:
        try:
            steps = self.steps(context)
        except SurefootError as error:
            return refuse(self, error)
        _running.append(_RunningJob(steps, context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)))
        context.window_manager.modal_handler_add(self)
        activity.job = type(self).bl_idname
        activity.show(StepStatus("Starting", 0.0))
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            stop_running()
            self.report({"INFO"}, "Cancelled. Nothing was changed.")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        try:
            _running[0].run_if_due()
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

    def _succeed(self, result: Any) -> set[str]:
        activity.show(activity.status)
        redraw_editors()
        self.report_result(result)
        return {"FINISHED"}


class FileOperator(SteppedOperator):
    """An operator that opens the file browser, which calls `execute` after a click too.

    If another job is running, this one runs to its end at once.
    """

    options: Any

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        return True

    def execute(self, context: Context) -> set[str]:
        is_click = self.options.is_invoke and not bpy.app.background
        return self._start(context) if is_click and not _running else SteppedOperator.execute(self, context)
