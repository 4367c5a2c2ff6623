"""One step of a whole scene: who is touched, what each behaviour asks for, and one solve for all of them."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..motion.resampling import NATIVE_FPS
from ..motion.skeleton import JOINT, JOINT_COUNT
from ..scene.description import Scene
from ..scene.terrain import Terrain
from .behaviours import transitions
from .behaviours.playing import Playing
from .character.particle_body import ParticleBody
from .character.particles import norm
from .latent_noise import LatentNoise
from .projectiles import Flight, Impact, ProjectileState, bounce_off_terrain, find_impact, fly, launch_projectile
from .settings import DropSettings
from .solver.contact_rows import Sweep, collide_characters
from .solver.coupled_solve import DrivenBody, solve_step
from .solver.projective_dynamics import ContactRows
from .state import CharacterState, SimulatedBehaviour, StepInputs, read_state
from .surroundings import Surroundings, find_surroundings

_NO_PUSH = np.zeros((JOINT_COUNT, 3))


class SceneState(NamedTuple):
    characters: tuple[CharacterState, ...]
    projectiles: dict[int, ProjectileState]  # those that have been launched, by their place in the scene


def choose_step_rate(scene: Scene) -> float:
    """Steps a second; more for small bodies. A rate within 9% of the scene's, or of the prior's, is rounded to it."""
    size = np.exp(np.mean([np.log(character.motion.skeleton.size) for character in scene.characters]))
    natural = NATIVE_FPS / float(size) ** 0.5
    return next((rate for rate in (scene.fps, NATIVE_FPS) if abs(np.log(rate / natural)) < 0.09), natural)


class Integrator:
    """It holds only what is constant in a scene, so any step can be taken again from its `SceneState`."""

    def __init__(self, scene: Scene, settings: DropSettings, earlier: "Integrator | None" = None) -> None:
        """Bodies that are the same as in the `earlier` integrator are reused."""
        self.scene, self._settings, self.step_seconds = scene, settings, 1 / choose_step_rate(scene)
        self.frames_per_step = round(scene.fps * self.step_seconds, 9)
        known = earlier.bodies if earlier and earlier.step_seconds == self.step_seconds else []
        known = [body for body in known if body.floor_height == scene.floor_height]
        self.bodies: list[ParticleBody] = [
            next((body for body in known if body.character == character), None)
            or ParticleBody(character, self.step_seconds, scene.floor_height, settings)
            for character in scene.characters
        ]
        self.first_state = SceneState(tuple(read_state(Playing(), b.clip.get_block(0), 0) for b in self.bodies), {})
        heads = [state.positions[JOINT["head"]] for state in self.first_state.characters]
        self._terrain = Terrain(scene.colliders, scene.floor_height, heads)
        self._noise = LatentNoise(scene.seed, settings)
        spans = np.array([(push.frame / scene.fps, push.frame / scene.fps + push.seconds) for push in scene.pushes])
        self._push_starts, self._push_ends = spans.reshape(-1, 2).T / self.step_seconds

    def step(self, now: SceneState, step: int) -> SceneState:
        """From the state `now`, which is at `step`, to the next."""
        frame = (step + 1) * self.frames_per_step
        characters = list(zip(self.bodies, now.characters, strict=True))
        nexts = [transitions.play_next(body, state, step + 1) for body, state in characters]
        sweeps = [_predict_sweep(*character, played) for character, played in zip(characters, nexts, strict=True)]

        impulses, flights = self._sum_pushes(step), self._fly_projectiles(now, step)
        impacts, collisions = _find_impacts(flights, sweeps), _find_collisions(sweeps)
        touched = {*impulses, *(impact.character for impact in impacts.values())}.union(*collisions)

        driven = {}
        for index, (body, state, end, offsets) in enumerate(sweeps):
            near = find_surroundings(body, self._terrain, frame, state.positions, end, offsets, state.ground_height)
            if state.is_simulated or index in touched or transitions.is_disturbed(body, state, near, step):
                driven[index] = self._drive(index, state, near, step, impulses.get(index), offsets)

        if driven:
            outcomes, flights = solve_step(driven, collisions, impacts, flights, self._settings)
            for index, (state, force, blocking) in outcomes.items():
                body = self.bodies[index]
                state = transitions.apply_collision(body, state, step, force, blocking)
                nexts[index] = transitions.choose_next(body, state, step + 1, self._noise.draw_style(index, step))

        projectiles = {
            index: bounce_off_terrain(flight, self._terrain, frame, self.frames_per_step, self._settings.contact)
            for index, flight in flights.items()
        }
        return SceneState(tuple(nexts), projectiles)

    def _sum_pushes(self, step: int) -> dict[int, np.ndarray]:
        """For each character that is pushed in this step, the impulses (22, 3) on its particles, in kg m."""
        impulses: dict[int, np.ndarray] = defaultdict(lambda: np.zeros((JOINT_COUNT, 3)))
        shares = np.minimum(self._push_ends, step + 1) - np.maximum(self._push_starts, step)
        for index in np.flatnonzero(shares > 1e-6).tolist():
            push = self.scene.pushes[index]
            impulses[push.character][push.joint_index] += np.multiply(push.force, shares[index] * self.step_seconds**2)
        return dict(impulses)

    def _fly_projectiles(self, now: SceneState, step: int) -> dict[int, Flight]:
        flights, seconds = {}, self.step_seconds
        for index, projectile in enumerate(self.scene.projectiles):
            launch_step = projectile.frame / self.frames_per_step
            if launch_step < step + 1 - 1e-6:
                start = now.projectiles.get(index) or launch_projectile(
                    projectile, (step - launch_step) * seconds, seconds
                )
                flights[index] = fly(projectile, start, seconds)
        return flights

    def _drive(
        self,
        index: int,
        state: CharacterState,
        surroundings: Surroundings,
        step: int,
        impulses: np.ndarray | None,
        sphere_offsets: np.ndarray,
    ) -> DrivenBody:
        """Asks a character's behaviour for its targets. A kinematic character first becomes a simulated one."""
        body, push = self.bodies[index], _NO_PUSH
        if impulses is not None:
            state = transitions.apply_touch(body, state, step, norm(impulses.sum(0))[0] / body.weight)
            push = body.push_spread @ impulses
        elif not state.is_simulated:
            state = transitions.apply_touch(body, state, step)
        state = transitions.match_clip_posture(body, state, step)
        assert isinstance(state.behaviour, SimulatedBehaviour)
        inputs = StepInputs(body, state, step, surroundings, push, self._noise.draw_codes(index, step))
        return DrivenBody(body, state, surroundings, state.behaviour.drive(inputs), sphere_offsets)


def _predict_sweep(body: ParticleBody, state: CharacterState, played: CharacterState) -> Sweep:
    end = state.positions + state.velocities if state.is_simulated else played.positions
    return Sweep(body, state, end, body.spheres.turn_offsets(played.world))


def _find_impacts(flights: dict[int, Flight], sweeps: list[Sweep]) -> dict[int, Impact]:
    """The earliest impact of each projectile that has one."""
    impacts = {}
    for index, flight in flights.items():
        found = [impact for character, sweep in enumerate(sweeps) if (impact := find_impact(flight, character, sweep))]
        if found:
            impacts[index] = min(found, key=lambda impact: impact.time)
    return impacts


def _find_collisions(sweeps: list[Sweep]) -> dict[tuple[int, int], ContactRows]:
    pairs = combinations(range(len(sweeps)), 2)
    return {(a, b): contacts for a, b in pairs if (contacts := collide_characters(sweeps[a], sweeps[b]))}
