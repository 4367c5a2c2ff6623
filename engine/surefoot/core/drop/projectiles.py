"""Projectiles. They fly and bounce on their own, and join the solve in a step in which they strike a character."""

from typing import NamedTuple

import numpy as np

from ..scene.body import GRAVITY
from ..scene.colliders import ColliderSet
from .character.particle_body import SPHERES, ParticleBody
from .character.particles import UP, clamp_norm, norm, normalise
from .scene import Projectile
from .solver.contact_rows import SKIN_FRICTION
from .solver.projective_dynamics import ContactRows
from .surroundings import FLOOR_FRICTION

ROLLING_FRICTION = 0.15
"""As a share of the surface's own."""
STILL_SPEED = 0.02
"""m/s."""


class ProjectileState(NamedTuple):
    position: np.ndarray
    velocity: np.ndarray  # metres a step, at this instant


class Flight(NamedTuple):
    """One step of it, if nothing is in the way."""

    projectile: Projectile
    start: ProjectileState
    end: ProjectileState

    @classmethod
    def of(cls, projectile: Projectile, ball: ProjectileState, fall: float) -> "Flight":
        """`fall` is gravity in metres a step squared."""
        return cls(
            projectile, ball, ProjectileState(ball.position + ball.velocity - fall * UP / 2, ball.velocity - fall * UP)
        )


class Impact(NamedTuple):
    share: float  # of the step that has passed by then
    touch: ContactRows  # its row has the character's particles, then the ball
    depth: float  # metres that the ball is inside already


def launch_projectile(projectile: Projectile, seconds: float, step_seconds: float) -> ProjectileState:
    """`seconds` after its launch."""
    velocity = np.array(projectile.velocity) - GRAVITY * seconds * UP
    return ProjectileState(
        projectile.position + (projectile.velocity + velocity) * seconds / 2, velocity * step_seconds
    )


def find_impact(flight: Flight, figure: ParticleBody, positions: np.ndarray, ahead: np.ndarray) -> Impact | None:
    """The first sphere that the ball meets, while the particles go from `positions` to `ahead`."""
    projectile, ball, (end, _) = flight
    if norm(end - ahead[0])[0] > 1.3 * figure.size + projectile.radius + 2 * norm(ball.velocity)[0]:
        return None
    start = ball.position - SPHERES @ positions
    travel, reach = end - SPHERES @ ahead - start, figure.radii + projectile.radius
    a, b, c = (travel**2).sum(1) + 1e-18, (start * travel).sum(1), (start**2).sum(1) - reach**2
    shares = np.maximum((-b - np.sqrt(np.maximum(b * b - a * c, 0))) / a, 0)
    shares[(b >= 0) | (b * b < a * c)] = np.inf
    first = np.lexsort((b, shares))[0]
    if shares[first] > 1:
        return None
    normal = normalise(start[first] + shares[first] * travel[first])
    anchor = start[first] - projectile.bounce * (travel[first] @ normal) * normal
    row, none = np.append(-SPHERES[first], 1), np.zeros(1)
    touch = ContactRows(row[None], normal[None], anchor[None], none + SKIN_FRICTION, none, none == 0)
    return Impact(float(shares[first]), touch, max(reach[first] - norm(start[first])[0], 0))


def rebound_from_body(flight: Flight, hit: Impact, solved: np.ndarray) -> ProjectileState:
    """The solve changed its travel for the whole step, but it turns round only where it strikes."""
    free, change = flight.end, solved - flight.end.position
    return ProjectileState(
        free.position + (1 - hit.share) * change + hit.depth * hit.touch.normals[0], free.velocity + change
    )


def bounce_off_terrain(
    flight: Flight, fall: float, floor: float, colliders: ColliderSet, frame: float, frames: float
) -> ProjectileState:
    """The flight's end, off the colliders and the floor. It takes the `frames` up to `frame`."""
    projectile, (start, _), ball = flight
    radius = np.array([projectile.radius])
    near = colliders.contacts(ball.position[None], radius, frame, 0.0, start[None], frames)
    for normal, gap, move, friction in zip(near.normals, near.gaps, near.displacements, near.friction, strict=True):
        ball = _bounce_off_surface(ball, normal, gap, move * frames, friction, projectile.bounce, fall)
    gap = ball.position[2] - projectile.radius - floor
    return _bounce_off_surface(ball, UP, gap, np.zeros(3), FLOOR_FRICTION, projectile.bounce, fall) if gap < 0 else ball


def _bounce_off_surface(
    ball: ProjectileState, normal: np.ndarray, gap: float, move: np.ndarray, friction: float, bounce: float, fall: float
) -> ProjectileState:
    relative = ball.velocity - move
    approach = max(-float(relative @ normal), 0)
    # The speed that it gained below the surface is not its own.
    rebound = bounce * max(approach**2 + 2 * fall * normal[2] * gap, 0) ** 0.5 * (approach > 2 * fall)
    grip = clamp_norm(relative - (relative @ normal) * normal, ROLLING_FRICTION * friction * (approach + rebound))
    return ProjectileState(ball.position - gap * normal, ball.velocity + (approach + rebound) * normal - grip)
