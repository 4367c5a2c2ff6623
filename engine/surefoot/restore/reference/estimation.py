"""What a capture's whole length says about its floor, its supports and its contacts."""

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
    """`reference` is level, steady and on its ground, but not yet physical."""

    tilt_deg: float
    plan: ContactPlan
    reference: Motion


def estimate_reference(
    standard: CanonicalClip, options: Options, terrain: Terrain | None, progress: Progress
) -> Reference:
    """`terrain` holds the given props, in the standard clip's space."""
    uneven = find_uneven_frames(standard.motion, terrain) if terrain else False
    level, tilt_deg = level_motion(standard.motion, bind_stage(progress, "Finding the floor", 0.0, 0.5), uneven)
    finding = bind_stage(progress, "Finding contacts", 0.5, 1.0)
    finding(0.0)
    steady, probabilities = copy_joints(smooth_motion(level), level, options.locked), predict_contacts(level)
    finding(0.1)
    asked = None
    if options.contacts is not None:
        asked = standard.per_canonical_frame(contacts_to_states(options.contacts, len(standard.original)))

    footholds = Footholds([], [])
    if terrain:
        lift = (standard.original.root[0, 2] - standard.floor_height) / standard.original.skeleton.size
        footholds, shift = match_footholds(PartPaths(steady), probabilities, terrain, lift)
        steady = steady.shifted(shift)
    elif options.infer_supports:
        trace = PartPaths(steady)
        footholds = infer_footholds(trace, probabilities, _choose_seats(trace, probabilities, asked))

    finding(0.2)
    plan = footholds.plan(level, probabilities)
    if asked is None or options.frames:
        plan = check_flights(steady, enforce_one_level(plan), bind_stage(progress, "Finding contacts", 0.6, 1.0))
    states = find_sliding_states(steady, plan) if options.slide else None
    if asked is not None:
        first, last = options.frames or (0, len(standard.original))
        decided = np.abs(standard.times - (first + last) / 2) <= (last - first + 1) / 2
        states = np.where(decided[:, None], asked, plan_to_states(plan) if states is None else states)
    plan = enforce_one_level(plan if states is None else apply_states(steady, plan, states))

    finding(1.0)
    if terrain:
        plan = assign_surfaces(ground_motion(steady, plan), plan, terrain)
    if not standard.placement:  # a path that was lined up with props or people keeps its length
        steady = match_stride(steady, plan)
    if not terrain and plan.ground is not None:
        steady = steady.shifted(align_revisited_treads(PartPaths(steady), footholds))
    return Reference(tilt_deg, plan, ground_motion(steady, plan))


def _choose_seats(trace: PartPaths, probabilities: ContactProbabilities, asked: np.ndarray | None) -> list[Stance]:
    if asked is None:
        return find_seats(trace, probabilities)
    spans = [Stance(SEAT, *span) for span in find_runs(asked[:, SEAT] > 0)]
    return [span for span in spans if measure_seat_height(trace, span) > SEAT_HEIGHTS[0]]
