"""Find legs that a capture tool guessed, because they were out of the picture.

The guess is mostly a seated or crouching pair. The feet then leave the floor while the body above stands on as it did,
which a real body does only by jumping, hanging or sitting down on something, and each of those moves the trunk.
A high stool hardly lowers the trunk, but the body has to back onto it, and then stays there.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_closing

from ....core.flaws import Flaw
from ....core.motion.footage import Footage
from ....core.motion.motion import Motion
from ....core.motion.skeleton import JOINT
from ....core.motion.transforms import normalise
from ....core.runs import find_runs
from ..flaw_kinds import GUESSED_LEGS
from ..keypoints import KEYPOINT_JOINTS, read_confidence
from ..settings import GuessedLegSettings

_HIPS, _KNEES, _ANKLES, _FEET, _WRISTS = (
    [JOINT[f"left_{name}"], JOINT[f"right_{name}"]] for name in ("hip", "knee", "ankle", "foot", "wrist")
)


class _Posture(NamedTuple):
    """Each is (T,), in an adult's metres or in degrees from the vertical.

    lift: how far the lower foot is drawn up from where it is on a straight leg.
    height: the pelvis's.
    reach: how far the lower hand is above the head.
    """

    lift: np.ndarray
    height: np.ndarray
    reach: np.ndarray
    thigh_degrees: np.ndarray
    trunk_degrees: np.ndarray


def find_guessed_legs(motion: Motion, footage: Footage | None, settings: GuessedLegSettings) -> list[Flaw]:
    size, fps = motion.skeleton.size, motion.fps
    joints = motion.in_world()[0] / size
    posture = _measure_posture(joints, motion.skeleton.joints / size)
    seen = np.zeros(len(motion), bool)
    if footage:
        seen = read_confidence(footage)[:, np.isin(KEYPOINT_JOINTS, _ANKLES)].min(1) > settings.seen_confidence
    margin = max(round(settings.margin_seconds * fps), 1)
    return [
        Flaw(max(start - margin, 0), min(stop + margin, len(motion)) - 1, GUESSED_LEGS)
        for start, stop in _find_floating_runs(posture, margin, fps, settings)
        if seen[start:stop].mean() < 0.5 and not _is_perched(joints, posture, start, stop, fps, settings)
    ]


def _is_perched(
    joints: np.ndarray, posture: _Posture, start: int, stop: int, fps: float, settings: GuessedLegSettings
) -> bool:
    """Whether a seat could be there: the pelvis stays in one place, and on both sides it is out of the seat's way."""
    pelvis, reach = joints[:, 0], round(settings.approach_seconds * fps)
    swing = _measure_swing(posture, start - 1, stop + 1, fps)
    wander = np.linalg.norm(np.ptp(pelvis[start:stop, :2], axis=0))
    if wander > settings.seat_width or swing > settings.swing_degrees_per_second:
        return False
    seat = np.median(pelvis[start:stop], axis=0)
    forward = normalise((joints[start:stop, _KNEES] - joints[start:stop, _HIPS]).mean((0, 1))[:2])
    sides = [pelvis[max(start - reach, 0) : start] - seat, pelvis[stop : stop + reach] - seat]
    return all(
        (side[:, :2] @ forward).max() > settings.seat_depth or np.abs(side[:, 2]).max() > settings.seat_rise
        for side in sides
        if len(side)
    )


def _measure_swing(posture: _Posture, start: int, stop: int, fps: float) -> float:
    """The thighs' greatest speed together in these frames, in degrees a second."""
    return float(np.abs(np.diff(posture.thigh_degrees[max(start, 0) : stop])).max(initial=0) * fps)


def _measure_posture(joints: np.ndarray, rest: np.ndarray) -> _Posture:
    height = joints[:, 0, 2]
    depths = height[:, None] - joints[:, _ANKLES + _FEET, 2]
    lift = (rest[0, 1] - rest[_ANKLES + _FEET, 1] - depths).min(1)
    reach = joints[:, _WRISTS, 2].min(1) - joints[:, JOINT["head"], 2]
    upward = (joints[:, _HIPS] - joints[:, _KNEES]).mean(1), joints[:, JOINT["neck"]] - joints[:, 0]
    return _Posture(lift, height, reach, *np.degrees(np.arccos(normalise(np.array(upward))[..., 2].clip(-1, 1))))


def _find_floating_runs(
    posture: _Posture, margin: int, fps: float, settings: GuessedLegSettings
) -> list[tuple[int, int]]:
    """Some people stand with bent knees, so several lifts are tried as the edge. Runs with both ends come first."""
    floating, runs = np.zeros(len(posture.lift), bool), []
    for edge in settings.edge_lifts:
        drawn_up = posture.lift > edge
        runs += find_runs(drawn_up | binary_closing(drawn_up, iterations=2 * margin))
    for start, stop in sorted(runs, key=lambda run: run[0] == 0 or run[1] == len(floating)):
        if stop - start >= settings.shortest_seconds * fps and not floating[start:stop].any():
            floating[start:stop] = _floats(posture, start, stop, margin, fps, settings)
    return find_runs(floating)


def _floats(posture: _Posture, start: int, stop: int, margin: int, fps: float, settings: GuessedLegSettings) -> bool:
    """Whether the body stands beside these frames, and nothing but its legs tells them from that."""
    width = round(settings.window_seconds * fps)
    swing = min(_measure_swing(posture, edge - margin, edge + margin, fps) for edge in (start, stop))
    first = max(start - margin - width, 0)
    values = np.array([curve[first : stop + margin + width] for curve in posture])
    start, stop = start - first, stop - first
    windows = [
        (values[:, : max(start - margin // 2, 0)][:, -width:], values[:, start + margin // 2 : stop][:, :width]),
        (values[:, stop + margin // 2 :][:, :width], values[:, start : stop - margin // 2][:, -width:]),
    ]
    edges = [(np.median(outer, axis=1), np.median(inner, axis=1)) for outer, inner in windows if outer.size]
    for outer, inner in edges:
        change = _Posture(*(inner - outer))
        if (
            _Posture(*outer).lift > settings.standing_lift
            or change.lift < (settings.least_lift if len(edges) > 1 else settings.least_open_lift)
            or change.thigh_degrees < settings.least_thigh_degrees
            or abs(change.height) > settings.sinking_share * change.lift
            or abs(change.trunk_degrees) > settings.tipping_degrees
        ):
            return False
    usual, frames = _Posture(*np.median(values[:, start:stop], axis=1)), np.arange(start, stop)
    height = _Posture(*values).height[start:stop]
    swell = np.abs(height - np.polyval(np.polyfit(frames - start, height, 1), frames - start)).max()
    is_level = swell < settings.sinking_share * usual.lift + settings.drift * (stop - start) / fps
    stands = is_level and usual.reach < 0 and usual.trunk_degrees < settings.lean_degrees
    return bool(edges and (stands or swing > settings.snap_degrees_per_second))
