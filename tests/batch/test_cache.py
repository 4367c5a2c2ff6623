"""Finding inputs, naming their results and telling which are fresh, without restoring anything."""

import csv
import io
import itertools
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.batch import cache, records
from surefoot.batch.inputs import CaptureReader
from surefoot.batch.names import NameAllocator
from surefoot.batch.restoring import EncodedResult, RestoreSettings, ResultSummary, SceneInputs
from surefoot.batch.sources import find_sources
from surefoot.batch.table import encode_table, make_status_rows
from surefoot.cli.console import print_note
from surefoot.core.errors import SurefootError
from surefoot.core.motion.metrics import Metrics
from surefoot.core.options import Options
from surefoot.core.report import Report

DEFAULTS = RestoreSettings(CaptureReader(), Options(), SceneInputs())
SUMMARY = ResultSummary(30, 30.0, 0.0, Report(Metrics(*range(6)), Metrics(*range(6)), None))


@pytest.fixture(autouse=True)
def work_in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_files(*names, content=None):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content or name)


def open_cache(*inputs, out="out", settings=DEFAULTS):
    sources = find_sources(list(map(Path, inputs)), Path(out), settings.files)
    return sources, cache.ResultCache(Path(out), sources, settings, [source.path for source in sources], print_note)


def fill_cache(*inputs, people=1, final=True, **keywords):
    """Each stale input's result is a copy of it. Returns the names of the files that were written."""
    sources, folder = open_cache(*inputs, **keywords)
    folder.clean_up()
    stale = [source for source in sources if not folder.is_fresh(source)]
    kept = (folder.store(each, [EncodedResult(each.path.read_bytes(), SUMMARY)] * people, [], final) for each in stale)
    return sorted(path.name for paths in kept for path in paths)


def test_a_trackers_folder_is_one_capture_and_other_files_are_skipped():
    write_files("lib/flip/hmr4d_results.pt", "lib/flip/preprocess/vitpose.pt", "lib/flip/0_input_video.mp4")
    write_files(
        "lib/t/camera.npy", "lib/t/hps/hps_track_0.npy", "lib/t/masks.npy", "lib/t/mine.bvh", "lib/a/b/WALK.BVH"
    )
    write_files("lib/notes.txt", "lib/._walk.npz", "lib/.trash/old.npz", "lib/SMPLX.npz")
    Path("lib/a/loop").symlink_to("..")
    settings = RestoreSettings(CaptureReader(body_model=Path("lib/SMPLX.npz")), Options(), SceneInputs())
    assert fill_cache("lib", "lib/t/../a/b/WALK.BVH", settings=settings) == [
        "WALK.npz",
        "flip.npz",
        "mine.npz",
        "t.npz",
    ]


@given(st.lists(st.sampled_from(["a/x", "b/a/x", "a/X", "a_x", "a_x_2", "é", "e\u0301", "x.Person2", "ß" * 200, "."])))
def test_no_two_results_share_a_name_on_any_disk(bases):
    names = NameAllocator(map(Path, bases), ["A_X_3"])
    files = [f"{name}{end}" for name in map(names.allocate, map(Path, bases)) for end in (".npz", ".person2.npz")]
    assert len({unicodedata.normalize("NFC", file).lower() for file in [*files, "a_x_3.npz"]}) == len(files) + 1
    assert all(len(file.encode()) < 256 and file[0] != "." for file in files)


def test_names_do_not_depend_on_the_order_of_inputs():
    write_files(*(inputs := ["a/take.npz", "a/take.bvh", "b/take.npz"]))
    for number, order in enumerate(itertools.permutations(inputs)):
        assert fill_cache(*order, out=f"{number}") == ["a_take.npz", "a_take_2.npz", "b_take.npz"]
        assert Path(f"{number}/a_take.npz").read_text() == "a/take.bvh"


def test_a_later_input_of_the_same_name_never_takes_an_earlier_result():
    write_files("lib/b/take.npz")
    assert fill_cache("lib") == ["take.npz"]
    write_files("lib/a/take.npz", "other/TAKE.npz")
    assert fill_cache("lib") == ["a_take.npz"]
    Path("lib/b/take.npz").unlink()
    assert fill_cache("other/TAKE.npz") == ["other_TAKE.npz"]
    assert Path("out/take.npz").read_text() == "lib/b/take.npz"


def test_two_runs_at_once_give_inputs_of_the_same_name_different_results():
    write_files("a/take.npz", "b/take.npz")
    runs = [open_cache(name) for name in ("a/take.npz", "b/take.npz")]
    kept = [folder.store(source, [EncodedResult(b"", SUMMARY)], [], True) for (source,), folder in runs]
    assert kept == [[Path("out/take.npz")], [Path("out/b_take.npz")]]


