"""Metrics of how physically plausible a motion is."""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..nnls import solve_nnls
from ..scene.body import Body
from ..scene.friction import build_friction_rays, compute_ray_wrenches, compute_required_wrench
from ..scene.overlap import SOFT_TISSUE_DEPTH, find_overlaps
from .limits import check_limits, fewest_frames
from .motion import Motion
from .resampling import NATIVE_FPS

FLOOR_THICKNESS = 0.005
"""Metres above or below the floor that still count as on it."""
TOUCH_HEIGHT = 0.01
"""Metres. Lower than this, a point can bear weight and must not slide."""
NEAR_HEIGHT = 0.025
"""Metres. A foot that moves lower than this looks as if it skims the floor, whether or not it touches."""
FLOOR_FRICTION = 1.0
_FRAMES_AT_ONCE = 1000
_WEIGHT_WORDS, _WEIGHT_STEPS = ("natural", "a little off", "unnatural", "weightless"), (0.2, 0.4, 0.7)
"""By the unexplained force in body weights. Studio capture has 0.13, and a body that hovers has 1."""
_SHAKE_MM_PER_JERK = 1000 / NATIVE_FPS**3 / 20**0.5
"""The third difference of a random shake is the root of 20 times as large as the shake."""

Heights = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From points (T, N, 3) and their radii (N,), how far the skin around each is from the ground."""


@dataclass(frozen=True)
class Metrics:
    """Means over a clip; docs/figures.md defines each. `near_skate_mm` is None in a report from 0.1.0."""

    penetration_mm: float
    float_mm: float
    skate_mm: float
    self_penetration_mm: float
    unexplained_bw: float
    jerk_m_s3: float
    near_skate_mm: float | None = None

    def in_words(self) -> dict[str, str]:
        """A label and a value for each metric, as an animator reads them."""
        # Feet that never touch cannot slide, and "0.0" would pass for praise.
        is_floating = self.float_mm > 0 and self.unexplained_bw > 0.5 and self.skate_mm == 0
        near = self.near_skate_mm
        # Such a body may well hang or lie on something, so it is not called weightless.
        weight = "off the floor" if is_floating else _WEIGHT_WORDS[bisect(_WEIGHT_STEPS, self.unexplained_bw)]
        return {
            "Sinks into floor": f"{self.penetration_mm:.1f} mm",
            "Above the floor": f"{self.float_mm:.0f} mm",
            "Feet slide": "not touching" if is_floating else _format_speed(self.skate_mm),
            "Feet skim the floor": "not touching" if is_floating and not near else _format_speed(near),
            "Limbs overlap": f"{self.self_penetration_mm:.1f} mm",
            "Weight and balance": weight,
            "Jitter": f"{self.jerk_m_s3 * _SHAKE_MM_PER_JERK:.1f} mm",
        }


def _format_speed(mm_a_frame: float | None) -> str:
    return "not measured" if mm_a_frame is None else f"{mm_a_frame * NATIVE_FPS / 10:.1f} cm/s"


def measure(motion: Motion, floor_height: float = 0.0, ground: Heights | None = None) -> Metrics:
    """`ground` stands in for the floor where there are props."""
    check_limits(motion)
    return average_parts([list(measure_frames(motion, floor_height, ground).values())])


def measure_in_parts(motion: Motion, floor_height: float, frames_at_once: int) -> Iterator[list[np.ndarray]]:
    """`measure` in small pieces, for an interface that must stay responsive. `average_parts` combines them."""
    check_limits(motion)
    margin = fewest_frames(motion.fps)  # no metric looks further than this
    for start in range(0, len(motion), frames_at_once):
        first = max(start - margin, 0)
        padded = measure_frames(motion[first : start + frames_at_once + margin], floor_height, None)
        yield [values[start - first :][:frames_at_once] for values in padded.values()]


def average_parts(parts: list[list[np.ndarray]]) -> Metrics:
    columns = (np.concatenate(column) for column in zip(*parts, strict=True))
    counted = (values[~np.isposinf(values)] for values in columns)
    return Metrics(*(float(values.mean()) if len(values) else 0.0 for values in counted))


def measure_frames(motion: Motion, floor_height: float, ground: Heights | None) -> dict[str, np.ndarray]:
    """An array over the frames for each field of `Metrics`. A frame that does not count is infinite."""
    body = Body(motion.skeleton)
    joints, rotations = motion.shifted(np.array([0, 0, -floor_height])).in_world()
    points = body.carry(joints, rotations)
    heights = ground(points + np.array([0, 0, floor_height]), body.point_radii) if ground else body.heights(points)
    lowest = heights.min(1)
    return {
        "penetration_mm": 1000 * np.maximum(-lowest - FLOOR_THICKNESS, 0),
        "float_mm": 1000 * np.maximum(lowest - FLOOR_THICKNESS, 0),
        "skate_mm": 1000 * _measure_skate(body, points, heights <= TOUCH_HEIGHT, motion.fps),
        "self_penetration_mm": 1000 * _measure_overlap(body, points),
        "unexplained_bw": measure_unexplained_force(body, points, motion.fps, heights),
        "jerk_m_s3": np.linalg.norm(np.diff(joints, 3, axis=0), axis=-1).mean(1) * motion.fps**3,
        "near_skate_mm": 1000 * _measure_skate(body, points, heights <= NEAR_HEIGHT, motion.fps),
    }


def _split_batches(count: int) -> list[slice]:
    return [slice(start, start + _FRAMES_AT_ONCE) for start in range(0, count, _FRAMES_AT_ONCE)]


def _measure_skate(body: Body, points: np.ndarray, is_low: np.ndarray, fps: float) -> np.ndarray:
    """Metres in 1/30 s. A foot's slowest low point counts, so a pivot is no slide."""
    gap = max(round(fps / NATIVE_FPS), 1)
    feet, touching = points[:, body.foot_points, :2], is_low[:, body.foot_points]
    travel = np.linalg.norm(feet[gap:] - feet[:-gap], axis=-1) * fps / (NATIVE_FPS * gap)
    return travel.min(-1, where=touching[gap:] & touching[:-gap], initial=np.inf)


