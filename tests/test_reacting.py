"""Everything that DROP can show, from a scene file through the real simulation."""

import json
from dataclasses import replace

import numpy as np
import pytest

import surefoot
from surefoot.core.motion.resampling import sample_motion
from surefoot.core.motion.rotations import matrix_to_rotvec, yaw_matrix
from surefoot.core.motion.skeleton import JOINT, JOINT_NAMES
from surefoot.restore.canonical import resize_motion
from tests.bench.drop.clips import looped
from tests.bench.drop.observing import Observed
from tests.clips import assert_same_motion

SHOVE = {"frame": 15, "joint": "spine3", "force": [300, 0, 0]}
NUDGE = SHOVE | {"force": [40, 0, 0]}
BLOW = SHOVE | {"force": [2000, 0, 0]}
KERB = {"box": [0.2, 3, 0.25], "position": [1.6, 0, 0.125]}
WALL = {"vertices": [[1, -3, 0], [1, 3, 0], [1, 3, 3], [1, -3, 3]], "faces": [[0, 1, 2, 3]]}


@pytest.fixture(scope="module")
def standing(performed):
    """Ten seconds at the origin, facing +X."""
    still = replace(performed, rotations=performed.rotations[[0] * 300], root=performed.root[[0] * 300] * [0, 0, 1])
    return still.turned(yaw_matrix(np.pi / 2))


@pytest.fixture(scope="module")
def walking(performed):
    """Six seconds from the origin along +X."""
    walk = surefoot.restore(looped(performed[22:68], 6)).motion
    x, y, _ = walk.root[-1] - walk.root[0]
    return walk.shifted(-walk.root[0] * [1, 1, 0]).turned(yaw_matrix(-np.arctan2(y, x)))


@pytest.fixture
def play(tmp_path):
    def play(clip, extend=False, **scene):
        (tmp_path / "scene.json").write_text(json.dumps({"version": 1, **scene}))
        return surefoot.react(clip, scene_file=tmp_path / "scene.json", extend=extend)

    return play


def response(reaction, character=0, floor_height=0.0):
    return Observed(reaction.motions[character], floor_height)


def moved(seen, clip):
    """(T, 3) of the centre of mass, from the clip's."""
    return seen.centre - Observed(clip).centre


def depth_in_box(seen, centre, size):
    """The most that any of the body's points is inside it."""
    beyond = np.abs(seen.points - centre) - np.divide(size, 2)
    distances = np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(-1), 0)
    return (seen.body.point_radii - distances).max()


def test_what_touches_nothing_changes_nothing(play, walking):
    ball = {"frame": 0, "position": [0, 5, 1], "velocity": [0, 3, 0]}
    pushes, colliders = [SHOVE | {"force": [0, 0, 0]}], [{"box": [1, 1, 1], "position": [2, 1.5, 0.5]}]
    reaction = play(walking, pushes=pushes, projectiles=[ball], colliders=colliders)
    assert reaction.first_touches[0] is None
    assert_same_motion(reaction.motions[0], walking, 1e-9)


def test_a_shove_makes_it_step_and_then_return_to_its_place(play, standing):
    seen = response(play(standing, pushes=[SHOVE]))
    assert_same_motion(seen.motion[:15], standing[:15], 1e-9)
    assert len(seen.motion) == len(standing) and seen.steps() and not seen.down.any()
    assert moved(seen, standing)[:, 0].max() > 0.15
    assert np.abs(seen.joints[-1] - Observed(standing).joints[-1]).max() < 0.03


def test_a_free_character_stays_where_it_was_pushed(play, standing):
    seen = response(play(standing[:180], pushes=[SHOVE], characters=[{"free": True}]))
    assert moved(seen, standing[:180])[-1, 0] > 0.15 and seen.upright[-1]


def test_the_seed_decides_the_response(play, walking):
    first, again, other = (play(walking[:60], pushes=[SHOVE], seed=seed).motions[0] for seed in (1, 1, 2))
    assert_same_motion(first, again, 0)
    assert np.abs(first.root - other.root).max() > 1e-3


@pytest.mark.parametrize("joint", JOINT_NAMES)
def test_any_joint_gives_way_to_a_push(play, standing, joint):
    force = [0, 0, 600] if joint.endswith(("ankle", "foot")) else [250, 0, 0]
    seen = response(play(standing[:24], pushes=[{"frame": 15, "joint": joint, "force": force}]))
    given = (seen.joints[-1] - seen.joints[0])[JOINT[joint]] @ force / np.linalg.norm(force)
    assert given > 0.02 and not seen.explodes()


def test_a_heavier_body_is_moved_less(play, standing):
    light, heavy = (response(play(standing[:45], pushes=[SHOVE], characters=[{"mass": kg}])) for kg in (50, 150))
    assert moved(light, standing[:45])[:, 0].max() > 2 * moved(heavy, standing[:45])[:, 0].max() > 0


