import json
import re

import numpy as np
import pytest

import surefoot
from surefoot.core.errors import SurefootError
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.scene.description import Character, Push
from surefoot.core.scene.scene_file import read_scene
from surefoot.core.scene.terrain import Terrain
from tests.clips import held_pose
from tools.environment import ROOT

CLIP = held_pose(90)
PUSH = {"frame": 10, "joint": "spine3", "force": [300, 0, 0]}
BALL = {"frame": 5, "position": [2, 0, 1]}
MANUAL = re.search(r"```json\n(.*?)```", (ROOT / "docs" / "scene-files.md").read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.fixture
def read(tmp_path):
    def read(content=None, **fields):
        (tmp_path / "scene.json").write_bytes(content or json.dumps({"version": 1, **fields}).encode())
        return read_scene(tmp_path / "scene.json", CLIP).scene

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_manuals_example_is_read(read, encoding):
    scene = read(MANUAL.replace("\n", "\r\n").encode(encoding))
    assert [character.name for character in scene.characters] == ["Ada", "Ben"]
    assert scene.pushes == (Push(30, "spine3", (300, 0, 0), 0.2, character=1),)
    assert scene.characters[1].joint_stiffness == {"left_knee": 1}
    assert (len(scene.projectiles), len(scene.colliders), scene.seed) == (1, 2, 7)


def test_the_scene_file_of_release_0_1_0_opens_whole(shared):
    scene, _, notes = read_scene(shared / "released" / "0.1.0" / "scene.json", CLIP)
    first, second = scene.characters
    assert (scene.seed, scene.floor_height, notes) == (7, 0, [])
    assert first == Character(CLIP, name="A")
    assert second == Character(second.motion, mass=90, joint_stiffness={"left_knee": 1}, name="B")
    assert np.allclose(second.motion.root[0, :2], [4, 0.2])
    assert np.allclose(second.motion.rotations[0, 0, :, 2], [-1, 0, 0])
    assert scene.pushes == (Push(30, "spine3", (300, 0, 0), 0.2, character=1),)

    (ball,), (kerb,) = scene.projectiles, scene.colliders
    assert (ball.frame, ball.position, ball.mass, ball.radius, ball.bounce) == (10, (0, 3, 1.5), 3, 0.11, 0.5)
    arrival = ball.position + np.multiply(ball.velocity, 0.4) - [0, 0, 9.81 * 0.4**2 / 2]
    assert np.allclose(arrival, CLIP.in_world()[0][0, JOINT["head"]])
    assert (kerb.name, kerb.friction) == ("Kerb", 1) and np.allclose(np.ptp(kerb.vertices, axis=0), [0.2, 2, 0.15])
    assert np.allclose(kerb.transforms[:, :3, 3], [2, 0, 0.075])
    assert np.allclose(kerb.transforms[[0, 40, 50, 60], 1, 0], np.sin(np.radians([0, 0, 45, 90])))
    assert surefoot.react(scene).first_touches[1] == 30


def test_a_character_is_placed_and_headed_and_may_have_its_own_clip(read, tmp_path, performed):
    surefoot.save(performed, tmp_path / "clips" / "två.npz")
    scene = read(characters=[{}, {"clip": "clips/två.npz", "position": [4, 5, 1], "heading_degrees": 90}])
    placed = scene.characters[1].motion
    assert scene.characters[0].motion is CLIP and len(placed) == len(performed)
    assert np.allclose(placed.root[0], [4, 5, performed.root[0, 2] + 1])
    assert np.allclose(placed.rotations[0, 0, :, 2], [0, 1, 0], atol=0.05)


def test_an_aimed_projectile_arrives_on_time(read):
    (ball,) = read(projectiles=[BALL | {"aim": "head", "flight_seconds": 0.5}]).projectiles
    arrival = ball.position + np.multiply(ball.velocity, 0.5) - [0, 0, 9.81 / 8]
    assert np.allclose(arrival, CLIP.in_world()[0][0, JOINT["head"]])


@pytest.mark.parametrize(("ease", "quarter"), [(False, 0.25), (True, 0.15625)])
def test_keys_move_and_turn_a_collider(read, ease, quarter):
    keys = [{"frame": 10}, {"frame": 30, "position": [2, 0, 1]}, {"frame": 40, "rotation_degrees": [90, 0, 90]}]
    (box,) = read(colliders=[{"box": [1, 1, 1], "position": [1, 0, 1], "keys": keys, "ease": ease}]).colliders
    assert np.allclose(box.transforms[[0, 10, 15, 30, 40], 0, 3], [1, 1, 1 + quarter, 2, 2])
    assert np.allclose(box.transforms[40, :3, :3], [[0, 0, 1], [1, 0, 0], [0, 1, 0]])


def test_a_listed_mesh_and_an_obj_file_give_the_same_ramp(read, tmp_path):
    (tmp_path / "ramp.obj").write_text("# a\no R\nv 0 0 0\nv 2 1 0\nv 2 1 -2\nv 0 0 -2\nvn 0 1 0\nf 1//1 2//1 -2 -1\n")
    listed = {"vertices": [[0, 0, 0], [2, 0, 1], [2, 2, 1], [0, 2, 0]], "faces": [[0, 1, 2, 3]]}
    for collider in read(colliders=[listed, {"mesh": "ramp.obj"}]).colliders:
        assert Terrain([collider]).find_height_below(np.array([0.5, 1.5, 9])) == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"version": 2}, "version is 2"),
        ({"version": None}, "version is missing"),
        ({"pushs": []}, "'pushs' is no field here. Did you mean pushes?"),
        ({"pushes": PUSH}, "pushes is {"),
        ({"pushes": [PUSH, PUSH | {"frame": 90}]}, "pushes[1].frame is 90, which is outside the clip"),
        ({"pushes": [PUSH | {"frame": -1}]}, "pushes[0].frame is -1"),
        ({"pushes": [PUSH | {"frame": 1.5}]}, "pushes[0].frame is 1.5"),
        ({"pushes": [PUSH | {"joint": "Left_Knee"}]}, "Did you mean left_knee?"),
        ({"pushes": [PUSH | {"force": [float("nan"), 0, 0]}]}, "pushes[0].force is [nan"),
        ({"pushes": [PUSH | {"force": [10**400, 0, 0]}]}, "at most 20000 newtons"),
        ({"pushes": [PUSH | {"force": ["300", 0, 0]}]}, "pushes[0].force is ['300'"),
        ({"pushes": [PUSH | {"character": "Cy"}]}, "pushes[0].character is 'Cy'"),
        ({"pushes": [PUSH | {"character": 1}]}, "pushes[0].character is 1"),
        ({"pushes": [{"frame": 1, "joint": "head"}]}, "pushes[0].force is missing"),
        ({"characters": [{"mass": 0}]}, "characters[0].mass is 0"),
        ({"characters": [{"free": "false"}]}, "characters[0].free is 'false'"),
        ({"characters": [{"joint_stiffness": {"neck": 3}}]}, "characters[0].joint_stiffness.neck is 3"),
        ({"characters": [{}, {"clip": "gone.npz"}]}, "characters[1].clip: "),
        ({"characters": [{"clip": "a\0.npz"}]}, "characters[0].clip is"),
        ({"characters": [{}] * 17}, "characters has 17 entries"),
        ({"projectiles": [BALL]}, "projectiles[0].velocity or aim is missing"),
        ({"projectiles": [BALL | {"aim": [900, 0, 0]}]}, "projectiles[0].aim needs a speed"),
        ({"colliders": [{"box": [1, 0, 1]}]}, "colliders[0].box is [1, 0, 1]"),
        ({"colliders": [{"mesh": "gone.obj"}]}, "colliders[0].mesh: Cannot read gone.obj"),
        ({"colliders": [{"vertices": [[0, 0, 0]], "faces": [[0, 1, 2]]}]}, "colliders[0].faces[0]'s vertex is 1"),
        ({"colliders": [{"box": [1, 1, 1], "keys": [{"frame": 5}, {"frame": 5}]}]}, "colliders[0].keys[1].frame is 5"),
    ],
)
def test_a_refusal_names_the_file_and_the_field(read, fields, told):
    with pytest.raises(SurefootError) as refusal:
        read(**fields)
    assert told in str(refusal.value) and "scene.json: " in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b'{"version": 1,\n "seed": }', "line 2, column 10"),
        (b'{"version": 1, "seed": 1, "seed": 2}', "'seed' is given twice"),
        (b"[1]", "one object"),
        (b"[" * 100_000, "JSON"),
        (b"\x80\x04\xfe pickle", "UTF-8"),
    ],
    ids=range(5),
)
def test_a_broken_file_is_refused(read, content, told):
    with pytest.raises(SurefootError, match=told):
        read(content)


