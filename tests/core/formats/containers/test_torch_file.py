import os
import pickle
import zipfile

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import load
from surefoot.core.formats.containers.archive import open_archive
from surefoot.core.formats.containers.pickle_files import read_torch_file
from tests.clips import assert_same_motion, flat_arrays


def read(path):
    with open_archive(path) as archive:
        return read_torch_file(archive)


def write_zip(path, pickled, storage=b""):
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("clip/data.pkl", pickled)
        file.writestr("clip/data/0", storage)
    return path


def pickled_tensor(offset, shape, strides):
    """As torch pickles a view of storage 0, in the text protocol."""
    plain = b"".join(pickle.dumps(value, 0)[:-1] for value in (offset, shape, strides))
    return b"ctorch._utils\n_rebuild_tensor_v2\n((Vstorage\nctorch\nFloatStorage\nV0\nVcpu\nI0\ntQ" + plain + b"tR"


def test_offsets_and_strides_are_honoured(tmp_path):
    path = write_zip(tmp_path / "a.pt", pickled_tensor(1, (2, 3), (1, 2)) + b".", np.arange(7, dtype="<f4").tobytes())
    assert read(path).tolist() == [[1, 3, 5], [2, 4, 6]]


@pytest.mark.parametrize("view", [(0, (8,), (1,)), (7, (1,), (1,)), (0, (2,), (-1,)), (0, (5,), (2**60,))])
def test_a_view_outside_its_storage_is_refused(tmp_path, view):
    with pytest.raises(SurefootError, match="damaged"):
        read(write_zip(tmp_path / "a.pt", pickled_tensor(*view) + b".", bytes(28)))


def test_a_trillion_repeated_frames_are_refused_before_they_are_copied(tmp_path):
    pickled = b"(Vsmpl_params_global\n(Vbody_pose\n" + pickled_tensor(0, (10**12, 63), (0, 0)) + b"dd."
    with pytest.raises(SurefootError, match="1000000000000 frames"):
        load(write_zip(tmp_path / "a.pt", pickled, bytes(4)))


def test_a_pickle_that_calls_anything_else_is_refused_and_not_run(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(SurefootError, match="mkdir"):
        load(write_zip(tmp_path / "a.pt", pickle.dumps({"smpl_params_global": MakesFolder()})))
    assert not (tmp_path / "ran").exists()


def test_another_torch_file_points_to_the_right_one(tmp_path):
    with pytest.raises(SurefootError, match="hmr4d_results"):
        load(write_zip(tmp_path / "bbx.pt", pickle.dumps({"bbx_xyxy": [1, 2]})))


def test_agrees_with_torch(tmp_path):
    torch = pytest.importorskip("torch")
    base = torch.arange(60.0).reshape(3, 4, 5)
    tensors = [base, base.permute(2, 0, 1), base[1:, ::2, 3], base[0, 0].expand(4, 5), base[1, 2, 3], base[:0]]
    tensors += [base.to(dtype) for dtype in (torch.double, torch.half, torch.long, torch.int, torch.uint8, torch.bool)]
    torch.save({"nested": {"list": tensors}}, tmp_path / "a.pt")
    for ours, theirs in zip(read(tmp_path / "a.pt")["nested"]["list"], tensors, strict=True):
        np.testing.assert_array_equal(ours, theirs.numpy(), strict=True)


def test_a_gvhmr_result_from_torch_with_a_column_major_path(captured, tmp_path):
    torch = pytest.importorskip("torch")
    parameters = {key: torch.tensor(array, dtype=torch.float32) for key, array in flat_arrays(captured).items()}
    parameters["transl"] = parameters["transl"].T.contiguous().T
    torch.save({"smpl_params_global": parameters}, tmp_path / "hmr4d_results.pt")
    assert_same_motion(load(tmp_path / "hmr4d_results.pt", fps=30), captured)
