"""A plain `pip install .` has none of the optional libraries, and a computer may lack what the others need."""

import json
import pickle
import subprocess
import sys

import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.system import explain_load_failure, judge_macos, judge_visual_cpp
from surefoot.restore.repair.device import ModelRunner, choose_device
from tests.videos import with_camera

WITHOUT_EXTRAS = """
import sys
optional = "av", "huggingface_hub", "safetensors", "segment_anything", "torch", "torchvision"
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *more: None if name in optional else find(name, *more)
"""
RESTORE = """
import json, pickle, surefoot
from surefoot.restore.tracking.adaptation import search

filmed = pickle.load(open(sys.argv[2], 'rb'))
search.is_good_enough = lambda *_: False  # so that every method has its turn
search._Search._sample = lambda self, _, candidate: tried.append("sample") or candidate
tried = []
best = {"quality": "best", "budget_seconds": 900, "enough": lambda: bool(tried)}
result = surefoot.restore(filmed, flaws=[surefoot.Flaw(10, 15)], **best)
try:
    surefoot.with_video(filmed, sys.argv[1])
except surefoot.SurefootError as error:
    print(json.dumps([result.report.notes, len(result.report.flaws), tried[:1], str(error)]))
"""


def run_without_extras(code, *arguments):
    return subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS + code, *arguments], capture_output=True, text=True)


def test_a_lost_pose_and_best_quality_need_no_extra_and_a_video_names_its_own(captured, tmp_path):
    (video := tmp_path / "take.mp4").touch()
    (clip := tmp_path / "clip").write_bytes(pickle.dumps(with_camera(captured[20:50], video)))
    done = run_without_extras(RESTORE, video, clip)
    assert not done.returncode, done.stderr
    notes, repaired, tried, refusal = json.loads(done.stdout)
    assert repaired == 1 and tried == ["sample"]
    assert ".[video]" in refusal and f"The video was not used. {refusal}" in notes


def test_training_names_its_extra_in_one_line():
    done = run_without_extras("import runpy; runpy._run_module_as_main('surefoot.training.policy')")
    assert done.returncode and ".[training]" in done.stderr and done.stderr.count("\n") == 1


@pytest.fixture
def useless_gpu(monkeypatch):
    """torch sees a card that no tensor can be put on."""
    import torch

    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda check_available: torch.device("cuda", 99))
    return torch


def test_a_gpu_that_fails_is_left_for_the_cpu_with_one_note(useless_gpu):
    notes = []
    runner = ModelRunner(lambda device: useless_gpu.ones(3, device=device), notes)
    assert [runner.run(lambda model: float(model.sum())) for _ in range(2)] == [3, 3]
    assert len(notes) == 1 and "GPU could not be used" in notes[0]
    with pytest.raises(SurefootError, match="video model failed"):
        runner.run(lambda model: model @ model[:2])


def test_the_gpu_can_be_turned_off(useless_gpu, monkeypatch):
    assert choose_device().type == "cuda"
    monkeypatch.setenv("SUREFOOT_CPU_ONLY", "1")
    assert choose_device().type == "cpu"


def test_an_old_system_is_named():
    assert all("vc_redist.x64.exe" in judge_visual_cpp(version) for version in (None, (14, 0), (14, 39)))
    assert not judge_visual_cpp((14, 40)) and not judge_visual_cpp((15, 0))
    assert "macOS 12" in judge_macos("11.7.10") and "macOS 12" in judge_macos("10.16") and not judge_macos("26.1")


@pytest.mark.parametrize(
    "error",
    [
        "[WinError 1114] A dynamic link library (DLL) initialization routine failed",
        "[WinError 998] Invalid access to memory location",
        "Could not find module 'mujoco.dll' (or one of its dependencies).",
    ],
)
def test_windows_load_errors_name_the_runtime(error):
    assert "vc_redist.x64.exe" in explain_load_failure(error) and not explain_load_failure("[WinError 9980]")
