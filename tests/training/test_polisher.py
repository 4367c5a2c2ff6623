from surefoot.restore.repair.denoiser import denoise_pose
from surefoot.restore.repair.settings import DenoiserSettings


def test_the_recipe_trains_a_denoiser_that_repair_applies(run_recipe, corpus, use_model, captured, tmp_path):
    out, shipped = tmp_path / "polish.npz", denoise_pose(captured, DenoiserSettings())
    run_recipe("polisher", corpus, out, steps=2, batch_frames=96, held_out_windows=2)
    assert use_model(out)["leave.matrix"].any()
    denoised = denoise_pose(captured, DenoiserSettings())
    assert 1e-4 < abs(denoised.rotations - captured.rotations).max() < 0.2
    assert (denoised.rotations != shipped.rotations).any()
