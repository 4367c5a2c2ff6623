import html
import json
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import surefoot
from surefoot.cli.console import finish_early_on_interrupt, print_report
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.report import Report
from surefoot.core.scene.pin_points import locate_parts
from surefoot.report_page import ReportSection, render_page
from tests.blocked import block_jump
from tests.clips import assert_same_motion, filmed, flat_arrays, smpl_parameters, write_npz
from tests.videos import numbered, with_camera, write_video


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
        ("restore walk.npz -o new.npz --video walk.npz", "no camera"),
        ("restore filmed.npz -o new.npz --video cut.npz", "no video"),
        ("restore filmed.npz -o new.npz --video v.mp4 --sam-checkpoint gone.pth", "gone.pth is missing"),
        ("restore walk.npz -o new.npz --flaw 15-20", "0 to 19"),
        ("restore walk.npz -o new.npz --scene gone.json", "Cannot read gone.json"),
        ("restore walk.npz -o new.npz --contacts walk.npz", "contact_spans"),
        ("restore walk.npz -o new.npz --lock Elbow", "Elbow"),
        ("check filmed.npz --video gone.mp4", "Cannot open the video"),
        ("check short.npz --json", "at least 10"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(run, captured, tmp_path, arguments, told):
    surefoot.save(captured[:20], tmp_path / "walk.npz")
    surefoot.save(captured[:3], tmp_path / "short.npz")
    surefoot.save(with_camera(captured[:20]), tmp_path / "filmed.npz")
    write_video(tmp_path / "v.mp4", numbered(20))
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


def test_check_lists_flawed_frames(run, captured, tmp_path):
    rotations = captured.rotations[:75].copy()
    rotations[30:38, 0] = rotvec_to_matrix(np.array([0, 0, np.pi])) @ rotations[30:38, 0]
    surefoot.save(replace(captured[:75], rotations=rotations), tmp_path / "turned.npz")
    found = json.loads(run("check", "turned.npz", "--json").stdout)
    assert set(range(30, 38)) <= set(found["flawed_frames"]) <= set(range(24, 44))
    assert f"Frames {found['flawed_frames'][0]} to" in run("check", "turned.npz").stdout


def test_a_chosen_span_is_repaired_alone_and_reported_on_one_page(run, captured, tmp_path):
    name = "a&b {{ 7 }}.npz" if sys.platform == "win32" else "<script>&{{ 7 }}.npz"
    surefoot.save(captured[:40], tmp_path / name)
    result = run("restore", name, "-o", "out.npz", "--no-physics", "--flaw", "10-15,2", "--report", "r.html")
    assert "Frames 10 to 15 repaired" in result.stdout and "Simulated" not in result.stdout
    page = (tmp_path / "r.html").read_text()
    assert html.escape(name) in page and name not in page and "10 to 15" in page
    assert page.count("src=") == page.count('src="data:image/png') == 1


@pytest.mark.parametrize(
    "options", ["--no-repair --no-physics", "--budget 5", "--flaw 9-3", "--frames 3-19 --loop", "a.npz --video v.mp4"]
)
def test_conflicting_flags_are_a_usage_error(run, options):
    result = run("restore", "a.npz", "-o", "out", *options.split())
    assert result.returncode == 2 and "Traceback" not in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")
def test_ctrl_c_at_best_quality_writes_the_running_clip(captured, tmp_path):
    write_npz(tmp_path / "a.npz", **flat_arrays(captured[:30]))
    command = [sys.executable, "-m", "surefoot", "restore", "a.npz", "-o", "out", "--quality", "best"]
    with subprocess.Popen([*command, "--report", "r.html"], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert "30 fps is assumed" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        told = process.stderr.read()
    assert "best result so far" in told
    assert len(surefoot.load(tmp_path / "out" / "a.npz")) == 30 and "simulated" in (tmp_path / "r.html").read_text()


def test_a_second_ctrl_c_cancels():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), finish_early_on_interrupt(True) as enough:
        signal.raise_signal(signal.SIGINT)
        assert enough()
        signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, usual)
    assert enough()


def test_convert_changes_only_the_format_and_the_given_rate(run, captured, tmp_path):
    write_npz(tmp_path / "flat.npz", **flat_arrays(captured))
    assert run("convert", "flat.npz", "-o", "clip.npz", "--fps", "60").stderr == ""
    converted = surefoot.load(tmp_path / "clip.npz")
    assert_same_motion(converted, captured)
    assert converted.fps == 60


