"""Projectiles are balls. They fly and bounce on their own, and join the solve in a step in which they hit a body."""

from typing import NamedTuple

import numpy as np

from ..scene.body import GRAVITY
from ..scene.description import Projectile
from ..scene.terrain import FLOOR_FRICTION, Terrain
from .character.particles import UP, clamp_norm, norm, normalise
from .character.spheres import SPHERE_WEIGHTS
from .settings import ContactSettings
from .solver.contact_rows import Sweep
from .solver.projective_dynamics import ContactRows


class ProjectileState(NamedTuple):
    position: np.ndarray  # (3,)
    velocity: np.ndarray  # (3,) metres a step, at this instant


class Flight(NamedTuple):
    """One step of a projectile's path."""

    projectile: Projectile
    start: ProjectileState
    end: ProjectileState
    gravity: float  # metres a step squared


class Impact(NamedTuple):
    """A projectile meeting a character."""

    character: int
    time: float  # the share of the step that has passed by then
    contact: ContactRows  # one row, over the character's particles and then the projectile
    depth: float  # metres that the projectile is already inside


def launch_projectile(projectile: Projectile, seconds: float, step_seconds: float) -> ProjectileState:
    """The projectile `seconds` after its launch."""
    velocity = np.array(projectile.velocity) - GRAVITY * seconds * UP
    position = projectile.position + (projectile.velocity + velocity) * seconds / 2
    return ProjectileState(position, velocity * step_seconds)


def fly(projectile: Projectile, start: ProjectileState, step_seconds: float) -> Flight:
    """One step with nothing in the way."""
    gravity = GRAVITY * step_seconds**2
    end = ProjectileState(start.position + start.velocity - gravity * UP / 2, start.velocity - gravity * UP)
    return Flight(projectile, start, end, gravity)


def find_impact(flight: Flight, character: int, sweep: Sweep) -> Impact | None:
    """Where the projectile first meets one of the character's spheres during the step, if it does."""
    projectile, body, end = flight.projectile, sweep.body, flight.end.position
    if norm(end - sweep.end[0])[0] > 1.3 * body.size + projectile.radius + 2 * norm(flight.start.velocity)[0]:
        return None
    # Relative to each sphere, solve |start + time * travel| = reach.
    start = flight.start.position - SPHERE_WEIGHTS @ sweep.state.positions - sweep.offsets
    travel, reach = end - sweep.end_centres - start, body.spheres.radii + projectile.radius
    a, b, c = (travel**2).sum(1) + 1e-18, (start * travel).sum(1), (start**2).sum(1) - reach**2
    times = np.maximum((-b - np.sqrt(np.maximum(b * b - a * c, 0))) / a, 0)
    times[(b >= 0) | (b * b < a * c)] = np.inf
    first = np.lexsort((b, times))[0]
    if times[first] > 1:
        return None
    normal = normalise(start[first] + times[first] * travel[first])
    anchor = start[first] + sweep.offsets[first] - projectile.bounce * (travel[first] @ normal) * normal
    row, friction = np.append(-SPHERE_WEIGHTS[first], 1), np.array([body.settings.contact.projectile_friction])
    contact = ContactRows(row[None], normal[None], anchor[None], friction, np.zeros(1), np.ones(1, bool))
    return Impact(character, float(times[first]), contact, max(reach[first] - norm(start[first])[0], 0))


def rebound_from_body(flight: Flight, impact: Impact, solved_position: np.ndarray) -> Flight:
    """The solver changes the travel of the whole step, but the projectile turns only at the time of the impact."""
    change = solved_position - flight.end.position
    position = flight.end.position + (1 - impact.time) * change + impact.depth * impact.contact.normals[0]
    return flight._replace(end=ProjectileState(position, flight.end.velocity + change))


def bounce_off_terrain(
    flight: Flight, terrain: Terrain, frame: float, frames_per_step: float, tuning: ContactSettings
) -> ProjectileState:
    """Where a flight that ends at `frame` is left by the colliders and the floor."""
    radius, start, end = flight.projectile.radius, flight.start.position, flight.end
    near = terrain.find_contacts(end.position[None], np.array([radius]), 0.0, frame, start[None], frames_per_step)
    for normal, gap, moved, friction in zip(near.normals, near.gaps, near.displacements, near.friction, strict=True):
        end = _bounce(flight, end, normal, gap, moved * frames_per_step, tuning.rolling_friction * friction)
    gap = end.position[2] - radius - terrain.floor_height
    return _bounce(flight, end, UP, gap, np.zeros(3), tuning.rolling_friction * FLOOR_FRICTION) if gap < 0 else end


def _bounce(
    flight: Flight, ball: ProjectileState, normal: np.ndarray, gap: float, surface_velocity: np.ndarray, friction: float
) -> ProjectileState:
    relative = ball.velocity - surface_velocity
    approach = max(-float(relative @ normal), 0)
    # Speed that gravity added below the surface is not given back, and a very slow ball stops bouncing.
    speed_at_surface = max(approach**2 + 2 * flight.gravity * normal[2] * gap, 0) ** 0.5
    rebound = flight.projectile.bounce * speed_at_surface * (approach > 2 * flight.gravity)
    grip = clamp_norm(relative - (relative @ normal) * normal, friction * (approach + rebound))
    return ProjectileState(ball.position - gap * normal, ball.velocity + (approach + rebound) * normal - grip)
