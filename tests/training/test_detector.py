from surefoot.restore.repair.flaw_scores import score_motion
from surefoot.restore.repair.settings import ScoreSettings


def test_the_recipe_learns_that_a_sound_clip_has_no_flaw(run_recipe, corpus, use_model, performed, tmp_path):
    out, shipped = tmp_path / "flaws.npz", score_motion(performed, ScoreSettings())
    run_recipe("detector", corpus, out, steps=8, batch_size=8, held_out_windows=8)
    assert use_model(out)["leave.matrix"].any()
    log_odds = score_motion(performed, ScoreSettings())
    assert log_odds.shape == shipped.shape and (log_odds != shipped).any()
    assert (log_odds < 0).mean() > 0.9, "an untrained network gives 0"
