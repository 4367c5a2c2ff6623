import re
from dataclasses import replace

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import bvh, read_capture, read_captures
from surefoot.core.formats.bvh.parser import parse
from surefoot.core.motion.rotations import Y_UP_TO_Z_UP, rotvec_to_matrix
from surefoot.core.scene.body import Body
from tests.clips import held_pose


@pytest.fixture(scope="module")
def walk(captured):
    return captured[20:50]


@pytest.fixture(scope="module")
def text(walk):
    return bvh.to_bytes(walk).decode()


def read(folder, content, **overrides):
    (folder / "a.bvh").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_capture(folder / "a.bvh", **overrides)


def assert_same_joints(actual, expected):
    for ours, theirs in zip(actual.in_world(), expected.in_world(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize("fps", [24, 24.675, 30 / 1.001, 120])
@pytest.mark.parametrize("size", [0.6, 1.1])
def test_what_is_written_is_read_back(walk, tmp_path, fps, size):
    motion = replace(walk, fps=fps, root=walk.root * size, skeleton=walk.skeleton.scaled(size))
    capture = read(tmp_path, bvh.to_bytes(motion))
    assert_same_joints(capture.motion, motion)
    assert capture.motion.fps == pytest.approx(fps, rel=1e-7)
    assert capture.notes == [
        "No unit is stored. The body's size shows that it is 1 cm. If that is wrong, set Unit (--unit)."
    ]


@pytest.mark.parametrize("axis", [*np.eye(3), np.array([0.99, 0.1, 0.1])])
def test_angles_do_not_jump_in_a_flip_or_a_spin(tmp_path, axis):
    motion = held_pose(73).shifted(np.outer(np.arange(73), [0.01, 0, 0]))
    motion.rotations[:, 0] = rotvec_to_matrix(np.outer(np.radians(np.arange(73) * 10), axis)) @ Y_UP_TO_Z_UP
    content = bvh.to_bytes(motion)
    assert abs(np.diff(parse(content).values, axis=0)).max() < 91
    assert_same_joints(read(tmp_path, content, up="Y").motion, motion)


TEXT_VARIANTS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "lower case": str.lower,
    "upper case": str.upper,
    "braces on the name's line": lambda text: re.sub(r"\s+\{", "{", text),
    "blank lines": lambda text: "\n" + text.replace("\n", " \n\n"),
    "decimal commas": lambda text: text.replace(".", ","),
    "names with spaces and accents": lambda text: text.replace("JOINT ", "JOINT Zoë's 角色:").replace("_", " "),
    "Latin-1": lambda text: text.replace("JOINT ", "JOINT Zoë:").encode("latin1"),
    "a rounded frame time": lambda text: text.replace("0.0333333333", ".033"),
}


@pytest.mark.parametrize("variant", TEXT_VARIANTS)
def test_text_variants_of_other_programs_and_systems_are_read(walk, text, tmp_path, variant):
    motion = read(tmp_path, TEXT_VARIANTS[variant](text)).motion
    assert_same_joints(motion, walk)
    assert motion.fps == 30


def test_a_file_longer_than_a_chunk_is_read_whole(walk, text, tmp_path, monkeypatch):
    monkeypatch.setattr(bvh.reading, "_CHUNK_FRAMES", 7)
    assert_same_joints(read(tmp_path, text).motion, walk)


def test_z_up_is_inferred_and_the_users_unit_is_taken(walk, text, tmp_path):
    capture = read(tmp_path, bvh.to_bytes(walk.turned(Y_UP_TO_Z_UP)))
    assert_same_joints(capture.motion, walk)
    assert "Z up instead of Y" in capture.notes[-1]
    assert read(tmp_path, text, unit="in").motion.skeleton.size == pytest.approx(2.54)


def test_a_first_frame_that_is_a_rest_pose_is_replaced(walk, tmp_path):
    rotations = walk.rotations.copy()
    rotations[0] = held_pose().rotations[0]
    capture = read(tmp_path, bvh.to_bytes(replace(walk, rotations=rotations)))
    assert "rest pose" in capture.notes[0]
    assert_same_joints(capture.motion[1:], walk[1:])
    np.testing.assert_allclose(capture.motion.in_world()[0][0], walk.in_world()[0][0], atol=0.06)


def test_each_root_that_is_a_person_is_read(walk, text, tmp_path):
    hierarchy, motion = text.removeprefix("HIERARCHY").split("MOTION")
    *header, rows = motion.split("\n", 3)
    prop = "ROOT ball { OFFSET 0 0 0 CHANNELS 1 Yposition End Site { OFFSET 0 1 0 } }"
    rows = [f"{row} 5 {row}" for row in rows.splitlines()]
    (tmp_path / "a.bvh").write_text("\n".join(["HIERARCHY", hierarchy, prop, hierarchy, "MOTION", *header, *rows]))
    first, second = read_captures(tmp_path / "a.bvh")
    assert_same_joints(first.motion, walk)
    assert_same_joints(second.motion, walk)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text[:900], "no MOTION"),
        (lambda text: text.replace("}", "", 1), "brace"),
        (lambda text: text.replace("Zrotation", "Wrotation", 1), "'wrotation'"),
        (lambda text: text.replace("0.0333333333", "0"), "Frame Time"),
        (lambda text: text.rsplit(" ", 1)[0] + " nan", r"Line 164 holds 'nan'"),
        (lambda text: re.sub(r"OFFSET \S+ \S+", "OFFSET 0 0", text.replace("knee", "thing")), "left_knee.*map its"),
    ],
)
def test_the_fault_is_named(text, tmp_path, damage, message):
    with pytest.raises(SurefootError, match=message):
        read(tmp_path, damage(text))


@pytest.mark.parametrize(
    ("name", "frames", "fps", "rest_pose"),
    [("cmu_walk", 317, 120, True), ("accad_kick", 70, 30, False), ("kick_from_video", 57, 24, True)],
)
def test_real_files_stand_upright_without_a_pop(shared, name, frames, fps, rest_pose):
    capture = read_capture(shared / "files" / "bvh" / f"{name}.bvh")
    motion, body = capture.motion, Body(capture.motion.skeleton)
    assert (len(motion), motion.fps, "rest pose" in capture.notes[0]) == (frames, fps, rest_pose)
    assert 0.7 < np.median(motion.root[:, 2] - body.heights(body.points(motion)).min(1)) < 1.15
    assert np.linalg.norm(np.diff(motion.in_world()[0][:3], axis=0), axis=-1).max() * fps < 6


def test_a_garbled_channel_list_is_refused_even_if_the_numbers_would_fill_whole_frames(walk, tmp_path):
    with pytest.raises(SurefootError, match="66 numbers"):
        read(tmp_path, bvh.to_bytes(walk[:22]).replace(b"CHANNELS 3", b"CHANELS 3", 1))
