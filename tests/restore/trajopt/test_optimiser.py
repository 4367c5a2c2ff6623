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
from surefoot.restore.trajopt.linearisation import LANDMARKS, UNKNOWNS, Linearisation
from surefoot.restore.trajopt.problem import Problem
from surefoot.restore.trajopt.schedules import FIT
from surefoot.restore.trajopt.settings import Tolerances, TrajoptSettings
from surefoot.restore.trajopt.solver import (
    ACCELERATION,
    DiagonalResiduals,
    Residuals,
    apply_stencil,
    solve_gauss_newton_step,
)
from surefoot.restore.trajopt.terms.balance import penalise_imbalance
from tests.clips import held_pose


def fitted(motion, **settings):
    plan = plan_contacts(motion)
    return optimiser.optimise(
        ground_motion(smooth_motion(motion), plan), plan, FIT, lambda done: None, settings=TrajoptSettings(**settings)
    )


def small_step(frames):
    return np.random.default_rng(0).normal(0, 1e-6, (frames, UNKNOWNS))


def predicted_change(rows, step):
    count = len(rows.residuals)
    return sum(np.einsum("tru,tu->tr", jacobian, step[i : i + count]) for i, jacobian in enumerate(rows.jacobians))


def test_the_banded_step_is_the_least_squares_step():
    random, frames, unknowns = np.random.default_rng(0), 7, 4
    terms = [
        Residuals(random.normal(size=(frames - k, 5)), tuple(random.normal(size=(k + 1, frames - k, 5, unknowns))))
        for k in range(3)
    ]
    diagonal = DiagonalResiduals(random.normal(size=(frames, unknowns)), random.uniform(1, 2, unknowns), ACCELERATION)

    def residuals(step):
        changed = [rows.residuals + predicted_change(rows, step) for rows in terms]
        changed.append(diagonal.weights * apply_stencil(ACCELERATION, diagonal.errors + step))
        return np.concatenate([values.ravel() for values in changed])

    at_zero = residuals(np.zeros((frames, unknowns)))
    free = np.eye(frames * unknowns)[2 * unknowns :]
    matrix = np.stack([residuals(step.reshape(frames, unknowns)) - at_zero for step in free], axis=1)
    step = solve_gauss_newton_step([terms[:2], [terms[2], diagonal]], frames, unknowns, locked=2)
    np.testing.assert_allclose(step.ravel(), np.linalg.lstsq(matrix, -at_zero)[0] @ free, atol=1e-10)


def test_landmarks_move_as_their_jacobian_says(captured):
    pose, step = Linearisation(Body(captured.skeleton), captured[40:45]), small_step(5)
    moved = (pose.stepped(step).joints - pose.joints)[:, LANDMARKS].reshape(5, -1)
    np.testing.assert_allclose(np.einsum("tru,tu->tr", pose.landmark_jacobian, step), moved, atol=1e-10)


def test_the_unexplained_wrench_changes_as_its_jacobian_says(performed):
    flying = performed[104:111]
    plan = plan_contacts(performed)[104:111]
    pose, step = Linearisation(Body(flying.skeleton), flying), small_step(7)
    problem = Problem(pose, plan, Tolerances())
    (_, before), (_, after) = (penalise_imbalance(problem, each) for each in (pose, pose.stepped(step)))
    change = after.residuals - before.residuals
    np.testing.assert_allclose(predicted_change(before, step), change, atol=0.05 * abs(change).max())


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
