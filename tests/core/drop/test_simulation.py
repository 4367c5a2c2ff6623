from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.drop.character.particles import ANKLES
from surefoot.core.drop.integrator import Integrator
from surefoot.core.drop.prior import PriorSamples
from surefoot.core.drop.settings import BalanceSettings, DropSettings
from surefoot.core.drop.simulation import Simulation, react
from surefoot.core.errors import CancelledError
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.scene.colliders import Collider, make_box_mesh
from surefoot.core.scene.description import Character, Projectile, Push, Scene
from surefoot.restore.canonical import resize_motion
from tests.clips import assert_same_motion
from tests.drop_scenes import PUSHED_AT, centres, fell, pushed, response, simulated, standing, walking


def at_rate(clip, fps):
    return sample_motion(clip, np.arange(0, len(clip) - 1, clip.fps / fps), fps)


@pytest.mark.parametrize("fps", [24, 30])
def test_no_push_no_change(fps):
    clip = at_rate(walking(), fps)
    reaction = react(Scene([Character(clip)], projectiles=[Projectile(5, (3, 0, 1), (4, 0, 0))]), extend=True)
    assert_same_motion(reaction.motions[0], clip, tolerance=0)
    assert reaction.first_touches == (None,)


@pytest.mark.parametrize("fps", [24, 30, 120])
def test_any_rate_staggers_alike_and_ends_on_the_clip(fps):
    clip, frame = at_rate(walking(), fps), fps + 1
    reaction = react(Scene([Character(clip)], [Push(frame, "spine3", (300, 0, 0))]))
    motion = reaction.motions[0]
    assert reaction.first_touches == (frame,)
    assert_same_motion(motion[: frame + 1], clip[: frame + 1], tolerance=0)
    assert 0.15 < (motion.root - clip.root)[:, 0].max() < 1.5
    assert_same_motion(motion[-5:], clip[-5:], tolerance=0)
    assert measure(motion).penetration_mm < 0.5


@pytest.mark.parametrize("size", [0.3, 3])
def test_any_size_staggers_in_proportion(size):
    clip = at_rate(resize_motion(standing(), size), 30)
    push = Push(10, "spine3", (0, -300 * size**3, 0), 0.2 * size**0.5)
    motion = response(Scene([Character(clip, mass=70 * size**3)], [push]), round(80 * size**0.5))
    assert not fell(motion)
    assert 0.2 < -centres(motion)[-1, 1] / size < 1.2


def test_the_seed_decides_the_response():
    first, again, other = (response(pushed(standing(), (400, 0, 0), seed=seed), 70) for seed in (1, 1, 2))
    assert_same_motion(first, again, tolerance=0)
    assert np.abs(first.in_world()[0] - other.in_world()[0]).max() > 0.02


@pytest.mark.parametrize("fps", [25, 30])
def test_frames_are_the_same_however_they_are_asked_for(fps):
    scene = pushed(at_rate(walking(), fps), (300, 100, 0))
    whole, simulation = response(scene, 80), Simulation(scene)
    for frame in range(80):
        simulation.advance(frame)
        assert_same_motion(simulation.build_motion(0, frame, frame + 1), whole[frame : frame + 1], tolerance=1e-12)


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (lambda scene: {"pushes": [*scene.pushes, Push(50, "head", (0, 150, 0))]}, 51),
        (lambda scene: {"pushes": [replace(scene.pushes[0], frame=35)]}, PUSHED_AT + 1),
        (lambda scene: {"pushes": []}, PUSHED_AT + 1),
        (lambda scene: {"seed": 3}, PUSHED_AT + 1),
        (lambda scene: {"characters": [replace(scene.characters[0], mass=50)]}, PUSHED_AT + 1),
        (lambda scene: {"projectiles": [Projectile(40, (0.5, -2, 1.3), (0, 9, 0))]}, 41),
        (lambda scene: {"floor_height": -0.01}, 1),
    ],
)
def test_an_edit_keeps_what_it_cannot_change(change, kept):
    scene = pushed(standing(), (300, 0, 0))
    simulation, edited = simulated(scene, 70), replace(scene, **change(scene))
    simulation.update(edited)
    assert simulation.frames_done == kept
    simulation.advance(69)
    assert_same_motion(simulation.build_motion(0, 0, 70), response(edited, 70), tolerance=0)


