"""Levels a clip whose floor is tilted. In a long capture the tilt may change slowly."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly
from ...core.motion.rotations import rotate
from ...core.nn import load_weights
from ..contacts.network import ContactProbabilities, predict_contacts
from ..contacts.parts import FEET
from ..contacts.plan import ContactPlan, plan_contacts
from ..contacts.supports.seats import find_seats
from ..contacts.supports.stances import PartPaths, stances_to_mask
from ..contacts.supports.unseen import find_carried_frames, find_hanging_frames
from ..repair.denoiser import estimate_errors
from .floor_slope import estimate_slope, gather_slope_evidence, slope_to_rotation

Prior = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class LevellingSettings:
    """A prior is a mixture: the weight of each Gaussian, and its standard deviation as a slope."""

    capture_prior: Prior = ((0.47, 0.009), (0.47, 0.06), (0.06, 0.21))  # level; a little off; in camera space
    sound_prior: Prior = ((0.999, 1e-4), (0.001, 0.2))
    window_prior: Prior = ((0.7, 0.003), (0.3, 0.06))  # of one window's tilt against the whole clip's
    window_seconds: float = 8.0
    large_tilt: float = 0.07  # a slope after whose correction the contacts are found again
    converged: float = 0.015  # the change in it at which that stops
    camera_tilt: float = 0.175  # a slope from which a clip is taken to be in its camera's space
    steepest_floor: float = 0.35  # of such a clip
    steepest_static: float = 0.45  # that a body in one place can prove
    both_feet_share: float = 0.15  # of the frames; with fewer on both feet, a runner's lean passes for a camera's tilt
    seat_margin: float = 0.07  # m by which a tilt may move the centre of mass forward, and so hide a seat
    static_reach: float = 0.25  # m; feet that stay within this never leave their place
    learned_share: float = 0.6  # of the slope that the denoiser still sees in a noisy capture
    most_learned_slope: float = 0.08  # a larger one is likelier a lean on something
    attempts: int = 4


LEVELLING_SETTINGS = LevellingSettings()


class FloorTilt(NamedTuple):
    """The floor's slope (T, 2), and whether a lean or a lifted foot could explain it as well.

    `unlevelled` are the network's contacts for the motion as it came, which hold if it needs no levelling.
    """

    slopes: np.ndarray
    is_doubtful: bool
    unlevelled: ContactProbabilities


def level_motion(motion: Motion, slopes: np.ndarray) -> Motion:
    """Turn each frame's pose, and its step along the path, so that a floor of these `slopes` (T, 2) is level."""
    turns, rotations = slope_to_rotation(slopes), motion.rotations.copy()
    rotations[:, 0] = turns @ rotations[:, 0]
    steps = rotate(turns, np.diff(motion.root, axis=0, prepend=motion.root[:1]))
    return replace(motion, rotations=rotations, root=motion.root[0] + steps.cumsum(0))


