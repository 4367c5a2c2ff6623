"""One step of a whole scene: who is touched, what each behaviour asks for, and one solve for all of them."""

import math
from bisect import bisect
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..motion.resampling import NATIVE_FPS
from ..motion.skeleton import JOINT, JOINT_COUNT
from ..scene.description import Scene
from ..scene.terrain import Terrain
from .acting.performance import ActingState, feel_hit, keep_pins, perform, sum_efforts, take_hit
from .behaviours import transitions
from .behaviours.playing import Playing
from .character.particle_body import ParticleBody
from .character.particles import norm
from .character.spheres import SPHERE_WEIGHTS
from .direction.directing import direct_next, follow_keys, start_push
from .direction.marks import draw_to_mark
from .direction.variants import BodyVariants
from .latent_noise import LatentNoise
from .projectiles import Flight, Impact, ProjectileState, bounce_off_terrain, find_impact, fly, launch_projectile
from .rigid.clearance import correct_pose
from .rigid.neighbours import Neighbourhood
from .settings import DropSettings
from .solver.contact_rows import Sweep, collide_characters
from .solver.coupled_solve import DrivenBody, solve_step
from .solver.projective_dynamics import ContactRows
from .state import CharacterState, PassiveBehaviour, SimulatedBehaviour, StepInputs, read_state
from .surroundings import find_surroundings
from .undisturbed import are_out_of_reach, is_left_alone

_NO_PUSH = np.zeros((JOINT_COUNT, 3))


class SceneState(NamedTuple):
    characters: tuple[CharacterState, ...]
    projectiles: dict[int, ProjectileState]  # those that have been launched, by their place in the scene
    performances: tuple[ActingState, ...]  # one for each character


def choose_step_rate(scene: Scene) -> float:
    """Steps a second; more for small bodies. A rate within 9% of the scene's, or of the prior's, is rounded to it."""
    size = np.exp(np.mean([np.log(character.motion.skeleton.size) for character in scene.characters]))
    natural = NATIVE_FPS / float(size) ** 0.5
    return next((rate for rate in (scene.fps, NATIVE_FPS) if abs(np.log(rate / natural)) < 0.09), natural)


def has_same_start(old: Scene, new: Scene) -> bool:
    """Whether two scenes agree in everything that acts from the first frame."""
    casts = [[(c.motion, c.target, c.steer_from, c.keys, c.pins) for c in scene.characters] for scene in (old, new)]
    return casts[0] == casts[1] and (old.colliders, old.floor_height) == (new.colliders, new.floor_height)