@pytest.mark.parametrize("clip", [standing, walking])
def test_a_response_may_outlast_the_clip_and_ends_standing(clip):
    scene = pushed(clip()[:40], (1800, 0, 0))
    assert len(react(scene).motions[0]) == 40
    motion = react(scene, extend=True).motions[0]
    assert 120 < len(motion) < 640
    assert fell(motion) and motion.root[-1, 2] > 0.85
    assert np.abs(np.diff(motion[-3:].in_world()[0], axis=0)).max() < 0.01


def test_progress_can_cancel():
    def cancel(stage, done):
        raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        react(pushed(standing(), (300, 0, 0)), cancel)


class Hovering:
    """Expects to stay where it is."""

    def sample(self, situation, noise):
        return PriorSamples(np.tile(-situation.velocities, (len(noise), 1, 1)), np.zeros((len(noise), 4)))


def test_any_prior_plugs_in_and_only_soft_correction_keeps_it_from_hovering():
    scene = pushed(standing()[:50].shifted(np.array([0, 0, 0.5])), (400, 0, 0))
    corrected, puppet = (
        react(scene, settings=DropSettings(prior=Hovering(), soft_correction=on)) for on in (True, False)
    )
    assert puppet.motions[0].root[-1, 2] > 1.4
    assert corrected.motions[0].root[-1, 2] < 1.1


def test_the_priors_energy_rises_and_falls_back():
    energies = simulated(pushed(standing(), (400, 0, 0), free=True), 150).collect_prior_energies(0)
    assert np.isnan(energies[: PUSHED_AT + 1]).all()
    assert energies[PUSHED_AT + 1 : 55].mean() > 5 * energies[120:].mean()


def test_the_next_take_steps_first_with_the_other_foot():
    takes = [response(pushed(standing(), (0, -350, 0), seed=seed), PUSHED_AT + 14) for seed in (0, 1)]
    right_footed, left_footed = (-take.in_world()[0][-1, ANKLES, 1] for take in takes)
    assert right_footed[1] > right_footed[0] + 0.1 and left_footed[0] > left_footed[1] + 0.1


def test_tuned_numbers_are_taken_from_the_settings():
    scene = pushed(standing()[:45], (300, 0, 0))
    usual, firm = (
        react(scene, settings=DropSettings(balance=tuning)).motions[0].root[-1, 0]
        for tuning in (BalanceSettings(), BalanceSettings(push_share=0.4))
    )
    assert 0 < firm < 0.7 * usual


@pytest.mark.parametrize("fps", [24, 30])
def test_skipping_undisturbed_steps_changes_nothing(fps, monkeypatch):
    """A walker is nudged, and later meets a crate or another character, which was out of its reach at first."""
    clip = at_rate(walking(), fps)
    vertices, triangles = make_box_mesh((0.5, 0.5, 0.5))
    crate = Collider(vertices + clip.root[-fps] * [1, 1, 0], triangles)
    other = Character(at_rate(standing(), fps).shifted(clip.root[-fps] * [1, 1, 0]))
    nudge = [Push(fps // 3, "spine3", (5, 0, 0), 0.05)]
    scene = Scene([Character(clip)], nudge, colliders=[crate]) if fps == 24 else Scene([Character(clip), other], nudge)
    skipped, count = [], Integrator.count_undisturbed_steps
    monkeypatch.setattr(
        Integrator, "count_undisturbed_steps", lambda *args: skipped.append(count(*args)) or skipped[-1]
    )
    quick = react(scene).motions[0]
    monkeypatch.setattr(Integrator, "count_undisturbed_steps", lambda *args: 0)
    assert_same_motion(quick, react(scene).motions[0], tolerance=0)
    assert sum(skipped) > 5
    assert np.abs(quick.root - clip.root).max() > 0.05
