import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.scene.mjcf import qpos_to_motion
from surefoot.restore.tracking.policy.network import load_policy
from surefoot.restore.tracking.simulation.targets import TrackingTask
from surefoot.restore.tracking.tracker import Tracker
from tools.environment import ROOT

RELEASED = ROOT / "tests" / "released" / "0.1.0"


def test_a_policy_trained_with_0_1_0_acts_as_it_did(performed):
    """0.1.0 trained `policy.npz` on the sample clip, and tracked its jump with it for `policy_rollout.npz`."""
    with np.load(RELEASED / "policy_rollout.npz") as file:
        expected = dict(file)
    target = qpos_to_motion(expected["target_qpos"].astype(float), performed.fps, performed.skeleton)
    trained, shipped = (
        Tracker(TrackingTask(target)).run(load_policy(path), lambda done: None)
        for path in (RELEASED / "policy.npz", None)
    )
    # The network runs in single precision, whose rounding differs between processors.
    np.testing.assert_allclose(trained.actions, expected["actions"], atol=1e-3)
    np.testing.assert_allclose(trained.states["qpos"][-1], expected["last_qpos"], atol=1e-4)
    assert abs(shipped.actions - expected["actions"]).max() > 1e-2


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
