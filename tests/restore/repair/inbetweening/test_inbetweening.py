from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.motion.motion import Motion
from surefoot.core.motion.rotations import rotvec_to_matrix
from surefoot.core.nn import load_weights
from surefoot.restore.repair.inbetweening.interpolation import interpolate_hidden
from surefoot.restore.repair.inbetweening.silhouette_fit import fit_silhouettes
from surefoot.restore.repair.inbetweening.uncertainty import estimate_uncertainty
from surefoot.restore.repair.parts import PART_NAMES, PATH
from surefoot.restore.repair.settings import SilhouetteFitSettings
from surefoot.restore.repair.silhouettes import Silhouette
from surefoot.training.inbetweener.config import InbetweenerConfig
from surefoot.training.inbetweener.dataset import draw_hidden_parts
from surefoot.training.inbetweener.evaluation import WITHOUT_REPEATS, measure_errors, regenerate
from surefoot.training.inbetweener.filming import film_motion, render_masks
from tests.flaws import lost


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


def hide(motion, span):
    hidden = np.zeros((len(motion), len(PART_NAMES)), bool)
    hidden[span, :PATH] = True
    return hidden


def test_a_move_that_is_repeated_guides_a_span_unless_the_repeat_is_flawed(performed):
    twice, span, repeat = np.r_[:150, :150], slice(88, 115), slice(238, 265)  # a jump
    clip = Motion(performed.rotations[twice], performed.root[twice], performed.fps, performed.skeleton)
    weights, hidden = load_weights("inbetweener"), hide(clip, span)
    alone, guided, misguided = (
        measure_errors(result.rotations, clip)[span].mean()
        for result in (
            regenerate(weights, clip, hidden, WITHOUT_REPEATS),
            regenerate(weights, clip, hidden),
            regenerate(weights, lost(clip, repeat), hidden),
        )
    )
    assert guided < alone / 2 and misguided < 1.2 * alone


@pytest.fixture(scope="module")
def misplaced(performed):
    """A filmed jump, the same as the in-betweener guesses it, and its uncertainty."""
    truth, hidden = (
        replace(performed, footage=film_motion(performed, np.random.default_rng(3))),
        hide(performed, slice(88, 115)),
    )
    wrong = replace(truth, rotations=regenerate(load_weights("inbetweener"), performed, hidden).rotations)
    return truth[87:116], wrong[87:116], estimate_uncertainty(wrong, hidden)[87:116]


def fit_error_ratio(misplaced, masks):
    truth, wrong, uncertainty = misplaced
    factor, by_frame = load_weights("inbetweener")["error_factor"], {2 * i: mask for i, mask in enumerate(masks)}
    fitted = fit_silhouettes(wrong, by_frame, uncertainty, factor, SilhouetteFitSettings())
    np.testing.assert_allclose(fitted[[0, -1]], wrong.rotations[[0, -1]], atol=1e-9)
    return measure_errors(fitted, truth).mean() / measure_errors(wrong.rotations, truth).mean()


@pytest.mark.parametrize("faults", [(), ("dilated", "ragged"), ("no forearms",), ("occluded",)])
def test_imperfect_masks_draw_a_span_toward_the_truth(misplaced, faults):
    assert fit_error_ratio(misplaced, render_masks(misplaced[0][::2], set(faults), np.random.default_rng(0))) < 0.9


@pytest.mark.parametrize("covered", [False, True])
def test_a_mask_with_no_outline_changes_nothing(misplaced, covered):
    assert fit_error_ratio(misplaced, [Silhouette(np.full((160, 160), covered))] * 3) == pytest.approx(1)