def estimate_tilt(
    motion: Motion,
    report: Callable[[float], None],
    is_sound: bool = False,
    uneven: np.ndarray | bool = False,
    on_floor: np.ndarray | bool = False,
    braced: np.ndarray | bool = False,
    noisiness: float = 0.0,
    settings: LevellingSettings = LEVELLING_SETTINGS,
) -> FloorTilt:
    """In `uneven` (T,) frames the feet are over ground of different heights. `on_floor` ones hang on nothing.

    In `braced` ones the body may lean on a given prop, so its balance says nothing. `noisiness` is the denoiser's.
    """
    slopes, uneven = np.zeros((len(motion), 2)), np.broadcast_to(uneven, len(motion))
    prior, may_hang = settings.sound_prior if is_sound else settings.capture_prior, ~np.asarray(on_floor)
    paths, unlevelled = PartPaths(motion), predict_contacts(motion)
    is_static = bool(np.linalg.norm(np.ptp(paths.places[:, FEET], axis=0), axis=1).max() < settings.static_reach)
    for attempt in range(settings.attempts):
        report(attempt / settings.attempts)
        paths = PartPaths(level_motion(motion, slopes)) if attempt else paths
        level, predicted = paths.motion, predict_contacts(paths.motion) if attempt else unlevelled
        braced = braced | (_find_pulls(paths, predicted) & may_hang)
        probabilities = predicted.without_contacts(find_carried_frames(paths, predicted) & may_hang)
        seated = stances_to_mask(find_seats(paths, probabilities, settings.seat_margin), len(motion)) | braced
        report((attempt + 0.5) / settings.attempts)
        plan, slope = plan_contacts(level, probabilities), None
        if not (attempt or is_sound):
            slope = _estimate_camera_tilt(level, probabilities, seated, uneven, is_static, settings)
        if slope is None:
            slope = estimate_slope(gather_slope_evidence(level, plan, seated, uneven), prior, is_static, slopes[0])
        change, slopes[:] = np.hypot(*(slope - slopes[0])), slope
        if np.hypot(*slope) < settings.large_tilt or change < settings.converged:
            break
    if not _is_believable(np.hypot(*slopes[0]), motion, is_sound, settings):
        slopes[:] = 0
    if not (is_sound or is_static):
        slopes += _estimate_slow_change(level_motion(motion, slopes), plan, seated, uneven, settings)
    if noisiness and not (is_sound or seated.any() or uneven.any()):
        slopes += noisiness * _estimate_remaining_slope(level_motion(motion, slopes), settings)
    return FloorTilt(slopes, is_static, unlevelled)


def _estimate_remaining_slope(level: Motion, settings: LevellingSettings) -> np.ndarray:
    """(2,) as the denoiser sees it. Noise blurs the contacts, and the network also reads posture and flight."""
    about_x, about_y = estimate_errors(load_weights("polish"), level).tilt
    trust = np.exp(-((np.hypot(about_x, about_y) / settings.most_learned_slope) ** 4))
    return settings.learned_share * trust * np.array([-about_y, about_x])


def _find_pulls(paths: PartPaths, probabilities: ContactProbabilities) -> np.ndarray:
    """(T,) a hang, and the frames around it in which the hands still pull, so the feet need not be under the body."""
    return binary_dilation(find_hanging_frames(paths, probabilities), iterations=round(paths.fps))


def _estimate_camera_tilt(
    motion: Motion,
    probabilities: ContactProbabilities,
    seated: np.ndarray,
    uneven: np.ndarray,
    is_static: bool,
    settings: LevellingSettings,
) -> np.ndarray | None:
    """The slope (2,) if it is as steep as a camera's. There the usual plan takes the uphill foot for a lifted one."""
    plan = plan_contacts(motion, probabilities, steepest=settings.steepest_floor)
    if plan.down[:, FEET].all(1).mean() <= settings.both_feet_share:
        return None
    slope = estimate_slope(gather_slope_evidence(motion, plan, seated, uneven), settings.capture_prior, is_static)
    return slope if np.hypot(*slope) > settings.camera_tilt else None


def _is_believable(slope: float, motion: Motion, is_sound: bool, settings: LevellingSettings) -> bool:
    if is_sound and slope < settings.camera_tilt:  # its own tilt is either none or a camera's
        return False
    stays = np.ptp(motion.root[:, :2], axis=0).max() < 2 * settings.static_reach
    return not (stays and slope > settings.steepest_static)  # likelier to sit, lie or swim on something


def _estimate_slow_change(
    level: Motion, plan: ContactPlan, seated: np.ndarray, uneven: np.ndarray, settings: LevellingSettings
) -> np.ndarray:
    """(T, 2) the slope that is left in each window, interpolated between the windows' middles."""
    count = int(level.seconds / settings.window_seconds * 2)
    if count < 3:
        return np.zeros((len(level), 2))
    edges, slopes = np.linspace(0, len(level), count + 1).astype(int), []
    for start, stop in zip(edges, edges[2:], strict=False):
        window = slice(start, stop)
        evidence = gather_slope_evidence(level[window], plan[window], seated[window], uneven[window])
        slopes.append(estimate_slope(evidence, settings.window_prior, False))
    return sample_linearly(np.array(slopes), np.arange(len(level)) * count / len(level) - 1)