def test_a_longer_recovery_keeps_it_from_the_clip_for_longer(play, standing):
    quick, slow = (
        response(play(standing[:180], pushes=[SHOVE], characters=[{"recovery_seconds": seconds}]))
        for seconds in (0.5, 5)
    )
    assert np.abs(moved(slow, standing[:180])).sum() > 1.2 * np.abs(moved(quick, standing[:180])).sum()


@pytest.mark.parametrize(("push", "settings"), [(SHOVE, {"strength": 0, "gets_up": False}), (BLOW, {"gets_up": False})])
def test_a_rag_doll_and_a_felled_body_lie_still(play, standing, push, settings):
    seen = response(play(standing, pushes=[push], characters=[settings]))  # long enough to stop writhing
    assert seen.down[-1] and seen.speeds[-20:].mean() < 0.03
    assert seen.body.heights(seen.points).min() > -0.02


def test_a_fall_outlasts_a_short_clip_only_when_asked(play, standing):
    assert len(play(standing[:40], pushes=[BLOW]).motions[0]) == 40
    seen = response(play(standing[:40], extend=True, pushes=[BLOW]))
    assert seen.down.any() and seen.upright[-1] and not seen.explodes()


@pytest.mark.parametrize(("fps", "size"), [(24, 1), (120, 1), (30, 0.4), (30, 3)])
def test_any_rate_and_size_responds_alike(play, standing, fps, size):
    seconds, scaled = 3 * size**0.5, resize_motion(standing, size)
    clip = sample_motion(scaled, np.arange(round(seconds * fps)) * scaled.fps / fps, fps)
    push = SHOVE | {"frame": 10, "force": [300 * size**3, 0, 0], "seconds": 0.2 * size**0.5}
    seen = response(play(clip, pushes=[push], characters=[{"mass": 70 * size**3}]))
    assert (len(seen.motion), seen.motion.fps) == (len(clip), fps)
    assert 0.15 < moved(seen, clip)[:, 0].max() / size < 1.2 and not seen.down.any()


@pytest.mark.parametrize("flight_seconds", [0.3, 0.04])
def test_a_projectile_bounces_off_and_hands_over_momentum(play, standing, flight_seconds):
    ball = {"frame": 5, "position": [2, 0, 1.2], "aim": "spine2", "flight_seconds": flight_seconds}
    reaction = play(standing[:60], projectiles=[ball | {"mass": 20 * flight_seconds}])
    path = reaction.projectile_paths[0]
    assert np.allclose(path[:6], [2, 0, 1.2]) and 5 <= reaction.first_touches[0] <= 15
    assert path[:20, 0].min() > -0.1 and path[25, 0] > path[:20, 0].min() + 0.1
    assert path[:, 2].min() > 0.1
    assert moved(response(reaction), standing[:60])[:, 0].min() < -0.08


def test_a_sheet_shields_it_from_a_fast_projectile(play, standing):
    sheet = {"vertices": [[1, -1, 0], [1, 1, 0], [1, 1, 2], [1, -1, 2]], "faces": [[0, 1, 2, 3]]}
    ball = {"frame": 5, "position": [4, 0, 1.2], "velocity": [-90, 0, 0], "radius": 0.02}
    reaction = play(standing[:30], projectiles=[ball], colliders=[sheet])
    assert reaction.first_touches[0] is None and reaction.projectile_paths[0][:, 0].min() > 1


def test_two_characters_collide(play, walking):
    reaction = play(walking[:120], characters=[{}, {"position": [3, 0.1], "heading_degrees": 180}])
    first, second = response(reaction, 0), response(reaction, 1)
    assert None not in reaction.first_touches and min(reaction.first_touches) > 20
    assert np.linalg.norm(first.joints[:, JOINT["spine2"]] - second.joints[:, JOINT["spine2"]], axis=1).min() > 0.15
    assert not first.explodes() and not second.explodes()


def test_a_pushed_character_knocks_into_another(play, standing):
    cast = [{}, {"position": [0.7, 0]}]
    reaction = play(standing[:75], characters=cast, pushes=[SHOVE | {"force": [700, 0, 0]}])
    assert reaction.first_touches[1] > reaction.first_touches[0]
    assert np.ptp(response(reaction, 1).centre[:, 0]) > 0.1


@pytest.mark.parametrize("gait", ["standing", "walking"])
def test_it_steers_to_a_target(play, request, gait):
    seen = response(play(request.getfixturevalue(gait)[:180], characters=[{"target": [1.5, 2]}]))
    assert np.linalg.norm(seen.centre[:, :2] - [1.5, 2], axis=1).min() < 0.5
    assert seen.steps() > 3 and not seen.down.any()


def test_it_trips_on_an_obstacle(play, walking):
    reaction = play(walking[:120], colliders=[KERB])
    seen, touch = response(reaction), reaction.first_touches[0]
    assert 20 < touch < 60
    assert_same_motion(seen.motion[:touch], walking[:touch], 1e-9)
    assert seen.pose_errors(Observed(walking[:120])).max() > 0.05
    assert not seen.explodes()


