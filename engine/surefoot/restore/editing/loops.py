"""Cycles. One that stays in place is solved as if on a treadmill. A loop is solved with repeats before and after it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.errors import SurefootError
from ...core.formats.inference.travel import infer_travel
from ...core.motion.motion import Motion
from ...core.motion.rotations import matrix_to_rotvec, transpose
from ...core.motion.skeleton import JOINT_NAMES
from ...core.options import Options
from ..blending import blend_difference
from ..contacts.spans import contacts_to_states, states_to_contacts
from .settings import EDITING_SETTINGS, EditingSettings


@dataclass(frozen=True)
class Cycle:
    """
    treadmill: (3,) metres a frame that the steps of a clip in place would travel. Zero for any other clip.
    padding: frames of a loop that are repeated at each end. Zero unless it loops.
    in_place: whether the result's travel is taken out.
    closed: the input ends in its first pose, so the result must too.
    """

    treadmill: np.ndarray
    padding: int
    in_place: bool
    closed: bool


def detect_cycle(motion: Motion, options: Options, settings: EditingSettings = EDITING_SETTINGS) -> Cycle:
    if options.loop:
        _check_seam(motion, settings)
    treadmill, size = np.zeros(3), motion.skeleton.size
    stays = np.ptp(motion.root[:, :2], axis=0).max() < settings.in_place_radius * size and not options.slide
    if stays and (walked := infer_travel(replace(motion, footage=None))):
        treadmill = (walked.root - motion.root)[-1] * [1, 1, 0] / (len(motion) - 1)
        treadmill *= np.linalg.norm(treadmill) * motion.fps > settings.slowest_treadmill * size**0.5
    padding = round(settings.loop_padding * motion.fps) * options.loop
    ends = motion[:: len(motion) - 1]
    seam = np.diff(ends.in_world()[0] - ends.root[:, None] * [1, 1, 0], axis=0)
    closed = np.linalg.norm(seam, axis=-1).max() < settings.closed_seam * size and not (options.frames or options.pins)
    return Cycle(treadmill, padding, options.in_place or bool(treadmill.any()), options.loop or bool(closed))


def add_treadmill_travel(motion: Motion, cycle: Cycle) -> Motion:
    return replace(motion, root=motion.root + np.outer(np.arange(len(motion)), cycle.treadmill))


def unroll_cycle(motion: Motion, options: Options, cycle: Cycle) -> tuple[Motion, Options]:
    """The travelling, padded motion that is solved, and its contacts. The clip begins at frame `cycle.padding`."""
    motion = add_treadmill_travel(Motion(motion.rotations, motion.root, motion.fps, motion.skeleton), cycle)
    if not cycle.padding:
        return motion, options
    motion = close_loop(motion, motion)
    laps, frames = np.divmod(np.arange(-cycle.padding, len(motion) + cycle.padding), len(motion) - 1)
    if options.contacts is not None:
        states = contacts_to_states(options.contacts, len(motion))[frames]
        options = replace(options, contacts=tuple(states_to_contacts(states)))
    last = len(motion) - 1
    overrides = (
        replace(
            each,
            first=(each.first + cycle.padding) * (each.first > 0),
            last=each.last + cycle.padding * (1 + (each.last == last)),
        )
        for each in options.overrides
    )
    options = replace(options, overrides=tuple(overrides))
    root = motion.root[frames] + np.outer(laps, motion.root[-1] - motion.root[0])
    return replace(motion, rotations=motion.rotations[frames], root=root), options


def close_loop(motion: Motion, source: Motion, settings: EditingSettings = EDITING_SETTINGS) -> Motion:
    """Bring the last frame's pose and height to the first's, by spreading the difference over all frames.

    If `source` ends where it began, or the two travel nearly as far, the travel becomes that of `source`.
    """
    travel, wanted = ((each.root[-1] - each.root[0]) * [1, 1, 0] for each in (motion, source))
    if min(np.linalg.norm(wanted), np.linalg.norm(travel - wanted)) < settings.closed_travel * motion.skeleton.size:
        travel = wanted
    first = replace(motion[:1], root=motion.root[:1] + travel)
    return blend_difference(motion, motion[-1:], first, np.linspace(0, 1, len(motion)))


def measure_travel(
    solved: Motion, cycle: Cycle, whole: bool, settings: EditingSettings = EDITING_SETTINGS
) -> np.ndarray:
    """(T, 3) what to subtract from the path to put the clip in place.

    Unless the `whole` clip was solved, that is just the treadmill's travel, so that the other frames do not move.
    """
    frames, path = np.arange(len(solved)), (solved.root - solved.root[0]) * [1, 1, 0]
    if not (cycle.in_place and whole):
        return np.outer(frames, cycle.treadmill)
    straight = np.outer(frames / frames[-1], path[-1])
    keeps_pace = np.ptp(path - straight, axis=0).max() < settings.steady_sway * solved.skeleton.size
    if cycle.padding or (cycle.treadmill.any() and keeps_pace):
        return straight
    reach = round(4 * settings.travel_smoothing * solved.fps)
    bends = np.pad(path - straight, ((reach, reach), (0, 0)), mode="reflect", reflect_type="odd")
    return straight + gaussian_filter1d(bends, settings.travel_smoothing * solved.fps / 3, axis=0)[reach:-reach]


def _check_seam(motion: Motion, settings: EditingSettings) -> None:
    seam = np.degrees(np.linalg.norm(matrix_to_rotvec(transpose(motion.rotations[0]) @ motion.rotations[-1]), axis=1))
    if seam.max() > settings.widest_seam:
        raise SurefootError(
            f"The clip cannot loop: its {JOINT_NAMES[seam.argmax()]} ends {seam.max():.0f} degrees from how it begins. "
            "Cut it so that the last frame repeats the first."
        )
