import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.scene.mjcf import qpos_to_motion
from surefoot.restore.tracking.policy.network import load_policy, run_actor
from surefoot.restore.tracking.simulation.targets import TrackingTask
from surefoot.restore.tracking.tracker import Tracker
from tools.environment import ROOT

RELEASED = ROOT / "tests" / "released" / "0.1.0"


def test_a_policy_trained_with_0_1_0_decides_as_it_did_and_still_tracks(performed):
    """0.1.0 trained `policy.npz` on the sample clip, and tracked its jump with it for `policy_rollout.npz`."""
    with np.load(RELEASED / "policy_rollout.npz") as file, np.load(RELEASED / "policy.npz") as weights:
        expected, stored = dict(file), {name: each.astype(np.float32) for name, each in weights.items()}
    tracker = Tracker(TrackingTask(qpos_to_motion(expected["target_qpos"].astype(float), 30, performed.skeleton)))
    policy = load_policy(RELEASED / "policy.npz")
    rollout = tracker.run(policy, lambda done: None)
    assert rollout.succeeded and not rollout.actions[:, 15:].any()
    np.testing.assert_allclose(rollout.actions[0, :15], expected["actions"][0], atol=1e-3)
    observations = tracker.observe(rollout.states, np.arange(len(rollout.states)), rollout.residual_limits)
    decisions = run_actor(policy, observations)[:, :15]
    np.testing.assert_allclose(decisions, run_actor(stored, observations[:, :171]), atol=1e-5)


@pytest.mark.parametrize("content", [b"", b"text", {"other": np.zeros(3)}, "resized", "nan"])
def test_a_file_that_is_no_policy_is_refused(tmp_path, content):
    path, shipped = tmp_path / "policy.npz", dict(load_policy())
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif isinstance(content, dict):
        np.savez(path, **content)
    else:
        log_spread = np.zeros(2) if content == "resized" else shipped["log_spread"] * np.nan
        np.savez(path, **shipped | {"log_spread": log_spread})
    with pytest.raises(SurefootError, match="not a policy"):
        load_policy(path)
