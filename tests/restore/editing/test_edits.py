import itertools
from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.report import Report
from surefoot.core.scene.contacts import Contact
from surefoot.restore.pipeline import restore, restore_together
from surefoot.restore.reference.recall import recall
from tests.checks import assert_physical, lowest, pose_error
from tests.clips import held_pose
from tests.props import foot_heights


@pytest.fixture(scope="module")
def restored(captured):
    return restore(captured)


@pytest.fixture(scope="module")
def stride(performed):
    """From one left toe-off to the next."""
    return performed[22:56]


def sharpest_change(motion, frames=slice(None)):
    return np.linalg.norm(np.diff(motion.in_world()[0][frames], 2, axis=0), axis=-1).max()


def lifted(contacts, part, first, last):
    """Without `part` in those frames."""
    pieces = [(each, each.first, each.last) for each in contacts if each.part != part]
    for each in (each for each in contacts if each.part == part):
        pieces += [(each, each.first, min(each.last, first - 1)), (each, max(each.first, last + 1), each.last)]
    return tuple(replace(each, first=start, last=end) for each, start, end in pieces if start <= end)


def test_the_contacts_are_reported_and_giving_them_back_changes_nothing(restored, captured):
    report = Report.from_dict(restored.report.to_dict())
    assert not any(contact.first <= 107 <= contact.last for contact in report.contact_spans)
    assert {contact.part for contact in report.contact_spans if contact.first == 0} == {"left_foot", "right_foot"}
    again = restore(captured, contacts=tuple(report.contact_spans))
    assert again.report.contact_spans == report.contact_spans
    np.testing.assert_allclose(again.motion.root, restored.motion.root, atol=1e-6)
    assert restore(captured, contacts=tuple(report.contact_spans), earlier=restored) is restored


def test_an_edited_contact_is_redone_alone(restored, captured):
    contacts = lifted(restored.report.contact_spans, "left_foot", 78, 86)
    offered = []
    (result,) = restore_together([captured], contacts=contacts, earlier=restored, preview=offered.append)
    (preview,) = offered[0]()
    assert foot_heights(preview)[80:85, 0].min() > 0.008 and (preview.root[:55] == restored.motion.root[:55]).all()
    assert np.linalg.norm(preview.in_world()[0] - result.motion.in_world()[0], axis=-1)[55:110].mean() < 0.01
    assert foot_heights(restored.motion)[80:85, 0].max() < 0.002 < 0.008 < foot_heights(result.motion)[80:85, 0].min()
    for frames in (slice(0, 55), slice(110, None)):
        assert (result.motion.root[frames] == restored.motion.root[frames]).all()
        assert (result.motion.rotations[frames] == restored.motion.rotations[frames]).all()
    assert result.report.contact_spans == list(contacts)
    assert len(result.report.physics.residual_force_bw) == len(result.report.physics.contacts) == len(captured)
    assert sharpest_change(result.motion) < 1.2 * sharpest_change(restored.motion)
    assert_physical(result.report.after)


def test_a_redo_recalls_only_what_was_computed_from_the_same_inputs(captured):
    def count(name, motion, flags, is_redo=True):
        return recall(name, lambda: next(counter), motion, flags, is_redo=is_redo)

    counter, flags, larger = itertools.count(), np.zeros(3, bool), captured.skeleton.scaled(1.1)
    assert [count("a", captured, flags, False), count("a", captured, flags, False)] == [0, 1]
    assert count("a", replace(captured), flags.copy()) == 1
    others = [captured.shifted(np.array([0, 0, 1e-9])), replace(captured, fps=24), replace(captured, skeleton=larger)]
    assert [count("a", other, flags) for other in others] == [2, 3, 4]
    assert [count("b", captured, flags), count("a", captured, ~flags)] == [5, 6]


@pytest.mark.parametrize("fps", [30, 50])
def test_a_range_is_restored_and_joins_the_untouched_frames_without_a_pop(captured, fps):
    clip = sample_motion(captured, np.arange(0, 99, 30 / fps), fps)
    first, last = round(0.6 * fps), round(2.6 * fps)
    result = restore(clip, frames=(first, last))
    for frames in (slice(0, first), slice(last + 1, None)):
        assert (result.motion.root[frames] == clip.root[frames]).all()
        assert (result.motion.rotations[frames] == clip.rotations[frames]).all()
    assert_physical(measure(result.motion[round(1.1 * fps) : round(2.1 * fps)]))
    for end in (first, last):
        join = slice(end - 3, end + 4)
        assert sharpest_change(result.motion, join) < 1.3 * sharpest_change(clip, join)
    assert all(first <= contact.first <= contact.last <= last for contact in result.report.contact_spans)
    assert len(result.report.physics.residual_force_bw) == len(clip)


