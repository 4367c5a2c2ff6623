from pathlib import Path

import pytest

from surefoot.batch.outputs import plan_output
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
