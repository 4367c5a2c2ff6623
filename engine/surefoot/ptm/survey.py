"""What a capture's whole length says about its floor, its supports and its contacts."""

from dataclasses import dataclass

import numpy as np

from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.progress import Progress, stage
from ..core.runs import runs
from ..core.terrain import Terrain
from .contacts.network import Chances, contact_chances
from .contacts.parts import SEAT
from .contacts.plan import ContactPlan
from .contacts.review import reviewed
from .contacts.spans import directed, gliding, plan_states, states_of
from .denoise import denoised
from .floor import grounded
from .joining import with_locked
from .standard import Standardised
from .stride import in_stride
from .supports.footholds import Footholds, one_level_each
from .supports.given import given_footholds
from .supports.inferred import inferred_footholds
from .supports.revisits import retraced
from .supports.seats import SEAT_HEIGHTS, seat_height, seated
from .supports.stances import Stance, Trace
from .supports.surfaces import rested, uneven_frames
from .tilt import levelled


@dataclass(frozen=True)
class Survey:
    """`reference` is level, steady and on its ground, but not yet physical."""

    tilt_deg: float
    plan: ContactPlan
    reference: Motion


def surveyed(standard: Standardised, options: Options, terrain: Terrain | None, progress: Progress) -> Survey:
    """`terrain` holds the given props, in the standard clip's space."""
    uneven = uneven_frames(standard.motion, terrain) if terrain else False
    level, tilt_deg = levelled(standard.motion, stage(progress, "Finding the floor", 0.0, 0.5), uneven)
    finding = stage(progress, "Finding contacts", 0.5, 1.0)
    finding(0.0)
    steady, chances = with_locked(denoised(level), level, options.locked), contact_chances(level)
    finding(0.1)
    asked = None
    if options.contacts is not None:
        asked = standard.per_standard_frame(states_of(options.contacts, len(standard.original)))

    footholds = Footholds([], [])
    if terrain:
        lift = (standard.original.root[0, 2] - standard.floor_height) / standard.original.skeleton.size
        footholds, shift = given_footholds(Trace(steady), chances, terrain, lift)
        steady = steady.shifted(shift)
    elif options.infer_supports:
        trace = Trace(steady)
        footholds = inferred_footholds(trace, chances, _seats(trace, chances, asked))

    finding(0.2)
    plan = footholds.plan(level, chances)
    if asked is None or options.frames:
        plan = reviewed(steady, one_level_each(plan), stage(progress, "Finding contacts", 0.6, 1.0))
    states = gliding(steady, plan) if options.slide else None
    if asked is not None:
        first, last = options.frames or (0, len(standard.original))
        decided = np.abs(standard.times - (first + last) / 2) <= (last - first + 1) / 2
        states = np.where(decided[:, None], asked, plan_states(plan) if states is None else states)
    plan = one_level_each(plan if states is None else directed(steady, plan, states))

    finding(1.0)
    if terrain:
        plan = rested(grounded(steady, plan), plan, terrain)
    if not standard.placement:  # a path that was lined up with props or people keeps its length
        steady = in_stride(steady, plan)
    if not terrain and plan.ground is not None:
        steady = steady.shifted(retraced(Trace(steady), footholds))
    return Survey(tilt_deg, plan, grounded(steady, plan))


def _seats(trace: Trace, chances: Chances, asked: np.ndarray | None) -> list[Stance]:
    if asked is None:
        return seated(trace, chances)
    spans = [Stance(SEAT, *span) for span in runs(asked[:, SEAT] > 0)]
    return [span for span in spans if seat_height(trace, span) > SEAT_HEIGHTS[0]]
