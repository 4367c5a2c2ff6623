"""The contacts of a sound clip, read from its own heights and speeds. It needs no network."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, binary_propagation, gaussian_filter1d
from scipy.special import expit

from ...core.runs import find_runs
from ...core.scene.body import GRAVITY
from .network import ContactProbabilities
from .parts import BALLS, FEET, HEELS, OTHER_PARTS, SEAT, WHOLE_PARTS, list_part_points
from .plan import ContactPlan
from .supports.footholds import Footholds
from .supports.stances import PartPaths, Stance, stances_to_mask
from .supports.unseen import find_standing_frames


@dataclass(frozen=True)
class ObservationSettings:
    """Lengths are an average adult's."""

    still_speed: float = 0.25  # m/s under which a foot stands
    shortest_stance: float = 0.1  # s
    lowest_step: float = 0.08  # m; a stance that is nearer than this to a known level is on it
    drift_stances: int = 6  # over which the floor may drift by no more than that
    highest_offset: float = 0.25  # m; a clip that never stands and stays higher than this lies or sits on something
    contact_height: tuple[float, float] = (0.008, 0.035)  # m; the range of the height under which a part may be down
    contact_speed: float = 0.25  # m/s under which a foot is down, in a body that stays in place
    contact_speed_share: float = 0.3  # and more, as a share of the body's speed
    rolling_speed: float = 0.8  # m/s, for the other parts
    drag_speed: float = 0.08  # m/s from which a part of a body on the floor is dragged on purpose
    hovering: float = 0.06  # m; a body that is lower than this, and does not fall, is meant to be on the ground
    hovering_off_feet: float = 0.085  # m, the same for hands and trunk, whose bulk differs from body to body
    resting_seconds: float = 0.3  # of such hovering, even if a jump follows
    falling: float = 0.4  # of gravity


OBSERVATION_SETTINGS = ObservationSettings()


class ObservedContacts(NamedTuple):
    """In `carried` (T,) frames nothing is down, and nothing falls."""

    probabilities: ContactProbabilities
    footholds: Footholds
    carried: np.ndarray


def observe_contacts(
    paths: PartPaths, seats: list[Stance], may_step: bool = True, settings: ObservationSettings = OBSERVATION_SETTINGS
) -> ObservedContacts:
    count, members = len(paths.heights), list_part_points(paths.body)
    steps = np.linalg.norm(np.diff(paths.points, axis=0), axis=-1)[:, members].min(2) * paths.fps
    speeds = np.minimum(np.vstack([steps[:1], steps]), np.vstack([steps, steps[-1:]]))
    centre_height = gaussian_filter1d(paths.centre[:, 2], 0.6, mode="nearest")
    fall = -np.pad(np.diff(centre_height, 2)[1:-1], 2, mode="edge") * paths.fps**2 / GRAVITY
    standing = find_standing_frames(paths, ContactProbabilities(np.zeros_like(speeds), fall > 1.5 * settings.falling))
    stances = _find_stances(paths, speeds, standing, settings)
    levels, offset = _find_levels(paths, stances, standing, may_step, settings)
    seat_levels = [float(np.median((paths.heights[:, SEAT] - offset)[seat.frames])) for seat in seats]
    # A part that is under the level of the stances around it shows where the floor is, even while it moves.
    under = Footholds(stances, levels).table(count) - settings.lowest_step
    on_floor = paths.heights - offset[:, None] < np.maximum(under, settings.lowest_step / 2)
    touches = [
        Stance(part, *span, False) for part in WHOLE_PARTS for span in find_runs(on_floor[:, part] & any(levels))
    ]
    footholds = Footholds(touches + stances + seats, [0.0] * len(touches) + levels + seat_levels)

    # Away from the stances, the floor is the only ground that is known.
    ground = footholds.table(count) * stances_to_mask(footholds.stances, count)[:, None]
    heights = paths.heights - offset[:, None] - ground
    lowest = heights.min(1)
    errors = np.abs(lowest[stances_to_mask(stances, count)])
    precision = np.clip(3 * np.quantile(errors, 0.75) if len(errors) else np.inf, *settings.contact_height)

    flight, carried = np.zeros(count, bool), np.zeros(count, bool)
    hovering = np.where(np.isin(heights.argmin(1), OTHER_PARTS), settings.hovering_off_feet, settings.hovering)
    is_low = (lowest < hovering) & (fall < settings.falling)
    rests = binary_opening(is_low & (lowest > precision), np.ones(round(settings.resting_seconds * paths.fps)))
    for start, stop in find_runs((lowest > precision) & ~rests):
        falls = fall[start:stop].mean() > settings.falling
        flight[start:stop] = falls or (lowest > hovering)[start:stop].any()
        carried[start:stop] = flight[start:stop] & (not falls)

    above = np.maximum(heights - np.maximum(lowest, 0)[:, None], 0)
    allowed = settings.contact_speed + settings.contact_speed_share * np.linalg.norm(
        paths.rate(paths.centre, 0.2), axis=1
    )
    speeds[:, OTHER_PARTS] *= (allowed / settings.rolling_speed)[:, None]
    contact = expit(8 * (1.25 - np.hypot(above / precision, speeds / allowed[:, None]))) * ~flight[:, None]
    for ends in (HEELS, BALLS):
        contact[:, ends] = contact[:, FEET] * (above[:, ends] - above[:, FEET] < precision / 2)
    return ObservedContacts(ContactProbabilities(contact, flight * 1.0), footholds, carried)