def test_only_what_changed_is_stale():
    write_files("lib/a.npz", "lib/flip/hmr4d_results.pt", "ramp.obj")
    write_files("scene.json", content='{"colliders": [{"mesh": "ramp.obj"}]}')
    both, with_scene = (
        ["a.npz", "flip.npz"],
        RestoreSettings(CaptureReader(), Options(), SceneInputs(scene=Path("scene.json"))),
    )
    assert fill_cache("lib") == both
    write_files("lib/a.npz")
    assert fill_cache(Path("lib").absolute()) == []
    write_files("lib/a.npz", content="LIB/A.NPZ")
    assert fill_cache("lib") == ["a.npz"]
    write_files("lib/flip/preprocess/vitpose.pt")
    assert fill_cache("lib") == ["flip.npz"]
    write_files("out/a.npz", "out/.surefoot/flip.json", content="[cut")
    assert fill_cache("lib") == both
    assert fill_cache("lib", settings=RestoreSettings(CaptureReader(fps=60), Options(), SceneInputs())) == both
    assert (fill_cache("lib", settings=with_scene), fill_cache("lib", settings=with_scene)) == (both, [])
    write_files("ramp.obj", content="steeper")
    assert fill_cache("lib", settings=with_scene, final=False) == fill_cache("lib", settings=with_scene) == both
    Path("lib").rename("moved")
    assert fill_cache("moved", settings=with_scene) == []
    write_files("moved/a.npz")
    assert fill_cache("moved", settings=with_scene) == ["a.npz"]


def test_work_that_was_saved_over_a_result_is_kept(capsys):
    write_files("lib/a.npz", "lib/b.npz")
    fill_cache("lib")
    write_files("out/a.npz", content="an animator's work")
    write_files("lib/b.npz", content="captured again")
    assert fill_cache("lib") == ["a.npz", "b.npz"]
    (kept,) = Path("out/.surefoot/replaced").iterdir()
    assert kept.read_text() == "an animator's work" and str(kept) in capsys.readouterr().err


def test_a_clip_that_was_saved_among_the_results_does_not_stop_the_next_run():
    write_files("lib/a.npz")
    fill_cache("lib", out="lib/out")
    write_files("lib/out/pushed.npz", "lib/b.npz")
    assert fill_cache("lib", out="lib/out") == ["b.npz"]


def test_a_retrained_model_makes_results_stale(monkeypatch):
    write_files("lib/a.npz", "models/policy.npz")
    monkeypatch.setattr(records, "MODELS", Path("models"))
    monkeypatch.setattr(cache, "fingerprint_engine", records.fingerprint_engine.__wrapped__)
    assert (fill_cache("lib"), fill_cache("lib")) == (["a.npz"], [])
    write_files("models/policy.npz", content="retrained")
    assert fill_cache("lib") == ["a.npz"]


@pytest.mark.parametrize("writes", range(4))
def test_a_kill_between_any_two_writes_leaves_nothing_fresh_and_no_result_as_an_input(monkeypatch, writes):
    write_files("lib/a.npz")
    fill_cache("lib", out="lib/out", people=3)
    write_files("lib/a.npz", content="new")
    count, write_whole = itertools.count(), cache.write_atomically

    def write_or_die(path, content):
        if next(count) == writes:
            write_files("lib/out/.surefoot-1234.part")
            raise KeyboardInterrupt
        write_whole(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cache, "write_atomically", write_or_die)
        patch.setattr(records, "write_atomically", write_or_die)
        fill_cache("lib", out="lib/out", people=2)
    assert fill_cache("lib", out="lib/out", people=2) == ["a.npz", "a.person2.npz"]
    assert {path.name for path in Path("lib/out").iterdir()} == {".surefoot", "a.npz", "a.person2.npz"}
    assert fill_cache("lib", out="lib/second") == fill_cache("lib/out", out="again", final=False)[:1] == ["a.npz"]


def test_neither_an_input_nor_another_tools_capture_is_replaced():
    write_files("lib/walk.npz", "out/notes.txt")
    np.savez("out/walk.npz", poses=np.zeros(3))
    assert fill_cache("lib") == ["lib_walk.npz"]
    for source in ("lib", "lib/walk.npz"):
        with pytest.raises(SurefootError, match="overwrite"):
            fill_cache(source, out="lib")


def test_names_stay_text_in_a_spreadsheet():
    names = ["=1+1.npz", "-2.npz", "@a.bvh", "001", "1e5", "TRUE", 'a,"b"\n舞台.npz', "x;=1+1;.npz", "\udcff.npz"]
    content = encode_table([row for name in names for row in make_status_rows(Path(name), "failed", f"{name} is bad.")])
    assert content.startswith(b"\xef\xbb\xbfinput,")
    text = content.decode("utf-8-sig")
    inputs = [row["input"] for row in csv.DictReader(io.StringIO(text, newline=""))]
    assert inputs[:7] == [*(f"./{name}" for name in names[:6]), names[6]] and len(inputs) == len(names)
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
