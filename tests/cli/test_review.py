"""The review and the overrides, on the command line, the page and a library's table."""

import csv
import html
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import surefoot
from surefoot import Override
from surefoot.batch.cache import StoredResult
from surefoot.batch.overrides import assign_overrides, parse_flag
from surefoot.batch.restoring import ResultSummary
from surefoot.batch.table import encode_table, make_result_rows
from surefoot.cli import restore_command
from surefoot.cli.app import app
from surefoot.cli.console import print_report
from surefoot.core.motion.metrics import measure
from surefoot.core.physics_report import HelpedSpan, PhysicsReport
from surefoot.core.report import Report, describe_verdict
from surefoot.core.review import OVERRIDE_LABELS, Changes, ReviewSpan, format_flag
from surefoot.report_page import ReportSection, render_page
from tests.clips import gliding_away

HANGING = ReviewSpan(40, 95, "may hang by the <hands>", "Or choose Put on Floor.", Override(40, 95, "on_floor"))
FALLEN = ReviewSpan(100, 110, "could not be simulated", "Try Best quality.", failed=True)


@pytest.fixture
def report(captured):
    figures, physics = measure(captured[:20]), PhysicsReport(1.0, [0.0] * 150, [], 0.0, 0.0)
    return Report(figures, figures, physics, changes=Changes(12, 230, 1500, 2.2))


def show_everywhere(report, capsys):
    print_report(report, "a.npz")
    page = render_page([ReportSection("a.npz", "b.npz", 150, 30, report, "")]).decode()
    assert "<hands>" not in page
    rows = make_result_rows(Path("a.npz"), StoredResult([Path("b.npz")], [ResultSummary(150, 30, 0, report)], []))
    (row,) = csv.DictReader(io.StringIO(encode_table(rows).decode("utf-8-sig")))
    return capsys.readouterr().out, html.unescape(page.partition("<body>")[2]), row


