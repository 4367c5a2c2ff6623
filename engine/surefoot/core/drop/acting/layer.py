"""Plays gestures over the pose that physics or the clip gives. The feet and the centre of mass keep their places."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...motion.kinematics import local_to_world
from ...motion.leg_ik import Legs
from ...motion.rotations import rotvec_to_matrix
from ...motion.skeleton import JOINT_COUNT
from ..character.particles import (
    ANKLES,
    COLLARS,
    FEET,
    HIPS,
    HORIZONTAL,
    IS_ANCESTOR,
    KNEES,
    MASS_SHARES,
    SPINE,
    UP,
    clamp_norm,
)
from ..character.spheres import SPHERE_WEIGHTS
from ..rigid.joints import LEAST, MOST, measure_hinges
from ..state import ActedPose
from .arms import blend_arms, keep_arm_clear
from .gesture import ARMS, TRUNK, BentPose, Cue, Gesture, ease
from .hold import Hold, locate_shown_parts

_ABOVE_HIPS = MASS_SHARES * IS_ANCESTOR[SPINE[0]]
_CARRIERS = np.where(IS_ANCESTOR[ARMS[:, 0]].any(0), COLLARS @ IS_ANCESTOR[ARMS[:, 0]], np.arange(JOINT_COUNT))
"""(22,) each joint itself, but its collar for one of an arm."""
_LEGS = np.array([*HIPS, *KNEES])
_IS_TRUNK = ~SPHERE_WEIGHTS[:, [*KNEES, *FEET, *ARMS[:, 1:].ravel()]].any(1) | (
    SPHERE_WEIGHTS[:, ARMS[:, 0]] > 0.6
).any(1)
_SHORT_LEG = 0.72
"""An adult's metres. A body on shorter legs sinks less, or its knees would meet the floor."""
_NOTHING = 2e-3
"""Radians or metres."""
_TRUNK = np.array(TRUNK)
_HINGES = 3 * _TRUNK[:, None] + [0, 2, 1]
"""The hinges of the `TRUNK` that are about x, y and z, as places among all the angles."""
_LEAST, _MOST = LEAST.take(_HINGES), MOST.take(_HINGES)


class ArmPlay(NamedTuple):
    """An arm that a gesture has, or that is on its way back from one."""

    owner: tuple[type, float] | None  # the gesture's kind and start; None on the way back
    origin: np.ndarray | None  # (3, 3, 3) that it comes from; None for the arm's own pose
    progress: float  # from there, up to 1
    shown: np.ndarray  # (3, 3, 3)


class Layer(NamedTuple):
    """What is added to the pose, as of the last step."""

    turns: np.ndarray = np.zeros((JOINT_COUNT, 3))
    sink: float = 0.0
    standing: float = 1.0  # the share of the hips' acting that is played; none on a seat
    shift: np.ndarray = np.zeros(3)  # metres that the pelvis leans toward its pins
    feet: np.ndarray = np.zeros((2, 3))  # metres that the ankles are moved to theirs
    arms: tuple[ArmPlay | None, ...] = (None, None)

    @property
    def is_in_motion(self) -> bool:
        return any(arm and arm.progress < 1 for arm in self.arms)


