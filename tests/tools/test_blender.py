import pytest

from tools.blender import run_in_blender
from tools.environment import BuildError


def test_a_script_gets_its_arguments_and_its_own_profile(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import bpy, sys; print(sys.argv[sys.argv.index('--') + 1 :], bpy.utils.user_resource('CONFIG'))")
    output = run_in_blender(script, ["a b", "-c"], tmp_path / "profile")
    assert f"['a b', '-c'] {tmp_path / 'profile' / 'config'}" in output


@pytest.mark.parametrize(
    ("code", "timeout", "told"),
    [("raise KeyError('lost')", 120, "KeyError: 'lost'"), ("import time; time.sleep(600)", 1, "did not finish")],
)
def test_a_script_that_fails_or_hangs_is_an_error(tmp_path, code, timeout, told):
    (tmp_path / "script.py").write_text(code)
    with pytest.raises(BuildError, match=told):
        run_in_blender(tmp_path / "script.py", [], tmp_path / "profile", timeout=timeout)
