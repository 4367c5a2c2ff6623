"""What meets whom in one step."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..motion.skeleton import JOINT_COUNT
from .character.particle_body import ParticleBody
from .projectiles import Flight, Impact, find_impact
from .scene import Scene
from .solver.contact_rows import between
from .solver.projective_dynamics import ContactRows
from .state import SIMULATED, CharacterState, Mode
from .surroundings import INTRUSION


class PushSchedule:
    def __init__(self, scene: Scene, step_seconds: float) -> None:
        self._pushes, self._seconds = scene.pushes, step_seconds
        spans = np.array([(push.frame / scene.fps, push.frame / scene.fps + push.seconds) for push in scene.pushes])
        self._starts, self._ends = spans.reshape(-1, 2).T / step_seconds

    def during(self, step: int) -> dict[int, np.ndarray]:
        """For each character that is pushed, the impulses (22, 3) on its particles."""
        impulses: dict[int, np.ndarray] = defaultdict(lambda: np.zeros((JOINT_COUNT, 3)))
        shares = np.minimum(self._ends, step + 1) - np.maximum(self._starts, step)
        for index in np.flatnonzero(shares > 1e-6).tolist():
            push = self._pushes[index]
            impulses[push.character][push.joint_index] += np.multiply(push.force, shares[index] * self._seconds**2)
        return dict(impulses)


def find_impacts(
    flights: dict[int, Flight],
    figures: Sequence[ParticleBody],
    states: Sequence[CharacterState],
    aheads: Sequence[np.ndarray],
) -> dict[int, tuple[int, Impact]]:
    """For each ball that strikes, whom and how. `aheads` are where each character's particles are going."""
    found: dict[int, tuple[int, Impact]] = {}
    for index, flight in flights.items():
        for whom, (figure, state, ahead) in enumerate(zip(figures, states, aheads, strict=True)):
            hit = find_impact(flight, figure, state.positions, ahead)
            if hit and (index not in found or hit.share < found[index][1].share):
                found[index] = whom, hit
    return found


def find_collisions(
    figures: Sequence[ParticleBody], states: Sequence[CharacterState], aheads: Sequence[np.ndarray]
) -> dict[tuple[int, int], ContactRows]:
    found = {}
    for first, second in combinations(range(len(states)), 2):
        pair = states[first], states[second]
        if pair[0].mode is pair[1].mode is Mode.RESTING:
            continue
        spared = INTRUSION * (pair[0].mode not in SIMULATED and pair[1].mode not in SIMULATED)  # clips may brush
        if met := between((figures[first], figures[second]), pair, [aheads[first], aheads[second]], spared):
            found[first, second] = met
    return found
