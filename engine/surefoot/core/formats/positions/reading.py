"""Turn the positions of landmarks, with gaps and in any unit, into a capture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import SurefootError
from ...motion.limits import FPS_RANGE, check_frame_count
from ...motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, JOINT_NAMES, Skeleton
from ...rigs.units import infer_rig_unit
from ..captures import ASSUMED_FPS, Ambiguity, RawCapture
from ..gaps import check_lost_frames
from .first_guess import has_swapped_sides, locate_joints, measure_size
from .fitting import LayoutError, fit_positions
from .landmarks import Landmark
from .marked_body import ARMS, LEGS, MarkedBody
from .tracks import count_frames_to_seen, fill_tracks, find_seen, find_spikes

_DOUBT_SPEED = 2.0
"""m/s at which an interpolated point grows uncertain, with the time from where it was seen."""
_CHEST = (JOINT["neck"], *(arm.top for arm in ARMS))
_OTHER_SIDE = [
    JOINT[name.replace("left", "right") if "left" in name else name.replace("right", "left")] for name in JOINT_NAMES
]


def read_positions(
    positions: np.ndarray,
    landmarks: Sequence[Landmark | None],
    fps: float | None,
    up: str,
    ambiguities: Ambiguity,
    metres: float | None = None,
) -> RawCapture:
    """Fit `positions` (T, M, 3), in which NaN or zeros mean unseen. `metres` is the unit that the file states."""
    check_frame_count(len(positions))
    seen = find_seen(positions)
    is_origin = ~np.asarray(positions.any((0, 2)))[: len(landmarks)] & [
        each is not None and each.anchor == 0 for each in landmarks
    ]
    seen[:, np.flatnonzero(is_origin)] = seen.any(
        1, keepdims=True
    )  # positions relative to the pelvis have true zeros there
    used = [index for index, landmark in enumerate(landmarks) if landmark and seen[:, index].any()]
    body, seen = MarkedBody([each for index in used if (each := landmarks[index])]), seen[:, used]
    lost = _find_lost_frames(body, seen)
    points = fill_tracks(positions[:, used], seen, body.rest_points)
    is_well_seen = seen.sum(1) >= 0.9 * seen.sum(1).max()
    if not (size := measure_size(body, points[is_well_seen])) > 1e-6:
        raise LayoutError("Its points all lie in one place. Export it again.")
    points, notes, rate = points / size, [], fps or ASSUMED_FPS
    usable_rate = float(np.clip(rate, *FPS_RANGE))
    if (spikes := seen & find_spikes(points, usable_rate)).any():
        seen = seen & ~spikes
        points = fill_tracks(points, seen, body.rest_points)
        notes.append(f"In {spikes.any(1).sum()} of its frames, points that jumped away and back were ignored.")
    if has_swapped_sides(body, points[is_well_seen]):
        body = MarkedBody([_swap_side(landmark) for landmark in body.landmarks])
        notes.append("Its knees and feet pointed backwards, so left and right were exchanged.")
    fitted = fit_positions(body, points, count_frames_to_seen(seen) / usable_rate * _DOUBT_SPEED, usable_rate)
    metres = infer_rig_unit(fitted.skeleton.joints * size, metres)
    joints, root = fitted.skeleton.joints * size * metres, fitted.root * size * metres
    if Ambiguity.TRAVEL in ambiguities and _is_pinned(body, points):
        # Its height is arbitrary, and must not suggest that the body hangs or sits.
        root, ambiguities = np.zeros(root.shape), ambiguities | Ambiguity.FLOOR
    skeleton = Skeleton(joints - joints[0] + Skeleton.mean().joints[0])
    motion = replace(fitted, root=root, fps=rate, skeleton=skeleton, missing=lost if lost.any() else None)
    if any(arm.top not in body.moving_joints for arm in ARMS):
        notes.append("It has no points on an arm, which was left hanging.")
    ambiguities |= _find_foot_ambiguities(body)
    return RawCapture(motion, up, ambiguities, fps is not None, notes=tuple(notes), metres_per_unit=metres)


def list_unmarked_parts(landmarks: Sequence[Landmark]) -> list[str]:
    """The parts that a fit needs, on which none of the `landmarks` lies."""
    return [part for part, rows in _find_needed_parts(landmarks).items() if not rows]


def _find_needed_parts(landmarks: Sequence[Landmark]) -> dict[str, list[int]]:
    """For each part that a fit needs, the indices of the landmarks that show where it is."""
    parts = {}
    for side, leg in zip(("left", "right"), LEGS, strict=True):
        parts[f"{side} hip"] = [each.anchor == leg.top and each.offset[1] >= 0 for each in landmarks]
        parts[f"{side} knee"] = [leg.middle in each[:2] and each.anchor != leg.end for each in landmarks]
        parts[f"{side} foot"] = [bool(ANCESTRY[each.anchor, leg.end]) for each in landmarks]
    parts["chest or shoulders"] = [each.anchor in _CHEST for each in landmarks]
    return {part: np.flatnonzero(flags).tolist() for part, flags in parts.items()}


def _find_lost_frames(body: MarkedBody, seen: np.ndarray) -> np.ndarray:
    """(T,) where a foot, or half of the landmarks that are usually seen, are not. Priors bridge smaller gaps."""
    if unmarked := list_unmarked_parts(body.landmarks):
        raise SurefootError(f"It has no position for the {', '.join(unmarked)} in any frame. Export the whole body.")
    parts = _find_needed_parts(body.landmarks)
    lost = seen.sum(1) < np.quantile(seen.sum(1), 0.9) / 2
    lost |= ~seen[:, parts["left foot"]].any(1) | ~seen[:, parts["right foot"]].any(1)
    check_lost_frames(lost)
    return lost


def _is_pinned(body: MarkedBody, points: np.ndarray) -> bool:
    """Whether the pelvis, or the middle of the hips, never moves: the file has no path."""
    hips = locate_joints(body, points)[:, [leg.top for leg in LEGS]].mean(1, keepdims=True)
    centres = np.concatenate([hips, points[:, body.anchors == 0]], axis=1)
    return bool(np.ptp(centres, axis=0).max(1).min() < 0.003 < np.ptp(points, axis=0).max() / 20)


def _find_foot_ambiguities(body: MarkedBody) -> Ambiguity:
    """One point beyond the ankle shows a foot's pitch. Its roll takes another."""
    is_beyond = (body.anchors != body.carriers) | ~body.average_shape[JOINT_COUNT:].any(1)
    count = min((ANCESTRY[body.anchors, leg.end] * ~(is_beyond & (body.anchors == leg.end))).sum() for leg in LEGS)
    return (Ambiguity.FOOT_ROLL if count < 2 else Ambiguity.NONE) | (Ambiguity.NONE if count else Ambiguity.FOOT_PITCH)


def _swap_side(landmark: Landmark) -> Landmark:
    anchor, carrier, (x, y, z), *spreads = landmark
    return Landmark(_OTHER_SIDE[anchor], _OTHER_SIDE[carrier], (-x, y, z), *spreads)
