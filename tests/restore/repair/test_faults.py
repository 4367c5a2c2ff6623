"""Absent and foreign data: each kind is found where it was put, and mended."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.flaws import Flaw
from surefoot.core.motion.mirror import mirror_motion
from surefoot.core.motion.rotations import matrix_to_rotvec, rotvec_to_matrix, transpose, yaw_matrix
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.options import Options
from surefoot.core.progress import no_progress
from surefoot.restore.repair.detection import find_flaws
from surefoot.restore.repair.stage import repair_motion
from tests.flaws import blank, changed, frozen, gesture, restarted, rolled, seated, seen, spliced
from tools.sample_clip import add_capture_faults, make_sample_clip

THIGH = "left_hip", "left_knee"


def repair(motion, **options):
    result, findings = repair_motion(motion, Options(**options), no_progress, denoising=0)
    return result, findings.flaws


def stand(motion):
    return replace(motion, rotations=motion.rotations[[0] * 120], root=motion.root[[0] * 120])


def measure_distance(motion, truth):
    """Metres, of the joints on average, in the worst frame."""
    return np.linalg.norm(motion.in_world()[0] - truth.in_world()[0], axis=-1).mean(1).max()


def measure_degrees(motion, truth):
    """Of the worst joint, on average."""
    return (
        np.degrees(np.linalg.norm(matrix_to_rotvec(transpose(motion.rotations) @ truth.rotations), axis=-1))
        .mean(0)
        .max()
    )


@pytest.mark.parametrize("span", [slice(0, 8), slice(50, 51), slice(50, 60), slice(140, 150)])
def test_zeros_are_missing_frames(captured, span):
    result, flaws = repair(blank(captured, span))
    assert flaws == [Flaw(span.start, span.stop - 1, "missing frames")]
    assert measure_distance(result, captured) < 0.12


def test_a_repeated_pose_is_missing_frames(captured):
    assert find_flaws(frozen(captured, slice(50, 60))).flaws == [Flaw(50, 59, "missing frames")]


@pytest.mark.parametrize("hold", [2, 3, 12])
def test_stepped_keys_are_no_gaps_or_jumps(performed, hold):
    keys = np.arange(len(performed)) // hold * hold
    flaws = find_flaws(replace(performed, rotations=performed.rotations[keys], root=performed.root[keys])).flaws
    assert not {flaw.kind for flaw in flaws} & {"missing frames", "someone else", "jump in the path", "joined clips"}


@pytest.mark.parametrize("span", [slice(0, 8), slice(50, 51), slice(50, 62), slice(140, 150)])
def test_a_bystander_is_regenerated(captured, span):
    result, flaws = repair(spliced(captured, span, captured[95:], (1.5, -1), yaw=2))
    assert flaws == [Flaw(span.start, span.stop - 1, "someone else")]
    assert measure_distance(result, captured) < 0.12


@pytest.mark.parametrize("fps", [24, 60])
@pytest.mark.parametrize("yaw", [0, 1.2])
def test_a_path_that_starts_again_goes_on(fps, yaw):
    clip, frame = add_capture_faults(make_sample_clip(4, fps)), 2 * fps
    result, flaws = repair(restarted(clip, frame, yaw))
    assert flaws == [Flaw(frame - 1, frame, "jump in the path")]
    assert measure_distance(result, clip) < 0.05


def test_joined_clips_get_a_transition(performed):
    joined = spliced(performed, slice(70, None), performed[20:], performed.root[0, :2] - performed.root[70, :2])
    result, flaws = repair(joined)
    assert [flaw.kind for flaw in flaws] == ["joined clips"]
    assert np.linalg.norm(np.diff(result.in_world()[0][55:85], axis=0), axis=-1).max() < 0.2
    assert np.allclose(np.diff(result.root[80:], axis=0), np.diff(joined.root[80:], axis=0))


def test_clips_that_end_near_the_origin_are_no_strangers(performed):
    frames = np.r_[0:45, 100:140, 0:40]
    series = replace(performed, rotations=performed.rotations[frames], root=performed.root[frames])
    flaws = find_flaws(restarted(restarted(series, 45), 85)).flaws
    assert len(flaws) == 2 and {flaw.kind for flaw in flaws} <= {"joined clips", "jump in the path"}


def test_a_gap_of_a_minute_is_filled_smoothly(performed):
    frames = np.r_[0:20, [20] * 1800, 0:20]
    clip = replace(performed, rotations=performed.rotations[frames], root=performed.root[frames])
    result = repair(replace(clip, missing=frames == 20))[0]
    assert measure_distance(result, clip) < 0.4 and measure_distance(result[1:], result[:-1]) < 0.05


def test_clips_that_are_joined_on_the_spot_get_a_transition(performed):
    joined = changed(performed, slice(12, None), lambda poses: performed.rotations[96:97])
    result, flaws = repair(gesture(replace(joined, root=performed.root[[0] * 150])[:40], slice(0, 40), 15, [0, 1, 0]))
    assert flaws == [Flaw(6, 17, "jump in the pose")]
    steps = [np.linalg.norm(np.diff(each.in_world()[0][:20], axis=0), axis=-1).max() for each in (result, joined)]
    assert steps[0] < steps[1] / 3


def test_a_path_of_zeros_is_regenerated_and_the_pose_kept(captured):
    root = captured.root.copy()
    root[50:62] = 0
    result, flaws = repair(replace(captured, root=root))
    assert flaws == [Flaw(50, 61, "missing path")]
    assert np.array_equal(result.rotations, captured.rotations)
    assert measure_distance(result, captured) < 0.08


@pytest.mark.parametrize(("noise", "kinds"), [(0, ["jump in the path"]), (0.06, [])])
def test_a_heading_that_jumps_on_the_spot_is_a_seam_unless_it_is_unsteady_anyway(performed, noise, kinds):
    clip = gesture(stand(performed), slice(None), 15, [0, 1, 0])
    yaws = np.random.default_rng(0).normal(0, noise, 120) + 0.9 * (np.arange(120) >= 60)
    assert [flaw.kind for flaw in find_flaws(replace(clip.turned(yaw_matrix(yaws)), root=clip.root)).flaws] == kinds


def test_a_frame_range_keeps_its_place_when_an_earlier_jump_is_closed(captured):
    broken = restarted(captured, 60)
    assert np.allclose(repair(broken, frames=(80, 140))[0].root[80:], broken.root[80:])


@pytest.mark.parametrize("span", [slice(0, 40), slice(30, 90), slice(None)])
@pytest.mark.parametrize("bone", [THIGH, ("right_shoulder", "right_elbow")])
def test_a_roll_is_removed_and_no_joint_moves(performed, span, bone):
    result, flaws = repair(rolled(performed, span, *bone, 130))
    assert [(flaw.first, flaw.last + 1, 1) for flaw in flaws] == [span.indices(len(performed))]
    assert measure_distance(result, performed) < 1e-6
    assert measure_degrees(result, performed) < 15


@pytest.mark.parametrize("span", [slice(0, 20), slice(30, 60)])
def test_guessed_legs_keep_standing(captured, span):
    result, flaws = repair(seated(captured[:85], span))
    assert [flaw.kind for flaw in flaws] == ["legs out of the picture"]
    lowest, true = (motion.in_world()[0][:85, :, 2].min(1) for motion in (result, captured))
    assert np.abs(lowest - true).max() < 0.08


def test_legs_that_snap_up_are_guessed_whatever_the_trunk_does(performed):
    bowing = gesture(stand(performed), slice(35, 85), 3, [1.5, 0, 0])
    assert [flaw.kind for flaw in find_flaws(seated(bowing, slice(30, 90), easing=1)).flaws] == [
        "legs out of the picture"
    ]


def test_legs_that_the_camera_saw_are_not_guessed(performed):
    clip = seated(performed, slice(30, 60), easing=8)
    assert "legs out of the picture" not in [flaw.kind for flaw in find_flaws(seen(clip, clip, masks=False)).flaws]


def test_sitting_down_is_no_flaw(performed):
    clip = seated(stand(performed), slice(20, 100), easing=25)
    lowest = clip.in_world()[0][..., 2].min(1)
    assert find_flaws(clip.shifted(np.outer(lowest[0] - lowest, [0, 0, 1]))).flaws == []


def test_backing_onto_a_high_stool_is_no_flaw(performed):
    clip = seated(stand(performed), slice(30, 90), easing=10)
    assert [flaw.kind for flaw in find_flaws(clip).flaws] == ["legs out of the picture"]
    ahead = np.interp(np.arange(120), [5, 30, 90, 115], [0.25, 0, 0, 0.25])
    assert find_flaws(clip.shifted(np.outer(ahead, clip.rotations[0, 0, :, 2] * [1, 1, 0]))).flaws == []


def test_an_elbow_that_bends_backwards_is_unrolled_though_its_shoulder_is_not_twisted(performed):
    rotations, elbow = performed.rotations.copy(), JOINT["left_elbow"]
    rotations[:, elbow] = rotvec_to_matrix(np.radians([0, 100, 0]))
    broken = replace(performed, rotations=rotations)
    result, flaws = repair(broken)
    assert flaws[0] == Flaw(0, 149, "rolled left upper arm") and measure_distance(result, broken) < 1e-6
    assert (result.rotations[:, elbow, 2, 0] > 0.7).all()
    assert find_flaws(result).flaws == []


def test_a_slight_roll_is_removed_where_other_limbs_are_rolled(performed):
    swell, slight = np.sin(np.linspace(0, np.pi, 90)), ("left_shoulder", "left_elbow")
    alone = rolled(performed, slice(0, 90), *slight, 65 * swell)
    assert find_flaws(alone).flaws == []
    broken = rolled(rolled(alone, slice(0, 90), *THIGH, 120), slice(0, 90), "right_hip", "right_knee", 120)
    assert measure_degrees(repair(broken)[0], performed) < measure_degrees(alone, performed) / 2


def test_several_kinds_in_one_clip_are_told_apart_and_stay_mended(captured):
    broken = spliced(blank(restarted(captured, 70), slice(20, 26)), slice(45, 52), captured[95:], (-2, 1))
    broken = rolled(broken, slice(80, 130), *THIGH, -100)
    result, flaws = repair(broken)
    assert flaws == [
        Flaw(20, 25, "missing frames"),
        Flaw(45, 51, "someone else"),
        Flaw(69, 70, "jump in the path"),
        Flaw(80, 129, "rolled left thigh"),
    ]
    assert find_flaws(result).flaws == []
    assert find_flaws(mirror_motion(broken)).flaws == [*flaws[:3], Flaw(80, 129, "rolled right thigh")]
    assert measure_distance(repair(broken, flaws=tuple(flaws))[0], result) < 1e-6
