"""Reads one armature's animation in steps. Between steps the user may rename, delete, edit or undo anything."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object, Scene

from ..addresses import find_object, find_scene
from ..core.errors import SurefootError
from ..core.motion.limits import MOST_FRAMES
from ..core.rigs.mesh_fit.skin import Skin
from ..rig.animation.curves import CurveChannel, hash_curves
from ..rig.animation.drafts import DraftBlock
from ..rig.animation.held_pose import release_pose
from ..rig.animation.playback import enclose_spans, find_keyed_frames, is_cyclic, list_all_curves, list_blended_channels
from ..rig.checks import check_readable, check_samples
from ..rig.keyed_poses import compute_keyed_poses, is_only_keyed
from ..rig.reading import READING, RigReading, get_frame_rate, get_scene_unit, read_motion
from ..rig.rig import Rig
from ..rig.sampling import PoseSamples, copy_temporarily, sample_poses
from ..rig.skin import read_skin
from ..steps import Steps, run_to_end, work_to_steps
from .records import PUSHED, ResultKind
from .results import show_result, show_source

_OBJECT_CHANNELS = ("location", "rotation_", "delta_")
_SPOT_CHECKS = 12
_KEYED_AT_ONCE = 12_000
"""Frames times bones."""


def list_body_paths(rig: Rig) -> tuple[str, ...]:
    """The starts of the paths of all curves that can move the body."""
    return *_OBJECT_CHANNELS, *(["pose.bones"] if rig.controls or rig.released else [bone.path for bone in rig.bones])


def pick_spot_rows(frames: range) -> np.ndarray:
    """The indices of the few `frames` that a spot check compares."""
    return np.unique(np.linspace(0, len(frames) - 1, _SPOT_CHECKS).astype(int))


def _compute_spot_poses(copy: Object, rig: Rig, frames: range) -> PoseSamples:
    return compute_keyed_poses(copy, rig, [frames[row] for row in pick_spot_rows(frames)])


@dataclass(frozen=True)
class ClipFingerprint:
    """What must stay the same for a reading of the clip to remain valid.

    curves: a hash of the curves.
    cycles: the clip repeats and is read for pushes, so `frames` also cover the scene's range.
    """

    rig: Rig
    frames: range
    fps: float
    unit: float
    blended: list[CurveChannel]
    curves: str
    cycles: bool

    @classmethod
    def from_armature(cls, copy: Object, rig: Rig, scene: Scene, source_for: ResultKind | None) -> "ClipFingerprint":
        paths = list_body_paths(rig)
        frames = find_keyed_frames(copy, paths)
        if cycles := bool(frames) and source_for == PUSHED and is_cyclic(copy, paths):
            frames = enclose_spans([(frames[0], frames[-1]), (scene.frame_start, scene.frame_end)])
        blended, curves = list_blended_channels(copy), hash_curves(list_all_curves(copy))
        return cls(rig, frames, get_frame_rate(scene), get_scene_unit(scene), blended, curves, cycles)


class ArmatureClip:
    """Reads what `armature` plays or, given `source_for`, the action that a new result of that kind starts from."""

    def __init__(self, armature: Object, scene: Scene, source_for: ResultKind | None = None) -> None:
        self.address, self._scene_address = armature.as_pointer(), scene.as_pointer()
        self.name, self._source_for = armature.name, source_for
        self._is_only_keyed: bool | None = None
        self.known_skin: Skin | None = None  # set it if the mesh has just been read
        with self.make_copy() as copy:
            self.setup = ClipFingerprint.from_armature(copy, Rig.from_armature(copy), scene, source_for)
        frames = self.setup.frames
        if not frames:
            raise SurefootError(f"{self.name} has no animation on its body. Give it an action or an NLA strip.")
        if len(frames) > MOST_FRAMES:
            raise SurefootError(f"The keys span {len(frames)} frames. Cut the clip to at most {MOST_FRAMES}.")

    @property
    def armature(self) -> Object:
        return find_object(self.address, self.name)

    @property
    def scene(self) -> Scene:
        return find_scene(self._scene_address)

    @property
    def is_only_keyed(self) -> bool:
        """Whether a reading has shown that nothing but the armature's own keys moves it."""
        return bool(self._is_only_keyed)

    @contextmanager
    def make_copy(self) -> Iterator[Object]:
        """A temporary copy of the armature that plays the clip, without any previewed pose."""
        check_readable(self.armature)
        with copy_temporarily(self.armature) as copy:
            release_pose(copy)
            if self._source_for:
                show_source(copy, self._source_for)
            yield copy

    def read(self, frames: range | None = None) -> Steps[RigReading]:
        """Reads `frames`, which default to all that are keyed."""
        samples, setup = (yield from self.sample(frames or self.setup.frames)), self.setup
        skin = self.known_skin or (yield from read_skin(self.armature, self.scene, setup.rig))
        return (yield from read_motion(setup.rig, samples, setup.fps, setup.unit, skin, self._source_for == PUSHED))

    def read_frame(self, frame: int) -> RigReading:
        """Reads one frame at once, without fitting the body to the mesh."""
        setup = self.setup
        with self.make_copy() as copy:
            if is_only_keyed(copy, setup.rig):
                samples = compute_keyed_poses(copy, setup.rig, [frame])
            else:
                samples = sample_poses(copy, self.scene, setup.rig, [frame])
        run_to_end(work_to_steps(READING, check_samples(setup.rig, samples, [frame])))
        return run_to_end(read_motion(setup.rig, samples, setup.fps, setup.unit))

    def sample(
        self,
        frames: Sequence[int],
        channels: list[CurveChannel] | None = None,
        trial: DraftBlock | None = None,
        rig: Rig | None = None,
    ) -> Steps[PoseSamples]:
        """Samples the poses, and the values of `channels` (by default the blended ones).

        trial: a draft action to play in place of the clip.
        rig: the clip's rig with more bones to sample, such as fingers.
        """
        is_own, rig, channels = not (trial or rig), rig or self.setup.rig, channels or self.setup.blended
        parts: list[PoseSamples] = []
        while (done := sum(map(len, parts))) < len(frames):
            yield READING._replace(done=done / len(frames), long=not self._is_only_keyed)
            with self.make_copy() as copy:
                self.check_rig_unchanged(copy)
                if trial:
                    show_result(copy, trial.get())
                if self._is_only_keyed is None:
                    self._is_only_keyed = is_only_keyed(copy, rig) and self._do_keys_match_playback(copy)
                    continue
                if self._is_only_keyed and (rig is self.setup.rig or is_only_keyed(copy, rig)):
                    parts.append(
                        compute_keyed_poses(copy, rig, frames[done:][: _KEYED_AT_ONCE // len(rig.bones) + 1], channels)
                    )
                else:
                    parts.append(sample_poses(copy, self.scene, rig, frames[done:], channels, sliced=True))
        yield READING
        samples = PoseSamples.concatenate(parts)
        if is_own:
            yield from work_to_steps(READING, check_samples(rig, samples, frames))
        return samples

    def _do_keys_match_playback(self, copy: Object) -> bool:
        """Whether poses computed from the curves match Blender's own playback, on a few frames."""
        frames = self.setup.frames
        return self.spot_check(copy, frames).is_close_to(_compute_spot_poses(copy, self.setup.rig, frames))

    def spot_check(self, copy: Object, frames: range) -> PoseSamples:
        """Samples a few of `frames`, as `copy` plays them now."""
        return sample_poses(copy, self.scene, self.setup.rig, [frames[row] for row in pick_spot_rows(frames)])

    def check_rig_unchanged(self, copy: Object) -> Rig:
        """Returns the rig as it is now. Its rest pose may differ, which a spot check shows."""
        rig = Rig.from_armature(copy)
        more_than_keyed = self._is_only_keyed and not is_only_keyed(copy, rig)
        if rig != self.setup.rig or list_blended_channels(copy) != self.setup.blended or more_than_keyed:
            raise self.make_changed_error()
        return rig

    def check_unchanged(self, copy: Object, frames: range, samples: PoseSamples) -> None:
        rig = self.check_rig_unchanged(copy)
        if ClipFingerprint.from_armature(copy, rig, self.scene, self._source_for) != self.setup:
            raise self.make_changed_error()
        now = _compute_spot_poses(copy, rig, frames) if self._is_only_keyed else self.spot_check(copy, frames)
        before = samples[pick_spot_rows(frames)]
        if not (replace(now, poses=before.poses) if self.setup.rig.lags else now).is_close_to(before):
            raise self.make_changed_error()

    def make_changed_error(self) -> SurefootError:
        return SurefootError(f"{self.name} was changed while Surefoot was working on it. Try again.")
