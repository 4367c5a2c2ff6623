"""Whether a restore's choices suit its clip."""

import math
from collections.abc import Iterable, Sequence, Sized
from numbers import Integral

from . import checks
from .errors import SurefootError
from .flaws import check_flaws
from .motion.limits import MOST_FRAMES, check_limits, fewest_frames
from .motion.motion import Motion
from .options import Options
from .physics_report import CONTACT_PARTS
from .scene.limits import FARTHEST, MOST_CHARACTERS, MOST_COLLIDERS, check_triangle_count

_SAME_RATE = 1e-4


def check_options(options: Options, motion: Motion) -> None:
    check_limits(motion)
    checks.require_number("floor_height", options.floor_height, -FARTHEST, FARTHEST, "metres")
    checks.require_number("closeness", options.closeness, 0, 1)
    if options.quality not in ("fast", "best"):
        raise SurefootError(f"quality is {checks.abbreviate(options.quality)}. Give fast or best.")
    if options.budget_seconds is not None:
        checks.require_number("budget_seconds", options.budget_seconds, 0, math.inf, "seconds")
    check_flaws(options.flaws or (), len(motion))
    checks.require_whole_number("start", options.start, -MOST_FRAMES, MOST_FRAMES)
    if "pelvis" in [checks.require_joint("locked", joint) for joint in options.locked]:
        raise SurefootError("The pelvis cannot be locked, since it carries the body. Lock other bones.")
    if len(options.colliders) > MOST_COLLIDERS:
        raise SurefootError(f"There are {len(options.colliders)} colliders. Use at most {MOST_COLLIDERS}.")
    check_triangle_count(sum(len(collider.triangles) for collider in options.colliders), "colliders")
    for contact in options.contacts or ():
        if contact.part not in CONTACT_PARTS:
            advice = checks.suggest_name(contact.part, CONTACT_PARTS)
            raise SurefootError(
                f"A contact names {checks.abbreviate(contact.part)}, which is no part of the body. {advice}"
            )
        _check_span(f"The {contact.part} contact", (contact.first, contact.last), len(motion))
    if options.frames is not None:
        _check_span("The range", options.frames, len(motion))
        if options.frames[1] - options.frames[0] + 1 < (fewest := fewest_frames(motion.fps)):
            raise SurefootError(f"The range is too short to restore. Give at least {fewest} frames.")
        if options.loop or options.in_place:
            raise SurefootError("A range cannot loop or be put in place, since the other frames must stay. Choose one.")
    earlier = options.earlier and options.earlier.motion
    if earlier and (len(earlier) != len(motion) or abs(earlier.fps / motion.fps - 1) > _SAME_RATE):
        raise SurefootError(
            "The earlier result has another length or rate than the clip. Restore the whole clip again."
        )


def check_characters(motions: Sequence[Motion], own_choices: Sized) -> None:
    if not 0 < len(motions) <= MOST_CHARACTERS:
        raise SurefootError(f"There are {len(motions)} people. Restore from 1 to {MOST_CHARACTERS} together.")
    if len(own_choices) != len(motions):
        raise SurefootError(
            f"There are {len(motions)} people, and choices for {len(own_choices)}. Give each their own."
        )
    rates = [motion.fps for motion in motions]
    if max(rates) > min(rates) * (1 + _SAME_RATE):
        raise SurefootError(f"The clips play at {min(rates):g} and {max(rates):g} fps. Give all of them one rate.")


def _check_span(what: str, span: Iterable[int], count: int) -> None:
    first, last = span
    if not (isinstance(first, Integral) and isinstance(last, Integral) and 0 <= int(first) <= int(last) < count):
        raise SurefootError(f"{what} is frames {first} to {last}. Give frames from 0 to {count - 1}, in order.")
