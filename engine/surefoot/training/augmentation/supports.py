"""Hanging, sitting, leaning, lying, swimming, gliding and vaulting, posed from corpus motion that has none.

Each function keeps some of the performer's own movement, poses the rest at random, and holds the parts that bear
weight in place. So the labels are known by construction. Angles are in radians.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.drop.character.particles import ANKLES, HIPS, KNEES
from ...core.motion.kinematics import local_to_world
from ...core.motion.leg_ik import measure_pelvis_drop, solve_leg_ik
from ...core.motion.motion import Motion
from ...core.motion.resampling import slerp
from ...core.motion.rotations import rotate, rotvec_to_matrix, transpose
from ...core.motion.skeleton import JOINT
from ...core.motion.transforms import compute_swing
from ...core.scene.body import SIDES, Body
from ...restore.contacts.parts import BALLS, FEET, HANDS, HEELS, PART_NAMES, SEAT, list_part_points
from ..data.contact_labels import LabelledMotion, label_heels_and_balls
from ..data.support_labels import BACK
from .acrobatics import locate_centre_of_mass
from .capture_errors import draw_smooth_noise

Random = np.random.Generator
_X, _Y, _Z = np.eye(3)
_OUTWARD = np.array([1.0, -1.0])
"""Along the rest pose's X, for the left side and the right."""
_COLLARS, _SHOULDERS, _ELBOWS, _WRISTS = (
    [JOINT[f"{side}_{joint}"] for side in SIDES] for joint in ("collar", "shoulder", "elbow", "wrist")
)
_SOLES = FEET + HEELS + BALLS


def pose_hanging(standing: Motion, random: Random) -> LabelledMotion:
    """Hang from a bar, pull up, or prop the body on straight arms. Some do the same with their feet on the ground."""
    motion, overhead = _calm(standing, random), random.random() < 0.75
    pull = random.uniform(0, 0.2) + _draw_cycle(motion, random) * random.uniform(0.3, 1.2) * (random.random() < 0.6)
    sides = [0, 1] if not overhead or random.random() < 0.88 else [random.integers(2)]
    if overhead:  # the elbows point ahead, or out to the sides
        opened = np.clip(random.uniform(-0.3, 2), 0, np.pi / 2)
        drop = pull * (1.9 - 0.5 * np.sin(opened))
        raised = random.uniform(2.7 - 0.3 * np.sin(opened), 3.15) - drop
        bent = np.minimum(drop * (1 + np.sin(opened) * random.uniform(0.3, 1)), 2.5)
        motion = _pose_arms(motion, raised, bent, sides, random, opened)
    else:
        motion = _pose_arms(motion, random.uniform(-0.1, 0.2) - 0.8 * pull, 1.1 * pull, sides, random)
    if random.random() < 0.2:
        return _label(_hold(motion, FEET), _SOLES)

    lift = random.uniform(0, 1.6) * random.random() ** 2 * (_draw_cycle(motion, random) if random.random() < 0.5 else 1)
    knees = random.uniform(0 if overhead else 0.5, 1.6) * (random.random() if overhead else 1)
    motion = _pose_legs(motion, lift, 0.04, knees, random.uniform(-0.1, 0.8), 0.25 * random.random() ** 2, random)
    hands = tuple(HANDS[side] for side in sides)
    # The centre of mass swings about the vertical through the grip.
    grip = (_locate(motion, hands) - locate_centre_of_mass(motion)) * (1 if overhead else 0) + 0.2 * _Z
    swing = (2 * _draw_cycle(motion, random, (1.8, 2.5)) - 1) * 0.8 * random.random() ** 3
    return _label(_hold(_turn(motion, _rotate_about(_X, swing) @ compute_swing(grip, _Z)), hands), hands)


def pose_sitting(standing: Motion, random: Random) -> LabelledMotion:
    """On a chair, on a ledge with dangling legs, or astride a saddle that travels and bounces."""
    kind = random.choice(["chair", "ledge", "saddle"], p=[0.45, 0.2, 0.35])
    motion, recline = _calm(standing, random), random.uniform(-0.3, 0.45 if kind == "chair" else 0.15)
    thighs = random.uniform(0.7, 1.5) if kind == "saddle" else random.uniform(1.2, 1.7)
    shins = random.uniform(-0.45, 0.4) if kind == "saddle" else random.uniform(-0.2, 0.6)
    spread = random.uniform(0.1, 0.6) if kind == "saddle" else random.uniform(0, 0.3)
    ankles = shins if kind == "chair" else random.uniform(0, 0.5)
    restless = random.uniform(0, {"chair": 0.02, "ledge": 0.3, "saddle": 0.15}[kind])
    motion = _pose_legs(motion, thighs - recline, spread, thighs - shins, ankles, restless, random)
    if random.random() < 0.5:
        motion = _pose_arms(motion, random.uniform(0.1, 1.1), random.uniform(0.3, 1.3), [0, 1], random)
    motion = _hold(_turn(motion, _rotate_about(_X, -recline)), (SEAT,))
    if kind == "chair":
        return _label(motion, (SEAT, *_SOLES), unknown=(BACK,) if recline > 0.1 else ())
    if kind == "ledge":
        return _label(motion, (SEAT,))
    bounce = np.outer(_draw_cycle(motion, random, (0.4, 1.0)), _Z) * 0.12 * random.random() ** 2
    return _label(motion.shifted(bounce + draw_ride(motion, random)), (SEAT,), unknown=_SOLES)


