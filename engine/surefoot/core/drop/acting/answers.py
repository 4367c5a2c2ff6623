"""Chooses the gestures with which a character answers a hit: by where it lands, how hard, and the seed."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...motion.skeleton import JOINT_NAMES
from . import clutch
from .buckle import Buckle
from .carriage import pause_arms
from .clutch import Clutch, Spot
from .flinch import cave_in, snap_head, wince
from .gesture import OUTWARD, Cue, Gesture, Hit
from .hunch import arch_back, cower, double_over, reel
from .spin import Spin
from .windmill import Windmill


class Answer(NamedTuple):
    """How a hit is played."""

    hit: Hit
    now: float
    size: float  # of its gestures; 1 for a firm hit at the dial's middle
    seconds: float  # for which it hurts
    hurts: bool  # enough for a hand to go there

    @property
    def side(self) -> int:
        """That the hit lands on or comes from, or else the seed's."""
        name = JOINT_NAMES[self.hit.joint]
        if name.startswith(("left", "right")):
            return int(name.startswith("right"))
        return int(self.hit.way[0] + 0.4 * self.hit.dice[0] > 0)

    @property
    def is_from_behind(self) -> bool:
        return bool(self.hit.way[2] > 0.5)

    def clutch(self, side: int, spot: Spot, delay: float, share: float = 0.7) -> list[Gesture]:
        """The hand sets out after about `delay`, and stays for `share` of the time that it hurts."""
        start = self.now + delay * (1 + 0.25 * self.hit.dice[3])
        return [Clutch(start, share * self.seconds, side, spot)] if self.hurts else []


def answer_hit(cue: Cue, hit: Hit) -> list[Gesture]:
    tuning, dial = cue.body.settings.acting, 2 * cue.body.character.acting
    firm, answer_blow = _BLOWS[JOINT_NAMES[hit.joint].split("_")[-1]]
    firmness = hit.speed / (firm if hit.is_blow else tuning.firm_shove)
    if firmness < tuning.least_firmness:
        return []
    size = min((min(firmness, 1.25) * dial) ** 0.7 * (1 + 0.12 * hit.dice[1]), tuning.largest_gesture)
    seconds = tuning.hurting_seconds * (0.35 + 0.65 * size) * (1 + 0.15 * hit.dice[2])
    answer = Answer(hit, cue.now, size, seconds, size > tuning.least_hurt)
    gestures = answer_blow(answer) if hit.is_blow else _answer_shove(answer)
    return [*gestures, *(pause_arms(cue, seconds) if size > tuning.least_hurt / 2 else ())]


def _answer_head(answer: Answer) -> list[Gesture]:
    hit, now, size, seconds, _ = answer
    side, choice = answer.side, hit.dice[4]
    turn = -OUTWARD[side] * (0.35 + 0.65 * abs(hit.way[0]))
    spot = clutch.NAPE if answer.is_from_behind else clutch.CHEEK if choice < 0.2 else clutch.FACE
    gestures = [snap_head(now, hit.way, turn, size), cower(now + 0.22, seconds, turn, size)]
    gestures += answer.clutch(side, spot, 0.16)
    if size + 0.4 * choice > 1.25:  # the other arm covers the head too
        gestures += answer.clutch(1 - side, clutch.NAPE if answer.is_from_behind else clutch.BROW, 0.24, 0.5)
    return gestures


def _answer_chest(answer: Answer) -> list[Gesture]:
    hit, now, size, seconds, _ = answer
    if answer.is_from_behind:
        return _answer_back(answer)
    side = answer.side
    gestures = [cave_in(now, hit.way, 1.3 * size), cower(now + 0.12, seconds, hit.dice[5], 1.6 * size)]
    gestures += answer.clutch(side, clutch.BREAST, 0.16)
    return gestures + (answer.clutch(1 - side, clutch.BELLY, 0.3, 0.5) if size + hit.dice[4] > 1.4 else [])


def _answer_stomach(answer: Answer) -> list[Gesture]:
    hit, now, size, seconds, _ = answer
    if answer.is_from_behind:
        return _answer_back(answer)
    side, is_sideways = answer.side, abs(hit.way[0]) > 0.7
    gestures = [wince(now, size), double_over(now, 1.25 * seconds, hit.way, hit.dice[5], size)]
    gestures += answer.clutch(side, clutch.FLANK if is_sideways else clutch.BELLY, 0.08, 0.95)
    return gestures + answer.clutch(1 - side, clutch.THIGH if hit.dice[4] > 0.2 else clutch.RIBS, 0.14, 0.7)