def test_restore_writes_each_person_of_a_real_scene(run, shared, tmp_path):
    scene = shared / "files" / "meshcapade" / "boxing.mcs"
    assert "Add --person" in run("restore", scene, "-o", "out.npz", "--flaw", "3-5").stderr
    assert run("restore", scene, "-o", "out.npz", "--no-physics", "--report", "r.json").returncode == 0
    outputs = [report["output"] for report in json.loads((tmp_path / "r.json").read_text())]
    assert outputs == ["out.npz", "out.person2.npz"] and all((tmp_path / name).exists() for name in outputs)


def test_restore_takes_a_scene_a_range_and_edited_contacts(run, performed, tmp_path):
    clip = filmed(performed[:45].shifted(np.array([0, 0, 0.43])))
    surefoot.save(clip, tmp_path / "in.npz")
    stage = {"name": "Bühne", "box": [20, 20, 0.2], "position": [0, 0, 0.3]}
    (tmp_path / "舞台 'a'.json").write_text(json.dumps({"version": 1, "colliders": [stage]}), "utf-8-sig")
    common = "restore", "in.npz", "-o", "out.npz", "--no-repair", "--scene", "舞台 'a'.json", "--frames", "5-44"
    result = run(*common, "--lock", "left_elbow", "--report", "r.json")
    assert result.returncode == 0 and "px in the camera's picture" in result.stdout, result.stderr
    restored = surefoot.load(tmp_path / "out.npz")
    assert_same_motion(restored[:5], clip[:5])
    assert (restored.root - clip.root)[30:, 2].mean() == pytest.approx(-0.03, abs=0.012)
    np.testing.assert_allclose(restored.rotations[:, 18], clip.rotations[:, 18], atol=2e-3)

    report = json.loads((tmp_path / "r.json").read_text())
    edited = next(span for span in report["contact_spans"] if 15 < span["last"] < 44)
    edited["last"] -= 4
    (tmp_path / "r.json").write_text(json.dumps(report), "utf-16")
    assert run(*common, "--contacts", "r.json", "--report", "again.json").returncode == 0
    assert edited in json.loads((tmp_path / "again.json").read_text())["contact_spans"]


def test_supports_and_the_shift_in_the_picture_are_printed_and_on_the_page(captured, capsys):
    figures, seat = measure(captured), surefoot.Support("seat", (1, 2, 0.2), (0.4, 0.4, 0.4))
    report = Report(figures, figures, None, image_shift_px=3.21, supports=[seat])
    print_report(report, "a.npz")
    for text in (capsys.readouterr().out, render_page([ReportSection("a.npz", "b.npz", 9, 30, report, "")]).decode()):
        assert "3.2 px" in text and "seat at x = 1.00, y = 2.00, with its top at z = 0.40" in text


def test_convert_takes_the_axis_and_unit_that_it_is_given(run, captured, tmp_path):
    poses, translation = smpl_parameters(captured, captured.skeleton.joints[0], y_up=True)
    write_npz(tmp_path / "cm.npz", poses=poses.reshape(len(poses), -1), trans=100 * translation)
    for name, up in (("upright.npz", "y"), ("inverted.npz", "-Y")):
        assert run("convert", "cm.npz", "-o", name, "--up", up, "--unit", "cm").returncode == 0
    upright, inverted = (surefoot.load(tmp_path / name) for name in ("upright.npz", "inverted.npz"))
    np.testing.assert_allclose(np.diff(upright.root, axis=0), np.diff(captured.root, axis=0), atol=1e-5)
    assert (upright.rotations[:, 0, 2, 1] > 0.5).all() and (inverted.rotations[:, 0, 2, 1] < -0.5).all()


def test_help_loads_no_numerics(run):
    result = run("--help", PYTHONPROFILEIMPORTTIME="1")
    assert "restore" in result.stdout
    assert "typer" in result.stderr
    assert "numpy" not in result.stderr


def test_python_saves_what_restore_returns(captured, tmp_path):
    restoration = surefoot.restore(captured[:20])
    surefoot.save(restoration, str(tmp_path / "out.npz"))
    assert_same_motion(surefoot.load(str(tmp_path / "out.npz")), restoration.motion)


