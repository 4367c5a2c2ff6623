"""A character's state after a step, and the interface of the behaviours that take it to the next step.

No state or array is ever changed in place, so a simulation can be resumed from any earlier step.
"""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from .character.particle_body import ParticleBody
from .character.particles import UP
from .rigid.body import Held, Neighbours, RigidState
from .solver.projective_dynamics import FactoredSystem
from .stepped_motion import SteppedMotion
from .surroundings import Surroundings


class Behaviour:
    """What a character is doing. Each subclass is a frozen dataclass whose fields are that behaviour's own state.

    Subclass `SimulatedBehaviour`, `KinematicBehaviour`, or a `PassiveBehaviour` such as `rigid.RigidBehaviour`.
    """

    is_on_feet: ClassVar[bool] = False  # it leans on obstacles, and its limbs pass through each other
    is_still: ClassVar[bool] = False  # it does not move until something touches it


class Correction(NamedTuple):
    """What keeps a pose in range, and out of itself and the scene."""

    turns: np.ndarray  # (22, 3) rotation vectors, in each joint's own axes
    shift: np.ndarray  # (3,) of the pelvis
    local: np.ndarray  # (22, 3, 3) the pose with them
    has_failed: bool  # whether the pose is still inside the scene, or a leg had to give way far


class ActedPose(NamedTuple):
    """The pose with its gestures. Physics goes on from the pose without them."""

    local: np.ndarray  # (22, 3, 3)
    root: np.ndarray  # (3,)
    moves: np.ndarray  # (22, 3) metres that they move each particle, for collisions
    share: float  # of a correction that it needs at least; it falls to 0 as the gestures end
    is_busy: bool  # whether a gesture has yet to end


class Wound(NamedTuple):
    """The last hit that the character felt."""

    joint: int
    step: int
    side: int  # the seed's choice
    was_down: bool


class Direction(NamedTuple):
    """What the animator has asked of the present response, and what has come of that."""

    delay: int = 0  # steps that the clip has waited
    shift: tuple[float, float] = (0.0, 0.0)  # metres that the clip has been moved
    mark: tuple[float, ...] | None = None
    deadline: float = math.inf  # the step by which it is to be back on the clip
    allowed_seconds: float = 0.0  # from the push to that step
    collapse_step: float = math.inf  # from which it is limp, until it gets up
    down_seconds: float = 0.0  # for which it is to lie
    lying_steps: int = 0  # for which it has
    is_impaired: bool = False  # whether keys make a joint limp or stiff now

    @property
    def has_moved_clip(self) -> bool:
        return bool(self.delay or any(self.shift))


class CharacterState(NamedTuple):
    """What every behaviour has in common. Velocities are in metres a step."""

    behaviour: Behaviour
    positions: np.ndarray  # (22, 3) of the particles
    velocities: np.ndarray  # (22, 3)
    local: np.ndarray  # (22, 3, 3) the joints' rotations
    world: np.ndarray  # (22, 3, 3) the same, in the world
    root: np.ndarray  # (3,) the pelvis in that pose
    down: np.ndarray  # (4,) whether each heel, then each ball, is on the ground
    ground_height: float  # of what it stands on
    previous_local: np.ndarray  # (22, 3, 3) `local` a step ago
    local_at_touch: np.ndarray  # (22, 3, 3) `local` when it left its clip or finished rising; stiff joints keep this
    touch_step: int = 0  # the last step at which something hit it
    strength: float = 1.0
    ground_velocity: np.ndarray = np.zeros(3)
    was_carried: bool = False  # whether its ground has ever moved, after which it does not return to the clip's path
    is_on_slope: bool = False
    swing_steps: np.ndarray = np.zeros(2, int)  # for which each foot has been off the ground
    quiet_steps: int = 0  # for which it has hardly moved
    prior_energy: float = np.nan  # mean square metres from the particles to the prior's sample
    rigid: RigidState | None = None  # while the rigid body has taken over
    correction: Correction | None = None
    mishaps: int = 0  # falls and failed get-ups since it was last hit
    waypoint: np.ndarray | None = None  # (3,) by which it walks round something, on its way back to the clip
    is_stranded: bool = False  # whether it has given up going back
    footing: float = -np.inf  # the height of the last collider that its clip stood on
    note: str = ""  # the last thing that it could not do, for the animator
    acted: ActedPose | None = None
    wound: Wound | None = None
    is_foot_pinned: bool = False
    held: Held = ()  # the pins that it has hold of, where they are after the next step
    direction: Direction = Direction()

    @property
    def is_simulated(self) -> bool:
        return isinstance(self.behaviour, SimulatedBehaviour | PassiveBehaviour)

    @property
    def shown(self) -> np.ndarray:
        """(22, 3, 3) the joints' rotations in the result."""
        return self.correction.local if self.correction else self.acted.local if self.acted else self.local

    @property
    def shown_root(self) -> np.ndarray:
        root = self.acted.root if self.acted else self.root
        return root + self.correction.shift if self.correction else root

    def coast(self, body: ParticleBody, push: np.ndarray | float = 0.0) -> np.ndarray:
        """(22, 3) where momentum, gravity and `push` alone would take the particles in a step."""
        return np.asarray(self.positions + self.velocities + push - body.gravity * UP)


