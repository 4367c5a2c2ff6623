"""Contact labels for studio motion among props that were not recorded: stairs, ladders, seats and bars.

Height says nothing there. A part bears weight if it stays put while the body moves about it, or if it is still and
nothing else can carry the body. Where neither settles it, the label is unknown.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, gaussian_filter1d
from scipy.special import expit

from ...core.motion.metrics import measure_unexplained_force
from ...core.motion.motion import Motion
from ...core.motion.skeleton import JOINT
from ...core.runs import find_runs
from ...core.scene.body import SIDES, Body
from ...restore.contacts.parts import FEET, HANDS, OTHER_PARTS, PART_NAMES, SEAT, WHOLE_PARTS, list_part_points
from .contact_labels import (
    LabelledMotion,
    find_falling_frames,
    label_contacts,
    label_heels_and_balls,
    measure_part_speeds,
)

BACK = PART_NAMES.index("back")


@dataclass(frozen=True)
class SupportLabelSettings:
    """Metres and seconds, on an adult."""

    foot_speeds: tuple[float, float] = (0.25, 0.55)
    """A foot is still under the first speed beside a body at rest, and under the second beside a fast one."""
    hand_speeds: tuple[float, float] = (0.12, 0.35)
    seat_speed: float = 0.12
    shortest_grip: float = 0.3
    shortest_low_grip: float = 0.9
    """For a hand beside the hips, which also stands still for a moment in every slow stride."""
    shortest_swing: float = 0.5
    shortest_sitting: float = 0.5
    anchor_travel: float = 0.06
    """A still part is anchored if the body moves by this much, and half as far again as the part."""
    floor_height: float = 0.06
    own_body_distance: float = 0.17
    """A hand this near to the legs, trunk or head rests on them."""
    unexplained_weight: float = 0.06
    """Body weights that the feet cannot supply, from which a still seat must."""
    sitting_thigh_drop: float = 0.33
    """A sitter's knees are at most this far below the hips."""
    gliding_speed: float = 0.5


