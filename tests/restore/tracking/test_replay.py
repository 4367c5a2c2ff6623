import gc
import re
from dataclasses import replace

import numpy as np
import pytest

import surefoot
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.protocol import pack_restorations, unpack_restorations
from surefoot.restore.tracking.tracker import Tracker
from tests.clips import held_pose
from tools.environment import ROOT


@pytest.fixture(scope="module")
def result(captured):
    return surefoot.restore(captured[20:65], repair=False)


def run_the_manuals_example(motion, folder, monkeypatch):
    """Returns its variables. It asserts for itself that each simulated frame is reproduced."""
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "tracking.md").read_text("utf-8"), re.DOTALL)
    assert re.findall(r"^(?:import|from) (\S+)", example, re.MULTILINE) == ["mujoco", "surefoot"]
    surefoot.save(motion, folder / "clip.npz")
    monkeypatch.chdir(folder)
    exec(example, variables := {})
    return variables


def test_the_manuals_example_replays_a_jump(captured, tmp_path, monkeypatch):
    variables = run_the_manuals_example(captured[80:130], tmp_path, monkeypatch)
    replay, data = variables["replay"], variables["data"]
    assert replay.simulated.all() and replay.residual_wrench.any()
    assert replay.ctrl.shape == (49, 5, 63) and replay.residual_wrench.shape == (49, 5, 6)
    assert data.time == pytest.approx(49 / 30, rel=0.05)
    np.testing.assert_allclose(data.qvel, replay.qvel[-1], atol=1e-9)


def test_the_manuals_example_restarts_after_frames_that_were_not_simulated(tmp_path, monkeypatch):
    rise = np.interp(np.arange(120), [40, 55, 85, 100], [0, 1, 1, 0])
    on_wires = held_pose(frames=120).shifted(np.outer(rise, [0, 0, 1]))
    variables = run_the_manuals_example(on_wires, tmp_path, monkeypatch)
    replay = variables["replay"]
    assert replay.simulated[:10].all() and not replay.simulated.all() and replay.simulated[-10:].all()
    np.testing.assert_allclose(variables["data"].qpos, replay.qpos[-1], atol=1e-9)


def test_replayed_frames_are_matched_to_those_of_a_range_at_another_rate(performed):
    fast = sample_motion(performed, np.arange(0, 149, 0.5), 60.0)
    result = surefoot.restore(fast, repair=False, frames=(180, 260))
    replay = result.replay()
    frames = replay.result_frames
    assert 0 < frames[0] <= 180 and frames[-1] >= 260 and frames[1] - frames[0] == pytest.approx(2, rel=0.1)
    solved = (frames >= 180) & (frames <= 260)
    heights = np.interp(frames[solved], np.arange(len(fast)), result.motion.root[:, 2])
    assert np.ptp(heights) > 0.2
    np.testing.assert_allclose(replay.qpos[solved, 2] * fast.skeleton.size, heights, atol=0.05)  # it jumps a little low


def test_a_result_keeps_its_replay_and_not_the_tracker(captured):
    def count_trackers():
        gc.collect()
        return sum(type(each) is Tracker for each in gc.get_objects())

    before, result = count_trackers(), surefoot.restore(captured[20:65], repair=False)
    assert count_trackers() <= before
    arrays = [value for value in vars(result.replay()).values() if isinstance(value, np.ndarray)]
    owners = [array if array.base is None else array.base for array in arrays]
    assert sum({id(owner): owner.nbytes for owner in owners}.values()) < 4200 * len(result.motion)


def test_a_result_without_physics_has_no_replay(captured):
    with pytest.raises(surefoot.SurefootError, match="no simulation"):
        surefoot.restore(captured[20:65], physics=False).replay()


def test_the_replay_is_not_sent_by_the_engine(result):
    content = pack_restorations([result])
    assert len(content) == len(pack_restorations([replace(result, _replay=None)]))
    with pytest.raises(surefoot.SurefootError, match="no simulation"):
        unpack_restorations(content)[0].replay()
