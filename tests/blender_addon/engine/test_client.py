"""The add-on's side of the engine, against the real one. None of it needs Blender."""

import sys
import venv

import numpy as np
import psutil
import pytest

from blender_addon.core.errors import CancelledError, SurefootError
from blender_addon.core.options import Options
from blender_addon.core.protocol import Order, Person, unpack_restorations
from blender_addon.engine.client import EngineJob
from blender_addon.engine.process import EngineProcess, EngineSetup
from tests.engines import PATIENCE_SECONDS, wait_for
from tests.videos import with_camera, write_video
from tools.environment import python_in
from tools.sample_clip import make_sample_clip


def order(*arguments, **settings):
    return Order([Person(*arguments, **settings)])


def restored(job):
    return unpack_restorations(wait_for(job.poll))[0]


def cause_of_failure(job):
    with pytest.raises(SurefootError) as caught:
        wait_for(job.poll)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """Started with the environment that Blender and an office network would give it."""
    with pytest.MonkeyPatch.context() as patch:
        nowhere = str(tmp_path_factory.mktemp("blenders python"))
        for name in ("PYTHONHOME", "PYTHONPATH"):
            patch.setenv(name, nowhere)
        engine = EngineProcess(EngineSetup(sys.executable), tmp_path_factory.mktemp("journal é") / "engine.log")
    yield engine
    engine.stop()


def test_restores_and_tells_its_progress_past_any_proxy(engine, captured, monkeypatch):
    monkeypatch.setenv("http_proxy", "no such proxy")
    monkeypatch.setenv("no_proxy", "")
    job = EngineJob(engine, order(captured[:30], Options(floor_height=-1)))
    restoration = restored(job)
    assert len(restoration.motion) == 30
    assert restoration.report.before.float_mm > 900
    assert restoration.report.after.float_mm < 2
    assert job.done == 1
    assert job.poll() is job.poll() is not None


def test_the_token_is_in_neither_the_arguments_nor_the_log(engine):
    wait_for(engine.port)
    assert engine.token not in " ".join(psutil.Process(engine.pid).cmdline()) + engine.log_path.read_text()


def test_a_refusal_is_passed_on(engine, captured):
    assert "3 frames" in cause_of_failure(EngineJob(engine, order(captured[:3])))


def test_a_video_is_sent_whole_and_a_wrong_one_fails_only_a_job_that_needs_it(engine, captured, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (40, 240, 320, 3), np.uint8)
    video = write_video(tmp_path / "long.mp4", noise)
    assert video.stat().st_size > 2**21
    for path, told in ((video, "40 frames"), (tmp_path / "gone.mp4", "is missing")):
        motion, options = with_camera(captured[:20], path), Options(physics=False)
        assert told in cause_of_failure(EngineJob(engine, order(motion, options, needs_video=True)))
        job = EngineJob(engine, order(motion, options))
        assert told in " ".join(restored(job).report.notes + job.notes[0])


def test_stop_and_keep_ends_the_best_quality_with_a_result(engine, captured):
    flying = captured[:30].shifted(np.sin(np.arange(30) / 5)[:, None] * [1.0, 0, 0])
    job = EngineJob(engine, order(flying, Options(quality="best", budget_seconds=10 * PATIENCE_SECONDS)))
    job.has_enough = True
    assert restored(job).report.physics


def test_cancelling_a_long_job_frees_the_engine(engine, captured):
    job = EngineJob(engine, order(make_sample_clip(60)))
    wait_for(lambda: job.poll() or not job.stage.startswith(("Starting", "Sending")))
    job.cancel()
    with pytest.raises(CancelledError):
        job.poll()
    assert len(restored(EngineJob(engine, order(captured[:20]))).motion) == 20


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")
def test_a_frozen_engine_does_not_block_and_a_killed_one_is_reported(captured, tmp_path):
    engine = EngineProcess(EngineSetup(sys.executable), tmp_path / "engine.log")
    wait_for(engine.port)
    process = psutil.Process(engine.pid)
    process.suspend()
    job = EngineJob(engine, order(captured))
    answers = [job.poll() for _ in range(3)]
    process.kill()
    assert answers == [None] * 3
    assert "Killed" in cause_of_failure(job)
    assert not engine.is_running() and len(list(tmp_path.iterdir())) == 2
    engine.stop()
    assert not list(tmp_path.iterdir())


def test_a_stopped_engine_is_reported(captured, tmp_path):
    engine = EngineProcess(EngineSetup(sys.executable), tmp_path / "engine.log")
    engine.stop()
    assert "was stopped" in cause_of_failure(EngineJob(engine, order(captured)))


def test_a_missing_interpreter_is_named(captured, tmp_path):
    engine = EngineProcess(EngineSetup(str(tmp_path / "no-python")), tmp_path / "engine.log")
    assert "no-python" in cause_of_failure(EngineJob(engine, order(captured)))
    engine.stop()


def test_an_interpreter_without_surefoot_is_reported(captured, tmp_path):
    venv.create(tmp_path / "bare", symlinks=sys.platform != "win32")
    engine = EngineProcess(EngineSetup(str(python_in(tmp_path / "bare"))), tmp_path / "engine.log")
    assert "No module named surefoot" in cause_of_failure(EngineJob(engine, order(captured)))