def test_react_writes_every_character_and_projectile(run, performed, tmp_path):
    surefoot.save(performed[:40], tmp_path / "in.npz")
    surefoot.save(performed[:50], tmp_path / "other.npz")
    cast = [{}, {"clip": "other.npz", "position": [9, 0]}]
    ball = {"frame": 0, "position": [4, 0, 2], "velocity": [0, 0, 0]}
    (tmp_path / "scene.json").write_text(json.dumps({"version": 1, "characters": cast, "projectiles": [ball]}))
    options = "--push", "10,spine3,-300,0,0,0.2", "--push", "20, head, 0, 90, 0, 0.1", "--free", "--seed", 3
    result = run("react", "in.npz", "-o", "out.npz", "--scene", "scene.json", *options)
    assert result.returncode == 0, result.stderr
    assert "out.character1.npz: 50 frames, nothing touches it" in result.stdout

    pushes = [surefoot.Push(10, "spine3", (-300, 0, 0)), surefoot.Push(20, "head", (0, 90, 0), 0.1)]
    clip = surefoot.load(tmp_path / "in.npz")
    expected = surefoot.react(clip, pushes, scene_file=tmp_path / "scene.json", free=True, seed=3)
    assert_same_motion(surefoot.load(tmp_path / "out.npz"), expected.motions[0][:40])
    assert expected.motions[0].root[25, 0] < clip.root[25, 0] - 0.05
    with np.load(tmp_path / "out.projectiles.npz") as paths:
        assert paths["positions"].shape == (1, 50, 3) and paths["positions"][0, -1, 2] < 1

    assert run("react", "in.npz", "-o", "long.npz", "--push", "35,spine3,400,0,0,0.2", "--extend").returncode == 0
    assert len(surefoot.load(tmp_path / "long.npz")) > 60


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--push", "150,spine3,300,0,0,0.2"], "outside the clip. Give a frame from 0 to 149"),
        (["--push", "10,chest,300,0,0,0.2"], "'chest', which is no SMPL joint"),
        (["--push", "10,spine3,nan,0,0,0.2"], "force is (nan"),
        (["--push", "10,spine3,1e9,0,0,0.2"], "at most 20000 newtons"),
        (["--push", "10,spine3,300,0,0"], "FRAME,JOINT,FX,FY,FZ,SECONDS"),
        (["--seed", "-1"], "seed is -1"),
        (["--scene", "gone.json"], "Cannot read gone.json"),
        (["--scene", "in.npz"], "JSON"),
        (["--scene", "scene.json"], "would overwrite an input"),
    ],
)
def test_react_refuses_and_writes_nothing(run, performed, tmp_path, arguments, told):
    for name in ("in.npz", "out.character1.npz"):
        surefoot.save(performed, tmp_path / name)
    (tmp_path / "scene.json").write_text('{"version": 1, "characters": [{}, {"clip": "out.character1.npz"}]}')
    result = run("react", "in.npz", "-o", "out.npz", *arguments)
    assert result.returncode and told in result.stderr and "Traceback" not in result.stderr
    assert not (tmp_path / "out.npz").exists()


def test_an_unreachable_path_gets_one_line_and_the_other_inputs_go_on(run, performed, tmp_path):
    surefoot.save(performed[:20], tmp_path / "in.npz")
    unreachable = "x" * 300  # fails as a folder that may not be entered does, and for root too
    for arguments in (
        ("convert", f"{unreachable}/a.npz", "-o", "out"),
        ("restore", "in.npz", "-o", f"{unreachable}/out"),
        ("restore", f"{unreachable}/hmr4d_results.pt", "in.npz", "-o", "out", "--no-physics", "--workers", 1),
    ):
        result = run(*arguments)
        assert result.returncode == 1 and len(result.stderr.splitlines()) == 1, result.stderr
    assert (tmp_path / "out" / "in.npz").exists()


def test_restore_takes_key_frames_and_pins(run, tmp_path):
    surefoot.save(block_jump(), tmp_path / "in.npz")
    flags = "--key-frames 0,10,16,28,40,46,58 --hold none --jumps-keep height --loose-arms 0.5 --report r.json"
    result = run("restore", "in.npz", "-o", "out.npz", *flags.split(), "--pin", "left_foot,40-58,0.1,-.9,0")
    assert result.returncode == 0 and "instead of 24, to keep its height" in result.stderr + result.stdout
    landing = json.loads((tmp_path / "r.json").read_text())["key_frames"][4]
    assert np.abs(locate_parts(surefoot.load(tmp_path / "out.npz"))[landing:, 2] - [0.1, -0.9, 0]).max() < 0.01
