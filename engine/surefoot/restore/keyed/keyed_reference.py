"""Puts what the key poses say about stances and flights in place of what the reference stage detected."""

from dataclasses import replace

import numpy as np

from ...core.motion.motion import Motion
from ...core.motion.resampling import sample_linearly
from ...core.options import Options
from ...core.runs import find_runs
from ..contacts.parts import BALLS, FEET, HEELS
from ..contacts.plan import ContactPlan
from ..contacts.spans import FREE, PLANTED, SLIDING, apply_states, plan_to_states
from ..contacts.supports.stances import PartPaths
from ..contacts.supports.surfaces import assign_surfaces
from ..reference.estimation import Reference
from .blocking import Blocking
from .settings import KeyedSettings


def apply_blocking(
    reference: Reference, blocking: Blocking, times: np.ndarray, options: Options, settings: KeyedSettings
) -> Reference:
    """`times` (T,) are the blocking's fractional frames. Contacts that the animator edited stay as they are."""
    motion, plan = reference.motion, reference.plan
    jumping = np.zeros(len(times), bool)
    for jump in blocking.jumps:
        jumping[slice(*np.searchsorted(times, [jump.crouch, jump.recovery + 0.5]))] = True
    unmended = sample_linearly(1.0 * blocking.unmended, times) > 0.01
    held_up = (plan.held_up & ~jumping) | unmended

    # Keys do not drift, so the clip comes to its ground as a whole, and its arcs stay as they were shaped.
    lifts, climbs = motion.root[:, 2] - reference.level.root[:, 2], np.abs(np.gradient(motion.root[:, 2]))
    if plan.ground is not None:  # the level of a raised support is less sure than the floor's
        climbs += plan.ground[:, FEET].any((1, 2))
    is_calm = climbs <= np.quantile(climbs, 0.15)  # so at or near a key
    motion = motion.shifted(np.outer(np.median(lifts[is_calm]) - lifts, [0, 0, 1]))
    if options.contacts is None:
        is_inside = (times >= 0) & (times <= len(blocking.times) - 1)  # a loop is solved with repeats around it
        stances = is_inside[:, None] & (sample_linearly(1.0 * blocking.stances, times) > 0.99)
        states = plan_to_states(plan)
        states[:, FEET] = np.where(stances & (not options.slide), PLANTED, states[:, FEET])
        slides = (states[:, FEET] != FREE) & (sample_linearly(1.0 * blocking.slides, times) > 0.5)
        states[:, FEET] = np.where(slides & bool(options.key_frames), SLIDING, states[:, FEET])
        states[sample_linearly(1.0 * blocking.flight, times) > 0.01] = states[unmended] = FREE
        plan = apply_states(motion, plan, states)
    if reference.terrain:
        plan = assign_surfaces(motion, plan, reference.terrain)
    elif options.infer_supports:
        plan = _level_stances(motion, plan, settings)

    assumed = reference.assumptions
    return replace(
        reference,
        motion=motion,
        plan=replace(plan, held_up=held_up),
        assumptions=replace(assumed, carried=assumed.carried & held_up, leaning=assumed.leaning & held_up),
        masks=reference.masks._replace(on_floor=~reference.masks.keep_height),  # so that physics may change much
    )


def _level_stances(motion: Motion, plan: ContactPlan, settings: KeyedSettings) -> ContactPlan:
    """Each foot's contact is on the floor, or on something unseen at the height that it was keyed at."""
    heights = PartPaths(motion).heights
    ground = np.zeros((*plan.down.shape, 3)) if plan.ground is None else plan.ground.copy()
    contacts = [(foot, slice(*span)) for foot in FEET for span in find_runs(plan.down[:, foot])]
    levels = np.array([np.median(heights[frames, foot]) for foot, frames in contacts])
    for (foot, frames), level in zip(contacts, levels, strict=True):
        shared = levels[levels > level - settings.touching].min()  # with the other foot, on one box
        ground[frames, [foot, HEELS[foot], BALLS[foot]]] = 0, 0, shared * (level > settings.sinking)
    return replace(plan, ground=ground if ground.any() else None)
