import numpy as np
import pytest

from surefoot.core.drop.character.particles import ANKLES, UP
from surefoot.core.drop.planning.gait import PLAIN
from surefoot.core.drop.planning.gait_style import measure_gait_style
from surefoot.core.drop.simulation import Simulation
from surefoot.core.motion.leg_ik import solve_leg_ik
from surefoot.core.scene.description import Character, Scene
from tests.drop_scenes import fell, response, standing, walking


def in_stance(lead):
    """Crouched and bouncing, with the feet apart and the left one `lead` metres ahead."""
    clip = standing(10)
    positions, world = clip.in_world()
    sinking = 0.09 + 0.02 * np.sin(np.arange(len(clip)) / 2)
    ankles = positions[:, ANKLES] + np.outer([0.5, -0.5], [0.14, -lead, 0])
    return solve_leg_ik(clip.shifted(-sinking[:, None] * UP), ankles, world[:, ANKLES])


def style_of(clip, speed):
    return measure_gait_style(Simulation(Scene([Character(clip)]))._integrator.bodies[0], 60, speed)


def test_a_stance_is_measured_and_an_ordinary_clip_has_no_style():
    np.testing.assert_allclose(style_of(in_stance(0.25), 0), (0.14, 0.25, 0, 0.09, 0.04), atol=0.025)
    assert style_of(standing(), 0) == style_of(walking(), 1.2) == PLAIN


@pytest.mark.parametrize("lead", [0.25, -0.25])
def test_a_walk_keeps_the_clips_stance(lead):
    take = response(Scene([Character(in_stance(lead), target=(0, -5))]), 120)
    joints = take.in_world()[0][50:]
    width, behind, _ = (joints[:, ANKLES[0]] - joints[:, ANKLES[1]]).mean(0)
    assert not fell(take) and take.root[-1, 1] < -1.8
    assert width > 0.22 and -behind / lead > 0.5
    assert joints[:, 0, 2].mean() < walking().root[:, 2].mean() - 0.06