def release_dragged_parts(
    paths: PartPaths, plan: ContactPlan, settings: ObservationSettings = OBSERVATION_SETTINGS
) -> ContactPlan:
    """A body that crawls, rolls or falls drags its parts. Those slide, and only the still ones are held."""
    on_floor = binary_dilation(plan.down[:, OTHER_PARTS].any(1), iterations=round(paths.fps / 6))
    dragged = on_floor[:, None] & (np.linalg.norm(paths.rate(paths.places, 0.07), axis=2) > settings.drag_speed)
    return replace(plan, sliding=plan.down & (dragged | ~plan.planted))


def _find_stances(
    paths: PartPaths, speeds: np.ndarray, standing: np.ndarray, settings: ObservationSettings
) -> list[Stance]:
    """The spans in which a foot is still, and is at some time the only still one or the lower one."""
    still = (speeds[:, FEET] < settings.still_speed) & (
        np.abs(paths.rate(paths.heights[:, FEET], 0.04)) < settings.still_speed / 2
    )
    is_lower = paths.heights[:, FEET] < paths.heights[:, FEET[::-1]] + settings.lowest_step
    other_moves = speeds[:, FEET[::-1]] > 2 * settings.still_speed
    # A foot that pauses in the air above a pivoting or sliding one bears nothing, so the other must come up to it.
    stances = []
    for foot in FEET:
        for start, stop in find_runs(still[:, foot] & binary_propagation(standing, mask=standing | still[:, foot])):
            frames, other = slice(start, stop), paths.heights[start:stop, 1 - foot]
            lifts = other_moves[frames, foot].any() and np.ptp(other) > settings.lowest_step
            if stop - start >= settings.shortest_stance * paths.fps and (is_lower[frames, foot].any() or lifts):
                stances.append(Stance(foot, start, stop))
    return sorted(stances, key=lambda stance: stance.start)


def _find_levels(
    paths: PartPaths, stances: list[Stance], standing: np.ndarray, may_step: bool, settings: ObservationSettings
) -> tuple[list[float], np.ndarray]:
    """Each stance's level above the lowest one, and the height (T,) of that one, which may drift a little."""
    frames, lowest = np.arange(len(standing)), paths.heights.min(1)
    if not stances:
        offset = np.median(lowest[standing]) if standing.any() else np.quantile(lowest, 0.1)
        return [], np.full(len(frames), offset if standing.any() or offset < settings.highest_offset else 0.0)
    levels: list[float] = []
    offsets = [float(np.median(paths.heights[stances[0].frames, stances[0].part]))]
    for stance in stances:
        height = float(np.median(paths.heights[stance.frames, stance.part]))
        known = min([0.0, *levels[-50:]], key=lambda level: abs(height - offsets[-1] - level))
        base = offsets[max(len(offsets) - settings.drift_stances, 0)]  # so that small rises add up, as on a slope
        is_new = may_step and abs(height - base - known) > settings.lowest_step
        levels.append(height - base if is_new else known)
        offsets.append(height - levels[-1])
    middles = np.maximum.accumulate([(stance.start + stance.stop) / 2 for stance in stances])
    offset = np.interp(frames, middles, offsets[1:])
    # The floor is the lowest level, unless the body lies lower than it ever stands.
    lying = float(np.quantile(lowest - offset, 0.15))
    floor = lying if may_step and lying < min(levels) - settings.highest_offset else min(levels)
    if np.ptp(levels) and offset.min() + floor > settings.lowest_step:  # a climb that begins above the floor
        floor = -float(np.median(offset))
    return [level - floor for level in levels], offset + floor
