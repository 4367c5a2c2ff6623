import subprocess
import sys

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import FORMATS, WRITERS, read_capture, registry, save
from surefoot.core.formats.body_model import SMPLX
from surefoot.core.formats.captures import Ambiguity
from surefoot.core.formats.file_format import Format, open_capture_file
from surefoot.core.formats.smpl import SmplBody
from tests.clips import assert_same_motion, smpl_parameters
from tests.fuzzing import sound_files

FORMAT_OF_FILE = {
    "hmr4d_results.pt": "GVHMR",
    "clip.npz": "AMASS",
    "body.smpl": "Meshcapade",
    "amass.npz": "AMASS without a skeleton",
    "flat.npz": "Flat SMPL parameters",
    "two.mcs": "Meshcapade scene",
    "wham_output.pkl": "WHAM",
    "camera.npy": "TRAM",
    "demo_walk.pkl": "4D-Humans",
    "walk.bvh": "BVH",
    "kimodo.npz": "Kimodo",
    "aist.pkl": "AIST++",
    "results.npy": "Joint positions",
    "joints.npy": "Joint positions",
    "walk.trc": "TRC markers",
}


@pytest.fixture(scope="module")
def folder(performed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    sound_files(folder, performed)
    return folder


@pytest.mark.parametrize("name", FORMAT_OF_FILE)
def test_a_file_is_recognised_by_its_content_alone(folder, tmp_path, name):
    (tmp_path / "renamed").write_bytes((folder / name).read_bytes())
    with open_capture_file(tmp_path / "renamed") as file:
        first, *others = (file_format for file_format in FORMATS if file_format.recognises(file))
    assert (first.name, first.suffix) == (FORMAT_OF_FILE[name], (folder / name).suffix)
    assert [other.name for other in others] == (["AMASS without a skeleton"] if name == "clip.npz" else [])


def test_no_two_formats_write_the_same_suffix():
    assert list(WRITERS) == [file_format.suffix for file_format in FORMATS if file_format.write]


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_written_format_is_read_back(performed, tmp_path, suffix):
    save(performed[:30], tmp_path / f"a{suffix}")
    assert_same_motion(read_capture(tmp_path / f"a{suffix}").motion, performed[:30], 1e-4)


def test_a_new_format_needs_only_its_entry_and_gets_inference(captured, tmp_path, monkeypatch):
    def read(file, model):
        rows = np.loadtxt(file.read_bytes().splitlines()).reshape(-1, 23, 3)
        body = SmplBody.from_fields({}, SMPLX, model)
        return [body.animate(rows[:, 1:], rows[:, 0], 30, "Z", Ambiguity.UP)]

    poses, translation = smpl_parameters(captured, captured.skeleton.joints[0], y_up=True)
    np.savetxt(tmp_path / "a.txt", np.hstack([translation, poses.reshape(-1, 66)]), header="POSES")
    with pytest.raises(SurefootError, match="It is text"):
        read_capture(tmp_path / "a.txt")
    table = Format("Table", ".txt", lambda file: file.head.startswith(b"# POSES"), read)
    monkeypatch.setattr(registry, "FORMATS", (*FORMATS, table))
    assert_same_motion(read_capture(tmp_path / "a.txt").motion, captured)


@pytest.mark.parametrize(
    ("name", "sidecars"),
    [
        ("clip.npz", []),
        ("wham_output.pkl", ["tracking_results.pth"]),
        ("camera.npy", ["hps/hps_track_0.npy", "hps/hps_track_1.npy"]),
        ("hps/hps_track_1.npy", ["camera.npy"]),
    ],
)
def test_the_files_that_a_read_may_open_are_listed(folder, name, sidecars):
    assert registry.list_input_files(folder / name) == [folder / each for each in (name, *sidecars)]


def test_reading_imports_neither_joblib_nor_torch(folder):
    script = """
import sys
from surefoot import read_captures
print(all(read_captures(name) for name in sys.argv[1:]), {"joblib", "scipy", "torch"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script, *FORMAT_OF_FILE], cwd=folder, capture_output=True, text=True)
    assert result.stdout.strip() == "True set()", result.stderr