def restore(*arguments):
    """In this process, where the engine is loaded already."""
    return CliRunner().invoke(app, ["restore", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("review", "sentence", "verdict"),
    [
        ([], "Physics restored. Nothing to check.", "nothing to check"),
        ([HANGING], "Physics restored, but check 1 span.", "check"),
        ([HANGING, FALLEN], "The physics failed in 1 span. Check 1 more.", "physics failed"),
    ],
)
def test_every_interface_leads_with_the_review(report, capsys, review, sentence, verdict):
    terminal, page, row = show_everywhere(replace(report, review=review), capsys)
    spans = ["Frames 40 to 95 may hang by the <hands>. Or choose Put on Floor.", "--on-floor 40-95"] * bool(review)
    for text in (terminal, page):
        order = [sentence, *spans, "pose moved 12 mm", "path up to 23 cm", "height up to 1.5 m", "Feet slide"]
        assert [text.index(each) for each in order] == sorted(text.index(each) for each in order)
        assert ("Physics restored" in text) == (FALLEN not in review)
    assert list(row)[:4] == ["input", "person", "verdict", "review"]
    assert (row["verdict"], row["moved_path_mm"]) == (verdict, "230") and all(each in row["review"] for each in spans)


def test_a_clip_with_no_simulated_frame_does_not_claim_physics(report):
    unsimulated = replace(report, physics=replace(report.physics, simulated_share=0.0))
    assert describe_verdict(unsimulated) == "Cleaned up without simulation. Nothing to check."


def test_the_printed_flags_redo_a_flagged_span_and_no_other_frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    surefoot.save(gliding_away(), "in.npz")
    common = "in.npz", "-o", "out.npz", "--report", "r.json"
    printed = restore(*common).stdout
    first = surefoot.load("out.npz")
    assert "Check: Frames" in printed and first.root[-1, 0] > 2
    flags = re.findall(r"add: (.*)", printed)
    assert flags[0].startswith("--on-floor") and flags[-1] == "--earlier r.json"
    assert "Your overrides: --on-floor" in restore(*common, *" ".join(flags).split()).stdout
    second = surefoot.load("out.npz")
    assert second.root[-1, 0] < 1
    np.testing.assert_array_equal(second.root[:25], first.root[:25])


def test_a_failed_span_in_a_report_without_a_review_is_no_success(report, capsys):
    stored = replace(
        report, physics=replace(report.physics, helped_spans=[HelpedSpan(3, 9, "not simulated")])
    ).to_dict()
    del stored["review"], stored["changes"], stored["overrides"]
    terminal, _, row = show_everywhere(Report.from_dict(stored), capsys)
    assert "Failed: Frames 3 to 9" in terminal and row["verdict"] == "physics failed"


def test_feet_that_never_touch_are_not_praised(performed):
    floating, standing = (measure(performed[:40].shifted(np.array([0, 0, up]))).in_words() for up in (0.2, 0))
    assert (floating["Feet slide"], floating["Weight and balance"]) == ("not touching", "off the floor")
    assert standing["Feet slide"].endswith("cm/s") and standing["Weight and balance"] == "natural"


@pytest.mark.parametrize("kind", OVERRIDE_LABELS)
def test_the_printed_flag_gives_that_override_to_that_person(kind):
    override = Override(4, 17, kind, 3.25 if kind == "time_scale" else 1.0)
    flag = parse_flag(kind, format_flag(override, person=2).split()[1])
    assert assign_overrides((flag,), [30, 20]) == [(), (override,)]


def test_overrides_keep_the_order_in_which_they_were_typed(monkeypatch):
    given = []
    monkeypatch.setattr(restore_command, "restore_files", lambda _, out, settings, *rest: not given.append(settings))
    restore(*["a", "-o", "b", "--on-floor", "1-5", "--keep-height=all", "--time-scale", "2-9,.5", "--on-floor", "7-8"])
    (overrides,) = assign_overrides(given[0].scene_inputs.overrides, [30])
    flags = "--on-floor 1-5 --keep-height 0-29 --time-scale 2-9,0.5 --on-floor 7-8"
    assert " ".join(map(format_flag, overrides)) == flags


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("--on-floor 9-3", "such as 40-95"),
        ("--keep-path 3-9,2", "such as 40-95"),
        ("--as-is 3-9@0", "such as 40-95"),
        ("--time-scale 3-9", "40-95,4"),
        ("--time-scale 3-9,17", "0.25 to 16"),
        ("--keep-tilt all --no-physics", "Leave out --no-physics"),
    ],
)
def test_a_misspelt_override_is_a_usage_error(arguments, told):
    result = restore("a.npz", "-o", "out.npz", *arguments.split())
    assert result.exit_code == 2 and told in result.output


def test_earlier_takes_only_the_true_report_of_this_input(captured, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    surefoot.save(captured[:20], "in.npz")
    surefoot.save(captured[1:21], "other.npz")
    assert restore("in.npz", "-o", "out.npz", "--no-repair", "--report", "r.json").exit_code == 0
    stored = json.loads(Path("r.json").read_text())
    for name, content in {"edited": stored | {"contact_spans": []}, "old": {"before": {}}, "odd": [1]}.items():
        Path(f"{name}.json").write_text(json.dumps(content))
    for arguments, told in (
        ("other.npz --earlier r.json", "another input"),
        ("in.npz --earlier r.json --closeness 1", "other options"),
        ("in.npz --earlier edited.json", "was edited"),
        ("in.npz --earlier old.json", "no .json report"),
        ("in.npz --earlier odd.json", "no .json report"),
        ("in.npz --earlier out.npz", "no .json report"),
        ("in.npz --earlier gone.json", "gone.json"),
        ("in.npz --as-is 3-20", "from 0 to 19"),
        ("in.npz --as-is 3-9@2", "person 2 of 1"),
    ):
        with pytest.raises(surefoot.SurefootError, match=told):
            restore(*arguments.split(), "-o", "new.npz", "--no-repair")
    assert not Path("new.npz").exists()
    assert restore("in.npz", "-o", "new.npz", "--no-repair", "--earlier", "r.json").exit_code == 0
    surefoot.save(captured[:20], "out.npz")
    with pytest.raises(surefoot.SurefootError, match="has changed"):
        restore("in.npz", "-o", "new.npz", "--no-repair", "--earlier", "r.json")