class Integrator:
    """It holds only what is constant in a scene, so any step can be taken again from its `SceneState`."""

    def __init__(self, scene: Scene, settings: DropSettings, earlier: "Integrator | None" = None) -> None:
        """Bodies that are the same as in the `earlier` integrator are reused."""
        self.scene, self._settings, self.step_seconds = scene, settings, 1 / choose_step_rate(scene)
        self.frames_per_step = round(scene.fps * self.step_seconds, 9)
        if earlier and not has_same_start(earlier.scene, scene):
            earlier = None
        heads = [character.motion[:1].in_world()[0][0, JOINT["head"]] for character in scene.characters]
        self._terrain: Terrain = earlier._terrain if earlier else Terrain(scene.colliders, scene.floor_height, heads)
        self.bodies: list[ParticleBody] = [
            earlier.bodies[index]
            if earlier and earlier.bodies[index].character == character
            else ParticleBody(character, self.step_seconds, self._terrain, len(heads) - 1, settings)
            for index, character in enumerate(scene.characters)
        ]
        self._list_neighbours = Neighbourhood(self.bodies).list_neighbours
        self._variants = [BodyVariants(body) for body in self.bodies]
        playing = tuple(read_state(Playing(), body.clip.get_block(0), 0) for body in self.bodies)
        self.first_state = SceneState(playing, {}, (ActingState(),) * len(playing))
        self._noise = LatentNoise(scene.seed, settings)
        spans = np.array([(push.frame / scene.fps, push.frame / scene.fps + push.seconds) for push in scene.pushes])
        self._push_starts, self._push_ends = spans.reshape(-1, 2).T / self.step_seconds
        order = self._push_ends.argsort()
        self._sorted_ends = self._push_ends[order].tolist()
        self._starts_to_come = [*np.minimum.accumulate(self._push_starts[order[::-1]])[::-1].tolist(), math.inf]
        self._first_launch = min((each.frame for each in scene.projectiles), default=math.inf) / self.frames_per_step

    def step(self, now: SceneState, step: int) -> SceneState:
        """From the state `now`, which is at `step`, to the next."""
        frame = (step + 1) * self.frames_per_step
        bodies, performances = self.select_bodies(now, step), list(now.performances)
        characters = [
            (body, follow_keys(body, state, step)) for body, state in zip(bodies, now.characters, strict=True)
        ]
        nexts = [transitions.play_next(body, state, step + 1) for body, state in characters]
        sweeps = [_predict_sweep(*character, played) for character, played in zip(characters, nexts, strict=True)]

        impulses, flights = self._sum_pushes(step), self._fly_projectiles(now, step)
        impacts, collisions = _find_impacts(flights, sweeps), _find_collisions(sweeps)
        hit = {impact.character for impact in impacts.values()}.union(*collisions)

        driven, passive, footings = {}, {}, []
        for index, sweep in enumerate(sweeps):
            body, state, _, _ = sweep
            disturbed, footing = transitions.meet_scene(sweep, nexts[index], step)
            state, push = disturbed or state, _NO_PUSH
            footings.append(footing)
            if index in impulses:
                state = transitions.apply_push(body, state, step, norm(impulses[index].sum(0))[0] / body.weight)
                state, performances[index] = self._start_pushes(index, body, state, performances[index], step)
                push = body.push_spread @ impulses[index]
            elif index in hit and not state.is_simulated:
                state = transitions.apply_touch(body, state, step)
            if (effort := sum_efforts(body, state, performances[index], step)) is not None:
                push = push + body.push_spread @ effort
            if (pull := draw_to_mark(body, state, step)) is not None:
                push = push + pull / body.masses
            if isinstance(state.behaviour, PassiveBehaviour):
                passive[index] = state, push
            elif isinstance(state.behaviour, SimulatedBehaviour):
                driven[index] = self._drive(index, sweep._replace(state=state), step, push)

        moved, received, incoming = {}, dict[int, np.ndarray](), flights
        if driven or hit:
            struck = {index: sweeps[index] for index in passive if index in hit}
            outcomes, received, flights = solve_step(driven, struck, collisions, impacts, flights, self._settings)
            for index, (state, force, blocking) in outcomes.items():
                moved[index] = transitions.apply_collision(bodies[index], state, step, force, blocking)
                nexts[index] = moved[index]
        for index, (state, push) in passive.items():
            body = bodies[index]
            if index in received:
                push, force = push + body.push_spread @ received[index], norm(received[index].sum(0))[0] / body.weight
                state = transitions.apply_collision(body, state, step, force, np.zeros(3))
            assert isinstance(state.behaviour, PassiveBehaviour)
            moved[index] = state.behaviour.advance(body, state, step, push, self._list_neighbours(index, nexts))
        for index, impact in impacts.items():
            who, ball = impact.character, self.scene.projectiles[index]
            impulse = ball.mass * (incoming[index].end.velocity - flights[index].end.velocity) / self.step_seconds
            joint = int(impact.contact.rows[0, :JOINT_COUNT].argmin())
            felt = feel_hit(bodies[who], moved[who], joint, impulse, 0, self._noise.roll_dice(who, step, joint))
            moved[who], performances[who] = take_hit(bodies[who], moved[who], performances[who], felt, step)
        for index, state in moved.items():
            style = self._noise.draw_style(index, step)
            nexts[index] = transitions.choose_next(bodies[index], state, step + 1, style)
        for index, (body, state) in enumerate(characters):
            if footings[index] != nexts[index].footing:
                nexts[index] = nexts[index]._replace(footing=footings[index])
            nexts[index], performances[index] = perform(body, state, nexts[index], performances[index], step + 1)
            nexts[index] = direct_next(body, state, nexts[index], step + 1)
            if share := transitions.weigh_correction(body, nexts[index], step + 1):
                neighbours = self._list_neighbours(index, nexts)
                nexts[index] = correct_pose(body, state, nexts[index], step + 1, neighbours, share)
            nexts[index], performances[index] = keep_pins(body, nexts[index], performances[index], step + 1)

        projectiles = {
            index: bounce_off_terrain(flight, self._terrain, frame, self.frames_per_step, self._settings.contact)
            for index, flight in flights.items()
        }
        return SceneState(tuple(nexts), projectiles, tuple(performances))

    def count_undisturbed_steps(self, now: SceneState, step: int, most: int) -> int:
        """How many steps from `step`, up to `most`, are sure to do nothing but play the clips."""
        count = int(min(most, min(self._find_next_push(step), self._first_launch) - step))
        if count <= 0 or any(performance.gestures for performance in now.performances):
            return 0
        is_alone = all(map(is_left_alone, self.bodies, now.characters))
        return count if is_alone and are_out_of_reach(self.bodies, step, step + count) else 0

    def play_clips(self, earlier: SceneState, step: int) -> SceneState:
        """The state at `step`, given any `earlier` one since which all steps were undisturbed."""
        played = (transitions.play_next(*each, step) for each in zip(self.bodies, earlier.characters, strict=True))
        return earlier._replace(characters=tuple(played))

    def select_bodies(self, now: SceneState, step: int) -> list[ParticleBody]:
        """Each character's body, with its keyed values and its clip as they are at `step`."""
        return [each.select(state.direction, step) for each, state in zip(self._variants, now.characters, strict=True)]

    def _start_pushes(
        self, index: int, body: ParticleBody, state: CharacterState, performance: ActingState, step: int
    ) -> tuple[CharacterState, ActingState]:
        """Gives a character the direction and the gestures of its pushes that start in this step."""
        for place in np.flatnonzero(np.floor(self._push_starts + 1e-6) == step).tolist():
            if (push := self.scene.pushes[place]).character == index:
                impulse, dice = (
                    np.multiply(push.force, push.seconds),
                    self._noise.roll_dice(index, step, push.joint_index),
                )
                felt = feel_hit(body, state, push.joint_index, impulse, push.seconds, dice)
                state, performance = take_hit(body, start_push(body, state, push, step), performance, felt, step)
        return state, performance

    def _find_next_push(self, step: int) -> float:
        """The earliest start, in steps, of the pushes that have not ended by `step`."""
        return self._starts_to_come[bisect(self._sorted_ends, step)]

    def _sum_pushes(self, step: int) -> dict[int, np.ndarray]:
        """For each character that is pushed in this step, the impulses (22, 3) on its particles, in kg m."""
        if self._find_next_push(step) >= step + 1:
            return {}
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

    def _drive(self, index: int, sweep: Sweep, step: int, push: np.ndarray) -> DrivenBody:
        """Asks a simulated character's behaviour for its targets."""
        body, state, end, offsets = sweep
        assert isinstance(state.behaviour, SimulatedBehaviour)
        frame, belt = (step + 1) * self.frames_per_step, state.behaviour.measure_belt(body, step)
        near = find_surroundings(body, frame, state.positions, end, offsets, state.ground_height, belt)
        codes = self._noise.draw_codes(index, step)
        inputs = StepInputs(body, state, step, near, push, codes, self._noise.is_left_footed(index))
        return DrivenBody(body, state, near, state.behaviour.drive(inputs), offsets)


def _predict_sweep(body: ParticleBody, state: CharacterState, played: CharacterState) -> Sweep:
    end = state.positions + state.velocities if state.is_simulated else played.positions
    offsets = body.spheres.turn_offsets(played.world)
    return Sweep(body, state, end, offsets + SPHERE_WEIGHTS.dot(state.acted.moves) if state.acted else offsets)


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
