"""One armature's animation, read in steps. Between steps the animator may rename, delete, edit or undo anything."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from .addresses import object_at, scene_at
from .core.errors import SurefootError
from .core.motion.limits import MOST_FRAMES
from .rig.checks import check_readable, check_samples
from .rig.reading import Reading, frame_rate, read_motion, scene_unit
from .rig.rig import Rig
from .rig.sampling import Samples, sample, stand_in
from .rig.skin import skin_of
from .steps import Status, Steps
from .takes.curves import Channel, fingerprint
from .takes.held_pose import release_pose
from .takes.playback import all_curves, blended_channels, keyed_frames
from .takes.records import PUSHED, Kind
from .takes.results import show_source

_OBJECT_CHANNELS = ("location", "rotation_", "delta_")
_SPOT_CHECKS = 12


def spot_rows(frames: range) -> np.ndarray:
    """Which of `frames` a spot check looks at."""
    return np.unique(np.linspace(0, len(frames) - 1, _SPOT_CHECKS).astype(int))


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
        bones = ["pose.bones"] if rig.controls else [bone.path for bone in rig.bones]
        frames = keyed_frames(twin, (*_OBJECT_CHANNELS, *bones))
        blended, curves = blended_channels(twin), fingerprint(all_curves(twin))
        return cls(rig, frames, frame_rate(scene), scene_unit(scene), blended, curves)


class Clip:
    """Reads what `armature` plays or, given `source_for`, what a new result of that kind starts from."""

    def __init__(self, armature: Object, scene: Scene, source_for: Kind | None = None) -> None:
        self.address, self._scene_address = armature.as_pointer(), scene.as_pointer()
        self.name, self._source_for = armature.name, source_for
        with self.twin() as twin:
            self.setup = Setup.of(twin, scene)
        frames = self.setup.frames
        if not frames:
            raise SurefootError(f"{self.name} has no animation on its body. Give it an action or an NLA strip.")
        if len(frames) > MOST_FRAMES:
            raise SurefootError(f"The keys span {len(frames)} frames. Cut the clip to at most {MOST_FRAMES}.")

    @property
    def armature(self) -> Object:
        return object_at(self.address, self.name)

    @property
    def scene(self) -> Scene:
        return scene_at(self._scene_address)

    @contextmanager
    def twin(self) -> Iterator[Object]:
        check_readable(self.armature)
        with stand_in(self.armature) as twin:
            release_pose(twin)
            if self._source_for:
                show_source(twin, self._source_for)
            yield twin

    def read(self, frames: range | None = None) -> Steps[Reading]:
        """By default, the frames that are keyed. For a glance at one frame, the body is not fitted to the mesh."""
        samples = yield from self.sample(frames or self.setup.frames)
        rig, is_glance = self.setup.rig, len(samples) == 1
        skin = None if is_glance else skin_of(self.armature, self.scene, rig)
        return read_motion(rig, samples, self.setup.fps, self.setup.unit, skin, may_fall=self._source_for == PUSHED)

    def sample(self, frames: range, channels: list[Channel] | None = None) -> Steps[Samples]:
        """With the values of `channels`; by default, of those that are blended."""
        rig = self.setup.rig
        parts: list[Samples] = []
        while (done := sum(map(len, parts))) < len(frames):
            yield Status("Reading the animation", done / len(frames))
            with self.twin() as twin:
                self.check_rig_unchanged(twin)
                parts.append(sample(twin, self.scene, rig, frames[done:], channels or self.setup.blended, sliced=True))
        samples = Samples.joined(parts)
        check_samples(rig, samples, frames)
        yield Status("Reading the animation", 1.0)
        return samples

    def spot_check(self, twin: Object, frames: range) -> Samples:
        """The `spot_rows` of `frames`, as `twin` plays them now."""
        return sample(twin, self.scene, self.setup.rig, [frames[row] for row in spot_rows(frames)])

    def check_rig_unchanged(self, twin: Object) -> None:
        if Rig.of(twin) != self.setup.rig or blended_channels(twin) != self.setup.blended:
            raise self.changed()

    def check_unchanged(self, twin: Object, frames: range, samples: Samples) -> None:
        if Setup.of(twin, self.scene) != self.setup:
            raise self.changed()
        now, then = self.spot_check(twin, frames), samples[spot_rows(frames)]
        if not (np.allclose(now.world, then.world, atol=1e-5) and np.allclose(now.poses, then.poses, atol=1e-5)):
            raise self.changed()

    def changed(self) -> SurefootError:
        return SurefootError(f"{self.name} was changed while Surefoot was working on it. Try again.")
