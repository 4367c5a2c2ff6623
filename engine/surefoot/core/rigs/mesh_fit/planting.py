"""Plant the mesh itself where a solved motion has planted its capsules.

A capsule is a centimetre or two off a rounded shoe on tiptoe, and knows nothing of how the skin blends at the ankle.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...motion.leg_ik import ANKLES, KNEES, measure_pelvis_drop, smooth_peaks, solve_leg_ik
from ...motion.motion import Motion
from ...motion.skeleton import JOINT
from ...runs import find_runs
from ...scene.body import SIDES, Body
from ...scene.contacts import Contact
from ..incremental import Incremental
from .settings import PLANTING_SETTINGS, PlantingSettings
from .surface import Surface

_FRAMES_AT_ONCE = 256


class _Errors(NamedTuple):
    """
    gaps, depths: (T, 2) how far each sole is above its ground, and under the floor.
    glides: (T, 2, 2) the step of each foot's capsules into the frame.
    slips: (T, 2, 2) that of its sole.
    sunk: (T,) how far the rest of the skin is under the floor.
    """

    gaps: np.ndarray
    depths: np.ndarray
    glides: np.ndarray
    slips: np.ndarray
    sunk: np.ndarray


def plant_surface(
    motion: Motion,
    surface: Surface,
    contacts: Iterable[Contact],
    floor_height: float,
    free: np.ndarray,
    loops: bool = False,
    settings: PlantingSettings = PLANTING_SETTINGS,
) -> Incremental[Motion]:
    """`motion` with its soles on their ground and still during `contacts`, and none of its skin under the floor.

    Only the `free` (T,) frames change. If it `loops`, its ends still meet.
    """
    count, fade, size = len(motion), max(round(settings.fade_seconds * motion.fps), 1), _measure_size(surface)
    down, sliding = np.zeros((2, count, 2), bool)
    for contact in (each for each in contacts if each.part.endswith("foot")):
        span = slice(contact.first, contact.last + 1), SIDES.index(contact.part.partition("_")[0])
        down[span], sliding[span] = True, contact.sliding
    shares, nearness = 1 - _fade_out(~free, fade), np.column_stack([_fade_out(each, fade) for each in down.T])

    for _ in range(settings.passes):
        parts = []
        for start in range(0, count, _FRAMES_AT_ONCE):
            yield
            some = motion[max(start - 1, 0) : start + _FRAMES_AT_ONCE]
            parts.append([each[start > 0 :] for each in _measure_errors(some, surface, floor_height, settings)])
        yield
        errors = _Errors(*map(np.concatenate, zip(*parts, strict=True)))
        slips = _find_unwanted_slips(errors, down, sliding, size / motion.fps, settings)
        shifts = np.stack(
            [_plan_shifts(down[:, side], errors.gaps[:, side], slips[:, side], fade) for side in (0, 1)], 1
        )
        shifts[..., 2] = np.maximum(shifts[..., 2], errors.depths)
        shifts = shifts.clip(-settings.most_shift * size, settings.most_shift * size)
        # The body rises with its feet, or the knees would have to bend.
        carried = np.where(down.any(1), np.where(down, shifts[..., 2], np.inf).min(1), 0)
        lifts = smooth_peaks(np.maximum(errors.sunk, carried).clip(0, settings.most_lift * size), fade)
        shifts[..., 2] += (1 - nearness) * lifts[:, None]
        shifts -= np.linspace(0, shifts[-1] - shifts[0], count) * loops

        yield
        positions, rotations = motion.in_world()
        ankles = positions[:, ANKLES] + shares[:, None, None] * shifts
        yield
        drops = measure_pelvis_drop(_raise(motion, shares * lifts), ankles) * down.any(1)
        rises = shares * (lifts - smooth_peaks(drops, fade))
        rises += shares * smooth_peaks(
            np.minimum(errors.sunk - rises, lifts - rises).clip(0), fade
        )  # skin before reach
        rises -= np.linspace(0, rises[-1] - rises[0], count) * loops
        yield
        motion = solve_leg_ik(_raise(motion, rises), ankles, rotations[:, ANKLES])
    return motion


def _raise(motion: Motion, rises: np.ndarray) -> Motion:
    return replace(motion, root=motion.root + np.outer(rises, [0, 0, 1]))


def _measure_size(surface: Surface) -> float:
    return float(np.ptp(surface.rest.vertices[:, 1]))


def _measure_errors(motion: Motion, surface: Surface, floor_height: float, settings: PlantingSettings) -> _Errors:
    body, joints, size = Body(motion.skeleton), motion.skeleton.joints, _measure_size(surface)
    positions, rotations = motion.in_world()
    points, touch = body.carry(positions, rotations), settings.touch * size
    heights, is_sole, feet = body.heights(points), np.zeros(len(surface.weighted), bool), []
    for side, ankle, knee, own in zip(SIDES, ANKLES, KNEES, body.foot_points, strict=True):
        is_low = (surface.rest.joints == knee) & (surface.rest.vertices[:, 1] < joints[[ankle, knee], 1].mean())
        is_sole |= (rows := is_low | np.isin(surface.rest.joints, [ankle, JOINT[f"{side}_foot"]]))
        capsules = np.concatenate([points[:, own, :2], heights[:, own, None]], axis=-1)
        sole = surface.take(rows).pose(positions, rotations) if rows.any() else capsules
        ground, lowest = heights[:, own].min(1), sole[..., 2].min(1)
        ground[ground - floor_height < settings.floor_band * size] = floor_height
        feet.append(
            (lowest - ground, floor_height - lowest, _measure_slip(capsules, touch), _measure_slip(sole, touch))
        )
    sunk = np.zeros(len(motion))
    near = np.delete(heights, body.foot_points, axis=1).min(1) - floor_height < settings.near_floor * size
    if near.any() and not is_sole.all():
        lowest = surface.take(~is_sole).pose(positions[near, :, 2:], rotations[near, :, 2:]).min((1, 2))
        sunk[near] = floor_height - settings.soft_depth * size - lowest
    gaps, depths, glides, slips = (np.stack(each, axis=1) for each in zip(*feet, strict=True))
    return _Errors(gaps, depths, glides, slips, sunk)


def _measure_slip(points: np.ndarray, touch: float) -> np.ndarray:
    """(T, 2) the step into each frame of the slowest of the lowest `points` (T, N, 3). So a pivot is free."""
    above = points[..., 2] - points[..., 2].min(1, keepdims=True)
    above, steps = above[1:] + above[:-1], np.diff(points[..., :2], axis=0)
    speeds = np.where(above <= above.min(1, keepdims=True) + touch, (steps**2).sum(-1), np.inf)
    return np.vstack([[0, 0], steps[np.arange(len(steps)), speeds.argmin(1)]])


def _find_unwanted_slips(
    errors: _Errors, down: np.ndarray, sliding: np.ndarray, unit_step: float, settings: PlantingSettings
) -> np.ndarray:
    """(T, 2, 2). A foot is meant to move if it slides, or moves all along: on a prop, or in a cycle in place.

    `unit_step` is a frame's step at a speed of one body height a second.
    """
    slips, speeds = errors.slips * ~sliding[..., None], np.linalg.norm(errors.glides, axis=-1) / unit_step
    for side in (0, 1):
        for start, stop in find_runs(down[:, side]):
            slips[start:stop, side] *= np.quantile(speeds[start:stop, side], 0.25) < settings.least_glide
    return np.asarray(slips)


def _plan_shifts(planted: np.ndarray, gaps: np.ndarray, slips: np.ndarray, fade: int) -> np.ndarray:
    """(T, 3) for one foot. They cancel its `gaps` and `slips` while it is `planted`, and fade out in between."""
    shifts = np.zeros((len(planted), 3))
    if not planted.any():
        return shifts
    for start, stop in find_runs(planted):
        drift = slips[start:stop].cumsum(0)
        shifts[start:stop] = -np.column_stack([drift - (drift.min(0) + drift.max(0)) / 2, gaps[start:stop]])
    frames, known = np.arange(len(planted)), np.flatnonzero(planted)
    between = np.column_stack([np.interp(frames, known, each) for each in shifts[known].T])
    return np.asarray(between * _fade_out(planted, fade)[:, None])


def _fade_out(planted: np.ndarray, fade: int) -> np.ndarray:
    """(T,) 1 where `planted`, and easing to 0 within twice `fade` frames."""
    frames = np.arange(len(planted), dtype=float)
    since = frames - np.maximum.accumulate(np.where(planted, frames, -np.inf))
    until = np.minimum.accumulate(np.where(planted, frames, np.inf)[::-1])[::-1] - frames
    return np.asarray((1 + np.cos(np.pi * np.minimum(np.minimum(since, until) / (2 * fade), 1))) / 2)
