from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.drop.character.particles import MASS_SHARES
from surefoot.core.drop.character.spheres import FOOT_SPHERES, SPHERE_WEIGHTS, CollisionSpheres
from surefoot.core.motion.metrics import measure
from surefoot.core.scene.body import Body
from surefoot.core.scene.description import Character, Projectile, Push, Scene
from tests.drop_scenes import box, fell, pushed, response, simulated, standing

TRUNK = ("pelvis", "belly", "ribs", "chest")


def fatten(clip, radius=0.0, ahead=0.0, width=0.0):
    """The clip on a skeleton whose trunk is thicker, further forward, or wider to each side, by these metres."""
    skeleton, flesh = clip.skeleton, []
    for capsule in Body(skeleton).capsules:
        is_trunk = capsule.name in TRUNK
        ends = (
            capsule.ends - skeleton.joints[capsule.joint] + is_trunk * np.array([[-width, 0, ahead], [width, 0, ahead]])
        )
        flesh.append([*ends.ravel(), capsule.radius + is_trunk * radius])
    return replace(clip, skeleton=replace(skeleton, capsules=np.array(flesh)))


def test_particles_have_nearly_the_bodys_centre_of_mass(performed):
    body = Body(performed.skeleton)
    errors = MASS_SHARES @ performed.in_world()[0] - body.centre_of_mass(body.points(performed))
    assert MASS_SHARES.min() > 0 and np.linalg.norm(errors, axis=1).max() < 0.025


def test_spheres_move_with_the_bodys_capsules(performed):
    clip = fatten(performed, 0.05, 0.05, 0.05)
    body, (positions, world) = Body(clip.skeleton), clip.in_world()
    spheres, points = CollisionSpheres(body, 0.0), body.points(clip)[60]
    centres = SPHERE_WEIGHTS @ positions[60] + spheres.turn_offsets(world[60])
    for point in body.points_of(*TRUNK):
        nearest = np.linalg.norm(centres - points[point], axis=1).argmin()
        assert np.linalg.norm(centres[nearest] - points[point]) < 0.02
        assert spheres.radii[nearest] == body.point_radii[point]
    assert not spheres.turn_offsets(world[60])[FOOT_SPHERES].any()


@pytest.mark.parametrize(
    ("way", "bulk"),
    [((0, 1, 0), {"radius": 0.15}), ((0, -1, 0), {"radius": 0.08, "ahead": 0.1}), ((1, 0, 0), {"width": 0.2})],
    ids=["thick", "a belly", "wide"],
)
def test_a_bulky_character_meets_a_wall_with_its_own_bulk(way, bulk):
    way, distance = np.array(way), 0.6
    wall = box(np.where(way, 0.2, 6), (distance + 0.1) * way)

    def push_into_wall(clip):
        return response(Scene([Character(clip, acting=0)], [Push(5, "spine2", 600 * way)], colliders=[wall]), 45)

    def measure_gap(motion, skeleton):
        body = Body(skeleton)
        skin = body.points(replace(motion, skeleton=skeleton)) @ way + body.point_radii
        return distance - skin[:, body.points_of(*TRUNK)].max()

    bulky = fatten(standing(), **bulk)
    assert abs(measure_gap(push_into_wall(bulky), bulky.skeleton)) < 0.03
    assert measure_gap(push_into_wall(standing()), bulky.skeleton) < -0.08


def test_a_ball_that_misses_a_slim_character_hits_a_bulky_one():
    ball = Projectile(2, (1.5, -0.35, 1.15), (-20, 0, 0), radius=0.05)
    slim, bulky = (
        simulated(Scene([Character(clip)], projectiles=[ball]), 12)
        for clip in (standing(), fatten(standing(), 0.1, 0.15))
    )
    assert slim.find_first_touch(0) is None and bulky.find_first_touch(0) is not None


def test_a_bulky_character_falls_onto_its_own_bulk_and_gets_up():
    motion = response(pushed(fatten(standing(), 0.1, 0.05, 0.03), (0, -2000, 0)), 260)
    assert motion.root[:, 2].min() > 0.12 and fell(motion) and motion.root[-1, 2] > 0.8
    assert measure(motion).penetration_mm < 3
