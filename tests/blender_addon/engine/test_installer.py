"""The installer's worker, with the real pip and a package index of the test's own."""

import json
import os
import socket
import sys
from dataclasses import replace

import psutil
import pytest

from blender_addon.core.errors import CancelledError, SurefootError
from blender_addon.engine.installer.folder import EngineFolder, InstallOrigin, InstallRecord, InstallState
from blender_addon.engine.installer.log import InstallLog
from blender_addon.engine.installer.messages import LIBRARIES, PYTORCH, InstallRequest, InstallStep
from blender_addon.engine.installer.process import InstallerProcess
from blender_addon.engine.installer.torch_build import choose_build, select_torch
from blender_addon.steps import run_to_end
from tests.stand_in_engine import write_wheel
from tools.pip_zip import pack_pip


@pytest.fixture
def index(monkeypatch):
    """It takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        for name in [name for name in os.environ if name.startswith("PIP_") or name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.getsockname()[1]}/simple")
        yield server


@pytest.fixture
def install_request(tmp_path):
    """For an engine whose last step imports the one `library` of its extras."""
    pack_pip(tmp_path)
    (tmp_path / "constraints.txt").write_text("library==1.0")
    (tmp_path / "surefoot").mkdir()
    (tmp_path / "surefoot" / "warm_up.py").write_text("import library")
    origin, here = InstallOrigin("this one", "digest"), str(tmp_path)
    return InstallRequest("install", origin, str(tmp_path / "engine"), sys.executable, here, ["library"], [here, here])


@pytest.fixture
def folder(tmp_path):
    return EngineFolder(tmp_path / "engine")


def work(install_request, log):
    run_to_end(InstallerProcess(install_request, log).steps())


def test_cancelling_ends_pip_and_leaves_nothing_and_a_second_blender_must_wait(
    install_request, folder, index, tmp_path
):
    before = set(psutil.Process().children(recursive=True))
    worker = InstallerProcess(install_request, tmp_path / "log")
    with index.accept()[0]:
        started = set(psutil.Process().children(recursive=True)) - before
        with pytest.raises(SurefootError, match="Another Blender"):
            work(replace(install_request, task="remove"), tmp_path / "second log")
        assert len(started) >= 2 and folder.find_state(install_request.origin) is InstallState.UNFINISHED
        worker.cancel()  # which closes its input, as Blender's death does
        with pytest.raises(CancelledError):
            run_to_end(worker.steps())
    assert not psutil.wait_procs(started, timeout=30)[1]
    assert [path.name for path in folder.path.iterdir()] == ["lock"]


def test_without_a_connection_a_repair_says_so_and_keeps_the_old_extras(
    install_request, folder, index, tmp_path, monkeypatch
):
    for path in (folder.path / "a" / "library.py", folder.scratch / "left by a power cut"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    folder.write_record(InstallRecord("a", install_request.origin))
    monkeypatch.setenv("PIP_RETRIES", "1")
    monkeypatch.setenv("PIP_TIMEOUT", "0.05")
    with pytest.raises(SurefootError, match="index cannot be reached"):
        work(replace(install_request, task="repair"), tmp_path / "log")
    assert folder.find_state(install_request.origin) is InstallState.READY and folder.list_leftovers() == []


def test_downloads_outlast_a_late_failure_and_serve_the_next_try(install_request, folder, index, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    wheel = write_wheel(tmp_path / "index", "library", __init__="import os; os.environ['MENDED']")
    with pytest.raises(SurefootError, match="MENDED"):
        work(install_request, tmp_path / "log")
    assert folder.list_leftovers() == [folder.downloads]
    wheel.unlink()
    monkeypatch.setenv("MENDED", "1")
    work(install_request, tmp_path / "log")
    assert folder.find_state(install_request.origin) is InstallState.READY and folder.list_leftovers() == []


def test_the_state_follows_what_has_changed(folder):
    origin = InstallOrigin("this one", "digest")
    assert folder.find_state(origin) is InstallState.MISSING
    folder.scratch.mkdir(parents=True)
    folder.write_record(InstallRecord("b", origin))
    assert folder.find_state(origin) is InstallState.UNFINISHED
    (folder.path / "b").mkdir()
    assert folder.find_state(origin) is InstallState.READY
    for field in ("python", "digest"):
        assert folder.find_state(replace(origin, **{field: "another"})) is InstallState.OUTDATED
    folder.record_path.write_text(folder.record_path.read_text().replace('"b"', '".."'))
    assert folder.find_state(origin) is InstallState.UNFINISHED


def test_the_first_releases_environment_counts_as_left_over(folder):
    (folder.path / "a").mkdir(parents=True)
    origin = {"python": "3.11 win-amd64", "interpreter": "python.exe", "wheel_digest": "0.1.0 1", "folder": "engine"}
    folder.record_path.write_text(json.dumps({"slot": "a", "origin": origin}))
    assert folder.list_leftovers() == [folder.path / "a"]


@pytest.mark.parametrize(
    ("platform", "has_card", "from_pypi", "build"),
    [
        ("linux-x86_64", False, False, "cpu"),
        ("linux-x86_64", False, True, ""),
        ("linux-x86_64", True, False, ""),
        ("win-amd64", False, False, ""),
        ("win-amd64", True, False, "cu130"),
        ("win-amd64", True, True, ""),
        ("macosx-11.0-arm64", False, False, ""),
    ],
)
def test_cuda_comes_only_with_a_card(platform, has_card, from_pypi, build):
    assert choose_build(platform, lambda: has_card, from_pypi).index.rpartition("/")[2] == build


def test_torch_and_torchvision_come_from_one_index():
    requirements = ["torch>=2.9", "torchvision", "torch-extras", "torchaudio", "numpy"]
    assert select_torch(requirements) == ["torch>=2.9", "torchvision"]


@pytest.mark.parametrize(
    ("stage", "line", "words"),
    [
        (LIBRARIES, "ERROR: Could not install packages due to an OSError: [Errno 28] No space left", "disk is full"),
        (LIBRARIES, "HINT: ... this system does not have Windows Long Path support enabled.", "too long"),
        (LIBRARIES, "ERROR: No matching distribution found for torch>=2.9", "no build of torch"),
        (PYTORCH, "WARNING: Retrying (Retry(total=0)) after connection broken", "PyTorch from PyPI"),
        (LIBRARIES, "OSError: [WinError 1114] Error loading c10.dll", "vc_redist.x64.exe"),
        (LIBRARIES, "ImportError: something unforeseen", "something unforeseen"),
    ],
)
def test_a_failure_is_explained_by_its_cause(stage, line, words):
    log = InstallLog()
    for each in ("Retrying, in an earlier step", InstallStep(stage, 1).to_line(), line):
        log.add(each)
    assert words in log.explain_failure()


def test_progress_adds_up_the_downloads():
    log, statuses = InstallLog(), []
    log.add(InstallStep(LIBRARIES, megabytes=10).to_line())
    for name in ("numba", "mujoco_core"):
        log.add(f"  Downloading {name}-1.0-cp311-cp311-win_amd64.whl (3.0 MB)\r")
        log.add("Progress 3000000 of 3000000\r")
        statuses.append(log.get_status())
    assert statuses[1].stage == "Getting mujoco_core" and statuses[1].done == pytest.approx(2 * statuses[0].done)
    assert statuses[0].done > 0
