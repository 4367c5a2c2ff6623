import re

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_capture, read_captures
from surefoot.core.formats.positions import trc
from surefoot.core.formats.positions.landmarks import find_landmarks
from tests.positions import LIMB_ENDS, PLUG_IN_GAIT, POSE2SIM, make_trc, measure_fit, place_points

LEGS = LIMB_ENDS[:4]


@pytest.fixture(scope="module")
def walk(performed):
    return performed[20:50]


def write(folder, text, encoding="utf-8"):
    (folder / "a.trc").write_bytes(text.encode(encoding))
    return folder / "a.trc"


@pytest.mark.parametrize(
    ("names", "up", "unit", "scale", "notes"),
    [
        (POSE2SIM, "Y", "m", 1, []),
        (PLUG_IN_GAIT, "Z", "mm", 1000, ["Z up instead of Y"]),
        (POSE2SIM, "Y", "mm", 1, ["so 1 m is used. If that is wrong, set Unit to mm"]),
        ([name for name in PLUG_IN_GAIT if not re.search("SHO|ELB|WR|FIN", name)], "Y", "m", 1, ["left hanging"]),
    ],
    ids=["keypoints", "skin markers", "wrong unit", "legs and trunk"],
)
def test_markers_give_the_joints_under_them(walk, tmp_path, names, up, unit, scale, notes):
    capture = read_capture(write(tmp_path, make_trc(place_points(walk, names, up) * scale, names, unit=unit)))
    assert measure_fit(capture.motion, walk)[0][:, LEGS].mean() < 20
    assert all(part in note for part, note in zip(notes, capture.notes, strict=True))


def fill_gaps(text, word):
    lines = text.split("\n")
    return "\n".join(lines[:6] + [re.sub(r"(?<=\t)(?=\t|$)", word, line) for line in lines[6:]])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\t\t\n").replace("\n\t\t\n", "\n"),
        lambda text: text.replace("\t", ","),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: re.sub(r"[^\t\n]+", r'"\g<0>"', text),
        lambda text: re.sub(r"-?\d+\.\d{5}", lambda number: f"{float(number[0]):.8E}", text),
        lambda text: fill_gaps(text, "NaN"),
        lambda text: fill_gaps(text, "nan").replace("\t", "  "),
        lambda text: fill_gaps(text, "#N/A"),
    ],
    ids=["CRLF", "CR", "padded", "commas", "semicolons", "quoted", "exponents", "NaN", "spaces", "Excel"],
)
def test_it_is_the_same_table_however_it_was_saved(walk, save):
    points = place_points(walk[:8], POSE2SIM)
    points[3:5, [2, -1]] = np.nan
    table = trc._parse(save(make_trc(points, POSE2SIM)))
    assert (table.names, table.header["units"], trc._find_rate(table)) == (POSE2SIM, "m", (30, []))
    np.testing.assert_allclose(table.rows[:, 2:], points.reshape(8, -1), atol=1e-5)


def test_two_subjects_and_a_prop_in_utf_16(walk, tmp_path):
    points = place_points(walk[:12], POSE2SIM)
    names = [f"{subject}:{name}" for subject in ("Zoë", "Li") for name in POSE2SIM] + ["Ball:Top"]
    text = make_trc(np.hstack([points, np.add(points, [2, 0, 0]), points[:, :1]]), names)
    first, second = read_captures(write(tmp_path, text, "utf-16"))
    np.testing.assert_allclose(second.motion.root - first.motion.root, [[2, 0, 0]] * 12, atol=1e-3)
    assert "1 of its subjects were left out" in first.notes[0]


def test_a_late_entry_and_a_hidden_marker(walk, tmp_path):
    points = place_points(walk, PLUG_IN_GAIT)
    points[:5, 3:], points[12:, PLUG_IN_GAIT.index("LKNE")] = np.nan, 0
    capture = read_capture(write(tmp_path, make_trc(points, PLUG_IN_GAIT)))
    assert (capture.first_frame, capture.motion.missing) == (5, None)
    assert measure_fit(capture.motion, walk[5:])[0][:, LEGS].max() < 40


def test_the_times_overrule_a_stale_rate(walk, tmp_path):
    text = make_trc(place_points(walk[:12], POSE2SIM), POSE2SIM, 25).replace("25.00", "250")
    capture = read_capture(write(tmp_path, text))
    assert capture.motion.fps == 25
    assert "(--fps 250)" in capture.notes[0]


@pytest.mark.parametrize(
    "names",
    [
        ["LASI", "L.ASIS", "L_IAS", "LFWT", "l.asis_study", "ASIS_L"],
        ["RKNE", "R.Knee.Lat", "RLFC", "r_knee_study"],
        ["LWrist", "left_wrist", "wrist.L"],
    ],
)
def test_each_systems_name_for_a_marker_is_known(names):
    landmarks = set(find_landmarks(names))
    assert len(landmarks) == 1
    assert None not in landmarks


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda text: re.sub(r"[LR](Hip|Knee)", "M", text),
            "17 of its 21 markers are known, and none is on the left hip",
        ),
        (lambda text: text.replace("\n3\t", "\nthree\t"), "Line 9 holds 'three'"),
        (lambda text: text.replace("\t\t\tNose", ""), "more numbers than its 20 markers"),
        (lambda text: text.replace("DataRate", "Rate"), "DataRate"),
        (lambda text: text[: text.index("\n\n")], "0 frames"),
        (
            lambda text: text.replace("LKnee", "?").replace("RWrist", "LKnee").replace("?", "RWrist"),
            "Check their labels",
        ),
    ],
)
def test_the_fault_is_named(walk, tmp_path, change, message):
    with pytest.raises(SurefootError, match=message):
        read_capture(write(tmp_path, change(make_trc(place_points(walk[:12], POSE2SIM), POSE2SIM))))
