"""With the real SAM, which the first run downloads."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from surefoot.core.errors import SurefootError
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.options import Options
from surefoot.restore.repair.video import cache, segmenter
from surefoot.restore.repair.video.checkpoints import load_sam
from surefoot.restore.repair.video.crops import SamCrop
from surefoot.restore.repair.video.masks import fetch_sam_weights, segment_frames
from surefoot.restore.repair.video.prompts import SamPrompt
from tests.videos import figure, with_camera, write_video

SIZE = 360, 320


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache" / "masks"


def ignore(done):
    pass


def test_a_flawed_frame_gets_the_true_silhouette_and_then_finds_it_in_the_cache(performed, tmp_path, monkeypatch):
    sound = with_camera(performed[30:50], size=SIZE)
    twice = replace(sound, footage=replace(sound.footage, intrinsics=sound.footage.intrinsics * [[2], [2], [1]]))
    pictures, truth = figure(twice, (2 * SIZE[0], 2 * SIZE[1]))
    video = write_video(tmp_path / "v.mp4", pictures)
    rotations = sound.rotations.copy()
    rotations[10, JOINT["left_hip"] :] = np.eye(3)
    flawed = replace(sound, rotations=rotations, footage=replace(sound.footage, video=video))

    reported = []
    (silhouette,) = segment_frames(flawed, np.array([10]), Options(), reported.append)
    found = silhouette.covers(np.moveaxis(np.indices(truth[10].shape)[::-1], 0, -1) / 2 + 0.25)
    assert (found & truth[10]).sum() / (found | truth[10]).sum() > 0.8
    assert len(reported) > 12 and reported == sorted(reported) and reported[-1] == 1

    monkeypatch.setattr(segmenter, "Segmenter", None)
    moved = replace(flawed, footage=replace(flawed.footage, video=video.rename(tmp_path / "other.mp4")))
    again = segment_frames(moved, np.array([10, 10]), Options(download=False), ignore)
    assert [(each.mask == silhouette.mask).all() for each in again] == [True, True]


@pytest.mark.parametrize("offset", [(30, 0, 0), (0, -30, 0)], ids=["beside", "behind"])
def test_a_body_out_of_the_picture_has_an_empty_mask(performed, tmp_path, offset):
    motion = with_camera(performed[:12], write_video(tmp_path / "v.mp4", np.zeros((12, 48, 64, 3), np.uint8)))
    (silhouette,) = segment_frames(replace(motion, root=motion.root + offset), np.array([3]), Options(), ignore)
    assert not silhouette.mask.any()


def test_an_original_checkpoint_gives_the_hubs_model(tmp_path):
    weights = load_sam(fetch_sam_weights(Options(), ignore)).state_dict()
    torch.save(weights, tmp_path / "sam_vit_b.pth")
    loaded = load_sam(fetch_sam_weights(Options(sam_checkpoint=tmp_path / "sam_vit_b.pth"), ignore)).state_dict()
    (tmp_path / "sam_vit_b.pth").unlink()
    assert all(torch.equal(loaded[name], values) for name, values in weights.items())


def test_a_wrong_checkpoint_is_refused_and_runs_no_code(tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    torch.save({"image_encoder.pos_embed": Touch()}, tmp_path / "code.pth")
    torch.save({"weight": torch.zeros(3)}, tmp_path / "other.pth")
    (tmp_path / "text.safetensors").write_text("no weights")
    for name in ("code.pth", "other.pth", "text.safetensors", "gone.pth"):
        with pytest.raises(SurefootError, match=name):
            load_sam(fetch_sam_weights(Options(sam_checkpoint=tmp_path / name), ignore))
    assert not (tmp_path / "touched").exists()


def test_the_cache_is_bounded_and_survives_damage(cache_folder):
    prompt, masks = SamPrompt(np.zeros((2, 2)), np.zeros((1, 2))), cache.MaskCache("sam")
    crops = [SamCrop(np.full((4, 4, 3), shade, np.uint8), np.zeros(2), 1.0, prompt) for shade in range(5)]
    for crop in crops:
        masks.put(crop, np.eye(4, dtype=bool))
    assert cache.MaskCache("another model").get(crops[0]) is None
    masks.trim(3)
    assert sum(masks.get(crop) is not None for crop in crops) == 3
    for path in cache_folder.iterdir():
        path.write_bytes(b"cut")
    assert all(masks.get(crop) is None for crop in crops)
