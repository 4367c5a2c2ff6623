"""Takes hold of a character's pins, and lets go of those that it cannot keep."""

import numpy as np

from ...motion.rotations import rotvec_to_matrix
from ...scene.pins import name_pin
from ..character.particles import ANKLES, BALLS, HIPS, IS_ANCESTOR, WRISTS, is_planted, norm
from ..rigid.body import Intrusions
from ..rigid.clearance import COMPLIANCE, solve_change
from ..state import CharacterState, Correction
from .gesture import Cue
from .hold import Hold, locate_shown_parts, start_hold

OUT_OF_REACH = "{} is out of reach, so it is left out. Move it nearer, or change its frames."
LET_GO = "{} cannot be kept, so it lets go. Weaken the push, or end the pin sooner."


def take_pins(cue: Cue, shown: CharacterState, taken: frozenset[int]) -> tuple[list[Hold], frozenset[int], str]:
    """New holds, the pins that have now been tried, and a note if one of them is out of reach."""
    body, holds, note = cue.body, [], ""
    for index, pin in enumerate(body.character.pins):
        wait = pin.first / body.frames_per_step - cue.step
        lead = 0 if pin.place is None else body.count_steps(Hold.reaching_seconds) + 1
        if index in taken or wait > lead:
            continue
        if cue.step * body.frames_per_step > pin.last:  # it lay through all of the pin's frames
            taken, note = taken | {index}, OUT_OF_REACH.format(name_pin(pin, index))
            continue
        # A pin with no place is where the part is now.
        if hold := start_hold(cue, shown if shown.acted else cue.state, index):
            holds.append(hold)
        elif wait > 0:
            continue
        else:
            note = OUT_OF_REACH.format(name_pin(pin, index))
        taken |= {index}
    return holds, taken, note


def close_pins(cue: Cue, holds: list[Hold]) -> tuple[CharacterState, list[Hold]]:
    """The cue's state with its shown pose on its pins, or as near as it gets, and the holds that it cannot keep.

    A limb was aimed at its pin before the pose was corrected, and it may have been at the end of its range.
    """
    body, state, tuning = cue.body, cue.state, cue.body.settings.direction
    places, parts = np.array([hold.locate(cue) for hold in holds]), [hold.part for hold in holds]
    carriers = np.repeat([(-1, body.capsule_body.point_joints[body.pin_points[part, 0]]) for part in parts], 3, axis=0)
    planted = is_planted(state.down) & ~np.isin([2, 3], parts)
    compliance = COMPLIANCE * np.where((planted @ IS_ANCESTOR[HIPS])[:, None], 0.3, 1)
    compliance[WRISTS] = compliance[ANKLES] = 0
    closed, first = state, None
    for tries_left in range(tuning.closing_iterations, -1, -1):
        misses = places - locate_shown_parts(body, closed)[0][parts]
        first = misses if first is None else first
        if not tries_left or norm(misses).max() < tuning.unnoticed_miss * body.size / 2:
            break
        normals = np.tile(np.eye(3), (len(holds), 1)) * np.copysign(1, misses).reshape(-1, 1)
        found = Intrusions(carriers, np.repeat(places - misses, 3, axis=0), normals, abs(misses).ravel() + 1e-9)
        turns, shift = solve_change(body, closed.shown, closed.shown_root, found, compliance, BALLS[planted])
        last = closed.correction or Correction(0 * turns, 0 * shift, closed.shown, False)
        local = closed.shown @ rotvec_to_matrix(turns)
        closed = closed._replace(correction=last._replace(local=local, shift=last.shift + shift))
    assert first is not None
    is_lost = np.maximum(norm(first) / tuning.widest_miss, norm(misses) / tuning.widest_gap)[:, 0] > body.size
    return closed, [hold for hold, lost in zip(holds, is_lost, strict=True) if lost]
