"""One solve for all the simulated characters and the projectiles that hit them, so that they exchange momentum."""

from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np

from ..character.particle_body import ParticleBody
from ..character.particles import norm, normalise
from ..projectiles import Flight, Impact, rebound_from_body
from ..settings import DropSettings
from ..state import CharacterState, Drive
from ..surroundings import Surroundings
from .contact_rows import Sweep, can_lean_on, collide_with_ground, collide_with_obstacles
from .projective_dynamics import BodySystem, ContactRows, StepSolution, factorise_point_mass, solve
from .soft_correction import SupportPoints, apply_soft_correction
from .state_update import snap_to_ground, update_state

_Key = TypeVar("_Key")
_Group = tuple[str, tuple[int, ...]]
"""A kind of contact, and the bodies whose particles its rows span. Projectile i is body ~i."""
_NO_CONTACTS = ContactRows(
    np.zeros((0, 0)), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros(0), np.zeros(0, bool)
)


class DrivenBody(NamedTuple):
    body: ParticleBody
    state: CharacterState
    surroundings: Surroundings
    drive: Drive
    sphere_offsets: np.ndarray  # (S, 3)


class StepOutcome(NamedTuple):
    state: CharacterState
    force: float  # body weights, from other bodies and from obstacles
    blocking: np.ndarray  # (3,) the part of that force which comes from what it cannot step over


def solve_step(
    driven: dict[int, DrivenBody],
    passive: dict[int, Sweep],
    collisions: dict[tuple[int, int], ContactRows],
    impacts: dict[int, Impact],
    flights: dict[int, Flight],
    settings: DropSettings,
) -> tuple[dict[int, StepOutcome], dict[int, np.ndarray], dict[int, Flight]]:
    """What became of each `driven` character, the impulses (22, 3) on each `passive` one, and the `flights`.

    A passive character is moved by something else, such as its rigid body. It is here only to be hit.
    Keys are places in the scene's lists.
    """
    systems = {
        index: BodySystem(sweep.body.factorise(settings.balance.prior_pull), sweep.end, sweep.end)
        for index, sweep in passive.items()
    }
    groups: dict[_Group, ContactRows] = {}
    for index, each in driven.items():
        systems[index] = BodySystem(each.drive.system, each.state.coast(each.body, each.drive.push), each.drive.targets)
        if settings.contact_and_range:
            groups |= {(kind, (index,)): contacts for kind, contacts in _find_own_contacts(each).items() if contacts}
    groups |= {("characters", pair): contacts for pair, contacts in collisions.items()}
    for index, impact in impacts.items():
        end = flights[index].end.position[None]
        systems[~index] = BodySystem(factorise_point_mass(flights[index].projectile.mass), end, end)
        groups["projectile", (impact.character, ~index)] = impact.contact

    columns = _assign_slices({index: len(system.targets) for index, system in systems.items()})
    rows = _assign_slices({group: len(contacts.rows) for group, contacts in groups.items()})
    contacts = _stack_contacts(groups, rows, columns)
    solution = solve(list(systems.values()), contacts, settings.iterations)

    from_bodies = contacts.rows.T.dot(solution.impulses * contacts.between_bodies[:, None])
    escapes = _find_escapes({index: each.state for index, each in (driven | passive).items()}, collisions)
    outcomes = {}
    for index, each in driven.items():
        own = {kind: (groups[kind, who], span) for (kind, who), span in rows.items() if who == (index,)}
        positions, impulses = solution.positions[columns[index]], from_bodies[columns[index]]
        outcomes[index] = _finish_step(each, positions, impulses, escapes.get(index, np.zeros(3)), own, solution)
    rebounds = {
        index: rebound_from_body(flights[index], impact, solution.positions[columns[~index].start])
        for index, impact in impacts.items()
    }
    return outcomes, {index: from_bodies[columns[index]] for index in passive}, flights | rebounds


def _find_own_contacts(driven: DrivenBody) -> dict[str, ContactRows | None]:
    body, state, surroundings, drive, _ = driven
    return {
        "ground": collide_with_ground(body, state, surroundings, drive),
        "obstacles": collide_with_obstacles(body, state, surroundings),
    }


def _assign_slices(counts: dict[_Key, int]) -> dict[_Key, slice]:
    """Where each part lies once they are all concatenated."""
    stops = accumulate(counts.values())
    return {key: slice(stop - count, stop) for (key, count), stop in zip(counts.items(), stops, strict=True)}


def _stack_contacts(
    groups: dict[_Group, ContactRows], rows: dict[_Group, slice], columns: dict[int, slice]
) -> ContactRows:
    if len(columns) == len(groups) == 1:
        return next(iter(groups.values()))
    shape = [max((span.stop for span in spans.values()), default=0) for spans in (rows, columns)]
    matrix = np.zeros(shape)
    for group, contacts in groups.items():
        first = 0
        for span in (columns[body] for body in group[1]):
            matrix[rows[group], span] = contacts.rows[:, first : first + span.stop - span.start]
            first += span.stop - span.start
    fields = zip(_NO_CONTACTS[1:], *(contacts[1:] for contacts in groups.values()), strict=True)
    return ContactRows(matrix, *map(np.concatenate, fields))


def _find_escapes(
    states: dict[int, CharacterState], collisions: dict[tuple[int, int], ContactRows]
) -> dict[int, np.ndarray]:
    """For each character that collides with another, the direction (3,) away from it."""
    escapes: dict[int, np.ndarray] = {}
    for first, second in collisions:
        away = normalise(states[first].positions[0] - states[second].positions[0])
        escapes |= {first: away, second: -away}
    return escapes


def _finish_step(
    driven: DrivenBody,
    positions: np.ndarray,
    from_bodies: np.ndarray,
    escape: np.ndarray,
    own: dict[str, tuple[ContactRows, slice]],
    solution: StepSolution,
) -> StepOutcome:
    """`from_bodies` (22, 3) are other bodies' impulses. `own` are its other contacts, with their rows in `solution`."""
    body, state, surroundings, drive, offsets = driven
    impulse, leaning = from_bodies.sum(0), None
    blocking = norm(impulse) * escape
    if surroundings.obstacles and "obstacles" in own:
        obstacles, rows = own["obstacles"]
        bearing = solution.impulses[rows].any(1) & can_lean_on(obstacles)
        impulse = impulse + solution.impulses[rows].sum(0)
        blocking = blocking + solution.impulses[rows][bearing].sum(0)
        places = obstacles.anchors + offsets[surroundings.obstacles.spheres]
        leaning = SupportPoints(places[bearing], obstacles.normals[bearing], obstacles.friction[bearing])
    if body.settings.soft_correction:
        external = from_bodies + body.masses * drive.push
        positions = apply_soft_correction(body, state, surroundings, drive.down, positions, external, leaning)
    if "ground" in own:
        ground, rows = own["ground"]
        positions = snap_to_ground(positions, ground, solution.stuck[rows])
    state = update_state(body, state, surroundings, drive, positions)
    return StepOutcome(state, norm(impulse)[0] / body.weight, blocking / body.weight)
