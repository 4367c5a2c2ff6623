from dataclasses import replace

import numpy as np
import pytest

import surefoot
from surefoot.core.errors import SurefootError
from surefoot.core.motion.rotations import yaw_matrix
from surefoot.core.scene.body import Body
from surefoot.core.scene.overlap import find_overlaps_between
from surefoot.restore.pipeline import restore, restore_together
from tests.checks import assert_physical, lowest, pose_error
from tests.clips import held_pose


def deepest(one, other):
    bodies = Body(one.skeleton), Body(other.skeleton)
    found = find_overlaps_between(
        bodies[0].points(one), bodies[0].point_radii, bodies[1].points(other), bodies[1].point_radii
    )
    return found.depth.max(initial=0)


def oncoming(walk, aside):
    """The same walk from the other end."""
    return walk.turned(yaw_matrix(np.pi)).shifted((walk.root[0] + walk.root[-1]) * [1, 1, 0] + [aside, 0, 0])


def test_two_who_walk_through_each_other_pass_on_one_floor(captured):
    people = [captured[:80], oncoming(captured[:80], 0.2).shifted(np.array([0, 0, 0.4]))]
    assert deepest(people[0], people[1].shifted(np.array([0, 0, -0.4]))) > 0.08
    seen = []
    results = restore_together(people, progress=lambda stage, done: seen.append(done))
    assert deepest(*(result.motion for result in results)) < 0.015
    assert seen == sorted(seen)
    for person, result in zip(people, results, strict=True):
        assert abs(lowest(result.motion)).max() < 0.003
        assert pose_error(result.motion, person) < 0.02
        assert abs(result.motion.root[0] - person.root[0])[:2].max() < 0.03
        assert_physical(result.report.after)


def test_an_arm_gives_way_and_the_bodies_stay():
    people = [held_pose(), held_pose().turned(yaw_matrix(np.pi / 2)).shifted(np.array([0.8, 0, 0]))]
    assert deepest(*people) > 0.04
    results = [result.motion for result in restore_together(people)]
    assert deepest(*results) < 0.015
    assert all(abs(result.root - person.root).max() < 0.06 for result, person in zip(results, people, strict=True))


def test_people_who_never_meet_are_restored_as_if_alone(captured):
    clip = captured[:30]
    alone = restore(clip).motion
    for other, own in ((clip.shifted(np.array([5.0, 0, 0])), {}), (clip[:20], {"start": 40})):
        assert (restore_together([clip, other], each=[{}, own])[0].motion.root == alone.root).all()


def test_clips_of_different_rates_are_refused(captured):
    with pytest.raises(SurefootError, match="one rate"):
        restore_together([captured, replace(captured, fps=25)])


def test_the_real_boxers_share_a_floor_and_keep_apart(shared):
    one, other = (capture.motion for capture in surefoot.read_captures(shared / "files/meshcapade/boxing.mcs"))
    other = other.shifted(0.35 * (one.root[0] - other.root[0]) * [1, 1, 0])  # into each other's reach
    assert deepest(one, other) > 0.05 and abs(np.median(lowest(one)) - np.median(lowest(other))) > 0.1
    results = restore_together([one, other])
    assert deepest(*(result.motion for result in results)) < 0.015
    for result in results:
        assert abs(np.median(lowest(result.motion))) < 0.002
        assert_physical(result.report.after)
