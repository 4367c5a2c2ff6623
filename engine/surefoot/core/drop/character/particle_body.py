"""A character's particle body: its masses, springs and spheres, and all else that is constant during a simulation."""

from copy import copy
from functools import cached_property, lru_cache

import numpy as np

from ...motion.kinematics import BonePoints
from ...motion.resampling import NATIVE_FPS
from ...motion.skeleton import ANCESTRY, JOINT, JOINT_COUNT, JOINT_NAMES, Skeleton
from ...scene.body import GRAVITY, Body
from ...scene.contacts import unpack_supports
from ...scene.description import Character
from ...scene.limits import MOST_CHARACTERS
from ...scene.pin_points import list_pin_points
from ...scene.terrain import Terrain
from ..planning.gait import GaitModel
from ..range_of_motion import RangeOfMotion
from ..rigid.body import RigidBody
from ..rigid.joints import clamp_angles, measure_angles
from ..settings import DropSettings
from ..solver.projective_dynamics import FactoredSystem, factorise_system
from ..stepped_motion import SteppedClip
from .particles import (
    ANKLES,
    BALLS,
    COLLARS,
    FEET,
    HIPS,
    IS_ANCESTOR,
    KNEES,
    MASS_SHARES,
    PARENT,
    SPINE,
    gather_shoe_points,
    measure_standing_heights,
    norm,
)
from .rotation_fitting import RotationFitter
from .spheres import CollisionSpheres

# A spring is a row of weights over the particles, and keeps the length of their weighted sum.
_AT = np.eye(JOINT_COUNT)
_BRACES = [(*HIPS,), (*COLLARS,), *((hip, JOINT["spine1"]) for hip in HIPS), *((c, JOINT["neck"]) for c in COLLARS)]
_BONES = np.array([_AT[a] - _AT[b] for a, b in [*enumerate(PARENT), *_BRACES][1:]])
"""The bones, and braces that make the pelvis and the chest rigid."""


@lru_cache(maxsize=MOST_CHARACTERS)
def _fit_gait_model(skeleton: Skeleton) -> GaitModel:
    """It outlives an edit to the character's settings, since fitting it would hold up the preview."""
    return GaitModel(Body(skeleton))


def _attach_points(body: Body) -> BonePoints:
    """The body's 42 points, from the pelvis."""
    joints, offsets = np.append(PARENT, body.point_joints), np.vstack([body.skeleton.offsets, body.point_offsets])
    return BonePoints(joints, offsets, np.hstack([ANCESTRY[body.point_joints], np.eye(len(body.point_joints))]))


def _measure_reach(body: Body) -> float:
    """The most metres from the pelvis to the skin, in any pose."""
    chains = ANCESTRY.dot(norm(body.skeleton.offsets))[body.point_joints] + norm(body.point_offsets)
    return float((chains[:, 0] + body.point_radii).max())


