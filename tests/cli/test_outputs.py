from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.cli.outputs import plan_outputs
from surefoot.core.errors import SurefootError


def test_only_inputs_that_share_a_name_get_their_folders():
    inputs = [Path("flip/hmr4d_results.pt"), Path("run/hmr4d_results.pt"), Path("run/take.2.smpl")]
    names = [output.name for output in plan_outputs(inputs, "restored")]
    assert names == ["flip_hmr4d_results.npz", "run_hmr4d_results.npz", "take.2.npz"]


@given(st.lists(st.sampled_from(["a/x.pt", "a/x.npz", "b/a/x.pt", "a/X.pt", "a_x.pt", "a_x_2.pt"]), min_size=1))
def test_no_two_results_share_a_name(inputs):
    outputs = plan_outputs([Path(path) for path in inputs], "restored")
    assert len({output.name.lower() for output in outputs}) == len(inputs)


def test_a_name_with_a_dot_is_a_folder_if_it_exists_or_ends_in_a_slash(tmp_path):
    assert plan_outputs([Path("a.pt")], "v1.2/") == [Path("v1.2/a.npz")]
    (tmp_path / "v1.3").mkdir()
    assert plan_outputs([Path("a.pt")], str(tmp_path / "v1.3")) == [tmp_path / "v1.3" / "a.npz"]


def test_several_inputs_need_a_folder():
    with pytest.raises(SurefootError, match="folder"):
        plan_outputs([Path("a.pt"), Path("b.pt")], "one.npz")


@pytest.mark.parametrize("out", ["walk.npz", ".", "sub/../walk.npz", "missing/../walk.npz"])
def test_an_input_is_never_overwritten(tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "walk.npz").touch()
    with pytest.raises(SurefootError, match="overwrite"):
        plan_outputs([tmp_path / "walk.npz"], out)