def pose_leaning(standing: Motion, random: Random) -> LabelledMotion:
    """With the back or the hands against a wall, too far for the feet alone to carry the body."""
    motion, forward = _calm(standing, random), random.random() < 0.5
    lean = random.uniform(0.2, 0.7) if forward else -random.uniform(0.17, 0.45)
    if forward:
        motion = _pose_arms(motion, lean + random.uniform(0.9, 1.7), random.uniform(0.1, 1.1), [0, 1], random)
    feet, rotations = motion.in_world()[1][:, ANKLES], motion.rotations.copy()
    upright = 0 if forward else -lean * random.uniform(0, 1) * (random.random() < 0.5)  # by bending at the hips
    rotations[:, HIPS] = _rotate_about(_X, -1.5 * upright) @ rotations[:, HIPS]
    motion = _turn(replace(motion, rotations=rotations), _rotate_about(_X, lean + upright))
    if random.random() < 0.7:  # the soles stay flat
        rotations = motion.rotations.copy()
        rotations[:, ANKLES] = transpose(local_to_world(rotations)[:, KNEES]) @ feet
        motion = replace(motion, rotations=rotations)
    wall = HANDS if forward else (BACK,)
    return _label(_hold(motion, FEET + wall), FEET + wall, unknown=HEELS + BALLS + (() if forward else (SEAT,)))


def pose_lying(standing: Motion, random: Random) -> LabelledMotion:
    """On a bed or a couch, which gives way, so any limb near its level may or may not rest on it."""
    motion = _calm(standing, random)
    roll = random.choice([0, np.pi, np.pi / 2, -np.pi / 2], p=[0.6, 0.16, 0.12, 0.12])
    if roll != np.pi and random.random() < 0.5:
        hips = random.uniform(0, 1.1)
        motion = _pose_legs(motion, hips, 0.08, hips * random.uniform(1, 2), 0.4, 0.1 * random.random(), random)
    lying = _rotate_about(_X, random.uniform(0, 0.5) * random.random() ** 3 - np.pi / 2) @ _rotate_about(_Z, roll)
    motion = _hold(_turn(motion, lying), (SEAT, BACK))
    heights = _measure_heights(motion)
    labelled = _label(motion, (SEAT, BACK))
    above = heights - heights[:, [SEAT, BACK]].min(1, keepdims=True)
    limbs = ~np.isin(np.arange(len(PART_NAMES)), (SEAT, BACK))
    labelled.contact[:, limbs] = np.select([abs(above) < 0.03, above < 0.12], [1, np.nan], 0)[:, limbs]
    return labelled


def pose_swimming(standing: Motion, random: Random) -> LabelledMotion:
    """Circle the arms and kick, face down or up, together or in turn."""
    motion = _calm(standing, random)
    seconds = np.arange(len(motion))[:, None] / motion.fps
    turns = random.choice([0, np.pi], p=[0.35, 0.65]) * np.arange(2)
    stroke = 2 * np.pi * (seconds / random.uniform(1, 2.5) + random.random()) + turns
    raised = -stroke if random.random() < 0.7 else 1.9 + np.sin(stroke)
    motion = _pose_arms(motion, raised, random.uniform(0, 0.7) * (1 + np.cos(stroke)), [0, 1], random)
    kick = random.uniform(0.1, 0.4) * np.sin(random.integers(1, 4) * (stroke - turns) + turns)
    motion = _pose_legs(motion, kick, 0.05, 0.4 - kick, random.uniform(0, 1), 0.05, random)
    roll = np.sin(stroke[:, 0]) * random.uniform(0, 0.6) * turns.any()
    pitch = random.choice([1, -1], p=[0.8, 0.2]) * random.uniform(1.2, 1.6)
    motion = _turn(motion, _rotate_about(_X, pitch) @ _rotate_about(_Z, roll))
    travel = -_Y * np.sign(pitch) * seconds * random.uniform(0, 1.6)
    return _label(motion.shifted(travel - locate_centre_of_mass(motion)), ())


