from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_capture, save
from surefoot.core.motion.mirror import mirror_motion
from surefoot.core.motion.rotations import rotate, rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT, Skeleton
from surefoot.core.rigs.mesh_fit.capsules import fit_capsules
from surefoot.core.rigs.mesh_fit.skin import Skin
from surefoot.core.scene.body import Body
from surefoot.restore.canonical import resize_motion

PADDING = 0.025


@pytest.fixture(scope="module")
def skin():
    """The default body, padded, and a square shoe on its left foot."""
    body, random = Body(Skeleton.mean()), np.random.default_rng(0)
    vertices, joints = [], []
    for capsule in body.capsules:
        around = random.normal(size=(600, 3))
        around *= (capsule.radius + PADDING) / np.linalg.norm(around, axis=1, keepdims=True)
        vertices += [*(capsule.ends[random.integers(2, size=600)] + around)]
        joints += [capsule.joint] * 600
    ankle = body.skeleton.joints[JOINT["left_ankle"]]
    vertices += [*(ankle + list(product((-0.05, 0.08), (-0.12, 0), (-0.09, 0.1))))]
    return Skin(np.array(vertices), np.array(joints + [JOINT["left_ankle"]] * 8))


def mesh_under_capsules(motion, skin):
    """(T,) how much lower the mesh reaches than the capsules."""
    body, (positions, rotations) = Body(motion.skeleton), motion.in_world()
    mesh = positions[:, skin.joints] + rotate(
        rotations[:, skin.joints], skin.vertices - motion.skeleton.joints[skin.joints]
    )
    return body.heights(body.points(motion)).min(1) - mesh[..., 2].min(1)


def test_soles_follow_the_shoes_through_a_walk_and_a_jump(performed, skin):
    assert mesh_under_capsules(performed, skin).min() > 0.02
    gaps = mesh_under_capsules(fit_capsules(performed, skin), skin)
    assert gaps.max() < 0.004 and np.median(np.abs(gaps)) < 0.002


def test_limbs_take_the_meshs_thickness(performed, skin):
    usual, padded = Body(performed.skeleton), Body(fit_capsules(performed, skin).skeleton)
    points = usual.points_of("left_forearm", "right_thigh", "head")
    np.testing.assert_allclose(padded.point_radii[points], usual.point_radii[points] + PADDING, atol=0.008)


def test_a_body_that_may_fall_is_enclosed_however_it_lies(performed, skin):
    still = performed[:1]
    rotations = np.repeat(still.rotations, 60, axis=0)
    rotations[:, 0] = rotvec_to_matrix(np.random.default_rng(2).normal(size=(60, 3)) * 2)
    skeleton = fit_capsules(performed, skin, may_fall=True).skeleton
    lying = replace(still, rotations=rotations, root=np.zeros((60, 3)), skeleton=skeleton)
    assert mesh_under_capsules(lying, skin).max() < 0.005


def test_a_sword_does_not_change_the_hands_capsule(performed, skin):
    blade = performed.skeleton.joints[JOINT["left_wrist"]] + np.outer(np.linspace(0.5, 1, 200), [0, 0, 1])
    armed = Skin(np.vstack([skin.vertices, blade]), np.append(skin.joints, [JOINT["left_wrist"]] * 200))
    np.testing.assert_array_equal(
        fit_capsules(performed, armed).skeleton.capsules, fit_capsules(performed, skin).skeleton.capsules
    )


def test_fitted_capsules_survive_saving_resizing_and_mirroring(performed, skin, tmp_path):
    def heights(motion):
        body = Body(motion.skeleton)
        return body.heights(body.points(motion))[:, body.foot_points]

    motion = fit_capsules(performed, skin)
    save(motion, tmp_path / "clip.npz")
    np.testing.assert_allclose(heights(read_capture(tmp_path / "clip.npz").motion), heights(motion), atol=1e-6)
    np.testing.assert_allclose(heights(resize_motion(motion, 2)), 2 * heights(motion), atol=1e-9)
    np.testing.assert_allclose(heights(mirror_motion(motion))[:, ::-1], heights(motion), atol=1e-9)


@pytest.mark.parametrize("capsules", [np.ones((20, 7)), np.zeros((21, 7)), np.full((21, 7), np.nan)])
def test_malformed_capsules_are_refused(capsules):
    with pytest.raises(SurefootError, match="finite capsules"):
        Skeleton(Skeleton.mean().joints, capsules)