class ParticleBody:
    """Lengths are metres, and times are steps of `step_seconds`."""

    def __init__(
        self, character: Character, step_seconds: float, scenery: Terrain, neighbours: int, settings: DropSettings
    ) -> None:
        """`scenery` is the scene's floor and colliders, and `neighbours` the number of other characters in it."""
        self.character, self.settings, self.scenery, self._neighbours = character, settings, scenery, neighbours
        self.step_seconds, self.floor_height = step_seconds, scenery.floor_height
        supports = [support.collider() for support in unpack_supports(character.motion.supports)]
        self.supports = Terrain(supports, self.floor_height)
        self.terrain = (
            Terrain([*scenery.colliders, *supports], self.floor_height, scenery.occupied) if supports else scenery
        )
        """The scenery, and the supports that came with its clip. Those are there for this character alone."""
        self.skeleton = skeleton = character.motion.skeleton
        self.size, self.capsule_body = skeleton.size, Body(skeleton)
        self.spheres = CollisionSpheres(self.capsule_body, settings.body.sphere_margin * self.size)
        self.fitter, self.range_of_motion = RotationFitter(self.capsule_body, settings.pose), RangeOfMotion(skeleton)
        self.skin_points = _attach_points(self.capsule_body)
        self.reach = _measure_reach(self.capsule_body)
        self.frames_per_step = round(character.motion.fps * step_seconds, 9)
        self.clip = SteppedClip(character.motion, self.capsule_body, self.frames_per_step, self.floor_height)

        self.tempo = step_seconds * NATIVE_FPS / self.size**0.5
        """How many of an adult's steps one step is worth. Time scales with the square root of size."""
        self.gravity = GRAVITY * step_seconds**2
        """Metres a step squared."""
        self.masses = character.mass * MASS_SHARES[:, None]
        """(22, 1) kg."""
        self.weight = character.mass * self.gravity
        """The impulse of gravity in one step."""
        self.push_spread = self._compute_push_spread()
        """(22, 22) how far the row's particle moves for a unit impulse on the column's."""

        self.standing_heights = measure_standing_heights(skeleton)
        heels = gather_shoe_points(skeleton)[:, :2]
        self.heel_behind, self.heel_radius = float(-heels[..., 2].min()), float(heels[..., 3].min())
        """How far behind the ankle the heel's sphere is, and its radius. The foot rolls over it."""
        self.leg_lengths = (norm(skeleton.offsets[KNEES]) + norm(skeleton.offsets[ANKLES]))[:, 0].tolist()
        self.foot_directions = [complex(ahead, left) for left, _, ahead in skeleton.offsets[BALLS]]
        """Where each foot points at rest, as ahead + i left."""
        self.pin_points = list_pin_points(self.capsule_body)
        self._apply_joint_stiffness()

    def copy(self, character: Character | None = None) -> "ParticleBody":
        """A body that shares this one's models. `character` may differ in all but its clip and its mass."""
        body = copy(self)
        vars(body).update(rigid=self.rigid, gait_model=self.gait_model)
        if character:
            body.character = character
            if character.joint_stiffness != self.character.joint_stiffness:
                body._apply_joint_stiffness()
        return body

    def _apply_joint_stiffness(self) -> None:
        character, settings = self.character, self.settings
        self.freedom = np.array([[1 - abs(character.joint_stiffness.get(name, 0))] for name in JOINT_NAMES])
        """(22, 1) the share of a gesture that each joint plays."""
        self.muscle_tone, self.limpness = np.ones((JOINT_COUNT, 1)), np.zeros((JOINT_COUNT, 1))
        """The share of the targets' pull that each particle feels, and how limp the joints that carry it are."""
        for name, stiffness in character.joint_stiffness.items():
            beyond = IS_ANCESTOR[JOINT[name]] & (np.arange(JOINT_COUNT) != JOINT[name])
            self.limpness[beyond] += (1 - self.limpness[beyond]) * (1 - (1 + min(stiffness, 0)) ** 4)
            if JOINT[name] not in SPINE:  # nothing would keep a spine in range, so it sags by its targets
                self.muscle_tone[beyond] *= (1 + min(stiffness, 0)) ** 4
        self.splints = [
            (JOINT[name], child, settings.body.splint_stiffness * stiffness**3)
            for name, stiffness in character.joint_stiffness.items()
            for child in np.flatnonzero(JOINT[name] == PARENT)
            if stiffness > 0 and JOINT[name]
        ]
        """The springs across stiff joints: each has the joint, a child of it, and a stiffness."""

        self._excesses: dict[int, np.ndarray] = {}
        self._systems: dict[tuple[float, bool], FactoredSystem] = {}

    @property
    def gait_model(self) -> GaitModel:
        return _fit_gait_model(self.skeleton)

    @cached_property
    def rigid(self) -> RigidBody:
        """The same body in MuJoCo."""
        scene = self.terrain, self.step_seconds, self._neighbours
        return RigidBody(self.capsule_body, self.character.mass, *scene, self.settings.rigid)

    def measure_clip_excess(self, step: int) -> np.ndarray:
        """(22, 3) radians by which the clip's own pose is past the rigid body's range."""
        block = self.clip.get_block(step)
        if block.first not in self._excesses:
            angles = measure_angles(block.motion.rotations)
            self._excesses[block.first] = angles - clamp_angles(angles)
        return np.asarray(self._excesses[block.first][step - block.first])

    def count_steps(self, seconds: float) -> float:
        """The steps that this body needs for what takes an adult `seconds`."""
        return seconds * NATIVE_FPS / self.tempo

    def factorise(self, pull: float, impaired: bool = False) -> FactoredSystem:
        """The solver's constant matrices, computed once for each choice of arguments.

        pull: the weight of the targets, in particle masses.
        impaired: apply the character's stiff and limp joints. Their splints are the last springs.
        """
        key, tuning = (pull, impaired), self.settings.body
        if key not in self._systems:
            splints = self.splints if impaired else []
            extra = [(_AT[PARENT[joint]] - _AT[child], stiffness) for joint, child, stiffness in splints]
            edges = np.array([*_BONES, *(edge for edge, _ in extra)])
            rest_lengths = norm(edges @ self.skeleton.joints)
            stiffness = tuning.bone_stiffness * 0.4 * self.size / np.maximum(rest_lengths, 1e-9)
            stiffness[len(_BONES) :, 0] = [each for _, each in extra]
            stiffness *= self.masses.mean()
            pulls = pull * self.masses * (self.muscle_tone if impaired else 1)
            self._systems[key] = factorise_system(
                self.masses, pulls, (edges, rest_lengths, stiffness), self.push_spread
            )
        return self._systems[key]

    def _compute_push_spread(self) -> np.ndarray:
        """Particles near the push take most of it. A foot takes none, unless the push lands on its own lower leg."""
        tuning, bones = self.settings.body, norm(self.skeleton.offsets)[:, 0] / self.size
        along_bones = np.einsum("b,bij->ij", bones, IS_ANCESTOR[:, :, None] != IS_ANCESTOR[:, None, :])
        heights = self.skeleton.joints[:, 1] / self.size
        below = np.maximum(heights - heights[:, None], 0)
        shares = np.exp(-along_bones / tuning.push_falloff - below / tuning.push_falloff_below)
        shares[FEET] *= IS_ANCESTOR[np.tile(KNEES, 2)]
        return np.asarray(shares / (self.masses * shares).sum(0))
