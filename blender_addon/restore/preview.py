"""Shows the optimised motion on the characters while the engine goes on to simulate it.

The poses are held and not keyed, as in the preview of a push, whose handlers also release them after an undo or a load.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import bpy
from bpy.types import Depsgraph, Scene

from ..bake.clip import ArmatureClip
from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..push.preview import live
from ..rig.animation.held_pose import hold_pose, is_pose_held, release_pose
from ..rig.posing import compute_pose_channels
from ..rig.reading import RigReading
from ..steps import Steps, StepStatus, map_status
from ..ui.activity import activity
from ..ui.redrawing import redraw_editors

T = TypeVar("T")


class RestorePreview:
    """It shows nothing before `start`, and leaves nothing behind after `close`."""

    def __init__(self, clips: Sequence[ArmatureClip], readings: Sequence[RigReading]) -> None:
        self._clips, self._readings = clips, readings
        self._motions: Sequence[Motion] = ()
        self._posed_frames: set[int] = set()

    def start(self, motions: Sequence[Motion]) -> None:
        self._motions = motions
        for handlers, handler in self._list_handlers():
            handlers.append(handler)

    def update(self) -> None:
        """Poses the characters if they are not posed: at first, and after an undo or a save."""
        if not self._motions:
            return
        try:
            if self._must_give_way():
                self.close()
            elif not all(is_pose_held(clip.armature) for clip in self._clips):
                bpy.context.view_layer.update()  # or a pending evaluation of the keys would replace the pose
                self._pose()
                activity.is_previewing = True
                redraw_editors()
        except (SurefootError, ValueError):  # a character or a bone is gone, which the bake will report
            self.close()

    def keep_showing(self, steps: Steps[T]) -> Steps[T]:
        """Runs `steps`, with an `update` after each."""

        def update(status: StepStatus) -> StepStatus:
            self.update()
            return status

        return map_status(steps, update)

    def close(self) -> None:
        self._release()
        self._motions, activity.is_previewing = (), False
        for handlers, handler in self._list_handlers():
            if handler in handlers:  # loading a file removes it
                handlers.remove(handler)

    def _list_handlers(self) -> list[tuple[list[Any], Callable[..., None]]]:
        handlers = bpy.app.handlers
        return [(handlers.frame_change_post, self._after_frame_change), (handlers.save_pre, self._release)]

    def _must_give_way(self) -> bool:
        """A push's preview poses the same characters, and a render shows only what is keyed."""
        return bool(live.get_preview(self._clips[0].scene)) or bpy.app.is_job_running("RENDER")

    def _pose(self) -> None:
        frame = self._clips[0].scene.frame_current
        self._posed_frames.add(frame)
        for clip, reading, motion in zip(self._clips, self._readings, self._motions, strict=True):
            row = min(max(frame - clip.setup.frames.start, 0), len(motion) - 1)
            hold_pose(clip.armature, compute_pose_channels(reading, motion[row : row + 1], row))

    def _release(self, *_: object) -> None:
        """If the frame has not changed, a pose that the user has not keyed comes back too."""
        frames, self._posed_frames = self._posed_frames, set()
        for clip in self._clips if frames else ():
            with suppress(SurefootError):
                release_pose(clip.armature, same_frame=frames == {clip.scene.frame_current})

    def _after_frame_change(self, scene: Scene, depsgraph: Depsgraph) -> None:
        # Renders and the scenes in which rigs are sampled call this too.
        with suppress(SurefootError, ValueError):
            if depsgraph.mode == "VIEWPORT" and scene == self._clips[0].scene and not self._must_give_way():
                self._pose()
