"""The buttons that install, repair and remove the engine's extras. A click starts the work; a script waits for it."""

from typing import Any, ClassVar

from bpy.types import Context, Event, Operator

from ..core.errors import SurefootError
from ..ui.activity import activity
from . import session
from .installer import running
from .installer.folder import InstallState
from .installer.messages import InstallTask
from .local import get_install_state, make_install_request


class _InstallerOperator:
    task: ClassVar[InstallTask]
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
        if self.task == "install" and get_install_state(context) is InstallState.READY:
            return {"FINISHED"}
        try:
            request = make_install_request(context, self.task)
            session.stop()  # Windows cannot delete a running engine's files
            running.start(request)
            if waits:
                running.wait()
        except SurefootError as error:
            running.progress.failure = str(error)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class SUREFOOT_OT_install_engine(_InstallerOperator, Operator):
    """Download the extras that read videos and fine-tune at best quality. You can go on working meanwhile"""

    bl_idname = "surefoot.install_engine"
    bl_label = "Install Engine"
    task = "install"


class SUREFOOT_OT_repair_engine(_InstallerOperator, Operator):
    """Download the extras anew. The present ones stay until the new ones work"""

    bl_idname = "surefoot.repair_engine"
    bl_label = "Repair Engine"
    task = "repair"


class SUREFOOT_OT_remove_engine(_InstallerOperator, Operator):
    """Delete the extras from this computer. Restore goes on working without them"""

    bl_idname = "surefoot.remove_engine"
    bl_label = "Remove Engine"
    task = "remove"


class SUREFOOT_OT_cancel_install(Operator):
    """Stop installing, and delete what is half made"""

    bl_idname = "surefoot.cancel_install"
    bl_label = "Cancel"
    bl_options: ClassVar = {"INTERNAL"}

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        worker = running.progress.worker
        return bool(worker and not worker.cancelled and worker.request.task != "remove")

    def execute(self, context: Context) -> set[str]:
        assert running.progress.worker
        running.progress.worker.cancel()
        return {"FINISHED"}


CLASSES = (SUREFOOT_OT_install_engine, SUREFOOT_OT_repair_engine, SUREFOOT_OT_remove_engine, SUREFOOT_OT_cancel_install)