def _measure_overlap(body: Body, points: np.ndarray) -> np.ndarray:
    deepest = np.zeros(len(points))
    for batch in _split_batches(len(points)):
        overlaps = find_overlaps(body, points[batch])
        np.maximum.at(deepest[batch], overlaps.frames, overlaps.depth - SOFT_TISSUE_DEPTH)
    return deepest


def measure_unexplained_force(
    body: Body, points: np.ndarray, fps: float, heights: np.ndarray | None = None
) -> np.ndarray:
    """(T,) body weights that no push from the floor accounts for. The clip's ends repeat their neighbours."""
    reach = max(round(fps / 6) // 2, 2)
    times = np.arange(-reach, reach + 1) / fps
    curvature = 2 * np.linalg.pinv(np.vander(times, 3))[0]  # of the parabola through a sixth of a second
    inner = points[reach:-reach]
    needed = compute_required_wrench(body, inner, sliding_window_view(points, len(times), axis=0) @ curvature)

    heights = body.heights(points) if heights is None else heights
    nearby = sliding_window_view(heights, len(times), axis=0)[..., reach - reach // 2 :]
    touching = nearby[..., : 2 * (reach // 2) + 1].min(-1) < TOUCH_HEIGHT
    arms = inner - body.centre_of_mass(inner)[:, None]
    arms[..., 2] -= heights[reach:-reach] + body.point_radii
    rays = build_friction_rays(FLOOR_FRICTION)
    for batch in _split_batches(len(inner)):
        used = touching[batch].any(0)
        wrenches = compute_ray_wrenches(arms[batch][:, used], rays)
        wrenches *= np.repeat(touching[batch][:, used], len(rays), axis=1)[..., None]
        needed[batch] -= np.einsum("tk,tkd->td", solve_nnls(wrenches, needed[batch]), wrenches)
    return np.pad(np.linalg.norm(needed, axis=1), reach, mode="edge")
