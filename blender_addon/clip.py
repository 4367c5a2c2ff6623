"""One armature's animation, read in steps. Between steps the animator may rename, delete, edit or undo anything."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

from .core.errors import SurefootError
from .core.motion.limits import MOST_FRAMES
from .rig.checks import check_readable, check_samples
from .rig.reading import Reading, frame_rate, read_motion, scene_unit
from .rig.rig import Rig
from .rig.sampling import Samples, sample, stand_in
from .steps import Status, Steps
from .takes.curves import Channel, fingerprint
from .takes.playback import all_curves, blended_channels, keyed_frames
from .takes.results import show_original

_OBJECT_CHANNELS = ("location", "rotation_", "delta_")
_SPOT_CHECKS = 12


def selected_armature(context: Context) -> Object | None:
    """The active armature, or the one that deforms the active mesh."""
    obj = context.view_layer.objects.active
    if obj is None or obj.type == "ARMATURE":
        return obj
    return obj.find_armature() or (obj.parent if obj.parent and obj.parent.type == "ARMATURE" else None)


def require_armature(context: Context) -> Object:
    armature = selected_armature(context)
    if armature is None:
        raise SurefootError("No armature is selected. Select the character, or import a capture.")
    return armature


@dataclass(frozen=True)
class Setup:
    """What must stay the same for a reading to remain true."""

    rig: Rig
    frames: range
    fps: float
    unit: float
    blended: list[Channel]
    curves: str

    @classmethod
    def of(cls, twin: Object, scene: Scene) -> "Setup":
        rig = Rig.of(twin)
        frames = keyed_frames(twin, (*_OBJECT_CHANNELS, *(bone.path for bone in rig.bones)))
        blended, curves = blended_channels(twin), fingerprint(all_curves(twin))
        return cls(rig, frames, frame_rate(scene), scene_unit(scene), blended, curves)


class Clip:
    """Reads what `armature` plays or, if `original`, the source of the result that it plays."""

    def __init__(self, armature: Object, scene: Scene, original: bool) -> None:
        # Python's references to Blender data do not survive an undo, and names can change. Addresses outlast both.
        self._addresses = armature.as_pointer(), scene.as_pointer()
        self._name, self._original = armature.name, original
        with self.twin() as twin:
            self.setup = Setup.of(twin, scene)
        frames = self.setup.frames
        if not frames:
            raise SurefootError(f"{self._name} has no animation on its body. Give it an action or an NLA strip.")
        if len(frames) > MOST_FRAMES:
            raise SurefootError(f"The keys span {len(frames)} frames. Cut the clip to at most {MOST_FRAMES}.")
        self.spot_rows = np.unique(np.linspace(0, len(frames) - 1, _SPOT_CHECKS).astype(int))

    @property
    def armature(self) -> Object:
        for obj in bpy.data.objects:
            if obj.as_pointer() == self._addresses[0] and obj.type == "ARMATURE" and obj.users_scene:
                return obj
        raise SurefootError(f"{self._name} was deleted while Surefoot was working on it.")

    @property
    def scene(self) -> Scene:
        for scene in bpy.data.scenes:
            if scene.as_pointer() == self._addresses[1]:
                return scene
        raise SurefootError(f"The scene of {self._name} was deleted while Surefoot was working on it.")

    @contextmanager
    def twin(self) -> Iterator[Object]:
        check_readable(self.armature)
        with stand_in(self.armature) as twin:
            if self._original:
                show_original(twin)
            yield twin

    def read(self) -> Steps[Reading]:
        rig, frames = self.setup.rig, self.setup.frames
        parts: list[Samples] = []
        while (done := sum(map(len, parts))) < len(frames):
            yield Status("Reading the animation", done / len(frames))
            with self.twin() as twin:
                if Rig.of(twin) != rig or blended_channels(twin) != self.setup.blended:
                    raise self._changed()
                parts.append(sample(twin, self.scene, rig, frames[done:], self.setup.blended, sliced=True))
        samples = Samples.joined(parts)
        check_samples(rig, samples, frames)
        yield Status("Reading the animation", 1.0)
        return read_motion(rig, samples, self.setup.fps, self.setup.unit)

    def spot_check(self, twin: Object) -> Samples:
        """The frames `spot_rows`, as `twin` plays them now."""
        return sample(twin, self.scene, self.setup.rig, [self.setup.frames[row] for row in self.spot_rows])

    def check_unchanged(self, twin: Object, reading: Reading) -> None:
        if Setup.of(twin, self.scene) != self.setup:
            raise self._changed()
        now, then = self.spot_check(twin), reading.samples
        for current, read in ((now.world, then.world), (now.poses, then.poses)):
            if not np.allclose(current, read[self.spot_rows], atol=1e-5):
                raise self._changed()

    def _changed(self) -> SurefootError:
        return SurefootError(f"{self._name} was changed while Surefoot was working on it. Try again.")
