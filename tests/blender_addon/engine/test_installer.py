"""The installer's worker, with the real pip and a package index of the test's own."""

import os
import socket
import sys
import zipfile
from dataclasses import replace

import psutil
import pytest

from blender_addon.core.errors import CancelledError, SurefootError
from blender_addon.engine.installer.folder import EngineFolder, InstallOrigin, InstallRecord, InstallState
from blender_addon.engine.installer.log import InstallLog
from blender_addon.engine.installer.messages import LIBRARIES, PYTORCH, InstallRequest, InstallStep
from blender_addon.engine.installer.process import InstallerProcess
from blender_addon.engine.installer.torch_build import choose_build, read_torch_requirements
from blender_addon.steps import run_to_end
from tests.stand_in_engine import write_wheel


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
def install_request(addon_zip, tmp_path):
    pip = zipfile.ZipFile(addon_zip).extract("surefoot/engine/pip.zip", tmp_path)
    origin = InstallOrigin("this one", sys.executable, "digest", str(tmp_path / "engine"))
    return InstallRequest("install", origin, str(write_wheel(tmp_path, requires=["library"])), pip)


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


def test_without_a_connection_a_repair_says_so_and_keeps_the_old_engine(
    install_request, folder, index, tmp_path, monkeypatch
):
    for path in (folder.get_python("a"), folder.path / "a" / "pyvenv.cfg", folder.downloads / "left by a power cut"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    folder.write_record(InstallRecord("a", install_request.origin))
    monkeypatch.setenv("PIP_RETRIES", "1")
    monkeypatch.setenv("PIP_TIMEOUT", "0.05")
    with pytest.raises(SurefootError, match="index cannot be reached"):
        work(replace(install_request, task="repair"), tmp_path / "log")
    assert folder.find_state(install_request.origin) is InstallState.READY and folder.list_leftovers() == []


def test_the_state_follows_what_has_changed(install_request, folder):
    origin = install_request.origin
    assert folder.find_state(origin) is InstallState.MISSING
    folder.downloads.mkdir(parents=True)
    folder.write_record(InstallRecord("b", origin))
    assert folder.find_state(origin) is InstallState.DAMAGED
    folder.get_python("b").parent.mkdir(parents=True)
    for path in (folder.get_python("b"), folder.path / "b" / "pyvenv.cfg"):
        path.touch()
    assert folder.find_state(origin) is InstallState.READY
    for field in ("interpreter", "wheel_digest", "folder"):
        assert folder.find_state(replace(origin, **{field: "another"})) is InstallState.OUTDATED
    assert folder.find_state(replace(origin, python="a newer one")) is InstallState.OTHER_PYTHON
    folder.record_path.write_text(folder.record_path.read_text().replace('"b"', '".."'))
    assert folder.find_state(origin) is InstallState.UNFINISHED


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


def test_torch_and_torchvision_are_asked_for_as_the_wheel_does(tmp_path):
    wheel = write_wheel(tmp_path, requires=["torch>=2.9", "torchvision", "torch-extras", "torchaudio", "numpy"])
    assert read_torch_requirements(str(wheel)) == ["torch>=2.9", "torchvision"]


@pytest.mark.parametrize(
    ("stage", "line", "words"),
    [
        (LIBRARIES, "ERROR: Could not install packages due to an OSError: [Errno 28] No space left", "disk is full"),
        (LIBRARIES, "HINT: ... this system does not have Windows Long Path support enabled.", "too long"),
        (LIBRARIES, "ERROR: No matching distribution found for torch>=2.9", "no build of torch"),
        (PYTORCH, "WARNING: Retrying (Retry(total=0)) after connection broken", "PyTorch from PyPI"),
        (LIBRARIES, "ImportError: something unforeseen", "something unforeseen"),
    ],
)
def test_a_failure_is_explained_by_its_cause(stage, line, words, folder):
    log = InstallLog(folder)
    for each in ("Retrying, in an earlier step", InstallStep(stage, "a", 1).to_line(), line):
        log.add(each)
    assert words in log.explain_failure(online=True)


def test_progress_adds_up_the_downloads(folder):
    log, statuses = InstallLog(folder), []
    log.add(InstallStep(LIBRARIES, "a", megabytes=10).to_line())
    for name in ("numba", "mujoco_core"):
        log.add(f"  Downloading {name}-1.0-cp311-cp311-win_amd64.whl (3.0 MB)\r")
        log.add("Progress 3000000 of 3000000\r")
        statuses.append(log.get_status())
    assert statuses[1].stage == "Getting mujoco_core" and statuses[1].done == pytest.approx(2 * statuses[0].done)
    assert statuses[0].done > 0
