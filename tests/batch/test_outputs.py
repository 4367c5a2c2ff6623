from pathlib import Path

import pytest

from surefoot.batch.outputs import plan_output, retire_other_people
from surefoot.core.errors import SurefootError


def test_a_name_with_a_dot_is_a_folder_if_it_exists_or_ends_in_a_slash(tmp_path):
    assert plan_output(Path("a.pt"), "v1.2/") == Path("v1.2/a.npz")
    (tmp_path / "v1.3").mkdir()
    assert plan_output(Path("a.pt"), str(tmp_path / "v1.3")) == tmp_path / "v1.3" / "a.npz"


@pytest.mark.parametrize("out", ["walk.npz", ".", "sub/../walk.npz", "missing/../walk.npz"])
def test_an_input_is_never_overwritten(tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "walk.npz").touch()
    with pytest.raises(SurefootError, match="overwrite"):
        plan_output(tmp_path / "walk.npz", out)


def test_an_earlier_results_other_people_are_set_aside_unless_they_are_inputs(tmp_path):
    for name in ("out.npz", "out.person2.npz", "out.person3.npz", "out.person4.npz"):
        (tmp_path / name).touch()
    notes = []
    retire_other_people([tmp_path / "out.npz"], [tmp_path / "out.person3.npz"], notes.append)
    left = {"out.npz", "out.person2.npz.old", "out.person3.npz", "out.person4.npz.old"}
    assert {path.name for path in tmp_path.iterdir()} == left and len(notes) == 2
