"""Supports that cannot be seen, other than steps and seats: bars, beds, saddles, water, walls and ice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import (
    binary_closing,
    binary_dilation,
    binary_opening,
    binary_propagation,
    gaussian_filter1d,
    grey_opening,
    median_filter,
)

from ....core.motion.metrics import measure_unexplained_force
from ....core.motion.skeleton import JOINT
from ....core.runs import find_runs
from ..long_flight import find_long_flights
from ..network import ContactProbabilities
from ..parts import FEET, HANDS, OTHER_PARTS, list_part_points
from ..plan import ContactPlan, find_suspended_frames
from .stances import HIPS, KNEES, PartPaths, measure_extent


@dataclass(frozen=True)
class UnseenSettings:
    """Lengths are an average adult's."""

    # Standing
    straight_thigh: float = 0.8  # the downward part of a thigh's direction, from which its leg stands and does not sit
    still_speed: float = 0.25  # m/s under which a foot stays where it stood
    push_off_seconds: float = 0.3  # before and after a flight, in which a still foot stands however bent its leg
    # Being carried
    drift_rate: float = 0.1  # m/s at which a capture's height may drift
    clearance: float = 0.2  # m over the floor, beyond that drift, from which something carries the body
    start_clearance: float = 0.3  # m over z = 0, for a clip that never stands
    touching: float = 0.05  # m over the floor at which such a span begins and ends
    # Hanging
    hold_speed: float = 0.35  # m/s under which a hand holds on
    hold_share: float = 0.5  # of the feet's travel, that the hands stay under while they carry the body
    swing_seconds: float = 1.5  # over which that travel is measured
    least_swing: float = 0.2  # m
    raised_hand: float = 0.5  # m over the body's lowest point, from which a hand that bears is not on the floor
    hanging_margin: float = 0.5  # by which the hands must be likelier to bear than anything else
    # Gliding
    glide_speed: float = 0.3  # m/s
    glide_share: float = 0.55  # of the body's speed, at which the lowest foot is carried along
    shortest_glide: float = 0.8  # m, in a capture, whose path can drift less far as fast
    least_hop: float = 0.12  # m
    # Leaning
    lean_force: float = 0.07  # body weights that the contacts cannot supply
    one_foot_share: float = 0.5  # of that force, that counts on one foot, where a slight tilt upsets any balance
    shortest_seconds: float = 0.7  # of a glide or a lean


UNSEEN_SETTINGS = UnseenSettings()


def find_hanging_frames(
    paths: PartPaths, probabilities: ContactProbabilities, settings: UnseenSettings = UNSEEN_SETTINGS
) -> np.ndarray:
    """(T,) where the network has the body on raised hands alone, and from there on until another part bears."""
    raised = paths.heights[:, HANDS] > paths.heights.min(1, keepdims=True) + settings.raised_hand
    hands = (probabilities.contact[:, HANDS] * raised).max(1)
    others = np.maximum(np.delete(probabilities.contact, HANDS, axis=1).max(1), probabilities.flight)
    sure = binary_opening(hands - others > settings.hanging_margin, np.ones(round(paths.fps / 4)))
    return binary_propagation(sure, mask=sure | (others < 0.5))


