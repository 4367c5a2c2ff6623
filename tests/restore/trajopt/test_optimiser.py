from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.anatomy import JOINT_RANGES
from surefoot.core.scene.body import Body
from surefoot.restore.contacts.plan import plan_contacts
from surefoot.restore.reference.grounding import ground_motion
from surefoot.restore.reference.smoothing import smooth_motion
from surefoot.restore.trajopt import optimiser
from surefoot.restore.trajopt.linearisation import LANDMARKS, TURN_AXES, TURN_JOINTS, UNKNOWNS, Linearisation
from surefoot.restore.trajopt.problem import Problem
from surefoot.restore.trajopt.residuals import (
    ACCELERATION,
    VELOCITY,
    DiagonalResiduals,
    PointResiduals,
    Residuals,
    apply_stencil,
)
from surefoot.restore.trajopt.schedules import FIT
from surefoot.restore.trajopt.settings import Tolerances, TrajoptSettings
from surefoot.restore.trajopt.solver import StepSolver
from surefoot.restore.trajopt.terms.balance import penalise_imbalance
from tests.clips import held_pose


def fitted(motion, **settings):
    plan = plan_contacts(motion)
    return optimiser.optimise(
        ground_motion(smooth_motion(motion), plan), plan, FIT, lambda done: None, settings=TrajoptSettings(**settings)
    )


def small_step(frames):
    return np.random.default_rng(0).normal(0, 1e-6, (frames, UNKNOWNS))


def predicted_change(pose, term, step):
    if isinstance(term, DiagonalResiduals):
        return term.weights * apply_stencil(term.stencil, step)
    if isinstance(term, Residuals):
        return np.einsum(
            "niru,niu->nr", term.jacobians, step[term.frames[:, None] + np.arange(term.jacobians.shape[1])]
        )
    carriers, axes = np.repeat(term.carriers, 3), np.tile(np.eye(3), (len(term.carriers), 1))
    step = step * (np.arange(UNKNOWNS) >= 3 * term.about_root)
    moved = (pose.jacobian(carriers, np.repeat(term.places, 3, axis=1), axes) @ step[..., None]).reshape(
        term.places.shape
    )
    return term.weights * (term.directions @ apply_stencil(term.stencil, moved)[..., None])[..., 0]


@pytest.mark.parametrize(("frames", "locked"), [(3, 0), (4, 2), (8, 0), (11, 2)])
def test_the_step_is_the_least_squares_step(captured, frames, locked):
    normal, pose = np.random.default_rng(0).normal, Linearisation(Body(captured.skeleton), captured[40 : 40 + frames])
    terms = []
    for k, stencil in enumerate([(1.0,), VELOCITY, ACCELERATION]):
        count, points = frames - k, (pose.body.point_joints, pose.points)
        weights = normal(size=(count, 42, 2)).clip(0)
        terms += [
            DiagonalResiduals(normal(size=(frames, UNKNOWNS)), normal(size=(count, UNKNOWNS)), stencil),
            DiagonalResiduals(normal(size=(frames, UNKNOWNS)), normal(size=UNKNOWNS), stencil),
            PointResiduals(*points, normal(size=(count, 42, 2)), weights, normal(size=(count, 42, 2, 3)), stencil),
            Residuals(
                np.arange(count).repeat(2), normal(size=(2 * count, 5)), normal(size=(2 * count, k + 1, 5, UNKNOWNS))
            ),
        ]
    terms.append(PointResiduals(*points, normal(size=(frames, 42, 3)), 2.0, about_root=True))

    free = np.eye(frames * UNKNOWNS)[locked * UNKNOWNS :]
    matrix = np.array(
        [
            np.concatenate([predicted_change(pose, term, step.reshape(frames, -1)).ravel() for term in terms])
            for step in free
        ]
    )
    expected = (
        np.linalg.solve(matrix @ matrix.T, -matrix @ np.concatenate([term.residuals.ravel() for term in terms])) @ free
    )
    solver = StepSolver(frames, locked)
    for _ in range(2):
        np.testing.assert_allclose(solver.solve(pose, [terms[:2], terms[2:]]).ravel(), expected, atol=1e-9)


