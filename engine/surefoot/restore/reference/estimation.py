"""The reference stage: take the capture's own errors out, so that the optimiser starts from what was performed.

Those errors are a tilt, a drift in height and the path's scale. Each is estimated from what carries the body, within
what the clip's `Trust` allows. Where the floor cannot explain the motion, the input stands and the span is marked.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.motion.motion import Motion
from ...core.options import Options
from ...core.progress import Progress, bind_stage
from ...core.runs import find_runs
from ...core.scene.terrain import Terrain
from ..blending import blend_difference, copy_joints
from ..canonical import CanonicalClip
from ..contacts.network import predict_contacts
from ..contacts.observed import release_dragged_parts
from ..contacts.parts import HANDS
from ..contacts.plan import ContactPlan
from ..contacts.spans import FREE, SLIDING, apply_states, contacts_to_states, find_sliding_states, plan_to_states
from ..contacts.supports.braces import find_braces, is_braced
from ..contacts.supports.footholds import enforce_one_level
from ..contacts.supports.revisits import align_revisited_treads
from ..contacts.supports.stances import PartPaths
from ..contacts.supports.surfaces import assign_surfaces, find_uneven_frames
from ..contacts.supports.unseen import find_leans
from ..props import Prop
from ..repair.denoiser import measure_noisiness
from ..trajopt.goals import Goals
from .camera_sway import remove_camera_sway
from .flight_check import check_flights, lengthen_flights
from .grounding import ground_motion, plant_holds, steady_carried
from .levelling import FloorTilt, estimate_tilt, level_motion
from .override_masks import OverrideMasks, build_override_masks
from .physical_check import is_physical
from .recall import recall
from .smoothing import smooth_motion
from .stride import match_stride, remove_slips
from .support_reading import SupportReading, read_supports
from .trust import Trust

LONGEST_MENDED_SLIDE = 0.06
"""Metres. On a path that must be kept, the legs can absorb a contact that moves this far."""


@dataclass(frozen=True)
class Assumptions:
    """What the reference takes for granted, and the animator may want to check. Each array is (T,).

    carried, hanging, gliding, leaning: frames that something unseen was taken to carry or help.
    ledge: frames that may or may not be on one.
    tilt_deg: by how much each frame was levelled.
    tilt_is_doubtful: a lean or a lifted foot could explain that tilt as well.
    """

    carried: np.ndarray
    hanging: np.ndarray
    gliding: np.ndarray
    leaning: np.ndarray
    ledge: np.ndarray
    tilt_deg: np.ndarray
    tilt_is_doubtful: bool

    def __getitem__(self, frames: slice) -> "Assumptions":
        return replace(self, **{name: each[frames] for name, each in vars(self).items() if np.ndim(each)})


@dataclass(frozen=True)
class Reference:
    """What the optimiser starts from and stays near, in the canonical space of `clip`.

    level: the clip with only its tilt taken out.
    motion: also smooth and on its ground, but not yet physical.
    terrain: the props that were given, but for the `moving_props`.
    pins, goals: as in `Constraints`.
    is_physical: `motion` is the input, in which there is nothing to mend.
    """

    clip: CanonicalClip
    level: Motion
    motion: Motion
    plan: ContactPlan
    trust: Trust
    assumptions: Assumptions
    masks: OverrideMasks
    terrain: Terrain | None
    pins: np.ndarray | None = None
    goals: Goals | None = None
    is_physical: bool = False
    moving_props: tuple[Prop, ...] = ()


def estimate_reference(
    clip: CanonicalClip,
    trust: Trust,
    options: Options,
    props: Terrain | None,
    progress: Progress,
    touching: np.ndarray | bool = False,
) -> Reference:
    terrain = props and clip.find_placement(clip.motion).terrain_to_canonical(props)
    masks, finding = build_override_masks(clip, options), bind_stage(progress, "Finding contacts", 0.5, 1.0)
    asked = None
    if options.contacts is not None:
        asked = clip.per_canonical_frame(contacts_to_states(options.contacts, len(clip.original)))

    is_redo, levelling = options.earlier is not None, bind_stage(progress, "Finding the floor", 0.0, 0.5)
    touching = clip.per_canonical_frame(touching) if isinstance(touching, np.ndarray) else touching
    level, tilt = _remove_tilt(clip, trust, terrain, touching, masks, levelling, is_redo)
    finding(0.0)
    smooth = blend_difference(level, level, smooth_motion(level), np.full(len(level), 1 - trust.soundness))
    smooth = copy_joints(smooth, level, options.locked)

    predicted = tilt.unlevelled
    if tilt.slopes.any():
        predicted = recall("contacts", lambda: predict_contacts(level), level, is_redo=is_redo)
    reading = read_supports(PartPaths(smooth), predicted, terrain, trust.is_sound, options, masks, asked)
    smooth = smooth.shifted(reading.shift)
    if not trust.is_sound:
        smooth = steady_carried(smooth, reading.carried & ~masks.keep_height, reading.holds)
    finding(0.2)
    plan = _hold_up(reading.footholds.plan(level, reading.probabilities), reading.carried)
    if (asked is None or options.frames) and not trust.is_sound:
        plan = lengthen_flights(level, enforce_one_level(plan))
        plan = check_flights(smooth, plan, bind_stage(progress, "Finding contacts", 0.6, 1.0))
    plan = enforce_one_level(_direct_contacts(clip, smooth, plan, reading, masks, asked, options))
    if trust.is_sound and asked is None:
        plan = release_dragged_parts(PartPaths(smooth), plan)
    finding(1.0)

    keeps_flights = trust.is_sound and not masks.on_floor.any()
    if terrain:
        plan = assign_surfaces(ground_motion(smooth, plan, keeps_flights), plan, terrain)
    smooth = remove_slips(smooth, plan, masks.on_floor)
    if not clip.placement:  # a path that was lined up with props or people keeps its length
        kept = reading.gliding | reading.carried | masks.keep_path | options.slide
        smooth = match_stride(smooth, plan, kept, trust.is_sound)
    if not (terrain or trust.is_sound) and plan.ground is not None:
        smooth = smooth.shifted(align_revisited_treads(PartPaths(smooth), reading.footholds))
    motion = ground_motion(smooth, plan, keeps_flights, np.any(reading.holds, axis=1))
    motion = _keep_heights(motion, level, masks.keep_height & plan.flight)

    plan, assumptions = _add_unseen_supports(motion, plan, reading, tilt, terrain, masks)
    is_directed = asked is not None or options.overrides or options.slide or options.is_directed
    if trust.is_sound and not is_directed and is_physical(clip.motion, plan, terrain):
        return Reference(clip, clip.motion, clip.motion, plan, trust, assumptions, masks, terrain, is_physical=True)
    return Reference(clip, level, motion, plan, trust, assumptions, masks, terrain)


def _remove_tilt(
    clip: CanonicalClip,
    trust: Trust,
    terrain: Terrain | None,
    touching: np.ndarray | bool,
    masks: OverrideMasks,
    report: Callable[[float], None],
    is_redo: bool,
) -> tuple[Motion, FloorTilt]:
    """The level motion, and the whole tilt that was taken out of it."""
    motion, noisiness = clip.motion, 0.0 if trust.is_sound else measure_noisiness(clip.original)
    steady, sway = (motion, 0.0) if trust.is_sound or masks.keep_tilt.any() else remove_camera_sway(motion)
    uneven = find_uneven_frames(steady, terrain) if terrain else False
    may_lean = is_braced(find_braces(PartPaths(steady), terrain, True)) if terrain else False
    inputs = trust.is_sound, uneven, masks.on_floor, may_lean | touching, noisiness
    tilt = recall("tilt", lambda: estimate_tilt(steady, report, *inputs), steady, *inputs, is_redo=is_redo)
    free = gaussian_filter1d(1.0 * ~masks.keep_tilt, motion.fps / 6, mode="nearest") * ~masks.keep_tilt
    slopes = tilt.slopes * free[:, None]
    return level_motion(steady, slopes), tilt._replace(slopes=slopes + sway)


def _add_unseen_supports(
    motion: Motion,
    plan: ContactPlan,
    reading: SupportReading,
    tilt: FloorTilt,
    terrain: Terrain | None,
    masks: OverrideMasks,
) -> tuple[ContactPlan, Assumptions]:
    """Add the leans, holds and braces of the grounded `motion` to its plan."""
    paths = PartPaths(motion)
    leaning = find_leans(paths, plan) & ~masks.on_floor & ~plan.held_up
    carried, holds, plan = plan.held_up, reading.holds, _hold_up(plan, leaning)
    if terrain:  # a support that is given needs no review
        braces = find_braces(paths, terrain, plan.held_up)
        braced = is_braced(braces)
        plan = replace(_hold_up(plan, braced), braces=braces)
        carried, leaning, holds = carried & ~braced, leaning & ~braced, holds & ~braced[:, None]
    assumptions = Assumptions(
        carried,
        (holds & (paths.heights[:, HANDS] > paths.centre[:, 2:])).any(1),
        reading.gliding,
        leaning,
        reading.doubtful,
        np.degrees(np.linalg.norm(tilt.slopes, axis=1)),
        tilt.is_doubtful,
    )
    return plant_holds(motion, plan, holds), assumptions


def _hold_up(plan: ContactPlan, frames: np.ndarray) -> ContactPlan:
    return replace(plan, held_up=plan.held_up | frames)


def _direct_contacts(
    clip: CanonicalClip,
    motion: Motion,
    plan: ContactPlan,
    reading: SupportReading,
    masks: OverrideMasks,
    asked: np.ndarray | None,
    options: Options,
) -> ContactPlan:
    """Let feet slide where they glide or the path is kept, and put the animator's own contacts in."""
    gliding = reading.gliding | options.slide
    if asked is None and not (gliding | masks.keep_path).any():
        return plan
    states = np.where((gliding & ~reading.carried)[:, None], find_sliding_states(motion, plan), plan_to_states(plan))
    places = PartPaths(motion).places
    for part in range(states.shape[1]):
        for frames in (slice(*span) for span in find_runs((states[:, part] != FREE) & masks.keep_path)):
            if np.ptp(places[frames, part], axis=0).max() > LONGEST_MENDED_SLIDE:
                states[frames, part] = SLIDING
    if asked is not None:
        first, last = options.frames or (0, len(clip.original))
        decided = np.abs(clip.times - (first + last) / 2) <= (last - first + 1) / 2
        states = np.where(decided[:, None], asked, states)
        states[:, HANDS] *= ~reading.holds  # they are planted once the height is known
    return _hold_up(apply_states(motion, plan, states), reading.carried)


def _keep_heights(motion: Motion, source: Motion, frames: np.ndarray) -> Motion:
    """Give the `frames` (T,) the pelvis height of `source`, easing in from their neighbours."""
    weights = gaussian_filter1d(1.0 * frames, motion.fps / 15, mode="nearest")
    return motion.shifted(weights[:, None] * (source.root - motion.root) * [0, 0, 1])
