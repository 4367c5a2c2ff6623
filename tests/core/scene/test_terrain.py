import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.scene.colliders import Collider, make_box_mesh
from surefoot.core.scene.limits import MOST_TRIANGLES
from surefoot.core.scene.terrain import Terrain

UP = np.array([0.0, 0.0, 1.0])


def make_sheet(cells, height=lambda x, y: 0 * x):
    """An open sheet from -1 to 1."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, cells + 1)] * 2, indexing="ij")
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    triangles = np.concatenate([first + np.array(corner) for corner in ([0, cells + 1, 1], [1, cells + 1, cells + 2])])
    return np.stack([x, y, height(x, y)], axis=-1).reshape(-1, 3), triangles


def transforms(positions=None, rotvecs=None):
    matrices = np.tile(np.eye(4), (len(positions or rotvecs), 1, 1))
    if positions:
        matrices[:, :3, 3] = positions
    if rotvecs:
        matrices[:, :3, :3] = rotvec_to_matrix(np.array(rotvecs, float))
    return matrices


def touch(terrain, centre, radius=0.1, frame=0, margin=0.0, came_from=None):
    came_from = None if came_from is None else np.array([came_from], float)
    return terrain.find_contacts(np.array([centre], float), np.array([radius]), margin, frame, came_from)


@pytest.mark.parametrize("winding", [1, -1])
def test_gaps_to_a_box_are_its_signed_distance_however_it_is_wound(winding):
    vertices, triangles = make_box_mesh((1, 2, 0.6))
    centres = np.random.default_rng(0).uniform(-1.2, 1.2, (2000, 3))
    beyond = np.abs(centres) - [0.5, 1, 0.3]
    gaps = np.linalg.norm(np.maximum(beyond, 0), axis=1) + np.minimum(beyond.max(1), 0) - 0.05
    found = Terrain([Collider(vertices, triangles[:, ::winding])]).find_contacts(centres, np.full(2000, 0.05), 0.2)
    assert np.array_equal(found.spheres, np.flatnonzero(gaps <= 0.2))
    assert np.allclose(found.gaps, gaps[found.spheres])
    assert np.allclose(found.points + found.normals * (found.gaps[:, None] + 0.05), centres[found.spheres])


def test_a_dense_mesh_gives_the_nearest_of_all_its_triangles():
    vertices, triangles = make_sheet(200, lambda x, y: 0.1 * np.sin(5 * x) * np.cos(4 * y))
    centres = np.random.default_rng(1).uniform(-0.9, 0.9, (60, 3)) * [1, 1, 0.1] + 0.25 * UP
    found = Terrain([Collider(vertices, triangles)]).find_contacts(centres, np.zeros(60), 1.0)
    to_vertices = np.array([np.linalg.norm(vertices - centre, axis=1).min() for centre in centres])
    assert np.all(found.gaps <= to_vertices + 1e-9) and np.allclose(found.gaps, to_vertices, atol=5e-4)


@pytest.mark.parametrize("side", [1, -1])
def test_a_sheet_pushes_out_on_either_side(side):
    found = touch(Terrain([Collider(*make_sheet(1))]), [0.2, 0.1, 0.06 * side])
    assert np.allclose(found.normals, side * UP) and np.allclose(found.gaps, -0.04)


@pytest.mark.parametrize("mesh", [make_sheet(1), make_sheet(30), make_box_mesh((2, 2, 0.001))])
@pytest.mark.parametrize("travel", [0.05, 0.3, 3.3])
def test_a_fast_sphere_is_caught_on_the_side_it_came_from(mesh, travel):
    found = touch(Terrain([Collider(*mesh)]), [0.1, 0.2, 0.03 - travel], 0.02, came_from=[0, 0.1, 0.03])
    assert np.allclose(found.normals, UP)
    assert found.gaps == pytest.approx([0.01 - travel], abs=1e-3)


def test_a_fast_sheet_catches_a_still_sphere():
    terrain = Terrain([Collider(*make_sheet(1), transforms([[0, 0, -1], [0, 0, 1]]))])
    found = touch(terrain, [0, 0.3, 0], frame=1, came_from=[0, 0.3, 0])
    assert np.allclose(found.normals, UP) and np.allclose(found.displacements, 2 * UP)


def test_a_fast_sphere_meets_a_pole_that_its_centre_misses_and_passes_a_farther_one():
    pole = Terrain([Collider(*make_box_mesh((0.01, 0.01, 2)))])
    assert touch(pole, [1, 0.05, 0], came_from=[-1, 0.05, 0]).normals[0, 0] < 0
    assert not len(touch(pole, [1, 0.15, 0], came_from=[-1, 0.15, 0]).spheres)


def test_a_tilting_platform_turns_between_frames_and_holds_its_last_pose():
    terrain = Terrain([Collider(*make_sheet(1), transforms(rotvecs=[[0, 0, 0], [0, -0.2, 0]]), friction=0.3)])
    found = touch(terrain, [0.5, 0, 0.1], frame=0.5)
    assert np.allclose(found.normals, [-np.sin(0.1), 0, np.cos(0.1)]) and found.friction == [0.3]
    assert found.displacements[0, 2] == pytest.approx(0.05, abs=0.005)
    assert not touch(terrain, [0.5, 0, 0.1], frame=9).displacements.any()
    assert terrain.find_height_below(np.array([0.5, 0, 1]), 9) == pytest.approx(0.5 * np.tan(0.2))


def test_the_ground_is_the_highest_surface_below_or_else_the_floor():
    shelves = Terrain([Collider(*make_sheet(8), transforms([[0, 0, height]])) for height in (0.2, 0.5, 1.5)], -1.0)
    assert shelves.find_height_below(np.array([0, 0, 1.0]), 0) == pytest.approx(0.5)
    assert (
        shelves.find_height_below(np.array([0, 0, 0.1]), 0) == shelves.find_height_below(np.array([3, 0, 1.0]), 0) == -1
    )


def test_a_sphere_between_two_colliders_gets_the_deeper():
    shelves = Terrain([Collider(*make_sheet(1), transforms([[0, 0, height]])) for height in (0.0, 0.15)])
    assert np.allclose(touch(shelves, [0, 0.1, 0.09]).normals, [-UP])


def test_a_box_around_a_character_is_a_room():
    room = Collider(*make_box_mesh((6, 6, 6)))
    assert np.allclose(touch(Terrain([room], occupied=[UP]), [2.95, 0, 0]).normals, [-1, 0, 0])
    assert not len(touch(Terrain([room], occupied=[UP]), [0, 0, 0]).spheres)
    assert np.allclose(touch(Terrain([room], occupied=[9 * UP]), [2.95, 0, 0]).normals, [1, 0, 0])


def test_triangles_without_area_give_sound_contacts():
    needle = Collider(np.array([[0, 0, 0], [1, 0, 0], [2, 0, 0.0]]), np.array([[0, 1, 2], [0, 0, 0]]))
    assert np.allclose(touch(Terrain([needle]), [0.5, 0, 0.05]).normals, UP)
    assert np.isfinite(touch(Terrain([needle]), [0.5, 0, 0]).normals).all()


def test_a_million_faces_are_refused():
    with pytest.raises(SurefootError, match=rf"Rock.*1,000,000.*{MOST_TRIANGLES:,}"):
        Collider(np.zeros((3, 3)), np.zeros((1_000_000, 3), int), name="Rock")


def test_any_number_of_spheres_is_queried_at_once():
    centres = np.random.default_rng(2).uniform(-0.9, 0.9, (4500, 3))
    found = Terrain([Collider(*make_sheet(1))]).find_contacts(centres, np.full(4500, 0.1))
    assert np.array_equal(found.spheres, np.flatnonzero(np.abs(centres[:, 2]) <= 0.1))