class _Parts:
    """The paths of a clip's parts."""

    def __init__(self, motion: Motion) -> None:
        self.fps, self.body = motion.fps, Body(motion.skeleton)
        self.joints, self.rotations = motion.in_world()
        self.points, self.members = self.body.carry(self.joints, self.rotations), list_part_points(self.body)
        self.heights = self.body.heights(self.points)[:, self.members].min(2)
        self.speeds = measure_part_speeds(self.points, self.members, self.fps)
        self.centre = self.body.centre_of_mass(self.points)
        self.velocity = self.differentiate(self.centre)

    def differentiate(self, path: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(np.gradient(path, axis=0), 2, axis=0, mode="nearest") * self.fps

    def keep_lasting(self, mask: np.ndarray, seconds: float) -> np.ndarray:
        return binary_opening(mask, np.ones(round(seconds * self.fps), bool))

    def limit_speed(self, speeds: tuple[float, float]) -> np.ndarray:
        """(T,) the speed under which a part is still."""
        return np.interp(np.linalg.norm(self.velocity, axis=1), (0.1, 0.8), speeds)

    def find_anchored(self, part: int, still: np.ndarray, least_travel: float) -> np.ndarray:
        """(T,) the runs of `still` in which the body moves about the part."""
        anchored = np.zeros_like(still)
        for start, stop in find_runs(still):
            own = np.linalg.norm(np.ptp(self.points[start:stop, self.members[part]], axis=0), axis=-1).min()
            anchored[start:stop] = np.linalg.norm(np.ptp(self.centre[start:stop], axis=0)) > least_travel + 1.5 * own
        return anchored


def label_supports(
    motion: Motion, sits: bool = False, settings: SupportLabelSettings = SupportLabelSettings()
) -> LabelledMotion:
    """For an adult-sized clip whose floor, if it touches one, is at height 0.

    On a high stool the feet are under the body and could carry it, so `sits` says that there is known to be a seat.
    """
    parts = _Parts(motion)
    labels = np.zeros(parts.speeds.shape)
    near_floor = parts.heights < settings.floor_height
    labels[:, OTHER_PARTS] = (label_contacts(motion, np.zeros(len(motion), bool)) * near_floor)[:, OTHER_PARTS]
    for hand in HANDS:
        labels[:, hand] = np.maximum(labels[:, hand], _find_grips(parts, hand, settings))

    slowness = expit(8 * (1 - parts.speeds[:, FEET] / parts.limit_speed(settings.foot_speeds)[:, None]))
    still = np.column_stack([parts.keep_lasting(column > 0.5, 0.1) for column in slowness.T])
    standing = np.column_stack([parts.find_anchored(foot, still[:, foot], settings.anchor_travel) for foot in FEET])
    standing |= near_floor[:, FEET] & (slowness > 0.5)
    labels[:, SEAT] = np.maximum(labels[:, SEAT], _label_seat(parts, still, labels, sits, settings))
    unsupported = ~standing.any(1) & (labels[:, SEAT] < 0.5)
    for hand in HANDS:
        labels[_find_swings(parts, hand, unsupported, settings), hand] = 1
    carried = np.logical_not((labels[:, OTHER_PARTS] < 0.5).all(1))
    lower = parts.heights[:, FEET] < parts.heights[:, FEET].min(1, keepdims=True) + 0.04
    standing |= still & lower & ~carried[:, None]
    labels[:, FEET] = slowness * binary_dilation(standing, np.ones((3, 1), bool))
    labels[:, FEET] = np.where(still & ~standing, np.nan, labels[:, FEET])
    for foot in FEET:
        labels[_find_glides(parts, foot, settings) & ~carried, foot] = 1

    # A sitter may also lean on a backrest or a table, which the motion does not show.
    seated, reclined = labels[:, SEAT] > 0.5, parts.rotations[:, JOINT["spine2"], 2, 2] > 0.1
    labels[seated & reclined & (labels[:, BACK] < 0.5), BACK] = np.nan

    unborne = np.logical_not((labels[:, WHOLE_PARTS] > 0.5).any(1))
    falling, flight = find_falling_frames(parts.body, parts.points, parts.fps), np.zeros(len(motion))
    for start, stop in find_runs(unborne):
        if falling[start:stop].mean() > 0.5:
            flight[start:stop], labels[start:stop] = 1, 0
        else:
            flight[start:stop], labels[start:stop] = np.nan, np.nan
    label_heels_and_balls(labels, parts.heights)
    return LabelledMotion(motion, labels, flight)


def _find_grips(parts: _Parts, hand: int, settings: SupportLabelSettings) -> np.ndarray:
    """(T,) where the hand is anchored, or still above a body whose feet move freely."""
    speeds = gaussian_filter1d(parts.speeds[:, hand], 1.5)
    still = parts.keep_lasting(speeds < parts.limit_speed(settings.hand_speeds), settings.shortest_grip)
    place = parts.points[:, parts.members[hand]].mean(1)
    body_points = [
        index for index in range(len(parts.body.point_radii)) if "arm" not in parts.body.capsules[index // 2].limb
    ]
    free = np.linalg.norm(parts.points[:, body_points] - place[:, None], axis=-1).min(1) > settings.own_body_distance
    gripping = parts.find_anchored(hand, still, settings.anchor_travel)
    dangling = (parts.heights[:, FEET].min(1) > settings.floor_height) & (
        place[:, 2] > parts.joints[:, JOINT["neck"], 2]
    )
    dangling &= parts.speeds[:, FEET].min(1) > speeds + 0.1
    for start, stop in find_runs(still):
        gripping[start:stop] |= dangling[start:stop].mean() > 0.5
        low = (place[start:stop, 2] < parts.centre[start:stop, 2] + 0.1).mean() > 0.5
        passing = low and stop - start < settings.shortest_low_grip * parts.fps
        gripping[start:stop] &= free[start:stop].mean() > 0.3 and not passing
    return gripping


def _find_swings(parts: _Parts, hand: int, unsupported: np.ndarray, settings: SupportLabelSettings) -> np.ndarray:
    """(T,) where a body with no other support swings from the hand, which then rolls about its bar."""
    limit = settings.hand_speeds[0] + 0.6 * gaussian_filter1d(np.linalg.norm(parts.velocity, axis=1), 8)
    slow = gaussian_filter1d(parts.speeds[:, hand], 2) < limit
    return parts.keep_lasting(slow, settings.shortest_swing) & parts.keep_lasting(unsupported, 0.15)


def _label_seat(
    parts: _Parts, feet: np.ndarray, labels: np.ndarray, sits: bool, settings: SupportLabelSettings
) -> np.ndarray:
    """(T,) 1 where the seat is still and the still `feet` (T, 2) cannot carry the body. NaN if hands might."""
    hips, knees = (parts.joints[:, [JOINT[f"{side}_{joint}"] for side in SIDES], 2] for joint in ("hip", "knee"))
    bent = (hips - knees).mean(1) < settings.sitting_thigh_drop
    upright = parts.rotations[:, 0, 2, 1] > 0
    still = gaussian_filter1d(parts.speeds[:, SEAT], 2) < settings.seat_speed
    seat = np.zeros(len(labels))
    for start, stop in find_runs(parts.keep_lasting(still & bent & upright, settings.shortest_sitting)):
        touching = (labels[start:stop] > 0.5) & (parts.heights[start:stop] < settings.floor_height)
        touching[:, FEET] = feet[start:stop]
        heights = np.ones(parts.points[start:stop].shape[:2])
        for part in WHOLE_PARTS:
            heights[np.ix_(touching[:, part], parts.members[part])] = 0
        unexplained = measure_unexplained_force(parts.body, parts.points[start:stop], parts.fps, heights)
        if (unexplained > settings.unexplained_weight).mean() > 0.4 or (sits and stop - start > parts.fps):
            raised = parts.heights[start:stop, HANDS] > parts.centre[start:stop, 2:] + 0.15
            hanging = ((labels[start:stop, HANDS] > 0.5) & raised).any(1).mean() > 0.5
            seat[start:stop] = np.nan if hanging else 1
    return seat


def _find_glides(parts: _Parts, foot: int, settings: SupportLabelSettings) -> np.ndarray:
    """(T,) where the foot travels with the body, under it and at a steady height, as on a skateboard."""
    velocity = parts.differentiate(parts.points[:, parts.members[foot]].mean(1))
    speed, own_speed = (np.linalg.norm(each[:, :2], axis=1) for each in (velocity, velocity - parts.velocity))
    level = (np.abs(velocity[:, 2]) < 0.15) & (parts.heights[:, foot] < parts.heights.min(1) + 0.15)
    return parts.keep_lasting(level & (speed > settings.gliding_speed) & (own_speed < 0.4 * speed), 0.5)
