"""Windows of recorded and made motion with capture errors added, and their true contacts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.errors import SurefootError
from ...core.motion.resampling import NATIVE_FPS, sample_linearly, sample_motion
from ...core.runs import find_runs
from ...restore.contacts.features import MIRRORED_PARTS, compute_contact_features, mirror_features
from ...restore.contacts.network import REACH
from ...restore.contacts.parts import FEET, OTHER_PARTS
from ...restore.contacts.supports.stances import ANKLES
from ..augmentation import supports
from ..augmentation.acrobatics import add_flip_or_roll, add_ledge
from ..augmentation.capture_errors import add_capture_errors
from ..augmentation.variants import draw_skeleton
from ..data.contact_labels import LabelledMotion, label_on_floor
from .clips import ContactClip
from .config import ContactNetworkConfig

POSES = {
    supports.pose_hanging: 0.34,
    supports.pose_sitting: 0.2,
    supports.pose_leaning: 0.15,
    supports.pose_lying: 0.11,
    supports.pose_swimming: 0.08,
    supports.pose_gliding: 0.12,
}
"""Each way to pose an example, and its share."""
_FEWEST_STANDING_FRAMES, _FEWEST_JUMP_FRAMES = 30, 8
_SLOWEST_FLIGHT = 0.6
"""Below this pace a jump has neither contacts nor flight. Restore finds slow motion by the pace at which it flies."""


class ContactExample(NamedTuple):
    """The features, `whole` and `parts`, cover `REACH` more frames at each end than the labels, which may be NaN."""

    whole: np.ndarray
    parts: np.ndarray
    contact: np.ndarray
    flight: np.ndarray

    def mirrored(self) -> "ContactExample":
        return ContactExample(*mirror_features(self.whole, self.parts), self.contact[:, MIRRORED_PARTS], self.flight)


class _FramePool:
    """Draws a clip and one of its frames, by weight."""

    def __init__(self, clips: list[ContactClip], rough_weight: float) -> None:
        self.clips, self.starts = clips, np.cumsum([0, *(len(clip.labelled.motion) for clip in clips)])
        weights = [_weigh_frames(clip.labelled) * (rough_weight if clip.rough else 1) for clip in clips]
        self.cumulative_weights = np.cumsum(np.concatenate([[], *weights]))

    def draw(self, random: np.random.Generator) -> tuple[ContactClip, int]:
        row = np.searchsorted(self.cumulative_weights, random.uniform(0, self.cumulative_weights[-1]))
        index = np.searchsorted(self.starts, row, "right") - 1
        return self.clips[index], int(row - self.starts[index])


class ExampleMaker:
    """Makes examples from `clips`."""

    def __init__(self, clips: list[ContactClip], config: ContactNetworkConfig, random: np.random.Generator) -> None:
        self.config, self.random = config, random
        self.pools = {
            setting: _FramePool([clip for clip in clips if clip.setting == setting], config.rough_weight)
            for setting in ("floor", "props", "water")
        }
        floor = [clip.labelled for clip in self.pools["floor"].clips if not clip.rough]
        if not floor:
            raise SurefootError("No clip stays on the floor. Give clips of a body on a flat floor at height 0.")
        self.performers = [clip.motion for clip in floor]
        self.jumps = [
            (clip, start - 1, stop)
            for clip in floor
            for start, stop in find_runs(clip.flight > 0.5)
            if stop - start >= _FEWEST_JUMP_FRAMES and start > 0 and stop < len(clip.motion)
        ]
        self.stands = [
            clip.motion[start:stop]
            for clip in floor
            for start, stop in find_runs(_find_standing_frames(clip))
            if stop - start >= _FEWEST_STANDING_FRAMES
        ]

    def can_make(self, kind: str) -> bool:
        return bool(self.pools[kind].clips if kind in self.pools else self.stands if kind == "posed" else self.jumps)

    def mix(self) -> Iterator[ContactExample]:
        """An endless stream of every kind. The floor stands in for a kind that the clips cannot give."""
        kinds = ("props", "water", "acrobatics", "ledge", "vault", "posed")
        shares = {kind: getattr(self.config, f"{kind}_share") * self.can_make(kind) for kind in kinds}
        bounds = np.cumsum(list(shares.values()))
        while True:
            yield self.make((*kinds, "floor")[np.searchsorted(bounds, self.random.random(), "right")])

    def make(self, kind: str) -> ContactExample:
        if kind in self.pools:
            labelled, middle = self._draw_recording(kind)
        elif kind == "posed":
            labelled = self._pose()
            middle = len(labelled.motion) // 2
        else:
            labelled, middle = self._change_jump(kind)
        return _cut_example(labelled, middle, self.config, self.random)

    def _draw_recording(self, setting: str) -> tuple[LabelledMotion, int]:
        random, (clip, frame) = self.random, self.pools[setting].draw(self.random)
        reach = 2 * self.config.window_frames + 2 * REACH
        first = max(frame - reach, 0)
        labelled = clip.labelled.cut(first, frame + reach)
        motion = labelled.motion
        if clip.rough and random.random() < 0.6:  # they share one skeleton, which must not become a sign of props
            motion = replace(motion, skeleton=draw_skeleton(self.performers, random))
        if setting == "water":  # recorded on a bench
            headward = motion.rotations[:, 0, :, 1].mean(0) * [1, 1, 0] * random.uniform(0, 1.5)
            motion = motion.shifted(np.outer(np.arange(len(motion)) / motion.fps, headward))
        elif random.random() < self.config.carried_share:
            against_steps = (motion.root[0] - motion.root) * [1, 1, 0] * random.uniform(1, 2.2)
            motion = motion.shifted(against_steps if random.random() < 0.3 else supports.draw_ride(motion, random))
        return labelled._replace(motion=motion), frame - first

    def _pose(self) -> LabelledMotion:
        stand, count = self.stands[self.random.integers(len(self.stands))], self.config.window_frames + 2 * REACH
        span = min(len(stand) - 1, count) * self.random.uniform(0.3, 1)
        frames = np.linspace(0, span, count) + self.random.uniform(0, len(stand) - 1 - span)
        pose = list(POSES)[self.random.choice(len(POSES), p=list(POSES.values()))]
        return pose(sample_motion(stand, frames, NATIVE_FPS), self.random)

    def _change_jump(self, kind: str) -> tuple[LabelledMotion, int]:
        clip, take_off, landing = self.jumps[self.random.integers(len(self.jumps))]
        first = max(take_off - self.config.window_frames - REACH, 0)
        jump = clip.cut(first, landing + self.config.window_frames)
        take_off, landing = take_off - first, landing - first
        if kind == "acrobatics":
            return label_on_floor(add_flip_or_roll(jump.motion, take_off, landing, self.random)), take_off + 12
        motion, source = add_ledge(jump.motion, take_off, landing, self.random)
        landing += len(source) - len(jump.motion)
        ledge = LabelledMotion(motion, sample_linearly(jump.contact, source), sample_linearly(jump.flight, source))
        ledge.contact[take_off + 1 : landing], ledge.flight[take_off + 1 : landing] = 0, 1
        return supports.add_vault(ledge, take_off, landing, self.random) if kind == "vault" else ledge, take_off + 12


def _find_standing_frames(clip: LabelledMotion) -> np.ndarray:
    upright = (clip.motion.rotations[:, 0, 2, 1] > 0.95) & (clip.motion.root[:, 2] > 0.87)
    ankles = clip.motion.in_world()[0][:, ANKLES]
    return upright & (clip.contact[:, FEET].min(1) > 0.5) & (np.linalg.norm(ankles[:, 0] - ankles[:, 1], axis=1) < 0.45)


def _weigh_frames(clip: LabelledMotion) -> np.ndarray:
    """(T,) how often each frame is drawn. Footfalls, flight, other parts and inverted poses are rare, so weigh more."""
    contact, flight = np.nan_to_num(clip.contact), np.nan_to_num(clip.flight)
    feet_change = np.abs(np.gradient(contact[:, FEET], axis=0)).sum(1)
    upside_down = clip.motion.rotations[:, 0, 2, 1] < -0.2
    other_parts = contact[:, OTHER_PARTS].max(1) > 0.5
    return (0.5 + 3 * feet_change + 6 * flight + 4 * other_parts + 25 * upside_down) * ~np.isnan(clip.flight)


def _draw_frames(
    clip: LabelledMotion, middle: int, config: ContactNetworkConfig, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The fractional frames of a window near `middle`, at a random pace, and the indices of those that the clip has."""
    pace = np.exp(random.normal(0, 0.12)) * clip.motion.fps / NATIVE_FPS
    pace *= -1 if random.random() < config.reversed_share else 1
    if random.random() < config.slowed_share:
        flies = (clip.flight[max(middle - 40, 0) : middle + 40] > 0.5).any()
        pace *= random.uniform(0.12 if flies else 0.02, 0.5)
    last, window = len(clip.motion) - 1, np.arange(config.window_frames + 2 * REACH)
    frames = middle + pace * (window - config.window_frames / 2 - REACH + random.uniform(-20, 20))
    frames -= max(frames.max() - REACH * abs(pace) - last, 0)
    frames -= min(frames.min() + REACH * abs(pace), 0)
    inside = np.flatnonzero((frames >= 0) & (frames <= last))
    if random.random() < config.cut_share:
        inside = inside[:: random.choice([-1, 1])]
        edges = np.arange(len(inside))[len(inside) // 2 : -REACH]
        flying = edges[clip.flight[frames[inside[edges]].astype(int)] > 0.5]
        if len(edges):
            inside = inside[: random.choice(flying if len(flying) else edges) + 1]
    return frames, np.sort(inside)


def _cut_example(
    clip: LabelledMotion, middle: int, config: ContactNetworkConfig, random: np.random.Generator
) -> ContactExample:
    """Where the window overruns the clip, the end frame's features are repeated, as they are in the engine."""
    frames, inside = _draw_frames(clip, middle, config, random)
    first = max(int(frames[inside].min()) - 1, 0)
    motion = sample_motion(clip.motion[first : int(frames[inside].max()) + 3], frames[inside] - first, NATIVE_FPS)
    contact, flight = np.full((len(frames), clip.contact.shape[1]), np.nan), np.full(len(frames), np.nan)
    contact[inside], flight[inside] = (sample_linearly(each, frames[inside]) for each in (clip.contact, clip.flight))
    if random.random() >= config.faultless_share:
        motion = add_capture_errors(motion, flight[inside] > 0.5, random)
    if abs(frames[1] - frames[0]) * NATIVE_FPS / clip.motion.fps < _SLOWEST_FLIGHT:
        flight *= 0
    whole, parts = compute_contact_features(motion)
    rows = np.clip(np.arange(len(frames)) - inside[0], 0, len(inside) - 1)
    return ContactExample(whole[rows], parts[rows], contact[REACH:-REACH], flight[REACH:-REACH])
