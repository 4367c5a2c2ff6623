import json
import os
import subprocess
import sys

import pytest

import surefoot
from surefoot.core.motion.metrics import measure
from tests.clips import assert_same_motion, flat_arrays, write_npz


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **environment):
        command = [sys.executable, "-m", "surefoot", *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, encoding="utf-8"
        )

    return run


def test_restore_writes_the_clip_and_its_report(run, captured, tmp_path):
    name = "[bold]tälje [x].npz"
    write_npz(tmp_path / name, **flat_arrays(captured[:30]))
    result = run("restore", name, "-o", "out.npz", "--floor-height", "-0.5", "--report", "r.json", TTY_COMPATIBLE="1")
    assert result.returncode == 0, result.stderr
    assert f"{name} -> out.npz" in result.stdout
    assert "30 fps is assumed" in result.stderr
    assert f"{name}: Loading" in result.stderr  # the progress bar

    restored, report = surefoot.load(tmp_path / "out.npz"), json.loads((tmp_path / "r.json").read_text())
    assert (len(restored), restored.fps, len(report["residual_force_bw"])) == (30, 30, 30)
    assert report["after"]["skate_mm"] == pytest.approx(measure(restored, -0.5).skate_mm)
    assert report["after"]["float_mm"] < 2 < report["before"]["float_mm"]


def test_restore_keeps_namesakes_apart_and_carries_on_past_a_bad_file(run, captured, tmp_path):
    surefoot.save(captured[:20], tmp_path / "a" / "take.npz")
    surefoot.save(captured[:25], tmp_path / "b" / "take.npz")
    result = run("restore", "a/take.npz", "missing.pt", "b/take.npz", "-o", "out", "--report", "r.json")
    assert result.returncode == 1
    lengths = {path.name: len(surefoot.load(path)) for path in (tmp_path / "out").iterdir()}
    assert lengths == {"a_take.npz": 20, "b_take.npz": 25}
    assert len(json.loads((tmp_path / "r.json").read_text())) == 2


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("restore cut.npz -o out/new.npz --report r.json", "cut short"),
        ("restore short.npz -o out", "at least 10"),
        ("restore walk.npz -o out --fps 0", "frame rate"),
        ("restore walk.npz -o walk.npz", "overwrite"),
        ("restore walk.npz -o new.npz --report walk.npz", ".json"),
        ("restore walk.npz -o new.fbx", ".npz"),
        ("convert walk.npz -o short.npz/new.npz", "Cannot write"),
        ("convert cut.npz -o walk.npz", "cut short"),
        ("check short.npz --json", "at least 10"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(run, captured, tmp_path, arguments, told):
    surefoot.save(captured[:20], tmp_path / "walk.npz")
    surefoot.save(captured[:3], tmp_path / "short.npz")
    (tmp_path / "cut.npz").write_bytes((tmp_path / "walk.npz").read_bytes()[:2000])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(*arguments.split())
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert told in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_check_prints_words_or_only_json(run, captured, tmp_path):
    write_npz(tmp_path / "flat.npz", **flat_arrays(captured))
    figures = json.loads(run("check", "flat.npz", "--json").stdout)
    assert figures["frames"] == len(captured)
    assert figures["skate_mm"] == pytest.approx(measure(captured).skate_mm)
    assert measure(captured).in_words()["Feet slide"] in run("check", "flat.npz").stdout


def test_convert_changes_only_the_format_and_the_told_rate(run, captured, tmp_path):
    write_npz(tmp_path / "flat.npz", **flat_arrays(captured))
    assert run("convert", "flat.npz", "-o", "clip.npz", "--fps", "60").stderr == ""
    converted = surefoot.load(tmp_path / "clip.npz")
    assert_same_motion(converted, captured)
    assert converted.fps == 60


def test_help_loads_no_numerics(run):
    result = run("--help", PYTHONPROFILEIMPORTTIME="1")
    assert "restore" in result.stdout
    assert "typer" in result.stderr
    assert "numpy" not in result.stderr


def test_python_saves_what_restore_returns(captured, tmp_path):
    restoration = surefoot.restore(captured[:20])
    surefoot.save(restoration, str(tmp_path / "out.npz"))
    assert_same_motion(surefoot.load(str(tmp_path / "out.npz")), restoration.motion)