def test_a_range_of_a_sound_clip_stays_sound_through_its_joins(performed):
    assert_physical(measure(restore(performed[:90], frames=(25, 65)).motion))


def test_a_skater_glides_on_the_floor():
    skater = held_pose(frames=40).shifted(np.outer(np.arange(40) / 30, [0, -2.0, 0.1]))
    for choice in ({"slide": True}, {"contacts": tuple(Contact(f"{s}_foot", 0, 39, True) for s in ("left", "right"))}):
        result = restore(skater, **choice)
        assert abs(foot_heights(result.motion)).max() < 0.003
        np.testing.assert_allclose(result.motion.root[:, 1], skater.root[:, 1], atol=0.03)
        assert all(contact.sliding for contact in result.report.contact_spans)
        assert result.report.physics.succeeded and not result.report.physics.helped_spans


def test_a_cycle_animated_in_place_stays_there_and_keeps_its_stride(stride):
    on_the_spot = stride.shifted(-np.linspace(0, 1, len(stride))[:, None] * (stride.root[-1] - stride.root[0]))
    for result in (restore(on_the_spot), restore(stride, in_place=True)):
        assert np.ptp(result.motion.root[:, :2], axis=0).max() < 0.12
        assert pose_error(result.motion, stride) < 0.012
        assert_physical(result.report.after)


def test_a_clip_in_place_that_changes_pace_stays_there(performed):
    on_the_spot = replace(performed[:90], root=performed.root[:90] * [0, 0, 1])
    assert np.ptp(restore(on_the_spot).motion.root[:, :2], axis=0).max() < 0.15


@pytest.mark.parametrize("in_place", [False, True])
def test_a_loop_ends_as_it_begins(captured, in_place):
    result = restore(captured[24:58], loop=True, in_place=in_place)
    motion, lap = result.motion, result.motion.root[-1] - result.motion.root[0]
    np.testing.assert_allclose(motion.rotations[-1], motion.rotations[0], atol=1e-9)
    assert abs(lap[2]) < 1e-9 and (np.linalg.norm(lap) < 1e-9) == in_place
    joints = motion.in_world()[0]
    seam = np.linalg.norm(joints[1] - 2 * joints[0] + joints[-2] - lap, axis=1).max()
    assert seam < 1.1 * sharpest_change(motion)
    assert_physical(result.report.after)


def test_locked_bones_keep_their_rotation(captured):
    names = ("left_shoulder", "left_elbow", "spine2", "right_foot")
    result, joints = restore(captured[:60], locked=names), [JOINT[name] for name in names]
    assert (result.motion.rotations[:, joints] == captured.rotations[:60, joints]).all()
    assert_physical(result.report.after)


def test_closeness_keeps_the_pose_nearer(captured):
    errors = [pose_error(restore(captured[:60], closeness=each).motion, captured[:60]) for each in (0, 0.5, 1)]
    assert errors[0] > 1.05 * errors[1] > 1.05**2 * errors[2]


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"frames": (10, 150)}, "from 0 to 149"),
        ({"frames": (10, 12)}, "at least 10"),
        ({"frames": (10, 50), "loop": True}, "cannot loop"),
        ({"contacts": (Contact("left_fot", 0, 5),)}, "left_foot"),
        ({"contacts": (Contact("seat", 9, 5),)}, "in order"),
        ({"locked": ("pelvis",)}, "carries the body"),
        ({"locked": ("tail",)}, "no SMPL joint"),
        ({"closeness": float("nan")}, "from 0 to 1"),
        ({"quality": "BEST"}, "fast or best"),
        ({"quality": "best", "budget_seconds": float("nan")}, "budget_seconds is nan"),
        ({"each": [{}, {}]}, "options for 2"),
    ],
)
def test_a_wrong_choice_is_refused(captured, choices, words):
    with pytest.raises(SurefootError, match=words):
        restore(captured, **choices)


def test_a_clip_that_is_no_cycle_cannot_loop(performed):
    with pytest.raises(SurefootError, match="cannot loop"):
        restore(performed[60:95], loop=True)


def test_with_no_contacts_at_all_the_body_keeps_its_path(performed):
    result = restore(performed[:45], contacts=())
    assert result.report.contact_spans == [] and lowest(result.motion).min() > -0.002
    assert abs(result.motion.root - performed.root[:45]).max() < 0.1
