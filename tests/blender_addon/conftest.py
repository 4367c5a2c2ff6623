import pytest

from surefoot.core.formats import save
from tests.blocked import block_jump
from tests.clips import gliding_away
from tools.sample_clip import add_capture_faults, make_sample_clip


@pytest.fixture(scope="session")
def clip(tmp_path_factory, performed):
    """The file of a short, flawed walk. The scripts find the other clips beside it."""
    folder = tmp_path_factory.mktemp("clips")
    save(add_capture_faults(make_sample_clip(2))[30:46], folder / "walk.npz")
    save(performed[:75], folder / "stroll.npz")
    save(gliding_away(), folder / "glide.npz")
    save(add_capture_faults(make_sample_clip(12)), folder / "long.npz")
    save(block_jump(), folder / "jump.npz")
    return folder / "walk.npz"
