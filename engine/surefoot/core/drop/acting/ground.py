"""Acting for the rigid body: muscle targets that cover the head in a tumble, and that writhe once it lies."""

import math

import numpy as np

from ...motion.skeleton import JOINT_NAMES
from ..character.particle_body import ParticleBody
from ..rigid.joints import mirror_angles, write_angles
from ..state import CharacterState
from .gesture import ease

_CURL = write_angles(
    spine1=(24, 0, 0), spine2=(14, 0, 0), spine3=(8, 0, 0), neck=(18, 0, 0), head=(10, 0, 0), collar=(0, -18, 8),
    left_hip=(-80, 0, 6), left_knee=(105, 0, 0), right_hip=(-50, 0, 6), right_knee=(80, 0, 0), ankle=(15, 0, 0),
)  # fmt: skip
_ON_HEAD = write_angles(shoulder=(-35, -72, 5), elbow=(20, -128, 0))
_ON_TRUNK = write_angles(shoulder=(45, -38, -62), left_elbow=(0, -105, 0), right_elbow=(0, -85, 0))
_IS_ARM = np.array([name.endswith(("shoulder", "elbow", "wrist")) for name in JOINT_NAMES])[:, None]
_COVERED, _CLUTCHED = np.where(_IS_ARM, _ON_HEAD, _CURL), np.where(_IS_ARM, _ON_TRUNK, _CURL)
_ROCKING = write_angles(
    spine1=(0, 12, 5), spine2=(0, 12, 0), neck=(-8, 18, 0), head=(0, 20, 0), left_hip=(22, 0, 12),
    left_knee=(-25, 0, 0), right_hip=(-22, 0, -12), right_knee=(25, 0, 0),
)  # fmt: skip
_ROCKS_A_SECOND = 0.55


def count_writhing_steps(body: ParticleBody, state: CharacterState) -> float:
    """For which it writhes once it lies. One that gets up does so only in the time that it is told to stay down."""
    character, wound = body.character, state.wound
    if not wound or character.strength < body.settings.transitions.rag_doll_strength:
        return 0.0
    steps = body.count_steps(body.settings.acting.writhing_seconds * 2 * character.acting)
    return min(steps, state.direction.down_seconds / body.step_seconds) if character.gets_up else steps


def act_on_ground(
    body: ParticleBody, state: CharacterState, step: int, angles: np.ndarray, tone: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A falling or lying body's muscle targets (22, 3) and tone (22,), with its acting."""
    wound, lying, second = state.wound, state.direction.lying_steps, body.count_steps(1)
    if not wound or not lying:
        return angles, tone
    writhing = ease(lying / (0.5 * second)) * ease((count_writhing_steps(body, state) - lying) / (0.7 * second))
    # A blow to a body that is already down makes it curl up behind its arms.
    age = (step - wound.step) / second
    covering = ease(age / 0.15) * ease((1.3 - age) / 0.6) * wound.was_down
    if not (share := max(writhing, covering) * min(4 * body.character.strength, 1)):
        return angles, tone
    pose = _COVERED if wound.was_down or JOINT_NAMES[wound.joint] in ("head", "neck") else _CLUTCHED
    pose = pose + math.sin(2 * math.pi * _ROCKS_A_SECOND * lying / second) * writhing * _ROCKING
    effort = share * body.settings.acting.writhing_tone * (0.5 + body.character.acting)
    pose = mirror_angles(pose) if wound.side else pose
    return angles + (effort / (effort + tone))[:, None] * (pose - angles), tone + effort