def _answer_back(answer: Answer) -> list[Gesture]:
    hit, now, size, seconds, _ = answer
    gestures = [cave_in(now, hit.way, size), arch_back(now, seconds, OUTWARD[answer.side], size)]
    return gestures + answer.clutch(answer.side, clutch.LOINS, 0.2)


def _answer_shoulder(answer: Answer) -> list[Gesture]:
    hit, now, size, seconds, hurts = answer
    side = answer.side
    lever = -OUTWARD[side] * hit.way[2]
    gestures = [Spin(now, 1.6, size * math.copysign(0.4 + 0.6 * abs(lever), lever)), wince(now, size)]
    gestures.append(cower(now + 0.25, seconds, OUTWARD[side], 0.8 * size))
    if hurts:
        gestures.append(Windmill(now, 0.3, side, 1.3 - 0.5 * hit.way[2], -0.7, 0.2, min(0.8 * size, 1)))
    return gestures + answer.clutch(1 - side, clutch.SHOULDER, 0.25)


def _answer_arm(answer: Answer) -> list[Gesture]:
    """The arm is pulled in, and the other hand holds it."""
    _, now, size, seconds, _ = answer
    side = answer.side
    gestures = [wince(now, size), cower(now + 0.15, seconds, -OUTWARD[side], 0.8 * size)]
    return gestures + answer.clutch(side, clutch.BELLY, 0.2) + answer.clutch(1 - side, clutch.UPPER_ARM, 0.3, 0.6)


def _answer_leg(answer: Answer) -> list[Gesture]:
    hit, now, size, seconds, hurts = answer
    side = answer.side
    gestures = [wince(now, size), Buckle(now, 1.5 + 1.6 * seconds, side, size, hit.dice[0])]
    if hurts:
        gestures.append(Windmill(now + 0.05, 0.55, 1 - side, 1.1, -0.3 + 0.3 * hit.dice[4], 0.25, min(0.8 * size, 1)))
    return gestures + answer.clutch(side, clutch.THIGH, 0.15, 0.55)


def _answer_shove(answer: Answer) -> list[Gesture]:
    """People who are shoved from behind just run it out. Any other way, they throw out their arms."""
    hit, now, size, _, _ = answer
    _, _, pace, spread, style, fold = hit.dice
    size *= 1 - 0.7 * max(hit.way[2], 0) ** 2
    lead, seconds = answer.side, (0.55 + 0.4 * size) * (1 + 0.2 * pace)
    twist = OUTWARD[lead] * (0.75 + 0.25 * spread)
    gestures: list[Gesture] = [reel(now, seconds + 0.8, hit.way, twist, fold, size)]
    if "spine" in JOINT_NAMES[hit.joint]:
        gestures.append(cave_in(now, hit.way, 0.55 * size))
    if (share := min(2.2 * (size - 0.45), 1)) > 0:
        radius = math.copysign(0.2 + 0.15 * size + 0.12 * style, fold)
        gestures.append(Windmill(now + 0.06, seconds, lead, 0.85 + 0.3 * spread, -0.2 + 0.25 * style, radius, share))
        gestures.append(
            Windmill(now + 0.12, 0.8 * seconds, 1 - lead, 0.6 - 0.3 * style, -0.3 + 0.25 * fold, 0.2, share)
        )
    return gestures


_BLOWS: dict[str, tuple[float, Callable[[Answer], list[Gesture]]]] = {
    **dict.fromkeys(("head", "neck"), (0.65, _answer_head)),
    "spine3": (1.1, _answer_chest),
    **dict.fromkeys(("spine2", "spine1", "pelvis"), (1.15, _answer_stomach)),
    **dict.fromkeys(("collar", "shoulder"), (0.95, _answer_shoulder)),
    **dict.fromkeys(("elbow", "wrist"), (0.5, _answer_arm)),
    **dict.fromkeys(("hip", "knee", "ankle", "foot"), (0.65, _answer_leg)),
}
"""For each part, the `Hit.speed` of a firm blow, and its answer."""
