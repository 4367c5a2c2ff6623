"""`surefoot restore FOLDER`, with real workers."""

import json
import os
import signal
import sys

import numpy as np
import pytest

import surefoot
from surefoot.batch.scheduler import MOST_ATTEMPTS
from surefoot.batch.table import SPARE_TABLE_NAME, TABLE_NAME
from surefoot.core.motion.metrics import measure
from tests.batches import lengths, running, started, table, until, write_library
from tests.trackers import write_wham

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")


def list_workers(command):
    return running(command.children(), "spawn_main")


def test_a_library_is_restored_despite_bad_files_and_a_second_run_redoes_nothing(run, captured, tmp_path):
    expected = write_library(tmp_path / "lib", captured, 2) | {"duet.npz": 20, "duet.person2.npz": 15}
    (tmp_path / "lib" / "duet").mkdir()
    write_wham(tmp_path / "lib" / "duet", [(captured[:20], np.arange(20)), (captured[20:35], np.arange(15))])
    (tmp_path / "lib" / "=cut.npz").write_bytes(b"PK")
    arguments, out = ("restore", "lib", "gone.pt", "-o", "lib/out", "--no-physics"), tmp_path / "lib" / "out"
    result = run(*arguments, "--report", "r.json", TTY_COMPATIBLE="1")
    assert result.returncode == 1 and "3 restored, 2 failed" in result.stdout + result.stderr, result.stderr
    assert "5 of 5" in result.stderr and "Traceback" not in result.stderr
    assert lengths(out) == expected and len(json.loads((tmp_path / "r.json").read_text())) == 4

    rows = table(out)
    assert [row["status"] for row in rows] == ["failed", *["restored"] * 4, "failed"]
    assert "cut short" in rows[0]["notes"] and "30 fps is assumed" in rows[3]["notes"]
    for when, column in (("before", "input"), ("after", "output")):
        figures = measure(surefoot.load(tmp_path / rows[1][column]))
        assert float(rows[1][f"jerk_m_s3_{when}"]) == pytest.approx(figures.jerk_m_s3, abs=1e-3)

    written = {path: path.stat().st_mtime_ns for path in out.glob("*.npz")}
    assert "3 already done, 2 failed" in run(*arguments, "--report", "r.html").stdout
    assert {path: path.stat().st_mtime_ns for path in out.glob("*.npz")} == written and table(out) == rows
    assert (tmp_path / "r.html").read_text().count("data:image/png") == 4


def test_a_table_that_cannot_be_replaced_stops_nothing(run, captured, tmp_path):
    write_library(tmp_path / "lib", captured, 1)
    expected, out = {"take.npz": 20}, tmp_path / "out"
    (out / TABLE_NAME).mkdir(parents=True)  # as stuck, on any system, as a file that Excel has open
    result = run("restore", "lib", "-o", "out", "--no-physics")
    assert not result.returncode and "spreadsheet" in result.stderr and lengths(out) == expected
    written = (out / SPARE_TABLE_NAME).read_bytes()
    (out / TABLE_NAME).rmdir()
    assert "1 already done" in run("restore", "lib", "-o", "out", "--no-physics").stdout
    assert (out / TABLE_NAME).read_bytes() == written and not (out / SPARE_TABLE_NAME).exists()


def test_a_run_survives_a_dead_worker_leaves_no_worker_when_killed_and_resumes(run, captured, tmp_path):
    expected, out = write_library(tmp_path / "lib", captured, 6), tmp_path / "out"
    arguments = "lib", "-o", "out", "--no-physics", "--workers", "2"
    with started(tmp_path, *arguments) as command:
        until(lambda: list_workers(command))[0].kill()
        assert "died" in command.stderr.readline()
        until(lambda: list(out.glob("*.npz")))
        children = command.children()
        command.kill()
    until(lambda: not running(children))
    done = {path: path.stat().st_mtime_ns for path in out.glob("*.npz")}
    result = run("restore", *arguments)
    assert result.returncode == 0 and f"{len(done)} already done" in result.stdout
    assert lengths(out) == expected and all(path.stat().st_mtime_ns == time for path, time in done.items())


def test_a_clip_whose_workers_keep_dying_is_given_up(captured, tmp_path):
    write_library(tmp_path / "lib", captured, 2)
    with started(tmp_path, "lib", "-o", "out", "--no-physics", "--workers", "1") as command:
        for _ in range(2 * MOST_ATTEMPTS - 1):
            until(lambda: list_workers(command))[0].kill()
            assert "died" in command.stderr.readline()
        assert "1 restored, 1 failed" in command.communicate()[0]


@posix
@pytest.mark.parametrize(("quality", "code", "states"), [("fast", 130, ["left"]), ("best", 1, ["left", "restored"])])
def test_ctrl_c_cancels_or_at_best_quality_finishes_the_running_clips(captured, tmp_path, quality, code, states):
    write_library(tmp_path / "lib", captured, 2)
    arguments = "lib", "-o", "out", "--workers", "1", "--quality", quality, "--no-repair"
    with started(tmp_path, *arguments, start_new_session=True) as command:
        (worker,) = until(lambda: list_workers(command))
        until(lambda: worker.cpu_times().user > 0.1)
        os.killpg(command.pid, signal.SIGINT)
        told = command.communicate()[1]
    assert command.returncode == code and "Traceback" not in told and not running([worker])
    assert sorted({row["status"] for row in table(tmp_path / "out")}) == states


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("lib -o one.npz", "Give a folder"),
        ("lib -o lib/", "overwrite"),
        ("empty -o out", "no captures"),
        ("lib -o out --flaw 3-5", "one input"),
        ("lib -o out --body-model gone.npz", "Cannot open"),
        ("lib -o lib/day0/take.npz/", "Cannot write"),
    ],
)
def test_what_would_fail_every_clip_is_refused_once(run, captured, tmp_path, arguments, told):
    write_library(tmp_path / "lib", captured, 2)
    (tmp_path / "empty").mkdir()
    result = run("restore", *arguments.split())
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and told in line and not (tmp_path / "out").exists()
