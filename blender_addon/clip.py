"""One armature's animation, read in steps. Between steps the animator may rename, delete, edit or undo anything."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from .addresses import object_at, scene_at
from .core.errors import SurefootError
from .core.motion.limits import MOST_FRAMES
from .rig.checks import check_readable, check_samples
from .rig.keyed_poses import is_only_keyed, keyed_poses
from .rig.reading import READ, Reading, frame_rate, read_motion, scene_unit
from .rig.rig import Rig
from .rig.sampling import Samples, sample, stand_in
from .rig.skin import skin_of
from .steps import Steps, finish, in_steps
from .takes.curves import Channel, fingerprint
from .takes.drafts import Draft
from .takes.held_pose import release_pose
from .takes.playback import all_curves, blended_channels, keyed_frames, repeats, span_of
from .takes.records import PUSHED, Kind
from .takes.results import show_result, show_source

_OBJECT_CHANNELS = ("location", "rotation_", "delta_")
_SPOT_CHECKS = 12
_KEYED_AT_ONCE = 512


def spot_rows(frames: range) -> np.ndarray:
    """Which of `frames` a spot check looks at."""
    return np.unique(np.linspace(0, len(frames) - 1, _SPOT_CHECKS).astype(int))


def _keyed_spots(twin: Object, frames: range) -> Samples:
    return keyed_poses(twin, Rig.of(twin), [frames[row] for row in spot_rows(frames)])


@dataclass(frozen=True)
class Setup:
    """What must stay the same for a reading to remain true.

    cycles: it is pushed, and repeats, so `frames` take in the scene's range.
    """

    rig: Rig
    frames: range
    fps: float
    unit: float
    blended: list[Channel]
    curves: str
    cycles: bool

    @classmethod
    def of(cls, twin: Object, scene: Scene, source_for: Kind | None) -> "Setup":
        rig = Rig.of(twin)
        bones = ["pose.bones"] if rig.controls else [bone.path for bone in rig.bones]
        paths = (*_OBJECT_CHANNELS, *bones)
        frames = keyed_frames(twin, paths)
        if cycles := bool(frames) and source_for == PUSHED and repeats(twin, paths):
            frames = span_of([(frames[0], frames[-1]), (scene.frame_start, scene.frame_end)])
        blended, curves = blended_channels(twin), fingerprint(all_curves(twin))
        return cls(rig, frames, frame_rate(scene), scene_unit(scene), blended, curves, cycles)


class Clip:
    """Reads what `armature` plays or, given `source_for`, what a new result of that kind starts from."""

    def __init__(self, armature: Object, scene: Scene, source_for: Kind | None = None) -> None:
        self.address, self._scene_address = armature.as_pointer(), scene.as_pointer()
        self.name, self._source_for = armature.name, source_for
        self._is_only_keyed: bool | None = None
        with self.twin() as twin:
            self.setup = Setup.of(twin, scene, source_for)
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
        """By default, the frames that are keyed."""
        samples, setup = (yield from self.sample(frames or self.setup.frames)), self.setup
        skin = yield from skin_of(self.armature, self.scene, setup.rig)
        return (yield from read_motion(setup.rig, samples, setup.fps, setup.unit, skin, self._source_for == PUSHED))

    def glance(self, frame: int) -> Reading:
        """One frame, at once. The body is not fitted to the mesh."""
        setup = self.setup
        with self.twin() as twin:
            if is_only_keyed(twin, setup.rig):
                samples = keyed_poses(twin, setup.rig, [frame])
            else:
                samples = sample(twin, self.scene, setup.rig, [frame])
        finish(in_steps(READ, check_samples(setup.rig, samples, [frame])))
        return finish(read_motion(setup.rig, samples, setup.fps, setup.unit))

    def sample(
        self, frames: Sequence[int], channels: list[Channel] | None = None, trial: Draft | None = None
    ) -> Steps[Samples]:
        """With the values of `channels`; by default, of those that are blended. A `trial` result plays in its place."""
        rig, channels = self.setup.rig, channels or self.setup.blended
        parts: list[Samples] = []
        while (done := sum(map(len, parts))) < len(frames):
            yield READ._replace(done=done / len(frames), long=not self._is_only_keyed)
            with self.twin() as twin:
                self.check_rig_unchanged(twin)
                if trial:
                    show_result(twin, trial.get())
                if self._is_only_keyed is None:
                    self._is_only_keyed = is_only_keyed(twin, rig) and self._keys_tell_the_pose(twin)
                    continue
                if self._is_only_keyed:
                    parts.append(keyed_poses(twin, rig, frames[done : done + _KEYED_AT_ONCE], channels))
                else:
                    parts.append(sample(twin, self.scene, rig, frames[done:], channels, sliced=True))
        yield READ
        samples = Samples.joined(parts)
        if not trial:
            yield from in_steps(READ, check_samples(rig, samples, frames))
        return samples

    def _keys_tell_the_pose(self, twin: Object) -> bool:
        """Blender has the last word."""
        return self.spot_check(twin, self.setup.frames).is_like(_keyed_spots(twin, self.setup.frames))

    def spot_check(self, twin: Object, frames: range) -> Samples:
        """The `spot_rows` of `frames`, as `twin` plays them now."""
        return sample(twin, self.scene, self.setup.rig, [frames[row] for row in spot_rows(frames)])

    def check_rig_unchanged(self, twin: Object) -> None:
        rig = Rig.of(twin)
        more_than_keyed = self._is_only_keyed and not is_only_keyed(twin, rig)
        if rig != self.setup.rig or blended_channels(twin) != self.setup.blended or more_than_keyed:
            raise self.changed()

    def check_unchanged(self, twin: Object, frames: range, samples: Samples) -> None:
        self.check_rig_unchanged(twin)
        if Setup.of(twin, self.scene, self._source_for) != self.setup:
            raise self.changed()
        now = _keyed_spots(twin, frames) if self._is_only_keyed else self.spot_check(twin, frames)
        if not now.is_like(samples[spot_rows(frames)]):
            raise self.changed()

    def changed(self) -> SurefootError:
        return SurefootError(f"{self.name} was changed while Surefoot was working on it. Try again.")