class StepInputs(NamedTuple):
    """What a simulated behaviour knows in one step."""

    body: ParticleBody
    state: CharacterState
    step: int
    surroundings: Surroundings
    push: np.ndarray  # (22, 3) metres that pushes move each particle in this step
    noise: np.ndarray  # (samples, `LATENT_SIZE`) standard normal, decided by the seed, the character and the step
    is_left_footed: bool  # in this take


class Drive(NamedTuple):
    """What a simulated behaviour asks of the solver in one step."""

    system: FactoredSystem  # the springs, and how hard the targets pull
    targets: np.ndarray  # (22, 3) where the particles are pulled
    guide: np.ndarray  # (22, 3, 3) local rotations, for the twist that particles do not show
    push: np.ndarray  # (22, 3) `StepInputs.push`, as the body takes it
    down: np.ndarray  # (4,) the heels and balls that it stands on
    foot_floors: np.ndarray | None  # (4,) heights that the `FEET` stay above; None if contact is switched off
    prior_sample: np.ndarray | None = None  # (22, 3) before range of motion and foot placement changed it


class SimulatedBehaviour(Behaviour, ABC):
    """The solver moves the body, toward targets that the behaviour sets."""

    @abstractmethod
    def drive(self, inputs: StepInputs) -> Drive: ...

    def measure_belt(self, body: ParticleBody, step: int) -> np.ndarray:
        """(3,) metres a step at which its ground seems to move, as it does under a clip that walks in place."""
        return np.zeros(3)


class PassiveBehaviour(Behaviour, ABC):
    """The behaviour moves the body by its own physics. The solver only says how hard other bodies hit it."""

    @abstractmethod
    def advance(
        self, body: ParticleBody, state: CharacterState, step: int, kicks: np.ndarray, neighbours: Neighbours
    ) -> CharacterState:
        """The state after `step`. `kicks` (22, 3) are the metres that pushes and other bodies move each joint in it."""


class KinematicBehaviour(Behaviour, ABC):
    """The behaviour sets the pose itself, and no physics runs until something touches the body."""

    @abstractmethod
    def play(self, body: ParticleBody, state: CharacterState, step: int) -> CharacterState:
        """The state at `step`, given the `state` one step earlier."""


def read_state(behaviour: Behaviour, motion: SteppedMotion, step: int) -> CharacterState:
    """The state of a body that is exactly on `motion` at `step`."""
    now, before = step - motion.first, max(step - motion.first - 1, 0)
    positions, rotations = motion.positions, motion.motion.rotations
    return CharacterState(
        behaviour,
        positions=positions[now],
        velocities=positions[now] - positions[before],
        local=rotations[now],
        world=motion.world[now],
        root=positions[now, 0],
        down=motion.down[now],
        ground_height=motion.ground_heights[now],
        previous_local=rotations[before],
        local_at_touch=rotations[now],
        ground_velocity=motion.belt[now],
    )
