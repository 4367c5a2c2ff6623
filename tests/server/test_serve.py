"""The real engine, over plain HTTP."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest

from surefoot.core.formats.containers.archive import arrays_to_npz
from surefoot.core.motion.metrics import measure
from surefoot.core.protocol import (
    LISTENING,
    TOKEN_VARIABLE,
    VERSION_HEADER,
    Order,
    Person,
    pack_motion,
    unpack_restorations,
)
from surefoot.core.version import VERSION
from tests.engines import SERVE, serving, wait_for
from tools.sample_clip import make_sample_clip

ROUTES = "GET /health", "PUT /jobs/a", "GET /jobs/a", "GET /jobs/a/result", "DELETE /jobs/a"
ROUTES += "PUT /jobs/a/video", "POST /jobs/a/enough", "GET /docs", "OPTIONS /jobs/a"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("engine")) as engine:
        yield engine


def holds_nothing(engine):
    return engine.json("/health") == {"version": VERSION, "jobs": 0, "stored_bytes": 0} and not engine.files()


def test_listens_on_loopback_only(engine):
    connections = psutil.Process(engine.process.pid).net_connections()
    assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}


@pytest.mark.parametrize("authorization", ["", "Bearer ", "Bearer wröng"])
def test_every_route_needs_the_token_before_its_body_is_awaited(engine, authorization):
    for route in ROUTES:
        assert engine.ask(*route.split(), Authorization=authorization, **{"Content-Length": "1000"})[0] == 401


@pytest.mark.parametrize(
    "sent",
    [
        {"Origin": "https://page.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:8000", "Access-Control-Request-Method": "PUT"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "page.example:8750"},
        {"Host": "localhost.page.example"},
    ],
)
def test_a_web_page_is_refused_even_with_the_token(engine, sent):
    for route in ROUTES:
        status, _, headers = engine.exchange(*route.split(), **sent)
        assert status == 403 and not any(name.lower().startswith("access-control") for name in headers)


def test_a_tunnel_may_change_the_port(engine):
    assert engine.ask("GET", "/health", Host="localhost:9")[0] == 200


@pytest.mark.parametrize(("addon", "advice"), [("0.0.9", f"Install version {VERSION}"), ("10.0.0", "engine to 10.0.0")])
def test_an_addon_of_another_version_is_refused_by_name(engine, addon, advice):
    status, reply = engine.ask("PUT", "/jobs/a", b"", **{VERSION_HEADER: addon})
    assert status == 412 and all(words in reply.decode() for words in (addon, VERSION, advice))


def test_a_job_is_restored_on_its_floor_and_kept_until_it_is_deleted(engine, captured):
    assert engine.ask("PUT", "/jobs/walk?floor_height=0.5", pack_motion(captured[:30]))[0] == 201
    wait_for(lambda: engine.json("/jobs/walk?wait=10")["state"] != "working")
    result = engine.ask("GET", "/jobs/walk/result")[1]
    figures = measure(unpack_restorations(result)[0].motion, floor_height=0.5)
    assert figures.penetration_mm + figures.float_mm < 2
    assert engine.ask("GET", "/jobs/walk/result")[1] == result
    assert engine.ask("GET", "/jobs/walk/preview")[0] == 409 and not engine.json("/jobs/walk")["has_preview"]
    assert engine.ask("DELETE", "/jobs/walk")[0] == 204
    assert engine.ask("GET", "/jobs/walk")[0] == 404 and holds_nothing(engine)


def test_a_cancelled_job_is_forgotten(engine, captured):
    engine.ask("PUT", "/jobs/unwanted/video", b"video")
    engine.ask("PUT", "/jobs/unwanted", pack_motion(captured))
    assert engine.ask("DELETE", "/jobs/unwanted")[0] == 204
    assert engine.ask("GET", "/jobs/unwanted/result")[0] == 404
    wait_for(lambda: holds_nothing(engine))


def test_bad_clips_are_refused_with_their_cause(engine, captured):
    pickled = arrays_to_npz({"rest_joints": np.array([{}])})
    for body, told in ((b"", "damaged"), (pickled, "pickle"), (pack_motion(captured[:3]), "3 frames")):
        status, reply = engine.ask("PUT", "/jobs/bad", body)
        assert status == 400
        assert told in json.loads(reply)["detail"]
    for query in ("floor_height=nan", "budget_seconds=0", "quality=good", "sam_checkpoint=a.pth", "video=a.mp4"):
        status, reply = engine.ask("PUT", f"/jobs/bad?{query}", pack_motion(captured[:10]))
        assert status == 422 and json.loads(reply)["detail"].startswith(query.partition("=")[0])
    assert engine.ask("PUT", "/jobs/bad", Order([Person(captured[:10], needs_video=True)]).body())[0] == 400
    assert holds_nothing(engine)


@pytest.mark.parametrize("target", ["/jobs/bad", "/jobs/bad/video"])
def test_a_body_of_too_great_or_unknown_length_is_refused_unread(engine, target):
    assert engine.ask("PUT", target, **{"Content-Length": str(2**40)})[0] == 413
    assert engine.ask("PUT", target, **{"Transfer-Encoding": "chunked"})[0] == 411
    assert engine.ask("PUT", target, **{"Transfer-Encoding": "chunked", "Content-Length": "5"})[0] in (400, 411)
    assert engine.ask("PUT", target, **{"Content-Length": "-1"})[0] == 400
    assert holds_nothing(engine)


def test_an_upload_that_breaks_off_leaves_nothing(engine):
    with engine.begin_upload("/jobs/cut/video", 1000) as connection:
        connection.sendall(b"half")
        assert engine.json("/health")["stored_bytes"] == 1000 and engine.files()
    wait_for(lambda: holds_nothing(engine))


def test_a_stalled_upload_ends_and_a_vanished_clients_job_is_dropped_for_the_next(tmp_path, captured):
    long_clip = pack_motion(make_sample_clip(60))
    with serving(tmp_path, "--patience=1") as engine, engine.begin_upload("/jobs/stalled", 1000) as stalled:
        engine.ask("PUT", "/jobs/vanished?quality=best", long_clip)
        reply = engine.ask("PUT", "/jobs/next?physics=false", pack_motion(captured[:20]))[1]
        assert json.loads(reply)["stage"] == "Waiting for 1 other job"
        wait_for(lambda: engine.json("/jobs/next?wait=0.1")["state"] == "done")
        assert engine.ask("GET", "/jobs/vanished")[0] == 404
        assert stalled.recv(4096).startswith(b"HTTP/1.1 408")


def test_a_port_in_use_is_one_line(engine):
    second = subprocess.run([*SERVE, "--port", str(engine.port)], capture_output=True, text=True, timeout=120)
    assert second.returncode == 1
    (line,) = second.stderr.splitlines()
    assert str(engine.port) in line


@pytest.mark.skipif(sys.platform != "linux", reason="moves the configuration folder as Linux does")
def test_its_token_is_private_kept_and_never_printed_and_no_files_outlive_it(tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    environment = os.environ | {TOKEN_VARIABLE: "", "XDG_CONFIG_HOME": str(tmp_path), "TMPDIR": str(scratch)}
    path, port, tokens = tmp_path / "surefoot" / "token", "0", set()
    for ending in (signal.SIGKILL, signal.SIGTERM):  # the second engine clears what the first could not
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen([*SERVE, "--port", port], **output, env=environment) as process:
            named, port = process.stdout.readline(), process.stdout.readline().removeprefix(LISTENING).strip()
            folders = list(scratch.iterdir())
            process.send_signal(ending)
            tokens.add(token := path.read_text().strip())
            assert str(path) in named and token not in named + process.stdout.read() and len(folders) == 1
    assert len(tokens) == 1 and len(token) > 40 and path.stat().st_mode & 0o077 == 0
    assert not list(scratch.iterdir())