def find_standing_frames(
    paths: PartPaths, probabilities: ContactProbabilities, settings: UnseenSettings = UNSEEN_SETTINGS
) -> np.ndarray:
    """(T,) where the body is on its feet, at whatever height.

    A straight leg under the body shows that, and so does a take-off or a landing, unless the hands may carry the body.
    A foot then goes on standing for as long as it stays still, so a crouch, a seat or raised arms count too.
    """
    feet_speed, hand_speed = (_measure_speeds(paths, parts).min(1) for parts in (FEET, HANDS))
    feet = np.column_stack([paths.places[:, FEET].mean(1), paths.heights[:, FEET].min(1)])
    hands = np.dstack([paths.places[:, HANDS], paths.heights[:, HANDS]])
    feet_travel, hand_travel = (measure_extent(each, settings.swing_seconds * paths.fps) for each in (feet, hands))
    swings = (hand_travel.min(1) < settings.hold_share * feet_travel) & (hand_speed < settings.hold_speed)
    swings &= feet_travel > settings.least_swing
    overhead = paths.heights[:, HANDS].max(1) > paths.joints[:, JOINT["head"], 2] + 0.1
    thighs = paths.joints[:, HIPS] - paths.joints[:, KNEES]
    straight = (thighs[..., 2] / np.linalg.norm(thighs, axis=-1)).max(1) > settings.straight_thigh
    may_stand = (paths.heights[:, FEET].min(1) < paths.heights.min(1) + 0.05) & (probabilities.flight < 0.5) & ~swings
    still = may_stand & (feet_speed < settings.still_speed)
    jumps = binary_dilation(probabilities.flight > 0.5, iterations=round(settings.push_off_seconds * paths.fps))
    stands = binary_opening(((may_stand & straight) | (still & jumps)) & ~overhead, np.ones(3))
    return binary_propagation(stands, mask=stands | still)


def find_carried_frames(
    paths: PartPaths, probabilities: ContactProbabilities, settings: UnseenSettings = UNSEEN_SETTINGS
) -> np.ndarray:
    """(T,) where a capture is off its feet, too high over its floor for drift, and up there too long for a jump."""
    standing, frames = find_standing_frames(paths, probabilities, settings), np.arange(len(paths.heights))
    lowest, long_flight = paths.heights.min(1), find_long_flights(paths.motion)
    hanging = find_hanging_frames(paths, probabilities, settings)
    standing &= ~long_flight & ~hanging
    # The highest floor that stays under the body and drifts no faster than a capture does.
    ramp = settings.drift_rate * frames / paths.fps
    floor = np.minimum(
        np.minimum.accumulate(lowest - ramp) + ramp, np.minimum.accumulate((lowest + ramp)[::-1])[::-1] - ramp
    )
    if standing.any():
        high = lowest - floor > settings.clearance
        floor = np.interp(frames, frames[standing], lowest[standing])
        high &= lowest - floor > settings.clearance
    else:
        starts_high = (
            np.median(lowest[: round(paths.fps)]) > settings.start_clearance and lowest.min() > settings.touching
        )
        high, floor = (lowest - floor > settings.clearance) | starts_high, np.where(starts_high, 0, floor)
    raised = binary_propagation(high & ~standing, mask=~standing & (lowest - floor > settings.touching))
    # A jump that the clip's edge cuts off shows only half of its arc.
    return find_suspended_frames(raised, paths.centre[:, 2], paths.fps) | long_flight | hanging | raised.all()


def find_holds(paths: PartPaths, carried: np.ndarray, settings: UnseenSettings = UNSEEN_SETTINGS) -> np.ndarray:
    """(T, 2) where each hand holds on: it is still, and it carries a body that hangs below it or moves about it."""
    speeds, shortest = _measure_speeds(paths, HANDS), np.ones((round(paths.fps / 4), 1))
    still = _filter_padded(
        binary_opening, _filter_padded(binary_closing, speeds < settings.hold_speed, shortest), shortest
    )
    above = paths.heights[:, HANDS] > paths.centre[:, 2:] + 0.25
    moving = speeds < settings.hold_share * np.linalg.norm(paths.rate(paths.centre, 0.1), axis=1, keepdims=True) - 0.1
    still &= carried[:, None]
    return binary_propagation(still & (above | moving), np.ones((3, 1)), still)


