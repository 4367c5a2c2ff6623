"""The buttons that install, repair and remove the engine. A click starts the work; a script waits for it."""

from typing import Any, ClassVar

from bpy.types import Context, Event, Operator

from ...connection import session
from ...core.errors import SurefootError
from ...installer import running
from ...installer.engine import engine_state, order_for
from ...installer.folder import State
from ...installer.messages import Task
from ..activity import activity


class EngineTask:
    task: ClassVar[Task]
    report: Any

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Surefoot is working. Wait for it")
        return not (running.progress.worker or activity.status)

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self._run(context, waits=False)

    def execute(self, context: Context) -> set[str]:
        return self._run(context, waits=True)

    def _run(self, context: Context, waits: bool) -> set[str]:
        if self.task == "install" and engine_state(context) is State.READY:
            return {"FINISHED"}
        try:
            order = order_for(context, self.task)
            session.stop()  # Windows cannot delete a running engine's files
            running.start(order)
            if waits:
                running.wait()
        except SurefootError as error:
            running.progress.failure = str(error)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class InstallEngine(EngineTask, Operator):
    """Set up the engine that Restore runs on, or bring it up to date. You can go on working meanwhile"""

    bl_idname = "surefoot.install_engine"
    bl_label = "Install Engine"
    task = "install"


class RepairEngine(EngineTask, Operator):
    """Download and set up the engine anew. The present one stays until the new one works"""

    bl_idname = "surefoot.repair_engine"
    bl_label = "Repair Engine"
    task = "repair"


class RemoveEngine(EngineTask, Operator):
    """Delete the engine from this computer. Your files and results stay"""

    bl_idname = "surefoot.remove_engine"
    bl_label = "Remove Engine"
    task = "remove"


class CancelInstall(Operator):
    """Stop installing, and delete what is half made"""

    bl_idname = "surefoot.cancel_install"
    bl_label = "Cancel"
    bl_options: ClassVar = {"INTERNAL"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        worker = running.progress.worker
        return bool(worker and not worker.cancelled and worker.order.task != "remove")

    def execute(self, context: Context) -> set[str]:
        assert running.progress.worker
        running.progress.worker.cancel()
        return {"FINISHED"}


CLASSES = (InstallEngine, RepairEngine, RemoveEngine, CancelInstall)
