import os
import pickle
import sys
from functools import partial
from types import ModuleType

import numpy as np
import pytest
from scipy.sparse import csc_matrix

from surefoot.core.errors import SurefootError
from surefoot.core.formats import load, read_capture, save
from surefoot.core.formats.body_model import read_body_model
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP
from surefoot.core.motion.skeleton import PARENTS, Skeleton
from surefoot.core.scene.body import Body
from tests.clips import assert_same_motion, flat_arrays, write_npz
from tests.made_up_model import model_arrays

BETAS = np.array([2.0, -1.5, *np.zeros(8)])
body_model_arrays = partial(model_arrays, Skeleton.mean().joints, PARENTS)


@pytest.fixture
def model(tmp_path):
    return write_npz(tmp_path / "SMPLX_NEUTRAL.npz", **body_model_arrays(), part2num=np.array({"Head": 15}))


@pytest.fixture
def capture_path(captured, tmp_path):
    return write_npz(tmp_path / "a.npz", **flat_arrays(captured), betas=np.tile(BETAS, (len(captured), 1)), fps=30)


def test_joints_and_mesh_are_those_that_smplx_gives(captured, model, capture_path):
    torch, lbs = pytest.importorskip("torch"), pytest.importorskip("smplx.lbs")
    arrays = {key: torch.tensor(array.astype(np.float32)) for key, array in body_model_arrays().items()}
    stored = flat_arrays(captured)
    poses = np.hstack([stored["global_orient"], stored["body_pose"], np.zeros((len(captured), 99))])
    poses = torch.tensor(np.vstack([poses, 0 * poses[:1]]), dtype=torch.float32)
    vertices, joints = lbs.lbs(
        torch.tensor(BETAS, dtype=torch.float32).expand(len(poses), -1),
        poses,
        *(arrays["v_template"], arrays["shapedirs"], arrays["posedirs"].flatten(0, 1).T, arrays["J_regressor"]),
        *(torch.tensor([-1, *arrays["kintree_table"][0, 1:].long()]), arrays["weights"]),
    )
    expected = (joints[:-1, :22].numpy() + stored["transl"][:, None]) @ Y_UP_TO_Z_UP.T
    np.testing.assert_allclose(load(capture_path, body_model=model).in_world()[0], expected, atol=1e-5)
    np.testing.assert_allclose(read_body_model(model).compute_vertices(BETAS), vertices[-1], atol=1e-5)


def test_the_soles_follow_the_models_mesh(capture_path, tmp_path):
    arrays = body_model_arrays()
    feet = np.isin(arrays["weights"].argmax(1), [7, 8, 10, 11])
    lowest = []
    for heel in (0, 0.05):
        arrays["v_template"][feet & (np.arange(len(feet)) % 6 % 3 == 1), 1] += np.tile([heel, -heel], 4)
        motion = load(capture_path, body_model=write_npz(tmp_path / "model.npz", **arrays))
        body = Body(motion.skeleton)
        lowest.append(body.heights(body.points(motion))[0].min())
    assert lowest[0] - lowest[1] == pytest.approx(0.055, abs=0.01)


@pytest.mark.parametrize("suffix", [".npz", ".smpl"])
def test_a_saved_file_names_the_shape_that_it_was_solved_for(model, capture_path, tmp_path, suffix):
    motion = load(capture_path, body_model=model)
    np.testing.assert_allclose(motion.skeleton.joints, Skeleton.mean().joints * [0.925, 1.1, 1], atol=1e-9)
    save(motion, tmp_path / f"out{suffix}")
    back = load(tmp_path / f"out{suffix}", body_model=model)
    assert_same_motion(back, motion)
    np.testing.assert_allclose(back.skeleton.betas, BETAS)


def test_an_original_smpl_pickle_needs_neither_chumpy_nor_scipy(tmp_path, monkeypatch):
    chumpy = ModuleType("chumpy.ch")
    chumpy.Ch = type("Ch", (), {"__module__": "chumpy.ch"})
    arrays, wrapped = body_model_arrays(24), chumpy.Ch()
    wrapped.x, wrapped._dirty_vars = arrays["shapedirs"], set()
    content = arrays | {"shapedirs": wrapped, "J_regressor": csc_matrix(arrays["J_regressor"])}
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "chumpy", chumpy)
        patch.setitem(sys.modules, "chumpy.ch", chumpy)
        (tmp_path / "basicmodel_f_lbs_10_207_0_v1.0.0.pkl").write_bytes(pickle.dumps(content, 2))
    model = read_body_model(tmp_path / "basicmodel_f_lbs_10_207_0_v1.0.0.pkl")
    assert (model.family, model.gender) == ("SMPL or SMPL-H", "female")
    np.testing.assert_allclose(
        model.compute_skeleton(BETAS).joints, Skeleton.mean().joints * [0.925, 1.1, 1], atol=1e-9
    )
    np.testing.assert_allclose(model.weights.sum(1), 1)


@pytest.mark.parametrize(
    ("name", "joints", "message"), [("SMPL.npz", 24, "is SMPL-X"), ("SMPLX_MALE.npz", 55, "is male")]
)
def test_a_model_that_the_betas_are_not_for_is_not_used(captured, tmp_path, name, joints, message):
    path = write_npz(tmp_path / "a.npz", **flat_arrays(captured), betas=BETAS, gender="neutral", fps=30)
    capture = read_capture(path, body_model=write_npz(tmp_path / name, **body_model_arrays(joints)))
    assert_same_motion(capture.motion, captured)
    assert message in capture.notes[0]


def test_a_file_that_is_not_a_model_is_refused_and_runs_nothing(capture_path, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "model.pkl").write_bytes(pickle.dumps({"v_template": MakesFolder()}))
    hand = write_npz(tmp_path / "hand.npz", **body_model_arrays(23))
    for path, message in ((tmp_path / "model.pkl", "mkdir"), (capture_path, "v_template"), (hand, "whole body")):
        with pytest.raises(SurefootError, match=message):
            load(capture_path, body_model=path)
    assert not (tmp_path / "ran").exists()
