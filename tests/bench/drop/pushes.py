"""A 70 kg body, pushed at spine3 for 0.2 s from all round, which returns to its clip."""

from typing import NamedTuple

import numpy as np

from surefoot.core.motion.metrics import Metrics, measure
from surefoot.core.motion.skeleton import JOINT_NAMES
from surefoot.core.scene.anatomy import ADULT_MASS

from .observing import Observed
from .trials import PUSH_SECONDS, around

FORCES = (100, 300, 500, 1000)
FELLING_FORCE = 2000
WATCHED_SECONDS, BACK_IN_POSE_SECONDS, STANDING_AGAIN_SECONDS = 3.5, 2.5, 8.0
RANGE_SLACK_DEG = 5
SKATE_LIMITS = {"standing": 2, "walking": 4, "running": 2}


class Outcome(NamedTuple):
    changed_before_mm: float
    momentum_gained: float  # over the impulse
    displacement: float
    fell: bool
    steps: int
    pose_error_mm: float
    after_push: Metrics
    pop_deg: float
    beyond_range_deg: np.ndarray
    ends_upright: bool


def outcome(trial):
    motion = trial.response(STANDING_AGAIN_SECONDS if trial.newtons == FELLING_FORCE else WATCHED_SECONDS)
    seen, clip = Observed(motion), Observed(trial.clip[: len(motion)])
    end = trial.frame_after(PUSH_SECONDS)
    along = (seen.centre - clip.centre) @ trial.direction
    gained = np.diff(along[trial.frame : end + 2]).max() * motion.fps
    return Outcome(
        changed_before_mm=1000 * np.linalg.norm(seen.joints - clip.joints, axis=-1)[: trial.frame].max(),
        momentum_gained=gained * ADULT_MASS / (trial.newtons * PUSH_SECONDS),
        displacement=along.max(),
        fell=bool(seen.down.any()),
        steps=seen.steps(),
        pose_error_mm=1000 * seen.pose_errors(clip)[trial.frame_after(BACK_IN_POSE_SECONDS)],
        after_push=measure(motion[end:]),
        pop_deg=(seen.turns_deg - clip.turns_deg)[end:].max(),
        beyond_range_deg=seen.beyond_range_deg(),
        ends_upright=bool(seen.upright[-1]),
    )


def _repeats(trial):
    first, second = trial.response(2), trial.response(2)
    return np.array_equal(first.rotations, second.rotations) and np.array_equal(first.root, second.root)


def run_pushes(verdicts, each, sources, directions):
    outcomes = each(outcome, [trial for newtons in FORCES for trial in around(sources, newtons, directions)])

    def select(read, forces=FORCES, gaits=tuple(SKATE_LIMITS)):
        chosen = [trial for trial in outcomes if trial.newtons in forces and trial.source.gait in gaits]
        return {trial: read(outcomes[trial]) for trial in chosen}

    verdicts.heading(f"Pushes: {len(sources)} clips, {directions} directions")
    verdicts.worst("Change before the push, mm", select(lambda seen: seen.changed_before_mm), 0.1)
    verdicts.share("The same seed gives the same motion", each(_repeats, around(sources, 500, 1)))
    gains = select(lambda seen: seen.momentum_gained, [300])
    outside = [f"{trial}: {gain:.0%}" for trial, gain in gains.items() if not 0.5 <= gain <= 1.1]
    found = f"{min(gains.values()):.0%} to {max(gains.values()):.0%}, mean {np.mean(list(gains.values())):.0%}"
    verdicts.line("Momentum gained from 300 N", found, "50% to 110%", not outside, outside)
    growth = {trial: [outcomes[trial._replace(newtons=force)].displacement for force in FORCES] for trial in gains}
    means = ", ".join(f"{metres:.2f}" for metres in np.mean(list(growth.values()), axis=0))
    verdicts.line(f"Displacement at {', '.join(map(str, FORCES))} N, m", means)
    verdicts.share("It grows with the force", {trial: np.diff(metres).min() > 0 for trial, metres in growth.items()})

    steady = ("standing", "walking")
    for newtons, least in ((300, 1.0), (500, 0.9), (1000, None)):
        stayed_up = select(lambda seen: not seen.fell, [newtons], steady)
        verdicts.share(f"Standing and walking stay up at {newtons} N", stayed_up, least)
    verdicts.share(
        "Running stays up at 300 and 500 N", select(lambda seen: not seen.fell, [300, 500], ["running"]), None
    )
    verdicts.share("Standing steps at 300 N", select(lambda seen: seen.steps > 0, [300], ["standing"]))
    back = select(lambda seen: seen.pose_error_mm <= 30, [300], steady)
    verdicts.share("Within 30 mm of the pose 2.5 s after 300 N", back, 0.9)

    verdicts.heading("After a push of up to 500 N")
    gentle = select(lambda seen: seen, FORCES[:3])
    metrics = {trial: seen.after_push for trial, seen in gentle.items()}
    sinking = {trial: metrics[trial].penetration_mm for trial, seen in gentle.items() if not seen.fell}
    verdicts.mean("penetration_mm, on its feet", sinking, 0.5)
    for gait, limit in SKATE_LIMITS.items():
        verdicts.mean(f"skate_mm, {gait}", select(lambda seen: seen.after_push.skate_mm, FORCES[:3], [gait]), limit)
    verdicts.mean("unexplained_bw", {trial: seen.unexplained_bw for trial, seen in metrics.items()}, 0.06)
    verdicts.worst("Turn in a frame beyond the clip's, degrees", select(lambda seen: seen.pop_deg, FORCES[:3]), 30)


def run_falls(verdicts, each, sources, directions):
    steady = [source for source in sources if source.gait != "running"]
    outcomes = each(outcome, around(steady, FELLING_FORCE, directions))
    verdicts.heading(f"Falls: standing and walking, {FELLING_FORCE} N")
    verdicts.share("It falls", {trial: seen.fell for trial, seen in outcomes.items()})
    beyond = {
        f"{trial}, {JOINT_NAMES[seen.beyond_range_deg.argmax()]}": seen.beyond_range_deg.max()
        for trial, seen in outcomes.items()
    }
    verdicts.worst("Beyond a joint's range, degrees", beyond, RANGE_SLACK_DEG)
    verdicts.share("Standing again after 8 s", {trial: seen.ends_upright for trial, seen in outcomes.items()})
    verdicts.mean("penetration_mm", {trial: seen.after_push.penetration_mm for trial, seen in outcomes.items()}, 3)
