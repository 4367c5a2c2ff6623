"""What users report about capture files, each from the file to the restored motion."""

from dataclasses import replace

import numpy as np
import pytest

from surefoot import restore
from surefoot.core.formats import clip, read_capture, read_captures, save
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from surefoot.core.scene.body import Body
from tests.clips import flat_arrays, smpl_parameters, write_npz
from tools.sample_clip import make_sample_clip


def restored(path):
    return restore(read_capture(path).motion)


def lowest(motion):
    body = Body(motion.skeleton)
    return body.heights(body.points(motion)).min(1)


@pytest.fixture(scope="module")
def walk(captured):
    return captured[25:50]


@pytest.fixture(scope="module")
def reference(walk):
    return restore(walk).motion.in_world()[0]


def amass_y_down_in_centimetres(motion, path):
    poses, trans = smpl_parameters(motion.turned(Y_UP_TO_Z_UP), motion.skeleton.joints[0])
    write_npz(path, poses=poses, trans=100 * trans)


WRITTEN_AS = {
    "a.smpl": save,
    "a.bvh": save,
    "flat.npz": lambda motion, path: write_npz(path, **flat_arrays(motion)),
    "amass.npz": amass_y_down_in_centimetres,
    "pelvis at zero.npz": lambda motion, path: write_npz(path, **clip.to_arrays(motion.shifted(np.array([0, 0, -1])))),
}


@pytest.mark.parametrize("name", WRITTEN_AS)
def test_the_result_is_the_same_whatever_the_format_axis_unit_or_offset(walk, reference, tmp_path, name):
    WRITTEN_AS[name](walk, tmp_path / name)
    assert np.linalg.norm(restored(tmp_path / name).motion.in_world()[0] - reference, axis=-1).max() < 0.002


def test_camera_space_pitched_15_degrees_comes_out_level(performed, tmp_path):
    walk = performed[15:60]
    seen = walk.turned(rotvec_to_matrix(np.radians([15, 0, 0])) @ Y_UP_TO_Z_UP).shifted(np.array([0, 1, 6]))
    result = restored(write_npz(tmp_path / "a.npz", **clip.to_arrays(seen))).motion
    tilts = (result.rotations[:, 0, 2] * walk.rotations[:, 0, 2]).sum(1)
    assert np.degrees(np.arccos(tilts.mean())) < 3
    assert abs(lowest(result)).max() < 0.01


def test_a_walk_with_no_translation_covers_its_true_distance_on_planted_feet(performed, tmp_path):
    walk = performed[15:75]
    result = restored(write_npz(tmp_path / "a.npz", **flat_arrays(walk) | {"transl": np.zeros((60, 3))}))
    travel, true_travel = (motion.root[-1] - motion.root[0] for motion in (result.motion, walk))
    assert np.linalg.norm(travel - true_travel) < 0.05 * np.linalg.norm(true_travel)
    assert result.report.after.skate_mm < 1


def test_a_60_fps_jump_labelled_30_is_restored_as_if_labelled_60(tmp_path):
    jump = make_sample_clip(5, 60)[190:240]
    result = restored(write_npz(tmp_path / "a.npz", **clip.to_arrays(replace(jump, fps=30)))).motion
    assert (len(result), result.fps) == (50, 60)
    np.testing.assert_allclose(result.root, restore(jump).motion.root, atol=0.002)
    assert lowest(result).max() > 0.1


def test_two_real_boxers_end_on_one_floor(shared):
    motions = [capture.motion[:20] for capture in read_captures(shared / "files" / "meshcapade" / "boxing.mcs")]
    assert np.ptp([np.median(lowest(motion)) for motion in motions]) > 0.05
    assert [np.median(lowest(restore(motion).motion)) for motion in motions] == pytest.approx([0, 0], abs=0.005)
