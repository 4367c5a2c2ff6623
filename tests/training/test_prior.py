import numpy as np

from surefoot.core.motion.metrics import measure
from surefoot.training.prior.dataset import build_dataset
from surefoot.training.prior.scheduled_sampling import ScheduledSampler
from surefoot.training.prior.stumbles import EPISODE_FRAMES, simulate_stumbles
from tests.drop_scenes import pose_errors, standing, walking


def test_stumbles_are_sound_and_find_their_way_back():
    clips = [standing(), walking()]
    episodes = [
        each
        for each in simulate_stumbles(clips, [12, 12], np.random.default_rng(0))
        if len(each.motion) == EPISODE_FRAMES
    ]
    errors = np.array([pose_errors(each.motion, clips[each.clip][each.start :]) for each in episodes])
    assert len(episodes) > 16
    assert np.median(errors.max(1)) > 0.08 and np.median(errors[:, -1]) < 0.04
    figures = [measure(each.motion[10:]) for each in episodes]
    assert np.mean([each.skate_mm for each in figures]) < 2
    assert np.mean([each.unexplained_bw for each in figures]) < 0.1


def test_a_prior_that_does_as_it_is_taught_stays_on_the_truth():
    random = np.random.default_rng(0)
    rollouts = ScheduledSampler(build_dataset([walking()], random), 64, random, noise=0)
    asked = []
    for _ in range(12):
        lesson = rollouts.lesson()
        rollouts.advance(lesson.wanted, lesson.contacts - 0.5)
        asked.append(np.median(np.linalg.norm(lesson.wanted, axis=2)))
    assert 0 < asked[-1] < 2 * asked[0]
