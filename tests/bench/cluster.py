"""A library on a real Ray cluster on this machine, with a worker killed: `python -m tests.bench.cluster`."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

import surefoot
from tests.batches import lengths, running, started, table, until, write_library
from tests.bench.verdicts import Verdicts
from tests.trackers import write_wham
from tools.sample_clip import add_capture_faults, make_sample_clip

WORKING = "ray::_restore"


def main():
    verdicts = Verdicts(explain=True)
    verdicts.heading("A library on Ray")

    def check(label, met, found=""):
        verdicts.line(label, found, "", bool(met))

    with tempfile.TemporaryDirectory() as name, _cluster(folder := Path(name)) as (address, head, environment):
        expected, out = _write_inputs(folder), folder / "out"
        common = "lib", "--scene", "scene.json", "-o"

        def workers():
            return running(head.children(recursive=True), WORKING)

        with started(folder, *common, "out", "--ray", address, env=environment) as command:
            until(workers)[0].kill()
            until(lambda: list(out.glob("*.npz")) and workers())
            busy = workers()
            command.kill()
            check("a killed worker's clip is tried again", "Its worker died" in command.communicate()[1])
        until(lambda: not running(busy, WORKING))
        check("no task outlives a killed command", not workers())

        done = {path: path.stat().st_mtime_ns for path in out.glob("*.npz")}
        printed, told = started(folder, *common, "out", "--ray", address, env=environment).communicate()
        check("resuming redoes nothing", all(path.stat().st_mtime_ns == time for path, time in done.items()))
        check("every sound clip is restored", lengths(out) == expected, printed.splitlines()[-1].partition(".")[0])
        check("a bad file is named as the user knows it", f"Error: {Path('lib/cut.npz')}: It is cut short" in told)
        check("side files reach the workers", surefoot.load(out / "duet.npz").footage is not None)

        started(folder, *common, "here").communicate()
        apart = max(abs(surefoot.load(out / n).root - surefoot.load(folder / "here" / n).root).max() for n in expected)
        check("results are those of this machine's workers", apart < 1e-6, f"{apart:.1g} m apart")
        check(
            "and so are the notes", [row["notes"] for row in table(out)] == [r["notes"] for r in table(folder / "here")]
        )
    return verdicts.all_met


def _write_inputs(folder):
    motion, library = add_capture_faults(make_sample_clip(2), seed=0), folder / "lib"
    expected = write_library(library, motion, 5) | {"duet.npz": 20}
    (library / "duet").mkdir()
    write_wham(library / "duet", [(motion[:20], np.arange(20))])
    (library / "cut.npz").write_bytes(b"PK")
    (folder / "wall.obj").write_text("v 9 0 0\nv 9 1 0\nv 9 1 1\nf 1 2 3\n")
    (folder / "scene.json").write_text('{"version": 1, "colliders": [{"mesh": "wall.obj"}]}')
    return expected


@contextmanager
def _cluster(folder):
    """It contacts nothing but this machine."""
    # Even with usage statistics off, Ray asks the clouds' metadata addresses where it runs, unless it finds this file.
    (folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    environment = os.environ | {
        "HOME": str(folder),
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "",  # or it reports that they are off
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: loopback, not the route to a public DNS server
    }
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--head", "--block", f"--port={port}"]
    command += ["--node-ip-address=127.0.0.1", "--include-dashboard=false", "--disable-usage-stats"]
    command += ["--num-cpus=2", "--num-gpus=0", '--resources={"TPU": 0}', f"--object-store-memory={2**28}"]
    command += [f"--temp-dir={folder / 'ray'}"]
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as head:
        try:
            until(lambda: (folder / "ray" / "ray_current_cluster").exists() or head.poll() is not None)
            assert head.poll() is None, "Ray did not start"
            yield f"127.0.0.1:{port}", head, environment
        finally:
            family = head.children(recursive=True) if head.poll() is None else []
            with suppress(psutil.NoSuchProcess):
                head.terminate()
            for process in psutil.wait_procs([head, *family], timeout=10)[1]:
                process.kill()


if __name__ == "__main__":
    sys.exit(not main())
