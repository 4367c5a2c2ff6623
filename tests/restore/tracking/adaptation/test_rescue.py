from dataclasses import replace

import numpy as np
import pytest

from surefoot.restore.tracking.adaptation.rescue import RESCUE_SETTINGS, run_with_rescue
from surefoot.restore.tracking.policy.network import load_policy
from surefoot.restore.tracking.simulation.batched_sim import BatchedSim
from surefoot.restore.tracking.simulation.targets import TrackingTask
from surefoot.restore.tracking.tracker import Tracker
from tests.clips import held_pose


def ignore_progress(done):
    pass


def test_a_clip_that_succeeds_is_run_once(performed):
    tracker = Tracker(TrackingTask(performed[:40]))
    plain, rescued = (
        tracker.run(load_policy(), ignore_progress),
        run_with_rescue(tracker, load_policy(), ignore_progress),
    )
    assert plain.succeeded and (plain.states == rescued.states).all()


def test_a_fall_is_searched_a_way_round_and_the_same_way_each_time():
    lunge = 0.36 * np.sin(np.linspace(0, np.pi, 36)) ** 2
    tracker = Tracker(TrackingTask(held_pose(frames=36).shifted(np.outer(lunge, [0, 1, 0]))))
    idle = {name: 0 * each for name, each in load_policy().items()}
    assert not tracker.run(idle, ignore_progress).simulated.all()
    first, again = (run_with_rescue(tracker, idle, ignore_progress) for _ in range(2))
    assert first.simulated.all() and (first.states == again.states).all()


@pytest.mark.parametrize("budget", [0, 300])
def test_a_hopeless_clip_costs_no_more_than_the_budget(monkeypatch, budget):
    searched, reports, advance = [], [], BatchedSim.advance

    def count_frames(sim, states, *rest):
        searched.append(len(states) * (sim is not tracker._sim))
        return advance(sim, states, *rest)

    rise = np.interp(np.arange(60), [15, 30], [0, 0.5])
    tracker = Tracker(TrackingTask(held_pose(frames=60).shifted(np.outer(rise, [0, 0, 1]))))
    monkeypatch.setattr(BatchedSim, "advance", count_frames)
    settings = replace(RESCUE_SETTINGS, budget_frames=budget, budget_lengths=0)
    assert not run_with_rescue(tracker, load_policy(), reports.append, settings).succeeded
    one_iteration = 2 * settings.sampling.sample_pairs * settings.horizon_frames
    assert budget <= sum(searched) <= budget + one_iteration * bool(budget) and reports == sorted(reports)
