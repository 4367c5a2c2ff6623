"""What was performed is kept, whatever carries it, and the review says what was assumed."""

import numpy as np
import pytest

import surefoot
from surefoot import Override, Support
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.body import Body
from surefoot.restore.pipeline import restore
from tests import unusual
from tests.checks import lowest, pose_error
from tests.unusual import as_captured, hand_places

KINDS = {
    "on_a_bed": "rest on something",
    "hanging": "hang by the hands",
    "riding": "ride",
    "skating": "glide",
    "pushing_a_wall": "lean",
}


def assert_kept(result, truth, captured):
    moved = abs(result.root - truth.root - (result.root - truth.root)[0] * [1, 1, 0])
    assert pose_error(result, truth) < (0.045 if captured else 0.01)
    assert moved[:, 2].max() < (0.2 if captured else 0.08)
    assert moved[:, :2].max() < (0.1 + 0.15 * np.ptp(truth.root[:, 1]) if captured else 0.08)


@pytest.mark.parametrize("captured", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_an_unseen_support_is_kept_and_named(kind, captured):
    truth = getattr(unusual, kind)()
    result = restore(as_captured(truth) if captured else truth)
    assert_kept(result.motion, truth, captured)
    (span,) = result.report.review
    assert KINDS[kind] in span.cause and span.last - span.first > 40 and not span.failed
    assert span.alternative == Override(span.first, span.last, "on_floor") and "Put on Floor" in span.advice


@pytest.mark.parametrize("captured", [False, True])
def test_a_jump_off_a_ledge_starts_on_the_ledge(performed, captured):
    truth = unusual.off_a_ledge(performed)
    result = restore(as_captured(truth) if captured else truth)
    assert_kept(result.motion, truth, captured)
    assert abs(lowest(result.motion)[-10:]).max() < 0.003
    assert {round(support.top, 3) for support in result.report.supports} == {round(lowest(result.motion)[0], 3)}


@pytest.mark.parametrize("captured", [False, True])
def test_a_jump_in_slow_motion_keeps_its_height_and_its_frames(performed, captured):
    truth = unusual.slow_jump(performed)
    result = restore(unusual.slow_jump(as_captured(performed)) if captured else truth)
    assert (len(result.motion), result.motion.fps) == (len(truth), truth.fps)
    assert lowest(result.motion).max() == pytest.approx(lowest(truth).max(), abs=0.07 if captured else 0.02)
    assert [span.alternative.kind for span in result.report.review] == ["time_scale"]


@pytest.mark.parametrize("frames", [slice(80, 108), slice(106, 135)], ids=["ends", "starts"])
def test_a_flight_that_the_edge_cuts_stays_in_the_air(performed, frames):
    assert abs(restore(performed[frames]).motion.root - performed.root[frames])[:, 2].max() < 0.03


def test_a_planted_foot_keeps_its_pivot():
    toes = restore(unusual.pivoting()).motion.in_world()[1][[0, -1], JOINT["left_ankle"], :2, 2]
    assert np.degrees(np.arccos(toes[0] @ toes[1] / np.prod(np.linalg.norm(toes, axis=1)))) > 0.9 * 120


def test_hands_use_a_given_wall():
    truth = unusual.pushing_a_wall()
    radius = Body(truth.skeleton).point_radii[Body(truth.skeleton).points_of("left_hand")[0]]
    face = hand_places(truth)[..., 1].min() - radius - 0.05
    wall = Support("step", (0, face - 0.1, 1.5), (3, 0.2, 3)).collider()
    result = restore(as_captured(truth), colliders=(wall,))
    hands = hand_places(result.motion)[10:-10].reshape(-1, 2, 2, 3)
    np.testing.assert_allclose(hands[..., 1].min(2) - radius, face, atol=0.005)
    assert result.report.review == [] and pose_error(result.motion, truth) < 0.05


def test_hands_hang_on_a_given_bar():
    truth = unusual.hanging()
    bar = Support("step", (0, 0, 2.72), (2, 0.04, 0.04)).collider()
    result = restore(as_captured(truth), colliders=(bar,))
    assert result.report.review == [] and lowest(result.motion).min() > 0.3
    assert np.ptp(hand_places(result.motion)[10:-10], axis=0).max(1).min() < 0.01


def test_a_back_lies_on_a_given_bed():
    bed = Support("step", (0, 0, 0.275), (2.4, 2.4, 0.55)).collider()
    result = restore(as_captured(unusual.on_a_bed()), colliders=(bed,))
    np.testing.assert_allclose(lowest(result.motion), 0.55, atol=0.005)
    assert result.report.review == []


def test_the_real_seated_person_stays_on_a_chair(shared):
    result = restore(surefoot.load(shared / "files/other/4d_humans_seated.pkl"))
    seated = sum(each.last - each.first + 1 for each in result.report.contact_spans if each.part == "seat")
    assert seated > 0.8 * len(result.motion) and "seat" in {support.kind for support in result.report.supports}


def test_the_real_skater_keeps_the_path(shared):
    capture = surefoot.load(shared / "files/meshcapade/skate.mcs")
    before, after = (np.linalg.norm(np.ptp(each.root[:, :2], axis=0)) for each in (capture, restore(capture).motion))
    assert after > 0.9 * before
