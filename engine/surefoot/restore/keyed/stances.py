"""Reads stances and flights from the key poses, since the frames between keys are not the animator's choice."""

from typing import NamedTuple

import numpy as np

from ...core.motion.leg_ik import ANKLES, HIPS, KNEES, solve_leg_ik
from ...core.motion.motion import Motion
from ...core.runs import find_runs
from ...core.scene.body import Body
from ...core.scene.terrain import Terrain
from ..contacts.parts import FEET, HANDS, list_part_points
from .settings import KeyedSettings


class KeyedSupport(NamedTuple):
    """
    keyed: (T, 2) each foot's stances, from key to key.
    stances: the same, and the frames in which a leg that is still bent goes on pushing.
    slides: (T, 2) feet that go a long way while every key has them on the ground.
    flights: (take-off, landing) the last frame on the ground before each flight, and the first one after it.
    """

    keyed: np.ndarray
    stances: np.ndarray
    slides: np.ndarray
    flights: list[tuple[int, int]]


def read_support(motion: Motion, keys: np.ndarray, terrain: Terrain, settings: KeyedSettings) -> KeyedSupport:
    body, size = Body(motion.skeleton), motion.skeleton.size
    joints, rotations = motion.in_world()
    points = body.carry(joints, rotations)
    clearances = terrain.measure_clearances(points, body.point_radii) / size
    lowest = clearances[keys].min(1)
    clearances -= np.median(lowest[lowest < lowest.min() + settings.sinking])
    members = list_part_points(body)[list(FEET + HANDS)]
    rests = [_find_rests(motion, points, clearances, part, keys, settings) for part in members]
    keyed = np.column_stack(rests[:2])

    touches = clearances[keys][:, members[:2]].min(2) < settings.touching
    slides = np.zeros_like(keyed)
    for foot in FEET:
        for first, last in (keys[[start, stop - 1]] for start, stop in find_runs(touches[:, foot])):
            moved = np.linalg.norm(points[last, members[foot]] - points[first, members[foot]], axis=1).min()
            slides[first : last + 1, foot] = (moved > settings.shortest_slide * size) & ~keyed[first : last + 1, foot]
    # A foot that is down in one key alone bears weight only if nothing else does. Otherwise it is swinging past.
    keyed[keys] |= touches & ~keyed[keys].any(1, keepdims=True) & (len(keys) < len(motion))

    supported = keyed.any(1) | np.any(rests, axis=0)
    supported |= (np.delete(clearances, members[:2].ravel(), axis=1) < settings.touching).any(1)
    is_low = clearances.min(1) < settings.touching
    stays_low = np.maximum.reduceat(clearances.min(1), keys)[:-1] < 2 * settings.touching
    supported |= _fill_segments(keys, is_low[keys[:-1]] & is_low[keys[1:]] & stays_low)

    stances, flights = keyed.copy(), []
    for start, stop in find_runs(~supported):
        is_brief = start and stop < len(motion) and stop - start < settings.longest_flight * motion.fps
        if is_brief and clearances[start:stop].min(1).max() > 2 * settings.touching:
            top = start + int(motion.root[start:stop, 2].argmax())
            takeoff = _extend_stances(motion, joints, stances, keys, start - 1, top, settings)
            flights.append((takeoff, _extend_stances(motion, joints, stances, keys, stop, top, settings)))
    return KeyedSupport(keyed, stances, slides, flights)


def _find_rests(
    motion: Motion, points: np.ndarray, clearances: np.ndarray, part: np.ndarray, keys: np.ndarray, s: KeyedSettings
) -> np.ndarray:
    """(T,) the frames in which the points `part` stay in place from key to key."""
    size, count = motion.skeleton.size, len(motion)
    seconds = np.diff(keys) / motion.fps / size**0.5
    own, height = points[keys][:, part] / size, clearances[keys][:, part].min(1)
    moved = np.linalg.norm(np.diff(own, axis=0), axis=-1).min(1)
    travelled = np.linalg.norm(np.diff(motion.root[keys], axis=0), axis=-1) / size
    is_down = height < s.touching
    allowed = np.minimum(s.slip, s.slip_speed * seconds + s.slip_speed_share * travelled)
    rests = _fill_segments(keys, is_down[:-1] & is_down[1:] & (moved < allowed))

    # Above the ground, a part that stays while the body moves rests on something unseen, unless the body stands.
    is_still = ~(is_down[:-1] & is_down[1:]) & (moved < np.minimum(s.raised_slip, s.raised_slip_speed * seconds))
    for start, stop in find_runs(is_still):
        first, last = keys[start], keys[stop]
        bears = (clearances[keys[start : stop + 1]].min(1) > s.touching).any()
        is_brief = seconds[start:stop].sum() < s.raised_stance_seconds and first > 0 and last < count - 1
        rests[first : last + 1] |= bears and not (is_brief and travelled[start:stop].sum() < 2 * s.raised_slip)
    return rests


def _fill_segments(keys: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """(T,) the frames of the `chosen` (K - 1,) segments between `keys`, with both their ends."""
    frames = np.append(np.repeat(chosen, np.diff(keys)), False)
    frames[keys[1:][chosen]] = True
    return frames


def _extend_stances(
    motion: Motion, joints: np.ndarray, stances: np.ndarray, keys: np.ndarray, edge: int, top: int, s: KeyedSettings
) -> int:
    """Keeps the feet that are down at `edge` there, toward `top`, while their legs reach. Returns the new edge."""
    lengths = np.linalg.norm(motion.skeleton.offsets[np.stack([KNEES, ANKLES])], axis=-1).sum(0)
    step, down, ankles = int(np.sign(top - edge)), stances[edge].copy(), joints[edge, ANKLES]
    for frame in range(edge + step, top, step):
        down &= np.linalg.norm(joints[frame, HIPS] - ankles, axis=-1) < s.leg_reach * lengths
        if frame in keys or not down.any():
            break
        stances[frame], edge = down, frame
    return edge


def place_feet(motion: Motion, stances: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ankles (T, 2, 3) and feet (T, 2, 3, 3) in the world that stand where they do in each stance's `anchors` (T, 2).

    Between keys, a leg that is keyed by its rotations lets its foot drift and sink.
    """
    body, frames = Body(motion.skeleton), np.arange(len(motion))
    joints, rotations = motion.in_world()
    points = body.carry(joints, rotations)
    ankles = joints[:, ANKLES]
    for foot, members in enumerate(body.foot_points):
        soles = np.column_stack([points[:, members[2:], :2].mean(1), body.heights(points)[:, members].min(1)])
        for start, stop in find_runs(stances[:, foot]):
            span = frames[start:stop]
            if len(known := span[anchors[span, foot]]):
                wanted = np.column_stack([np.interp(span, known, axis) for axis in soles[known].T])
                ankles[span, foot] += wanted - soles[span]
    return ankles, rotations[:, ANKLES]


def follow_feet(motion: Motion, ankles: np.ndarray, feet: np.ndarray, weights: np.ndarray) -> Motion:
    """Bends the legs toward `ankles` (T, 2, 3) by `weights` (T, 2), and keeps the `feet` (T, 2, 3, 3) as given."""
    own = motion.in_world()[0][:, ANKLES]
    return solve_leg_ik(motion, own + weights[..., None] * (ankles - own), feet)
