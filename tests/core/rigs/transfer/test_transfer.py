from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from surefoot.core.motion.skeleton import ANCESTRY, JOINT, Skeleton
from surefoot.core.rigs.incremental import run_to_end
from surefoot.core.rigs.transfer.body import transfer_motion
from surefoot.core.rigs.transfer.contacts import transfer_contacts
from surefoot.core.scene.body import Body
from surefoot.core.scene.contacts import Contact
from surefoot.core.scene.overlap import find_overlaps
from tests.clips import held_pose


def reshaped(radii=(), **lengths):
    """The average body, with the bones that end at these joints lengthened, and these capsules thickened."""
    offsets = Skeleton.mean().offsets
    for part, factor in lengths.items():
        offsets[[JOINT[f"left_{part}"], JOINT[f"right_{part}"]]] *= factor
    body = Body(Skeleton(ANCESTRY @ offsets))
    thickness = [capsule.radius * dict(radii).get(capsule.name, 1) for capsule in body.capsules]
    return Skeleton(body.skeleton.joints, np.column_stack([body.point_offsets.reshape(-1, 6), thickness]))


def grounded(motion):
    body = Body(motion.skeleton)
    return motion.shifted(np.array([0, 0, -body.heights(body.points(motion)).min()]))


def posed(**rotvecs):
    motion = held_pose(12)
    for joint, rotvec in rotvecs.items():
        motion.rotations[:, JOINT[f"left_{joint}"]] = rotvec_to_matrix(np.array(rotvec))
        motion.rotations[:, JOINT[f"right_{joint}"]] = rotvec_to_matrix(np.array(rotvec) * [1, -1, -1])
    return grounded(motion)


def measure_gap(motion, first, second):
    body = Body(motion.skeleton)
    pair = body.points_of(first, second)[None, ::2] // 2
    return -find_overlaps(body, body.points(motion), 10, pair).depth.max()


def test_the_same_body_performs_the_same_motion(performed):
    moved = run_to_end(transfer_motion(performed, performed.skeleton))
    assert np.linalg.norm(moved.in_world()[0] - performed.in_world()[0], axis=-1).mean() < 0.002


@pytest.mark.parametrize(("knee", "ankle"), [(1.4, 1.1), (0.5, 0.7)])
def test_other_legs_stay_planted_and_jump_as_high(knee, ankle, performed):
    moved = run_to_end(transfer_motion(performed, reshaped(knee=knee, ankle=ankle)))
    figures = measure(moved)
    assert figures.skate_mm < 1 and figures.penetration_mm < 1
    rise, own = (each.root[101:114, 2].max() - each.root[101, 2] for each in (moved, performed))
    assert rise == pytest.approx(own, abs=0.03)


def test_hands_that_met_still_meet_on_broad_shoulders():
    clap = posed(shoulder=(0, -1.3, 0), elbow=(0, -0.95, 0))
    assert measure_gap(clap, "left_hand", "right_hand") < 0.04
    broad = reshaped(shoulder=2.2)
    assert measure_gap(replace(clap, skeleton=broad), "left_hand", "right_hand") > 0.15
    assert measure_gap(run_to_end(transfer_motion(clap, broad)), "left_hand", "right_hand") < 0.05


def test_arms_keep_out_of_a_bulky_trunk_that_keeps_its_pose():
    standing, stout = posed(shoulder=(0, 0, -1.4)), reshaped({"pelvis": 2.2, "belly": 2.6})
    assert measure_gap(replace(standing, skeleton=stout), "belly", "left_forearm") < -0.05
    moved = run_to_end(transfer_motion(standing, stout))
    assert measure_gap(moved, "belly", "left_forearm") > -0.015
    trunk = [JOINT[name] for name in ("pelvis", "spine2", "head")]
    np.testing.assert_allclose(moved.rotations[:, trunk], standing.rotations[:, trunk], atol=0.02)


def test_a_stout_body_is_not_sunk_into_itself_at_rest():
    stout = replace(posed(), skeleton=reshaped({"belly": 4, "left_thigh": 2.5, "right_thigh": 2.5}))
    body = Body(stout.skeleton)
    assert not len(find_overlaps(body, body.points(stout)).frames)


def test_a_huge_head_bears_the_body_in_place_of_the_back():
    lying = grounded(held_pose(12, pelvis=rotvec_to_matrix(np.array([-np.pi / 2, 0, 0])) @ Y_UP_TO_Z_UP))
    moved = run_to_end(transfer_motion(lying, reshaped({"head": 6})))
    assert measure(moved).penetration_mm < 30
    parts = {contact.part for contact in run_to_end(transfer_contacts([Contact("back", 0, 11)], lying, moved))}
    assert "head" in parts and "back" not in parts


def test_hands_on_a_bar_keep_their_hold_on_longer_arms():
    hanging, holds = posed(shoulder=(0, 0, 1.4)).shifted(np.array([0, 0, 0.5])), (Contact("left_hand", 0, 11),)
    longer = run_to_end(transfer_motion(hanging, reshaped(elbow=1.5)))
    assert run_to_end(transfer_contacts(holds, hanging, longer)) == holds
