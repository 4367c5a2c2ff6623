import numpy as np
import pytest
import torch

import surefoot
from surefoot.restore.tracking.policy.network import load_policy
from surefoot.restore.tracking.policy.observations import Observer
from surefoot.restore.tracking.simulation.rollout import FIRM_RESIDUAL
from surefoot.restore.tracking.simulation.targets import TargetTable, TrackingTask
from surefoot.training.policy.config import PolicyConfig
from surefoot.training.policy.curriculum import Curriculum
from tests.clips import held_pose


def test_a_folder_of_clips_trains_resumes_and_restores(run_recipe, tmp_path, performed, captured):
    surefoot.save(performed[:50], tmp_path / "clips" / "walk.npz")
    out, logs = tmp_path / "mine.npz", []
    for frames in (1000, 4700):
        run_recipe(
            "policy",
            tmp_path / "clips",
            out,
            million_frames=frames / 1e6,
            windows=1,
            workers=2,
            groups=2,
            decisions=21,
            style_start=0.8,
        )
        logs.append(torch.load(out.with_suffix(".checkpoint"), weights_only=True)["log"])
    assert len(logs[1]) == 5 and logs[1][:1] == logs[0]
    assert logs[1][-1][3] < 0, "the style reward has started"
    assert out.with_suffix(".png").is_file()
    assert (load_policy(out)["actor0.matrix"] != load_policy()["actor0.matrix"]).any()
    ours, shipped = (surefoot.restore(captured[:30], policy=policy, repair=False) for policy in (out, None))
    assert ours.report.physics.succeeded and (ours.motion.root != shipped.motion.root).any()


def test_an_empty_folder_and_another_file_as_the_output_are_refused(run_recipe, tmp_path):
    with pytest.raises(SystemExit, match="holds no clips"):
        run_recipe("policy", tmp_path, tmp_path / "mine.npz")
    (clip := tmp_path / "clip.npz").write_bytes(b"a capture")
    with pytest.raises(SystemExit, match="new name"):
        run_recipe("policy", tmp_path, clip)
    assert clip.read_bytes() == b"a capture"


def test_the_hard_part_of_a_clip_comes_up_most_and_the_easy_part_gets_less_help():
    sway = np.pad(0.06 * np.sin(np.linspace(0, 3 * np.pi, 40)), (110, 0))
    targets = TargetTable([TrackingTask(held_pose(frames=150).shifted(np.outer(sway, [0, 1, 0])))])
    curriculum, random = Curriculum(targets, PolicyConfig()), np.random.default_rng(0)
    curriculum.survey(load_policy(), Observer(targets))
    episodes = [curriculum.draw(random) for _ in range(500)]
    easy = [each.residual_limit for each in episodes if each.last < 100]
    hard = [each.residual_limit for each in episodes if each.last > 125]
    assert len(hard) > 4 * len(easy) and FIRM_RESIDUAL in hard and set(easy) == {0}

    episode = next(each for each in episodes if each.last > 125)
    before = curriculum.difficulties.copy()
    curriculum.record_outcome(episode, mean_residual=0, falls=0)
    assert list(curriculum.firsts[curriculum.difficulties < before]) == [episode.first]