def test_a_step_poses_the_body_as_plain_kinematics_does(captured):
    body, step = Body(captured.skeleton), 1e6 * small_step(len(captured))
    turns = np.zeros((len(step), 22, 3))
    turns[:, TURN_JOINTS, TURN_AXES] = step[:, 3:]
    moved = replace(captured, rotations=captured.rotations @ rotvec_to_matrix(turns)).shifted(step[:, :3])
    pose = Linearisation(body, captured).stepped(step)
    np.testing.assert_allclose(pose.rotations, moved.in_world()[1], atol=1e-12)
    np.testing.assert_allclose(pose.points, body.points(moved), atol=1e-12)


def test_landmarks_move_as_their_jacobian_says(captured):
    pose, step = Linearisation(Body(captured.skeleton), captured[40:45]), small_step(5)
    moved = (pose.stepped(step).joints - pose.joints)[:, LANDMARKS]
    term = PointResiduals(LANDMARKS, pose.joints[:, LANDMARKS], moved, 1.0)
    np.testing.assert_allclose(predicted_change(pose, term, step), moved, atol=1e-10)


def test_the_unexplained_wrench_changes_as_its_jacobian_says(performed):
    flying = performed[104:111]
    plan = plan_contacts(performed)[104:111]
    pose, step = Linearisation(Body(flying.skeleton), flying), small_step(7)
    problem = Problem(pose, plan, Tolerances())
    (_, before), (_, after) = (penalise_imbalance(problem, each) for each in (pose, pose.stepped(step)))
    change = after.residuals - before.residuals
    np.testing.assert_allclose(predicted_change(pose, before, step), change, atol=0.05 * abs(change).max())


def test_an_arm_is_taken_out_of_the_trunk():
    clip = held_pose(left_shoulder=rotvec_to_matrix(np.radians([0, 0, -98])))
    assert measure(clip).self_penetration_mm > 10
    assert measure(fitted(clip)).self_penetration_mm < 0.5


def test_an_elbow_bent_backwards_is_brought_into_range():
    elbow = JOINT["left_elbow"]
    result = fitted(held_pose(left_elbow=rotvec_to_matrix(np.radians([0, 40, 0]))))
    assert matrix_to_rotvec(result.rotations[:, elbow])[:, 1].max() < JOINT_RANGES[elbow, 1, 1] + np.radians(3)


def test_a_body_leaning_past_its_feet_is_brought_back():
    clip = held_pose(frames=90)
    plan = plan_contacts(clip)
    leaning = ground_motion(clip.turned(rotvec_to_matrix(np.radians([-9.0, 0, 0]))), plan)
    before, after = measure(leaning), measure(optimiser.optimise(leaning, plan, FIT, lambda done: None))
    assert after.unexplained_bw < 0.03 < 0.05 < before.unexplained_bw


def test_windows_join_without_a_seam(captured):
    whole = fitted(captured)
    joined = fitted(captured, window_frames=40)
    assert not np.array_equal(joined.root, whole.root)
    assert measure(joined).jerk_m_s3 == pytest.approx(measure(whole).jerk_m_s3, rel=0.05)
    assert abs(np.diff(joined.in_world()[0] - whole.in_world()[0], 2, axis=0)).max() < 0.01


def test_denoising_removes_jitter_and_keeps_a_strike():
    clip = held_pose(frames=90)
    swing = np.outer(-1.5 / (1 + np.exp(-(np.arange(90) - 45) / 1.2)), [0, 1, 0])
    clip.rotations[:, JOINT["left_shoulder"]] = rotvec_to_matrix(swing)
    noise = rotvec_to_matrix(np.random.default_rng(0).normal(0, 0.01, (90, 22, 3)))
    noisy = replace(clip, rotations=clip.rotations @ noise)

    def speeds(motion):
        return np.linalg.norm(np.diff(motion.in_world()[0][:, JOINT["left_wrist"]], axis=0), axis=1)

    assert speeds(smooth_motion(noisy)).max() == pytest.approx(speeds(clip).max(), rel=0.08)
    assert speeds(smooth_motion(noisy))[5:30].mean() < 0.3 * speeds(noisy)[5:30].mean()


def test_a_capture_comes_into_range_about_axes_that_are_not_unknowns():
    bent = held_pose(frames=10)
    bent = replace(bent, rotations=bent.rotations.copy())
    bent.rotations[:, JOINT["head"]] = rotvec_to_matrix(np.radians([0, 80, 0]))
    turns = np.degrees(matrix_to_rotvec(fitted(bent).rotations[:, JOINT["head"]]))
    np.testing.assert_allclose(turns[:, 1], 65, atol=0.1)