def find_glides(
    paths: PartPaths, plan: ContactPlan, is_sound: bool, settings: UnseenSettings = UNSEEN_SETTINGS
) -> np.ndarray:
    """(T,) where the steps do not explain the path: the lowest foot goes along with the body, as on ice."""
    travel, frames = paths.rate(paths.centre[:, :2], 0.3), np.arange(len(paths.heights))
    speed = np.linalg.norm(travel, axis=1)
    slip = paths.rate(paths.places[:, FEET], 0.04)[frames, paths.heights[:, FEET].argmin(1)]
    shares = (slip * travel).sum(1) / np.maximum(speed, settings.glide_speed) ** 2
    on_feet = np.flatnonzero(plan.down[:, FEET].any(1) & ~plan.down[:, OTHER_PARTS].any(1))
    if len(on_feet) < settings.shortest_seconds * paths.fps / 2:
        return np.zeros(len(frames), bool)
    window = round(settings.shortest_seconds * paths.fps) | 1
    gliding = (median_filter(shares[on_feet], window, mode="reflect") > settings.glide_share) & (
        speed[on_feet] > settings.glide_speed
    )
    gliding = binary_opening(gliding, np.ones(min(window, len(gliding))))
    gliding = np.interp(frames, on_feet, _filter_padded(binary_closing, gliding, np.ones(window))) > 0.5
    for start, stop in find_runs(gliding):
        gliding[start:stop] = is_sound or speed[start:stop].sum() / paths.fps > settings.shortest_glide
    return binary_dilation(gliding, np.ones(5)) & ~plan.down[:, OTHER_PARTS].any(1) & ~plan.held_up


def find_hops(paths: PartPaths, settings: UnseenSettings = UNSEEN_SETTINGS) -> np.ndarray:
    """(T,) where the capture's own height shows a jump."""
    lowest = paths.heights.min(1)
    rise = lowest - grey_opening(lowest, round(1.5 * paths.fps), mode="nearest")
    return binary_propagation(rise > settings.least_hop, mask=rise > settings.touching / 2)


def find_leans(paths: PartPaths, plan: ContactPlan, settings: UnseenSettings = UNSEEN_SETTINGS) -> np.ndarray:
    """(T,) where a body on its feet stays so far out of balance that it must lean on something, or pull at it."""
    window, members = round(settings.shortest_seconds * paths.fps) | 1, list_part_points(paths.body)
    down = binary_dilation(plan.down, np.ones((window, 1)))  # a walker is balanced over a step, not over one foot
    touching = np.zeros(paths.points.shape[:2], bool)
    for part in FEET + OTHER_PARTS:
        touching[:, members[part]] |= down[:, part, None]
    points = gaussian_filter1d(paths.points, paths.fps / 5, axis=0, mode="nearest")
    force = measure_unexplained_force(paths.body, points, paths.fps, np.where(touching, 0.0, 1.0))
    is_slow = np.linalg.norm(paths.rate(paths.centre, 0.2), axis=1) < 2 * settings.glide_speed
    force *= np.where(down[:, FEET].all(1), 1, settings.one_foot_share)
    force = median_filter(force * (is_slow & ~plan.flight & ~plan.down[:, OTHER_PARTS].any(1)), window, mode="nearest")
    leans = binary_opening(force > settings.lean_force, np.ones(min(window, len(force))))
    return binary_propagation(leans, mask=force > settings.lean_force / 2)


def list_spans(mask: np.ndarray, fps: float, gap_seconds: float = 0.3) -> list[tuple[int, int]]:
    """(start, stop) of each run of `mask` (T,). Runs that are closer than `gap_seconds` are joined."""
    return find_runs(_filter_padded(binary_closing, mask, np.ones(round(gap_seconds * fps) | 1)))


def _measure_speeds(paths: PartPaths, parts: tuple[int, ...]) -> np.ndarray:
    """(T, parts) m/s of each part's slowest point."""
    points = paths.points[:, list_part_points(paths.body)[list(parts)]]
    return np.linalg.norm(paths.rate(points, 0.07), axis=-1).min(2)


def _filter_padded(operation: Callable[..., np.ndarray], mask: np.ndarray, structure: np.ndarray) -> np.ndarray:
    """A morphological `operation` along time, as if the clip went on like its first and last frame."""
    rows = np.arange(-len(structure), len(mask) + len(structure)).clip(0, len(mask) - 1)
    return operation(mask[rows], structure)[len(structure) : -len(structure)]
