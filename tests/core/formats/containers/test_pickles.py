"""The unpickler agrees with the libraries, and no pickle can run anything."""

import os
import pickle

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_capture
from surefoot.core.formats.containers import archive
from surefoot.core.formats.containers.pickle_files import read_pickle

GRID = np.arange(24).reshape(2, 3, 4)
ARRAYS = [GRID, GRID.T, GRID[:, ::2].astype(">f4"), GRID > 5, GRID[:0], np.array(2.5), np.array(["a", "bc"]), GRID]
WRITERS = {
    **{f"protocol {n}": lambda value, path, n=n: path.write_bytes(pickle.dumps(value, n)) for n in (2, 3, 4, 5)},
    "joblib": joblib.dump,
    "joblib zlib": lambda value, path: joblib.dump(value, path, compress=3),
    "joblib gzip": lambda value, path: joblib.dump(value, path, compress="gzip"),
    "numpy": lambda value, path: np.save(path, value),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_arrays_come_back_however_they_were_pickled(tmp_path, writer):
    WRITERS[writer](
        {np.int64(3): ARRAYS, "mixed": np.array([{"a": 1}, None]), "x": np.float32(0.5)}, tmp_path / "a.npy"
    )
    content = read_pickle(tmp_path / "a.npy")
    for ours, theirs in zip(content[3], ARRAYS, strict=True):
        assert ours.shape == theirs.shape and ours.tolist() == theirs.tolist()
    assert (content["mixed"], content["x"]) == ([{"a": 1}, None], 0.5)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("inside_an_array", [False, True])
def test_a_call_is_refused_and_not_run(tmp_path, writer, inside_an_array):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    WRITERS[writer]({0: np.array([MakesFolder()]) if inside_an_array else MakesFolder()}, tmp_path / "a.npy")
    with pytest.raises(SurefootError, match="mkdir"):
        read_capture(tmp_path / "a.npy")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content",
    [
        b"\x80\x02cnumpy\ndtype\n(N}Vstate\nK\x01stb.",
        b"\x80\x05\x96" + (2**40).to_bytes(8, "little") + b".",
        pickle.dumps(np.zeros(2, [("a", object)]), 4),
    ],
    ids=["sets an attribute of a substitute", "promises a terabyte", "objects inside a structure"],
)
def test_malicious_pickles_are_refused(tmp_path, content):
    (tmp_path / "a.pkl").write_bytes(content)
    with pytest.raises(SurefootError, match=r"damaged|unpacks to over"):
        read_pickle(tmp_path / "a.pkl")


@pytest.mark.parametrize("compress", [0, 3])
def test_meshes_do_not_count_towards_the_size_limit(tmp_path, monkeypatch, compress):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 2000)
    joblib.dump({"verts": np.ones(500), "pose": GRID}, tmp_path / "a.pkl", compress)
    assert read_pickle(tmp_path / "a.pkl")["pose"].tolist() == GRID.tolist()
    joblib.dump({"pose": np.ones(500)}, tmp_path / "a.pkl", compress)
    with pytest.raises(SurefootError, match="unpacks to over"):
        read_pickle(tmp_path / "a.pkl")


@given(place=st.floats(0, 0.999), flipped_bits=st.integers(1, 255))
def test_a_cut_or_corrupted_result_is_read_or_refused_in_a_line(tmp_path_factory, place, flipped_bits):
    path = tmp_path_factory.getbasetemp() / "corrupted.pkl"
    joblib.dump({0: {"pose_world": np.zeros((1, 72), "f2"), "trans_world": np.zeros((1, 3))}}, path)
    content = bytearray(path.read_bytes())
    index = int(place * len(content))
    content[index] ^= flipped_bits
    for damaged in (content, content[:index]):
        path.write_bytes(damaged)
        try:
            assert len(read_capture(path).motion) == 1
        except SurefootError as error:
            assert "\n" not in str(error)
