"""Restore's stages before the physics, for a performance that goes on to another body.

The repair and the contact network know people, so they see the performer and never the character.
"""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.progress import Progress, scale_progress
from ..core.rigs.transfer.interpretation import Interpretation, refer_to_source
from .contacts.parts import HANDS
from .contacts.spans import plan_to_states, states_to_contacts
from .editing.clip_setup import ClipSetup, repair_clip, set_up_clip
from .editing.loops import add_treadmill_travel
from .editing.ranges import keep_spans
from .pipeline import plan_reference
from .review import review_reading
from .trajectory import start_trajectory

_REPAIR_SHARE = 0.3
_LOWEST_SUPPORT = 0.05
"""Metres, on an average adult."""


def interpret_clip(motion: Motion, options: Options, progress: Progress) -> tuple[Motion, Interpretation]:
    """The whole clip repaired, level and on its ground, but not yet physical."""
    if options.is_keyed:  # it has no capture's errors, and its holds and pins belong to its own body
        return motion, Interpretation()
    contacts = None if options.frames else options.contacts
    setup = set_up_clip(
        motion, replace(options, frames=None, contacts=contacts, loop=False, in_place=False, earlier=None)
    )
    with threadpool_limits(1, "blas"):
        return _interpret(setup, progress)


def _interpret(setup: ClipSetup, progress: Progress) -> tuple[Motion, Interpretation]:
    repair = repair_clip(setup, scale_progress(progress, 0, _REPAIR_SHARE))
    travelling, progress = add_treadmill_travel(repair.motion, setup.cycle), scale_progress(progress, _REPAIR_SHARE, 1)
    reference = plan_reference(travelling, progress, setup.options, setup.props, False, setup.trust, setup.moving)
    clip, result, ground = reference.clip, repair.motion, reference.plan.ground
    if not (setup.cycle.closed or setup.cycle.in_place):  # a cycle's ends must go on meeting
        # The new body's restore smooths the pose, and twice would blunt it.
        result = clip.to_original(replace(reference.motion, rotations=reference.level.rotations))
    if (as_is := setup.list_overridden("as_is")).any():
        result = keep_spans(result, setup.motion, as_is)
    return result, Interpretation(
        contacts=tuple(states_to_contacts(clip.per_original_frame(plan_to_states(reference.plan)))),
        soundness=setup.trust.soundness,
        has_supports=bool(ground is not None and (np.delete(ground, HANDS, axis=1)[..., 2] > _LOWEST_SUPPORT).any()),
        review=refer_to_source(review_reading(start_trajectory(reference, setup.options)) + repair.review),
        notes=tuple(repair.notes),
    )
