"""The reference stage: level the clip, find its supports and contacts, smooth it, and bring it to its ground."""

from dataclasses import dataclass

import numpy as np

from ...core.motion.motion import Motion
from ...core.options import Options
from ...core.progress import Progress, bind_stage
from ...core.runs import find_runs
from ...core.scene.terrain import Terrain
from ..blending import copy_joints
from ..canonical import CanonicalClip
from ..contacts.network import ContactProbabilities, predict_contacts
from ..contacts.parts import SEAT
from ..contacts.plan import ContactPlan
from ..contacts.spans import apply_states, contacts_to_states, find_sliding_states, plan_to_states
from ..contacts.supports.footholds import Footholds, enforce_one_level
from ..contacts.supports.given import match_footholds
from ..contacts.supports.inferred import infer_footholds
from ..contacts.supports.revisits import align_revisited_treads
from ..contacts.supports.seats import SEAT_HEIGHTS, find_seats, measure_seat_height
from ..contacts.supports.stances import PartPaths, Stance
from ..contacts.supports.surfaces import assign_surfaces, find_uneven_frames
from .flight_check import check_flights
from .grounding import ground_motion
from .levelling import level_motion
from .smoothing import smooth_motion
from .stride import match_stride


@dataclass(frozen=True)
class Reference:
    """What the optimiser starts from and stays near, in the canonical space of `clip`.

    motion: level, smooth and on its ground, but not yet physical.
    terrain: the props that were given.
    pins: as `Constraints.pins`.
    """

    clip: CanonicalClip
    motion: Motion
    plan: ContactPlan
    tilt_deg: float
    terrain: Terrain | None
    pins: np.ndarray | None = None


def estimate_reference(clip: CanonicalClip, options: Options, props: Terrain | None, progress: Progress) -> Reference:
    terrain = props and clip.find_placement(clip.motion).terrain_to_canonical(props)
    uneven = find_uneven_frames(clip.motion, terrain) if terrain else False
    level, tilt_deg = level_motion(clip.motion, bind_stage(progress, "Finding the floor", 0.0, 0.5), uneven)
    finding = bind_stage(progress, "Finding contacts", 0.5, 1.0)
    finding(0.0)
    smooth, probabilities = copy_joints(smooth_motion(level), level, options.locked), predict_contacts(level)
    finding(0.1)
    asked = None
    if options.contacts is not None:
        asked = clip.per_canonical_frame(contacts_to_states(options.contacts, len(clip.original)))

    footholds = Footholds([], [])
    if terrain:
        lift = (clip.original.root[0, 2] - clip.floor_height) / clip.original.skeleton.size
        footholds, shift = match_footholds(PartPaths(smooth), probabilities, terrain, lift)
        smooth = smooth.shifted(shift)
    elif options.infer_supports:
        paths = PartPaths(smooth)
        footholds = infer_footholds(paths, probabilities, _choose_seats(paths, probabilities, asked))

    finding(0.2)
    plan = footholds.plan(level, probabilities)
    if asked is None or options.frames:
        plan = check_flights(smooth, enforce_one_level(plan), bind_stage(progress, "Finding contacts", 0.6, 1.0))
    states = find_sliding_states(smooth, plan) if options.slide else None
    if asked is not None:
        first, last = options.frames or (0, len(clip.original))
        decided = np.abs(clip.times - (first + last) / 2) <= (last - first + 1) / 2
        states = np.where(decided[:, None], asked, plan_to_states(plan) if states is None else states)
    plan = enforce_one_level(plan if states is None else apply_states(smooth, plan, states))

    finding(1.0)
    if terrain:
        plan = assign_surfaces(ground_motion(smooth, plan), plan, terrain)
    if not clip.placement:  # a path that was lined up with props or people keeps its length
        smooth = match_stride(smooth, plan)
    if not terrain and plan.ground is not None:
        smooth = smooth.shifted(align_revisited_treads(PartPaths(smooth), footholds))
    return Reference(clip, ground_motion(smooth, plan), plan, tilt_deg, terrain)


def _choose_seats(paths: PartPaths, probabilities: ContactProbabilities, asked: np.ndarray | None) -> list[Stance]:
    if asked is None:
        return find_seats(paths, probabilities)
    spans = [Stance(SEAT, *span) for span in find_runs(asked[:, SEAT] > 0)]
    return [span for span in spans if measure_seat_height(paths, span) > SEAT_HEIGHTS[0]]
