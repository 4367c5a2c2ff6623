import gzip
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.core.formats import clip, read_capture
from surefoot.core.formats.containers import archive
from tests.clips import assert_same_motion, held_pose, write_npz

SOUND = clip.to_arrays(held_pose())


def read_refusal(path):
    with pytest.raises(SurefootError) as caught:
        read_capture(path)
    message = str(caught.value)
    assert "\n" not in message
    assert message.startswith(str(path))
    return message


def with_value(key, index, value):
    array = SOUND[key].copy()
    array[index] = value
    return {key: array}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"trans": None}, "no 'trans'"),
        ({"poses": None}, "no poses"),
        ({"trans": SOUND["trans"][:-1]}, "29 frames"),
        ({"poses": SOUND["poses"][:, :63]}, "(30, 63)"),
        ({"poses": SOUND["poses"][:0]}, "0 frames"),
        ({"poses": np.array(1.0)}, "shape ()"),
        ({"poses": SOUND["poses"].astype(str)}, "does not hold numbers"),
        ({"poses": SOUND["poses"].astype(object)}, "pickle"),
        ({"poses": np.zeros((216_001, 66), np.int8)}, "216001 frames"),
        ({"mocap_framerate": np.array(-30)}, "frame rate"),
        ({"mocap_framerate": np.array([30, 30])}, "not one number"),
        ({"rest_joints": SOUND["rest_joints"][:20]}, "(20, 3)"),
        (with_value("poses", (slice(4, 24), 9), np.nan), "20 of its 30 frames hold no pose"),
        (with_value("trans", slice(None), np.inf), "30 of its 30 frames hold no pose"),
        (with_value("rest_joints", 4, SOUND["rest_joints"][1]), "zero length"),
    ],
)
def test_the_fault_is_named(tmp_path, change, message):
    arrays = {key: array for key, array in (SOUND | change).items() if array is not None}
    assert message in read_refusal(write_npz(tmp_path / "bad.npz", **arrays))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"Kaydara FBX Binary  \0", "an FBX file"),
        (b"glTF\2\0\0\0", "a glTF file"),
        (b"\2\x50\x20\0", "a C3D file"),
        (b"\0\0\0\x20ftypisom", "a video"),
        (gzip.compress(b"BLENDER-v279", mtime=0), "a compressed file"),
        (b"frame,x,y\n1,2,3\n", "text of a kind"),
        (b'{"people": []}', "JSON of a kind"),
        (archive.arrays_to_npz({"joints": np.zeros(3)}), "holds 'joints', but no poses"),
        (bytes(2000), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_a_damaged_file_is_called_damaged(tmp_path, content, kind):
    (tmp_path / "walk").write_bytes(content)
    message = read_refusal(tmp_path / "walk").removeprefix(str(tmp_path))
    assert kind in message
    assert ("damaged" in message) == (kind == "damaged")


def test_missing_files_and_folders_are_refused(tmp_path):
    assert "Cannot open" in read_refusal(tmp_path / "missing.npz")
    assert "Cannot open" in read_refusal(tmp_path)


def test_a_header_that_declares_terabytes_is_refused(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**11, 66)})
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as file:
        file.writestr("poses.npy", header.getvalue())
    assert "100000000000 frames" in read_refusal(tmp_path / "huge.npz")


def test_only_arrays_that_are_read_count_towards_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 2**20)
    large = np.zeros((3000, 66))
    assert len(read_capture(write_npz(tmp_path / "a.npz", **SOUND, verts=large)).motion) == 30
    assert "over 1 MB" in read_refusal(write_npz(tmp_path / "b.npz", **SOUND | {"poses": large}))


@given(place=st.floats(0, 0.999), flipped_bits=st.integers(0, 255))
def test_a_cut_or_corrupted_file_is_refused_or_read_right(tmp_path_factory, place, flipped_bits):
    path = write_npz(tmp_path_factory.getbasetemp() / "corrupted.npz", **SOUND)
    content = bytearray(path.read_bytes())
    index = int(place * len(content))
    path.write_bytes(content[:index])
    assert ("cut short" if index else "empty") in read_refusal(path)

    content[index] ^= flipped_bits
    path.write_bytes(content)
    try:
        assert_same_motion(read_capture(path).motion, held_pose())
    except SurefootError as error:
        assert "\n" not in str(error)
