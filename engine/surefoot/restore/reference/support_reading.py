"""What carries the body in each frame: read off a sound clip, inferred for a capture, or told by the animator."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from ...core.options import Options
from ...core.runs import find_runs
from ...core.scene.terrain import Terrain
from ..contacts.network import ContactProbabilities
from ..contacts.observed import observe_contacts
from ..contacts.parts import HANDS, SEAT
from ..contacts.supports.footholds import Footholds
from ..contacts.supports.given import match_footholds
from ..contacts.supports.inferred import infer_footholds
from ..contacts.supports.seats import SEAT_HEIGHTS, find_seats, measure_seat_height
from ..contacts.supports.stances import PartPaths, Stance, stances_to_mask
from ..contacts.supports.unseen import find_carried_frames, find_glides, find_holds, find_hops
from .override_masks import OverrideMasks

RESTING_REACH = 0.25
"""Metres by which a capture may hover over the prop that it rests on, or sink into it."""


class SupportReading(NamedTuple):
    """
    carried: (T,) frames in which something unseen carries the whole body.
    holds: (T, 2) hands that hold on in those frames.
    gliding: (T,) frames whose travel the steps do not explain.
    doubtful: (T,) frames that may or may not be on a ledge or a slope.
    shift: (T, 3) what brings the path onto the given props.
    """

    probabilities: ContactProbabilities
    footholds: Footholds
    carried: np.ndarray
    holds: np.ndarray
    gliding: np.ndarray
    doubtful: np.ndarray
    shift: np.ndarray


def read_supports(
    paths: PartPaths,
    predicted: ContactProbabilities,
    terrain: Terrain | None,
    is_sound: bool,
    options: Options,
    masks: OverrideMasks,
    asked: np.ndarray | None,
) -> SupportReading:
    """`asked` (T, parts) are the contact states that the animator gave, if any."""
    count, may_infer = len(paths.heights), options.infer_supports and not terrain
    carried = find_carried_frames(paths, predicted)
    seats = _choose_seats(paths, predicted.without_contacts(carried), asked) if may_infer else []
    probabilities, footholds, shift = predicted, Footholds([], []), np.zeros((count, 3))
    if observed := is_sound and not terrain and not masks.on_floor.any():
        probabilities, footholds, carried = observe_contacts(paths, seats, may_infer)
    carried = carried & ~_find_supported_frames(paths, terrain, masks, asked)

    plan = footholds.plan(paths.motion, probabilities.without_contacts(carried))
    gliding = find_glides(paths, plan, is_sound) & ~masks.on_floor & ~carried & (not options.slide)
    # The network takes any two moving feet for a flight.
    probabilities = probabilities._replace(flight=probabilities.flight * (~gliding | find_hops(paths)))

    doubtful: list[Stance] = []
    if terrain:
        footholds, shift = match_footholds(paths, probabilities.without_contacts(carried), terrain)
        carried &= ~stances_to_mask([each for each in footholds.stances if each.part not in HANDS], count)
    elif may_infer and not observed:
        footholds, doubtful = infer_footholds(paths, probabilities.without_contacts(carried), seats, carried | gliding)
    found = SupportReading(
        probabilities, footholds, carried, np.zeros((count, 2), bool), gliding, stances_to_mask(doubtful, count), shift
    )
    return _apply_overrides(paths, found, masks, asked)


def _find_supported_frames(
    paths: PartPaths, terrain: Terrain | None, masks: OverrideMasks, asked: np.ndarray | None
) -> np.ndarray:
    """(T,) frames in which the animator or a prop gives the body its support, so that nothing unseen carries it."""
    supported = masks.on_floor
    if asked is not None:  # a part that was put down, other than a hand, stands on the ground
        supported = supported | np.delete(asked, HANDS, axis=1).any(1)
    return supported | _rests_on_props(paths, terrain) if terrain else supported


def _apply_overrides(
    paths: PartPaths, found: SupportReading, masks: OverrideMasks, asked: np.ndarray | None
) -> SupportReading:
    """The final reading. Its holds are found here, since they depend on which frames end up carried."""
    footholds = _override_levels(paths, found.footholds, masks)
    carried = found.carried | (masks.keep_height & ~stances_to_mask(footholds.stances, len(found.carried)))
    return found._replace(
        probabilities=found.probabilities.without_contacts(carried),
        footholds=footholds,
        carried=carried,
        holds=find_holds(paths, carried) if asked is None else (asked[:, HANDS] > 0) & carried[:, None],
        doubtful=found.doubtful & ~masks.on_floor & ~masks.keep_height,
    )


def _rests_on_props(paths: PartPaths, terrain: Terrain) -> np.ndarray:
    """(T,) where a prop's top is about as high as the body's lowest point, and under it."""
    frames, heights = np.arange(len(paths.points)), paths.body.heights(paths.points)
    lowest = heights.argmin(1)
    tops = list(map(terrain.find_height_below, paths.points[frames, lowest] + np.array([0, 0, RESTING_REACH])))
    return median_filter(heights[frames, lowest] - tops, round(paths.fps / 2) | 1, mode="nearest") < RESTING_REACH


def _choose_seats(paths: PartPaths, probabilities: ContactProbabilities, asked: np.ndarray | None) -> list[Stance]:
    if asked is None:
        return find_seats(paths, probabilities)
    spans = [Stance(SEAT, *span) for span in find_runs(asked[:, SEAT] > 0)]
    return [span for span in spans if measure_seat_height(paths, span) > SEAT_HEIGHTS[0]]


def _override_levels(paths: PartPaths, footholds: Footholds, masks: OverrideMasks) -> Footholds:
    """A stance that is mostly in an overridden span is on the floor, or at the height that the input gives it."""
    stances, levels = [], []
    for stance, level in zip(*footholds, strict=True):
        if masks.on_floor[stance.frames].mean() > 0.5:
            if stance.part == SEAT:
                continue
            level = 0.0
        elif masks.keep_height[stance.frames].mean() > 0.5:
            level = max(float(np.median(paths.heights[stance.frames, stance.part])), 0.0)
        stances.append(stance)
        levels.append(level)
    return Footholds(stances, levels)
