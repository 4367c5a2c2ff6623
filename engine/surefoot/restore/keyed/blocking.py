"""From key poses to a nearly physical clip: in-betweens, planted feet, and jumps timed and shaped by gravity."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly, sample_motion
from ...core.options import Options
from ...core.review import format_length
from ...core.scene.body import GRAVITY, Body
from ...core.scene.terrain import Terrain
from ..blending import copy_joints
from .arcs import measure_top, shape_jump
from .inbetweens import fill_steps
from .retiming import KeyedJump, find_jumps, retime_jumps
from .settings import KEYED_SETTINGS, KeyedSettings
from .stances import follow_feet, place_feet, read_support

_CENTRING_STEPS = 3
"""Bending the legs moves the centre of mass, so the pelvis is placed again this often."""


@dataclass(frozen=True, eq=False)
class Blocking:
    """A hand-keyed clip, ready for the optimiser. Frames are those of `motion`, which is as long as the input.

    times: (T,) the input's fractional frame at each frame.
    stances: (T, 2) the feet that are planted.
    slides: (T, 2) those that are keyed to move along the ground.
    unmended: (T,) the flights that could not be given the time for their height.
    jumps: those that were made ballistic.
    tops: the frames in which a jump is at the height that it keeps.
    notes: what the user should be told about them.
    """

    motion: Motion
    times: np.ndarray
    stances: np.ndarray
    slides: np.ndarray
    unmended: np.ndarray
    jumps: list[KeyedJump]
    tops: list[int]
    notes: list[str]

    @cached_property
    def flight(self) -> np.ndarray:
        """(T,) the frames in which those jumps are in the air."""
        flight = np.zeros(len(self.times), bool)
        for jump in self.jumps:
            flight[jump.takeoff + 1 : jump.landing] = True
        return flight

    def move_frames(self, frames: tuple[int, ...]) -> list[int]:
        """Where these frames of the input now are."""
        return _move_frames(self.times, frames).tolist()


def block_motion(
    motion: Motion, options: Options, props: Terrain | None, settings: KeyedSettings = KEYED_SETTINGS
) -> Blocking:
    count, size, given = len(motion), motion.skeleton.size, np.unique(np.array(options.key_frames, int))
    keys = np.union1d(given, [0, count - 1]) if len(given) else np.arange(count)
    motion = fill_steps(motion, keys) if len(given) else motion
    support = read_support(motion, keys, props or Terrain((), options.floor_height), settings)
    fixed, kept = _find_fixed_frames(options, count)
    flights = [(takeoff, landing) for takeoff, landing in support.flights if not kept[takeoff + 1 : landing].any()]
    heights = _locate_centres(motion)[:, 2]
    found = find_jumps(flights, heights, given, motion.fps, settings)
    leaps = [each for each in found if _is_leap(each, support.stances, heights / size, settings)]
    keeps_height = options.jumps != "timing"

    times = np.arange(count, dtype=float)
    if keeps_height and leaps:
        times = retime_jumps(leaps, heights, given, fixed, motion.fps, settings)
        motion = _retime_motion(motion, times)
    stances = support.stances[np.floor(times + 1e-6).astype(int)] & support.stances[np.ceil(times - 1e-6).astype(int)]
    anchors = np.zeros_like(stances)
    anchors[_move_frames(times, keys)] = support.keyed[keys]
    ankles, feet = place_feet(motion, stances, anchors)
    timed, motion = motion, follow_feet(motion, ankles, feet, stances)

    centres, unmended, jumps, notes = _locate_centres(motion), np.zeros(count, bool), [], []
    for number, (keyed, moved) in enumerate(zip(leaps, _move_frames(times, leaps).tolist(), strict=True), start=1):
        jump, top = KeyedJump(*moved), heights[keyed.flight].max()
        duration = jump.landing - jump.takeoff
        reached = measure_top(
            centres[jump.takeoff, 2], centres[jump.landing, 2], max(duration, 1) / motion.fps, GRAVITY
        )
        if keeps_height and (duration < 2 or abs(reached - top) > settings.missed_height * size):
            unmended[jump.takeoff + 1 : jump.landing] = True
            notes.append(f"Jump {number} is left as keyed. To retime it, key more frames on the ground around it.")
            continue
        jumps.append(shape_jump(centres, jump, top if keeps_height else None, motion.fps, size, settings))
        stances[jumps[-1].takeoff + 1 : jump.landing] = False
        raised = centres[jump.flight, 2].max() - top
        notes += _describe_jump(number, keyed, jump, raised, keeps_height, settings.reported_change * size)
    for _ in range(_CENTRING_STEPS if jumps else 0):
        motion = replace(motion, root=motion.root + centres - _locate_centres(motion))
        motion = follow_feet(motion, ankles, feet, stances)
    slides, tops = support.slides[times.round().astype(int)], [jump.top for jump in jumps if keeps_height]
    return Blocking(copy_joints(motion, timed, options.locked), times, stances, slides, unmended, jumps, tops, notes)


def _is_leap(jump: KeyedJump, stances: np.ndarray, heights: np.ndarray, settings: KeyedSettings) -> bool:
    """Whether it leaves from the feet, and is no stride: a run's rhythm is meant. `heights` (T,) are an adult's."""
    changes_foot = stances[jump.takeoff].sum() == 1 and (stances[jump.takeoff] != stances[jump.landing]).all()
    is_stride = changes_foot and heights[jump.flight].max() - heights[jump.takeoff] < settings.stride_rise
    return bool(stances[jump.takeoff].any() and not is_stride)


def _retime_motion(motion: Motion, times: np.ndarray) -> Motion:
    retimed = sample_motion(motion, times, motion.fps)
    extra_poses = None if motion.extra_poses is None else sample_linearly(motion.extra_poses, times)
    return replace(motion, rotations=retimed.rotations, root=retimed.root, extra_poses=extra_poses)


def _move_frames(times: np.ndarray, frames: ArrayLike) -> np.ndarray:
    return np.interp(np.array(frames, float), times, np.arange(len(times))).round().astype(int)


def _locate_centres(motion: Motion) -> np.ndarray:
    body = Body(motion.skeleton)
    return body.centre_of_mass(body.points(motion))


def _find_fixed_frames(options: Options, count: int) -> tuple[np.ndarray, np.ndarray]:
    """(T,) each: the frames that must keep their time, and those in which a flight must also keep its path."""
    first, last = options.frames or (0, count - 1)
    kept = np.abs(np.arange(count) - (first + last) / 2) > (last - first) / 2
    for override in options.overrides:
        kept[override.first : override.last + 1] |= override.kind in ("as_is", "keep_height", "time_scale")
    fixed = kept.copy()
    for pin in options.pins:
        moves = np.array(pin.place).ndim > 1  # with an object, whose animation is not retimed
        fixed[pin.first : pin.last + 1] |= moves
        kept[pin.first : pin.last + 1] |= moves or pin.part.endswith("hand")  # which may carry the body
    return fixed, kept


def _describe_jump(
    number: int, keyed: KeyedJump, jump: KeyedJump, raised: float, keeps_height: bool, least: float
) -> list[str]:
    before, after = keyed.landing - keyed.takeoff, jump.landing - jump.takeoff
    if abs(raised) > least:
        change = f"{format_length(1000 * abs(raised))} {'higher' if raised > 0 else 'lower'} than its keys"
        cause = "since the frames around it leave no room to retime it" if keeps_height else "to keep its timing"
        return [f"Jump {number} is {change}, {cause}."]
    return [f"Jump {number} takes {after} frames instead of {before}, to keep its height."] * (after != before)
