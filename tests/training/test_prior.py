import numpy as np

from surefoot.core.drop.walk import generate_walk
from surefoot.core.motion.metrics import measure
from surefoot.training.prior.config import PriorTrainingConfig
from surefoot.training.prior.dataset import build_dataset
from surefoot.training.prior.episodes import EPISODE_FRAMES, draw_episodes
from surefoot.training.prior.fitting import ReflexFitConfig, fit_reflexes, shove_stepper
from surefoot.training.prior.reflexes import Reflexes
from surefoot.training.prior.scheduled_sampling import ScheduledSampler
from surefoot.training.prior.staggers import compare_with_people, shove_in_drop
from surefoot.training.prior.stumbles import simulate_stumbles
from tests.drop_scenes import pose_errors, standing, walking


def test_stumbles_are_physical_and_return_to_the_clip():
    clips = [standing(), walking()]
    drawn = draw_episodes(np.array([len(clip) for clip in clips]), [12, 12], 2, np.random.default_rng(0))
    stumbles = simulate_stumbles(clips, drawn, PriorTrainingConfig(), Reflexes())
    episodes = [each for each in stumbles if len(each.motion) == EPISODE_FRAMES]
    errors = np.array([pose_errors(each.motion, clips[each.clip][each.start :]) for each in episodes])
    assert len(episodes) > 16
    assert np.median(errors.max(1)) > 0.08 and np.median(errors[:, -1]) < 0.04
    metrics = [measure(each.motion[10:]) for each in episodes]
    assert np.mean([each.skate_mm for each in metrics]) < 2
    assert np.mean([each.unexplained_bw for each in metrics]) < 0.1


def test_the_shipped_prior_staggers_much_as_recorded_people_do():
    assert abs(np.log(compare_with_people(shove_in_drop(standing(3), 2)))).max() < np.log(1.5)


def test_the_fit_makes_up_for_a_prior_that_leans_too_far():
    stances, random = [standing(3)] * 2, np.random.default_rng(0)
    before = compare_with_people(shove_stepper(stances, Reflexes()))
    config = ReflexFitConfig(rounds=3, candidates=5, spread=0.3)
    fitted = fit_reflexes(stances, [1, 1, 2, 1] / before, config, random)
    assert (compare_with_people(shove_stepper(stances, fitted)) / before)[:, 2].mean() < 0.85


def test_a_prior_that_outputs_its_targets_stays_on_the_truth():
    config, random = PriorTrainingConfig(position_noise=0, velocity_noise=0), np.random.default_rng(0)
    sampler = ScheduledSampler(build_dataset([walking()], config, random), 64, config, random)
    sizes = []
    for _ in range(12):
        batch = sampler.batch
        sampler.advance(batch.accelerations, batch.contacts - 0.5)
        sizes.append(np.median(np.linalg.norm(batch.accelerations, axis=2)))
    assert 0 < sizes[-1] < 2 * sizes[0]


def test_the_recipe_trains_a_prior_that_drop_simulates_with(run_recipe, corpus, cache, use_model, tmp_path):
    out, shipped = tmp_path / "prior.npz", generate_walk(0.4, stands_for=0)
    small = {"batch_size": 32, "rollout_groups": 2, "held_out_rounds": 1, "held_out_frames": 50}
    run_recipe("prior", corpus, cache, out, steps=10, rounds=1, **small)
    assert use_model(out)["output.bias"].any()
    assert 0 < abs(generate_walk(0.4, stands_for=0).root - shipped.root).max() < 0.5