def pose_gliding(standing: Motion, random: Random) -> LabelledMotion:
    """Both soles stay on the ground and slide past each other, as in a moonwalk or on skates."""
    motion = _hold(_calm(standing, random), FEET)
    joints, rotations = motion.in_world()
    seconds, period = np.arange(len(motion))[:, None] / motion.fps, random.uniform(0.9, 2.2)
    phase, stride = 2 * np.pi * (seconds / period + random.random()) + [0, np.pi], random.uniform(0.08, 0.3)
    backward = random.random() < 0.6
    direction = -_Y if backward else np.array([random.uniform(-1, 1), -1, 0]) * 0.8
    ankles = joints[:, ANKLES].mean(0) + stride * np.sin(phase)[..., None] * direction
    heel_raise = random.uniform(0, 0.9) * backward * np.maximum(np.cos(phase), 0) ** 0.7
    feet, balls = _rotate_about(_X, heel_raise) @ rotations[:, ANKLES], motion.skeleton.offsets[np.add(ANKLES, 3)]
    ankles += rotate(rotations[:, ANKLES] - feet, balls)
    motion = motion.shifted(-_Z * (measure_pelvis_drop(motion, ankles).max() + 0.15 * random.random() ** 2))
    motion = solve_leg_ik(motion, ankles, feet)
    travel = _Y * seconds * 4 * stride / period * random.uniform(0.8, 1.6) if backward else draw_ride(motion, random)
    labelled = _label(motion.shifted(travel), FEET)
    label_heels_and_balls(labelled.contact, _measure_heights(motion))
    return labelled


def add_vault(jump: LabelledMotion, take_off: int, landing: int, random: Random) -> LabelledMotion:
    """Spend the middle of a jump on one or both hands, with the legs tucked. Their support is wherever they are."""
    motion, frames = jump.motion, np.arange(len(jump.motion))
    share = np.clip(np.minimum(frames - take_off + 2, landing + 2 - frames) / 5, 0, 1)
    phase = np.clip((frames - take_off) / (landing - take_off), 0, 1)
    sides = [[0], [1], [0, 1]][random.integers(3)]
    posed = _pose_legs(motion, random.uniform(1, 2), 0.1, random.uniform(0.5, 2), 0.3, 0.2, random)
    posed = _pose_arms(posed, random.uniform(0.7, 1.2) - random.uniform(0.8, 1.4) * phase, 0.15, sides, random)
    rotations = slerp(motion.rotations, posed.rotations, share[:, None, None] ** 2)
    motion, hands = replace(motion, rotations=rotations), tuple(HANDS[side] for side in sides)

    # While the hands bear, they stay put. The body's path takes up the difference, which it keeps afterwards.
    bearing = (share == 1) & (jump.flight > 0.5)
    steps = np.diff(_locate(motion, hands), axis=0, prepend=_locate(motion[:1], hands))
    held = np.cumsum(steps * gaussian_filter1d(bearing.astype(float), 0.7)[:, None], axis=0)
    contact, flight = jump.contact.copy(), jump.flight * ~bearing
    contact[np.ix_(bearing, hands)] = 1
    return LabelledMotion(motion.shifted(-held), contact, flight)


