"""The engine's life beside a real Blender, and one that serves it from elsewhere."""

import json
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from surefoot.core.formats import save
from tests.engines import serving, wait_for
from tools.blender import run_in_blender
from tools.environment import BuildError

HERE = Path(__file__).parent
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and file modes")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", ["quits", "crashes", "killed", "disabled"])
def test_no_engine_and_no_file_outlives_blender_or_the_addon(ending, addon_zip, clip, tmp_path):
    (tmp_path / "tmp").mkdir()
    with pytest.raises(BuildError) if ending in ("crashes", "killed") else nullcontext():
        run_in_blender(HERE / "end_during_job.py", [addon_zip, sys.executable, clip, ending, tmp_path], tmp_path)
    engine = json.loads((tmp_path / "engine.json").read_text())
    assert len(engine["files"]) >= 2 and all(Path(path).is_relative_to(tmp_path / "tmp") for path in engine["files"])
    wait_for(lambda: has_ended(engine["pid"]))
    assert not list((tmp_path / "tmp").glob("*/*"))


def test_a_zip_installs_over_an_enabled_older_one(addon_zip, clip, tmp_path):
    run_in_blender(HERE / "upgrade.py", [addon_zip, addon_zip, clip], tmp_path)


def test_the_zip_alone_restores_a_lost_pose_and_bakes_a_push(whole_zip, captured, tmp_path):
    """The engine runs on Blender's numpy, which may be much older than this environment's."""
    missing = np.arange(60) // 6 == 5
    save(replace(captured[:60], missing=missing), tmp_path / "walk.npz")
    profile = tmp_path / "Zoë's profile"
    run_in_blender(HERE / "first_click.py", [whole_zip, tmp_path / "walk.npz", tmp_path], profile)
    figures = json.loads((tmp_path / "figures.json").read_text())
    report = figures["report"]
    assert report["flaws"] and report["simulated_share"] > 0
    assert report["after"]["skate_mm"] < report["before"]["skate_mm"] / 5
    assert figures["compiled"] and Path(figures["mujoco"]).is_relative_to(profile)


def test_an_engine_elsewhere_restores_and_its_token_is_in_one_private_file(addon_zip, clip, tmp_path, monkeypatch):
    with serving(tmp_path) as served:
        monkeypatch.setenv("PASTED_TOKEN", served.token)
        output = run_in_blender(HERE / "restore_remotely.py", [addon_zip, clip, served.port, tmp_path], tmp_path)
    assert f"localhost:{served.port}".encode() in (tmp_path / "config" / "userpref.blend").read_bytes()
    (holder,) = (path for path in tmp_path.rglob("*") if path.is_file() and served.token.encode() in path.read_bytes())
    assert holder.name == "surefoot_token" and holder.stat().st_mode & 0o077 == 0 and served.token not in output