def play_gestures(
    cue: Cue, gestures: tuple[Gesture, ...], last: Layer, is_standing: bool
) -> tuple[ActedPose | None, Layer]:
    """The acted pose, or None if it is the body's own, and the layer for the next step."""
    body, state, tuning = cue.body, cue.state, cue.body.settings.acting
    bends = [bend for gesture in gestures if (bend := gesture.bend(cue))]
    rate = min(tuning.following_rate * body.tempo, 1) if bends else tuning.fading_rate * body.tempo
    turns = last.turns + rate * (sum(bend.turns for bend in bends) - last.turns)
    sink = last.sink + rate * (min(sum(bend.sink for bend in bends), tuning.deepest_sink) - last.sink)
    standing = last.standing + 0.2 * (is_standing * min(body.freedom.take(_LEGS).tolist()) - last.standing)
    layer = last._replace(turns=turns, sink=sink, standing=standing)

    holds = [gesture for gesture in gestures if isinstance(gesture, Hold) and not gesture.is_met]
    own = state.root + body.fitter.locate_joints(state.world)
    local, pose, layer = _bend_body(cue, own, layer, holds if is_standing else [])
    arms = tuple(_play_arm(cue, gestures, pose, side, arm) for side, arm in enumerate(last.arms))
    layer = layer._replace(arms=arms)
    extent = max(abs(turns).max(), sink, _find_largest(layer.shift, layer.feet))
    if extent < _NOTHING and not any(arms) and not bends:
        return None, Layer()
    local = local.copy()
    for joints, arm in zip(ARMS, arms, strict=True):
        if arm:
            local[joints] = arm.shown
            extent = max(extent, 1 if arm.owner else 1 - arm.progress)
    # For collisions an arm goes with its shoulder. Its own gesture is kept clear by the pose's correction.
    moves = (pose.positions - own).take(_CARRIERS, 0)
    is_busy = layer.is_in_motion or any(math.isfinite(gesture.seconds) for gesture in gestures)
    return ActedPose(local, pose.positions[0], moves, min(8 * extent, 1), is_busy or not gestures), layer


def _bend_body(cue: Cue, own: np.ndarray, layer: Layer, holds: list[Hold]) -> tuple[np.ndarray, BentPose, Layer]:
    """The local rotations and the pose of the trunk and the legs. `own` (22, 3) are the joints without gestures."""
    body, state, tuning = cue.body, cue.state, cue.body.settings.acting
    is_leaning = holds or _find_largest(layer.shift, layer.feet)
    if not (is_leaning or np.count_nonzero(layer.turns)):
        return state.local, BentPose(own, state.world), layer
    turns = layer.turns * body.freedom
    turns[0] = clamp_norm(turns[0], tuning.widest_pelvis_turn) * layer.standing
    # Gestures that add up stop at the end of each joint's range.
    angles = measure_hinges(state.local).take(_HINGES)
    least, most = np.minimum(_LEAST - angles, 0.0), np.maximum(_MOST - angles, 0.0)
    turns[_TRUNK] = np.minimum(np.maximum(turns[_TRUNK], least), most)
    local = state.local @ rotvec_to_matrix(turns)
    world = local_to_world(local)
    positions = state.root + body.fitter.locate_joints(world)
    counter = -tuning.counterweight * _ABOVE_HIPS.dot(positions - own) * HORIZONTAL
    clip = body.clip.get_block(cue.step)
    upright = clip.positions[cue.step - clip.first, 0, 2] - clip.ground_heights[cue.step - clip.first]
    sunk = max(upright - state.root[2] + state.ground_height, 0)  # a long step has already taken it this far down
    move = layer.standing * (
        counter - max(layer.sink * min(body.size, body.leg_lengths[0] / _SHORT_LEG) - sunk / 2, 0) * UP
    )
    if body.terrain.colliders:
        move = move + layer.standing * _measure_give(cue, own, BentPose(positions + move, world))
    if is_leaning:
        layer = _lean_to_pins(cue, layer, holds, positions + move)
        move = move + layer.shift
    if _find_largest(move, turns[0], layer.feet) > 1e-4:
        root, ankles = state.root + move, own.take(ANKLES, 0) + layer.feet
        legs = Legs(local, root, body.skeleton.offsets)
        drop = legs.measure_drop(ankles) * UP
        local = legs.reach(ankles + drop, state.world.take(ANKLES, 0))
        world = local_to_world(local)
        positions = root - drop + body.fitter.locate_joints(world)
    return local, BentPose(positions, world), layer