def draw_ride(motion: Motion, random: Random) -> np.ndarray:
    """(T, 3) the path of something that carries a body: mostly ahead, at a gently changing speed."""
    ahead = motion.rotations[len(motion) // 2, 0, :, 2] * [1, 1, 0] + random.normal(0, [0.4, 0.4, 0.03])
    velocity = ahead / np.linalg.norm(ahead) * np.exp(random.uniform(np.log(0.4), np.log(8)))
    sway = draw_smooth_noise((len(motion), 3), 20, random) * [0.4, 0.4, 0.1] * random.random()
    return np.cumsum(velocity + sway, axis=0) / motion.fps


def _calm(standing: Motion, random: Random) -> Motion:
    """`standing` facing -Y, with its pelvis and legs almost still and a random share of its other movement."""
    middle = standing.rotations[len(standing) // 2]
    shares = np.full((len(middle), 1), random.random())
    shares[[0, *HIPS, *KNEES, *ANKLES]] *= 0.15
    left = middle[0, :, 0] * [1, 1, 0]
    motion = replace(standing, rotations=slerp(middle, standing.rotations, shares))
    return motion.turned(_rotate_about(_Z, -np.arctan2(left[1], left[0])))


def _draw_cycle(motion: Motion, random: Random, seconds: tuple[float, float] = (1.3, 4)) -> np.ndarray:
    """(T,) from 0 to 1 and back, again and again."""
    cycles = np.arange(len(motion)) / motion.fps / random.uniform(*seconds) + random.random()
    return 0.5 + 0.5 * np.sin(2 * np.pi * cycles)


def _rotate_about(axis: np.ndarray, angles: np.ndarray | float) -> np.ndarray:
    return rotvec_to_matrix(np.multiply.outer(angles, axis))


def _for_each_side(motion: Motion, angles: np.ndarray | float) -> np.ndarray:
    """(T, 2) from a number, (T,) or (T, 2)."""
    return np.broadcast_to(np.asarray(angles)[:, None] if np.ndim(angles) == 1 else angles, (len(motion), 2))


def _pose_arms(
    motion: Motion, raised: np.ndarray | float, bent: np.ndarray | float, sides: list, random: Random, opened: float = 0
) -> Motion:
    """Raise the arms of `sides` forward from hanging, bend their elbows, and swing them outward by `opened`."""
    raised, bent = _for_each_side(motion, raised), _for_each_side(motion, bent)
    width = random.uniform(0, 0.35) * np.cos(opened)
    flare = random.uniform(0, 0.5) * np.cos(opened) * np.sin(bent / 2)

    def aim(angles: np.ndarray, outward: np.ndarray) -> np.ndarray:
        rest = np.sqrt(1 - outward**2)
        return np.stack([outward * _OUTWARD, -np.cos(angles) * rest, np.sin(angles) * rest], axis=-1)

    # The swing is taken with the arm ahead and then raised, so that it has no pole along the way.
    offsets, lift = motion.skeleton.offsets, _rotate_about(_X, np.pi / 2 - raised)
    upper = lift @ compute_swing(offsets[_ELBOWS], aim(np.full_like(raised, np.pi / 2), width + flare))
    lower = compute_swing(offsets[_WRISTS], rotate(transpose(upper), aim(raised + bent, width - flare)))
    upper = _rotate_about(_Y, opened * _OUTWARD) @ upper
    shrug = _rotate_about(_Z, random.uniform(0, 0.25) * (1 - np.cos(raised)) * _OUTWARD)
    rotations = motion.rotations.copy()
    for joints, posed in ((_COLLARS, shrug), (_SHOULDERS, transpose(shrug) @ upper), (_ELBOWS, lower)):
        rotations[:, np.take(joints, sides)] = posed[:, sides]
    return replace(motion, rotations=rotations)


def _pose_legs(
    motion: Motion,
    hips: np.ndarray | float,
    spread: float,
    knees: np.ndarray | float,
    ankles: float,
    restless: float,
    random: Random,
) -> Motion:
    """Flex the hips and knees and point the feet, with slow movement of the size `restless` added to each."""
    noise = draw_smooth_noise((len(motion), 3, 2), random.uniform(5, 15), random) * restless
    noise += random.normal(0, 0.04, (3, 2))
    rotations = motion.rotations.copy()
    flexion = _rotate_about(_X, -_for_each_side(motion, hips) + noise[:, 0] / 2)
    rotations[:, HIPS] = flexion @ _rotate_about(_Z, spread * _OUTWARD)
    rotations[:, KNEES] = _rotate_about(_X, np.abs(_for_each_side(motion, knees) + noise[:, 1]))
    rotations[:, ANKLES] = _rotate_about(_X, ankles + noise[:, 2])
    return replace(motion, rotations=rotations)


def _turn(motion: Motion, turn: np.ndarray) -> Motion:
    """Turned about the pelvis by a rotation (3, 3), or by one for each frame."""
    rotations = motion.rotations.copy()
    rotations[:, 0] = turn @ rotations[:, 0]
    return replace(motion, rotations=rotations)


def _locate(motion: Motion, parts: tuple[int, ...]) -> np.ndarray:
    """(T, 3) the middle of `parts`."""
    body = Body(motion.skeleton)
    return body.points(motion)[:, list_part_points(body)[list(parts)].ravel()].mean(1)


def _hold(motion: Motion, parts: tuple[int, ...]) -> Motion:
    return motion.shifted(-_locate(motion, parts))


def _measure_heights(motion: Motion) -> np.ndarray:
    body = Body(motion.skeleton)
    return body.heights(body.points(motion))[:, list_part_points(body)].min(2)


def _label(motion: Motion, bearing: tuple[int, ...], unknown: tuple[int, ...] = ()) -> LabelledMotion:
    contact = np.zeros((len(motion), len(PART_NAMES)))
    contact[:, list(bearing)], contact[:, list(unknown)] = 1, np.nan
    return LabelledMotion(motion, contact, np.zeros(len(motion)))
