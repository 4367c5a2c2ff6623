from itertools import count, pairwise

import numpy as np
import pytest

import surefoot
from surefoot.core.errors import CancelledError
from surefoot.core.options import Options
from surefoot.core.progress import never_enough, no_progress
from surefoot.restore.pipeline import plan_trajectory
from surefoot.restore.tracking.adaptation.ranking import RANKING_SETTINGS, compute_cost, find_frames_to_improve
from surefoot.restore.tracking.adaptation.search import adapt
from surefoot.restore.tracking.adaptation.time_budget import TimeBudget
from surefoot.restore.tracking.policy.network import load_policy
from surefoot.restore.tracking.result import TrackingResult
from surefoot.restore.tracking.simulation.batched_sim import BatchedSim
from surefoot.restore.tracking.simulation.rollout import Rollout
from surefoot.restore.tracking.simulation.targets import TrackingTask
from surefoot.restore.tracking.track import adapt_tracking, track, track_once
from surefoot.restore.tracking.tracker import Tracker
from tests.clips import held_pose


def make_counting_budget(checks):
    """Its clock advances by 1 each time that it is read, so a busy machine changes nothing."""
    return TimeBudget(checks, lambda done: None, never_enough, count().__next__)


def track_target(target):
    tracker = Tracker(TrackingTask(target))
    return TrackingResult(tracker, tracker.run(load_policy(), lambda done: None))


@pytest.fixture(scope="module")
def lurching():
    """A standing body whose pelvis sways further than its feet can carry it."""
    sway = 0.05 * np.sin(np.linspace(0, 1.5 * np.pi, 24))
    return track_target(held_pose(frames=24).shifted(np.outer(sway, [0, 1, 0])))


@pytest.mark.parametrize("method", ["fine_tune", "sample"])
def test_fine_tuning_and_sampling_each_lower_the_cost(lurching, method):
    better = adapt(lurching, load_policy(), None, make_counting_budget(1500), [method])
    assert compute_cost(better, lurching.tracker.target) < 0.95 * compute_cost(lurching, lurching.tracker.target)


def test_a_worse_candidate_is_not_kept(lurching):
    def spoil(motion, report):
        return motion.shifted(np.array([0, 0, 0.5]))

    assert adapt(lurching, load_policy(), spoil, make_counting_budget(1e9), ["refine"]).rollout is lurching.rollout


def test_refining_lowers_the_residual_of_an_unbalanced_target(captured):
    trajectory = plan_trajectory(captured[10:70], no_progress)
    first = track_target(trajectory.target.shifted(np.outer(0.016 * np.sin(np.arange(60) / 1.5), [1, 0, 0])))
    better = adapt_tracking(trajectory, first, load_policy(), make_counting_budget(1e9), ["refine"])
    before, after = first.rollout.residual_bw.mean(), better.rollout.residual_bw.mean()
    assert before > 0.02 and after < 0.5 * before


def test_best_quality_walks_with_no_residual(captured):
    physics = surefoot.restore(captured[20:60], quality="best", budget_seconds=600).report.physics
    assert physics.succeeded and physics.quality == "best" and max(physics.residual_force_bw) == 0


def test_finishing_early_returns_the_first_run(captured):
    trajectory = plan_trajectory(captured[90:125], no_progress)
    stopped = track(trajectory, Options(quality="best"), enough=lambda: True)
    assert (stopped.rollout.states == track_once(trajectory, load_policy(), no_progress).rollout.states).all()


@pytest.mark.parametrize("method", ["fine_tune", "sample"])
def test_it_can_be_cancelled_after_every_few_simulated_frames(lurching, method, monkeypatch):
    simulated, reports, advance = [0], [], BatchedSim.advance

    def count_frames(sim, states, *rest):
        simulated[0] += len(states)
        return advance(sim, states, *rest)

    def report(done):
        reports.append(simulated[0])
        if simulated[0] > 1000:
            raise CancelledError

    monkeypatch.setattr(BatchedSim, "advance", count_frames)
    with pytest.raises(CancelledError):
        adapt(lurching, load_policy(), None, TimeBudget(1e9, report, never_enough), [method])
    assert max(later - earlier for earlier, later in pairwise(reports)) <= 100


def test_the_frames_that_lead_to_a_poor_one_are_worked_on():
    rollout = Rollout.blank(np.zeros(100))
    rollout.outcomes["residual_bw"][60] = 0.2
    marked = find_frames_to_improve(rollout, np.zeros(100, bool), RANKING_SETTINGS)
    assert list(np.flatnonzero(marked)) == list(range(61 - RANKING_SETTINGS.lead_frames, 61))
    assert not find_frames_to_improve(rollout, np.arange(100) == 62, RANKING_SETTINGS).any()
