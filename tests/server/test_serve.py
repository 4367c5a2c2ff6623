"""The real engine, over plain HTTP."""

import http.client
import json
import os
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest

from surefoot.core.formats.archive import npz_bytes
from surefoot.core.motion.metrics import measure
from surefoot.core.protocol import HOST, LISTENING, TOKEN_VARIABLE, Order, Person, pack_motion, unpack_restorations
from surefoot.core.version import VERSION

SERVE = [sys.executable, "-m", "surefoot", "serve"]
ROUTES = "GET /health", "PUT /jobs/a", "GET /jobs/a", "GET /jobs/a/result", "DELETE /jobs/a"
ROUTES += "PUT /jobs/a/video", "POST /jobs/a/enough"


class Engine:
    def __init__(self, process):
        self.process = process
        self.token = process.stdout.readline().removeprefix("Token:").strip()
        self.port = int(process.stdout.readline().removeprefix(LISTENING))

    def ask(self, method, target, body=None, **headers):
        with closing(http.client.HTTPConnection(HOST, self.port, timeout=120)) as connection:
            connection.request(method, target, body, {"Authorization": f"Bearer {self.token}", **headers})
            response = connection.getresponse()
            return response.status, response.read()


@pytest.fixture(scope="module")
def engine():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {TOKEN_VARIABLE: ""}
    with subprocess.Popen([*SERVE, "--until-stdin-closes"], **pipes, text=True, env=environment) as process:
        yield Engine(process)


def test_tells_its_version_and_listens_on_loopback_only(engine):
    assert json.loads(engine.ask("GET", "/health")[1]) == {"version": VERSION}
    connections = psutil.Process(engine.process.pid).net_connections()
    assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}


@pytest.mark.parametrize("authorization", ["", "Bearer ", "Bearer wröng"])
@pytest.mark.parametrize("route", ROUTES)
def test_every_route_needs_the_token(engine, route, authorization):
    assert engine.ask(*route.split(), Authorization=authorization)[0] == 401


def test_a_job_is_restored_on_its_floor_and_then_forgotten(engine, captured):
    assert engine.ask("PUT", "/jobs/walk?floor_height=0.5", pack_motion(captured[:30]))[0] == 201
    deadline = time.monotonic() + 120
    while json.loads(engine.ask("GET", "/jobs/walk")[1])["state"] == "working" and time.monotonic() < deadline:
        time.sleep(0.02)
    figures = measure(unpack_restorations(engine.ask("GET", "/jobs/walk/result")[1])[0].motion, floor_height=0.5)
    assert figures.penetration_mm + figures.float_mm < 2
    assert engine.ask("GET", "/jobs/walk")[0] == 404


def test_a_cancelled_job_is_forgotten(engine, captured):
    engine.ask("PUT", "/jobs/unwanted", pack_motion(captured))
    assert engine.ask("DELETE", "/jobs/unwanted")[0] == 204
    assert engine.ask("GET", "/jobs/unwanted/result")[0] == 404


def test_bad_clips_are_refused_with_their_cause(engine, captured):
    pickled = npz_bytes({"rest_joints": np.array([{}])})
    for body, told in ((b"", "damaged"), (pickled, "pickle"), (pack_motion(captured[:3]), "3 frames")):
        status, reply = engine.ask("PUT", "/jobs/bad", body)
        assert status == 400
        assert told in json.loads(reply)["detail"]
    for query in ("floor_height=nan", "budget_seconds=0", "quality=good", "sam_checkpoint=a.pth", "video=a.mp4"):
        assert engine.ask("PUT", f"/jobs/bad?{query}", pack_motion(captured[:10]))[0] == 422
    assert engine.ask("PUT", "/jobs/bad", Order([Person(captured[:10], needs_video=True)]).body())[0] == 400
    for target in ("/jobs/bad", "/jobs/bad/video"):
        assert engine.ask("PUT", target, **{"Content-Length": str(2**40)})[0] == 413


def test_a_port_in_use_is_one_line(engine):
    second = subprocess.run([*SERVE, "--port", str(engine.port)], capture_output=True, text=True, timeout=120)
    assert second.returncode == 1
    (line,) = second.stderr.splitlines()
    assert str(engine.port) in line