def test_a_trip_ends_in_a_fall_or_a_step_over(play, walking):
    reaction = play(walking[:120], colliders=[KERB])
    seen, soon = response(reaction), reaction.first_touches[0] + 45
    assert seen.down[:soon].any() or seen.joints[soon, [JOINT["left_ankle"], JOINT["right_ankle"]], 0].max() > 1.5


def test_the_feet_stay_out_of_an_obstacle(play, walking):
    assert depth_in_box(response(play(walking[:120], colliders=[KERB])), KERB["position"], KERB["box"]) < 0.04


def test_a_thin_wall_stops_a_felled_body(play, standing):
    seen = response(play(standing[:90], pushes=[BLOW], colliders=[WALL], characters=[{"gets_up": False}]))
    assert seen.joints[..., 0].max() > 0.8 and seen.joints[30:, :, 0].max() < 1.0


def test_no_joint_shows_through_a_wall_as_it_strikes(play, standing):
    assert response(play(standing[:30], pushes=[BLOW], colliders=[WALL])).joints[..., 0].max() < 1.0


@pytest.mark.parametrize(
    ("key", "end"),
    [
        ({"rotation_degrees": [0, -10, 0]}, [1, 0, np.tan(np.radians(10))]),
        ({"position": [0, 1, -0.1]}, [1, 1, 0]),
        ({"position": [0, 0, 0.5]}, [1, 0, 0.6]),
        ({"position": [0, 0, -0.6]}, [1, 0, -0.5]),
    ],
    ids=["tilts", "slides", "rises", "sinks"],
)
def test_it_rides_a_platform(play, standing, key, end):
    keys = [{"frame": 10}, {"frame": 80, **key}]
    platform = {"box": [6, 6, 0.2], "position": [0, 0, -0.1], "keys": keys, "ease": True}
    reaction = play(standing[:100], characters=[{"position": [1, 0]}], colliders=[platform], floor_height=-2)
    seen = response(reaction, floor_height=end[2])
    assert reaction.first_touches[0] >= 10 and seen.upright[-1]
    assert np.linalg.norm(seen.centre[-1, :2] - end[:2]) < 0.4 and np.abs(seen.foot_heights[-1]).min() < 0.08


def test_a_stiff_knee_bends_less(play, walking):
    def bend(motion):
        return np.ptp(matrix_to_rotvec(motion.rotations[30:, JOINT["left_knee"]])[:, 0])

    seen = response(
        play(walking[:120], pushes=[NUDGE], characters=[{"joint_stiffness": {"left_knee": 1}, "free": True}])
    )
    assert bend(seen.motion) < 0.6 * bend(walking[:120])
    assert seen.centre[-1, 0] > 1.5 and not seen.down.any()


def test_a_limp_arm_hangs(play, standing):
    rotations = standing.rotations[:90].copy()
    rotations[:, JOINT["left_shoulder"]] = np.eye(3)
    limp = {"left_shoulder": -1, "left_elbow": -1}
    seen = response(
        play(
            replace(standing[:90], rotations=rotations),
            pushes=[NUDGE],
            characters=[{"joint_stiffness": limp, "free": True}],
        )
    )
    wrist = seen.joints[:, JOINT["left_wrist"], 2]
    assert wrist[-1] < wrist[0] - 0.2 and not seen.down.any()


@pytest.mark.parametrize(
    "scene",
    [
        {"pushes": [{"frame": 0, "joint": "left_wrist", "force": [0, 20_000, 0], "seconds": 1}]},
        {"pushes": [{"frame": 0, "joint": "head", "force": [0, 0, -20_000], "seconds": 60}]},
        {"pushes": [SHOVE | {"frame": 59}]},
        {"pushes": [SHOVE | {"force": [1e-300, 0, 0], "seconds": 0.001}]},
        {"pushes": [BLOW], "characters": [{"mass": 0.1}]},
        {"pushes": [SHOVE], "floor_height": 0.5},
        {"characters": [{}, {}]},
        {"characters": [{"target": [0, 0]}]},
        {"colliders": [{"box": [1, 1, 1], "position": [0, 0, 0.5]}]},
        {"projectiles": [{"frame": 0, "position": [0, 0, 1], "velocity": [0, 0, 0]}]},
        {"projectiles": [{"frame": 0, "position": [5, 0, 1], "velocity": [-100, 0, 0], "mass": 1000, "radius": 2}]},
    ],
    ids=str,
)
def test_an_extreme_scene_still_gives_a_sound_motion(play, standing, scene):
    reaction = play(standing[:60], **scene)
    for motion in reaction.motions:
        assert len(motion) == 60 and np.abs(motion.root).max() < 1000
        assert np.allclose(np.linalg.det(motion.rotations), 1, atol=1e-4)
    assert np.isfinite(reaction.projectile_paths).all()
