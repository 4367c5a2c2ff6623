import numpy as np
import pytest

from surefoot.core.rigs.incremental import run_to_end
from surefoot.core.rigs.mesh_fit.planting import plant_surface
from surefoot.core.rigs.mesh_fit.skin import Skin
from surefoot.core.rigs.mesh_fit.surface import Surface
from surefoot.core.runs import find_runs
from surefoot.core.scene.body import SIDES, Body
from surefoot.core.scene.contacts import Contact


@pytest.fixture(scope="module")
def walk(performed):
    """The motion, a surface whose soles are 12 mm above the capsules' soles, and the feet's contacts."""
    motion = performed[:75]
    body = Body(motion.skeleton)
    points = body.skeleton.joints[body.point_joints] + body.point_offsets
    skin = Skin(points - np.outer(body.point_radii - 0.012, [0, 1, 0]), body.point_joints)
    down = body.heights(body.points(motion))[:, body.foot_points].min(2) < 0.002
    contacts = [
        Contact(f"{side}_foot", start, stop - 1)
        for side, frames in zip(SIDES, down.T, strict=True)
        for start, stop in find_runs(frames)
    ]
    return motion, Surface.from_rigid_skin(skin, motion.skeleton), contacts


def test_the_soles_come_down_to_the_floor(walk):
    motion, surface, contacts = walk
    assert surface.pose(*motion.in_world())[..., 2].min() > 0.005
    planted = run_to_end(plant_surface(motion, surface, contacts, 0.0, np.ones(len(motion), bool)))
    assert np.abs(surface.pose(*planted.in_world())[..., 2].min(1)).max() < 0.002


def test_frames_outside_the_range_stay_as_they_are(walk):
    motion, surface, contacts = walk
    planted = run_to_end(plant_surface(motion, surface, contacts, 0.0, np.isin(range(75), range(20, 50))))
    moved = np.linalg.norm(planted.in_world()[0] - motion.in_world()[0], axis=-1).max(1)
    assert moved[:20].max() < 1e-5 and moved[50:].max() < 1e-5 and moved[27:43].min() > 0.005
