"""Reports and a library's records that Surefoot 0.1.0 wrote still open, with nothing lost.

tests/released/0.1.0/library is what `surefoot restore captures -o restored --report report.json` wrote in that version,
for two cuts of the sample clip.
"""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest

import surefoot
from surefoot.batch.cache import ResultCache
from surefoot.batch.inputs import CaptureReader
from surefoot.batch.records import fingerprint_files, hash_file, read_records
from surefoot.batch.restoring import RestoreSettings, SceneInputs
from surefoot.batch.sources import find_sources
from surefoot.batch.table import TABLE_NAME, encode_table, make_result_rows
from surefoot.core.options import Options
from surefoot.core.report import Report
from tools.environment import ROOT

LIBRARY = ROOT / "tests" / "released" / "0.1.0" / "library"


@pytest.fixture
def library(tmp_path, monkeypatch):
    shutil.copytree(LIBRARY, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def assert_nothing_is_lost(stored, report):
    """Later versions may add keys."""
    reopened = json.loads(json.dumps(report.to_dict()))
    for key in stored.keys() - {"input", "output"}:
        if isinstance(stored[key], dict):
            assert stored[key].items() <= reopened[key].items(), key
        else:
            assert stored[key] == reopened[key], key


def read_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_sample_report_opens_whole_and_gives_its_contacts_back(shared, run, tmp_path):
    folder = shared / "released" / "0.1.0"
    stored = json.loads((folder / "report.json").read_text())
    assert_nothing_is_lost(stored, Report.from_dict(stored))
    arguments = "--no-repair", "--contacts", folder / "report.json", "--report", "again.json"
    result = run("restore", folder / "captured.npz", "-o", "out.npz", *arguments)
    assert result.returncode == 0, result.stderr
    assert json.loads((tmp_path / "again.json").read_text())["contact_spans"] == stored["contact_spans"]


def test_a_librarys_report_records_and_table_open_whole(library):
    folder, settings = Path("restored"), RestoreSettings(CaptureReader(), Options(), SceneInputs())
    sources = find_sources([Path("captures")], folder, [])
    cache = ResultCache(folder, sources, settings, [], pytest.fail)
    reports, rows = json.loads(Path("report.json").read_text()), read_rows((folder / TABLE_NAME).read_bytes())
    records = read_records(folder)
    assert list(records) == ["friday_take", "monday_take"]
    for source, (name, record), stored, row in zip(sources, records.items(), reports, rows, strict=True):
        assert record.content == fingerprint_files([source.path])
        assert record.digests == [hash_file(file) for file in record.list_files(folder, name)]
        result = cache.load(source)
        (output,), (summary,) = result.outputs, result.summaries
        assert output == Path(stored["output"]) and len(surefoot.load(output)) == summary.frames
        assert_nothing_is_lost(stored, summary.report)
        assert_nothing_is_lost(stored, Report.from_dict(stored))
        (new_row,) = read_rows(encode_table(make_result_rows(source.path, result)))
        assert row.items() <= new_row.items()


def test_a_rerun_keeps_the_old_names_and_knows_the_old_results_as_its_own(library, run):
    """Without the records, an input that has lost its namesake would be called take.npz."""
    shutil.rmtree("captures/friday")
    result = run("restore", "captures", "-o", "restored", "--no-physics")
    assert result.returncode == 0 and "1 restored" in result.stdout, result.stderr
    assert sorted(path.name for path in Path("restored").glob("*.npz")) == ["friday_take.npz", "monday_take.npz"]
    assert not Path("restored/.surefoot/replaced").exists()
