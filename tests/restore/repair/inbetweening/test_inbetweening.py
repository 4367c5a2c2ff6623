import numpy as np
import pytest

from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.restore.repair.inbetweening.interpolation import interpolate_hidden
from surefoot.restore.repair.inbetweening.mask_features import crop_silhouette
from surefoot.restore.repair.silhouettes import Silhouette, project_pelvis
from surefoot.training.inbetweener.config import InbetweenerConfig
from surefoot.training.inbetweener.dataset import draw_hidden_parts
from surefoot.training.inbetweener.rendering import render_silhouettes
from tests.flaws import seen


def test_the_guess_does_not_depend_on_hidden_values(performed):
    random = np.random.default_rng(0)
    hidden = draw_hidden_parts(40, InbetweenerConfig(), random)
    rotations, root = (np.stack([values[30:86]] * 40) for values in (performed.rotations, performed.root))
    first = interpolate_hidden(rotations, root, hidden)
    second = interpolate_hidden(*first, hidden)
    assert np.abs(first[0] - rotations).max() > 0.1
    for once, twice in zip(first, second, strict=True):
        np.testing.assert_allclose(once, twice, atol=1e-9)


@pytest.mark.parametrize("frames", [8, 20, 26])
def test_the_guess_carries_a_somersault_the_long_way_round(frames):
    rotations = np.tile(np.eye(3), (1, 40, 22, 1, 1))
    rotations[0, :, 0] = rotvec_to_matrix(np.outer(0.25 * np.arange(40), [1, 0, 0]))
    hidden = np.zeros((1, 40, 7), bool)
    hidden[:, 5 : 5 + frames] = True
    np.testing.assert_allclose(interpolate_hidden(rotations, np.zeros((1, 40, 3)), hidden)[0], rotations, atol=1e-4)


def test_a_cropped_mask_looks_like_the_silhouettes_of_training(performed):
    clip = seen(performed[45:46], performed[45:46])
    crop = crop_silhouette(Silhouette(clip.footage.masks[0]), *project_pelvis(clip, 0))
    (training,) = render_silhouettes(clip, clip.footage.world_to_camera[:, :3, :3], np.random.default_rng(0))
    assert np.minimum(crop, training).sum() / np.maximum(crop, training).sum() > 0.7