def _lean_to_pins(cue: Cue, layer: Layer, holds: list[Hold], positions: np.ndarray) -> Layer:
    """The `layer` with the pelvis and the feet of the joints' `positions` (22, 3) moved toward the pins."""
    body, kept = cue.body, 1 - cue.body.settings.acting.fading_rate
    shift, feet = kept * layer.shift, kept * layer.feet
    for hold in holds:
        if hold.is_foot:
            plain = cue.state._replace(acted=None, correction=None)
            feet[hold.side] = hold.weigh(cue) * (hold.locate(cue) - locate_shown_parts(body, plain)[0][hold.part])
        shift = shift + hold.weigh(cue) * hold.measure_shortfall(cue, positions + shift, 0.97 + 0.03 * hold.is_foot)
    shift = clamp_norm(shift, body.settings.direction.farthest_lean * body.size)
    shift[2] = min(shift[2], 0)
    return layer._replace(shift=shift, feet=feet)


def _find_largest(*vectors: np.ndarray) -> float:
    """The greatest magnitude among a few numbers."""
    return float(max(map(abs, chain(*[each.ravel().tolist() for each in vectors]))))


def _measure_give(cue: Cue, own: np.ndarray, bent: BentPose) -> np.ndarray:
    """(3,) how far the hips move away, so that the trunk bends against a wall and not into it."""
    body = cue.body
    before, after = (
        (SPHERE_WEIGHTS @ joints + body.spheres.turn_offsets(world))[_IS_TRUNK]
        for joints, world in ((own, cue.state.world), bent)
    )
    radii = body.spheres.radii[_IS_TRUNK]
    near = body.terrain.find_contacts(after, radii, 0, cue.step * body.frames_per_step, before, 0)
    give = np.zeros(3)
    for sphere, normal, gap in zip(near.spheres, near.normals, near.gaps, strict=True):
        depth = min(-gap, (before[sphere] - after[sphere]) @ normal)
        give += max(depth - give @ normal, 0) * normal * HORIZONTAL
    return give


def _play_arm(
    cue: Cue, gestures: tuple[Gesture, ...], pose: BentPose, side: int, last: ArmPlay | None
) -> ArmPlay | None:
    body, own, tuning = cue.body, cue.state.local.take(ARMS[side], 0), cue.body.settings.acting
    owner, wanted, seconds = None, own, tuning.letting_go_seconds
    is_free = min(body.freedom.take(ARMS[side, :2]).tolist()) > 0.5
    for gesture in sorted(gestures, key=lambda gesture: (gesture.rank, gesture.start), reverse=True):
        if (is_free or isinstance(gesture, Hold)) and (arm := gesture.pose_arm(cue, pose, side)) is not None:
            owner, wanted = (type(gesture), gesture.start), arm
            seconds = gesture.measure_reaching() if isinstance(gesture, Hold) else gesture.reaching_seconds
            break
    if last is None:
        if owner is None:
            return None
        last = ArmPlay(owner, None, 0, own)
    elif last.owner != owner:
        last = ArmPlay(owner, last.shown, 0, last.shown)
    progress = min(last.progress + 1 / max(body.count_steps(seconds), 1), 1)
    if progress < 1:
        wanted = blend_arms(side, own if last.origin is None else last.origin, wanted, ease(progress))
    if _is_farther(last.shown, wanted, tuning.fastest_joint):
        wanted = blend_arms(side, last.shown, wanted, 1, tuning.fastest_joint)
    elif owner is None and progress == 1:
        return None
    if body.terrain.colliders and not (progress == 1 and owner and owner[0] is Hold):
        wanted = keep_arm_clear(cue, pose, side, wanted)
        if _is_farther(last.shown, wanted, 2 * tuning.fastest_joint):  # a wall may fold it faster than it moves itself
            wanted = blend_arms(side, last.shown, wanted, 1, 2 * tuning.fastest_joint)
    return ArmPlay(owner, last.origin, progress, wanted)


def _is_farther(first: np.ndarray, second: np.ndarray, angle: float) -> bool:
    """Whether any of two sets of rotations (N, 3, 3) are more than `angle` apart."""
    return bool(min((first * second).sum((1, 2)).tolist()) < 1 + 2 * math.cos(angle))
