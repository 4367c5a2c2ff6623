from itertools import count, pairwise

import numpy as np
import pytest

import surefoot
from surefoot.core.errors import CancelledError, SurefootError
from surefoot.core.options import Options
from surefoot.core.progress import never_enough, no_progress
from surefoot.restore.tracking.adaptation.ranking import LEAD_FRAMES, compute_cost, find_frames_to_improve
from surefoot.restore.tracking.adaptation.search import Adaptation
from surefoot.restore.tracking.adaptation.time_budget import TimeBudget
from surefoot.restore.tracking.policy.network import load_policy
from surefoot.restore.tracking.result import TrackingResult
from surefoot.restore.tracking.simulation.batched_sim import BatchedSim
from surefoot.restore.tracking.simulation.rollout import Rollout
from surefoot.restore.tracking.simulation.targets import TrackingTask
from surefoot.restore.tracking.track import adapt_tracking, track, track_once
from surefoot.restore.tracking.tracker import Tracker
from surefoot.restore.trajectory import plan_trajectory
from tests.clips import held_pose


def counting_clock(looks):
    """Its time is the number of looks at it, so a busy machine changes nothing."""
    return TimeBudget(looks, lambda done: None, never_enough, count().__next__)


@pytest.fixture(scope="module")
def lurching():
    """A standing body whose pelvis sways further than its feet can carry it."""
    standing = held_pose(frames=24)
    sway = 0.05 * np.sin(np.linspace(0, 1.5 * np.pi, 24))
    tracker = Tracker(TrackingTask(standing.shifted(np.outer(sway, [0, 1, 0]))))
    return TrackingResult(tracker, tracker.run(load_policy(), lambda done: None))


@pytest.mark.parametrize("way", ["practise", "sample"])
def test_learning_and_sampling_each_lower_the_cost(lurching, way):
    better = Adaptation(lurching, load_policy(), None, counting_clock(1500)).run([way])
    assert compute_cost(better, lurching.tracker.target) < 0.95 * compute_cost(lurching, lurching.tracker.target)


def test_a_worse_trial_is_not_kept(lurching):
    def spoil(motion, report):
        return motion.shifted(np.array([0, 0, 0.5]))

    assert Adaptation(lurching, load_policy(), spoil, counting_clock(1e9)).run(["refine"]).take is lurching.take


def test_refining_takes_the_help_out_of_a_careless_target(captured):
    prepared, policy = plan_trajectory(captured[10:70], no_progress), load_policy()
    sway = np.outer(0.012 * np.sin(np.arange(60) / 1.5), [1, 0, 0])
    tracker = Tracker(TrackingTask(prepared.target.shifted(sway)))
    first = TrackingResult(tracker, tracker.run(policy, lambda done: None))
    better = adapt_tracking(prepared, first, policy, counting_clock(1e9), ["refine"])
    assert first.take.residual_bw.mean() > 0.02 and better.take.residual_bw.mean() < 0.5 * first.take.residual_bw.mean()


def test_best_quality_walks_with_no_help_at_all(captured):
    physics = surefoot.restore(captured[20:60], quality="best", budget_seconds=600).report.physics
    assert physics.succeeded and physics.quality == "best" and max(physics.residual_force_bw) == 0


def test_enough_ends_it_with_the_run_it_began_with(captured):
    prepared = plan_trajectory(captured[90:125], no_progress)
    stopped = track(prepared, Options(quality="best"), enough=lambda: True)
    assert (stopped.take.states == track_once(prepared, load_policy(), no_progress).take.states).all()


@pytest.mark.parametrize("way", ["practise", "sample"])
def test_it_can_be_cancelled_after_every_few_simulated_frames(lurching, way, monkeypatch):
    simulated, reports, advance = [0], [], BatchedSim.advance

    def counted(crowd, states, *rest):
        simulated[0] += len(states)
        return advance(crowd, states, *rest)

    def report(done):
        reports.append(simulated[0])
        if simulated[0] > 1000:
            raise CancelledError

    monkeypatch.setattr(BatchedSim, "advance", counted)
    with pytest.raises(CancelledError):
        Adaptation(lurching, load_policy(), None, TimeBudget(1e9, report, never_enough)).run([way])
    assert max(later - earlier for earlier, later in pairwise(reports)) <= 100


def test_work_goes_to_the_frames_that_lead_to_trouble():
    take = Rollout.blank(np.zeros(100))
    take.outcomes["help"][60] = 0.2
    assert list(np.flatnonzero(find_frames_to_improve(take, np.zeros(100, bool)))) == list(range(61 - LEAD_FRAMES, 61))
    assert not find_frames_to_improve(take, np.arange(100) == 62).any()


@pytest.mark.parametrize("content", [b"", b"text", {"other": np.zeros(3)}, "resized", "nan"])
def test_a_file_that_is_no_policy_is_refused(tmp_path, content):
    path, shipped = tmp_path / "policy.npz", dict(load_policy())
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif isinstance(content, dict):
        np.savez(path, **content)
    else:
        np.savez(
            path, **shipped | {"log_spread": np.zeros(2) if content == "resized" else shipped["log_spread"] * np.nan}
        )
    with pytest.raises(SurefootError, match="not a policy"):
        load_policy(path)
