"""The add-on's side of an engine elsewhere, against a real one. None of it needs Blender."""

import socket
import sys
from contextlib import closing

import psutil
import pytest

from blender_addon.core.errors import SurefootError
from blender_addon.core.options import Options
from blender_addon.core.protocol import HOST, Order, Person, unpack_restorations
from blender_addon.core.version import VERSION
from blender_addon.engine import reply, request
from blender_addon.engine.client import EngineJob
from blender_addon.engine.remote import RemoteEngine, parse_port
from surefoot.server.store import StoreLimits
from tests.engines import Link, serving, wait_for
from tests.videos import with_camera

OLDER = "import runpy, surefoot.core.version as v; v.VERSION = '0.0.7'; runpy.run_module('surefoot')"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("engine")) as served:
        yield served


@pytest.fixture
def link(served):
    with closing(Link(served.port)) as link:
        yield link


@pytest.fixture
def order(captured):
    return Order([Person(captured[:15], Options(physics=False))])


def failure(job):
    with pytest.raises(SurefootError) as caught:
        wait_for(job.poll)
    return str(caught.value)


@pytest.mark.parametrize("address", ["8750", " localhost:8750 ", "127.0.0.1:8750", "http://LocalHost:8750/"])
def test_an_address_is_read_as_people_write_it(address):
    assert parse_port(address) == 8750


@pytest.mark.parametrize("address", ["gpu-box:8750", "192.0.2.7:8750", "localhost.example:8750", "localhost@box:8750"])
def test_another_computer_is_refused_with_the_tunnel_to_open(address):
    with pytest.raises(SurefootError, match=r"ssh -N -L 8750:127\.0\.0\.1:8750"):
        parse_port(address)


@pytest.mark.parametrize("address", ["localhost", "localhost:0", "localhost:99999", "pasted-token"])
def test_a_malformed_address_is_refused_without_being_quoted(address):
    with pytest.raises(SurefootError, match="not understood") as caught:
        parse_port(address)
    assert "pasted" not in str(caught.value)


@pytest.mark.parametrize("token", ["", "two words", "a\r\nHost: b", "wröng"])
def test_a_malformed_token_is_refused(token):
    with pytest.raises(SurefootError, match="missing or mistyped"):
        RemoteEngine("8750", token)


def test_a_wrong_token_is_reported(served, order):
    assert "refused the token" in failure(EngineJob(RemoteEngine(str(served.port), "wrong"), order))


def test_a_job_outlasts_a_dropped_link_and_is_then_freed(served, link, captured):
    job = EngineJob(RemoteEngine(str(link.port), served.token), Order([Person(captured[:15])]))
    wait_for(lambda: job.poll() or not job.stage.startswith(("Reaching", "Sending")))
    link.state = "down"
    wait_for(lambda: job.poll() or job.stage == "Waiting for an answer")
    assert job.poll() is None
    link.state = "up"
    assert len(unpack_restorations(wait_for(job.poll))[0].motion) == 15
    wait_for(lambda: not served.json("/health")["jobs"])


@pytest.mark.parametrize(("state", "cause"), [("down", "onnection"), ("silent", "silent for")])
def test_a_dead_link_is_reported(served, link, order, state, cause):
    engine, link.state = RemoteEngine(str(link.port), served.token), state
    engine.patience_seconds = 0.1
    told = failure(EngineJob(engine, order))
    assert f"No engine answers at localhost:{link.port}" in told and cause in told and served.token not in told


def test_a_busy_engine_says_so_and_an_optional_video_is_not_skipped(served, captured, tmp_path):
    (video := tmp_path / "take.mp4").write_bytes(bytes(2**22))
    names = [f"/jobs/{number}" for number in range(StoreLimits.jobs)]
    for name in names:
        assert served.ask("PUT", f"{name}/video", b"video")[0] == 204
    job = EngineJob(RemoteEngine(str(served.port), served.token), Order([Person(with_camera(captured[:15], video))]))
    told = failure(job)
    for name in names:
        served.ask("DELETE", name)
    assert "The engine is busy" in told and job.notes == [[]]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files as Linux does")
def test_a_disk_that_fills_during_an_upload_is_reported(served, captured, tmp_path):
    (video := tmp_path / "take.mp4").write_bytes(bytes(2**25))
    process = psutil.Process(served.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (2**23, usual[1]))
    job = EngineJob(RemoteEngine(str(served.port), served.token), Order([Person(with_camera(captured[:15], video))]))
    told = failure(job)
    process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert "cannot store the job" in told and not served.files()


def test_an_older_engine_is_refused_by_name(tmp_path, order):
    with serving(tmp_path, command=[sys.executable, "-c", OLDER, "serve"]) as older:
        told = failure(EngineJob(RemoteEngine(str(older.port), older.token), order))
    assert f"add-on is Surefoot {VERSION}, but the engine is 0.0.7. Update the engine to {VERSION}" in told


@pytest.mark.parametrize("side", [reply, request], ids=["the add-on refuses", "the engine refuses"])
def test_either_side_alone_refuses_an_older_addon(served, order, monkeypatch, side):
    monkeypatch.setattr(side, "VERSION", "0.0.7")
    told = failure(EngineJob(RemoteEngine(str(served.port), served.token), order))
    assert f"add-on is Surefoot 0.0.7, but the engine is {VERSION}. Install version {VERSION} of the add-on" in told


@pytest.mark.parametrize("answer", [b"SSH-2.0-server\r\n", b"HTTP/1.1 200 OK\r\n\r\n<html>", b"HTTP/" + bytes(20_000)])
def test_another_program_on_the_port_is_reported_and_gets_no_clip(order, answer):
    with socket.create_server((HOST, 0)) as listener:
        job = EngineJob(RemoteEngine(str(listener.getsockname()[1]), "token"), order)
        job.poll()
        with listener.accept()[0] as connection:
            assert connection.recv(4096).startswith(b"GET /health")
            connection.sendall(answer)
            assert "not a Surefoot engine" in failure(job)
