"""What stays the same about a character throughout a simulation."""

from functools import cached_property
from itertools import product

import numpy as np

from ...motion.rotations import rotate
from ...motion.skeleton import JOINT, JOINT_COUNT, JOINT_NAMES
from ...scene.body import GRAVITY, Body
from ..planning.gait import GaitModel
from ..range_of_motion import RangeOfMotion
from ..scene import Character
from ..solver.projective_dynamics import FactoredSystem
from ..state import CharacterState
from ..stepped_motion import SteppedClip
from .particles import (
    ANKLES,
    BALLS,
    COLLARS,
    ELBOWS,
    FEET,
    HIPS,
    IS_ANCESTOR,
    KNEES,
    MASS_SHARES,
    PARENT,
    SHOULDERS,
    STEP_RATE,
    UP,
    WRISTS,
    gather_shoe_points,
    measure_standing_heights,
    norm,
)
from .rotation_fitting import RotationFitter

BONE_STIFFNESS = 80.0
"""Of a bone 0.4 m long, in mean particles' masses. Shorter bones are stiffer."""
TRUSS_STIFFNESS, SPLINT_STIFFNESS = 20.0, 400.0
"""In mean particles' masses."""
GIVE_LENGTH = 0.62
"""Metres along the bones over which a blow's effect falls to 1/e."""
GIVE_DEPTH = 0.28
"""The same, besides, for what is below the blow and so nearer to the ground's hold."""
_RADII = {"pelvis": 0.1, "hip": 0.085, "knee": 0.055, "ankle": 0.06, "foot": 0.02, "neck": 0.07, "head": 0.1}
_RADII |= {"spine1": 0.1, "spine2": 0.1, "spine3": 0.105, "collar": 0.08, "shoulder": 0.055, "elbow": 0.04}
_RADII |= {"wrist": 0.04}
_AT = np.eye(JOINT_COUNT)
# Long bones get spheres between their ends: the far joint, how far along, and the radius.
_BETWEEN = [(KNEES, 0.35, 0.07), (KNEES, 0.68, 0.06), (ANKLES, 0.33, 0.05), (ANKLES, 0.66, 0.045)]
_BETWEEN += [(ELBOWS, 0.5, 0.045), (WRISTS, 0.5, 0.04)]
# A toe's tip lies on from the ball, and some of the shin's direction lifts it level with that.
_TOE_TIPS = _AT[BALLS] + 0.38 * (_AT[BALLS] - _AT[ANKLES]) + 0.06 * (_AT[KNEES] - _AT[ANKLES])
SPHERES = np.concatenate([_AT, _TOE_TIPS, *(at * _AT[ends] + (1 - at) * _AT[PARENT[ends]] for ends, at, _ in _BETWEEN)])
"""(36, 22) from the particles to the centres of the spheres that things can touch. The first 22 are the particles."""
TOES = [JOINT_COUNT, JOINT_COUNT + 1]
_SPHERE_RADII = np.array(
    [_RADII[name.split("_")[-1]] for name in JOINT_NAMES]
    + [_RADII["foot"]] * 2
    + [radius for *_, radius in _BETWEEN for _ in range(2)]
)
_BRACES = [(*HIPS,), (*COLLARS,), *((hip, JOINT["spine1"]) for hip in HIPS), *((c, JOINT["neck"]) for c in COLLARS)]
_EDGES = np.array([_AT[a] - _AT[b] for a, b in [*enumerate(PARENT), *_BRACES][1:]])
_SPINE = [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3", "neck", "head")]
_TIES = [*product(HIPS, _SPINE[2:5]), *product([*COLLARS, *SHOULDERS], _SPINE[1:]), (*SHOULDERS,)]
# A joint of the spine also keeps its distance from the line between its neighbours, or it would buckle in an impact.
_BOWS = [(1, 0, 2, 0.45), (2, 1, 4, 0.38), (3, 2, 4, 0.24), (3, 1, 4, 0.53), (4, 3, 5, 0.5)]
_TRUSS = np.array(
    [_AT[a] - _AT[b] for a, b in _TIES]
    + [
        3 * (_AT[_SPINE[joint]] - (1 - at) * _AT[_SPINE[low]] - at * _AT[_SPINE[high]])
        for joint, low, high, at in _BOWS
    ]
)


class ParticleBody:
    def __init__(self, character: Character, step_seconds: float, floor_height: float) -> None:
        skeleton = character.motion.skeleton
        self.character, self.step_seconds, self.floor_height = character, step_seconds, floor_height
        self.size, self.body, self.bones = skeleton.size, Body(skeleton), RotationFitter(skeleton)
        self.range_of_motion = RangeOfMotion(skeleton)
        self.clip = SteppedClip(
            character.motion, self.body, round(character.motion.fps * step_seconds, 9), floor_height
        )
        self.tempo = step_seconds * STEP_RATE / self.size**0.5
        """A step, in the prior's own."""
        self.fall = GRAVITY * step_seconds**2
        """Metres a step squared."""
        self.masses = character.mass * MASS_SHARES[:, None]
        self.weight = character.mass * self.fall
        """As the impulse of one step."""
        self.standing_heights = measure_standing_heights(skeleton)
        heels = gather_shoe_points(skeleton)[:, :2]
        self.heel_behind, self.heel_radius = float(-heels[..., 2].min()), float(heels[..., 3].min())
        """Metres: the heel's sphere, which the ankle rolls over."""
        self.leg_lengths = (norm(skeleton.offsets[KNEES]) + norm(skeleton.offsets[ANKLES]))[:, 0].tolist()
        self.toes_out = [complex(ahead, left) for left, _, ahead in skeleton.offsets[BALLS]]
        """Where each foot points at rest, as ahead + i left."""
        self.radii = self.size * _SPHERE_RADII
        self.radii[FEET] = self.standing_heights
        self.spread = self._spread()
        """(22, 22) how far each particle's target moves for a unit impulse on the column's."""
        self.tone = np.ones((JOINT_COUNT, 1))
        for name, stiffness in character.joint_stiffness.items():
            below = IS_ANCESTOR[JOINT[name]] & (np.arange(JOINT_COUNT) != JOINT[name])
            self.tone[below] *= (1 + min(stiffness, 0)) ** 4
        self.splints = [
            (JOINT[name], child, SPLINT_STIFFNESS * stiffness**3)
            for name, stiffness in character.joint_stiffness.items()
            for child in np.flatnonzero(JOINT[name] == PARENT)
            if stiffness > 0 and JOINT[name]
        ]
        """Springs across its stiff joints: the joint, a child of it, and the stiffness."""
        self._factored: dict[tuple[float, bool, float, bool], FactoredSystem] = {}
        at_rest = skeleton.joints[self.body.point_joints] + self.body.point_offsets
        owners = norm(at_rest[:, None] - skeleton.joints)[..., 0].argmin(1)
        self._from_owners, self._owned = at_rest - skeleton.joints[owners], owners == np.arange(JOINT_COUNT)[:, None]

    @cached_property
    def gait(self) -> GaitModel:
        return GaitModel(self.body)

    def coasting(self, state: CharacterState, shove: np.ndarray | float = 0.0) -> np.ndarray:
        """(22, 3) where momentum, gravity and the `shove` of pushes alone would take the particles in a step."""
        return np.asarray(state.positions + state.velocities + shove - self.fall * UP)

    def steps(self, seconds: float) -> float:
        """Of an adult's `seconds`, for a body of this size."""
        return seconds * STEP_RATE / self.tempo

    def factored(
        self, pull: float, impaired: bool = False, bones: float = BONE_STIFFNESS, trussed: bool = False
    ) -> FactoredSystem:
        """`pull` is the targets' weight, in particles' masses. A `trussed` trunk keeps its shape without them."""
        key = pull, impaired, bones, trussed
        if key not in self._factored:
            extra = [(edge, TRUSS_STIFFNESS) for edge in _TRUSS] if trussed else []
            if impaired:
                extra += [(_AT[PARENT[joint]] - _AT[child], stiffness) for joint, child, stiffness in self.splints]
            edges = np.array([*_EDGES, *(edge for edge, _ in extra)])
            rest_lengths = norm(edges @ self.body.skeleton.joints)
            stiffness = bones * 0.4 * self.size / np.maximum(rest_lengths, 1e-9)
            stiffness[len(_EDGES) :, 0] = [each for _, each in extra]
            stiffness *= self.masses.mean()
            weights = pull * self.masses * (self.tone if impaired else 1)
            self._factored[key] = FactoredSystem.of(self.masses, weights, (edges, rest_lengths, stiffness), self.spread)
        return self._factored[key]

    def depths(self, world: np.ndarray) -> np.ndarray:
        """(22,) how far the skin reaches below each particle, for world rotations (22, 3, 3)."""
        below = self.body.point_radii - rotate(world[self.body.point_joints], self._from_owners)[:, 2]
        return np.asarray((self._owned * below).max(1).clip(0.02 * self.size, None))

    def _spread(self) -> np.ndarray:
        """What is near the blow takes most of it. Feet take none, unless it lands on their leg."""
        bones = norm(self.body.skeleton.offsets)[:, 0] / self.size
        apart = np.einsum("b,bij->ij", bones, IS_ANCESTOR[:, :, None] != IS_ANCESTOR[:, None, :])
        heights = self.body.skeleton.joints[:, 1] / self.size
        shares = np.exp(-apart / GIVE_LENGTH - np.maximum(heights - heights[:, None], 0) / GIVE_DEPTH)
        shares[FEET] *= IS_ANCESTOR[np.tile(KNEES, 2)]
        return np.asarray(shares / (self.masses * shares).sum(0))