def test_an_obj_of_a_million_faces_is_refused(read, tmp_path):
    (tmp_path / "rock.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0" + "\nf 1 2 3" * 1_000_000)
    with pytest.raises(SurefootError, match=r"colliders\[0\].mesh: rock.obj: 1,000,000 triangles"):
        read(colliders=[{"mesh": "rock.obj"}])


def _slots(value):
    """Every container and key in a document."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


@pytest.mark.parametrize("value", [None, True, -1, 0.5, 1e300, float("nan"), "", "a\nb", [], [[1], 2, {}], {"a\n": 1}])
def test_any_value_in_any_field_is_read_or_refused_in_one_line(tmp_path, value):
    path, document = tmp_path / "scene.json", json.loads(MANUAL)
    for container, key in list(_slots(document)):
        kept, container[key] = container[key], value
        path.write_text(json.dumps(document))
        container[key] = kept
        try:
            assert read_scene(path, CLIP).scene.frame_count == len(CLIP)
        except SurefootError as error:
            assert "\n" not in str(error)


def test_a_preset_gives_what_is_left_out_and_suits_the_character(read):
    pushes = [{"frame": 3, "preset": "jab"}, {"frame": 9, "preset": "shot", "toward": [0, 0, -5], "down_seconds": 7}]
    jab, shot = read(characters=[{"mass": 140, "heading_degrees": 0}], pushes=pushes).pushes
    assert (jab.joint, jab.seconds) == ("head", 0.05) and np.allclose(jab.force, [-1800, 0, 0])
    assert (shot.force, shot.collapse_seconds, shot.down_seconds) == ((0, 0, -6000), 1, 7)


def test_keys_and_pins_are_read(read):
    keys = [{"frame": 5, "strength": 1}, {"frame": 9, "strength": 0, "joint_stiffness": {"neck": -1}}]
    (character,) = read(characters=[{"keys": keys, "pins": [{"part": "left_hand", "place": [0, 1, 1]}]}]).characters
    assert character.keys == {"strength": ((5, 1), (9, 0)), "neck": ((9, -1),)}
    assert character.pins == (surefoot.Pin("left_hand", 0, 89, (0, 1, 1)),)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"pushes": [{"frame": 1, "preset": "Jabs"}]}, r"pushes\[0\].preset .* Did you mean jab"),
        ({"pushes": [PUSH | {"toward": [1, 0, 0]}]}, "'toward' is no field"),
        ({"pushes": [PUSH | {"back_by": 10}]}, "back_by is 10.* from 11"),
        ({"characters": [{"keys": [{"frame": 5, "strength": 1}, {"frame": 5, "strength": 0}]}]}, "do not rise"),
        ({"characters": [{"keys": [{"frame": 5, "strength": -1}]}]}, "from 0 to 1"),
        ({"characters": [{"pins": [{"part": "left_wrist"}]}]}, "no hand or foot"),
        ({"characters": [{"pins": [{"part": "left_hand", "place": ["1", "2", "3"]}]}]}, "Give x, y and z"),
    ],
)
def test_bad_direction_is_refused_by_name(read, fields, message):
    with pytest.raises(SurefootError, match=message):
        read(**fields)
